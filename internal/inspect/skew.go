package inspect

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
	"github.com/aqebench/aqebench/internal/sparkrun"
	"github.com/aqebench/aqebench/results"
)

const (
	saltRemedy = "salt the key: join on it and a random number below N on the hot side, with the other side repeated for each number"
	// medianInferred is the caveat of all arithmetic on a coalesced shuffle.
	medianInferred = "the median partition: the log has sizes only after coalescing, so the other partitions were taken to be equal"
)

// checkSkew explains a hot partition that a shuffled join read whole.
func (a *analysis) checkSkew(join *operator) {
	stage := stageOf(join)
	if stage == nil || a.explained[stage] {
		return
	}
	sides := [2][]*input{a.inputs(join.Children[0], stage), a.inputs(join.Children[1], stage)}
	spots := a.hotSpots(slices.Concat(sides[0], sides[1]))
	if len(spots) == 0 && len(sides[0]) == 1 && len(sides[1]) == 1 {
		if buried := buriedSpot(join, sides[0][0], sides[1][0]); buried != nil {
			spots = append(spots, buried)
		}
	}
	if len(spots) == 0 {
		a.checkSlices(join, stage, sides)
		a.checkJoinRows(join, stage, sides)
		return
	}
	hot, side := spots[0], 0
	if slices.Contains(sides[1], hot.input) {
		side = 1
	}
	f := a.newFinding(UnsplitJoin, stage, "%s was not split: a partition of its %s side is %s", join.Label(), sideNames[side], hot.describe())
	a.blame(&f, stage, hot.task)
	if hot.buried {
		f.Inferred = []string{"the partition's size: it was coalesced with others, and shows only as its task's excess over the join's other side"}
	}
	if r, found := a.unsplittable(join, sides, side, hot.input); found {
		f.add(r)
	} else {
		f.add(a.obstaclesToSplit(join, stage, hot)...)
	}
	a.decline(results.OptimizeSkewedJoin, f)
	a.report(f)
}

// checkSlices finds a split that did little good, because one slice kept most of the partition.
func (a *analysis) checkSlices(join *operator, stage *sparkrun.Stage, sides [2][]*input) {
	for side, inputs := range sides {
		if len(inputs) != 1 || !inputs[0].read.Reads("skewed") {
			continue
		}
		sizes := inputs[0].sizes()
		i := largest(sizes)
		next := slices.Max(slices.Concat([]int64{0}, sizes[:i], sizes[i+1:]))
		if sizes[i] < 2*a.settings.AdvisorySize() || sizes[i] < 4*next {
			continue
		}
		f := a.newFinding(UnsplitJoin, stage, "%s was split in vain: one slice of its %s side is still %s, and the next %s",
			join.Label(), sideNames[side], size(sizes[i]), size(next))
		f.add(oneMapTask("most of the hot partition comes from one map task", ""))
		a.blame(&f, stage, i)
		a.report(f)
		return
	}
}

// checkJoinRows explains a hot key that shows in rows and not in bytes.
func (a *analysis) checkJoinRows(join *operator, stage *sparkrun.Stage, sides [2][]*input) {
	for side, inputs := range sides {
		for _, in := range inputs {
			task, description, found := in.hotRows()
			if !found || a.explained[stage] {
				continue
			}
			f := a.newFinding(UnsplitJoin, stage, "%s was not split: one task's share of its %s side is %s", join.Label(), sideNames[side], description)
			if r, found := a.unsplittable(join, sides, side, in); found {
				f.add(r)
			} else {
				f.add(compressedRows())
			}
			a.blame(&f, stage, task)
			a.decline(results.OptimizeSkewedJoin, f)
			a.report(f)
		}
	}
}

// stageOf finds the stage that ran a join: through its sorts, if none of its tasks has put out a row.
func stageOf(join *operator) *sparkrun.Stage {
	for _, op := range append([]*operator{join}, join.Children...) {
		if stage := op.LastStage(); stage != nil && !startsStage(op) {
			return stage
		}
	}
	return nil
}

// unsplittable finds what in the query itself rules a split out, under any settings.
func (a *analysis) unsplittable(join *operator, sides [2][]*input, side int, hot *input) (reason, bool) {
	kind := joinType(join)
	switch {
	case kind == plan.FullOuter:
		return reason{
			cause: "full_outer_join", text: "Spark splits neither side of a full outer join, and no setting changes that",
			remedy: "rewrite it as an outer join that preserves the hot side, UNION ALL an anti join for the other side's unmatched rows",
		}, true
	case !planner.CanSplit(kind, plan.Side(side)):
		return reason{
			cause: "side_cannot_split",
			text:  fmt.Sprintf("the hot key is on the %s side, which a %s join cannot split, and no setting changes that", sideNames[side], kind),
			remedy: fmt.Sprintf("reduce the %s side first (aggregate it, or filter out NULL keys), or rewrite the join as an inner join "+
				"UNION ALL an anti join, or join the hot keys apart", sideNames[side]),
		}, true
	}
	for i, inputs := range sides {
		if len(inputs) == 0 {
			return reason{
				cause: "input_not_shuffled", remedy: "stop relying on the bucketing or the cache's partitioning, or " + saltRemedy,
				text: fmt.Sprintf("the %s side is bucketed or partitioned already, and Spark splits a join only directly over two shuffles", sideNames[i]),
			}, true
		}
		if through := inputs[0].through; through != nil {
			return reason{
				cause: "operator_between",
				text: fmt.Sprintf("%s stands between the join and the shuffle of its %s side, and Spark splits a join only directly over two shuffles",
					through.Name, sideNames[i]),
				remedy: "make that side shuffle again (write it out first, or put a round-robin REPARTITION hint over it), or give it a BROADCAST hint if it is small",
			}, true
		}
		if origin := inputs[0].origin; origin != sparkrun.PlannerOrigin {
			return reason{
				cause:  "user_repartition",
				text:   fmt.Sprintf("the %s side's shuffle is the query's own (%s), and Spark splits only those that it added", sideNames[i], origin),
				remedy: "remove the repartition() call, or the REPARTITION, REBALANCE or DISTRIBUTE BY, below the join",
			}, true
		}
	}
	if writer := hot.exchange.LastStage(); writer != nil && writer.Planned == 1 {
		return oneMapTask("the hot side has a single map task", ""), true
	}
	return reason{}, false
}

func oneMapTask(evidence, inferred string) reason {
	return reason{
		cause: "one_map_task", text: evidence + ", and a split never cuts one map task's block", inferred: inferred,
		remedy: "spread the hot rows over more map tasks: a round-robin REPARTITION hint on that side, " +
			"or a lower " + conf.MaxFileSplit.Key + " if its files can be split",
	}
}

// obstaclesToSplit goes through the conditions of OptimizeSkewedJoin, and returns each that failed.
func (a *analysis) obstaclesToSplit(join *operator, stage *sparkrun.Stage, hot *hotSpot) []reason {
	var reasons []reason
	if !a.adaptive {
		reasons = append(reasons, a.adaptiveOff())
	}
	if !conf.SkewJoin.Get(a.settings) {
		reasons = append(reasons, reason{cause: "skew_join_off", text: "skew handling is switched off", settings: setting(conf.SkewJoin.Key, "true")})
	}
	if hot.partitions > conf.LossyStatusPartitions.Get(a.settings) && conf.AccurateBlockFactor.Get(a.settings) <= 0 && a.blocksAreAveraged(hot) {
		reasons = append(reasons, a.hiddenSizes(hot))
		// The remaining conditions are tested on the sizes that the rule would then see.
		hot.reducers = append(slices.Repeat([]int64{hot.usual}, hot.partitions-1), hot.actual)
		hot.size = hot.actual
	}
	forced := conf.ForceSkewJoin.Get(a.settings)
	if above := a.reliesOnPartitioning(join); above != nil && !forced {
		reasons = append(reasons, reason{
			cause: "partitioning_needed_above", settings: setting(conf.ForceSkewJoin.Key, "true"),
			text: fmt.Sprintf("the %s above it relies on the join's partitioning, so a split would cost another shuffle, which only forceOptimizeSkewedJoin allows%s",
				above.Name, a.since(303)),
		})
	}

	maps := a.mapsFeeding(stage, hot)
	if maps == 1 {
		return []reason{oneMapTask("the hot partition's rows all come from one map task", "")}
	}
	reasons = append(reasons, a.sizeObstacles(hot, maps)...)
	if len(reasons) > 0 {
		return reasons
	}

	// Every condition that the log can show holds.
	if writer := hot.exchange.LastStage(); forced || writer != nil &&
		slices.Max(column(a.tasks[writer], func(t *sparkrun.Task) int64 { return t.BytesWritten })) >= hot.actual*2/3 {
		return []reason{oneMapTask("the partition passes every size test, so nearly all of it must come from one map task",
			"how the partition is divided among map tasks, which no log holds; the stage that wrote it shows each map task's output")}
	}
	return []reason{{
		cause: "split_undone", settings: setting(conf.ForceSkewJoin.Key, "true"),
		text: "the partition passes every size test, so the split was undone: another join or a repartition of the result needs its partitioning kept" +
			a.since(303),
		inferred: "that the split was tried and undone, by ruling out every other cause",
	}}
}

// blocksAreAveraged reports whether the hot reducer's blocks were reported as their map tasks' means.
func (a *analysis) blocksAreAveraged(hot *hotSpot) bool {
	if hot.seen != nil {
		return hot.size < hot.actual*2/3
	}
	writer := hot.exchange.LastStage()
	return writer != nil && hot.actual/int64(max(writer.Planned, 1)) < conf.AccurateBlockSize.Get(a.settings)
}

func (a *analysis) hiddenSizes(hot *hotSpot) reason {
	limit := conf.LossyStatusPartitions.Get(a.settings)
	fix := setting(conf.AccurateBlockFactor.Key, "5")
	if a.release < 303 {
		fix = setting(conf.LossyStatusPartitions.Key, fmt.Sprint(hot.partitions))
	}
	return reason{
		cause: "sizes_averaged", settings: fix,
		text: fmt.Sprintf("with %d partitions, more than %d, map tasks report the mean size for blocks under %s (%s), which hides the skew",
			hot.partitions, limit, conf.AccurateBlockSize.Key, size(conf.AccurateBlockSize.Get(a.settings))),
		remedy: fmt.Sprintf("that setting is read when the application starts; in a running one, set %s to %d or fewer", conf.ShufflePartitions.Key, limit),
	}
}

// reliesOnPartitioning returns the operator in the join's stage that needs its rows to stay grouped by key, or nil.
func (a *analysis) reliesOnPartitioning(join *operator) *operator {
	aggregates := 0
	for op := a.parents[join]; op != nil && !startsStage(op) && op.Name != "AdaptiveSparkPlan"; op = a.parents[op] {
		if strings.HasSuffix(op.Name, "Aggregate") {
			aggregates++ // the first is partial, and needs nothing
		}
		if aggregates == 2 || isShuffledJoin(op) || strings.Contains(op.Name, "Window") && op.Name != "WindowGroupLimit" ||
			strings.Contains(op.Name, "Groups") || op.Name == "CoGroup" {
			return op
		}
	}
	return nil
}

// mapsFeeding returns how many map tasks have rows in the hot partition, or may have.
func (a *analysis) mapsFeeding(stage *sparkrun.Stage, hot *hotSpot) int {
	maps := 2
	if writer := hot.exchange.LastStage(); writer != nil {
		maps = max(len(a.tasks[writer]), 1)
	}
	if task := a.tasks[stage][hot.task]; task.Outcome == sparkrun.Succeeded {
		if blocks := task.Share(hot.exchange, sparkrun.LocalBlocks, sparkrun.RemoteBlocks); blocks > 0 {
			return int(min(blocks, int64(maps)))
		}
	}
	return maps
}

// sizeObstacles tests the threshold, the factor and the target of a split. Each later test assumes the earlier ones mended.
func (a *analysis) sizeObstacles(hot *hotSpot, maps int) []reason {
	var reasons []reason
	least, factor, advisory := conf.SkewThreshold.Get(a.settings), conf.SkewFactor.Get(a.settings), a.settings.AdvisorySize()
	median, inferred := partition.Median(hot.reducers), ""
	if !hot.exact {
		inferred = medianInferred
	}
	if hot.size <= least {
		text := fmt.Sprintf("at %s it is under skewedPartitionThresholdInBytes (%s)", size(hot.size), size(least))
		least = roundDown(hot.size / 2)
		reasons = append(reasons, reason{cause: "under_skew_threshold", text: text, settings: setting(conf.SkewThreshold.Key, conf.SizeSetting(least))})
	}
	// An estimated median may be somewhat off, so a partition that only just passes is given room as well.
	ratio := float64(hot.size) / float64(median)
	if ratio <= factor || !hot.exact && ratio <= 1.1*factor {
		text := fmt.Sprintf("it is %.1f times the median (%s), and skewedPartitionFactor asks for more than %g", ratio, size(median), factor)
		factor = min(max(math.Floor(ratio*7)/10, 1), 5)
		r := reason{cause: "under_skew_factor", text: text, inferred: inferred, settings: setting(conf.SkewFactor.Key, fmt.Sprint(factor))}
		if hot.partitions < 8 {
			r.remedy = fmt.Sprintf("with only %d partitions the hot one raises the median; more %s would let it stand out", hot.partitions, conf.ShufflePartitions.Key)
		}
		reasons = append(reasons, r)
	}

	target := partition.SkewTarget(hot.reducers, partition.SkewThreshold(median, factor, least), advisory)
	blocks := slices.Repeat([]int64{hot.size / int64(maps)}, maps)
	if len(partition.Split(blocks, target, partition.JoinSmallFactor)) < 2 && target == advisory {
		reasons = append(reasons, reason{
			cause:    "advisory_size_too_large",
			text:     fmt.Sprintf("slices aim at advisoryPartitionSizeInBytes (%s), so %s makes just one", size(advisory), size(hot.size)),
			settings: setting(conf.AdvisoryPartitionSize.Key, conf.SizeSetting(roundDown(min(hot.size/4, max(least, hot.size/16))))),
		})
	} else if len(reasons) > 0 && least < advisory && least != conf.SkewThreshold.Get(a.settings) {
		reasons[0].settings[conf.AdvisoryPartitionSize.Key] = conf.SizeSetting(least)
	}
	return reasons
}
