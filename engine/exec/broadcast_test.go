package exec

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/vectortest"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/results"
)

type broadcastFixture struct {
	*Runner
	t   *testing.T
	ids expr.IDs
}

func newBroadcastFixture(t *testing.T, threads int, limit int64, settings map[string]string) *broadcastFixture {
	s, _, err := conf.Defaults().WithAll(settings)
	require.NoError(t, err)
	f := &broadcastFixture{t: t, Runner: NewRunner(Options{Settings: s, Threads: NewThreads(threads), Memory: memory.NewBudget(limit, threads)})}
	t.Cleanup(func() {
		f.Close()
		require.Zero(t, f.Memory.Used())
	})
	return f
}

func (f *broadcastFixture) numbers(end, step int64) *plan.Node {
	return plan.New(&plan.Range{End: end, Step: step, Slices: 5, Column: expr.NewColumn(f.ids.Next(), "id", types.Of(types.BigInt), false)})
}

func (f *broadcastFixture) held(n *plan.Node) *plan.Node {
	root := plan.New(&plan.Broadcast{}, n)
	result, err := f.Run(f.t.Context(), root)
	require.NoError(f.t, err)
	require.Len(f.t, result.Tasks, 5)
	return plan.New(&plan.Stage{Kind: results.BroadcastStage, Plan: root, Columns: n.Output, Result: result})
}

func (f *broadcastFixture) firstColumn(n *plan.Node) (values []int64) {
	result, err := f.Run(f.t.Context(), n)
	require.NoError(f.t, err)
	for _, partition := range result.Partitions {
		for _, b := range partition {
			for _, row := range vectortest.Collect(f.t, vectortest.Replay(b)) {
				values = append(values, row[0].Int)
			}
		}
	}
	return values
}

func leftHeld(t plan.JoinType, left, right *plan.Node) *plan.Node {
	return plan.New(&plan.PhysicalJoin{Method: plan.BroadcastHash, Type: t, Build: plan.Left, Keys: [2][]*expr.Expr{left.Output, right.Output}}, left, right)
}

func TestHeldLeftSideGivesItsRowsAfterAllStreams(t *testing.T) {
	for _, threads := range []int{1, 4} {
		f := newBroadcastFixture(t, threads, 0, nil)
		left := f.held(f.numbers(100_000, 10_001))
		require.Equal(t, []int64{0, 30_003, 60_006, 90_009}, f.firstColumn(leftHeld(plan.LeftSemi, left, f.numbers(100_000, 3))))
		require.Equal(t, []int64{10_001, 30_003, 50_005, 70_007, 90_009}, f.firstColumn(leftHeld(plan.LeftAnti, left, f.numbers(100_000, 2))))
	}
}

func TestLimitDoesNotMakeHeldRowsLookUnmatched(t *testing.T) {
	f := newBroadcastFixture(t, 2, 0, nil)
	joined := leftHeld(plan.LeftOuter, f.held(f.numbers(100_000, 1)), f.numbers(100_000, 1))
	require.Equal(t, []int64{0, 20_000, 40_000, 60_000, 80_000}, f.firstColumn(plan.New(&plan.LocalLimit{N: 1}, joined)))
}

func TestBroadcastServesAsInputAndAsFilter(t *testing.T) {
	f := newBroadcastFixture(t, 2, 0, nil)
	all, few := f.held(f.numbers(300_000, 1)), f.held(f.numbers(400_000, 70_000))
	filter := &plan.RuntimeFilter{Keys: all.Output, Source: few.Op.(*plan.Stage), SourceKeys: few.Output}
	require.Equal(t, []int64{0, 70_000, 140_000, 210_000, 280_000}, f.firstColumn(plan.New(filter, all)))
}

func TestBroadcastThatIsTooLargeSaysWhy(t *testing.T) {
	f := newBroadcastFixture(t, 2, 1<<20, nil)
	_, err := f.Run(t.Context(), plan.New(&plan.Broadcast{}, f.numbers(1_000_000, 1)))
	require.ErrorContains(t, err, "[UNABLE_TO_ACQUIRE_MEMORY] BroadcastExchange")

	f = newBroadcastFixture(t, 2, 0, map[string]string{conf.MaxBroadcastSize.Key: "1KB"})
	_, err = f.Run(t.Context(), plan.New(&plan.Broadcast{}, f.numbers(1000, 1)))
	require.ErrorContains(t, err, conf.MaxBroadcastSize.Key)
}
