package mergejoin

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/exec/sorting"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/vectortest"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

func BenchmarkMergeJoin(b *testing.B) {
	const rows = 1 << 20
	identity := func(row int) int { return row }
	left, right := vectortest.Integers(rows, func(row int) int { return row / 4 }, identity), vectortest.Integers(rows/8, func(row int) int { return 2 * row }, identity)
	input := func(side *vector.Batch, first expr.ID) Input {
		return Input{vectortest.Replay(side), vectortest.Columns(first, vectortest.TypesOf(side)), sorting.Keys{{}}}
	}
	for joinType, want := range map[plan.JoinType]int{plan.Inner: rows / 2, plan.LeftOuter: rows, plan.FullOuter: rows} {
		b.Run(fmt.Sprint(joinType), func(b *testing.B) {
			for b.Loop() {
				l, r, got := input(left, 1), input(right, 10), 0
				options := Options{Type: joinType, Output: []*expr.Expr{l.Columns[1], r.Columns[1]}, BatchRows: 4096}
				reader, err := NewReader(b.Context(), l, r, options, memory.NewBudget(0, 1).Account("join"))
				require.NoError(b, err)
				vectortest.Drain(b, reader, func(batch *vector.Batch) { got += batch.Rows })
				require.Equal(b, want, got)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}
