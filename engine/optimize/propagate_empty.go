package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// PropagateEmpty replaces with plan.Empty the operators that an input without rows leaves with none,
// and simplifies the joins and unions that it does not. It reads the row counts of finished stages.
func PropagateEmpty(root *plan.Node) *plan.Node {
	return propagateEmpty(root, func(columns []*expr.Expr) *plan.Node { return plan.New(&plan.Empty{Columns: columns}) })
}

// propagateEmptyValues is the form that runs before any stage has.
func propagateEmptyValues(root *plan.Node) *plan.Node { return propagateEmpty(root, plan.NoValues) }

func propagateEmpty(root *plan.Node, empty func([]*expr.Expr) *plan.Node) *plan.Node {
	step := func(n *plan.Node) *plan.Node {
		if simpler := withoutEmptyInputs(n); simpler != nil {
			return simpler
		}
		return empty(n.Output)
	}
	top := root
	for plan.Is[*plan.Project](top) || plan.Is[*plan.Filter](top) {
		top = top.Child()
	}
	if !isUserRepartition(top) {
		return root.RewriteUp(step)
	}
	// The user asked for the result's partitions, so they stay even if all are empty.
	var below func(n *plan.Node) *plan.Node
	below = func(n *plan.Node) *plan.Node {
		if n == top {
			return n.MapChildren(func(child *plan.Node) *plan.Node { return child.RewriteUp(step) })
		}
		return n.MapChildren(below)
	}
	return below(root)
}

func isUserRepartition(n *plan.Node) bool {
	if leaf, ok := plan.As[*plan.StageLeaf](n); ok && leaf.Direct() != nil {
		n = leaf.Replaced
	}
	op, ok := plan.As[*plan.Repartition](n)
	return ok && op.Kind != plan.Rebalance && (op.Count > 0 || len(op.Keys) > 0)
}

func knownRows(n *plan.Node) (rows int64, known bool) {
	switch op := n.Op.(type) {
	case *plan.Values:
		return int64(op.Rows.Rows), true
	case *plan.Empty:
		return 0, true
	case *plan.StageLeaf:
		return op.KnownRows()
	}
	return 0, false
}

func isEmpty(n *plan.Node) bool {
	rows, known := knownRows(n)
	return known && rows == 0
}

// withoutEmptyInputs returns n as simple as its empty inputs make it, or nil if it has no rows itself.
func withoutEmptyInputs(n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Join:
		// Spark leaves a stream's joins alone, stateless or not.
		if simpler := joinWithoutEmptyInputs(n, op); simpler != n && !plan.IsStreaming(n) {
			return simpler
		}
	case *plan.Union:
		return unionWithoutEmptyInputs(n)
	case *plan.StageLeaf:
		if op.Direct() == nil && isEmpty(n) {
			return nil
		}
	case *plan.Aggregate:
		if len(op.Keys) > 0 && isEmpty(n.Child()) {
			return nil
		}
	case *plan.Explode:
		if op.Position == nil && isEmpty(n.Child()) {
			return nil
		}
	case *plan.Project, *plan.Filter, *plan.Sort, *plan.LocalLimit, *plan.GlobalLimit, *plan.Repartition, *plan.Expand, *plan.Window:
		if isEmpty(n.Child()) {
			return nil
		}
	}
	return n
}

func unionWithoutEmptyInputs(n *plan.Node) *plan.Node {
	inputs := slices.DeleteFunc(slices.Clone(n.Children), isEmpty)
	switch len(inputs) {
	case 0:
		return nil
	case len(n.Children):
		return n
	}
	rest := inputs[0]
	if len(inputs) > 1 {
		rest = n.WithChildren(inputs...)
	}
	return plan.Projected(rest, redefineAll(n.Output, rest.Output))
}

func joinWithoutEmptyInputs(n *plan.Node, op *plan.Join) *plan.Node {
	left, right := n.Children[plan.Left], n.Children[plan.Right]
	noMatch := isEmpty(left) || isEmpty(right) || op.Cond.IsBool(false)
	rightRows, _ := knownRows(right)
	allMatch := op.Cond == nil && rightRows > 0
	switch op.Type {
	case plan.Inner, plan.Cross, plan.LeftSemi:
		if noMatch {
			return nil
		}
		if op.Type == plan.LeftSemi && allMatch {
			return padded(n, left)
		}
	case plan.LeftAnti:
		if allMatch || metNullKey(right) {
			return nil
		}
		fallthrough
	case plan.LeftOuter:
		if noMatch {
			return padded(n, left)
		}
	case plan.RightOuter:
		if noMatch {
			return padded(n, right)
		}
	case plan.FullOuter:
		if isEmpty(right) {
			return padded(n, left)
		}
		if isEmpty(left) {
			return padded(n, right)
		}
	}
	return n
}

// padded returns the rows of one side of a join, with NULL for the other side's columns; nil if it has none.
func padded(join, side *plan.Node) *plan.Node {
	if isEmpty(side) {
		return nil
	}
	if stage := plan.StageOf(side); stage != nil && plan.Is[*plan.Broadcast](stage.Plan) {
		return join // only a join can read a broadcast
	}
	own := side.Columns()
	return plan.Projected(side, expr.Map(join.Output, func(column *expr.Expr) *expr.Expr {
		if own.Has(column.ID) {
			return column
		}
		return redefine(column, expr.NewNull(column.Type))
	}))
}

// metNullKey reports whether the list of a NOT IN turned out to hold a NULL, which no value is known to differ from.
func metNullKey(n *plan.Node) bool {
	stage := plan.StageOf(n)
	return stage != nil && stage.Result != nil && stage.Result.HasNullKey
}
