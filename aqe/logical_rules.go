package aqe

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/optimize"
	"github.com/aqebench/aqebench/engine/plan"
)

// logicalRule is a rewrite of the static optimizer's that measured row counts give new chances.
type logicalRule struct {
	name, class string
	apply       func(*plan.Node) *plan.Node
	// cause picks the finished stages that can set the rule off, and effect says what it then does.
	cause  func(*plan.StageResult) bool
	effect string
}

// optimizeLogical is Spark's AQEOptimizer. Nothing else is rewritten at run time: no join order, pushdown or inference.
func (l *loop) optimizeLogical(root *plan.Node, s *conf.Settings) (*plan.Node, []decision) {
	var decisions []decision
	apply := func(rule logicalRule) {
		var d []decision
		root, d = rule.run(root, s)
		decisions = append(decisions, d...)
	}
	apply(logicalRule{
		propagateEmpty, propagateEmptyClass, func(n *plan.Node) *plan.Node { return l.propagateEmpty(n, s) },
		func(r *plan.StageResult) bool { return r.Rows == 0 || r.HasNullKey },
		"what stands above is simplified",
	})
	if !isExcluded(joinSelectionClass, s) && !conf.HashJoins.Get(s) {
		root = hintJoins(root, s)
	}
	decisions = append(decisions, explainKeptLimits(root)...)
	apply(logicalRule{
		eliminateLimits, eliminateLimitsClass, optimize.EliminateLimits,
		func(*plan.StageResult) bool { return true },
		"a limit above cannot be reached",
	})
	apply(logicalRule{
		oneRowPlan, oneRowPlanClass, optimize.OptimizeOneRowPlan,
		func(r *plan.StageResult) bool { return r.Rows <= 1 },
		"there is nothing to sort or to make distinct",
	})
	root, custom := l.applyCustom(Logical, root, s, nil)
	return root, append(decisions, custom...)
}

func (l *loop) propagateEmpty(root *plan.Node, s *conf.Settings) *plan.Node {
	simpler := optimize.PropagateEmpty(root)
	if simpler == root || isExcluded(localRelationClass, s) {
		return simpler
	}
	return optimize.ConvertToLocalRelation(simpler, l.Env)
}

func (rule logicalRule) run(root *plan.Node, s *conf.Settings) (*plan.Node, []decision) {
	rewritten := root
	for before := (*plan.Node)(nil); rewritten != before; {
		before, rewritten = rewritten, rule.apply(rewritten)
	}
	if rewritten == root {
		return root, nil
	}
	stages := finishedStages(root)
	if causes := slices.DeleteFunc(slices.Clone(stages), func(s *plan.Stage) bool { return !rule.cause(s.Result) }); len(causes) > 0 {
		stages = causes
	}
	facts, excluded := rowCounts(stages), conf.AdaptiveExcludedRules.Get(s)
	off := settings{conf.AdaptiveExcludedRules.Key: strings.Join(append(slices.Clone(excluded), rule.class), ",")}
	on := settings{}
	if isExcluded(rule.class, s) {
		on[conf.AdaptiveExcludedRules.Key] = strings.Join(slices.DeleteFunc(slices.Clone(excluded), func(c string) bool { return c == rule.class }), ",")
	}
	if rule.name == propagateEmpty && !conf.DatabricksEmptyRelation.GetOr(s, true) {
		on[conf.DatabricksEmptyRelation.Key] = "true"
	}
	if len(on) > 0 {
		return root, []decision{declined(rule.name, refsOf(stages...), "%s, but the rule is switched off", facts).flip(on)}
	}
	return rewritten, []decision{fired(rule.name, refsOf(stages...), "%s, so %s", facts, rule.effect).flip(off)}
}

func isExcluded(class string, s *conf.Settings) bool {
	return slices.Contains(conf.AdaptiveExcludedRules.Get(s), class)
}

// finishedStages returns the finished stages in the leaves of a logical plan.
func finishedStages(logical *plan.Node) []*plan.Stage {
	var all []*plan.Stage
	logical.Walk(func(n *plan.Node) {
		if leaf, ok := plan.As[*plan.StageLeaf](n); ok {
			all = append(all, stagesIn(leaf.Physical)...)
		}
	})
	return slices.DeleteFunc(all, func(s *plan.Stage) bool { return s.Result == nil })
}

func rowCounts(stages []*plan.Stage) string {
	facts := make([]string, len(stages))
	for i, s := range stages {
		facts[i] = fmt.Sprintf("%s has %s", name(s), count(s.Result.Rows, "row"))
		if s.Result.HasNullKey {
			facts[i] = name(s) + " has a NULL, which no row is NOT IN"
		}
	}
	if len(facts) == 0 {
		return "the plan bounds its own rows"
	}
	return strings.Join(facts, " and ")
}

func explainKeptLimits(root *plan.Node) []decision {
	var decisions []decision
	root.Walk(func(n *plan.Node) {
		local, ok := plan.As[*plan.LocalLimit](n)
		if !ok {
			return
		}
		if stages, rows := finishedStages(n), plan.MaxRows(n.Child()); len(stages) > 0 && rows > float64(local.N) && !math.IsInf(rows, 1) {
			decisions = append(decisions, declined(eliminateLimits, refsOf(stages...), "up to %.0f rows may reach the limit of %d", rows, local.N))
		}
	})
	return decisions
}
