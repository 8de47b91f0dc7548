package aqe

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// aggregateFirst has ROLLUP, CUBE and GROUPING SETS copy groups instead of rows: it aggregates by all the sets' keys, expands that, and merges.
// Each call must read the same values in every copy, which rules out the Expand of several DISTINCTs.
func aggregateFirst(n *plan.Node) *plan.Node {
	op, expand := overExpand(n)
	if expand == nil || op.Grouped || len(op.Calls) == 0 || slices.ContainsFunc(op.Calls, func(c plan.AggregateCall) bool {
		return c.Mode != plan.Partial || !expr.Deterministic(c.Func) || !passesThrough(expand, expr.Used(c.Func))
	}) || slices.ContainsFunc(op.Keys, func(key *expr.Expr) bool { return !expr.Deterministic(key) }) {
		return n
	}
	keys, buffers := expr.Used(op.Keys...), op.List[len(op.Keys):]
	copies := &plan.Expand{Columns: slices.Concat(keys.Keep(expand.Columns), buffers)}
	var finest expr.ColumnSet
	for _, projection := range expand.Projections {
		var values []*expr.Expr
		for i, column := range expand.Columns {
			if keys.Has(column.ID) {
				values = append(values, projection[i])
			}
		}
		finest.AddUsed(values...)
		copies.Projections = append(copies.Projections, append(values, buffers...))
	}
	input := n.Child().Child()
	first, merge := *op, *op
	first.Keys = finest.Keep(input.Output)
	first.List = slices.Concat(first.Keys, buffers)
	// Without keys an empty input would give a row, and the table of groups merges -0.0 with 0.0 for good.
	if len(first.Keys) == 0 || slices.ContainsFunc(first.Keys, func(key *expr.Expr) bool { return expr.NormalizeFloats(key) != key }) {
		return n
	}
	merge.Calls = slices.Clone(op.Calls)
	for i := range merge.Calls {
		merge.Calls[i].Mode = plan.PartialMerge
	}
	grouped := plan.New(&first, input).LinkedTo(n.Logical)
	return plan.New(&merge, plan.New(copies, grouped).LinkedTo(n.Logical)).LinkedTo(n.Logical)
}

// overExpand matches an aggregate whose input is an Expand.
func overExpand(n *plan.Node) (*plan.PhysicalAggregate, *plan.Expand) {
	op, ok := plan.As[*plan.PhysicalAggregate](n)
	if !ok {
		return nil, nil
	}
	expand, _ := plan.As[*plan.Expand](n.Child())
	return op, expand
}

// passesThrough reports whether every copy has the input's own values in the columns.
func passesThrough(expand *plan.Expand, columns expr.ColumnSet) bool {
	for _, projection := range expand.Projections {
		for i, column := range expand.Columns {
			if columns.Has(column.ID) && (projection[i].Kind != expr.Column || projection[i].ID != column.ID) {
				return false
			}
		}
	}
	return true
}

func (l *loop) explainAggregateFirst(n *plan.Node) {
	if op, expand := overExpand(n); expand != nil && len(op.Calls) > 0 && op.Calls[0].Mode == plan.PartialMerge {
		l.log(fired(aggregateBeforeExpand, nil, "the rows are aggregated once, and only their groups are copied for %s", count(len(expand.Projections), "grouping set")).
			flip(settings{conf.AggregateBeforeExpand.Key: "false"}))
	}
}
