// Package ci is the regression gate, and the logic of the workflow that runs it.
//
// The exact gate compares what every run repeats: answers, plans, decisions, counts and sizes.
// The time gate runs two revisions in turns, each in a worker process, and fails only on a slowdown
// that fresh processes and fresh samples confirm. The results branch keeps a record of every commit.
package ci

import (
	"slices"

	"github.com/aqebench/aqebench/results"
)

// Verdict says what a difference means for the gate.
type Verdict string

// The verdicts.
const (
	// Failed fails the gate.
	Failed Verdict = "failed"
	// Accepted would have failed, had the baseline not been updated for it.
	Accepted Verdict = "accepted"
	// Noted is a difference that is only listed.
	Noted Verdict = "noted"
	// Unchanged is a timing with no evidence of a difference.
	Unchanged Verdict = "unchanged"
)

// Comparison is the result of both gates.
type Comparison struct {
	Old    string `json:"old"`
	New    string `json:"new"`
	Passed bool   `json:"passed"`
	// Cases is how many both sides have.
	Cases int `json:"cases"`
	// Margin and LeastEffect are the limits that were applied, as fractions.
	Margin      float64  `json:"margin"`
	LeastEffect float64  `json:"least_effect"`
	Changes     []Change `json:"changes"`
	// Interleaved is set when the timings were taken in turns. Only then can they fail the gate.
	Interleaved bool     `json:"interleaved"`
	Timings     []Timing `json:"timings"`
	// Overall is, by metric, the geometric mean of the cases' growth, as a fraction. It never fails the gate.
	Overall map[string]float64 `json:"overall,omitempty"`
	// Noise is, by metric, the standard deviation of the ratio within an interleaved pair, as a fraction.
	Noise map[string]float64 `json:"noise,omitempty"`
	// GrewCPU and GrewAlloc are the functions that grew in the cases that regressed. Share is of the old side's total.
	GrewCPU   []results.HotFunction `json:"grew_cpu,omitempty"`
	GrewAlloc []results.HotFunction `json:"grew_alloc,omitempty"`
	Notes     []string              `json:"notes,omitempty"`

	// Runs holds the sides that are whole runs, old first, for a report.
	Runs []*results.Run `json:"-"`
}

// Change is a difference that the exact gate found.
type Change struct {
	Verdict Verdict `json:"verdict"`
	Case    string  `json:"case"`
	Stage   string  `json:"stage,omitempty"`
	Rule    string  `json:"rule,omitempty"`
	What    string  `json:"what"`

	// isCount marks a change in a count or a size.
	isCount bool
}

// Timing compares one metric of one case.
type Timing struct {
	Verdict Verdict `json:"verdict"`
	Case    string  `json:"case"`
	Metric  string  `json:"metric"`
	// Old and New are medians, in nanoseconds or bytes.
	Old float64 `json:"old"`
	New float64 `json:"new"`
	// Change is the growth as a fraction; of interleaved timings, the median over the pairs.
	Change float64 `json:"change"`
	// AtLeast is the low end of Change's confidence interval, for a regression.
	AtLeast float64 `json:"at_least,omitempty"`
	Samples int     `json:"samples"`
}

func (c *Comparison) slower() bool {
	return slices.ContainsFunc(c.Timings, func(t Timing) bool { return t.Verdict == Failed })
}

func (c *Comparison) acceptChanges(accepted func(Change) bool) {
	for i, change := range c.Changes {
		if change.Verdict == Failed && accepted(change) {
			c.Changes[i].Verdict = Accepted
		}
	}
}

func (c *Comparison) acceptTimings() {
	for i, timing := range c.Timings {
		if timing.Verdict == Failed {
			c.Timings[i].Verdict = Accepted
		}
	}
}
