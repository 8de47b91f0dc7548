package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/sparkrun"
	"github.com/aqebench/aqebench/results"
)

const (
	// A task that read no more than the others is a straggler only if it lost this long; shorter delays are a JVM warming up.
	leastDelayMillis = 10_000
	// A stage has tiny tasks if it has manyTasks and their median reads less than tinySize and takes less than tinyMillis.
	manyTasks, tinySize, tinyMillis = 50, 256 << 10, 200
)

// checkStages looks at each stage's tasks for what no join explains.
func (a *analysis) checkStages() {
	operators := map[*sparkrun.Stage][]*operator{}
	for _, op := range a.operators {
		if stage := op.LastStage(); stage != nil {
			operators[stage] = append(operators[stage], op)
		}
	}
	for _, stage := range a.Stages {
		a.checkFailures(stage)
		ops := operators[stage]
		var inputs []*input
		if len(ops) > 0 {
			top := ops[len(ops)-1]
			for _, child := range top.Children {
				inputs = append(inputs, a.inputs(child, stage)...)
			}
			a.checkHotKey(stage, inputs)
			a.checkExplosion(stage, ops)
			a.checkRows(stage, inputs)
			a.checkTinyTasks(stage, inputs)
		}
		a.checkDelay(stage)
	}
}

// consumer returns the operator that a shuffle feeds, or nil if its rows are only passed on.
func (a *analysis) consumer(in *input) *operator {
	start := in.exchange
	if in.read != nil {
		start = in.read
	}
	var sort *operator
	for op := a.parents[start]; op != nil && !strings.HasSuffix(op.Name, "Exchange"); op = a.parents[op] {
		switch {
		case strings.HasSuffix(op.Name, "Aggregate"), strings.HasSuffix(op.Name, "Join"), strings.Contains(op.Name, "Window"):
			return op
		case op.Name == "Sort":
			sort = op
		}
	}
	return sort
}

// checkHotKey explains a hot partition under anything but a shuffled join.
func (a *analysis) checkHotKey(stage *sparkrun.Stage, inputs []*input) {
	if a.explained[stage] {
		return
	}
	if len(inputs) == 1 && inputs[0].partitions == 1 && inputs[0].exchange.Total(sparkrun.BytesWritten) > a.settings.AdvisorySize() {
		f := a.newFinding(Straggler, stage, "one task read the whole of a %s shuffle", size(inputs[0].exchange.Total(sparkrun.BytesWritten)))
		f.add(reason{
			cause: "single_partition", text: "the shuffle has one partition, as for a window without PARTITION BY, a LIMIT in a subquery or repartition(1)",
			remedy: "give the window a PARTITION BY, or repartition into more",
		})
		a.blame(&f, stage, 0)
		a.report(f)
		return
	}
	spots := a.hotSpots(inputs)
	if len(spots) == 0 {
		return
	}
	hot, name := spots[0], "the stage"
	if op := a.consumer(hot.input); op != nil {
		name = op.Name
	}
	f := a.newFinding(Straggler, stage, "%s read a partition of %s", name, hot.describe())
	a.blame(&f, stage, hot.task)
	f.add(a.hotKeyReason(name, hot))
	a.report(f)
}

func (a *analysis) hotKeyReason(consumer string, hot *hotSpot) reason {
	switch {
	case strings.HasPrefix(hot.origin, "REBALANCE") && !conf.SplitRebalance.Get(a.settings):
		return reason{cause: "rebalance_split_off", text: "splitting of rebalanced partitions is switched off", settings: setting(conf.SplitRebalance.Key, "true")}
	case strings.HasPrefix(hot.origin, "REBALANCE") && hot.size <= a.settings.AdvisorySize():
		return reason{
			cause: "advisory_size_too_large", settings: setting(conf.AdvisoryPartitionSize.Key, conf.SizeSetting(roundDown(hot.size/4))),
			text: fmt.Sprintf("a rebalance splits only what exceeds advisoryPartitionSizeInBytes (%s)", size(a.settings.AdvisorySize())),
		}
	case strings.HasPrefix(hot.origin, "REPARTITION"):
		return reason{
			cause: "hot_repartition_key", text: "a repartition keeps each key in one task, and AQE never splits it",
			remedy: "use a REBALANCE hint if the rows of a key need not stay together, or add a column to the key",
		}
	case strings.Contains(consumer, "Window"):
		return reason{
			cause: "hot_window_key", text: "a window needs all the rows of a PARTITION BY key in one task, so no setting splits it",
			remedy: "add a column to PARTITION BY, filter out a NULL or default key first, or compute the value by GROUP BY and join it back",
		}
	case strings.HasSuffix(consumer, "Aggregate"):
		return reason{
			cause: "hot_aggregation_key", text: "an aggregate needs all the rows of a key in one task, so no setting splits it",
			remedy: "aggregate in two steps: by the key and a random salt, then by the key",
		}
	case strings.HasPrefix(consumer, "Broadcast") && !conf.LocalRead.Get(a.settings):
		return reason{
			cause: "local_read_off", settings: setting(conf.LocalRead.Key, "true"),
			text: "the join became a broadcast join, but with local reads switched off its other side is still read by key",
		}
	case strings.HasPrefix(consumer, "Broadcast"):
		return reason{
			cause: "broadcast_join_keeps_partitioning", text: "the join became a broadcast join, but an operator above needs the rows by key, so they were not read locally",
			remedy: "give the small side a BROADCAST hint, so that the large side is not shuffled before the join",
		}
	}
	return reason{cause: "hot_key", text: "many rows share one key, and AQE splits only joins and rebalances", remedy: "add a column to the key"}
}

// checkExplosion finds a join whose output, which no rule looks at, dwarfs its input in one task.
func (a *analysis) checkExplosion(stage *sparkrun.Stage, ops []*operator) {
	tasks := a.tasks[stage]
	for _, join := range ops {
		if a.explained[stage] || !isShuffledJoin(join) {
			continue
		}
		rows := column(tasks, func(t *sparkrun.Task) int64 { return t.Share(join, sparkrun.OutputRows) })
		i := largest(rows)
		if rows[i] < 10*leastHotRows || rows[i] < 10*tasks[i].RowsRead || rows[i] < 5*medianOfOthers(rows, i) {
			continue
		}
		f := a.newFinding(UnsplitJoin, stage, "%s was not split: one task made %d rows out of %d", join.Label(), rows[i], tasks[i].RowsRead)
		f.add(reason{
			cause: "exploding_join", text: "a key repeats on both sides, and AQE judges skew by the bytes going in, not by the rows coming out",
			remedy: "remove the duplicates on one side before the join, or " + saltRemedy,
		})
		a.blame(&f, stage, i)
		a.decline(results.OptimizeSkewedJoin, f)
		a.report(f)
	}
}

func (a *analysis) checkRows(stage *sparkrun.Stage, inputs []*input) {
	for _, in := range inputs {
		if task, description, found := in.hotRows(); found && !a.explained[stage] {
			f := a.newFinding(Straggler, stage, "one task read %s", description)
			f.add(compressedRows())
			a.blame(&f, stage, task)
			a.report(f)
		}
	}
}

// checkDelay finds a task that took far longer than the others for a reason other than a hot shuffle key.
func (a *analysis) checkDelay(stage *sparkrun.Stage) {
	tasks := a.tasks[stage]
	durations := column(tasks, func(t *sparkrun.Task) int64 { return t.Duration })
	i := largest(durations)
	task, usual := tasks[i], medianOfOthers(durations, i)
	if a.explained[stage] || len(tasks) < 3 || task.Duration < 3*usual || task.Duration-usual < leastDelayMillis {
		return
	}
	f := a.newFinding(Straggler, stage, "one task took %v against a usual %v", sparkrun.Millis(task.Duration), sparkrun.Millis(usual))
	switch read := medianOfOthers(column(tasks, func(t *sparkrun.Task) int64 { return t.BytesRead }), i); {
	case task.Outcome != sparkrun.Succeeded:
		f.add(reason{cause: "never_ended", text: "it never finished, so the log has none of its metrics", remedy: "look at executor " + task.Executor + "'s log or thread dump"})
	case task.BytesRead > 2*read && task.ShuffleBytesRead == 0:
		f.add(reason{
			cause: "uneven_files", text: fmt.Sprintf("it read %s of files against a usual %s, and AQE changes nothing before the first shuffle", size(task.BytesRead), size(read)),
			remedy: "write the table in splittable files or smaller row groups, or lower " + conf.MaxFileSplit.Key,
		})
	case task.GCTime > task.Duration/4:
		f.add(reason{cause: "garbage_collection", text: "over a quarter of it was garbage collection", remedy: "give executors more memory or fewer cores"})
	case task.DiskSpilled > 0:
		f.add(reason{cause: "spill", text: "it spilled to disk", remedy: "give executors more memory, or lower " + conf.AdvisoryPartitionSize.Key})
	default:
		f.add(reason{
			cause: "slow_task", text: "its input does not explain it, which points to executor " + task.Executor + " or to costly rows",
			settings: setting("spark.speculation", "true"),
		})
	}
	a.blame(&f, stage, i)
	a.report(f)
}

func (a *analysis) checkTinyTasks(stage *sparkrun.Stage, inputs []*input) {
	tasks := a.tasks[stage]
	if len(inputs) == 0 || len(tasks) < max(manyTasks, 4*a.Slots) || inputs[0].read.Reads("local") {
		return
	}
	durations := column(tasks, func(t *sparkrun.Task) int64 { return t.Duration })
	read := partition.Median(column(tasks, func(t *sparkrun.Task) int64 { return t.BytesRead }))
	if read >= tinySize || partition.Median(durations) >= tinyMillis {
		return
	}
	f := a.newFinding(TinyTasks, stage, "%d tasks read a median of %s each", len(tasks), size(read))
	// The quickest task is all overhead, and each of the others paid that too.
	f.LostMillis = slices.Min(durations) * int64(len(tasks)/max(a.Slots, 1))
	switch {
	case slices.ContainsFunc(inputs, func(in *input) bool { return in.origin == "REPARTITION_BY_NUM" }):
		f.add(reason{cause: "repartition_by_number", text: "AQE never coalesces a repartition that names its count", remedy: "leave the count out, or use a REBALANCE hint"})
	case !a.adaptive:
		f.add(a.adaptiveOff())
	case !conf.Coalesce.Get(a.settings):
		f.add(reason{cause: "coalescing_off", text: "coalescing is switched off", settings: setting(conf.Coalesce.Key, "true")})
	case inputs[0].read.Reads("coalesced") && conf.MinPartitionSize.Get(a.settings) < 1<<20:
		f.add(reason{
			cause: "min_partition_size", settings: setting(conf.MinPartitionSize.Key, "1MB"),
			text: fmt.Sprintf("coalescePartitions.minPartitionSize is only %s", size(conf.MinPartitionSize.Get(a.settings))),
		})
	default:
		f.add(reason{
			cause: "not_coalesced", text: "AQE must keep this shuffle's partitioning, as for a cached query or a join to a bucketed table",
			settings: setting(conf.ShufflePartitions.Key, fmt.Sprint(max(a.Slots, int(read)*len(tasks)>>20, 1))),
		})
	}
	a.report(f)
}

func (a *analysis) checkFailures(stage *sparkrun.Stage) {
	failed := slices.DeleteFunc(slices.Clone(stage.Attempts), func(t sparkrun.Task) bool { return t.Outcome != sparkrun.Failed })
	if len(failed) == 0 {
		return
	}
	f := a.newFinding(FailedTasks, stage, "%d of %d attempts at tasks failed", len(failed), len(stage.Attempts))
	// Attempts at one partition follow each other, and those at others run beside them.
	lost := map[int]int64{}
	for _, task := range failed {
		lost[task.Partition] += task.Duration
		f.LostMillis = max(f.LostMillis, lost[task.Partition])
	}
	f.add(reason{cause: "task_failure", text: "the first with " + failed[0].Failure})
	a.report(f)
}
