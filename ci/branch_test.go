package ci

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/internal/replace"
	"github.com/aqebench/aqebench/results"
)

const resultsBranch = "aqebench-results"

// newRemote makes a bare copy of a repository.
func newRemote(t *testing.T, source string) string {
	remote := t.TempDir()
	git(t, remote, "clone", "-q", "--bare", source, ".")
	return remote
}

// runner is a CI job's shallow clone.
type runner struct {
	*Branch
	dir string
}

func newRunner(t *testing.T, remote, branch string) runner {
	dir := t.TempDir()
	git(t, dir, "clone", "-q", "--depth=1", "--branch", branch, "file://"+filepath.ToSlash(remote), ".")
	b, err := OpenBranch(t.Context(), dir, "origin", resultsBranch, DefaultStore(t.Context(), dir))
	require.NoError(t, err)
	return runner{b, dir}
}

// add stores a run with a profile.
func (r runner) add(t *testing.T, commit string, committed int64) *results.Run {
	run := joinRun(true)
	run.Commit, run.Committed = commit, time.Unix(committed, 0)
	require.NoError(t, r.store.Add(run, results.Profiles{}))
	require.NoError(t, replace.File(filepath.Join(run.Dir, results.CPUProfileFile), []byte(commit)))
	return run
}

// commitsWith lists the commits for which the results branch holds a file.
func commitsWith(t *testing.T, remote, name string) []string {
	var commits []string
	for file := range strings.FieldsSeq(git(t, remote, "ls-tree", "-r", "--name-only", resultsBranch)) {
		if filepath.Base(file) == name {
			commits = append(commits, strings.Split(file, "/")[0])
		}
	}
	return commits
}

func TestPushStartsTheBranchAndKeepsRecentProfiles(t *testing.T) {
	t.Parallel()
	remote := newRemote(t, newRepo(t))
	for i, commit := range []string{"c", "a", "b"} {
		r := newRunner(t, remote, "main")
		require.NoError(t, r.Push(t.Context(), r.add(t, commit, int64(i+1)), 2))
		assert.Empty(t, git(t, r.dir, "status", "--porcelain"))
	}
	assert.Equal(t, []string{"a", "b", "c"}, commitsWith(t, remote, results.RecordFile))
	assert.Equal(t, []string{"a", "b"}, commitsWith(t, remote, results.CPUProfileFile))
	assert.Equal(t, "1", git(t, remote, "rev-list", "--count", resultsBranch), "a dropped profile is in no commit")

	reader := newRunner(t, remote, "main")
	require.NoError(t, reader.Pull(t.Context()))
	run, err := reader.store.Latest("c", "fake")
	require.NoError(t, err)
	assert.Equal(t, "c", run.Commit)
}

func TestRacingPushesAllArrive(t *testing.T) {
	t.Parallel()
	remote := newRemote(t, newRepo(t))
	var pushes []func()
	for i := range 3 {
		r := newRunner(t, remote, "main")
		run := r.add(t, strconv.Itoa(i), 1)
		pushes = append(pushes, func() { assert.NoError(t, r.Push(t.Context(), run, 9)) })
	}
	// The hook holds each push open long enough for the others to start from the same state.
	installHook(t, remote, "sleep 0.3")
	var racers sync.WaitGroup
	for _, push := range pushes {
		racers.Go(push)
	}
	racers.Wait()
	assert.Equal(t, []string{"0", "1", "2"}, commitsWith(t, remote, results.RecordFile))
}

func installHook(t *testing.T, remote, script string) {
	require.NoError(t, os.MkdirAll(filepath.Join(remote, "hooks"), 0o777))
	require.NoError(t, os.WriteFile(filepath.Join(remote, "hooks", "pre-receive"), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
}

func TestRefusedPushKeepsTheRecord(t *testing.T) {
	t.Parallel()
	remote := newRemote(t, newRepo(t))
	installHook(t, remote, "echo read-only token >&2; exit 1")
	r := newRunner(t, remote, "main")
	run := r.add(t, "a", 1)
	err := r.Push(t.Context(), run, 9)
	assert.ErrorContains(t, err, "read-only token")
	assert.ErrorContains(t, err, run.Dir)
	assert.FileExists(t, filepath.Join(run.Dir, results.RecordFile))
}

func TestPushNeverRewritesAnotherBranch(t *testing.T) {
	t.Parallel()
	r := newRunner(t, newRemote(t, newRepo(t)), "main")
	r.name = "main"
	assert.ErrorContains(t, r.Push(t.Context(), r.add(t, "a", 1), 9), "not a results branch")
}

// pullRequest makes a remote whose branch "change" has a new suite file, and has fallen behind main.
func pullRequest(t *testing.T, source, suite string) (remote, base string) {
	base = git(t, source, "rev-parse", "HEAD")
	git(t, source, "checkout", "-q", "-b", "change")
	commitFile(t, source, suiteFile, suite)
	commitFile(t, source, "more", "of the change")
	git(t, source, "checkout", "-q", "main")
	commitFile(t, source, "later", "on main")
	return newRemote(t, source), base
}

func check(t *testing.T, remote string, exactOnly bool) *Comparison {
	t.Helper()
	r := newRunner(t, remote, "change")
	gate := newGate(t, r.dir)
	gate.ExactOnly = exactOnly
	c, err := gate.CheckPullRequest(t.Context(), r.Branch, "main", "fake")
	require.NoError(t, err)
	return c
}

func TestPullRequestInAShallowClone(t *testing.T) {
	t.Parallel()
	remote, base := pullRequest(t, newRepo(t), `{"NoSplit": true}`)
	c := check(t, remote, false)
	assert.Contains(t, c.Old, base[:10])
	assert.True(t, c.Interleaved)
	assert.False(t, c.Passed)

	// The branch exists, but lacks the base.
	r := newRunner(t, remote, "main")
	require.NoError(t, r.Push(t.Context(), r.add(t, "other", 1), 9))
	c = check(t, remote, true)
	assert.Equal(t, []string{"The merge base has no record, so it was run."}, c.Notes)
	assert.False(t, c.Passed)

	require.NoError(t, r.Push(t.Context(), r.add(t, base, 1), 9))
	c = check(t, remote, true)
	assert.NotEmpty(t, c.Runs[0].Dir, "the base was read, not run")
	assert.False(t, c.Passed)
}

func TestPullRequestThatAddsTheSuite(t *testing.T) {
	t.Parallel()
	source := newRepo(t)
	git(t, source, "rm", "-q", suiteFile)
	commitFile(t, source, "query.sql", "SELECT 1")
	remote, _ := pullRequest(t, source, "{}")
	c := check(t, remote, false)
	assert.True(t, c.Passed)
	assert.Contains(t, c.Markdown(), "nothing to compare with yet")
}

func TestRecordStandsInForABaseThatCannotRun(t *testing.T) {
	t.Parallel()
	source := newRepo(t)
	commitFile(t, source, suiteFile, "broken")
	remote, base := pullRequest(t, source, `{"NoSplit": true}`)
	r := newRunner(t, remote, "main")
	require.NoError(t, r.Push(t.Context(), r.add(t, base, 1), 9))
	c := check(t, remote, false)
	assert.False(t, c.Passed)
	assert.Contains(t, c.Notes[0], "its record was used")
}

func TestThisRepositoryUsesThePublishedWorkflow(t *testing.T) {
	published, err := os.ReadFile("aqebench.yml")
	require.NoError(t, err)
	used, err := os.ReadFile("../.github/workflows/aqebench.yml")
	require.NoError(t, err)
	assert.Equal(t, string(published), string(used))
}
