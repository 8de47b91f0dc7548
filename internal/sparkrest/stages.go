package sparkrest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/aqebench/aqebench/internal/sparkrun"
)

// stage is a scheduler's stage, with the totals by which it can be told from the others of its query.
type stage struct {
	sparkrun.Stage
	rowsRead, rowsShuffled int64
	writesShuffle          bool
}

var errForgotten = errors.New("the UI has forgotten some of the query's tasks; " +
	"start the server with higher spark.ui.retainedTasks, spark.ui.retainedStages and spark.ui.retainedJobs")

type jobData struct {
	StageIDs []int
	// NumCompletedIndices counts the tasks that succeeded, each once.
	NumCompletedIndices int
}

type taskData struct {
	TaskID      int64
	Index       int
	PartitionID *int
	LaunchTime  timestamp
	Duration    int64
	ExecutorID  string
	Status      string
	TaskMetrics struct {
		JvmGcTime, PeakExecutionMemory, MemoryBytesSpilled, DiskBytesSpilled int64
		InputMetrics                                                         struct{ BytesRead, RecordsRead int64 }
		OutputMetrics                                                        struct{ BytesWritten, RecordsWritten int64 }
		ShuffleReadMetrics                                                   struct{ LocalBytesRead, RemoteBytesRead, RecordsRead int64 }
		ShuffleWriteMetrics                                                  struct{ BytesWritten, RecordsWritten, WriteTime int64 }
	}
}

// stages returns, by rising id, the stages of these jobs that ran tasks. It is an error if the UI has forgotten any of their tasks.
func (c *Client) stages(ctx context.Context, jobIDs []int) ([]*stage, error) {
	ids := map[int]bool{}
	jobs := make([]jobData, len(jobIDs))
	for i, id := range jobIDs {
		if err := c.get(ctx, fmt.Sprintf("jobs/%d", id), nil, &jobs[i]); errors.Is(err, errNotFound) {
			return nil, errForgotten
		} else if err != nil {
			return nil, err
		}
		for _, id := range jobs[i].StageIDs {
			ids[id] = true
		}
	}
	var stages []*stage
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		// Unlike taskList, which is paged, this gives every task of every attempt. A skipped stage is the first to be forgotten.
		var attempts []struct {
			NumTasks int
			Tasks    map[string]taskData
		}
		if err := c.get(ctx, fmt.Sprintf("stages/%d", id), url.Values{"details": {"true"}}, &attempts); err != nil && !errors.Is(err, errNotFound) {
			return nil, err
		}
		s := &stage{Stage: sparkrun.Stage{ID: id}}
		for _, attempt := range attempts {
			s.Planned = max(s.Planned, attempt.NumTasks)
			for _, task := range slices.SortedFunc(maps.Values(attempt.Tasks), func(a, b taskData) int { return cmp.Compare(a.TaskID, b.TaskID) }) {
				s.add(task)
			}
		}
		if len(s.Attempts) > 0 {
			stages = append(stages, s)
		}
	}
	if slices.ContainsFunc(jobs, func(job jobData) bool { return !job.allIn(stages) }) {
		return nil, errForgotten
	}
	return stages, nil
}

func (job jobData) allIn(stages []*stage) bool {
	tasks := 0
	for _, s := range stages {
		if slices.Contains(job.StageIDs, s.ID) {
			tasks += len(s.Attempts)
		}
	}
	return tasks >= job.NumCompletedIndices
}

func (s *stage) add(data taskData) {
	m := data.TaskMetrics
	shuffled := m.ShuffleReadMetrics.LocalBytesRead + m.ShuffleReadMetrics.RemoteBytesRead
	task := sparkrun.Task{
		Partition: data.Index, Executor: data.ExecutorID, Launch: int64(data.LaunchTime), Duration: max(data.Duration, 0), GCTime: m.JvmGcTime,
		RowsRead: m.InputMetrics.RecordsRead + m.ShuffleReadMetrics.RecordsRead, BytesRead: m.InputMetrics.BytesRead + shuffled, ShuffleBytesRead: shuffled,
		RowsWritten:   m.OutputMetrics.RecordsWritten + m.ShuffleWriteMetrics.RecordsWritten,
		BytesWritten:  m.OutputMetrics.BytesWritten + m.ShuffleWriteMetrics.BytesWritten,
		MemorySpilled: m.MemoryBytesSpilled, DiskSpilled: m.DiskBytesSpilled, PeakMemory: m.PeakExecutionMemory,
	}
	if data.PartitionID != nil && *data.PartitionID >= 0 {
		task.Partition = *data.PartitionID
	}
	switch data.Status {
	case "SUCCESS":
		task.Outcome = sparkrun.Succeeded
		s.rowsRead, s.rowsShuffled = s.rowsRead+task.RowsRead, s.rowsShuffled+m.ShuffleWriteMetrics.RecordsWritten
		s.writesShuffle = s.writesShuffle || m.ShuffleWriteMetrics.WriteTime > 0
	case "FAILED":
		task.Outcome = sparkrun.Failed
	case "KILLED":
		task.Outcome = sparkrun.Killed
	default:
		task.Outcome = sparkrun.Unfinished
	}
	s.Attempts = append(s.Attempts, task)
}
