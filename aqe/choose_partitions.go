package aqe

import (
	"strconv"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
)

const (
	// tasksPerCore is enough tasks to keep every core busy to the end of a stage.
	tasksPerCore = 4
	// maxChosenPartitions bounds the count, since a map task writes to all partitions at once,
	// and a Cartesian product has a task for each pair of them.
	maxChosenPartitions = 1024
)

// choosePartitions returns settings under which the plan's shuffles have enough partitions for the largest to meet the advisory size.
// Coalescing merges them again where the estimate was high.
func (l *loop) choosePartitions(physical *plan.Node, s *conf.Settings) *conf.Settings {
	if !conf.ChoosePartitions.Get(s) || !s.AdaptiveEnabled() {
		return s
	}
	largest, rows := -1.0, 0.0
	physical.Walk(func(n *plan.Node) {
		if join, ok := plan.As[*plan.PhysicalJoin](n); ok && join.Broadcasts() || !planner.NeedsDistribution(n) {
			return
		}
		for _, child := range n.Children {
			input := l.rows.Of(logicalOf(child))
			largest, rows = max(largest, input.Bytes()), max(rows, input.Rows)
		}
	})
	if largest < 0 {
		return s
	}
	partitions := tasksPerCore * s.Parallelism()
	for partitions < maxChosenPartitions && float64(partitions) < min(rows, largest/float64(s.AdvisorySize())) {
		partitions = min(2*partitions, maxChosenPartitions)
	}
	text := strconv.Itoa(min(partitions, conf.MaxPartitions))
	chosen, _, err := s.WithAll(settings{conf.ShufflePartitions.Key: text, conf.InitialPartitionNum.Key: text})
	if err != nil {
		panic(err) // the count is within the settings' range
	}
	return chosen
}

func (l *loop) explainPartitions(stage *plan.Stage) {
	shuffle, ok := plan.As[*plan.Shuffle](stage.Plan)
	if ok && l.adaptive && conf.ChoosePartitions.Get(l.Settings) && shuffle.Origin == plan.EnsureRequirements && shuffle.Partitioning.Kind != plan.Single {
		l.log(fired(choosePartitions, refsOf(stage), "%s of %s get %s", size(l.rows.Of(logicalOf(stage.Plan)).Bytes()), rowsOf(l.rows.Of(logicalOf(stage.Plan))),
			count(shuffle.Partitioning.Count, "partition")).flip(settings{conf.ChoosePartitions.Key: "false"}))
	}
}
