package ci

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/internal/replace"
	"github.com/aqebench/aqebench/results"
)

// TestMain lets the test binary stand in for "aqebench record --serve".
func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != "record" {
		// The developer's own git settings stay out of the tests.
		_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
		os.Exit(m.Run())
	}
	flags := flag.NewFlagSet("record", flag.ExitOnError)
	flags.Bool("serve", false, "")
	flags.String("data-root", "", "")
	path := flags.String("suite", "", "")
	_ = flags.Parse(os.Args[2:])
	var suite fakeSuite
	content, err := os.ReadFile(cmp.Or(*path, suiteFile)) // it stands in for the built-in suite too
	if err = errors.Join(err, json.Unmarshal(content, &suite)); err == nil {
		err = Serve(context.Background(), os.Stdin, os.Stdout, suite)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bad suite:", err)
		os.Exit(1)
	}
}

// fakeSuite is a join whose suite file says how it behaves.
type fakeSuite struct {
	NoSplit bool
	Slow    bool
}

func (s fakeSuite) Record(context.Context) (*results.Run, error) { return joinRun(!s.NoSplit), nil }

// Sample reports long times, so that the gate has profiled enough after a few.
func (s fakeSuite) Sample(context.Context, string) (results.Sample, error) {
	if s.Slow {
		wasteTime()
		return results.Sample{Wall: 300 * time.Millisecond}, nil
	}
	return results.Sample{Wall: 200 * time.Millisecond}, nil
}

var wasted uint64

//go:noinline
func wasteTime() {
	for i := range uint64(5_000_000) {
		wasted = wasted*31 + i
	}
}

// joinRun is a run of one join with a hot partition, which is split or not.
func joinRun(split bool) *results.Run {
	shuffle := &results.Shuffle{Partitioning: "hashpartitioning", BytesByPartition: []int64{90000, 10000}}
	decision := results.Decision{Rule: "OptimizeSkewedJoin", Stages: []results.StageRef{{ID: 0}}, Reason: "it is switched off"}
	plan, tasks := "SortMergeJoin [k#1], [k#2], Inner", 2
	if split {
		shuffle.BytesByRead, decision.Fired = []int64{30000, 30000, 30000, 10000}, true
		plan, tasks = "SortMergeJoin(skew=true) [k#1], [k#2], Inner", 4
	}
	return &results.Run{Format: results.FormatVersion, Suite: "fake", Engine: results.LocalEngine, Started: time.Now(), Cases: []results.Case{{
		Name: "hot", Variant: results.AQEOn, Answer: results.Answer{Rows: 1, Digest: "aa"},
		Query: results.Query{FinalPlan: plan, Decisions: []results.Decision{decision}, Stages: []results.Stage{
			{StageRef: results.StageRef{ID: 1}, Kind: results.ResultStage, Tasks: make([]results.Task, tasks)},
			{StageRef: results.StageRef{ID: 0}, Kind: results.ShuffleStage, Tasks: make([]results.Task, 20), Shuffle: shuffle},
		}},
	}}}
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	command.Dir = dir
	out, err := command.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

// commitFile writes a file, commits everything and returns the commit.
func commitFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	require.NoError(t, replace.File(filepath.Join(dir, name), []byte(content)))
	git(t, dir, "add", "-A")
	git(t, dir, "commit", "-q", "--allow-empty", "-m", "Change "+name)
	return git(t, dir, "rev-parse", "HEAD")
}

const suiteFile = "bench/suite.json"

// newRepo makes a user's repository with one commit.
func newRepo(t *testing.T) string {
	dir := t.TempDir()
	git(t, dir, "init", "-q", "-b", "main")
	commitFile(t, dir, suiteFile, "{}")
	return dir
}

func newGate(t *testing.T, dir string) *Gate {
	self, err := os.Executable()
	require.NoError(t, err)
	return &Gate{
		Dir: dir, Executable: self, Suite: suiteFile, Baseline: DefaultBaseline,
		Margin: DefaultMargin, LeastEffect: DefaultLeastEffect, Log: io.Discard,
	}
}
