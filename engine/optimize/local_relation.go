package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

// ConvertToLocalRelation runs projections, filters and limits on rows that the plan itself holds.
func ConvertToLocalRelation(root *plan.Node, env expr.Env) *plan.Node {
	return root.RewriteUp((&optimizer{env: env}).toLocalRelation)
}

func (o *optimizer) toLocalRelation(n *plan.Node) *plan.Node {
	if count, input, ok := asLimit(n); ok {
		if values, ok := plan.As[*plan.Values](input); ok {
			return plan.New(&plan.Values{Columns: values.Columns, Rows: values.Rows.Slice(0, int(min(count, int64(values.Rows.Rows))))})
		}
	}
	if !plan.Is[*plan.Project](n) && !plan.Is[*plan.Filter](n) {
		return n
	}
	values, ok := plan.As[*plan.Values](n.Child())
	if !ok || slices.ContainsFunc(n.Exprs(), func(e *expr.Expr) bool { return e.Has(expr.Subquery) }) {
		return n
	}
	rows := vector.NewBatch(expr.Types(n.Output))
	if values.Rows.Rows > 0 && o.evaluate(n.Op, values, rows) != nil {
		return n // running it raises the error
	}
	return plan.New(&plan.Values{Columns: n.Output, Rows: rows})
}

// evaluate appends to out what a projection or filter makes of input.
func (o *optimizer) evaluate(op plan.Op, input *plan.Values, out *vector.Batch) error {
	if op, ok := op.(*plan.Filter); ok {
		selector, err := expr.NewSelector(o.env, op.Cond, input.Columns)
		if err != nil {
			return err
		}
		kept, err := selector.Select(input.Rows, nil)
		if err != nil {
			return err
		}
		return out.AppendRows(input.Rows, kept)
	}
	projector, err := expr.NewProjector(o.env, op.(*plan.Project).List, input.Columns)
	if err != nil {
		return err
	}
	projected, err := projector.Eval(input.Rows)
	if err != nil {
		return err
	}
	return out.Append(projected)
}
