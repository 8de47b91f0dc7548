package optimize

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// OptimizeOneRowPlan removes the sorting, grouping and DISTINCT of an input that has at most one row.
func OptimizeOneRowPlan(root *plan.Node) *plan.Node {
	return root.RewriteUp(func(n *plan.Node) *plan.Node {
		switch op := n.Op.(type) {
		case *plan.Sort:
			if (plan.MaxRows(n.Child()) <= 1 || !op.Global && maxRowsPerPartition(n.Child()) <= 1) && !plan.IsStreaming(n) {
				return n.Child()
			}
		case *plan.Aggregate:
			if plan.MaxRows(n.Child()) > 1 {
				break
			}
			if onlyGroups(op) {
				return plan.New(&plan.Project{List: op.List}, n.Child())
			}
			return withoutDistinct(n, func(*expr.Expr) bool { return true })
		}
		return n
	})
}
