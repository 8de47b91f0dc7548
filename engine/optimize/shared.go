package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// inlineSingleUse drops the mark from a WITH query that has no other use to agree with.
func inlineSingleUse(n *plan.Node) *plan.Node {
	if op, ok := plan.As[*plan.Shared](n); ok && *op.Uses == 1 {
		return n.Child()
	}
	return n
}

// repeatable returns n in a form whose copies all give the same rows.
func repeatable(n *plan.Node) *plan.Node {
	if !mayDiffer(n) || plan.IsCorrelated(n) {
		return n
	}
	return plan.New(&plan.Shared{Uses: new(2)}, n)
}

// mayDiffer reports whether two copies of n can give different rows. Pruned differently, their shuffles have other
// sizes and are coalesced differently, so the operators above meet the rows in another order.
func mayDiffer(n *plan.Node) bool {
	if plan.Is[*plan.Shared](n) {
		return false
	}
	return dependsOnOrder(n) && n.Child().Find(shuffles) != nil || slices.ContainsFunc(n.Children, mayDiffer)
}

func shuffles(n *plan.Node) bool {
	switch n.Op.(type) {
	case *plan.Join, *plan.Aggregate, *plan.Window, *plan.Repartition, *plan.Shared:
		return true
	}
	return false
}

func dependsOnOrder(n *plan.Node) bool {
	switch op := n.Op.(type) {
	case *plan.GlobalLimit:
		return !isSortedByAll(n.Child(), n.Output)
	case *plan.Aggregate:
		if !all(aggregateCalls(op.List), ignoresOrder) {
			return true
		}
	case *plan.Window:
		for i, function := range op.Functions {
			call, frame := function.Unaliased(), op.Frames[i]
			whole := frame.Range || frame.Start.Kind == plan.UnboundedPreceding && frame.End.Kind == plan.UnboundedFollowing
			if call.Name != "rank" && call.Name != "dense_rank" && (!whole || !ignoresOrder(call)) {
				return true
			}
		}
	}
	return len(n.Children) > 0 && !all(n.Exprs(), expr.Deterministic)
}

// isSortedByAll reports whether rows that tie in n's order are equal in the given columns.
func isSortedByAll(n *plan.Node, columns []*expr.Expr) bool {
	switch op := n.Op.(type) {
	case *plan.Sort:
		return op.Global && all(columns, readsOnly(expr.Used(slices.DeleteFunc(plan.KeyExprs(op.Order), func(key *expr.Expr) bool { return !isColumn(key) })...)))
	case *plan.Project:
		return isSortedByAll(n.Child(), expr.Map(columns, substitution(op.List)))
	case *plan.LocalLimit, *plan.GlobalLimit:
		return isSortedByAll(n.Child(), columns)
	}
	return false
}

// shuffleShared gives every use of a shared plan the same form, ending in a shuffle, which then runs once.
func (o *optimizer) shuffleShared(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Shared](n)
	if !ok {
		return n
	}
	shuffled := n.Child()
	if own, ok := plan.As[*plan.Repartition](shuffled); !ok || own.Kind == plan.NoShuffle {
		shuffled = n.WithOp(&plan.Repartition{Kind: plan.Rebalance})
	}
	first := o.shared[op.Uses]
	if first == nil {
		o.shared[op.Uses] = shuffled
	} else if first.Fingerprint() != shuffled.Fingerprint() { // a use in a subquery has been through the rules more often
		first = first.WithNewIDs(o.ids)
		return plan.Projected(first, redefineAll(n.Output, first.Output))
	}
	return shuffled
}
