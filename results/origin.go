package results

import (
	"context"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/klauspost/cpuid/v2"
)

// NewRun starts a record on this machine, under the commit that the working directory has checked out.
// Outside a git repository the commit is empty. Threads of 0 means every core.
func NewRun(ctx context.Context, suite, engine string, threads int) *Run {
	if threads == 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	run := &Run{
		Format: FormatVersion, Suite: suite, Engine: engine, Started: time.Now().UTC(),
		Machine: Machine{
			OS: runtime.GOOS, Arch: runtime.GOARCH, CPU: cpuid.CPU.BrandName,
			Cores: runtime.NumCPU(), Threads: threads, GoVersion: runtime.Version(),
		},
	}
	if build, ok := debug.ReadBuildInfo(); ok && engine == LocalEngine {
		run.EngineVersion = build.Main.Version
	}
	run.noteCommit(ctx)
	return run
}

// LocalEngine is Run.Engine for the engine in this module.
const LocalEngine = "local"

func (r *Run) noteCommit(ctx context.Context) {
	head, err := exec.CommandContext(ctx, "git", "log", "-1", "--no-show-signature", "--format=%H%n%cI%n%s").Output()
	fields := strings.SplitN(string(head), "\n", 3)
	if err != nil || len(fields) < 3 {
		return
	}
	r.Commit, r.Subject = fields[0], strings.TrimSpace(fields[2])
	r.Committed, _ = time.Parse(time.RFC3339, fields[1]) // git's strict ISO format always parses
	// As for git describe, untracked files do not count: results and reports are among them.
	changes, err := exec.CommandContext(ctx, "git", "status", "--porcelain", "--untracked-files=no").Output()
	r.Dirty = err != nil || len(changes) > 0
}
