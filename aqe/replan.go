package aqe

import (
	"fmt"
	"slices"
	"time"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
	"github.com/aqebench/aqebench/results"
)

// attempt is one re-plan: where it started, and the candidate that it made.
type attempt struct {
	// input is the logical plan with a leaf for each stage, and current the physical plan to beat.
	input, current    *plan.Node
	logical, physical *plan.Node
	// unsplit is physical before its skewed joins were split.
	unsplit   *plan.Node
	decisions []decision
	// refusal says why the candidate lost. It is empty if it won.
	refusal string
}

func (l *loop) replan(after results.StageRef) {
	defer l.timeReplanning(time.Now())
	a := l.attempt(l.logicalWithLeaves(), l.physical, l.Settings)
	l.last = a
	if l.OnStep != nil && a.physical.Fingerprint() != l.physical.Fingerprint() {
		step := results.Step{After: after, Adopted: a.refusal == "", Plan: l.printer(false).Text(a.physical)}
		l.steps = append(l.steps, step)
		l.OnStep(step)
	}
	for _, d := range a.decisions {
		if d.Fired && a.refusal != "" {
			d = declined(d.Rule, d.Stages, "%s, but %s", d.Reason, a.refusal)
		}
		l.log(d)
	}
	if a.refusal == "" {
		l.noteSwitches(a)
		l.logical, l.physical, l.unwrapped = a.logical, a.physical, 0
		l.dropAbsent(a.current)
	}
}

// attempt makes a candidate and judges it. It changes nothing, so it also serves to try out other settings.
func (l *loop) attempt(input, current *plan.Node, s *conf.Settings) *attempt {
	a := &attempt{input: input, current: current}
	a.logical, a.decisions = l.optimizeLogical(input, s)
	a.logical = l.improve(a.logical, s)
	a.unsplit = l.prepare(l.planner.With(s).Plan(a.logical), s)
	if l.rows == nil && misplacesBroadcast(a.unsplit) {
		a.physical, a.refusal = a.unsplit, "a broadcast that has started would be left without its join"
		return a
	}
	physical, custom := l.applyCustom(Preparation, l.splitSkewedJoins(a.unsplit, s), s, func(n *plan.Node) *plan.Node {
		return planner.Unmet(n, l.root.Required, s)
	})
	a.physical, a.decisions = physical, append(a.decisions, custom...)
	if conf.HashJoins.Get(s) && conf.CostEvaluator.Get(s) == "" {
		// A shuffle is then worth adding, since a side does not fit in memory. But plans that take turns could move the same rows for ever.
		if repeatedMoves(a.physical) > repeatedMoves(current) {
			a.refusal = "the new plan would move rows again that were only just moved"
		}
		return a
	}
	if cost, old := l.cost(a.physical, s), l.cost(current, s); cost > old && conf.CostEvaluator.Get(s) != "" {
		a.refusal = fmt.Sprintf("%s prices the new plan at %d, above the current one's %d", conf.CostEvaluator.Get(s), cost, old)
	} else if cost > old {
		a.refusal = "the new plan would need another shuffle"
	}
	return a
}

// repeatedMoves counts the exchanges that only move a stage's rows once more: a shuffle of what the planner has shuffled,
// or any exchange of a stage that itself only moved another's.
func repeatedMoves(physical *plan.Node) (count int) {
	physical.Walk(func(n *plan.Node) {
		input := movedStage(n)
		if input == nil {
			return
		}
		shuffle, shuffled := plan.As[*plan.Shuffle](input.Plan)
		if movedStage(input.Plan) != nil || shuffled && shuffle.Origin == plan.EnsureRequirements && plan.Is[*plan.Shuffle](n) {
			count++
		}
	})
	return count
}

// movedStage returns the stage that n takes its rows from, if n is an exchange and nothing else stands between. Otherwise it returns nil.
func movedStage(n *plan.Node) *plan.Stage {
	if !plan.IsExchange(n) {
		return nil
	}
	for n = n.Child(); plan.Is[*plan.ShuffleRead](n); {
		n = n.Child()
	}
	stage, _ := plan.As[*plan.Stage](n)
	return stage
}

func (l *loop) prepare(physical *plan.Node, s *conf.Settings) *plan.Node {
	physical = l.improveAggregates(physical, s)
	physical = l.planner.With(l.choosePartitions(physical, s)).Prepare(physical, l.root)
	if stage, ok := plan.As[*plan.Stage](physical); l.exchange == nil || ok && stage.Kind == results.BroadcastStage {
		return physical
	}
	return plan.New(l.exchange, physical)
}

// logicalWithLeaves replaces the logical node of each new stage by a leaf.
// The leaf takes the topmost physical node planned from that logical one: for an aggregate, its final phase.
func (l *loop) logicalWithLeaves() *plan.Node {
	fresh := l.stages[len(l.stages)-l.unwrapped:]
	topmost := map[*plan.Node]*plan.Node{}
	l.physical.Walk(func(n *plan.Node) {
		if op, ok := plan.As[*plan.Stage](n); ok && slices.ContainsFunc(fresh, func(s *stage) bool { return s.Stage == op }) {
			topmost[n.Logical] = nil
		}
	})
	l.physical.Walk(func(n *plan.Node) {
		if found, wanted := topmost[n.Logical]; wanted && found == nil {
			topmost[n.Logical] = n
		}
	})
	return l.logical.RewriteDown(func(n *plan.Node) *plan.Node {
		if physical := topmost[n]; physical != nil {
			return plan.New(&plan.StageLeaf{Replaced: n, Physical: physical})
		}
		return n
	})
}

// misplacesBroadcast reports whether a hashed or identity broadcast stage stands anywhere but as a join's build side.
func misplacesBroadcast(n *plan.Node) bool {
	if stage, ok := plan.As[*plan.Stage](n); ok {
		return stage.Kind == results.BroadcastStage
	}
	for side, child := range n.Children {
		join, ok := plan.As[*plan.PhysicalJoin](n)
		built := ok && join.Broadcasts() && join.Build == plan.Side(side) && plan.Is[*plan.Stage](child)
		if !built && misplacesBroadcast(child) {
			return true
		}
	}
	return false
}
