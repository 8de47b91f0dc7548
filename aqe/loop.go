package aqe

import (
	"context"
	"slices"
	"time"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
	"github.com/aqebench/aqebench/results"
)

// loop runs one plan, the main query's or a subquery's, stage by stage. Without AQE it does the same and applies no rule.
type loop struct {
	*Query
	number   int // 0 for the main query
	adaptive bool
	root     planner.Root
	// exchange, if set, stays on top of every plan: the broadcast that dynamic pruning shares with its join.
	exchange *plan.Broadcast

	// logical and physical are the plans last adopted. Physical has since had exchanges turned into stages.
	logical, physical *plan.Node
	initial, final    *plan.Node

	stages []*stage
	nextID int
	// unwrapped counts the stages at the end of stages that have no leaf in logical yet.
	unwrapped int
	joins     map[joinID]*joinHistory
	last      *attempt
}

func (q *Query) newLoop(number int, logical *plan.Node, exchange *plan.Broadcast) *loop {
	l := &loop{Query: q, number: number, exchange: exchange}
	l.logical = l.improve(l.improveOnce(logical), q.Settings)
	physical := q.planner.Plan(l.logical)
	if number > 0 {
		l.adaptive = q.main.adaptive
	} else if l.adaptive = q.Settings.AdaptiveEnabled() && (conf.ForceAdaptive.Get(q.Settings) || canAdapt(physical)); l.adaptive {
		required, promised := planner.Promised(physical)
		l.root = planner.Root{Required: required, KeepRepartitions: !promised}
	}
	l.initial = l.prepare(physical, q.Settings)
	l.physical, l.joins = l.initial, joinHistories(l.initial)
	if number == 0 && !l.adaptive {
		l.explainStatic()
	}
	return l
}

func canAdapt(physical *plan.Node) bool {
	return physical.Find(func(n *plan.Node) bool {
		return plan.IsExchange(n) || planner.NeedsDistribution(n) || cacheOf(n) != nil || len(n.Subqueries()) > 0
	}) != nil
}

func (l *loop) explainStatic() {
	if l.Settings.AdaptiveEnabled() {
		l.log(declined(adaptiveExecution, nil, "the plan has no exchange and no subquery, so there is no stage to measure").
			flip(settings{conf.ForceAdaptive.Key: "true"}).
			remedy("if a few files or tasks hold most rows, add a /*+ REBALANCE */ hint"))
		return
	}
	flip := settings{conf.Adaptive.Key: "true"}
	if !conf.DatabricksAdaptive.GetOr(l.Settings, true) {
		flip[conf.DatabricksAdaptive.Key] = "true"
	}
	l.log(declined(adaptiveExecution, nil, "it is switched off").flip(flip))
}

// shown returns the plan to print, with its final form if that is wanted and known.
func (l *loop) shown(final bool) *plan.Node {
	switch {
	case !l.adaptive:
		return l.initial
	case !final || l.final == nil:
		return plan.New(&plan.Adaptive{Initial: l.initial})
	case l.number > 0 && l.Style == plan.StableStyle:
		return l.final
	}
	return plan.New(&plan.Adaptive{Initial: l.initial, Final: l.final})
}

func (l *loop) run(ctx context.Context) (*plan.StageResult, error) {
	for ctx.Err() == nil {
		created, finished := l.createStages(ctx)
		l.start(ctx, created)
		if finished {
			result := created[len(created)-1]
			if err := l.hear(result); err != nil {
				return nil, err
			}
			return result.Result, nil
		}
		heard := l.next()
		for _, s := range heard {
			if err := l.hear(s); err != nil {
				return nil, err
			}
		}
		if l.adaptive {
			l.replan(heard[len(heard)-1].Ref)
		}
		l.releaseUnused()
	}
	return nil, ctx.Err()
}

// next returns the stages whose ends the planner hears of before it plans again.
func (l *loop) next() []*stage {
	var pending []*stage
	for _, s := range l.stages {
		if s.Result == nil && !s.dropped {
			pending = append(pending, s)
		}
	}
	if len(pending) == 0 {
		return l.stages[len(l.stages)-1:] // the only stage that was let start is one that had ended already
	}
	if l.Order == nil {
		return pending[:1]
	}
	var heard []*stage
	for _, i := range l.Order(l.state(), len(pending)) {
		heard = append(heard, pending[i])
	}
	return heard
}

// hear waits for a stage, and gives its result to every stage that shares it.
func (l *loop) hear(s *stage) error {
	<-s.job.done
	if s.job.err != nil {
		return s.job.err
	}
	s.job.heard = true
	for _, other := range l.stages {
		if other.job == s.job && !other.dropped {
			other.Result = s.job.result
		}
	}
	return nil
}

// createStages turns into stages the exchanges that have nothing unfinished below them.
// When nothing at all is unfinished, it reports so, and the last stage that it returns is the result's.
func (l *loop) createStages(ctx context.Context) (created []*stage, finished bool) {
	defer l.timeReplanning(time.Now())
	before, mayStart := len(l.stages), l.schedule()
	var walk func(*plan.Node) (*plan.Node, bool)
	walk = func(n *plan.Node) (*plan.Node, bool) {
		ready := true
		n = n.MapChildren(func(child *plan.Node) *plan.Node {
			child, done := walk(child)
			ready = ready && done
			return child
		})
		if ready && plan.IsExchange(n) && !mayStart(n) {
			return n, false
		} else if ready && (plan.IsExchange(n) || cacheOf(n) != nil) {
			n = l.newStage(ctx, n)
		}
		if op, ok := plan.As[*plan.Stage](n); ok {
			return n, op.Result != nil
		}
		return n, ready
	}
	if l.physical, finished = walk(l.physical); finished {
		l.final = l.newResultStage(ctx, l.physical)
	}
	l.unwrapped += len(l.stages) - before
	return slices.Clone(l.stages[before:]), finished
}

func cacheOf(n *plan.Node) *plan.Cache {
	if scan, ok := plan.As[*plan.Scan](n); ok {
		cache, _ := scan.Table.(*plan.Cache)
		return cache
	}
	return nil
}

// stagesIn returns the stages that are leaves of a physical plan.
func stagesIn(n *plan.Node) []*plan.Stage {
	var all []*plan.Stage
	n.Walk(func(x *plan.Node) {
		if op, ok := plan.As[*plan.Stage](x); ok {
			all = append(all, op)
		}
	})
	return all
}

func refsOf(stages ...*plan.Stage) []results.StageRef {
	refs := make([]results.StageRef, len(stages))
	for i, s := range stages {
		refs[i] = s.Ref
	}
	return refs
}
