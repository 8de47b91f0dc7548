package ci

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/aqebench/aqebench/results"
)

// sampler is one side of the time gate.
type sampler interface {
	sample(ctx context.Context, id string) (results.Sample, error)
	// restart moves to a fresh process. A process can be lucky in its memory layout for as long as it lives.
	restart(ctx context.Context) error
}

// screening is cheap and lenient. Each round adds pairs for the cases still in it,
// and keeps those that have so far grown by a share of the least effect.
var screening = []struct {
	pairs int
	keep  float64
}{{2, 0.4}, {4, 0.6}, {6, 0.8}}

// Confirmation starts from no samples, and takes them in blocks, each in fresh processes.
const (
	pairsPerBlock = 8
	minBlocks     = 3
	maxBlocks     = 12
	// maxSuspects bounds the time that a slowdown of everything takes to confirm. The worst go first.
	maxSuspects = 8
)

// wallDeviations is how far wall time must stand out of its noise to make a suspect of a case whose CPU time has not grown.
// A busy neighbour moves wall time several times more than CPU time, and would have most cases measured again.
const wallDeviations = 2.5

// timeGate runs two sides in turns.
type timeGate struct {
	sides       [2]sampler
	leastEffect float64
	logf        func(format string, args ...any)

	confidence float64
	// noise is, for each metric that is measured, the standard deviation of the logarithm of a pair's ratio.
	noise map[string]float64
	// overall is each metric's growth over all cases in the first round. Later rounds would bias it,
	// since they correct only the cases that looked slower.
	overall map[string]float64
}

// trial is the pairs of one case.
type trial struct {
	id      string
	samples [2][]results.Sample
	// confirmed holds the regressions that fresh samples bore out.
	confirmed []Timing
	// unconfirmed marks a suspect that was not measured again, because worse ones had already failed the gate.
	unconfirmed bool
}

// run times the cases, which both sides have already run once.
func (g *timeGate) run(ctx context.Context, ids []string) ([]*trial, error) {
	// Bonferroni's correction: every metric of every case may be tested after every block.
	g.confidence = 1 - falseAlarmRate/float64(len(ids)*len(metrics)*(maxBlocks-minBlocks+1))
	trials := make([]*trial, len(ids))
	for i, id := range ids {
		trials[i] = &trial{id: id}
	}
	suspects := slices.Clone(trials)
	for i, round := range screening {
		g.logf("timing %d of %d cases, %d pairs each", len(suspects), len(trials), round.pairs)
		if err := g.measure(ctx, suspects, round.pairs); err != nil {
			return nil, err
		}
		if i == 0 {
			var timings []Timing
			for _, t := range trials {
				timings = append(timings, g.timings(t)...)
			}
			g.noise, g.overall = noiseOf(trials), geometricMeans(timings)
		}
		suspects = slices.DeleteFunc(suspects, func(t *trial) bool { return g.growth(t) < round.keep*g.leastEffect })
		if len(suspects) == 0 {
			break
		}
	}
	slices.SortStableFunc(suspects, func(a, b *trial) int { return cmp.Compare(g.growth(b), g.growth(a)) })
	failed := false
	for group := range slices.Chunk(suspects, maxSuspects) {
		if failed {
			for _, t := range group {
				t.unconfirmed = true
			}
			continue
		}
		if err := g.confirm(ctx, slices.Clone(group)); err != nil {
			return nil, err
		}
		failed = slices.ContainsFunc(group, func(t *trial) bool { return len(t.confirmed) > 0 })
	}
	return trials, nil
}

// confirm measures suspects anew, until each is significantly slower or no longer looks it.
func (g *timeGate) confirm(ctx context.Context, suspects []*trial) error {
	for _, t := range suspects {
		t.samples = [2][]results.Sample{}
	}
	for block := 1; block <= maxBlocks && len(suspects) > 0; block++ {
		g.logf("measuring %d suspects again in fresh processes", len(suspects))
		for _, side := range g.sides {
			if err := side.restart(ctx); err != nil {
				return err
			}
			for _, t := range suspects {
				if _, err := side.sample(ctx, t.id); err != nil { // warms up
					return err
				}
			}
		}
		if err := g.measure(ctx, suspects, pairsPerBlock); err != nil {
			return err
		}
		// What a suspect must show to stay rises with the evidence, to nearly the least effect.
		keep := g.leastEffect * min(0.3*float64(block), 0.9)
		suspects = slices.DeleteFunc(suspects, func(t *trial) bool {
			if block >= minBlocks {
				t.confirmed = g.regressions(t)
			}
			return len(t.confirmed) > 0 || g.growth(t) < keep
		})
	}
	return nil
}

// measure adds pairs to each trial. The side that goes first alternates, since it warms the caches for the other.
func (g *timeGate) measure(ctx context.Context, trials []*trial, pairs int) error {
	for pair := range pairs {
		for _, t := range trials {
			for _, side := range [2]int{pair % 2, 1 - pair%2} {
				sample, err := g.sides[side].sample(ctx, t.id)
				if err != nil {
					return err
				}
				t.samples[side] = append(t.samples[side], sample)
			}
		}
	}
	return nil
}

// noiseOf estimates each metric's noise from how the first two pairs of each case disagree, which no real change adds to.
func noiseOf(trials []*trial) map[string]float64 {
	noise := map[string]float64{}
	for _, m := range metrics {
		var gaps []float64
		for _, t := range trials {
			if m.of(t.samples[oldSide][0]) > 0 {
				ratios := m.logRatios(t.samples[oldSide], t.samples[newSide])
				gaps = append(gaps, ratios[0]-ratios[1])
			}
		}
		if len(gaps) > 0 {
			noise[m.name] = results.Deviation(gaps)
		}
	}
	return noise
}

// growth is the greatest change among a trial's metrics, or 0.
func (g *timeGate) growth(t *trial) float64 {
	worst := 0.0
	for _, m := range metrics {
		least := 0.0
		if _, hasCPU := g.noise[cpuMetric]; hasCPU && m.name == wallMetric {
			least = math.Expm1(wallDeviations * g.noise[wallMetric] / math.Sqrt(float64(len(t.samples[oldSide]))))
		}
		if timing, ok := m.paired(t.id, t.samples[oldSide], t.samples[newSide], g.confidence); ok && m.exceeds(timing, least) {
			worst = max(worst, timing.Change)
		}
	}
	return worst
}

func (g *timeGate) regressions(t *trial) []Timing {
	var found []Timing
	for _, m := range metrics {
		timing, ok := m.paired(t.id, t.samples[oldSide], t.samples[newSide], g.confidence)
		if ok && timing.AtLeast > 0 && m.exceeds(timing, g.leastEffect) {
			timing.Verdict = Failed
			found = append(found, timing)
		}
	}
	return found
}

// timings gives every metric of a finished trial.
func (g *timeGate) timings(t *trial) []Timing {
	timings := slices.Clone(t.confirmed)
	for _, m := range metrics {
		timing, ok := m.paired(t.id, t.samples[oldSide], t.samples[newSide], g.confidence)
		if !ok || slices.ContainsFunc(t.confirmed, func(c Timing) bool { return c.Metric == m.name }) {
			continue
		}
		if t.unconfirmed && m.exceeds(timing, g.leastEffect) {
			timing.Verdict = Noted
		}
		timings = append(timings, timing)
	}
	return timings
}
