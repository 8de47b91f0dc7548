package ci

import (
	"math"
	"time"

	"github.com/aqebench/aqebench/results"
	"golang.org/x/perf/benchmath"
)

// falseAlarmRate bounds the chance that noise alone gives any significant result in a whole comparison.
const falseAlarmRate = 0.05

// metric is one of the things that a sample measures.
type metric struct {
	name string
	of   func(results.Sample) float64
	// floor is a growth too small to matter, whatever its share.
	floor float64
}

const (
	wallMetric  = "wall"
	cpuMetric   = "cpu"
	allocMetric = "alloc"
)

// CPU time hardly feels a busy neighbour, and wall time sees waiting and lost parallelism, so both are judged.
var metrics = []metric{
	{wallMetric, func(s results.Sample) float64 { return float64(s.Wall) }, float64(500 * time.Microsecond)},
	{cpuMetric, func(s results.Sample) float64 { return float64(s.CPU) }, float64(500 * time.Microsecond)},
	{allocMetric, func(s results.Sample) float64 { return float64(s.AllocBytes) }, 1 << 20},
}

func (m metric) sample(samples []results.Sample) *benchmath.Sample {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = m.of(s)
	}
	return benchmath.NewSample(values, &benchmath.DefaultThresholds)
}

// unpaired compares the medians of two sets of samples. It reports false where a side did not measure the metric.
func (m metric) unpaired(id string, before, after []results.Sample) (Timing, bool) {
	if len(before) == 0 || len(after) == 0 {
		return Timing{}, false
	}
	was, now := results.Median(m.sample(before).Values), results.Median(m.sample(after).Values)
	return Timing{
		Verdict: Unchanged, Case: id, Metric: m.name, Old: was, New: now, Change: now/was - 1, Samples: min(len(before), len(after)),
	}, was > 0 && now > 0
}

// paired compares samples taken in pairs by the ratio within each pair, which cancels whatever slowed the machine at that moment.
func (m metric) paired(id string, before, after []results.Sample, confidence float64) (Timing, bool) {
	timing, measured := m.unpaired(id, before, after)
	if !measured {
		return Timing{}, false
	}
	ratios := m.logRatios(before, after)
	sample := benchmath.NewSample(ratios, &benchmath.DefaultThresholds)
	timing.Change = math.Expm1(results.Median(ratios))
	timing.AtLeast = max(0, math.Expm1(benchmath.AssumeNothing.Summary(sample, confidence).Lo))
	return timing, true
}

func (m metric) logRatios(before, after []results.Sample) []float64 {
	ratios := make([]float64, len(before))
	for i := range before {
		ratios[i] = math.Log(max(m.of(after[i]), 1) / max(m.of(before[i]), 1))
	}
	return ratios
}

// exceeds reports whether a timing grew by a fraction, and by more than the metric's floor.
func (m metric) exceeds(t Timing, fraction float64) bool {
	return t.Change >= fraction && t.Change*t.Old >= m.floor
}

// compareRecorded compares timings that were not taken in turns. A difference is noted and never fails.
func compareRecorded(before, after *results.Run, leastEffect float64) []Timing {
	var timings []Timing
	for _, pair := range sharedCases(before, after) {
		was, now := pair[oldSide].Samples, pair[newSide].Samples
		for _, m := range metrics {
			timing, measured := m.unpaired(pair[newSide].ID(), was, now)
			if !measured {
				continue
			}
			if math.Abs(timing.Change) >= leastEffect && math.Abs(timing.New-timing.Old) >= m.floor &&
				benchmath.AssumeNothing.Compare(m.sample(was), m.sample(now)).P <= falseAlarmRate {
				timing.Verdict = Noted
			}
			timings = append(timings, timing)
		}
	}
	return timings
}

// geometricMeans averages the growth of each metric.
func geometricMeans(timings []Timing) map[string]float64 {
	means, counts := map[string]float64{}, map[string]float64{}
	for _, t := range timings {
		means[t.Metric] += math.Log1p(t.Change)
		counts[t.Metric]++
	}
	for name, sum := range means {
		means[name] = math.Expm1(sum / counts[name])
	}
	return means
}

// The indexes of a pair.
const (
	oldSide = 0
	newSide = 1
)

func sharedCases(before, after *results.Run) [][2]*results.Case {
	old := map[string]*results.Case{}
	for i := range before.Cases {
		old[before.Cases[i].ID()] = &before.Cases[i]
	}
	var pairs [][2]*results.Case
	for i := range after.Cases {
		if was := old[after.Cases[i].ID()]; was != nil {
			pairs = append(pairs, [2]*results.Case{was, &after.Cases[i]})
		}
	}
	return pairs
}
