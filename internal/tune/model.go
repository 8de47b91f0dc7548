package tune

import (
	"slices"
	"time"

	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/results"
)

// taskOverhead is what any task costs. Spark's is nearer 10 ms, and its work on rows about as many times slower than ours.
const taskOverhead = time.Millisecond

// Forecast is how a script would run under some settings.
type Forecast struct {
	// Partitions counts the tasks that read a shuffle, which are those that AQE shapes. Stages lists them by stage.
	Partitions int          `json:"partitions"`
	Stages     []StageShape `json:"stages"`
	// LargestBytes and Largest are the most that one of those tasks reads, and the longest that one takes.
	LargestBytes int64         `json:"largest_task_bytes"`
	Largest      time.Duration `json:"largest_task_ns"`
	// Makespan is the queries' time on the given slots, one after another.
	Makespan time.Duration `json:"makespan_ns"`
}

// StageShape describes a stage that reads shuffles. Queries count from 1.
type StageShape struct {
	Query        int              `json:"query"`
	Stage        results.StageRef `json:"stage"`
	Partitions   int              `json:"partitions"`
	LargestBytes int64            `json:"largest_task_bytes"`
}

// cost ranks forecasts. The longest task counts beside the makespan, since it is the one that spills, fails or meets a slow machine.
func (f Forecast) cost() float64 { return float64(f.Makespan) + float64(f.Largest)/2 }

// rates price one query's tasks, in nanoseconds. They are averages over a whole run, so that no task's luck sways the search.
type rates struct {
	// perRow is for tasks that read no shuffle, and perByte for those that do.
	perRow, perByte float64
}

func measureRates(q *results.Query) rates {
	var rows, bytes, leafTime, readerTime float64
	for _, stage := range q.Stages {
		if stage.Dropped || stage.Reused {
			continue
		}
		var spent time.Duration
		for _, task := range stage.Tasks {
			spent += task.Duration
		}
		if reads := readsOf(q, stage); reads != nil {
			bytes, readerTime = bytes+float64(partition.Sum(reads)+stage.Shuffle.Bytes()), readerTime+float64(spent)
			continue
		}
		for _, task := range stage.Tasks {
			rows += float64(task.RowsRead + task.RowsWritten)
		}
		leafTime += float64(spent)
	}
	return rates{perRow: leafTime / max(rows, 1), perByte: readerTime / max(bytes, 1)}
}

// readsOf returns the shuffled bytes that each task of a stage reads, or nil if it reads no shuffle.
// Shuffles that are cut into equally many reads are taken to be joined, and others to be in a union.
func readsOf(q *results.Query, stage results.Stage) []int64 {
	var groups [][]int64
	for _, input := range q.Stages {
		if input.Shuffle == nil || input.Dropped || !slices.Contains(stage.Inputs, input.StageRef) {
			continue
		}
		sizes := input.Shuffle.ReadSizes()
		at := slices.IndexFunc(groups, func(group []int64) bool { return len(group) == len(sizes) })
		if at < 0 {
			groups = append(groups, slices.Clone(sizes))
			continue
		}
		for i, size := range sizes {
			groups[at][i] += size
		}
	}
	return slices.Concat(groups...)
}

// add prices a query's plan and adds it to the forecast. run is the execution whose sizes the plan was made from.
func (f *Forecast) add(number int, planned results.Query, run *results.Query, r rates, slots int) {
	planned.Stages = slices.Clone(planned.Stages)
	for i := range planned.Stages {
		stage := &planned.Stages[i]
		if stage.Dropped || stage.Reused {
			continue
		}
		reads := readsOf(&planned, *stage)
		if reads == nil {
			stage.Tasks = leafTasks(run, stage.StageRef, r)
			continue
		}
		// A task writes in proportion to what it reads.
		perByte := r.perByte * (1 + float64(stage.Shuffle.Bytes())/float64(max(partition.Sum(reads), 1)))
		stage.Tasks = make([]results.Task, len(reads))
		for t, bytes := range reads {
			stage.Tasks[t].Duration = taskOverhead + time.Duration(perByte*float64(bytes))
			f.Largest = max(f.Largest, stage.Tasks[t].Duration)
		}
		f.Stages = append(f.Stages, StageShape{number, stage.StageRef, len(reads), slices.Max(reads)})
		f.Partitions, f.LargestBytes = f.Partitions+len(reads), max(f.LargestBytes, slices.Max(reads))
	}
	f.Makespan += planned.Makespan(slots)
}

func leafTasks(run *results.Query, ref results.StageRef, r rates) []results.Task {
	at := slices.IndexFunc(run.Stages, func(s results.Stage) bool { return s.StageRef == ref })
	if at < 0 {
		return nil
	}
	tasks := slices.Clone(run.Stages[at].Tasks)
	for i, task := range tasks {
		tasks[i].Duration = taskOverhead + time.Duration(r.perRow*float64(task.RowsRead+task.RowsWritten))
	}
	return tasks
}
