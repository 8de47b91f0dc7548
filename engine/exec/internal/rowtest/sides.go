package rowtest

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

// Sides is the inputs of a join. Each has a key, a number that the condition compares, and a string.
type Sides [2]Table

// JoinTypes are those that Model knows.
var JoinTypes = []plan.JoinType{plan.Inner, plan.LeftOuter, plan.RightOuter, plan.FullOuter, plan.LeftSemi, plan.LeftAnti, plan.Existence}

// RandomSides returns inputs whose keys come from one Column.
func RandomSides(leftRows, rightRows int, key Column) Sides {
	number, text := Integers(10, 1).OrNull(8), Strings(50, 5)
	return Sides{Random(1, leftRows, key, number, text.OrNull(5)), Random(10, rightRows, key, number, text)}
}

// Join returns a join of the sides, and its columns.
func (s Sides) Join(t plan.JoinType, build plan.Side, keyed, conditional bool) (*plan.PhysicalJoin, []*expr.Expr) {
	op := &plan.PhysicalJoin{Type: t, Build: build, Exists: expr.NewColumn(20, "exists", types.Of(types.Boolean), false)}
	if keyed {
		op.Keys = [2][]*expr.Expr{s[0].Columns[:1], s[1].Columns[:1]}
	}
	if conditional {
		op.Cond = expr.NewPredicate(expr.Less, s[0].Columns[1], s[1].Columns[1])
	}
	return op, plan.New(op, plan.NoValues(s[0].Columns), plan.NoValues(s[1].Columns)).Output
}

// Model joins row by row: the streamed side's rows in order, and apart from those the held side's that have no pair.
func (s Sides) Model(op *plan.PhysicalJoin) (inOrder, remainder []Row) {
	nulls := slices.Repeat(Row{types.NullValue()}, 3)
	alone := func(side plan.Side, row Row, matched bool) []Row {
		switch t := op.Type; {
		case side == plan.Left && t == plan.Existence:
			return []Row{append(slices.Clone(row), types.BoolValue(matched))}
		case side == plan.Left && (t == plan.LeftSemi && matched || t == plan.LeftAnti && !matched):
			return []Row{row}
		case side == plan.Left && !matched && (t == plan.LeftOuter || t == plan.FullOuter):
			return []Row{slices.Concat(row, nulls)}
		case side == plan.Right && !matched && (t == plan.RightOuter || t == plan.FullOuter):
			return []Row{slices.Concat(nulls, row)}
		}
		return nil
	}
	held := s[op.Build].Rows
	heldMatched := make([]bool, len(held))
	for _, row := range s[op.Build.Other()].Rows {
		matched := false
		for i, other := range held {
			left, right := row, other
			if op.Build == plan.Left {
				left, right = other, row
			}
			if op.Keys[0] != nil && (left[0].Null || !left[0].Same(right[0])) || op.Cond != nil && (left[1].Null || right[1].Null || left[1].Int >= right[1].Int) {
				continue
			}
			if matched, heldMatched[i] = true, true; op.Type <= plan.FullOuter {
				inOrder = append(inOrder, slices.Concat(left, right))
			}
		}
		inOrder = append(inOrder, alone(op.Build.Other(), row, matched)...)
	}
	for i, row := range held {
		remainder = append(remainder, alone(op.Build, row, heldMatched[i])...)
	}
	return inOrder, remainder
}
