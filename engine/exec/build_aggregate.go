package exec

import (
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/exec/aggregate"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

func (b *builder) buildAggregate(n *plan.Node, op *plan.PhysicalAggregate) (*pipeline, error) {
	input, err := b.build(n.Child(), aggregate.Used(op))
	if err != nil {
		return nil, err
	}
	groups := input.then(aggregate.Columns(op), func(t *task, reader vector.Reader) (vector.Reader, error) {
		return aggregate.New(t.ctx, op, reader, input.columns, aggregate.Options{
			Env:        b.envOf(t),
			BatchRows:  b.batchRows,
			SparkSizes: conf.SparkSizes.Get(b.Settings),
			MaySkip:    conf.SkipPartialAggregation.Get(b.Settings),
			NewAccount: func() *memory.Account { return t.account(string(op.Method)) },
		})
	})
	return b.project(groups, op.List), nil
}
