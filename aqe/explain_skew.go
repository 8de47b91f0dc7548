package aqe

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/results"
)

// unevenRatio is how many times the median a partition must be before a setting that splits it is worth suggesting.
const unevenRatio = 1.5

// bulge is the largest partition of a shuffle.
type bulge struct {
	stage         *plan.Stage
	reducer       int
	bytes, median int64
}

func bulgeOf(stage *plan.Stage) bulge {
	reducer, bytes := largestOf(stage)
	return bulge{stage, reducer, bytes, partition.Median(bytesOf(stage))}
}

func (b bulge) ratio() float64 { return float64(b.bytes) / float64(b.median) }

// isFromOneMap reports whether one block is so much of the partition that no split would shorten its task by a fifth.
func (b bulge) isFromOneMap() bool {
	return 5*slices.Max(b.stage.Result.Blocks.BytesByMap(b.reducer)) > 4*b.bytes
}

func (b bulge) String() string {
	if b.median == 1 {
		return fmt.Sprintf("partition %d of %s is %s, while most are empty", b.reducer, name(b.stage), size(b.bytes))
	}
	return fmt.Sprintf("partition %d of %s is %s, %.1fx the median", b.reducer, name(b.stage), size(b.bytes), b.ratio())
}

// matters reports whether the partition would hold up its stage, even if it is below the threshold for splitting.
func (b bulge) matters(s *conf.Settings) bool {
	large := b.bytes > min(conf.SkewThreshold.Get(s), s.AdvisorySize()) ||
		b.bytes > conf.MinPartitionSize.Get(s) && 4*b.bytes > partition.Sum(bytesOf(b.stage))
	return large && b.ratio() > conf.SkewFactor.Get(s)
}

// hotKeys names the keys that fill the partition, if the user asked for them.
func (l *loop) hotKeys(ctx context.Context, b bulge) string {
	if !l.HotKeys || b.ratio() < unevenRatio {
		return ""
	}
	keys, err := l.executor.HotKeys(ctx, b.stage, b.reducer, 3)
	if err != nil {
		return fmt.Sprintf("; its keys could not be read: %v", err)
	}
	var hot []string
	for _, key := range keys {
		if key.Share >= 0.1 {
			hot = append(hot, fmt.Sprintf("%s (%.0f%% of its rows)", key.Text, 100*key.Share))
		}
	}
	if len(hot) == 0 {
		return "; no one key holds a tenth of its rows"
	}
	return "; hot keys: " + strings.Join(hot, ", ")
}

// explainSkew says why a join that is about to run was split or left whole. It reports false if skew cannot concern the join.
func (l *loop) explainSkew(ctx context.Context, n *plan.Node) (decision, bool) {
	join, s := n.Op.(*plan.PhysicalJoin), l.Settings
	sides := skewSides(n, s)
	switch {
	case len(sides) == 0:
		return l.explainIndirectSkew(ctx, n)
	case join.Broadcasts() && conf.LocalRead.Get(s):
		return decision{}, false
	}
	worst := worstSide(sides, join.Skew)
	b := bulgeOf(worst.stage)
	var d decision
	if join.Skew {
		d = explainSplit(sides, worst)
	} else {
		d = l.explainUnsplit(n, worst)
	}
	for _, side := range sides {
		d.Stages = append(d.Stages, side.stage.Ref)
	}
	d.Reason += l.hotKeys(ctx, b)
	return d.against(map[string]int64{"skew threshold": worst.threshold, "target": worst.target}), true
}

// worstSide returns the side whose skew is most worth explaining: one above its threshold, then the one that stands out by most bytes.
func worstSide(sides []skewSide, split bool) skewSide {
	weight := func(k skewSide) float64 {
		b := bulgeOf(k.stage)
		if k.isSkewed() {
			return 1e6 * float64(b.bytes)
		} else if split {
			return 0
		}
		return float64(b.bytes - b.median)
	}
	if len(sides) == 2 && weight(sides[1]) > weight(sides[0]) {
		return sides[1]
	}
	return sides[0]
}

func explainSplit(sides []skewSide, worst skewSide) decision {
	var counts []string
	for _, side := range sides {
		var split, slices int
		for reducer := range bytesOf(side.stage) {
			if n := len(side.slices(reducer)); n > 1 {
				split, slices = split+1, slices+n
			}
		}
		if split > 0 {
			counts = append(counts, fmt.Sprintf("%s on the %v became %d slices, for a target of %s", count(split, "partition"), side.side, slices, size(side.target)))
		}
	}
	b := bulgeOf(worst.stage)
	d := fired(skewedJoin, nil, "%v and above the threshold of %s: %s", b, size(worst.threshold), strings.Join(counts, ", and "))
	if b.isFromOneMap() {
		d.Reason, d.Remedy = d.Reason+", but nearly all of it comes from one map task and stays in one slice", moreMapTasks
	}
	return d.flip(settings{conf.SkewJoin.Key: "false"})
}

func (l *loop) explainUnsplit(n *plan.Node, worst skewSide) decision {
	s, b := l.Settings, bulgeOf(worst.stage)
	because := func(format string, args ...any) decision {
		return declined(skewedJoin, nil, "%v, but %s", b, fmt.Sprintf(format, args...))
	}
	if b.ratio() < unevenRatio && !worst.isSkewed() {
		return explainEven(b, s)
	}
	if !worst.splittable {
		return because("a %v join cannot split its %v side: each slice would give the other side's rows again", n.Op.(*plan.PhysicalJoin).Type, worst.side).
			remedy("join the hot keys apart from the rest and UNION ALL the two, or broadcast a small side with a hint")
	}
	if b.isFromOneMap() {
		return because("it comes almost wholly from one map task, whose output is never cut").remedy(moreMapTasks)
	}

	flip := l.flipSkew(n, b)
	switch {
	case !conf.SkewJoin.Get(s):
		return because("skewJoin.enabled is false").flip(flip)
	case b.bytes <= conf.SkewThreshold.Get(s):
		return because("not above skewedPartitionThresholdInBytes (%s)", size(conf.SkewThreshold.Get(s))).flip(flip)
	case b.bytes <= worst.threshold:
		return because("not above skewedPartitionFactor (%v) times the median", conf.SkewFactor.Get(s)).flip(flip)
	case len(worst.slices(b.reducer)) == 1:
		return because("it makes only one slice of the target size, %s", size(worst.target)).flip(flip)
	}
	if l.last != nil {
		if _, unmet := l.trySplits(l.last.unsplit, s); unmet != nil && !conf.ForceSkewJoin.Get(s) {
			return because("the split was undone because %s needs the join's partitioning; see forceOptimizeSkewedJoin", needer(unmet)).flip(flip)
		}
		if l.last.refusal != "" {
			return because("the re-plan that split it was dropped: %s", l.last.refusal).flip(flip)
		}
	}
	return because("its inputs were reused after the last re-plan")
}

func explainEven(b bulge, s *conf.Settings) decision {
	reducers, limit := len(bytesOf(b.stage)), conf.LossyStatusPartitions.Get(s)
	if reducers <= limit {
		return declined(skewedJoin, nil, "the partitions are even: the largest, in %s, is %s, %.1fx the median", name(b.stage), size(b.bytes), b.ratio())
	}
	return declined(skewedJoin, nil, "the partitions look even, but with %d of them, more than %d, each map task reports only the mean size of its blocks, which hides skew",
		reducers, limit).remedy(fmt.Sprintf("set %s=%d, or %s=5, to see true sizes", conf.LossyStatusPartitions.Key, reducers, conf.AccurateBlockFactor.Key))
}

// flipSkew finds settings under which the last re-plan would have split the join.
func (l *loop) flipSkew(n *plan.Node, b bulge) settings {
	s := l.Settings
	changes := settings{conf.SkewJoin.Key: "true", conf.ForceSkewJoin.Key: "true"}
	if b.bytes <= conf.SkewThreshold.Get(s) {
		changes[conf.SkewThreshold.Key] = atMost(b.bytes / 2)
	}
	if b.ratio() <= conf.SkewFactor.Get(s) {
		changes[conf.SkewFactor.Key] = strconv.FormatFloat(math.Ceil(b.ratio()*10-1)/10, 'f', 1, 64)
	}
	if s.AdvisorySize() > b.bytes/4 {
		changes[conf.AdvisoryPartitionSize.Key] = atMost(b.bytes / 4)
	}
	return l.flipJoin(n, changes, func(join *plan.PhysicalJoin) bool { return join.Skew })
}

// explainIndirectSkew covers a shuffled join that does not stand directly on two of the planner's shuffles.
func (l *loop) explainIndirectSkew(ctx context.Context, n *plan.Node) (decision, bool) {
	join := n.Op.(*plan.PhysicalJoin)
	if join.Method != plan.SortMerge && join.Method != plan.ShuffledHash {
		return decision{}, false
	}
	var worst bulge
	var stages []results.StageRef
	obstacle := "an input that needed no shuffle"
	for _, child := range n.Children {
		below := child.Find(func(x *plan.Node) bool {
			return !plan.Is[*plan.Sort](x) && !plan.Is[*plan.Project](x) && !plan.Is[*plan.Filter](x)
		})
		switch op := below.Op.(type) {
		case *plan.PhysicalAggregate:
			obstacle = "an aggregate"
		case *plan.PhysicalJoin:
			obstacle = "another join"
		case *plan.Window:
			obstacle = "a window"
		case *plan.Stage:
			if op.Kind == results.ShuffleStage && shuffleOf(op).Origin != plan.EnsureRequirements {
				obstacle = "the query's own repartition"
			}
		}
	}
	for _, input := range shuffleInputs(n) {
		if stages = append(stages, input.stage.Ref); hasStatistics(input.stage) {
			if b := bulgeOf(input.stage); worst.stage == nil || b.bytes-b.median > worst.bytes-worst.median {
				worst = b
			}
		}
	}
	switch {
	case worst.stage == nil:
		return decision{}, false
	case worst.ratio() < unevenRatio:
		d := explainEven(worst, l.Settings)
		d.Stages = stages
		return d, true
	}
	return declined(skewedJoin, stages, "%v, but a join is split only when it reads two of the planner's shuffles directly, and this one reads %s%s",
		worst, obstacle, l.hotKeys(ctx, worst)).
		remedy("make that input shuffle again, with a /*+ REPARTITION(n) */ on it or by removing a repartition on the join key; or broadcast a small side with a hint"), true
}

// explainHotGroups reports skew that no rule of Spark's treats: all rows of one aggregation or window key go to one task.
func (l *loop) explainHotGroups(ctx context.Context, root *plan.Node) {
	root.Walk(func(n *plan.Node) {
		var what, remedy string
		switch op := n.Op.(type) {
		case *plan.PhysicalAggregate:
			if !op.Grouped {
				return
			}
			what, remedy = "GROUP BY", "salt the key: aggregate by (key, pmod(hash(another column), 16)) first, then by key"
		case *plan.Window:
			what, remedy = "window", "filter or aggregate before the window, add a column to PARTITION BY, or use GROUP BY and a join for whole-partition aggregates"
		default:
			return
		}
		below := n.Child().Find(func(x *plan.Node) bool { return !plan.Is[*plan.Sort](x) && !plan.Is[*plan.WindowGroupLimit](x) })
		if stage, ok := plan.As[*plan.Stage](below); ok && hasStatistics(stage) {
			if b := bulgeOf(stage); b.matters(l.Settings) {
				l.log(declined(skewedJoin, refsOf(stage), "%v, but no rule splits a %s key, since all its rows must meet in one task%s", b, what, l.hotKeys(ctx, b)).remedy(remedy))
			}
		}
	})
}
