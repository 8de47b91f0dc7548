package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

func asSemiOrAnti(n *plan.Node) (*plan.Join, bool) {
	op, ok := plan.As[*plan.Join](n)
	return op, ok && (op.Type == plan.LeftSemi || op.Type == plan.LeftAnti)
}

// pushSemiJoin moves a semi or anti join below an operator on its left, as if it were a filter.
func (o *optimizer) pushSemiJoin(n *plan.Node) *plan.Node {
	op, ok := asSemiOrAnti(n)
	if !ok {
		return n
	}
	left, right, conds := n.Children[plan.Left], n.Children[plan.Right], expr.Conjuncts(op.Cond)
	switch below := left.Op.(type) {
	case *plan.Project:
		renamesOnly := all(below.List, func(e *expr.Expr) bool { return len(e.Unaliased().Args) == 0 })
		if all(below.List, fitsInJoin) && (op.Cond == nil || renamesOnly) {
			return left.WithChildren(plan.New(withCond(op, expr.Map(conds, substitution(below.List))), left.Child(), right))
		}
		return n
	case *plan.Union:
		return left.MapChildren(func(input *plan.Node) *plan.Node {
			copied := right.WithNewIDs(o.ids)
			translated := expr.Map(expr.Map(conds, forInput(left, input)), forInput(right, copied))
			return plan.New(withCond(op, translated), input, copied)
		})
	case *plan.Aggregate:
		// A shuffled join of the ungrouped rows would cost more than it saves.
		fits := plan.NewEstimator(o.settings).Estimate(right).Size <= float64(conf.BroadcastSize.Get(o.settings))
		if !fits && op.Hints[plan.Right] != plan.BroadcastHint || !all(below.List, fitsInJoin) {
			return n
		}
	}
	if len(left.Children) != 1 {
		return n
	}
	if passing, _ := passingColumns(left); op.Cond == nil && passing != nil && all(left.Exprs(), expr.Deterministic) {
		return left.WithChildren(n.WithChildren(left.Child(), right))
	}
	moved, kept := passDown(conds, left, right.Output)
	if len(moved) == 0 || len(kept) > 0 && (op.Type == plan.LeftAnti || expr.Used(kept...).Intersects(right.Columns())) {
		return n
	}
	return filter(kept, left.WithChildren(plan.New(withCond(op, moved), left.Child(), right)))
}

// pushSemiJoinThroughJoin moves a semi or anti join onto the one side of a join that its condition reads.
func pushSemiJoinThroughJoin(n *plan.Node) *plan.Node {
	op, ok := asSemiOrAnti(n)
	if !ok {
		return n
	}
	left, right := n.Children[plan.Left], n.Children[plan.Right]
	below, ok := plan.As[*plan.Join](left)
	if !ok || !slices.Contains([]plan.JoinType{plan.Inner, plan.Cross, plan.LeftOuter, plan.RightOuter}, below.Type) {
		return n
	}
	for side, child := range left.Children {
		if keepsOnlyOwnRows(below.Type, plan.Side(side)) && readsOnly(columnsOf(child, right))(op.Cond) {
			return withChild(left, plan.Side(side), plan.New(op, child, right))
		}
	}
	return n
}
