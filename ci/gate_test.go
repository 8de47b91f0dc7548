package ci

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/aqebench/aqebench/results"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func compare(t *testing.T, gate *Gate, before, after string) *Comparison {
	t.Helper()
	c, err := gate.Compare(t.Context(), before, after)
	require.NoError(t, err)
	return c
}

func TestRevisionPassesAgainstItself(t *testing.T) {
	t.Parallel()
	dir := newRepo(t)
	c := compare(t, newGate(t, dir), "HEAD", "main")
	assert.True(t, c.Passed && c.Interleaved)
	assert.Empty(t, c.Changes)
	assert.Equal(t, git(t, dir, "rev-parse", "HEAD"), c.Runs[0].Commit)
	assert.Empty(t, git(t, dir, "status", "--porcelain"))
}

func TestIntendedChangeIsAcceptedByCommittingTheBaseline(t *testing.T) {
	t.Parallel()
	dir := newRepo(t)
	base := git(t, dir, "rev-parse", "HEAD")
	gate, accepting := newGate(t, dir), newGate(t, dir)
	accepting.Accept = true
	compare(t, accepting, DefaultBaseline, "")
	assert.Empty(t, compare(t, gate, DefaultBaseline, "").Changes, "a baseline survives being written and read")

	commitFile(t, dir, suiteFile, `{"NoSplit": true}`)
	assert.False(t, compare(t, gate, DefaultBaseline, "").Passed)
	c := compare(t, gate, base, "HEAD")
	assert.False(t, c.Passed, "the committed baseline is stale")
	assert.Regexp(t, `hot/aqe=on +\| stage 0 \| OptimizeSkewedJoin \| no longer fires`, c.Table())

	compare(t, accepting, base, "HEAD")
	assert.False(t, compare(t, gate, base, "HEAD").Passed, "the new baseline is not committed yet")
	commitFile(t, dir, "note", "accepted")
	assert.True(t, compare(t, gate, base, "HEAD").Passed)
	assert.True(t, compare(t, gate, DefaultBaseline, "").Passed)
}

func TestAForgottenSuiteLeavesTheBaselineAlone(t *testing.T) {
	t.Parallel()
	gate := newGate(t, newRepo(t))
	gate.Accept = true
	compare(t, gate, DefaultBaseline, "")
	mine, err := readBaseline(gate.path(DefaultBaseline))
	require.NoError(t, err)
	mine.Suite = "shop"
	require.NoError(t, mine.write(gate.path(DefaultBaseline)))

	gate.Suite = ""
	_, err = gate.Compare(t.Context(), DefaultBaseline, "")
	require.ErrorContains(t, err, `holds the suite "shop"`)
	kept, err := readBaseline(gate.path(DefaultBaseline))
	require.NoError(t, err)
	assert.Equal(t, "shop", kept.Suite)
}

func TestSlowdownNamesTheFunctionAndCanBeAccepted(t *testing.T) {
	dir := newRepo(t)
	base, gate := git(t, dir, "rev-parse", "HEAD"), newGate(t, dir)
	commitFile(t, dir, suiteFile, `{"Slow": true}`)
	c := compare(t, gate, base, "HEAD")
	assert.False(t, c.Passed)
	require.NotEmpty(t, c.GrewCPU)
	assert.Equal(t, "ci.wasteTime", c.GrewCPU[0].ShortName())
	assert.Contains(t, c.Markdown(), "| hot/aqe=on | wall | 200 ms | 300 ms | +50.0% (at least +50.0%) | 24 |")

	gate.Accept = true
	compare(t, gate, base, "HEAD")
	commitFile(t, dir, "note", "accepted")
	gate.Accept = false
	assert.True(t, compare(t, gate, base, "HEAD").Passed)
}

func TestRecordedTimingsNeverFail(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, wall := range map[string]time.Duration{"old": time.Second, "new": 3 * time.Second} {
		run := joinRun(true)
		for i := range time.Duration(6) {
			run.Cases[0].Samples = append(run.Cases[0].Samples, results.Sample{Wall: wall + i})
		}
		require.NoError(t, results.Write(filepath.Join(dir, name), run, results.Profiles{}))
	}
	c := compare(t, newGate(t, dir), "old", "new")
	assert.True(t, c.Passed)
	assert.Contains(t, c.Table(), "+200.0%")
}

func TestErrorsNameTheirCause(t *testing.T) {
	t.Parallel()
	dir := newRepo(t)
	commitFile(t, dir, "run/run.json", "{")
	commitFile(t, dir, suiteFile, "not a suite")
	gate := newGate(t, dir)
	for before, cause := range map[string]string{
		DefaultBaseline: "--accept writes a new baseline",
		"nowhere":       "nowhere is not a run folder", "run": "run.json: the record is damaged", "HEAD": "stopped: bad suite",
	} {
		_, err := gate.Compare(t.Context(), before, "HEAD~1")
		assert.ErrorContains(t, err, cause)
	}
	gate.Suite = ""
	_, err := gate.Compare(t.Context(), "HEAD~1", "HEAD")
	assert.ErrorContains(t, err, "--suite FILE")
}

func TestOwnSourceIsBuiltAtItsRevision(t *testing.T) {
	t.Parallel()
	dir := newRepo(t)
	commitFile(t, dir, "go.mod", "module example.com/engine\n")
	commit := commitFile(t, dir, "cmd/aqebench/main.go", `package main; func main() { print("committed") }`)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "cmd/aqebench/main.go"), []byte("broken"), 0o666))
	s := &side{commit: commit}
	require.NoError(t, newGate(t, dir).prepare(t.Context(), s, true, t.TempDir()))
	out, err := exec.Command(s.worker.argv[0]).CombinedOutput()
	require.NoError(t, err)
	assert.Equal(t, "committed", string(out))
}
