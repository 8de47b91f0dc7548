package aqe

import (
	"slices"

	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/results"
)

// splitRebalances cuts each oversized reducer of a rebalance into runs of map outputs.
// A rebalance promises no grouping by key, so the tasks of a split reducer need nothing from each other.
func splitRebalances(root *plan.Node, s *conf.Settings) (*plan.Node, []decision) {
	swaps := map[*plan.Node]*plan.Node{}
	var decisions []decision
	for _, input := range shuffleInputs(root) {
		shuffle := shuffleOf(input.stage)
		rebalances := shuffle.Origin == plan.RebalanceByNone || shuffle.Origin == plan.RebalanceByCol
		if !rebalances || input.read != nil || shuffle.Partitioning.Kind == plan.Single || !hasStatistics(input.stage) {
			continue
		}
		tasks := rebalancedTasks(input.stage, s)
		if tasks != nil {
			swaps[input.node] = input.readBy(tasks)
		}
		decisions = append(decisions, explainRebalance(input.stage, tasks, s).against(map[string]int64{"advisory size": s.AdvisorySize()}))
	}
	return replaced(root, swaps), decisions
}

// rebalancedTasks returns nil if no reducer is split.
func rebalancedTasks(stage *plan.Stage, s *conf.Settings) []plan.ReadTask {
	if !conf.SplitRebalance.Get(s) {
		return nil
	}
	var tasks []plan.ReadTask
	for reducer := range bytesOf(stage) {
		tasks = append(tasks, splitReducer(stage, reducer, s.AdvisorySize(), s.AdvisorySize(), conf.RebalanceSmallFactor.Get(s))...)
	}
	if len(tasks) == len(bytesOf(stage)) {
		return nil
	}
	return tasks
}

// splitReducer returns the tasks that read a reducer: slices of about target bytes if it is above threshold, or else one.
func splitReducer(stage *plan.Stage, reducer int, threshold, target int64, smallFactor float64) []plan.ReadTask {
	var runs []partition.Range
	if bytesOf(stage)[reducer] > threshold {
		runs = partition.Split(stage.Result.Blocks.BytesByMap(reducer), target, smallFactor)
	}
	if len(runs) < 2 {
		return []plan.ReadTask{wholeReducers(stage, reducer, reducer+1)}
	}
	tasks := make([]plan.ReadTask, len(runs))
	for i, run := range runs {
		tasks[i] = plan.ReadTask{Kind: plan.PartOfReducer, Blocks: results.BlockRange{reducer, reducer + 1, run.Start, run.End}}
	}
	return tasks
}

func explainRebalance(stage *plan.Stage, tasks []plan.ReadTask, s *conf.Settings) decision {
	sizes, advisory := bytesOf(stage), s.AdvisorySize()
	largest := slices.Max(sizes)
	if tasks != nil {
		return fired(splitRebalance, refsOf(stage), "the largest partition, %s, is above the advisory %s, so %s became %d",
			size(largest), size(advisory), count(len(sizes), "partition"), len(tasks)).flip(settings{conf.SplitRebalance.Key: "false"})
	}
	flip := fewest(s, settings{
		conf.SplitRebalance.Key: "true", conf.AdvisoryPartitionSize.Key: atMost(min(advisory, largest/2)), conf.RebalanceSmallFactor.Key: "0.2",
	}, func(s *conf.Settings) bool { return rebalancedTasks(stage, s) != nil })
	switch {
	case !conf.SplitRebalance.Get(s):
		return declined(splitRebalance, refsOf(stage), "it is switched off; the largest partition is %s", size(largest)).flip(flip)
	case largest <= advisory:
		return declined(splitRebalance, refsOf(stage), "the largest partition, %s, is within the advisory %s", size(largest), size(advisory)).flip(flip)
	case flip != nil:
		return declined(splitRebalance, refsOf(stage), "the slices of the largest partition, %s, are too small beside the advisory %s to stand apart",
			size(largest), size(advisory)).flip(flip)
	}
	return declined(splitRebalance, refsOf(stage), "the largest partition, %s, comes almost wholly from one map task, whose output is never cut", size(largest)).
		remedy(moreMapTasks)
}

const moreMapTasks = "spread the input over more map tasks: lower spark.sql.files.maxPartitionBytes, or add a /*+ REPARTITION(n) */ below"
