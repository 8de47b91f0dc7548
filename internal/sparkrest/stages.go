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

// stages returns, by rising id, the stages of these jobs that ran tasks. What the UI has forgotten is left out.
func (c *Client) stages(ctx context.Context, jobs []int) ([]*stage, error) {
	ids := map[int]bool{}
	for _, id := range jobs {
		var job struct{ StageIDs []int }
		if err := c.get(ctx, fmt.Sprintf("jobs/%d", id), nil, &job); err != nil && !errors.Is(err, errNotFound) {
			return nil, err
		}
		for _, id := range job.StageIDs {
			ids[id] = true
		}
	}
	var stages []*stage
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		// Unlike taskList, which is paged, this gives every task of every attempt.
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
	return stages, nil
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
