// Package inspect explains a Spark event log: what adaptive execution did to each query, where time was lost,
// and why a skewed join was not split or a small side not broadcast.
//
// A log does not say why a rule declined, so the rules' conditions are tested again, in Spark's order and with the same arithmetic.
// Where the log lacks a number, the finding says what was inferred and which rerun would measure it.
package inspect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aqebench/aqebench/internal/sparklog"
	"github.com/aqebench/aqebench/internal/sparkrun"
	"github.com/aqebench/aqebench/results"
)

// Report is what a log shows.
type Report struct {
	Application *sparklog.Application `json:"application"`
	// Findings are ranked by time lost.
	Findings []Finding `json:"findings"`
	Queries  []Query   `json:"queries"`
}

// Query is one SQL execution.
type Query struct {
	ExecutionID int64 `json:"execution_id"`
	// Status is completed, failed or unfinished.
	Status      string             `json:"status"`
	Failure     string             `json:"failure,omitempty"`
	Description string             `json:"description"`
	WallMillis  int64              `json:"wall_ms"`
	Tasks       int                `json:"tasks"`
	Settings    map[string]string  `json:"settings"`
	InitialPlan string             `json:"initial_plan"`
	FinalPlan   string             `json:"final_plan"`
	Decisions   []results.Decision `json:"decisions"`

	stages []results.Stage
}

// Kind is the sort of thing that a finding is about.
type Kind string

// The kinds of finding.
const (
	UnsplitJoin    Kind = "unsplit_join"
	UnswitchedJoin Kind = "unswitched_join"
	Straggler      Kind = "straggler"
	TinyTasks      Kind = "tiny_tasks"
	FailedTasks    Kind = "failed_tasks"
	Setting        Kind = "setting"
)

// Finding is something that cost time, with why and what to change.
type Finding struct {
	ExecutionID int64 `json:"execution_id"`
	Kind        Kind  `json:"kind"`
	// Cause names the first of Reasons. Each reason by itself is enough to cause the finding.
	Cause   string   `json:"cause"`
	Summary string   `json:"summary"`
	Reasons []string `json:"reasons"`
	// Settings together remove every reason that a setting can. Remedy is a hint or rewrite.
	Settings map[string]string `json:"settings"`
	Remedy   string            `json:"remedy,omitempty"`
	// LostMillis estimates how much sooner the query could have ended.
	LostMillis int64 `json:"time_lost_ms"`
	// Inferred lists what the log does not state. Rerun holds the settings under which Spark would log it.
	Inferred []string          `json:"inferred,omitempty"`
	Rerun    map[string]string `json:"rerun,omitempty"`
	// StageID is the stage's number in Spark's UI.
	StageID *int       `json:"stage_id,omitempty"`
	Task    *TaskFacts `json:"task,omitempty"`
}

// TaskFacts describes the task that a finding is about.
type TaskFacts struct {
	Partition     int   `json:"partition"`
	Finished      bool  `json:"finished"`
	Millis        int64 `json:"duration_ms"`
	MedianMillis  int64 `json:"median_duration_ms"`
	BytesRead     int64 `json:"bytes_read"`
	RowsRead      int64 `json:"rows_read"`
	MemorySpilled int64 `json:"memory_bytes_spilled"`
	DiskSpilled   int64 `json:"disk_bytes_spilled"`
	PeakMemory    int64 `json:"peak_memory_bytes"`
	GCMillis      int64 `json:"gc_ms"`
}

// reason is one obstacle and what removes it.
type reason struct {
	cause, text string
	settings    map[string]string
	remedy      string
	inferred    string
}

func (f *Finding) add(reasons ...reason) {
	for _, r := range reasons {
		f.Cause, f.Remedy = cmp.Or(f.Cause, r.cause), cmp.Or(f.Remedy, r.remedy)
		f.Reasons = append(f.Reasons, r.text)
		maps.Copy(f.Settings, r.settings)
		if r.inferred != "" && !slices.Contains(f.Inferred, r.inferred) {
			f.Inferred = append(f.Inferred, r.inferred)
		}
	}
}

// Log inspects the event log at path. With keepTasks the report can become a run record, at the cost of memory for each task.
func Log(ctx context.Context, path string, keepTasks bool) (*Report, error) {
	report := &Report{Findings: []Finding{}, Queries: []Query{}}
	app, err := sparklog.Read(ctx, path, func(app *sparklog.Application, e *sparkrun.Execution) {
		record := e.Record()
		a := newAnalysis(app.Version, e)
		a.run()
		query := Query{
			ExecutionID: e.ID, Status: status(e), Failure: e.Failure, Description: e.Description, WallMillis: e.Wall().Milliseconds(),
			Tasks: record.Figures().Tasks, Settings: e.Settings, InitialPlan: e.InitialPlan, FinalPlan: e.FinalPlan,
			Decisions: append([]results.Decision{}, slices.Concat(record.Decisions, a.declined)...),
		}
		if keepTasks {
			query.stages = record.Stages
		}
		report.Queries, report.Findings = append(report.Queries, query), append(report.Findings, a.findings...)
	})
	if err != nil {
		return nil, err
	}
	report.Application = app
	slices.SortStableFunc(report.Queries, func(a, b Query) int { return cmp.Compare(a.ExecutionID, b.ExecutionID) })
	slices.SortStableFunc(report.Findings, func(a, b Finding) int { return cmp.Compare(b.LostMillis, a.LostMillis) })
	return report, nil
}

func status(e *sparkrun.Execution) string {
	switch {
	case !e.Ended:
		return "unfinished"
	case e.Failure != "":
		return "failed"
	}
	return "completed"
}

// Run returns the log as a run record. Queries are numbered in their order, so that two runs of one job compare.
func (r *Report) Run() *results.Run {
	run := &results.Run{
		Format: results.FormatVersion, Suite: r.Application.Name, Engine: sparkrun.Engine, EngineVersion: r.Application.Version,
		Started: time.UnixMilli(r.Application.Start).UTC(),
	}
	for i, q := range r.Queries {
		wall := sparkrun.Millis(q.WallMillis)
		run.Cases = append(run.Cases, results.Case{
			Name:    fmt.Sprintf("query %d", i+1),
			Samples: []results.Sample{{Wall: wall}},
			Query: results.Query{
				SQL: q.Description, Settings: q.Settings, InitialPlan: q.InitialPlan, FinalPlan: q.FinalPlan,
				Stages: q.stages, Decisions: q.Decisions, Wall: wall,
			},
		})
	}
	return run
}
