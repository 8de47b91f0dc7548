package ci

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/aqebench/aqebench/results"
	"github.com/google/pprof/profile"
)

const (
	// profiledTime is how much CPU time each side spends under the profiler, which takes 100 samples a second.
	profiledTime = 4 * time.Second
	// profiledCases keeps the profile to the worst cases, in which the growth is the largest share.
	profiledCases = 3
	grownShown    = 5
	leastGrowth   = 0.005
)

// outsideStd matches the functions of modules, whose paths begin with a domain.
// The others' samples count for their caller: that a join copies more says more than that memmove grew.
var outsideStd = regexp.MustCompile(`^main\.|^[\w-]+\.[\w.-]+/`)

// explain runs the worst of the regressed cases under both sides' profilers, equally often, and notes the functions that grew.
func (c *Comparison) explain(ctx context.Context, workers [2]*worker) error {
	var trials []*trial
	grew := map[string]bool{}
	for _, t := range c.Timings {
		if t.Verdict != Failed {
			continue
		}
		listed := slices.ContainsFunc(trials, func(listed *trial) bool { return listed.id == t.Case })
		if !listed && (len(trials) < profiledCases || !grew[t.Metric]) {
			trials = append(trials, &trial{id: t.Case})
		}
		grew[t.Metric] = true
	}
	var profiles [2]results.Profiles
	for _, w := range workers {
		if _, err := w.call(ctx, request{Op: opStartProfiles}); err != nil {
			return err
		}
	}
	gate := timeGate{sides: [2]sampler{workers[oldSide], workers[newSide]}}
	for spent := time.Duration(0); spent < profiledTime; {
		if err := gate.measure(ctx, trials, 2); err != nil {
			return err
		}
		spent = 0
		for _, t := range trials {
			for _, sample := range t.samples[oldSide] {
				spent += cmp.Or(sample.CPU, sample.Wall)
			}
		}
	}
	for side, w := range workers {
		answer, err := w.call(ctx, request{Op: opStopProfiles})
		if err != nil {
			return err
		}
		profiles[side] = answer.Profiles
	}
	var err error
	if grew[wallMetric] || grew[cpuMetric] {
		if c.GrewCPU, err = grownFunctions(profiles[oldSide].CPU, profiles[newSide].CPU); err != nil {
			return err
		}
	}
	if grew[allocMetric] {
		c.GrewAlloc, err = grownFunctions(profiles[oldSide].Alloc, profiles[newSide].Alloc)
	}
	return err
}

// grownFunctions lists the top of the difference between two profiles of the same work.
func grownFunctions(before, after []byte) ([]results.HotFunction, error) {
	var profiles [2]*profile.Profile
	for side, data := range [2][]byte{before, after} {
		p, err := profile.ParseData(data)
		if err != nil {
			return nil, err
		}
		p.FilterSamplesByName(nil, nil, nil, outsideStd)
		profiles[side] = p
	}
	var total int64
	for _, f := range results.HotFunctions(profiles[oldSide], nil) {
		total += f.Flat
	}
	diff, err := results.ProfileDiff(profiles[oldSide], profiles[newSide])
	if err != nil {
		return nil, err
	}
	var grown []results.HotFunction
	for _, f := range results.HotFunctions(diff, nil) {
		f.Share = float32(f.Flat) / float32(max(total, 1))
		if f.Share >= leastGrowth && len(grown) < grownShown {
			grown = append(grown, f)
		}
	}
	return grown, nil
}
