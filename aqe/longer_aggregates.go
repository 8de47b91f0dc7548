package aqe

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// A partial aggregate gets one task to a core if that task will see each group between so many times.
// With fewer there is little to merge; with more, the usual shorter tasks merge enough and balance better.
const fewestRepeats, mostRepeats = 3, 64

// lengthenTasks coalesces the input of a partial aggregate whose groups repeat across the usual tasks, but seldom within one.
func (l *loop) lengthenTasks(n *plan.Node, s *conf.Settings) *plan.Node {
	op, expand := overExpand(n)
	if op == nil || op.Grouped {
		return n
	}
	reader := n
	if expand != nil {
		reader = n.Child()
	}
	input := reader.Child()
	if s.Parallelism() == 1 || input.Logical == nil || plan.Is[*plan.Coalesce](input) || plan.Is[*plan.PhysicalAggregate](input) {
		return n
	}
	estimate := l.rows.Of(input.Logical)
	rows := estimate.Rows / float64(s.Parallelism())
	if rows < float64(conf.LongerAggregateRows.Get(s)) || !slices.ContainsFunc(keysOfCopies(op, expand), func(keys []*expr.Expr) bool {
		groups := 1.0
		for _, key := range keys {
			groups *= estimate.Distinct(key.Unaliased())
		}
		return rows >= fewestRepeats*groups && rows <= mostRepeats*groups
	}) {
		return n
	}
	reader = reader.WithChildren(plan.New(&plan.Coalesce{Count: s.Parallelism()}, input).LinkedTo(input.Logical))
	if expand != nil {
		return n.WithChildren(reader)
	}
	return reader
}

// keysOfCopies returns the aggregate's keys or, over an Expand, what they are in each of its copies.
func keysOfCopies(op *plan.PhysicalAggregate, expand *plan.Expand) (all [][]*expr.Expr) {
	if expand == nil {
		return [][]*expr.Expr{op.Keys}
	}
	for nth := range expand.Projections {
		all = append(all, expr.Map(op.Keys, func(key *expr.Expr) *expr.Expr { return expand.InCopy(nth, key) }))
	}
	return all
}

func (l *loop) explainLongerTasks(n *plan.Node, op *plan.Coalesce) {
	if n.Logical != nil && n.Logical == n.Child().Logical { // a user's COALESCE has a logical node of its own
		l.log(fired(longerAggregates, nil, "%s are aggregated in %s, since their groups would seldom repeat within a shorter one",
			rowsOf(l.rows.Of(n.Logical)), count(op.Count, "task")).flip(settings{conf.LongerAggregates.Key: "false"}))
	}
}
