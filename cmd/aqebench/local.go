package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/spf13/cobra"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/internal/backend"
)

// unaccountedMemory is the least room left beside --memory-limit for plans, batches in flight and the runtime.
const unaccountedMemory = 64 << 20

func (f *engineFlags) openLocal(cmd *cobra.Command) (backend.Engine, error) {
	if f.threads < 0 {
		return nil, usageErrorf("--threads is %d; it must be at least 1", f.threads)
	}
	// A command opens many sessions, and each would repeat the same warnings.
	var warned sync.Map
	local := backend.Local{Preset: f.preset, Threads: f.threads, Warn: func(warning string) {
		if _, again := warned.LoadOrStore(warning, true); !again {
			fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
		}
	}}
	if f.memoryLimit != "" {
		var err error
		if local.MemoryLimit, err = conf.ParseSize(f.memoryLimit); err != nil || local.MemoryLimit <= 0 {
			return nil, usageErrorf("--memory-limit %s: give a size above 0, as in 512MB or 2GB", f.memoryLimit)
		}
	}
	// The collector would otherwise let garbage grow as large as what operators hold.
	limit := cmp.Or(local.MemoryLimit, memory.DefaultLimit())
	debug.SetMemoryLimit(limit + max(limit/4, unaccountedMemory))
	return local, nil
}
