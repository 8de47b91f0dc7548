package results

import (
	"bytes"
	"runtime"
	"runtime/pprof"

	"github.com/google/pprof/profile"
)

// Profiler takes this process's CPU and allocation profiles over a span of time.
type Profiler struct {
	cpu          bytes.Buffer
	allocsBefore *profile.Profile
}

// StartProfiler begins the span. A process can have only one at a time.
func StartProfiler() (*Profiler, error) {
	before, err := allocations()
	if err != nil {
		return nil, err
	}
	p := &Profiler{allocsBefore: before}
	return p, pprof.StartCPUProfile(&p.cpu)
}

// Stop ends the span.
func (p *Profiler) Stop() (Profiles, error) {
	pprof.StopCPUProfile()
	after, err := allocations()
	if err != nil {
		return Profiles{}, err
	}
	during, err := ProfileDiff(p.allocsBefore, after)
	if err != nil {
		return Profiles{}, err
	}
	var alloc bytes.Buffer
	err = during.Write(&alloc)
	return Profiles{CPU: p.cpu.Bytes(), Alloc: alloc.Bytes()}, err
}

// allocations is everything allocated since the process began.
func allocations() (*profile.Profile, error) {
	runtime.GC() // the profile is only as recent as the last collection
	var data bytes.Buffer
	if err := pprof.Lookup("allocs").WriteTo(&data, 0); err != nil {
		return nil, err
	}
	return profile.Parse(&data)
}

// ProfileDiff subtracts before from after.
func ProfileDiff(before, after *profile.Profile) (*profile.Profile, error) {
	before = before.Copy()
	before.Scale(-1)
	return profile.Merge([]*profile.Profile{after, before})
}
