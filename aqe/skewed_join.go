package aqe

import (
	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
)

// splitSkewedJoins splits each skewed partition of a join by map task, and pairs every slice with all of the other side's partition.
// The join's output is then partitioned by nothing, so if an operator above relied on it, every split in the plan is undone,
// unless forceOptimizeSkewedJoin allows another shuffle.
func (l *loop) splitSkewedJoins(root *plan.Node, s *conf.Settings) *plan.Node {
	split, unmet := l.trySplits(root, s)
	switch {
	case unmet == nil:
		return split
	case conf.ForceSkewJoin.Get(s):
		return l.planner.With(s).Prepare(split, l.root)
	}
	return root
}

// trySplits returns the plan with its joins split, and the node, if any, that cannot work so.
func (l *loop) trySplits(root *plan.Node, s *conf.Settings) (split, unmet *plan.Node) {
	if split = root.RewriteUp(func(n *plan.Node) *plan.Node { return splitJoin(n, s) }); split == root {
		return root, nil
	}
	return split, planner.Unmet(split, l.root.Required, s)
}

// skewSide is a shuffle that a join reads directly, with its limits for splitting.
type skewSide struct {
	shuffleInput
	side                      plan.Side
	median, threshold, target int64
	// splittable says that the join's type lets this side be split: the other side's rows are then seen once for each slice.
	splittable bool
}

func newSkewSide(input shuffleInput, join *plan.PhysicalJoin, side plan.Side, s *conf.Settings) skewSide {
	sizes := bytesOf(input.stage)
	k := skewSide{shuffleInput: input, side: side, median: partition.Median(sizes)}
	k.threshold = partition.SkewThreshold(k.median, conf.SkewFactor.Get(s), conf.SkewThreshold.Get(s))
	k.target = partition.SkewTarget(sizes, k.threshold, s.AdvisorySize())
	if k.splittable = planner.CanSplit(join.Type, side); join.Broadcasts() {
		k.splittable = planner.CanBroadcast(join.Type, join.Build)
	}
	return k
}

// skewSides returns the shuffles that a join could split, or nil if it does not stand directly on the planner's own.
func skewSides(n *plan.Node, s *conf.Settings) []skewSide {
	join, ok := plan.As[*plan.PhysicalJoin](n)
	if !ok || explodes(n) {
		return nil
	}
	var sides []skewSide
	for side, child := range n.Children {
		if join.Broadcasts() && join.Build == plan.Side(side) {
			continue
		}
		if join.Method == plan.SortMerge && plan.Is[*plan.Sort](child) {
			child = child.Child()
		}
		input, ok := shuffleInputOf(child)
		if !ok || !hasStatistics(input.stage) || shuffleOf(input.stage).Origin != plan.EnsureRequirements {
			return nil
		}
		sides = append(sides, newSkewSide(input, join, plan.Side(side), s))
	}
	return sides
}

func (k skewSide) slices(reducer int) []plan.ReadTask {
	if !k.splittable {
		return []plan.ReadTask{wholeReducers(k.stage, reducer, reducer+1)}
	}
	return splitReducer(k.stage, reducer, k.threshold, k.target, partition.JoinSmallFactor)
}

func (k skewSide) isSkewed() bool {
	_, largest := largestOf(k.stage)
	return k.splittable && largest > k.threshold
}

// splitJoin returns n itself unless it is a join with a partition to split.
// A broadcast join is split only when local reads are off, since a local read spreads the rows anyway.
func splitJoin(n *plan.Node, s *conf.Settings) *plan.Node {
	join, ok := plan.As[*plan.PhysicalJoin](n)
	if !ok || join.Skew || !conf.SkewJoin.Get(s) || join.Broadcasts() && conf.LocalRead.Get(s) {
		return n
	}
	sides := skewSides(n, s)
	if len(sides) == 0 || !sides[0].isSkewed() && !sides[len(sides)-1].isSkewed() {
		return n
	}
	tasks := make([][]plan.ReadTask, len(sides))
	reducers := len(bytesOf(sides[0].stage))
	for reducer := range reducers {
		if len(sides) == 1 {
			tasks[0] = append(tasks[0], sides[0].slices(reducer)...)
			continue
		}
		rights := sides[1].slices(reducer)
		for _, left := range sides[0].slices(reducer) {
			for _, right := range rights {
				tasks[0], tasks[1] = append(tasks[0], left), append(tasks[1], right)
			}
		}
	}
	if len(tasks[0]) == reducers {
		return n
	}
	swaps := map[*plan.Node]*plan.Node{}
	for i, side := range sides {
		swaps[side.node] = side.readBy(tasks[i])
	}
	flagged := *join
	flagged.Skew = true
	return replaced(n, swaps).WithOp(&flagged)
}

func largestOf(stage *plan.Stage) (reducer int, bytes int64) {
	for r, b := range bytesOf(stage) {
		if b > bytes {
			reducer, bytes = r, b
		}
	}
	return reducer, bytes
}
