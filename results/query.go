package results

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Query is what one execution of one query did.
type Query struct {
	SQL string `json:"sql"`
	// Settings holds those that differ from their defaults.
	Settings map[string]string `json:"settings,omitempty"`
	// InitialPlan and FinalPlan are trees in Spark's notation. They are equal when AQE is off.
	InitialPlan string `json:"initial_plan"`
	FinalPlan   string `json:"final_plan"`
	// Stages lists the final plan's stages in pre-order, then those of subqueries, then those that a re-plan dropped.
	Stages    []Stage    `json:"stages"`
	Decisions []Decision `json:"decisions,omitempty"`
	// Steps holds each re-plan that changed the plan, when they were asked for.
	Steps []Step `json:"steps,omitempty"`
	// Wall covers the whole execution; Planning and Replanning are parts of it.
	Wall       time.Duration `json:"wall_ns,omitempty"`
	Planning   time.Duration `json:"planning_ns,omitempty"`
	Replanning time.Duration `json:"replanning_ns,omitempty"`
}

// FiredRules names the rules that fired, each once, in the order in which they first did.
func (q *Query) FiredRules() []string {
	var rules []string
	for _, decision := range q.Decisions {
		if decision.Fired && !slices.Contains(rules, decision.Rule) {
			rules = append(rules, decision.Rule)
		}
	}
	return rules
}

// Stage returns a stage of the final plan, or the zero Stage if there is none of that name.
func (q *Query) Stage(ref StageRef) Stage {
	if at := slices.IndexFunc(q.Stages, func(s Stage) bool { return s.StageRef == ref && !s.Dropped }); at >= 0 {
		return q.Stages[at]
	}
	return Stage{}
}

// withoutTimings returns a copy of q that holds only what another execution can repeat.
func (q Query) withoutTimings() Query {
	q.Wall, q.Planning, q.Replanning = 0, 0, 0
	q.Stages = slices.DeleteFunc(slices.Clone(q.Stages), func(s Stage) bool { return s.Dropped })
	for i := range q.Stages {
		tasks := slices.Clone(q.Stages[i].Tasks)
		for t := range tasks {
			tasks[t].Start, tasks[t].Duration, tasks[t].Fastest, tasks[t].Slot, tasks[t].BytesSpilled = 0, 0, 0, 0, 0
		}
		q.Stages[i].Tasks = tasks
	}
	return q
}

// StageKind says what a stage produces.
type StageKind string

// The kinds of stage.
const (
	ShuffleStage   StageKind = "shuffle"
	BroadcastStage StageKind = "broadcast"
	CacheStage     StageKind = "cache"
	ResultStage    StageKind = "result"
)

// StageRef names a stage. Subquery is 0 for the main query; each subquery numbers its stages from 0.
type StageRef struct {
	Subquery int `json:"subquery,omitempty"`
	ID       int `json:"id"`
}

// String is "stage 2", or "subquery 1 stage 2".
func (r StageRef) String() string {
	if r.Subquery == 0 {
		return fmt.Sprintf("stage %d", r.ID)
	}
	return fmt.Sprintf("subquery %d stage %d", r.Subquery, r.ID)
}

// Compare orders the main query's stages first, and each query's by id.
func (r StageRef) Compare(other StageRef) int {
	return cmp.Or(cmp.Compare(r.Subquery, other.Subquery), cmp.Compare(r.ID, other.ID))
}

// Stage is a part of a plan that ran to its end before anything above it started.
type Stage struct {
	StageRef
	Kind StageKind `json:"kind"`
	// Inputs are the stages whose output this one reads, the results of its subqueries included.
	Inputs []StageRef `json:"inputs,omitempty"`
	// Reused marks a stage that shares another's output, and so has no tasks.
	Reused bool `json:"reused,omitempty"`
	// Dropped marks a stage that is not in the final plan. Its figures are not repeatable.
	Dropped bool `json:"dropped,omitempty"`
	// Rows and DataSize are the stage's output, in uncompressed Spark rows.
	Rows     int64    `json:"rows"`
	DataSize int64    `json:"data_size"`
	Shuffle  *Shuffle `json:"shuffle,omitempty"`
	// PlannedTasks is how many tasks the stage would have had without any adaptive read.
	PlannedTasks int    `json:"planned_tasks"`
	Tasks        []Task `json:"tasks,omitempty"`
}

// Shuffle is a shuffle stage's output, and how the stage above reads it.
type Shuffle struct {
	// Partitioning is Spark's name: hashpartitioning, rangepartitioning, RoundRobinPartitioning or SinglePartition.
	Partitioning string `json:"partitioning"`
	MapTasks     int    `json:"map_tasks"`
	// BytesByPartition holds the sizes that the rules see: framed, compressed and rounded as Spark's are.
	BytesByPartition []int64 `json:"bytes_by_partition"`
	// Read has one entry for each reading task, or is nil when each task reads one partition.
	Read []BlockRange `json:"read"`
	// BytesByRead is the size of each entry of Read.
	BytesByRead []int64 `json:"bytes_by_read,omitempty"`
	// Written is the size of the whole shuffle. It is set by real Spark, which gives no Read and seldom BytesByPartition.
	Written int64 `json:"written,omitempty"`
}

// BlockRange is one task's share of a shuffle: first reducer, end reducer, first map, end map. Ends are exclusive.
type BlockRange [4]int

// Task is one partition's work in a stage. Start counts from the start of the query.
type Task struct {
	Start    time.Duration `json:"start_ns,omitempty"`
	Duration time.Duration `json:"duration_ns,omitempty"`
	// Fastest is the least Duration that the same task had in any execution of its case, where there were several.
	Fastest      time.Duration `json:"fastest_ns,omitempty"`
	Slot         int           `json:"slot,omitempty"`
	RowsRead     int64         `json:"rows_read,omitempty"`
	BytesRead    int64         `json:"bytes_read,omitempty"`
	RowsWritten  int64         `json:"rows_written,omitempty"`
	BytesWritten int64         `json:"bytes_written,omitempty"`
	BytesSpilled int64         `json:"bytes_spilled,omitempty"`
}

// cost is how long the task takes when nothing interrupts it, as far as that is known.
func (t Task) cost() time.Duration { return cmp.Or(t.Fastest, t.Duration) }

// NoteFastest takes the times of the tasks that another execution of the query also ran.
// One pause of the machine would otherwise pass for a straggler.
func (q *Query) NoteFastest(other *Query) {
	sameWork := func(a, b Task) bool { return a.RowsRead == b.RowsRead && a.RowsWritten == b.RowsWritten }
	for _, stage := range q.Stages {
		again := other.Stage(stage.StageRef).Tasks
		if !slices.EqualFunc(stage.Tasks, again, sameWork) {
			continue
		}
		for i, task := range again {
			stage.Tasks[i].Fastest = min(stage.Tasks[i].cost(), task.cost())
		}
	}
}

// Decision is one rule's verdict on one part of a plan.
type Decision struct {
	Rule  string `json:"rule"`
	Fired bool   `json:"fired"`
	// Stages are those whose measurements the rule looked at.
	Stages []StageRef `json:"stages,omitempty"`
	// Reason is a sentence with the numbers that decided.
	Reason string `json:"reason"`
	// Flip holds settings that together would reverse the decision.
	Flip map[string]string `json:"flip,omitempty"`
	// Remedy is a hint or rewrite, for where no setting helps.
	Remedy string `json:"remedy,omitempty"`
	// Thresholds are the partition sizes, by name, that the rule compared against.
	Thresholds map[string]int64 `json:"thresholds,omitempty"`
}

// Step is a re-plan.
type Step struct {
	After   StageRef `json:"after"`
	Adopted bool     `json:"adopted"`
	Plan    string   `json:"plan"`
}
