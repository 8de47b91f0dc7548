package aqe

import (
	"maps"
	"slices"
	"sync"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

// Phase is the point at which a custom rule runs. They are Spark's three extension points.
type Phase uint8

// The phases.
const (
	// Logical rules see the logical plan at each re-plan, with a plan.StageLeaf for each stage.
	// spark.sql.adaptive.optimizer.excludedRules takes their names.
	Logical Phase = iota
	// Preparation rules see the whole physical plan at each re-plan, before the cost test.
	Preparation
	// NewStage rules see the physical plan of each stage just before it starts.
	NewStage
)

// CustomRule is a user's rule. It runs after the built-in ones of its phase.
type CustomRule struct {
	Name  string
	Phase Phase
	// Apply returns a new plan, or root itself to decline, and a sentence that says why. An empty sentence is not logged.
	// A physical plan that leaves an operator without the partitioning or order that it needs is refused.
	Apply func(root *plan.Node, settings *conf.Settings) (rewritten *plan.Node, reason string)
}

// applyCustom applies the rules of a phase. unmet, if not nil, finds what a rewritten plan has broken.
func (q *Query) applyCustom(phase Phase, root *plan.Node, s *conf.Settings, unmet func(*plan.Node) *plan.Node) (*plan.Node, []decision) {
	var decisions []decision
	for _, rule := range q.Rules {
		if rule.Phase != phase || phase == Logical && isExcluded(rule.Name, s) {
			continue
		}
		rewritten, reason := rule.Apply(root, s)
		d := decision{Rule: rule.Name, Fired: rewritten != root, Reason: reason}
		if d.Fired && unmet != nil {
			if broken := unmet(rewritten); broken != nil {
				rewritten, d = root, undone(d, broken)
			}
		}
		if root = rewritten; d.Fired || d.Reason != "" {
			decisions = append(decisions, d)
		}
	}
	return root, decisions
}

// CostEvaluator prices a physical plan. A re-plan is adopted unless it costs more than the current plan.
type CostEvaluator func(physical *plan.Node, settings *conf.Settings) int64

var evaluators = struct {
	sync.Mutex
	byName map[string]CostEvaluator
}{byName: map[string]CostEvaluator{}}

// RegisterCostEvaluator makes an evaluator available to spark.sql.adaptive.customCostEvaluatorClass, in every session.
func RegisterCostEvaluator(name string, evaluator CostEvaluator) {
	evaluators.Lock()
	defer evaluators.Unlock()
	evaluators.byName[name] = evaluator
}

func costEvaluator(s *conf.Settings) (CostEvaluator, error) {
	wanted := conf.CostEvaluator.Get(s)
	if wanted == "" {
		return SimpleCost, nil
	}
	evaluators.Lock()
	defer evaluators.Unlock()
	if evaluator := evaluators.byName[wanted]; evaluator != nil {
		return evaluator, nil
	}
	return nil, types.Errorf("INVALID_CONF_VALUE", "%s: no cost evaluator is registered as %q; aqe.RegisterCostEvaluator has been given %q",
		conf.CostEvaluator.Key, wanted, slices.Sorted(maps.Keys(evaluators.byName)))
}

// SimpleCost is Spark's default: the number of shuffles still to run.
// With forceOptimizeSkewedJoin, each split join outweighs any number of them.
func SimpleCost(physical *plan.Node, settings *conf.Settings) int64 {
	var cost int64
	physical.Walk(func(n *plan.Node) {
		if plan.Is[*plan.Shuffle](n) {
			cost++
		}
		if join, ok := plan.As[*plan.PhysicalJoin](n); ok && join.Skew && conf.ForceSkewJoin.Get(settings) {
			cost -= 1 << 32
		}
	})
	return cost
}
