package memory_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/internal/vectortest"
	"github.com/aqebench/aqebench/engine/memory"
)

func TestBuffersAreAccountedAndRecycled(t *testing.T) {
	budget := memory.NewBudget(1<<30, 1)
	account := budget.Account("Sort")
	for n := 1; n < 1<<20; n += n/3 + 1 {
		first := memory.Alloc[int64](account, n)
		require.Len(t, first, n)
		require.LessOrEqual(t, cap(first), max(32, 5*n/2))
		require.EqualValues(t, 8*cap(first), budget.Used())
		account.Close()
		second := memory.Alloc[int64](account, n)
		require.Same(t, &first[0], &second[0])
		memory.Free(account, second)
		memory.Free(account, second)
		require.Zero(t, budget.Used())
	}
}

func TestBorrowedBuffersServeOperatorsNext(t *testing.T) {
	borrowed := memory.Borrow(100_000)
	require.GreaterOrEqual(t, len(borrowed), 100_000)
	memory.Return(borrowed)
	require.Same(t, &borrowed[0], &memory.Alloc[byte](memory.NewBudget(1<<30, 1).Account("Sort"), 100_000)[0])
}

func TestGrowKeepsContent(t *testing.T) {
	account := memory.NewBudget(1<<30, 1).Account("Sort")
	grown := memory.Grow(account, []int32{1, 2, 3}, 5000)
	require.Equal(t, []int32{1, 2, 3}, grown)
	require.GreaterOrEqual(t, cap(grown), 5003)
}

func TestBudgetSaysWhenToSpillAndWhoFails(t *testing.T) {
	budget := memory.NewBudget(1000, 1)
	large, small := budget.Account("Sort"), budget.Account("Window")
	require.False(t, large.ShouldSpill(600))
	large.Add(600)
	require.True(t, large.ShouldSpill(1))
	require.False(t, small.ShouldSpill(100), "an operator may always hold its share")
	require.NoError(t, small.Admit(1000), "what can spill gives way")
	require.NoError(t, small.Admit(0))
	require.NoError(t, large.Admit(0))
	require.NoError(t, small.Admit(400))
	require.ErrorContains(t, small.Admit(401), "Window needs at least 401.0 B")
	large.Close()
	require.NoError(t, small.Admit(401))
}

func TestRunGivesBackItsBatchesAndLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	account := memory.NewBudget(1<<30, 1).Account("Sort")
	defer account.Close()
	file, err := account.NewFile()
	require.NoError(t, err)
	rows := vectortest.Random(rand.New(rand.NewPCG(1, 1)), vectortest.Types, 500, 200, true)
	batch, run := vectortest.Batch(vectortest.Types, rows), file.NewRun(vectortest.Types)
	require.NoError(t, run.Write(batch))
	require.NoError(t, run.WriteParts(batch, []int32{1, 77, 500}))
	vectortest.RequireSame(t, slices.Concat(rows, rows), vectortest.Collect(t, run.Reader()))

	reader := run.Reader()
	reader.SkipTo(3)
	vectortest.RequireSame(t, rows[77:], vectortest.Collect(t, reader))
	require.Positive(t, account.Spilled())
	if runtime.GOOS != "windows" {
		names, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Empty(t, names)
	}
}

func TestFailedSpillNamesOperatorAndFolder(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missing)
	t.Setenv("TMP", missing)
	_, err := memory.NewBudget(1, 1).Account("Sort").NewFile()
	require.ErrorContains(t, err, "[SPILL_FAILED] Sort could not spill to "+missing)
}
