package aqe

import (
	"fmt"
	"math"
	"slices"

	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/results"
)

// coalesceGroup is shuffles that must keep the same boundaries, because a join pairs their partitions.
type coalesceGroup struct {
	inputs []shuffleInput
	// exploding says that a join without keys multiplies the rows, so tasks should stay small.
	exploding bool
	// fixed says why the group cannot be coalesced, whatever the sizes.
	fixed string
	// share is the group's part of the stage's bytes, and so of its parallelism.
	share float64
}

// coalesce merges neighbouring small partitions. Any partitioning by key survives, since whole reducers stay together.
func coalesce(root *plan.Node, s *conf.Settings) (*plan.Node, []decision) {
	groups := coalesceGroups(root, false)
	var total int64
	for _, g := range groups {
		total += g.bytes()
	}
	swaps := map[*plan.Node]*plan.Node{}
	var decisions []decision
	for _, g := range groups {
		if len(g.inputs) == 0 {
			continue
		}
		if g.share = 1; total > 0 {
			g.share = float64(g.bytes()) / float64(total)
		}
		tasks := g.coalesce(s)
		for i := range tasks {
			swaps[g.inputs[i].node] = g.inputs[i].readBy(tasks[i])
		}
		decisions = append(decisions, g.explain(tasks, s))
	}
	return replaced(root, swaps), decisions
}

func coalesceGroups(n *plan.Node, exploding bool) []coalesceGroup {
	join, isJoin := plan.As[*plan.PhysicalJoin](n)
	if _, isInput := shuffleInputOf(n); !isInput && (!isJoin || join.Broadcasts() || join.Method == plan.Cartesian) {
		var groups []coalesceGroup
		for _, child := range n.Children {
			groups = append(groups, coalesceGroups(child, exploding || explodes(n))...)
		}
		return groups
	}
	g := coalesceGroup{inputs: shuffleInputs(n), exploding: exploding || n.Find(explodes) != nil}
	for _, input := range g.inputs {
		switch shuffle := shuffleOf(input.stage); {
		case shuffle.Partitioning.Kind == plan.Single && len(g.inputs) == 1:
			return nil
		case shuffle.Partitioning.Kind == plan.Single:
			g.fixed = name(input.stage) + " is a single partition"
		case shuffle.Origin == plan.RepartitionByNum:
			g.fixed = fmt.Sprintf("the query asks for exactly %s in %s", count(shuffle.Partitioning.Count, "partition"), name(input.stage))
		}
	}
	if n.Find(isUnshuffledLeaf) != nil {
		g.fixed = "the join pairs these partitions with an input that is not a shuffle"
	}
	return []coalesceGroup{g}
}

func explodes(n *plan.Node) bool {
	join, ok := plan.As[*plan.PhysicalJoin](n)
	return ok && (join.Method == plan.Cartesian || join.Method == plan.NestedLoop)
}

func isUnshuffledLeaf(n *plan.Node) bool {
	stage, ok := plan.As[*plan.Stage](n)
	return len(n.Children) == 0 && (!ok || stage.Kind == results.CacheStage)
}

func (g coalesceGroup) bytes() int64 {
	var total int64
	for _, input := range g.inputs {
		if g.fixed == "" {
			total += partition.Sum(bytesOf(input.stage))
		}
	}
	return total
}

// target returns the size to aim for, and the setting that decided it.
func (g coalesceGroup) target(s *conf.Settings) (int64, string) {
	wanted, cause := 1, conf.ParallelismFirst.Key
	if conf.ParallelismFirst.Get(s) {
		wanted = s.Parallelism()
	}
	if least, set := conf.MinPartitionNum.Lookup(s); set {
		wanted, cause = least, conf.MinPartitionNum.Key
	}
	advisory, minSize := s.AdvisorySize(), conf.MinPartitionSize.Get(s)
	if g.exploding {
		advisory = minSize
	}
	target := partition.CoalesceTarget(g.bytes(), max(1, int(math.Round(float64(wanted)*g.share))), advisory, minSize)
	switch target {
	case minSize:
		cause = conf.MinPartitionSize.Key
	case advisory:
		cause = conf.AdvisoryPartitionSize.Key
	}
	return target, cause
}

// coalesce returns each input's new tasks, or nil if they would be no fewer.
func (g coalesceGroup) coalesce(s *conf.Settings) [][]plan.ReadTask {
	if g.fixed != "" || !conf.Coalesce.Get(s) {
		return nil
	}
	merged := make([][]plan.ReadTask, len(g.inputs))
	addRun := func(start, end int) {
		for i, input := range g.inputs {
			merged[i] = append(merged[i], wholeReducers(input.stage, start, end))
		}
	}
	measured := slices.DeleteFunc(slices.Clone(g.inputs), func(in shuffleInput) bool { return !hasStatistics(in.stage) })
	if len(measured) == 0 {
		addRun(0, 0)
		return merged
	}
	model, split := measured[0].tasks(), slices.ContainsFunc(g.inputs, func(in shuffleInput) bool { return in.read != nil })
	if split && len(measured) < len(g.inputs) || slices.ContainsFunc(measured, func(in shuffleInput) bool {
		return (in.read != nil) != split || !slices.EqualFunc(in.tasks(), model, func(a, b plan.ReadTask) bool { return a.Blocks[0] == b.Blocks[0] })
	}) {
		return nil
	}

	sizes := make([]int64, len(bytesOf(measured[0].stage)))
	for _, input := range measured {
		for r, bytes := range bytesOf(input.stage) {
			sizes[r] += bytes
		}
	}
	target, _ := g.target(s)
	packed := 0 // the reducers before this one have their tasks
	packUpTo := func(end int) {
		for _, run := range partition.Coalesce(sizes[packed:end], target, conf.MinPartitionSize.Get(s)) {
			addRun(packed+run.Start, packed+run.End)
		}
	}
	// A reducer that has been split keeps its tasks, and no run crosses it.
	for t, task := range model {
		reducer := task.Blocks[0]
		if reducer >= packed && (t+1 == len(model) || model[t+1].Blocks[0] != reducer) {
			continue
		}
		if reducer >= packed {
			packUpTo(reducer)
			packed = reducer + 1
		}
		for i, input := range g.inputs {
			merged[i] = append(merged[i], input.read.Tasks[t])
		}
	}
	if packUpTo(len(sizes)); len(merged[0]) == 0 {
		addRun(0, len(sizes))
	}
	if len(merged[0]) >= len(model) {
		return nil
	}
	return merged
}

func (g coalesceGroup) explain(tasks [][]plan.ReadTask, s *conf.Settings) decision {
	var stages []results.StageRef
	for _, input := range g.inputs {
		stages = append(stages, input.stage.Ref)
	}
	if g.fixed != "" {
		return declined(coalescePartitions, stages, "%s", g.fixed)
	}
	before := count(len(g.inputs[0].tasks()), "partition")
	target, cause := g.target(s)
	aim := fmt.Sprintf("a target of %s, set by %s", size(target), short(cause))
	if g.exploding {
		aim += " because a join without keys multiplies the rows"
	}
	thresholds := map[string]int64{"target": target}
	if tasks != nil {
		return fired(coalescePartitions, stages, "%s, %s in all, became %d, for %s", before, size(g.bytes()), len(tasks[0]), aim).
			flip(settings{conf.Coalesce.Key: "false"}).against(thresholds)
	}

	pairs := atLeast(max(2*target, 3*g.bytes()/int64(len(g.inputs[0].tasks()))))
	merges := func(s *conf.Settings) bool { return g.coalesce(s) != nil }
	flip := fewest(s, settings{conf.Coalesce.Key: "true", conf.ParallelismFirst.Key: "false", conf.AdvisoryPartitionSize.Key: pairs}, merges)
	if flip == nil {
		flip = fewest(s, settings{conf.Coalesce.Key: "true", conf.MinPartitionSize.Key: pairs}, merges)
	}
	if !conf.Coalesce.Get(s) {
		return declined(coalescePartitions, stages, "it is switched off, so %s, %s in all, stay as they are", before, size(g.bytes())).flip(flip)
	}
	return declined(coalescePartitions, stages, "no neighbours among %s, %s in all, fit together in %s", before, size(g.bytes()), aim).
		flip(flip).against(thresholds)
}
