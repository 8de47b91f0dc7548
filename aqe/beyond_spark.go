package aqe

import (
	"fmt"

	"github.com/aqebench/aqebench/aqe/cardinality"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
)

// The rules that Spark lacks work together so:
//
//	hash_joins.go        marks the smaller side of each join to be held in memory, which makes it a stage
//	small_side_first.go  lets only the cheapest of those start
//	runtime_filters.go   puts the keys that it found into every scan that they can thin out
//	reorder_joins.go     orders the joins again, with its true size and the thinner scans
//
// and so on until only the largest input is left, which streams past all the hash tables without a shuffle.
// A hot join key then costs nothing extra, since rows stay in the task that read them.

// improveOnce applies the logical rules that Spark lacks and that no measurement would change.
func (l *loop) improveOnce(root *plan.Node) *plan.Node {
	if conf.DropNullChecks.Get(l.Settings) {
		root = l.dropNullChecks(root)
	}
	if conf.WindowAsJoin.Get(l.Settings) {
		root = root.RewriteDown(l.windowAsJoin)
	}
	if conf.SpreadSets.Get(l.Settings) {
		root = root.RewriteUp(l.spreadSets)
	}
	if conf.AnswerFromFooters.Get(l.Settings) {
		root = root.RewriteUp(l.answerFromFooters)
	}
	return root
}

// improve applies the others, at every re-plan. Each starts afresh, so an earlier choice binds nothing that has not run.
func (l *loop) improve(root *plan.Node, s *conf.Settings) *plan.Node {
	if l.rows == nil {
		return root
	}
	l.rows.Forget()
	if conf.RuntimeFilters.Get(s) {
		root = l.addRuntimeFilters(root, nil)
	}
	if conf.ReorderJoins.Get(s) {
		root = l.reorderJoins(root)
	}
	if conf.HashJoins.Get(s) {
		root = l.chooseBuildSides(root, s)
	}
	if conf.SpreadJoins.Get(s) {
		root = l.spreadJoins(root, s)
	}
	return root
}

// improveAggregates applies the physical rules that Spark lacks, before any exchange or sort has been added.
func (l *loop) improveAggregates(physical *plan.Node, s *conf.Settings) *plan.Node {
	if conf.HashAggregates.Get(s) {
		physical = physical.RewriteUp(hashAggregate)
	}
	if conf.AggregateBeforeExpand.Get(s) {
		physical = physical.RewriteUp(aggregateFirst)
	}
	if conf.LimitDistinct.Get(s) {
		physical = physical.RewriteUp(limitDistinct)
	}
	if conf.LongerAggregates.Get(s) {
		physical = physical.RewriteUp(func(n *plan.Node) *plan.Node { return l.lengthenTasks(n, s) })
	}
	return physical
}

// explainBeyondSpark logs what those rules did to a stage that is about to start.
func (l *loop) explainBeyondSpark(root *plan.Node) {
	if l.rows == nil {
		return
	}
	root.Walk(func(n *plan.Node) {
		switch op := n.Op.(type) {
		case *plan.RuntimeFilter:
			l.log(explainRuntimeFilter(n, op))
		case *plan.PhysicalAggregate:
			l.explainHashAggregate(op)
			l.explainAggregateFirst(n)
			l.explainLimitDistinct(op)
		case *plan.Coalesce:
			l.explainLongerTasks(n, op)
		case *plan.PhysicalJoin:
			if conf.HashJoins.Get(l.Settings) && plan.Is[*plan.Join](n.Logical) {
				l.explainBuildSide(n, op)
			}
		}
	})
}

func rowsOf(e cardinality.Estimate) string {
	if e.Measured {
		return count(int64(e.Rows), "row")
	}
	return fmt.Sprintf("about %s", count(int64(min(e.Rows, 1e18)+0.5), "row"))
}
