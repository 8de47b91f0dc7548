package tablefile

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/require"
)

func TestRowsSurviveSeveralRowGroups(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.parquet")
	w, err := Create(path, []Column{
		{Name: "i", Kind: Int}, {Name: "m", Kind: Money, Dictionary: true}, {Name: "d", Kind: Date}, {Name: "s", Kind: String, Nullable: true},
	})
	require.NoError(t, err)
	const rows = 2*groupRows + 5
	for row := range int64(rows) {
		w.Number(row)
		w.Number(-150)
		w.Number(18321)
		if row%2 == 1 {
			w.Null()
		} else {
			Text(w, strconv.FormatInt(row, 10))
		}
		require.NoError(t, w.EndRow())
	}
	require.NoError(t, w.Close())

	f, err := os.Open(path)
	require.NoError(t, err)
	table, err := pqarrow.ReadTable(t.Context(), f, nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	require.NoError(t, err)
	require.EqualValues(t, rows, table.NumRows())
	reader := array.NewTableReader(table, rows)
	require.True(t, reader.Next())
	last, err := reader.RecordBatch().NewSlice(rows-2, rows).MarshalJSON()
	require.NoError(t, err)
	require.JSONEq(t, `[{"i":245763,"m":"-1.5","d":"2020-02-29","s":null},{"i":245764,"m":"-1.5","d":"2020-02-29","s":"245764"}]`, string(last))
}

func writing(name, content string) func(string) error {
	return func(dir string) error { return os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666) }
}

func TestEnsureWritesOnceAndReplacesWhole(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	require.NoError(t, Ensure(dir, "one", writing("a", "1")))
	require.NoError(t, Ensure(dir, "one", func(string) error { return errors.New("written again") }))
	require.NoError(t, Ensure(dir, "two", writing("b", "2")))
	require.NoFileExists(t, filepath.Join(dir, "a"))
	require.True(t, Holds(dir, "two"))
	require.False(t, Holds(dir, "one"))
}

func TestAFailedWriteLeavesWhatWasThere(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "data")
	require.NoError(t, Ensure(dir, "one", writing("a", "1")))
	failure := errors.New("disk full")
	require.ErrorIs(t, Ensure(dir, "two", func(staging string) error {
		require.NoError(t, writing("b", "half")(staging))
		require.True(t, Holds(dir, "one"), "a kill at this moment must lose nothing")
		return failure
	}), failure)
	require.True(t, Holds(dir, "one"))
	entries, err := os.ReadDir(parent)
	require.NoError(t, err)
	require.Len(t, entries, 1)
}

func TestDamagedDataIsWrittenAgain(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, Ensure(dir, "one", writing("a", "whole")))
	require.NoError(t, os.Truncate(filepath.Join(dir, "a"), 2))
	require.False(t, Holds(dir, "one"))
	require.NoError(t, Ensure(dir, "one", writing("a", "whole")))
	require.True(t, Holds(dir, "one"))
}

func TestOtherFilesAreNeverReplaced(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, writing("notes.txt", "mine")(dir))
	require.ErrorContains(t, Ensure(dir, "one", writing("a", "1")), "notes.txt, which was not generated")
	require.FileExists(t, filepath.Join(dir, "notes.txt"))
}

func TestOnlyAbandonedStagingIsRemoved(t *testing.T) {
	parent := t.TempDir()
	abandoned, busy := filepath.Join(parent, ".data.partial-1"), filepath.Join(parent, ".data.partial-2")
	require.NoError(t, errors.Join(os.Mkdir(abandoned, 0o777), os.Mkdir(busy, 0o777)))
	require.NoError(t, os.Chtimes(abandoned, time.Time{}, time.Now().Add(-48*time.Hour)))
	require.NoError(t, Ensure(filepath.Join(parent, "data"), "one", writing("a", "1")))
	require.NoDirExists(t, abandoned)
	require.DirExists(t, busy)
}
