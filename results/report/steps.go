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
)

// findSteps marks where a repeatable figure changed, and where time moved to another level.
func (s *series) findSteps(runs []results.Summary) {
	mark := func(at int, format string, args ...any) {
		s.Steps[s.runs[at]] = append(s.Steps[s.runs[at]], fmt.Sprintf(format, args...))
	}
	walls := make([]float64, len(s.points))
	for i, now := range s.points {
		walls[i] = float64(max(now.Wall, 1))
		if i == 0 {
			continue
		}
		was := s.points[i-1]
		if was.Shape != now.Shape {
			mark(i, "the plan changed")
		}
		if was.Tasks != now.Tasks {
			mark(i, "tasks %d → %d", was.Tasks, now.Tasks)
		}
		if math.Abs(float64(now.ShuffledBytes-was.ShuffledBytes)) > leastSizeStep*float64(was.ShuffledBytes) {
			mark(i, "shuffled %s → %s", results.FormatBytes(was.ShuffledBytes), results.FormatBytes(now.ShuffledBytes))
		}
	}
	for _, step := range timeSteps(walls) {
		cause := ""
		if runs[s.runs[step.at]].Machine != runs[s.runs[step.at-1]].Machine {
			cause = ", on another machine"
		}
		mark(step.at, "time %s → %s%s", results.FormatDuration(time.Duration(step.from)), results.FormatDuration(time.Duration(step.to)), cause)
	}
}

type timeStep struct {
	at       int
	from, to float64
}

// timeSteps finds the points at which the values before and after differ significantly, and more than at any point nearby.
// Timings from different days are noisy, so one slow run is never a step.
func timeSteps(values []float64) []timeStep {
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
	var steps []timeStep
	for at := 1; at < len(values); at++ {
		from, to := around(at)
		if contrast[at] < slices.Max(contrast[from:to]) {
			continue
		}
		before := benchmath.NewSample(slices.Clone(values[from:at]), &benchmath.DefaultThresholds)
		after := benchmath.NewSample(slices.Clone(values[at:to]), &benchmath.DefaultThresholds)
		step := timeStep{at, results.Median(before.Values), results.Median(after.Values)}
		if math.Abs(step.to/step.from-1) >= leastTimeStep && benchmath.AssumeNothing.Compare(before, after).P <= falseStepRate/float64(len(values)) {
			steps = append(steps, step)
		}
	}
	return steps
}
