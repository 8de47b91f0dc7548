package inspect

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/internal/sparkrun"
	"github.com/aqebench/aqebench/results"
)

type operator = sparkrun.Operator

// analysis looks into one execution.
type analysis struct {
	*sparkrun.Execution
	// release is Spark's major version times 100 plus its minor one.
	release  int
	settings *conf.Settings
	adaptive bool
	// operators holds the final plan with each node after its inputs.
	operators []*operator
	parents   map[*operator]*operator
	tasks     map[*sparkrun.Stage][]sparkrun.Task
	// explained marks the stages whose longest task has a finding.
	explained map[*sparkrun.Stage]bool

	findings []Finding
	declined []results.Decision
}

func newAnalysis(version string, e *sparkrun.Execution) *analysis {
	a := &analysis{
		Execution: e, release: 401, settings: conf.Defaults(),
		parents: map[*operator]*operator{}, tasks: map[*sparkrun.Stage][]sparkrun.Task{}, explained: map[*sparkrun.Stage]bool{},
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil {
		a.release = major*100 + minor
	}
	if a.release < 302 {
		a.set(conf.Adaptive.Key, "false")
	}
	for _, known := range conf.Describe() {
		if value, ok := e.Settings[known.Key]; ok {
			a.set(known.Key, value)
		}
	}
	for _, stage := range e.Stages {
		a.tasks[stage] = stage.Tasks()
	}
	a.collect(e.Root)
	return a
}

// set leaves the default in force for a value that is redacted, or that only another vendor's Spark accepts.
func (a *analysis) set(key, value string) {
	if changed, err := a.settings.With(key, value); err == nil {
		a.settings = changed
	}
}

func (a *analysis) collect(op *operator) {
	a.adaptive = a.adaptive || op.Name == "AdaptiveSparkPlan"
	for _, child := range slices.Concat(op.Children, op.Subqueries) {
		if _, seen := a.parents[child]; !seen {
			a.parents[child] = op
			a.collect(child)
		}
	}
	a.operators = append(a.operators, op)
}

func (a *analysis) run() {
	for _, op := range a.operators {
		if isShuffledJoin(op) {
			a.checkSkew(op)
			a.checkBroadcast(op)
		}
	}
	a.checkStages()
	a.checkSettings()
}

func (a *analysis) newFinding(kind Kind, stage *sparkrun.Stage, format string, args ...any) Finding {
	f := Finding{ExecutionID: a.ID, Kind: kind, Summary: fmt.Sprintf(format, args...), Settings: map[string]string{}}
	if stage != nil {
		id := stage.ID
		f.StageID = &id
	}
	return f
}

// report keeps a finding. One that rests on inference gets the rerun that measures each reducer.
func (a *analysis) report(f Finding) {
	if len(f.Inferred) > 0 {
		f.Rerun = map[string]string{conf.Coalesce.Key: "false", conf.SkewJoin.Key: "false"}
		if a.settings.StartingPartitions() != conf.ShufflePartitions.Get(a.settings) {
			f.Rerun[conf.ShufflePartitions.Key] = fmt.Sprint(a.settings.StartingPartitions())
		}
	}
	a.findings = append(a.findings, f)
}

// decline notes in the query's decisions why a rule did not fire.
func (a *analysis) decline(rule string, f Finding) {
	a.declined = append(a.declined, results.Decision{
		Rule: rule, Reason: f.Summary + ": " + strings.Join(f.Reasons, "; "), Flip: f.Settings, Remedy: f.Remedy,
	})
}

// blame makes a finding about task index of stage, which lost the time by which it outlasted the median of the others.
func (a *analysis) blame(f *Finding, stage *sparkrun.Stage, index int) {
	tasks := a.tasks[stage]
	task, usual := tasks[index], medianOfOthers(column(tasks, func(t *sparkrun.Task) int64 { return t.Duration }), index)
	f.LostMillis = max(task.Duration-usual, 0)
	f.Task = &TaskFacts{
		Partition: task.Partition, Finished: task.Outcome == sparkrun.Succeeded, Millis: task.Duration, MedianMillis: usual,
		BytesRead: task.BytesRead, RowsRead: task.RowsRead,
		MemorySpilled: task.MemorySpilled, DiskSpilled: task.DiskSpilled, PeakMemory: task.PeakMemory, GCMillis: task.GCTime,
	}
	a.explained[stage] = true
}

// adaptiveOff is the reason for whatever a plan without AQE left undone.
func (a *analysis) adaptiveOff() reason {
	if a.settings.AdaptiveEnabled() {
		return reason{cause: "aqe_not_applied", text: "AQE is on, but Spark did not apply it to this query, as happens in streaming"}
	}
	key := conf.Adaptive.Key
	if conf.Adaptive.Get(a.settings) {
		key = conf.DatabricksAdaptive.Key
	}
	return reason{cause: "aqe_off", text: "adaptive execution is switched off", settings: setting(key, "true")}
}

// since qualifies advice to use a setting that this log's Spark does not have yet.
func (a *analysis) since(release int) string {
	if a.release >= release {
		return ""
	}
	return fmt.Sprintf(" (the setting needs Spark %d.%d)", release/100, release%100)
}

func isShuffledJoin(op *operator) bool {
	return (op.Name == "SortMergeJoin" || op.Name == "ShuffledHashJoin") && len(op.Children) == 2
}

func joinType(join *operator) plan.JoinType {
	for trait := range strings.FieldsSeq(join.Label()) {
		if t, ok := plan.JoinTypeNamed(trait); ok {
			return t
		}
	}
	return plan.Inner
}

var sideNames = [2]string{"left", "right"}

func setting(key, value string) map[string]string { return map[string]string{key: value} }

func size(bytes int64) string { return conf.FormatSize(float64(bytes)) }

// roundDown returns the greatest power of two that is at most n, and at least 1.
func roundDown(n int64) int64 { return 1 << (bits.Len64(uint64(max(n, 1))) - 1) }

func column(tasks []sparkrun.Task, value func(*sparkrun.Task) int64) []int64 {
	values := make([]int64, len(tasks))
	for i := range tasks {
		values[i] = value(&tasks[i])
	}
	return values
}

func largest(values []int64) int { return slices.Index(values, slices.Max(values)) }

func medianOfOthers(values []int64, index int) int64 {
	if len(values) < 2 {
		return 0
	}
	return partition.Median(slices.Delete(slices.Clone(values), index, index+1))
}
