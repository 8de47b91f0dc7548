package exec

import (
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/exec/aggregate"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

// mostFusedCopies bounds the tables of groups that one task fills at a time.
const mostFusedCopies = 32

func (b *builder) buildAggregate(n *plan.Node, op *plan.PhysicalAggregate) (*pipeline, error) {
	child, used, sparkSizes := n.Child(), aggregate.Used(op), conf.SparkSizes.Get(b.Settings)
	expand, fused := plan.As[*plan.Expand](child)
	if fused = fused && !op.Grouped && !sparkSizes && len(op.Keys) > 0 && len(expand.Projections) <= mostFusedCopies; fused {
		child, used = child.Child(), expr.Used(child.Exprs()...)
	}
	input, err := b.build(child, used)
	if err != nil {
		return nil, err
	}
	groups := input.then(aggregate.Columns(op), func(t *task, reader vector.Reader) (vector.Reader, error) {
		options := aggregate.Options{
			Env:        b.Env,
			BatchRows:  b.batchRows,
			SparkSizes: sparkSizes,
			MaySkip:    conf.SkipPartialAggregation.Get(b.Settings),
			NewAccount: func() *memory.Account { return t.account(string(op.Method)) },
		}
		if fused {
			return aggregate.NewExpanded(t.ctx, op, expand, reader, input.columns, options)
		}
		return aggregate.New(t.ctx, op, reader, input.columns, options)
	})
	return b.project(groups, op.List), nil
}
