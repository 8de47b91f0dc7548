package optimize

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// collapseProject merges a projection into the projection or aggregate below it.
func collapseProject(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Project](n)
	if !ok {
		return n
	}
	switch child := n.Child(); below := child.Op.(type) {
	case *plan.Project:
		if canInline(op.List, below.List) {
			return child.WithOp(&plan.Project{List: inline(op.List, below.List)})
		}
	case *plan.Aggregate:
		// In an aggregate's list, a subquery would be joined below the grouping.
		if canInline(op.List, below.List) && all(op.List, fitsInJoin) {
			return child.WithOp(&plan.Aggregate{Keys: below.Keys, List: inline(op.List, below.List)})
		}
	case *plan.LocalLimit, *plan.Repartition:
		if repartition, _ := below.(*plan.Repartition); repartition != nil && (repartition.Kind == plan.Rebalance || len(repartition.Keys) > 0) {
			break
		}
		if lower, ok := plan.As[*plan.Project](child.Child()); ok && onlyRenames(op.List, lower.List) {
			return child.WithChildren(child.Child().WithOp(&plan.Project{List: inline(op.List, lower.List)}))
		}
	}
	return n
}

// canInline reports whether merging would compute nothing costly twice.
func canInline(upper, lower []*expr.Expr) bool {
	definitions := expr.Definitions(lower)
	var seen expr.ColumnSet
	return len(definitions) == 0 || all(upper, func(item *expr.Expr) bool {
		return !item.Any(func(e *expr.Expr) bool {
			definition := definitions[e.ID]
			if !isColumn(e) || definition == nil || isColumn(definition) || expr.Foldable(definition) {
				return false
			}
			again := seen.Has(e.ID)
			seen.Add(e.ID)
			return again || !expr.Deterministic(definition)
		})
	})
}

func onlyRenames(upper, lower []*expr.Expr) bool {
	for i, item := range upper {
		if e := item.Unaliased(); len(upper) != len(lower) || !isColumn(e) || e.ID != lower[i].ID {
			return false
		}
	}
	return len(upper) == len(lower)
}
