package results

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWritersOfOneCommitDoNotCollide(t *testing.T) {
	store := Store{Dir: filepath.Join(t.TempDir(), "odd [name]")}
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() { assert.NoError(t, store.Add(sampleRun("abc"), Profiles{})) })
	}
	writers.Wait()
	dirs, err := store.Folders()
	require.NoError(t, err)
	history, problems := History(dirs)
	assert.Len(t, history, 8)
	assert.Empty(t, problems)
}

func TestLatestSkipsDirtyRunsAndOtherSuites(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	clean, dirty, other := sampleRun("abc"), sampleRun("abc"), sampleRun("abc")
	dirty.Dirty, dirty.Started = true, clean.Started.Add(time.Hour)
	other.Suite, other.Started = "other", dirty.Started
	for _, run := range []*Run{clean, dirty, other} {
		require.NoError(t, store.Add(run, Profiles{}))
	}
	found, err := store.Latest("abc", "s")
	require.NoError(t, err)
	assert.Equal(t, clean, found)

	found, err = store.Latest("def", "s")
	require.NoError(t, err)
	assert.Nil(t, found)
}

func TestHistoryOpensAroundBadRecords(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	var runs []*Run
	for i, commit := range []string{"z-first", "damaged", "newer", "summary-only", "a-bad-summary"} {
		run := sampleRun(commit)
		run.Committed = run.Started.Add(time.Duration(i) * time.Hour)
		require.NoError(t, store.Add(run, Profiles{}))
		runs = append(runs, run)
	}
	damaged, newer := filepath.Join(runs[1].Dir, RecordFile), filepath.Join(runs[2].Dir, RecordFile)
	require.NoError(t, os.Truncate(damaged, 40))
	require.NoError(t, os.WriteFile(newer, []byte(`{"format": 2}`), 0o666))
	require.NoError(t, os.Remove(filepath.Join(runs[3].Dir, RecordFile)))
	require.NoError(t, os.Truncate(filepath.Join(runs[4].Dir, SummaryFile), 5))

	dirs, err := store.Folders()
	require.NoError(t, err)
	history, problems := History(dirs)
	assert.Equal(t, []Summary{runs[0].Summary(), runs[3].Summary(), runs[4].Summary()}, history)
	require.Len(t, problems, 2)
	assert.ErrorContains(t, problems[0], damaged)
	assert.ErrorContains(t, problems[1], newer)
}
