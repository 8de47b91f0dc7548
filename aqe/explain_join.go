package aqe

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
)

// joinID follows a join from one plan to the next: re-planning changes neither its condition nor its columns.
type joinID struct {
	cond        *expr.Expr
	left, right expr.ID
}

func idOf(logical *plan.Node) joinID {
	join, ok := plan.As[*plan.Join](logical)
	if !ok {
		return joinID{}
	}
	first := func(side plan.Side) expr.ID {
		if output := logical.Children[side].Output; len(output) > 0 {
			return output[0].ID
		}
		return -1
	}
	return joinID{join.Cond, first(plan.Left), first(plan.Right)}
}

// joinHistory is what a join was at first, and why it changed.
type joinHistory struct {
	initial *plan.PhysicalJoin
	// userHints tells the hints in the query from those that a re-plan added.
	userHints [2]plan.JoinHint
	// reasons holds, for each method that the join took, the decision at that moment.
	reasons map[plan.JoinMethod]decision
}

func eachJoin(physical *plan.Node, visit func(*plan.Node, *plan.PhysicalJoin)) {
	physical.Walk(func(n *plan.Node) {
		if join, ok := plan.As[*plan.PhysicalJoin](n); ok && n.Logical != nil && plan.Is[*plan.Join](n.Logical) {
			visit(n, join)
		}
	})
}

func joinHistories(initial *plan.Node) map[joinID]*joinHistory {
	all := map[joinID]*joinHistory{}
	eachJoin(initial, func(n *plan.Node, join *plan.PhysicalJoin) {
		all[idOf(n.Logical)] = &joinHistory{join, n.Logical.Op.(*plan.Join).Hints, map[plan.JoinMethod]decision{}}
	})
	return all
}

// noteSwitches keeps the reasons of an adopted plan's new join methods. They are logged when the join starts, since it may change again.
func (l *loop) noteSwitches(a *attempt) {
	estimator := plan.NewEstimator(l.Settings)
	eachJoin(a.physical, func(n *plan.Node, join *plan.PhysicalJoin) {
		history := l.joins[idOf(n.Logical)]
		if history == nil || history.initial.Broadcasts() || join.Method == history.initial.Method {
			return
		}
		if _, known := history.reasons[join.Method]; known && join.Broadcasts() && plan.Is[*plan.Stage](n.Children[join.Build]) {
			return
		}
		side, stages := planner.JoinSides(n.Logical, estimator, l.Settings)[join.Build], refsOf(finishedStages(n.Logical.Children[join.Build])...)
		switch input := measuredInput(n.Logical, join.Build); {
		case join.Broadcasts():
			history.reasons[join.Method] = fired(switchToBroadcast, stages, "the %v side of %s %s, within %s (%s)",
				join.Build, joinName(join), measure(side), short(side.ThresholdKey), size(side.Threshold)).flip(neverBroadcast(side))
		case join.Method == plan.ShuffledHash && input != nil && fitsHashTables(input, l.Settings):
			history.reasons[join.Method] = fired(switchToShuffledHash, stages, "the largest partition on the %v side of %s, %s, is within %s (%s)",
				join.Build, joinName(join), size(slices.Max(bytesOf(input))), short(conf.ShuffledHashSize.Key), size(conf.ShuffledHashSize.Get(l.Settings))).
				flip(settings{conf.ShuffledHashSize.Key: "0"})
		case join.Method == plan.ShuffledHash:
			history.reasons[join.Method] = fired(switchToShuffledHash, stages, "the %v side of %s %s, far less than the other, and preferSortMergeJoin is false",
				join.Build, joinName(join), measure(side)).flip(settings{conf.PreferSortMerge.Key: "true"})
		}
	})
}

func neverBroadcast(side planner.JoinSide) settings {
	if side.Stats.Runtime {
		return settings{conf.AdaptiveBroadcastSize.Key: "-1"}
	}
	return settings{conf.AdaptiveBroadcastSize.Key: "-1", conf.BroadcastSize.Key: "-1"}
}

func measure(side planner.JoinSide) string {
	if side.Stats.Runtime {
		return "measures " + size(side.Stats.Size)
	}
	return "is estimated at " + size(side.Stats.Size)
}

func joinName(join *plan.PhysicalJoin) string {
	keys := make([]string, len(join.Keys[plan.Left]))
	for i, key := range join.Keys[plan.Left] {
		keys[i] = plan.ExprText(key)
	}
	if len(keys) == 0 {
		return "the join without keys"
	}
	return "the join on " + strings.Join(keys, ", ")
}

// explainJoins logs the verdicts on the joins of a stage that is about to start.
func (l *loop) explainJoins(ctx context.Context, root *plan.Node) {
	eachJoin(root, func(n *plan.Node, join *plan.PhysicalJoin) {
		if history := l.joins[idOf(n.Logical)]; history != nil && !conf.HashJoins.Get(l.Settings) {
			if latest := l.latest(n); latest != nil && !join.Broadcasts() {
				l.explainNoBroadcast(n, latest, history)
				l.explainNoHash(n, latest, history)
			}
			if reason, switched := history.reasons[join.Method]; switched {
				l.log(reason)
			}
		}
		if d, ok := l.explainSkew(ctx, n); ok {
			l.log(d)
		}
	})
}

// latest returns a join as the last re-plan planned it, adopted or not, or nil.
func (l *loop) latest(n *plan.Node) *plan.Node {
	if l.last == nil {
		return nil
	}
	return findJoin(l.last.physical, idOf(n.Logical))
}

func findJoin(physical *plan.Node, id joinID) *plan.Node {
	return physical.Find(func(n *plan.Node) bool {
		return plan.Is[*plan.PhysicalJoin](n) && n.Logical != nil && idOf(n.Logical) == id
	})
}

// flipJoin returns the fewest of the changes under which the last re-plan would have been adopted with the join as wanted.
func (l *loop) flipJoin(n *plan.Node, changes settings, wanted func(*plan.PhysicalJoin) bool) settings {
	if l.last == nil {
		return nil
	}
	input := l.last.input.RewriteUp(func(x *plan.Node) *plan.Node {
		if history := l.joins[idOf(x)]; history != nil {
			unhinted := *x.Op.(*plan.Join)
			unhinted.Hints = history.userHints
			return x.WithOp(&unhinted)
		}
		return x
	})
	return fewest(l.Settings, changes, func(s *conf.Settings) bool {
		a := l.attempt(input, l.last.current, s)
		join := findJoin(a.physical, idOf(n.Logical))
		return a.refusal == "" && join != nil && wanted(join.Op.(*plan.PhysicalJoin))
	})
}

func (l *loop) explainNoBroadcast(n, latest *plan.Node, history *joinHistory) {
	join, logical := n.Op.(*plan.PhysicalJoin), latest.Logical
	stages := refsOf(finishedStages(logical)...)
	sides := planner.JoinSides(logical, plan.NewEstimator(l.Settings), l.Settings)
	at := plan.Right
	if left := sides[plan.Left]; !sides[at].Broadcastable || left.Broadcastable && left.Stats.Size < sides[at].Stats.Size {
		at = plan.Left
	}
	side := sides[at]
	subject := fmt.Sprintf("the %v side of %s %s", at, joinName(join), measure(side))
	flip := func() settings {
		changes := settings{conf.NonEmptyRatio.Key: "0"}
		if key := conf.AdaptiveBroadcastSize.Key; !side.Fits() && side.Stats.Size < float64(conf.MaxBroadcastSize.Get(l.Settings)) {
			if !side.Stats.Runtime {
				key = conf.BroadcastSize.Key
			}
			changes[key] = atLeast(int64(math.Ceil(side.Stats.Size)))
		}
		return l.flipJoin(n, changes, (*plan.PhysicalJoin).Broadcasts)
	}

	switch hint := max(history.userHints[plan.Left], history.userHints[plan.Right]); {
	case hint > plan.BroadcastHint && !latest.Op.(*plan.PhysicalJoin).Broadcasts():
		l.log(declined(switchToBroadcast, stages, "%s, but the query's %v hint holds on every re-plan", subject, hint).remedy("remove the hint"))
	case !side.Broadcastable:
		l.log(declined(switchToBroadcast, stages, "%s is a %v join, which can broadcast neither side", joinName(join), join.Type).
			remedy("write it as a LEFT JOIN and an ANTI JOIN under UNION ALL"))
	case latest.Op.(*plan.PhysicalJoin).Broadcasts():
		l.log(declined(switchToBroadcast, stages, "%s, which is small enough, but %s", subject, l.last.refusal).
			remedy("a /*+ BROADCAST */ hint broadcasts it from the start"))
	case !side.Fits():
		reason := fmt.Sprintf("%s, above %s (%s)", subject, short(side.ThresholdKey), size(side.Threshold))
		if side.Threshold < 0 {
			reason = fmt.Sprintf("%s, but %s is -1", subject, side.ThresholdKey)
		}
		if other := sides[at.Other()]; other.Fits() && !other.Broadcastable {
			reason += fmt.Sprintf("; the %v side is small enough, but a %v join cannot broadcast it", at.Other(), join.Type)
		}
		l.log(declined(switchToBroadcast, stages, "%s", reason).flip(flip()))
	default:
		l.explainDemotion(logical, at, subject, flip())
	}
}

func (l *loop) explainDemotion(logical *plan.Node, at plan.Side, subject string, flip settings) {
	if measuredInput(logical, at) == nil {
		return
	}
	sparse := sparseInput(logical, at, l.Settings)
	if sparse == nil {
		sparse = measuredInput(logical, at) // the hint is from before the other side ended
	}
	sizes, stages := bytesOf(sparse), refsOf(finishedStages(logical)...)
	l.log(
		fired(demoteBroadcast, stages, "%s fills only %d of %d partitions, under %s (%v), so most tasks of a shuffled join end at once",
			name(sparse), partition.Filled(sizes), len(sizes), short(conf.NonEmptyRatio.Key), conf.NonEmptyRatio.Get(l.Settings)).
			flip(settings{conf.NonEmptyRatio.Key: "0"}),
		declined(switchToBroadcast, stages, "%s, which is small enough, but it was demoted for leaving most partitions empty", subject).flip(flip),
	)
}

func (l *loop) explainNoHash(n, latest *plan.Node, history *joinHistory) {
	join, s := n.Op.(*plan.PhysicalJoin), l.Settings
	if join.Method != plan.SortMerge || history.userHints != [2]plan.JoinHint{} {
		return
	}
	var best *plan.Stage
	for _, side := range []plan.Side{plan.Left, plan.Right} {
		input := measuredInput(latest.Logical, side)
		if input != nil && planner.CanHash(join.Type, side) && (best == nil || slices.Max(bytesOf(input)) < slices.Max(bytesOf(best))) {
			best = input
		}
	}
	if best == nil {
		return
	}
	largest, limit := slices.Max(bytesOf(best)), conf.ShuffledHashSize.Get(s)
	needed, bound := largest, "the largest partition of "+name(best)
	if s.AdvisorySize() > largest {
		needed, bound = s.AdvisorySize(), "the advisory size"
	}
	d := declined(switchToShuffledHash, refsOf(best), "%s (%s) is below %s (%s)", short(conf.ShuffledHashSize.Key), size(limit), bound, size(needed))
	switch {
	case isExcluded(joinSelectionClass, s):
		d.Reason = "DynamicJoinSelection is excluded"
	case limit >= needed:
		d.Reason = fmt.Sprintf("the partitions of %s are small enough, but the re-plan was dropped: %s", name(best), l.last.refusal)
	}
	others := slices.DeleteFunc(slices.Clone(conf.AdaptiveExcludedRules.Get(s)), func(class string) bool { return class == joinSelectionClass })
	changes := settings{conf.ShuffledHashSize.Key: atLeast(max(needed, limit)), conf.AdaptiveExcludedRules.Key: strings.Join(others, ",")}
	l.log(d.flip(l.flipJoin(n, changes, func(join *plan.PhysicalJoin) bool { return join.Method == plan.ShuffledHash })))
}
