package optimize

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// pruneColumns drops each column as early as nothing needs it. Where it leaves a projection matters
// beyond speed, since projections are what shrinks a size estimate.
func pruneColumns(root *plan.Node) *plan.Node {
	return root.RewriteDown(pruneBelow).RewriteUp(dropProjectionUnderFilter)
}

func pruneBelow(n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Project:
		return n.WithChildren(narrowed(n.Child(), expr.Used(op.List...)))
	case *plan.Aggregate, *plan.Expand:
		return n.WithChildren(pruned(n.Child(), expr.Used(n.Exprs()...)))
	case *plan.Join:
		if op.Type == plan.LeftSemi || op.Type == plan.LeftAnti || op.Type == plan.Existence {
			return withChild(n, plan.Right, pruned(n.Children[plan.Right], expr.Used(op.Cond)))
		}
	}
	return n
}

// pruned returns n under a projection of the needed columns, if it has others.
func pruned(n *plan.Node, needed expr.ColumnSet) *plan.Node {
	if hasOnly(n.Output, needed) {
		return n
	}
	return plan.New(&plan.Project{List: needed.Keep(n.Output)}, n)
}

func hasOnly(named []*expr.Expr, needed expr.ColumnSet) bool {
	return all(named, func(e *expr.Expr) bool { return needed.Has(e.ID) })
}

// narrowed returns n, the input of a projection, without the work that only unneeded columns call for.
func narrowed(n *plan.Node, needed expr.ColumnSet) *plan.Node {
	if len(n.Children) == 0 || plan.Is[*plan.Shared](n) || plan.Is[*plan.Filter](n) && len(n.Child().Children) == 0 {
		return n
	}
	if !hasOnly(n.Output, needed) {
		switch op := n.Op.(type) {
		case *plan.Project:
			return n.WithOp(&plan.Project{List: needed.Keep(op.List)})
		case *plan.Aggregate:
			return n.WithOp(&plan.Aggregate{Keys: op.Keys, List: needed.Keep(op.List)})
		case *plan.Expand:
			expand := &plan.Expand{Columns: needed.Keep(op.Columns)}
			for _, row := range op.Projections {
				expand.Projections = append(expand.Projections, alongside(op.Columns, needed, row))
			}
			return n.WithOp(expand)
		case *plan.Union:
			return n.MapChildren(func(input *plan.Node) *plan.Node {
				return plan.New(&plan.Project{List: alongside(n.Output, needed, input.Output)}, input)
			})
		case *plan.Explode:
			if !hasOnly(op.Keep, needed) {
				explode := *op
				explode.Keep = needed.Keep(op.Keep)
				n = n.WithOp(&explode)
			}
		case *plan.Window:
			if !hasOnly(op.Functions, needed) {
				window := *op
				window.Functions, window.Frames = needed.Keep(op.Functions), alongside(op.Functions, needed, op.Frames)
				return n.WithOp(&window)
			}
		}
	}
	if plan.Is[*plan.Project](n) || plan.Is[*plan.Union](n) {
		return n
	}
	needed.AddUsed(n.Exprs()...)
	return n.MapChildren(func(input *plan.Node) *plan.Node { return pruned(input, needed) })
}

// alongside keeps the elements of list that stand where columns has a needed one.
func alongside[T any](columns []*expr.Expr, needed expr.ColumnSet, list []T) []T {
	var kept []T
	for i, column := range columns {
		if needed.Has(column.ID) {
			kept = append(kept, list[i])
		}
	}
	return kept
}

// dropProjectionUnderFilter takes back a projection that pushdown would only lift over the filter again.
func dropProjectionUnderFilter(n *plan.Node) *plan.Node {
	if plan.Is[*plan.Project](n) && plan.Is[*plan.Filter](n.Child()) {
		if lower, ok := plan.As[*plan.Project](n.Child().Child()); ok && all(lower.List, isColumn) {
			return n.WithChildren(n.Child().WithChildren(n.Child().Child().Child()))
		}
	}
	return n
}

// removeNoop drops a projection that changes nothing, and a window with no function left.
func removeNoop(n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Project:
		if expr.SameList(op.List, n.Child().Output) {
			return n.Child()
		}
	case *plan.Window:
		if len(op.Functions) == 0 {
			return n.Child()
		}
	}
	return n
}
