// Package sparkrun models one SQL execution on real Spark, whether an event log or the REST API told of it,
// and turns it into the run record.
//
// Spark has two things called a stage. A query stage is a part of the plan between exchanges, and is what the record holds.
// A Stage here is the scheduler's: a set of tasks. Operator.Stages links the two.
package sparkrun

import (
	"cmp"
	"slices"
	"time"
)

// Engine is what a run record calls real Spark.
const Engine = "spark"

// Execution is one run of one query.
type Execution struct {
	ID          int64
	Description string
	// Start and End are in milliseconds since 1970. End is the last sign of life if the query never Ended.
	Start, End int64
	Ended      bool
	// Failure is the first line of the error, if the query failed.
	Failure string
	// Settings are those in force that bear on SQL, with secrets redacted.
	Settings map[string]string
	// Slots is how many tasks the cluster could run at once, or 0 if that is unknown.
	Slots                  int
	InitialPlan, FinalPlan string
	// Root is the final plan as a tree.
	Root *Operator
	// Stages are those that were given tasks, by rising id.
	Stages []*Stage
}

// Wall is how long the query ran.
func (e *Execution) Wall() time.Duration { return Millis(max(e.End-e.Start, 0)) }

// Millis converts Spark's unit of time.
func Millis(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

// Stage is a set of tasks that Spark's scheduler ran.
type Stage struct {
	ID int
	// Planned is the number of tasks that the stage needs.
	Planned int
	// Attempts holds every try at every task.
	Attempts []Task
}

// Outcome says how a task's attempt ended. A greater one says more about the task's work.
type Outcome int

// The outcomes of an attempt.
const (
	Killed Outcome = iota
	Failed
	Unfinished
	Succeeded
)

// Task is one attempt at one partition of a stage. Times are in milliseconds.
type Task struct {
	Partition int
	Executor  string
	Outcome   Outcome
	// Failure is the first line of the reason why the attempt failed.
	Failure                                string
	Launch, Duration, GCTime               int64
	RowsRead, BytesRead, ShuffleBytesRead  int64
	RowsWritten, BytesWritten              int64
	MemorySpilled, DiskSpilled, PeakMemory int64
	// Metrics is the task's share of its operators' metrics. Only an event log has it.
	Metrics []Metric
}

// Metric is a value of the accumulator with the given id.
type Metric struct{ ID, Value int64 }

// Tasks returns, by rising partition, the one attempt at each that says most: the one that succeeded, or else the longest.
func (s *Stage) Tasks() []Task {
	tasks := slices.Clone(s.Attempts)
	slices.SortStableFunc(tasks, func(a, b Task) int {
		return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(b.Outcome, a.Outcome), cmp.Compare(b.Duration, a.Duration))
	})
	return slices.CompactFunc(tasks, func(a, b Task) bool { return a.Partition == b.Partition })
}

// Share is the task's part of the named metrics of op, added up.
func (t *Task) Share(op *Operator, names ...string) int64 {
	var sum int64
	for _, name := range names {
		metric, ok := op.Metrics[name]
		if !ok {
			continue
		}
		for _, own := range t.Metrics {
			if own.ID == metric.ID {
				sum += own.Value
			}
		}
	}
	return sum
}
