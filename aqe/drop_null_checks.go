package aqe

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source"
)

// dropNullChecks removes IS NOT NULL from a table's column that has no NULL.
// The check costs a scan nothing. But a join infers one for its key, which makes the two uses of a
// common subquery differ if only one is joined, and then their exchanges cannot be shared.
func (l *loop) dropNullChecks(root *plan.Node) *plan.Node {
	return root.RewriteUp(func(n *plan.Node) *plan.Node {
		filter, ok := plan.As[*plan.Filter](n)
		if !ok || !plan.Is[*plan.Scan](n.Child()) {
			return n
		}
		scan, conditions := n.Child().Op.(*plan.Scan), expr.Conjuncts(filter.Cond)
		kept := slices.DeleteFunc(slices.Clone(conditions), func(cond *expr.Expr) bool {
			return cond.Is(expr.IsNotNull) && cond.Args[0].Kind == expr.Column &&
				source.HasNoNulls(scan.Table, scan.Fields[expr.Position(scan.Columns, cond.Args[0].ID)])
		})
		if len(kept) == len(conditions) {
			return n
		}
		l.log(fired(dropNullChecks, nil, "the footers of %s answer %s", scan.Table.Name(), count(len(conditions)-len(kept), "NULL check")).
			flip(settings{conf.DropNullChecks.Key: "false"}))
		if len(kept) == 0 {
			return n.Child()
		}
		return n.WithOp(&plan.Filter{Cond: expr.AllOf(kept)})
	})
}
