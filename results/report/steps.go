package report

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/aqebench/aqebench/results"
	"golang.org/x/perf/benchmath"
)

const (
	// window is how many runs on each side of a commit decide whether time stepped there.
	window = 12
	// leastTimeStep and leastSizeStep are the smallest changes that are marked, as fractions.
	leastTimeStep = 0.10
	leastSizeStep = 0.01
	// falseStepRate bounds the chance that a series of pure noise gets a mark.
	falseStepRate = 0.1
	// leastDeviations is the smallest step in time, in standard deviations of the series' noise.
	// Among a hundred series, significance alone would mark some by chance.
	leastDeviations = 2
	// plausible is the share of a step's contrast from which a neighbouring run may be its true place.
	plausible = 0.7
)

// markSteps marks where a repeatable figure changed, and where time moved to another level.
// A commit usually moves many cases, so a step in time goes to the run nearby at which most series step.
func markSteps(all []*series, runs []results.Summary) {
	found, votes := make([][]timeStep, len(all)), make([]int, len(runs))
	for i, s := range all {
		s.markChanges()
		walls := make([]float64, len(s.points))
		for at, point := range s.points {
			walls[at] = float64(max(point.Wall, 1))
		}
		found[i] = timeSteps(walls)
		for _, step := range found[i] {
			votes[s.runs[step.at]]++
		}
	}
	for i, s := range all {
		for _, step := range found[i] {
			at := step.at
			for _, near := range step.plausible {
				if votes[s.runs[near]] > votes[s.runs[at]] {
					at = near
				}
			}
			cause := ""
			if runs[s.runs[at]].Machine != runs[s.runs[at-1]].Machine {
				cause = ", on another machine"
			}
			s.mark(at, "time %s → %s%s", results.FormatDuration(time.Duration(step.from)), results.FormatDuration(time.Duration(step.to)), cause)
		}
	}
}

func (s *series) mark(at int, format string, args ...any) {
	s.Steps[s.runs[at]] = append(s.Steps[s.runs[at]], fmt.Sprintf(format, args...))
}

func (s *series) markChanges() {
	for i := 1; i < len(s.points); i++ {
		was, now := s.points[i-1], s.points[i]
		if was.Shape != now.Shape {
			s.mark(i, "the plan changed")
		}
		if was.Tasks != now.Tasks {
			s.mark(i, "tasks %d → %d", was.Tasks, now.Tasks)
		}
		if math.Abs(float64(now.ShuffledBytes-was.ShuffledBytes)) > leastSizeStep*float64(was.ShuffledBytes) {
			s.mark(i, "shuffled %s → %s", results.FormatBytes(was.ShuffledBytes), results.FormatBytes(now.ShuffledBytes))
		}
	}
}

type timeStep struct {
	at       int
	from, to float64
	// plausible holds the places that fit nearly as well.
	plausible []int
}

// timeSteps finds the points at which the values before and after differ significantly, and more than at any point nearby.
// Timings from different days are noisy, so one slow run is never a step.
func timeSteps(values []float64) []timeStep {
	if len(values) < 2 {
		return nil
	}
	logSums := make([]float64, len(values)+1)
	for i, value := range values {
		logSums[i+1] = logSums[i] + math.Log(value)
	}
	around := func(at int) (from, to int) { return max(at-window, 0), min(at+window, len(values)) }
	contrast := make([]float64, len(values))
	for at := 1; at < len(values); at++ {
		from, to := around(at)
		before, after := float64(at-from), float64(to-at)
		shift := (logSums[to]-logSums[at])/after - (logSums[at]-logSums[from])/before
		contrast[at] = math.Abs(shift) * math.Sqrt(before*after/(before+after))
	}
	gaps := make([]float64, len(values)-1)
	for i := range gaps {
		gaps[i] = math.Log(values[i+1] / values[i])
	}
	least := max(math.Log1p(leastTimeStep), leastDeviations*results.Deviation(gaps))
	var steps []timeStep
	for at := 1; at < len(values); at++ {
		from, to := around(at)
		if contrast[at] < slices.Max(contrast[from:to]) {
			continue
		}
		before := benchmath.NewSample(slices.Clone(values[from:at]), &benchmath.DefaultThresholds)
		after := benchmath.NewSample(slices.Clone(values[at:to]), &benchmath.DefaultThresholds)
		step := timeStep{at: at, from: results.Median(before.Values), to: results.Median(after.Values)}
		if math.Abs(math.Log(step.to/step.from)) < least || benchmath.AssumeNothing.Compare(before, after).P > falseStepRate/float64(len(values)) {
			continue
		}
		for near := from; near < to; near++ {
			if contrast[near] >= plausible*contrast[at] {
				step.plausible = append(step.plausible, near)
			}
		}
		steps = append(steps, step)
	}
	return steps
}
