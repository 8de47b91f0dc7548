package optimize

import (
	"math"
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// stackedWindows matches a window over another, perhaps with a projection between, that reads
// nothing but the lower one's input.
func stackedWindows(n *plan.Node) (upper, lower *plan.Window, lowerNode *plan.Node, ok bool) {
	if upper, ok = plan.As[*plan.Window](n); !ok {
		return nil, nil, nil, false
	}
	lowerNode, _ = belowProject(n.Child())
	lower, ok = plan.As[*plan.Window](lowerNode)
	return upper, lower, lowerNode, ok && all(n.Exprs(), readsOnly(lowerNode.Child().Columns()))
}

// replaceWindows puts both in place of two stacked windows, and keeps the output of the upper one, n.
func replaceWindows(n, both *plan.Node) *plan.Node {
	list := n.Child().Output
	if between, ok := plan.As[*plan.Project](n.Child()); ok {
		list = between.List
	}
	return plan.Projected(both, slices.Concat(list, n.Output[len(list):]))
}

// collapseWindow merges two windows with the same partitioning and order.
func collapseWindow(n *plan.Node) *plan.Node {
	upper, lower, lowerNode, ok := stackedWindows(n)
	if !ok || !expr.SameList(upper.Partition, lower.Partition) || !slices.EqualFunc(upper.Order, lower.Order, plan.SortKey.Same) {
		return n
	}
	merged := *lower
	merged.Functions, merged.Frames = slices.Concat(lower.Functions, upper.Functions), slices.Concat(lower.Frames, upper.Frames)
	return replaceWindows(n, lowerNode.WithOp(&merged))
}

// transposeWindow runs the window with fewer partition keys first, since its shuffle then serves both.
func transposeWindow(n *plan.Node) *plan.Node {
	upper, lower, lowerNode, ok := stackedWindows(n)
	if !ok || len(upper.Partition) >= len(lower.Partition) || !all(upper.Partition, setOf(lower.Partition...).has) {
		return n
	}
	return replaceWindows(n, plan.New(lower, plan.New(upper, lowerNode.Child())))
}

// limitWindowGroups applies a filter such as rank <= 3 before the window too, and so before its shuffle.
func (o *optimizer) limitWindowGroups(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Filter](n)
	if !ok {
		return n
	}
	window, ok := plan.As[*plan.Window](n.Child())
	if !ok || len(window.Order) == 0 || !seesOnlyEarlierRows(window) || plan.Is[*plan.WindowGroupLimit](n.Child().Child()) {
		return n
	}
	rank, most := "", int64(math.MaxInt64)
	for _, function := range window.Functions {
		bound, name := upperBound(op.Cond, function.ID), function.Args[0].Name
		cheaper := name == "row_number" && rank != name
		if isRank(function) && bound < math.MaxInt64 && (cheaper || bound < most && (rank != "row_number" || name == rank)) {
			rank, most = name, bound
		}
	}
	input := n.Child().Child()
	switch {
	case most > int64(conf.WindowGroupLimitRank.Get(o.settings)) || plan.MaxRows(input) <= float64(most):
		return n
	case most <= 0:
		return plan.NoValues(n.Output)
	case rank == "row_number" && len(window.Partition) == 0 && most < int64(conf.TopKThreshold.Get(o.settings)):
		return n.WithChildren(limit(most, n.Child()))
	}
	limited := plan.New(&plan.WindowGroupLimit{Partition: window.Partition, Order: window.Order, Rank: rank, Limit: most}, input)
	return n.WithChildren(n.Child().WithChildren(limited))
}

// seesOnlyEarlierRows reports whether dropping a partition's last rows leaves the results for the others as they were.
func seesOnlyEarlierRows(window *plan.Window) bool {
	for i, function := range window.Functions {
		frame, call := window.Frames[i], function.Args[0]
		if frame.Range || frame.Start.Kind != plan.UnboundedPreceding || frame.End.Kind != plan.CurrentRow ||
			call.Kind == expr.Window && !isRank(call) && call.Name != "nth_value" {
			return false
		}
	}
	return true
}

// upperBound returns the greatest value that cond allows an integer column, or math.MaxInt64.
func upperBound(cond *expr.Expr, id expr.ID) int64 {
	most := int64(math.MaxInt64)
	for _, e := range expr.Conjuncts(cond) {
		operator, operand, constant := comparedWithLiteral(e)
		switch {
		case operand == nil || !isColumn(operand) || operand.ID != id:
		case operator == expr.Equal || operator == expr.LessEqual:
			most = min(most, constant.Value.Int)
		case operator == expr.Less:
			most = min(most, constant.Value.Int-1)
		}
	}
	return most
}
