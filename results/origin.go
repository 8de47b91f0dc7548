package results

import (
	"context"
	"fmt"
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
	if run.SetCommit(ctx, ".", "HEAD") == nil {
		// As for git describe, untracked files do not count: results and reports are among them.
		changes, err := exec.CommandContext(ctx, "git", "--no-optional-locks", "status", "--porcelain", "--untracked-files=no").Output()
		run.Dirty = err != nil || len(changes) > 0
	}
	return run
}

// LocalEngine is Run.Engine for the engine in this module.
const LocalEngine = "local"

// SetCommit records that the run is of a revision of the repository that holds dir, with no change on top.
func (r *Run) SetCommit(ctx context.Context, dir, revision string) error {
	out, err := exec.CommandContext(ctx, "git", "-C", dir, "log", "-1", "--no-show-signature", "--format=%H%n%cI%n%s", revision, "--").Output()
	if err != nil {
		return fmt.Errorf("reading commit %s: %w", revision, err)
	}
	commit, rest, _ := strings.Cut(string(out), "\n")
	committed, subject, _ := strings.Cut(rest, "\n")
	r.Commit, r.Subject, r.Dirty = commit, strings.TrimSpace(subject), false
	r.Committed, err = time.Parse(time.RFC3339, committed)
	return err
}
