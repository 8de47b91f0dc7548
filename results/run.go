// Package results defines the run record: what ran, on what, and what adaptive execution made of it.
// The local engine, a Spark server and a Spark event log all produce the same record,
// so storing, comparing and drawing are written once. The package holds no engine code.
package results

import (
	"slices"
	"time"

	"github.com/aqebench/aqebench/results/plantext"
)

// FormatVersion is the version of the record that this release writes.
const FormatVersion = 1

// Run is one benchmark run.
type Run struct {
	Format  int       `json:"format"`
	Suite   string    `json:"suite"`
	Engine  string    `json:"engine"`
	Commit  string    `json:"commit,omitempty"`
	Dirty   bool      `json:"dirty,omitempty"`
	Started time.Time `json:"started"`
	Machine Machine   `json:"machine"`
	// Subject and Committed are the commit's first line and its time, which orders a history.
	Subject   string    `json:"subject,omitempty"`
	Committed time.Time `json:"committed,omitzero"`
	// EngineVersion is the release of the engine that ran the queries, where it is known.
	EngineVersion string `json:"engine_version,omitempty"`
	// HotCPU and HotAlloc summarise the profiles, and outlive them. Write fills them in.
	HotCPU   []HotFunction `json:"hot_cpu,omitempty"`
	HotAlloc []HotFunction `json:"hot_alloc,omitempty"`
	Cases    []Case        `json:"cases"`

	// Dir is the folder that the run was read from.
	Dir string `json:"-"`
}

// Machine describes where a run's timings were taken.
type Machine struct {
	OS        string `json:"os"`
	Arch      string `json:"arch"`
	CPU       string `json:"cpu"`
	Cores     int    `json:"cores"`
	Threads   int    `json:"threads"`
	GoVersion string `json:"go_version"`
}

// Case is one query under one variant of the settings. Name and Variant identify it across runs.
type Case struct {
	Name    string   `json:"name"`
	Variant string   `json:"variant"`
	Answer  Answer   `json:"answer"`
	Samples []Sample `json:"samples,omitempty"`
	Query   Query    `json:"query"`
	// OtherOutcomes holds what further executions did, where that differed from Query. Spark's stages race, so its outcomes vary.
	OtherOutcomes []Query `json:"other_outcomes,omitempty"`
	// HotCPU summarises the CPU samples whose query label is Name. Write fills it in.
	HotCPU []HotFunction `json:"hot_cpu,omitempty"`
}

// The variants that switch adaptive execution on and off.
const (
	AQEOn  = "aqe=on"
	AQEOff = "aqe=off"
)

// WithoutPrefix and a rule's name make the variant that switches only that rule off.
const WithoutPrefix = "without="

// ID identifies the case across runs.
func (c *Case) ID() string { return CaseID(c.Name, c.Variant) }

// CaseID is a case's name and variant in one string.
func CaseID(name, variant string) string {
	if variant == "" {
		return name
	}
	return name + "/" + variant
}

// Observe notes one execution. The first becomes Query; a later one is kept, without its timings, if its outcome is new.
func (c *Case) Observe(q Query) {
	if c.Query.FinalPlan == "" {
		c.Query = q
		return
	}
	same := func(seen Query) bool {
		return plantext.Shape(seen.FinalPlan) == plantext.Shape(q.FinalPlan) && seen.Figures().Tasks == q.Figures().Tasks
	}
	if !slices.ContainsFunc(c.Outcomes(), same) {
		c.OtherOutcomes = append(c.OtherOutcomes, q.withoutTimings())
	}
}

// Outcomes returns Query and then OtherOutcomes.
func (c *Case) Outcomes() []Query { return append([]Query{c.Query}, c.OtherOutcomes...) }

// MedianWall is the median of the samples, or the time of the recorded execution when there are none.
func (c *Case) MedianWall() time.Duration {
	if len(c.Samples) == 0 {
		return c.Query.Wall
	}
	walls := make([]time.Duration, len(c.Samples))
	for i, sample := range c.Samples {
		walls[i] = sample.Wall
	}
	return Median(walls)
}

// Answer identifies a query's rows without holding them.
type Answer struct {
	Rows   int64  `json:"rows"`
	Digest string `json:"digest"`
}

// Sample is one timed execution.
type Sample struct {
	Wall time.Duration `json:"wall_ns"`
	// CPU is the process's user and system time. It and AllocBytes are zero when another process did the work.
	CPU        time.Duration `json:"cpu_ns,omitempty"`
	AllocBytes int64         `json:"alloc_bytes,omitempty"`
}
