package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/pprof/profile"
)

// The pprof labels that say which case a CPU sample belongs to: its Name and its Variant.
const (
	QueryLabel   = "query"
	VariantLabel = "variant"
)

const (
	hotPerRun  = 20
	hotPerCase = 6
)

// preemption is the runtime's frame on top of a goroutine that was interrupted, to which the sample belongs.
const preemption = "runtime.asyncPreempt"

// HotFunction is a function's part of a profile, in the profile's unit: nanoseconds of CPU, or bytes allocated.
type HotFunction struct {
	Name string `json:"name"`
	// Flat was spent in the function itself, and Cumulative in it and what it called.
	Flat       int64 `json:"flat"`
	Cumulative int64 `json:"cum"`
	// Share is Flat's part of the total, from 0 to 1.
	Share float32 `json:"share"`
}

// HotFunctions lists the functions of a CPU or allocation profile, by falling Flat.
// With a case, it counts only the samples that carry the case's labels.
func HotFunctions(p *profile.Profile, c *Case) []HotFunction {
	column := slices.IndexFunc(p.SampleType, func(t *profile.ValueType) bool { return t.Type == "cpu" || t.Type == "alloc_space" })
	if column < 0 {
		return nil
	}
	byName := map[string]HotFunction{}
	onStack := map[string]bool{}
	var total int64
	for _, sample := range p.Sample {
		if c != nil && !c.owns(sample) {
			continue
		}
		value := sample.Value[column]
		total += value
		clear(onStack)
		for _, location := range sample.Location {
			for _, line := range location.Line {
				if line.Function == nil || onStack[line.Function.Name] || strings.HasPrefix(line.Function.Name, preemption) {
					continue
				}
				f := byName[line.Function.Name]
				f.Name = line.Function.Name
				f.Cumulative += value
				if len(onStack) == 0 {
					f.Flat += value
				}
				byName[f.Name], onStack[f.Name] = f, true
			}
		}
	}
	hot := slices.SortedFunc(maps.Values(byName), func(a, b HotFunction) int {
		return cmp.Or(cmp.Compare(b.Flat, a.Flat), cmp.Compare(a.Name, b.Name))
	})
	for i := range hot {
		hot[i].Share = float32(hot[i].Flat) / float32(max(total, 1))
	}
	return hot
}

func (c *Case) owns(sample *profile.Sample) bool {
	return sample.HasLabel(QueryLabel, c.Name) && (sample.Label[VariantLabel] == nil || sample.HasLabel(VariantLabel, c.Variant))
}

// noteHotFunctions fills in the hot functions of the run and its cases.
func (r *Run) noteHotFunctions(profiles Profiles) error {
	if len(profiles.CPU) > 0 {
		p, err := profile.ParseData(profiles.CPU)
		if err != nil {
			return fmt.Errorf("reading the CPU profile: %w", err)
		}
		r.HotCPU = hottest(HotFunctions(p, nil), hotPerRun)
		for i := range r.Cases {
			r.Cases[i].HotCPU = hottest(HotFunctions(p, &r.Cases[i]), hotPerCase)
		}
	}
	if len(profiles.Alloc) > 0 {
		p, err := profile.ParseData(profiles.Alloc)
		if err != nil {
			return fmt.Errorf("reading the allocation profile: %w", err)
		}
		r.HotAlloc = hottest(HotFunctions(p, nil), hotPerRun)
	}
	return nil
}

func hottest(sorted []HotFunction, n int) []HotFunction {
	return slices.DeleteFunc(sorted[:min(n, len(sorted))], func(f HotFunction) bool { return f.Flat <= 0 })
}
