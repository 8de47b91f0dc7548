package aqe

import (
	"context"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
	"github.com/aqebench/aqebench/results"
)

// readRule changes which blocks of its shuffles each task of a stage reads.
type readRule func(root *plan.Node, s *conf.Settings) (*plan.Node, []decision)

// readRules stand in Spark's order: coalescing packs what splitting leaves, and a local read keeps coalescing's task count.
var readRules = []readRule{splitRebalances, coalesce, readLocally}

// optimizeStage gives the rules their last word on a stage that is about to start.
func (l *loop) optimizeStage(ctx context.Context, root *plan.Node, isResult bool) *plan.Node {
	root = l.planPruning(root)
	if !l.adaptive {
		return root
	}
	l.explainJoins(ctx, root)
	l.explainBeyondSpark(root)
	l.explainHotGroups(ctx, root)
	var required planner.Requirement
	if isResult {
		required = l.root.Required
	}
	if !isResult || conf.OptimizeFinalStage.Get(l.Settings) {
		var decisions []decision
		root, decisions = reshapeReads(root, required, l.Settings)
		l.log(decisions...)
	} else if stages := stagesIn(root); len(stages) > 0 {
		l.log(declined(coalescePartitions, refsOf(stages...), "the read rules are switched off for the result stage").
			flip(fewest(l.Settings, settings{conf.OptimizeFinalStage.Key: "true"}, func(s *conf.Settings) bool {
				coalesced, _ := coalesce(root, s)
				return coalesced != root
			})))
	}
	root, custom := l.applyCustom(NewStage, root, l.Settings, func(n *plan.Node) *plan.Node { return planner.Unmet(n, required, l.Settings) })
	l.log(custom...)
	return root
}

// reshapeReads applies each read rule, and undoes its whole change to the stage if an operator can no longer work.
func reshapeReads(root *plan.Node, required planner.Requirement, s *conf.Settings) (*plan.Node, []decision) {
	var all []decision
	for _, rule := range readRules {
		reshaped, decisions := rule(root, s)
		var unmet *plan.Node
		if reshaped != root {
			unmet = planner.Unmet(reshaped, required, s)
		}
		if unmet == nil {
			root = reshaped
		}
		for _, d := range decisions {
			if unmet != nil && d.Fired {
				d = undone(d, unmet)
			}
			all = append(all, d)
		}
	}
	return root, all
}

func undone(d decision, unmet *plan.Node) decision {
	return declined(d.Rule, d.Stages, "undone, because %s needs the partitioning as it is (%s)", needer(unmet), d.Reason)
}

// shuffleInput is a shuffle stage as a plan reads it.
type shuffleInput struct {
	node  *plan.Node // the stage, or the read over it
	stage *plan.Stage
	read  *plan.ShuffleRead // nil when each task reads one reducer
}

func shuffleInputOf(n *plan.Node) (shuffleInput, bool) {
	input, below := shuffleInput{node: n}, n
	if input.read, _ = plan.As[*plan.ShuffleRead](n); input.read != nil {
		below = n.Child()
	}
	input.stage, _ = plan.As[*plan.Stage](below)
	return input, input.stage != nil && input.stage.Kind == results.ShuffleStage
}

// shuffleInputs returns those below a node, from left to right.
func shuffleInputs(n *plan.Node) []shuffleInput {
	if input, ok := shuffleInputOf(n); ok {
		return []shuffleInput{input}
	}
	var all []shuffleInput
	for _, child := range n.Children {
		all = append(all, shuffleInputs(child)...)
	}
	return all
}

func (in shuffleInput) tasks() []plan.ReadTask {
	if in.read != nil {
		return in.read.Tasks
	}
	tasks := make([]plan.ReadTask, len(bytesOf(in.stage)))
	for r := range tasks {
		tasks[r] = wholeReducers(in.stage, r, r+1)
	}
	return tasks
}

func (in shuffleInput) readBy(tasks []plan.ReadTask) *plan.Node {
	below := in.node
	if in.read != nil {
		below = in.node.Child()
	}
	return plan.New(&plan.ShuffleRead{Tasks: tasks}, below)
}

func wholeReducers(stage *plan.Stage, start, end int) plan.ReadTask {
	return plan.ReadTask{Kind: plan.WholeReducers, Blocks: results.BlockRange{start, end, 0, stage.Result.Blocks.Maps()}}
}

// replaced returns root with some nodes swapped for others.
func replaced(root *plan.Node, swaps map[*plan.Node]*plan.Node) *plan.Node {
	if swap := swaps[root]; swap != nil {
		return swap
	}
	return root.MapChildren(func(child *plan.Node) *plan.Node { return replaced(child, swaps) })
}
