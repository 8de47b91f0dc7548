package skewgen

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestZipfFollowsItsLaw(t *testing.T) {
	const ranks, draws = 20, 200_000
	for _, z := range []float64{0, 0.8, 1, 1.2, 2, MaxZipf} {
		var counts [ranks]float64
		zipf := NewZipf(ranks, z)
		for row := range int64(draws) {
			random := RandomFor(1, row)
			counts[zipf.Rank(&random)]++
		}
		total := 0.0
		for k := range ranks {
			total += math.Pow(float64(k+1), -z)
		}
		for k, count := range counts {
			want := draws * math.Pow(float64(k+1), -z) / total
			assert.InDelta(t, want, count, 4*math.Sqrt(want)+1, "z=%v rank %d", z, k)
		}
	}
}

func write(t *testing.T, table Table, threads int) []string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, table.Write(t.Context(), dir, Options{Threads: threads}))
	files, err := filepath.Glob(filepath.Join(dir, "*.parquet"))
	require.NoError(t, err)
	return files
}

// countValues counts each value of a column, as text, in some files.
func countValues(t *testing.T, column int, files ...string) map[string]int {
	t.Helper()
	counts := map[string]int{}
	for _, path := range files {
		f, err := os.Open(path)
		require.NoError(t, err)
		table, err := pqarrow.ReadTable(t.Context(), f, nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
		require.NoError(t, err)
		for _, chunk := range table.Column(column).Data().Chunks() {
			for i := range chunk.Len() {
				counts[chunk.ValueStr(i)]++
			}
		}
	}
	return counts
}

func TestSharesHoldWhetherSpreadOrGathered(t *testing.T) {
	for _, gathered := range []bool{false, true} {
		files := write(t, Table{Rows: 20_000, Keys: 50, HotShare: 0.6, HotKeys: 2, NullShare: 0.1, StringKeys: true, Gathered: gathered, Files: 4}, 2)
		require.Len(t, files, 4)
		keys := countValues(t, 1, files...)
		assert.Len(t, keys, 51)
		assert.InDelta(t, 6000, keys["k0"], 250)
		assert.InDelta(t, 6000, keys["k1"], 250)
		assert.InDelta(t, 2000, keys["(null)"], 150)
		assert.Equal(t, gathered, countValues(t, 1, files[1:]...)["k0"] == 0)
		assert.Len(t, countValues(t, 0, files...), 20_000)
	}
}

func TestOnlyTheSeedChangesTheRows(t *testing.T) {
	table := Table{Rows: 5000, Zipf: 1.2, Width: 30, Files: 5, Seed: 7}
	one, many := write(t, table, 1), write(t, table, 8)
	for i := range one {
		a, err := os.ReadFile(one[i])
		require.NoError(t, err)
		b, err := os.ReadFile(many[i])
		require.NoError(t, err)
		assert.Equal(t, a, b)
	}
	payloads := countValues(t, 3, one...)
	for payload := range payloads {
		require.Len(t, payload, 30)
	}
	table.Files = 2
	assert.Equal(t, payloads, countValues(t, 3, write(t, table, 1)...))
	table.Seed++
	assert.NotEqual(t, payloads, countValues(t, 3, write(t, table, 1)...))
}

func TestBadTablesAreRefused(t *testing.T) {
	for want, table := range map[string]Table{
		"rows is -1":                {Rows: -1},
		"zipf is NaN":               {Rows: 9, Zipf: math.NaN()},
		"hot-share plus null-share": {Rows: 9, HotShare: 0.7, NullShare: 0.7},
		"need a hot-share":          {Rows: 9, Gathered: true},
		"leaves none":               {Rows: 9, Keys: 1, HotShare: 0.5},
		"cannot be called ID":       {Rows: 9, KeyName: "ID"},
	} {
		assert.ErrorContains(t, table.Write(t.Context(), t.TempDir(), Options{}), want)
	}
}

func TestACancelledTableIsNotLeftBehind(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	dir := filepath.Join(t.TempDir(), "t")
	err := Table{Rows: 1e9, Files: 3}.Write(ctx, dir, Options{Progress: func(int64, int64) { cancel() }})
	require.ErrorIs(t, err, context.Canceled)
	assert.NoDirExists(t, dir)
}

func BenchmarkWrite(b *testing.B) {
	for b.Loop() {
		require.NoError(b, Table{Rows: 1 << 20, Zipf: 1.2, Width: 16, Files: 4}.Write(b.Context(), b.TempDir(), Options{}))
	}
}
