package mergejoin

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/exec/internal/rowtest"
	"github.com/aqebench/aqebench/engine/exec/sorting"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/internal/vectortest"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func sorted(s rowtest.Sides) rowtest.Sides {
	for _, side := range s {
		slices.SortStableFunc(side.Rows, func(a, b rowtest.Row) int {
			if a[0].Null || b[0].Null {
				return simd.Count(b[0].Null) - simd.Count(a[0].Null)
			}
			return types.Compare(side.Columns[0].Type, a[0], b[0])
		})
	}
	return s
}

func open(t *testing.T, s rowtest.Sides, options Options, accounts *rowtest.Accounts) vector.Reader {
	input := func(side rowtest.Table) Input {
		return Input{side.Reader(options.BatchRows), side.Columns, sorting.Keys{{}}}
	}
	reader, err := NewReader(t.Context(), input(s[0]), input(s[1]), options, accounts.New())
	require.NoError(t, err)
	return reader
}

// checkEveryJoin wants the streamed side's rows in order. A full outer join weaves the other's lone rows in, also in order.
func checkEveryJoin(t *testing.T, s rowtest.Sides, accounts *rowtest.Accounts, batchSizes ...int) {
	for _, row := range s[plan.Left].Rows {
		row[2] = types.Value{Str: "left"}
	}
	isLone := func(row rowtest.Row) int { return simd.Count(row[2].Null) }
	for _, joinType := range rowtest.JoinTypes {
		held := plan.Right
		if joinType == plan.RightOuter {
			held = plan.Left
		}
		for _, conditional := range []bool{false, true} {
			op, output := s.Join(joinType, held, true, conditional)
			want := slices.Concat(s.Model(op))
			for _, batchRows := range batchSizes {
				got := vectortest.Collect(t, open(t, s, Options{Type: joinType, Cond: op.Cond, Output: output, BatchRows: batchRows}, accounts))
				if joinType == plan.FullOuter {
					slices.SortStableFunc(got, func(a, b rowtest.Row) int { return isLone(a) - isLone(b) })
				}
				vectortest.RequireSame(t, want, got, joinType, conditional, batchRows)
				require.Zero(t, accounts.Budget.Used())
			}
		}
	}
}

func TestEveryJoinAgreesWithTheModel(t *testing.T) {
	for name, s := range map[string]rowtest.Sides{
		"repeats":       rowtest.RandomSides(70, 50, rowtest.Integers(12, 1)),
		"NULLs":         rowtest.RandomSides(70, 50, rowtest.Integers(12, 1).OrNull(4)),
		"only NULLs":    rowtest.RandomSides(9, 9, rowtest.Integers(1, 1).OrNull(1)),
		"few matches":   rowtest.RandomSides(70, 50, rowtest.Integers(200, 1<<40)),
		"strings":       rowtest.RandomSides(70, 50, rowtest.Strings(30, 12).OrNull(9)),
		"doubles":       rowtest.RandomSides(70, 50, rowtest.Doubles(20)),
		"wide decimals": rowtest.RandomSides(200, 200, rowtest.WideDecimals(150)),
		"arrays":        rowtest.RandomSides(30, 30, rowtest.Arrays(rowtest.Integers(4, 1).OrNull(5)).OrNull(9)),
		"empty left":    rowtest.RandomSides(0, 9, rowtest.Integers(3, 1)),
		"empty right":   rowtest.RandomSides(9, 0, rowtest.Integers(3, 1)),
	} {
		t.Run(name, func(t *testing.T) { checkEveryJoin(t, sorted(s), rowtest.NewAccounts(0), vectortest.BatchSizes...) })
	}
}

func TestHotKeySpills(t *testing.T) {
	const rows, hot = 5500, 3
	s, accounts := rowtest.RandomSides(6, rows, rowtest.Integers(1, 1)), rowtest.NewAccounts(40<<10)
	for i, key := range []int64{1, 2, hot, hot, 4, 6} {
		s[0].Rows[i][0].Int = key
	}
	for _, row := range s[1].Rows {
		row[0].Int = hot
	}
	s[1].Rows[0][0].Int, s[1].Rows[rows-2][0].Int, s[1].Rows[rows-1][0].Int = 1, 5, 6
	checkEveryJoin(t, s, accounts, 500)
	require.Positive(t, accounts.Close())
}

func TestPairsAfterTheFirstMatchCannotFailASemiJoin(t *testing.T) {
	for want, divisors := range map[string][]int64{"": {1, 0}, "[DIVIDE_BY_ZERO]": {-1, 0}} {
		s := rowtest.RandomSides(3, 2, rowtest.Integers(1, 1))
		for i, divisor := range divisors {
			s[1].Rows[i][1] = types.Value{Int: divisor}
		}
		quotient, err := expr.Resolve(expr.Env{}, "div", expr.NewInteger(types.BigInt, 1), s[1].Columns[1])
		require.NoError(t, err)
		cond, rows := expr.NewPredicate(expr.Equal, quotient, expr.NewInteger(types.BigInt, 1)), 0
		reader := open(t, s, Options{Type: plan.LeftSemi, Cond: cond, BatchRows: 64}, rowtest.NewAccounts(0))
		if err = rowtest.Each(reader, func(b *vector.Batch) { rows += b.Rows }); want != "" {
			require.ErrorContains(t, err, want)
			continue
		}
		require.NoError(t, err)
		require.Equal(t, 3, rows)
	}
}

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
