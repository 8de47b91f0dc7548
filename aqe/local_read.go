package aqe

import (
	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/results"
)

// readLocally has tasks read by map instead of by reducer where nothing needs the shuffle's partitioning any more:
// the whole input of a stage, as under a broadcast, and the streamed side of a broadcast hash join.
// On a cluster those tasks fetch nothing over the network.
func readLocally(root *plan.Node, s *conf.Settings) (*plan.Node, []decision) {
	candidates := []*plan.Node{root}
	root.Walk(func(n *plan.Node) {
		if join, ok := plan.As[*plan.PhysicalJoin](n); ok && join.Method == plan.BroadcastHash {
			candidates = append(candidates, n.Children[join.Build.Other()])
		}
	})
	swaps := map[*plan.Node]*plan.Node{}
	var decisions []decision
	for _, n := range candidates {
		input, ok := shuffleInputOf(n)
		if !ok || !canReadLocally(input) {
			continue
		}
		if !conf.LocalRead.Get(s) {
			decisions = append(decisions, declined(localRead, refsOf(input.stage), "it is switched off").flip(settings{conf.LocalRead.Key: "true"}))
			continue
		}
		tasks := localTasks(input)
		swaps[n] = input.readBy(tasks)
		decisions = append(decisions, fired(localRead, refsOf(input.stage), "the output of %s is read by map, in %s",
			count(input.stage.Result.Blocks.Maps(), "map task"), count(len(tasks), "task")).flip(settings{conf.LocalRead.Key: "false"}))
	}
	return replaced(root, swaps), decisions
}

func canReadLocally(input shuffleInput) bool {
	shuffle := shuffleOf(input.stage)
	return hasStatistics(input.stage) && shuffle.Partitioning.Kind != plan.Single &&
		(shuffle.Origin == plan.EnsureRequirements || shuffle.Origin == plan.RebalanceByNone && input.read == nil)
}

// localTasks keeps about as many tasks as the input has now.
func localTasks(input shuffleInput) []plan.ReadTask {
	wanted, maps, reducers := len(input.tasks()), input.stage.Result.Blocks.Maps(), len(bytesOf(input.stage))
	var tasks []plan.ReadTask
	if wanted < maps {
		for _, run := range partition.Divide(maps, wanted) {
			tasks = append(tasks, plan.ReadTask{Kind: plan.WholeMaps, Blocks: results.BlockRange{0, reducers, run.Start, run.End}})
		}
		return tasks
	}
	runs := partition.Divide(reducers, wanted/maps)
	for m := range maps {
		for _, run := range runs {
			tasks = append(tasks, plan.ReadTask{Kind: plan.PartOfMap, Blocks: results.BlockRange{run.Start, run.End, m, m + 1}})
		}
	}
	return tasks
}
