package exec

import (
	"github.com/aqebench/aqebench/engine/exec/join"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func (b *builder) buildRuntimeFilter(n *plan.Node, op *plan.RuntimeFilter, need expr.ColumnSet) (*pipeline, error) {
	input, err := b.build(n.Child(), needing(n, need, op.Keys...))
	if err != nil {
		return nil, err
	}
	predicate, err := b.runtimePredicate(op, input.columns)
	if err != nil {
		return nil, err
	}
	return input.filtered(need, func(*task) (selectRows, error) {
		selector, err := predicate.New()
		return func(batch *vector.Batch) ([]int32, error) { return selector.Select(batch, nil) }, err
	}), nil
}

// runtimePredicate returns a runtime filter as a test of batches that have the given columns.
func (b *builder) runtimePredicate(op *plan.RuntimeFilter, columns []*expr.Expr) (source.Predicate, error) {
	filter, err := op.Source.Result.Data.(*broadcast).filter(b, op.Source.Columns, op.SourceKeys)
	if err != nil {
		return source.Predicate{}, err
	}
	predicate := source.Predicate{
		Columns: positionsIn(columns, expr.Used(op.Keys...)),
		New:     func() (source.Selector, error) { return join.NewSieve(b.Env, filter, op.Keys, columns) },
	}
	for k, key := range op.Keys {
		if lo, hi, known := filter.Bounds(k); known && key.Kind == expr.Column && key.ID == columns[predicate.Columns[0]].ID {
			value := func(slot int64) types.Value {
				if key.Type.Kind == types.Decimal {
					return types.DecimalValue(slot)
				}
				return types.Value{Int: slot}
			}
			predicate.Bounds = func() (_, _ types.Value, _ bool) { return value(lo), value(hi), true }
		}
	}
	return predicate, nil
}
