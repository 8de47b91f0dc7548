package exec

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/vectortest"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
	"github.com/aqebench/aqebench/results"
)

func testRunner(t *testing.T, threads, batchRows int) *Runner {
	settings, _, err := conf.Defaults().WithAll(map[string]string{conf.BatchRows.Key: strconv.Itoa(batchRows), conf.DefaultParallelism.Key: "5"})
	require.NoError(t, err)
	r := NewRunner(Options{Settings: settings, Env: expr.NewEnv(settings), Threads: NewThreads(threads), Memory: memory.NewBudget(0, threads), Start: time.Now()})
	t.Cleanup(func() {
		r.Close()
		require.Zero(t, r.Memory.Used())
	})
	return r
}

func TestTasksShareTheThreadLimit(t *testing.T) {
	r := testRunner(t, 3, 1)
	var running, most, ran atomic.Int32
	var stages sync.WaitGroup
	for stage := range int64(4) {
		stages.Go(func() {
			_ = (&builder{Runner: r, ctx: t.Context(), stage: stage}).runTasks(20, func(*task) error {
				if now := running.Add(1); now > 3 {
					most.Store(now)
				}
				time.Sleep(100 * time.Microsecond)
				running.Add(-1)
				ran.Add(1)
				return nil
			})
		})
	}
	stages.Wait()
	require.EqualValues(t, 80, ran.Load())
	require.Zero(t, most.Load())
}

func TestEarlierStagesGoFirst(t *testing.T) {
	threads, release := NewThreads(1), make(chan struct{})
	var started []int64
	var jobs []*job
	for _, stage := range []int64{0, 3, 1, 2} {
		jobs = append(jobs, &job{stage: stage, count: 2, run: func(index, _ int) bool {
			<-release
			started = append(started, 10*stage+int64(index))
			return true
		}})
		threads.submit(jobs[len(jobs)-1])
	}
	close(release)
	for _, j := range jobs {
		j.pending.Wait()
	}
	require.Equal(t, []int64{0, 1, 10, 11, 20, 21, 30, 31}, started)
}

func TestLowestFailureWinsAndStopsLaterTasks(t *testing.T) {
	b, laterStarted, laterStopped := &builder{Runner: testRunner(t, 3, 1), ctx: t.Context()}, make(chan struct{}), make(chan struct{})
	err := b.runTasks(100, func(task *task) error {
		task.account("Sort").Add(100)
		switch task.index {
		case 0:
			<-laterStopped
			panic("first")
		case 1:
			<-laterStarted
			return errors.New("second")
		case 2:
			close(laterStarted)
			<-task.ctx.Done()
			close(laterStopped)
			return task.ctx.Err()
		}
		t.Error("a task started after a failure")
		return nil
	})
	require.ErrorContains(t, err, "[INTERNAL_ERROR] first")
}

func TestCancellationStopsAStage(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	id := expr.NewColumn(1, "id", types.Of(types.BigInt), false)
	endless := plan.New(&plan.Range{End: 1 << 60, Step: 1, Slices: 100, Column: id})
	_, err := testRunner(t, 2, 4096).Run(ctx, plan.New(&plan.TopK{N: 1, Order: plan.Ascending(endless.Output), List: endless.Output}, endless))
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

// table is rows of a number, a string and an array, in five partitions.
func table(count int) (*plan.Node, []vectortest.Row) {
	columns := []types.Type{types.Of(types.BigInt), types.Of(types.String), types.ArrayOf(types.Of(types.String))}
	rows := vectortest.Random(rand.New(rand.NewPCG(1, 1)), columns, count, 50, true)
	return plan.New(&plan.Values{Columns: vectortest.Columns(1, columns), Rows: vectortest.Batch(columns, rows)}), rows
}

func byNumber(rows []vectortest.Row) []vectortest.Row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b vectortest.Row) int { return types.Compare(types.Of(types.BigInt), a[0], b[0]) })
}

func runRows(t *testing.T, r *Runner, root *plan.Node) [][]vectortest.Row {
	result, err := r.Run(t.Context(), root)
	require.NoError(t, err)
	var partitions [][]vectortest.Row
	for _, batches := range result.Partitions {
		partitions = append(partitions, vectortest.RowsOf(batches...))
	}
	return partitions
}

func runShuffleStage(t *testing.T, r *Runner, input *plan.Node, kind plan.PartitioningKind, keys []*expr.Expr) *plan.Stage {
	root := plan.New(&plan.Shuffle{Partitioning: plan.Partitioning{Kind: kind, Keys: plan.Ascending(keys), Count: 4}}, input)
	result, err := r.Run(t.Context(), root)
	require.NoError(t, err)
	return &plan.Stage{Kind: results.ShuffleStage, Plan: root, Columns: root.Output, Result: result}
}

func TestSmallOperators(t *testing.T) {
	input, rows := table(200)
	order, single := plan.Ascending(input.Output[:1]), plan.New(&plan.Coalesce{Count: 1}, input)
	var exploded, expanded []vectortest.Row
	for _, row := range rows {
		for i, element := range row[2].Elems {
			exploded = append(exploded, vectortest.Row{row[0], {Int: int64(i)}, element})
		}
		if len(row[2].Elems) == 0 {
			exploded = append(exploded, vectortest.Row{row[0], types.NullValue(), types.NullValue()})
		}
		expanded = append(expanded, row[1:2])
	}
	made := vectortest.Columns(11, []types.Type{types.Of(types.Int), types.Of(types.String)})
	for name, c := range map[string]struct {
		root *plan.Node
		want []vectortest.Row
	}{
		"top":           {plan.New(&plan.TopK{N: 30, Offset: 4, Order: order, List: input.Output}, input), byNumber(rows)[4:30]},
		"collect limit": {plan.New(&plan.CollectLimit{N: 95, Offset: 41}, input), rows[41:95]},
		"offset":        {plan.New(&plan.CollectLimit{N: plan.NoLimit, Offset: 41}, input), rows[41:]},
		"global limit":  {plan.New(&plan.GlobalLimit{N: 95, Offset: 41}, single), rows[41:95]},
		"local limit":   {plan.New(&plan.LocalLimit{N: 1}, input), []vectortest.Row{rows[0], rows[40], rows[80], rows[120], rows[160]}},
		"union":         {plan.New(&plan.Union{}, input, single), slices.Concat(rows, rows)},
		"zipped union":  {plan.New(&plan.Union{Zip: true}, input, single), slices.Concat(rows[:40], rows, rows[40:])},
		"explode":       {plan.New(&plan.Explode{Array: input.Output[2], Keep: input.Output[:1], Position: made[0], Element: made[1], Outer: true}, input), exploded},
		"expand": {
			plan.New(&plan.Expand{Projections: [][]*expr.Expr{input.Output[1:2], {expr.NewNull(made[1].Type)}}, Columns: made[1:]}, single),
			slices.Concat(expanded, slices.Repeat([]vectortest.Row{{types.NullValue()}}, len(rows))),
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, batchRows := range vectortest.BatchSizes {
				vectortest.RequireSame(t, c.want, slices.Concat(runRows(t, testRunner(t, 2, batchRows), c.root)...))
			}
		})
	}
}

func TestRangeShuffleGivesEvenOrderedPartitions(t *testing.T) {
	input, rows := table(4000)
	var sizes []int64
	for _, batchRows := range vectortest.BatchSizes {
		r := testRunner(t, 2, batchRows)
		stage := runShuffleStage(t, r, input, plan.ByOrder, input.Output[:1])
		partitions := runRows(t, r, plan.New(&plan.Sort{Order: plan.Ascending(input.Output[:1])}, plan.New(stage)))
		vectortest.RequireSame(t, byNumber(rows), slices.Concat(partitions...))
		for _, partition := range partitions {
			require.InDelta(t, 1000, len(partition), 250)
		}
		if sizes == nil {
			sizes = stage.Result.Blocks.BytesByReducer()
		}
		require.Equal(t, sizes, stage.Result.Blocks.BytesByReducer())
	}
}

func TestRoundRobinDealsEvenly(t *testing.T) {
	input, _ := table(200)
	r := testRunner(t, 2, 7)
	partitions := runRows(t, r, plan.New(runShuffleStage(t, r, input, plan.RoundRobin, nil)))
	require.Len(t, partitions, 4)
	for _, partition := range partitions {
		require.Len(t, partition, 50)
	}
}

func TestHotKeys(t *testing.T) {
	batch := vectortest.Integers(100000, func(row int) int { return max(7, row*(row%2)) })
	input, r := plan.New(&plan.Values{Columns: vectortest.Columns(1, vectortest.TypesOf(batch)), Rows: batch}), testRunner(t, 2, 4096)
	stage := runShuffleStage(t, r, input, plan.Hash, input.Output)
	sizes := stage.Result.Blocks.BytesByReducer()
	hot, err := r.HotKeys(t.Context(), stage, slices.Index(sizes, slices.Max(sizes)), 2)
	require.NoError(t, err)
	require.Len(t, hot, 2)
	require.Equal(t, "7", hot[0].Text)
	require.InDelta(t, 0.8, hot[0].Share, 0.02)
}

func TestWriteMakesAFileForTheFirstTaskAndEachWithRows(t *testing.T) {
	some, _ := table(2)
	for want, input := range map[int]*plan.Node{2: some, 1: plan.New(&plan.Values{Columns: some.Output, Rows: vector.NewBatch(expr.Types(some.Output))})} {
		dir := t.TempDir()
		runRows(t, testRunner(t, 2, 4096), plan.New(&plan.Write{Dir: dir}, input))
		files, err := filepath.Glob(filepath.Join(dir, "part-*.parquet"))
		require.NoError(t, err)
		require.Len(t, files, want)
	}
}
