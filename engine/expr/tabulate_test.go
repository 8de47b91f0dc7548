package expr

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// The values spread from batch to batch, so that tables are made, outgrown and at last abandoned. None is 0.
func TestTablesGiveWhatRowsGive(t *testing.T) {
	r, random := resolver{Env: Env{Zone: time.UTC}}, rand.New(rand.NewPCG(1, 2))
	n := NewColumn(1, "n", intType, true)
	for _, call := range []*Expr{
		r.call("date_format", r.call("date_from_unix_date", n), newString("yyyy-MM-dd")),
		r.call("ln", n),
		r.call("exp", r.call(Coalesce, n, newInt(0))),
		r.call("exp", r.call("/", newInt(1), n)),
	} {
		require.NoError(t, r.err)
		require.Same(t, n, tabulatedColumn(call))
		projector, err := NewProjector(r.Env, []*Expr{call}, []*Expr{n})
		require.NoError(t, err)
		plain := (&compilation{Env: r.Env, input: []*Expr{n}, rowByRow: true}).branch(call)
		for _, spread := range []int64{1, 20, 20, 10, 400, 400, 400, 400, 400, 100, 1e6, 5} {
			batch := &vector.Batch{Columns: []*vector.Vector{vector.New(intType)}, Rows: 300}
			for range batch.Rows {
				batch.Columns[0].AppendValue(types.Value{Int: 2*random.Int64N(spread) - 7, Null: random.IntN(9) == 0})
			}
			got, err := projector.Eval(batch)
			require.NoError(t, err)
			want, err := plain(rows{batch: batch})
			require.NoError(t, err)
			for row := range batch.Rows {
				require.Equal(t, want.Value(row), got.Columns[0].Value(row), "%v with spread %d", call, spread)
			}
		}
	}
}
