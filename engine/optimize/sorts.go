package optimize

import (
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// eliminateSorts removes the sorts whose order a later sort, join or aggregate does not keep, and constant sort keys.
func eliminateSorts(n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Sort:
		order := slices.DeleteFunc(slices.Clone(op.Order), func(key plan.SortKey) bool { return expr.Foldable(key.Expr) })
		if len(order) == 0 {
			return n.Child()
		}
		if len(order) < len(op.Order) {
			n = n.WithOp(&plan.Sort{Order: order, Global: op.Global, Qualified: op.Qualified})
		}
		return n.WithChildren(unsorted(n.Child(), op.Global))
	case *plan.Join:
		return n.MapChildren(func(child *plan.Node) *plan.Node { return unsorted(child, true) })
	case *plan.Aggregate:
		if all(aggregateCalls(op.List), ignoresOrder) {
			return n.WithChildren(unsorted(n.Child(), true))
		}
	}
	return n
}

// unsorted removes the sorts at the top of n. Global ones stay unless asked for, since they also partition.
func unsorted(n *plan.Node, global bool) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Sort:
		if global || !op.Global {
			return unsorted(n.Child(), global)
		}
	case *plan.Project, *plan.Filter, *plan.Repartition:
		if all(n.Exprs(), expr.Deterministic) {
			return n.WithChildren(unsorted(n.Child(), global || plan.Is[*plan.Repartition](n)))
		}
	}
	return n
}

func ignoresOrder(call *expr.Expr) bool {
	switch call.Name {
	case "min", "max", "count", "count_if", "bool_and", "bool_or":
		return true
	case "sum", "avg":
		return !call.Args[0].Type.IsFloating()
	}
	return strings.HasPrefix(call.Name, "bit_")
}
