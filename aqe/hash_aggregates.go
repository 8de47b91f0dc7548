package aqe

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
)

// hashAggregate replaces a SortAggregate. Spark sorts because its hash table cannot hold a state of varying length, as of min(string); ours can.
func hashAggregate(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.PhysicalAggregate](n)
	if !ok || op.Method != plan.SortAggregate || len(op.Keys) == 0 {
		return n
	}
	hashed := *op
	hashed.Method = plan.HashAggregate
	return n.WithOp(&hashed)
}

func (l *loop) explainHashAggregate(op *plan.PhysicalAggregate) {
	if at := slices.IndexFunc(op.Calls, planner.VariesInLength); at >= 0 && op.Method == plan.HashAggregate {
		l.log(fired(hashAggregates, nil, "the groups are hashed, where Spark would sort the rows because the state of %s varies in length", op.Calls[at].Func.Name).
			flip(settings{conf.HashAggregates.Key: "false"}))
	}
}
