package sparklog

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/segmentio/encoding/json"

	"github.com/aqebench/aqebench/internal/sparkrun"
)

// listener follows an application from event to event.
type listener struct {
	app        Application
	visit      func(*Application, *sparkrun.Execution)
	events     int
	now        int64 // the latest time seen
	properties map[string]string
	cores      map[string]int // by executor
	slots      int
	running    map[int64]*execution
	stages     map[int]*stage
	task       taskEvent // reused, as most of a log is tasks
}

// execution is a SQL execution that has not ended.
type execution struct {
	sparkrun.Execution
	initial, latest *planInfo
	// properties are its first job's, and modified those that its session had changed.
	properties, modified map[string]string
	stages               []*stage
	// fromDriver keeps each value, because "partition data size" is posted once for each task.
	fromDriver map[int64][]int64
}

type stage struct {
	sparkrun.Stage
	owner *execution
	// totals adds up each SQL metric over the tasks that succeeded. A metric that only failed tasks touched is there as 0.
	totals  map[int64]int64
	counted map[int]bool // the partitions in totals
	started map[int64]sparkrun.Task
}

func newListener(visit func(*Application, *sparkrun.Execution)) *listener {
	return &listener{visit: visit, cores: map[string]int{}, running: map[int64]*execution{}, stages: map[int]*stage{}}
}

// eventName finds an event's kind without decoding it. Spark writes that field first; a tool that rewrote the log may not have.
func eventName(line []byte) (string, error) {
	if rest, ok := bytes.CutPrefix(line, []byte(`{"Event":"`)); ok {
		if name, _, ok := bytes.Cut(rest, []byte(`"`)); ok {
			return string(name), nil
		}
	}
	var event struct{ Event string }
	if err := json.Unmarshal(line, &event); err != nil {
		return "", err
	}
	if event.Event == "" {
		return "", errors.New("no Event field")
	}
	return event.Event, nil
}

func (l *listener) handle(line []byte) error {
	name, err := eventName(line)
	if err != nil {
		return err
	}
	l.events++
	switch name = strings.TrimPrefix(name[strings.LastIndexByte(name, '.')+1:], "SparkListener"); name {
	case "TaskStart", "TaskEnd":
		return l.onTask(line, name == "TaskEnd")
	case "JobStart":
		return l.onJob(line)
	case "SQLExecutionStart", "SQLAdaptiveExecutionUpdate", "DriverAccumUpdates", "SQLExecutionEnd":
		return l.onSQL(name, line)
	case "LogStart", "ApplicationStart", "ApplicationEnd", "EnvironmentUpdate", "ExecutorAdded", "ExecutorRemoved":
		return l.onApplication(name, line)
	}
	return nil
}

func (l *listener) onApplication(name string, line []byte) error {
	var event applicationEvent
	if err := json.Unmarshal(line, &event); err != nil {
		return err
	}
	l.now = max(l.now, event.Timestamp)
	switch name {
	case "LogStart":
		l.app.Version = event.Version
	case "ApplicationStart":
		l.app.Name, l.app.ID, l.app.Start = event.Name, event.ID, event.Timestamp
	case "ApplicationEnd":
		l.app.Ended = true
	case "EnvironmentUpdate":
		l.properties = event.Properties
	case "ExecutorAdded", "ExecutorRemoved":
		l.slots += max(event.Info.Cores, 0) - l.cores[event.Executor]
		l.cores[event.Executor] = max(event.Info.Cores, 0)
	}
	return nil
}

func (l *listener) onSQL(name string, line []byte) error {
	var event sqlEvent
	if err := json.Unmarshal(line, &event); err != nil {
		return err
	}
	l.now = max(l.now, event.Time)
	if name == "SQLExecutionStart" && event.Plan != nil {
		l.running[event.Execution] = &execution{
			Execution: sparkrun.Execution{ID: event.Execution, Description: event.Description, Start: event.Time},
			initial:   event.Plan, latest: event.Plan, modified: event.Settings, fromDriver: map[int64][]int64{},
		}
	}
	e := l.running[event.Execution]
	if e == nil {
		return nil
	}
	e.latest = cmp.Or(event.Plan, e.latest)
	for _, pair := range event.Updates {
		e.fromDriver[pair[0]] = append(e.fromDriver[pair[0]], max(pair[1], 0))
	}
	if name == "SQLExecutionEnd" {
		e.End, e.Ended, e.Failure = event.Time, true, sparkrun.FirstLine(event.Error)
		l.end(e)
	}
	return nil
}

func (l *listener) onJob(line []byte) error {
	var event jobEvent
	if err := json.Unmarshal(line, &event); err != nil {
		return err
	}
	id, err := strconv.ParseInt(event.Properties["spark.sql.execution.id"], 10, 64)
	e := l.running[id]
	if err != nil || e == nil {
		return nil //nolint:nilerr // a job outside SQL is no damage
	}
	if e.properties == nil {
		e.properties = event.Properties
	}
	e.Slots = max(e.Slots, l.slots)
	for _, info := range event.Stages {
		if l.stages[info.ID] == nil {
			s := &stage{Stage: sparkrun.Stage{ID: info.ID, Planned: max(info.Tasks, 0)}, owner: e}
			l.stages[info.ID], e.stages = s, append(e.stages, s)
		}
	}
	return nil
}

func (l *listener) onTask(line []byte, ended bool) error {
	event, spare := &l.task, l.task.Info.Accumulables
	clear(spare)
	*event = taskEvent{}
	event.Info.Accumulables = spare[:0]
	if err := json.Unmarshal(line, event); err != nil {
		return err
	}
	info := &event.Info
	l.now = max(l.now, info.Launch, info.Finish)
	s := l.stages[event.Stage]
	if s == nil {
		return nil
	}
	if s.started == nil {
		s.started, s.totals, s.counted = map[int64]sparkrun.Task{}, map[int64]int64{}, map[int]bool{}
	}
	s.owner.Slots = max(s.owner.Slots, l.slots)
	task := sparkrun.Task{Partition: info.Index, Executor: unique.Make(info.Executor).Value(), Launch: info.Launch, Outcome: sparkrun.Unfinished}
	if info.Partition != nil && *info.Partition >= 0 {
		task.Partition = *info.Partition
	}
	if !ended {
		s.started[info.ID] = task
		return nil
	}
	delete(s.started, info.ID)
	event.fill(&task)

	// A speculative copy or a rerun of the stage can succeed a second time.
	counts := task.Outcome == sparkrun.Succeeded && !s.counted[task.Partition]
	s.counted[task.Partition] = s.counted[task.Partition] || counts
	for _, metric := range info.Accumulables {
		if strings.HasPrefix(metric.Name, "internal.") {
			continue
		}
		if counts {
			s.totals[metric.ID] += int64(metric.Update)
		} else {
			s.totals[metric.ID] += 0
		}
		switch metric.Name {
		case sparkrun.RecordsRead, sparkrun.LocalBytes, sparkrun.RemoteBytes, sparkrun.LocalBlocks, sparkrun.RemoteBlocks, sparkrun.OutputRows:
			task.Metrics = append(task.Metrics, sparkrun.Metric{ID: metric.ID, Value: int64(metric.Update)})
		}
	}
	s.Attempts = append(s.Attempts, task)
	return nil
}

func (event *taskEvent) fill(task *sparkrun.Task) {
	m, reason := &event.Metrics, &event.Reason
	task.Duration, task.GCTime = max(event.Info.Finish-event.Info.Launch, 0), m.GCTime
	task.ShuffleBytesRead = m.ShuffleRead.Local + m.ShuffleRead.Remote
	task.RowsRead, task.BytesRead = m.ShuffleRead.Rows+m.Input.Rows, task.ShuffleBytesRead+m.Input.Bytes
	task.RowsWritten, task.BytesWritten = m.ShuffleWrite.Rows+m.Output.Rows, m.ShuffleWrite.Bytes+m.Output.Bytes
	task.MemorySpilled, task.DiskSpilled, task.PeakMemory = m.MemorySpilled, m.DiskSpilled, m.PeakMemory
	switch reason.Reason {
	case "Success":
		task.Outcome = sparkrun.Succeeded
	case "TaskKilled", "TaskCommitDenied", "Resubmitted":
		task.Outcome = sparkrun.Killed
	default:
		task.Outcome = sparkrun.Failed
		task.Failure = sparkrun.FirstLine(cmp.Or(reason.Class, reason.Reason) + ": " + cmp.Or(reason.Description, reason.Loss, reason.Message, "no detail"))
	}
}

// finish ends the executions that the log leaves running.
func (l *listener) finish() {
	for _, id := range slices.Sorted(maps.Keys(l.running)) {
		l.running[id].End = l.now
		l.end(l.running[id])
	}
}

func (l *listener) end(e *execution) {
	delete(l.running, e.ID)
	var ran []*stage
	for _, s := range e.stages {
		delete(l.stages, s.ID)
		for _, id := range slices.Sorted(maps.Keys(s.started)) {
			task := s.started[id]
			task.Duration = max(e.End-task.Launch, 0)
			s.Attempts = append(s.Attempts, task)
		}
		if len(s.Attempts) > 0 {
			ran = append(ran, s)
		}
	}
	if len(ran) == 0 {
		return
	}
	slices.SortFunc(ran, func(a, b *stage) int { return cmp.Compare(a.ID, b.ID) })
	for _, s := range ran {
		e.Stages = append(e.Stages, &s.Stage)
	}

	settings := map[string]string{}
	for _, layer := range []map[string]string{l.properties, e.properties, e.modified} {
		maps.Copy(settings, layer)
	}
	e.Settings = sparkrun.SQLSettings(settings)
	e.InitialPlan, e.FinalPlan = planText(e.initial), planText(e.latest)
	e.Root = newMeasurer(ran, e.fromDriver).measure(e.latest)
	l.visit(&l.app, &e.Execution)
}
