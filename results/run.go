// Package results defines the run record: what ran, on what, and what adaptive execution made of it.
// The local engine, a Spark server and a Spark event log all produce the same record,
// so storing, comparing and drawing are written once. The package holds no engine code.
package results

import "time"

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
	Cases   []Case    `json:"cases"`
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
}

// Answer identifies a query's rows without holding them.
type Answer struct {
	Rows   int64  `json:"rows"`
	Digest string `json:"digest"`
}

// Sample is one timed execution.
type Sample struct {
	Wall       time.Duration `json:"wall_ns"`
	AllocBytes int64         `json:"alloc_bytes,omitempty"`
}
