package bench

import (
	"bytes"
	"errors"
	"runtime"
	"runtime/metrics"
	"runtime/pprof"

	"github.com/google/pprof/profile"

	"github.com/aqebench/aqebench/results"
)

// profiled calls work and returns its profiles, even if it fails.
func profiled(work func() error) (results.Profiles, error) {
	before, err := allocationProfile()
	if err != nil {
		return results.Profiles{}, err
	}
	var cpu bytes.Buffer
	if err := pprof.StartCPUProfile(&cpu); err != nil {
		return results.Profiles{}, err
	}
	failure := work()
	pprof.StopCPUProfile()
	alloc, err := allocationsSince(before)
	return results.Profiles{CPU: cpu.Bytes(), Alloc: alloc}, errors.Join(failure, err)
}

func allocationProfile() (*profile.Profile, error) {
	runtime.GC() // The profile is as of the last collection.
	var encoded bytes.Buffer
	if err := pprof.Lookup("allocs").WriteTo(&encoded, 0); err != nil {
		return nil, err
	}
	return profile.Parse(&encoded)
}

// allocationsSince leaves out what came before the run, such as generating its data.
func allocationsSince(before *profile.Profile) ([]byte, error) {
	after, err := allocationProfile()
	if err != nil {
		return nil, err
	}
	before.Scale(-1)
	difference, err := profile.Merge([]*profile.Profile{after, before})
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	err = difference.Write(&encoded)
	return encoded.Bytes(), err
}

func allocatedBytes() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
