package aqe

import (
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
)

// limitDistinct lets each task of a DISTINCT under a LIMIT stop once it alone has found enough rows.
func limitDistinct(n *plan.Node) *plan.Node {
	var rows int64
	switch op := n.Op.(type) {
	case *plan.LocalLimit:
		rows = op.N
	case *plan.CollectLimit:
		rows = op.N
	}
	if rows <= 0 {
		return n
	}
	final, ok := plan.As[*plan.PhysicalAggregate](n.Child())
	if !ok || !final.Grouped || len(final.Calls) > 0 || len(final.Keys) == 0 {
		return n
	}
	below := n.Child().Child()
	partial, ok := plan.As[*plan.PhysicalAggregate](below)
	if !ok || partial.Grouped || partial.Limit > 0 || len(partial.Keys) != len(final.Keys) {
		return n
	}
	limited := *partial
	limited.Limit = rows
	return n.WithChildren(n.Child().WithChildren(below.WithOp(&limited)))
}

func (l *loop) explainLimitDistinct(op *plan.PhysicalAggregate) {
	if op.Limit > 0 {
		l.log(fired(limitDistincts, nil, "each task stops after %s", count(op.Limit, "distinct row")).flip(settings{conf.LimitDistinct.Key: "false"}))
	}
}
