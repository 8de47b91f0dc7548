package tune

import (
	"slices"
	"time"

	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/results"
)

// A task's work is counted in bytes moved, and never timed, so that the same script and data always get the same advice.
const (
	// rowWork is what a row costs beside its bytes, for hashing, comparing and copying it.
	rowWork = 16
	// taskWork is what any task costs, for scheduling it and fetching its blocks.
	taskWork = 256 << 10
)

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

// at gives times to a forecast, whose durations count units of work during the search. pace is in nanoseconds a unit.
func (f Forecast) at(pace float64) Forecast {
	f.Largest, f.Makespan = time.Duration(pace*float64(f.Largest)), time.Duration(pace*float64(f.Makespan))
	return f
}

// add prices a query's plan and adds it to the forecast. run is the execution whose sizes the plan was made from.
// It returns the work of all the query's tasks.
func (f *Forecast) add(number int, planned results.Query, run *results.Query, slots int) (total time.Duration) {
	planned.Stages = slices.Clone(planned.Stages)
	for i := range planned.Stages {
		stage := &planned.Stages[i]
		if stage.Dropped || stage.Reused {
			continue
		}
		measured := run.Stage(stage.StageRef)
		if reads := readsOf(&planned, *stage); reads == nil {
			stage.Tasks = leafTasks(measured)
		} else {
			reads[slices.Index(reads, slices.Max(reads))] += hiddenBytes(run, measured)
			stage.Tasks = readerTasks(&planned, *stage, reads)
			for _, task := range stage.Tasks {
				f.Largest = max(f.Largest, task.Duration)
			}
			f.Stages = append(f.Stages, StageShape{number, stage.StageRef, len(reads), slices.Max(reads)})
			f.Partitions, f.LargestBytes = f.Partitions+len(reads), max(f.LargestBytes, slices.Max(reads))
		}
		for _, task := range stage.Tasks {
			total += task.Duration
		}
	}
	f.Makespan += planned.Makespan(slots)
	return total
}

func shufflesReadBy(q *results.Query, stage results.Stage) (inputs []results.Stage) {
	for _, ref := range stage.Inputs {
		if input := q.Stage(ref); input.Shuffle != nil {
			inputs = append(inputs, input)
		}
	}
	return inputs
}

// readsOf returns the shuffled bytes that each task of a stage reads, or nil if it reads no shuffle.
// Shuffles that are cut into equally many reads are taken to be joined, and others to be in a union.
func readsOf(q *results.Query, stage results.Stage) []int64 {
	var groups [][]int64
	for _, input := range shufflesReadBy(q, stage) {
		sizes := input.Shuffle.ReadSizes()
		at := slices.IndexFunc(groups, func(group []int64) bool { return len(group) == len(sizes) })
		if at < 0 || len(sizes) == 0 {
			groups = append(groups, slices.Clone(sizes))
			continue
		}
		for i, size := range sizes {
			groups[at][i] += size
		}
	}
	if reads := slices.Concat(groups...); len(reads) > 0 {
		return reads
	}
	return nil
}

// hiddenBytes is how much more a stage's largest task read than the rules could see, because map tasks reported mean sizes.
// No replay can split those bytes.
func hiddenBytes(run *results.Query, stage results.Stage) int64 {
	limit := conf.LossyStatusPartitions.Get(settingsOf(*run))
	if !slices.ContainsFunc(shufflesReadBy(run, stage), func(s results.Stage) bool { return len(s.Shuffle.BytesByPartition) > limit }) {
		return 0
	}
	var most, rows int64
	for _, task := range stage.Tasks {
		most, rows = max(most, task.RowsRead), rows+task.RowsRead
	}
	reads := readsOf(run, stage)
	return max(int64(float64(partition.Sum(reads))*float64(most)/float64(max(rows, 1)))-slices.Max(reads), 0)
}

func leafTasks(measured results.Stage) []results.Task {
	tasks := slices.Clone(measured.Tasks)
	for i, task := range tasks {
		tasks[i].Duration = time.Duration(taskWork + task.BytesRead + task.BytesWritten + rowWork*(task.RowsRead+task.RowsWritten))
	}
	return tasks
}

// readerTasks takes each task's rows and output to be in proportion to the bytes that it reads.
func readerTasks(q *results.Query, stage results.Stage, reads []int64) []results.Task {
	var bytes, rows int64
	for _, input := range shufflesReadBy(q, stage) {
		bytes, rows = bytes+input.Shuffle.Bytes(), rows+input.Rows
	}
	rest := rowWork * rows
	if stage.Shuffle != nil {
		rest += stage.Shuffle.Bytes() + rowWork*stage.Rows
	}
	perByte := 1 + float64(rest)/float64(max(bytes, 1))
	tasks := make([]results.Task, len(reads))
	for i, size := range reads {
		tasks[i].Duration = taskWork + time.Duration(perByte*float64(size))
	}
	return tasks
}

// hasHotKey reports whether a large part of the largest task is one reducer that stands out from the others.
func hasHotKey(q *results.Query, largest int64) bool {
	const hotRatio = 3
	return slices.ContainsFunc(q.Stages, func(s results.Stage) bool {
		if s.Dropped {
			return false
		}
		hot := hiddenBytes(q, s)
		if s.Shuffle != nil && len(s.Shuffle.BytesByPartition) > 1 {
			if sizes := s.Shuffle.BytesByPartition; slices.Max(sizes) > hotRatio*partition.Median(sizes) {
				hot = max(hot, slices.Max(sizes))
			}
		}
		return hot >= largest/4
	})
}
