package results

import (
	"math"
	"slices"
	"time"
)

// Figures sums up a query's tasks. Dropped stages are left out.
type Figures struct {
	// Tasks ran; PlannedTasks would have without any adaptive read.
	Tasks, PlannedTasks int
	// ShuffledBytes is the size of every shuffle, a reused one counted once.
	ShuffledBytes int64
	// Largest is the longest task among those that read a shuffle, which are the ones that adaptive execution can reshape.
	// In a query without a shuffle it is the longest of all. Its Duration is its fastest.
	Largest Task
	// OverMedian is Largest's duration over the median of its stage.
	OverMedian float64
	// LargestBytes and LargestRows are the most that any of those tasks read. Unlike times they are repeatable.
	LargestBytes, LargestRows int64
}

// Figures sums up the query's tasks.
func (q *Query) Figures() Figures {
	var f Figures
	shuffles := map[StageRef]bool{}
	for _, stage := range q.Stages {
		shuffles[stage.StageRef] = stage.Kind == ShuffleStage
	}
	var all, readers []*Stage
	for i := range q.Stages {
		stage := &q.Stages[i]
		if stage.Dropped || stage.Reused {
			continue
		}
		f.Tasks += len(stage.Tasks)
		f.PlannedTasks += stage.PlannedTasks
		f.ShuffledBytes += stage.Shuffle.Bytes()
		all = append(all, stage)
		if slices.ContainsFunc(stage.Inputs, func(input StageRef) bool { return shuffles[input] }) {
			readers = append(readers, stage)
		}
	}
	if len(readers) == 0 {
		readers = all
	}
	for _, stage := range readers {
		f.noteLargest(stage.Tasks)
	}
	return f
}

func (f *Figures) noteLargest(tasks []Task) {
	durations := make([]time.Duration, len(tasks))
	holdsLargest := false
	for i, task := range tasks {
		task.Duration = task.cost()
		durations[i] = task.Duration
		f.LargestBytes, f.LargestRows = max(f.LargestBytes, task.BytesRead), max(f.LargestRows, task.RowsRead)
		if task.Duration > f.Largest.Duration {
			f.Largest, holdsLargest = task, true
		}
	}
	if holdsLargest {
		f.OverMedian = float64(f.Largest.Duration) / float64(max(Median(durations), 1))
	}
}

// Median sorts values, of which there is at least one, and returns their median.
func Median[T ~int64 | ~float64](values []T) T {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// Deviation estimates the standard deviation of some noise, robustly, from at least one gap between two of its draws. It overwrites the gaps.
func Deviation(gaps []float64) float64 {
	const medianGap = 0.954 // between two draws of the standard normal distribution
	for i, gap := range gaps {
		gaps[i] = math.Abs(gap)
	}
	return Median(gaps) / medianGap
}

// Bytes is the size of the whole shuffle, and 0 for none.
func (s *Shuffle) Bytes() int64 {
	if s == nil {
		return 0
	}
	var total int64
	for _, size := range s.BytesByPartition {
		total += size
	}
	return max(total, s.Written)
}

// ReadSizes is the size of what each reading task takes from the shuffle.
func (s *Shuffle) ReadSizes() []int64 {
	if len(s.BytesByRead) > 0 {
		return s.BytesByRead
	}
	return s.BytesByPartition
}
