package optimize

import (
	"math"
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// EliminateLimits removes each limit that its input cannot exceed, and merges adjacent ones.
func EliminateLimits(root *plan.Node) *plan.Node { return root.RewriteDown(eliminateLimit) }

func eliminateLimit(n *plan.Node) *plan.Node {
	if count, input, ok := asLimit(n); ok {
		if plan.MaxRows(input) <= float64(count) {
			return input
		}
		if inner, rows, ok := asLimit(input); ok {
			return limit(min(count, inner), rows)
		}
	}
	switch op := n.Op.(type) {
	case *plan.GlobalLimit:
		most := plan.MaxRows(n.Child())
		switch {
		case op.N == plan.NoLimit && op.Offset == 0, most <= float64(op.N):
			return n.Child()
		case op.N == 0, op.N == plan.NoLimit && most <= float64(op.Offset):
			return plan.NoValues(n.Output)
		}
		if inner, ok := plan.As[*plan.GlobalLimit](n.Child()); ok && op.N == plan.NoLimit && inner.N == plan.NoLimit {
			return n.Child().WithOp(&plan.GlobalLimit{N: plan.NoLimit, Offset: op.Offset + inner.Offset})
		}
	case *plan.LocalLimit:
		if op.N == 0 {
			return plan.NoValues(n.Output)
		}
		if plan.MaxRows(n.Child()) <= float64(op.N) && !plan.IsStreaming(n) {
			return n.Child()
		}
		if inner, ok := plan.As[*plan.LocalLimit](n.Child()); ok {
			return n.Child().WithOp(&plan.LocalLimit{N: min(op.N, inner.N)})
		}
	}
	return n
}

// pushProjectionThroughLimit projects first, so that the limit's shuffle carries the final columns.
func pushProjectionThroughLimit(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Project](n)
	if !ok || !all(op.List, fitsInJoin) {
		return n
	}
	if count, input, ok := asLimit(n.Child()); ok {
		return limit(count, n.WithChildren(input))
	}
	if skip, ok := plan.As[*plan.GlobalLimit](n.Child()); ok && skip.N == plan.NoLimit || plan.Is[*plan.LocalLimit](n.Child()) {
		return n.Child().WithChildren(n.WithChildren(n.Child().Child()))
	}
	return n
}

// pushLimit repeats a local limit on the inputs whose every row gives at least one row above.
func pushLimit(n *plan.Node) *plan.Node {
	if count, input, ok := asLimit(n); ok && count == 1 {
		below, restore := belowProject(input)
		if op, ok := plan.As[*plan.Aggregate](below); ok && onlyGroups(op) {
			return limit(1, restore(plan.Projected(plan.New(&plan.LocalLimit{N: 1}, below.Child()), op.List)))
		}
	}
	if join, ok := asSemiOrAnti(n); ok && join.Cond == nil {
		return withChild(n, plan.Right, limitLocally(1, n.Children[plan.Right])) // it only matters whether there is a row
	}
	op, ok := plan.As[*plan.LocalLimit](n)
	if !ok {
		return n
	}
	if plan.Is[*plan.Union](n.Child()) {
		return n.WithChildren(n.Child().MapChildren(func(input *plan.Node) *plan.Node { return limitLocally(op.N, input) }))
	}
	if skip, ok := plan.As[*plan.GlobalLimit](n.Child()); ok && skip.N == plan.NoLimit {
		return n.Child().WithChildren(plan.New(&plan.LocalLimit{N: op.N + skip.Offset}, n.Child().Child()))
	}
	below, restore := belowProject(n.Child())
	join, ok := plan.As[*plan.Join](below)
	if !ok {
		return n
	}
	left, right := below.Children[plan.Left], below.Children[plan.Right]
	switch {
	case join.Cond == nil && (join.Type == plan.LeftSemi || join.Type == plan.LeftAnti):
		left = limitLocally(op.N, left)
	case join.Cond == nil && (join.Type.InnerLike() || isOuter(join.Type)):
		left, right = limitLocally(op.N, left), limitLocally(op.N, right)
	case join.Type == plan.LeftOuter:
		left = limitLocally(op.N, left)
	case join.Type == plan.RightOuter:
		right = limitLocally(op.N, right)
	}
	return n.WithChildren(restore(below.WithChildren(left, right)))
}

func limitLocally(count int64, n *plan.Node) *plan.Node {
	if maxRowsPerPartition(n) <= float64(count) {
		return n
	}
	if _, input, ok := asLimit(n); ok {
		n = input // the smaller limit above makes this one's single partition needless
	}
	return plan.New(&plan.LocalLimit{N: count}, n)
}

func maxRowsPerPartition(n *plan.Node) float64 {
	switch op := n.Op.(type) {
	case *plan.LocalLimit:
		return float64(op.N)
	case *plan.Project, *plan.Filter:
		return maxRowsPerPartition(n.Child())
	case *plan.Range:
		if op.Slices > 0 {
			return math.Ceil(float64(op.Len()) / float64(op.Slices))
		}
	}
	return plan.MaxRows(n)
}

// pushLimitThroughWindow takes the top rows first when a window over the whole input only ranks them.
func (o *optimizer) pushLimitThroughWindow(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.LocalLimit](n)
	if !ok {
		return n
	}
	below, restore := belowProject(n.Child())
	window, ok := plan.As[*plan.Window](below)
	if !ok || len(window.Partition) > 0 || len(window.Order) == 0 || !all(window.Functions, isRank) ||
		op.N >= int64(conf.TopKThreshold.Get(o.settings)) || plan.MaxRows(below.Child()) <= float64(op.N) {
		return n
	}
	return restore(below.WithChildren(limit(op.N, plan.New(&plan.Sort{Order: window.Order, Global: true}, below.Child()))))
}

func isRank(function *expr.Expr) bool {
	return slices.Contains([]string{"row_number", "rank", "dense_rank"}, function.Unaliased().Name)
}
