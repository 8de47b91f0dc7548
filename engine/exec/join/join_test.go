package join

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/exec/hashtable"
	"github.com/aqebench/aqebench/engine/exec/internal/rowtest"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/vectortest"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func joinOf(s rowtest.Sides, t plan.JoinType, build plan.Side, keyed, conditional bool, batchRows int) *Join {
	op, output := s.Join(t, build, keyed, conditional)
	return &Join{Op: op, Streamed: s[build.Other()].Columns, Held: s[build].Columns, Output: output, BatchRows: batchRows}
}

func run(t testing.TB, s rowtest.Sides, j *Join, accounts *rowtest.Accounts) vector.Reader {
	return j.Partition(t.Context(), accounts.New, s[j.Op.Build.Other()].Reader(j.BatchRows), s[j.Op.Build].Reader(j.BatchRows))
}

func everyJoin(visit func(t plan.JoinType, build plan.Side, conditional bool)) {
	for _, t := range rowtest.JoinTypes {
		for _, build := range []plan.Side{plan.Left, plan.Right} {
			visit(t, build, false)
			visit(t, build, true)
		}
	}
}

func TestEveryJoinAgreesWithTheModel(t *testing.T) {
	inputs := map[string]rowtest.Sides{
		"repeats":     rowtest.RandomSides(70, 50, rowtest.Integers(12, 1).OrNull(9)),
		"few matches": rowtest.RandomSides(70, 50, rowtest.Integers(200, 1<<40)),
		"unique":      rowtest.RandomSides(70, 50, rowtest.Rising(1, 2)),
		"runs":        rowtest.RandomSides(70, 50, rowtest.Rising(9, 1)),
		"strings":     rowtest.RandomSides(70, 50, rowtest.Strings(30, 12).OrNull(9)),
		"empty left":  rowtest.RandomSides(0, 9, rowtest.Integers(3, 1)),
		"empty right": rowtest.RandomSides(9, 0, rowtest.Integers(3, 1)),
		"no keys":     rowtest.RandomSides(25, 20, rowtest.Integers(3, 1)),
		"no keys, no": rowtest.RandomSides(9, 0, rowtest.Integers(3, 1)),
	}
	accounts := rowtest.NewAccounts(0)
	for name, s := range inputs {
		everyJoin(func(joinType plan.JoinType, build plan.Side, conditional bool) {
			for _, batchRows := range []int{1, 7, 4096} {
				j := joinOf(s, joinType, build, !strings.HasPrefix(name, "no keys"), conditional, batchRows)
				vectortest.RequireSame(t, slices.Concat(s.Model(j.Op)), vectortest.Collect(t, run(t, s, j, accounts)), name, joinType, build, conditional, batchRows)
				require.Zero(t, accounts.Budget.Used())
			}
		})
	}
}

func TestSpillingKeepsTheOrder(t *testing.T) {
	s := rowtest.RandomSides(900, 800, rowtest.Integers(600, 1<<40).OrNull(50))
	everyJoin(func(joinType plan.JoinType, build plan.Side, conditional bool) {
		accounts, what := rowtest.NewAccounts(40<<10), fmt.Sprint(joinType, build, conditional)
		j := joinOf(s, joinType, build, true, conditional, 64)
		got := vectortest.Collect(t, run(t, s, j, accounts))
		require.Positive(t, accounts.Close(), what)
		inOrder, remainder := s.Model(j.Op)
		vectortest.RequireSame(t, slices.Concat(inOrder, remainder), got, what)
	})
}

func TestOneKeyThatDoesNotFitNamesTheOperator(t *testing.T) {
	s, accounts := rowtest.RandomSides(1, 5000, rowtest.Integers(1, 1)), rowtest.NewAccounts(40<<10)
	defer accounts.Close()
	err := rowtest.Each(run(t, s, joinOf(s, plan.Inner, plan.Right, true, false, 64), accounts), func(*vector.Batch) {})
	require.ErrorContains(t, err, "[UNABLE_TO_ACQUIRE_MEMORY] TestOperator")
}

func TestExplodingJoinGivesBoundedBatches(t *testing.T) {
	s, rows := rowtest.RandomSides(300, 300, rowtest.Integers(1, 1)), 0
	require.NoError(t, rowtest.Each(run(t, s, joinOf(s, plan.LeftOuter, plan.Right, true, false, 100), rowtest.NewAccounts(0)), func(b *vector.Batch) {
		require.LessOrEqual(t, b.Rows, 100)
		rows += b.Rows
	}))
	require.Equal(t, 300*300, rows)
}

func withKeys(left, right []int64) rowtest.Sides {
	s := rowtest.RandomSides(len(left), len(right), rowtest.Integers(1, 1))
	for side, keys := range [][]int64{left, right} {
		for i, key := range keys {
			s[side].Rows[i][0] = types.Value{Int: key, Null: key == null}
		}
	}
	return s
}

const null = 0

func TestNotIn(t *testing.T) {
	for _, c := range []struct{ right, want []int64 }{
		{nil, []int64{1, null, 2}},
		{[]int64{1}, []int64{2}},
		{[]int64{1, null}, nil},
	} {
		s := withKeys([]int64{1, null, 2}, c.right)
		j := joinOf(s, plan.LeftAnti, plan.Right, true, false, 10)
		j.Op.NullAware = true
		var got []int64
		for _, row := range vectortest.Collect(t, run(t, s, j, rowtest.NewAccounts(0))) {
			got = append(got, row[0].Int)
		}
		require.Equal(t, c.want, got, c.right)
	}
}

func TestSingleJoinFailsOnlyWhenARowMatchesTwice(t *testing.T) {
	for _, batchRows := range []int{1, 10} {
		s := withKeys([]int64{1, 3}, []int64{1, 2, 2})
		require.Len(t, vectortest.Collect(t, run(t, s, joinOf(s, plan.LeftSingle, plan.Right, true, false, batchRows), rowtest.NewAccounts(0))), 2)
		s = withKeys([]int64{1, 2}, []int64{1, 2, 2})
		err := rowtest.Each(run(t, s, joinOf(s, plan.LeftSingle, plan.Right, true, false, batchRows), rowtest.NewAccounts(0)), func(*vector.Batch) {})
		require.ErrorContains(t, err, "[SCALAR_SUBQUERY_TOO_MANY_ROWS]")
	}
}

func TestSieveRestsWhileItRejectsLittle(t *testing.T) {
	members, strangers := rowtest.Random(1, 1024, rowtest.Rising(1, 2)), rowtest.Random(1, 1024, rowtest.Rising(1, 1))
	filter, err := hashtable.NewFilter(t.Context(), rowtest.NewAccounts(0).New(), members.Batch().Columns)
	require.NoError(t, err)
	sieve, err := NewSieve(expr.Env{}, filter, members.Columns, members.Columns)
	require.NoError(t, err)
	apply := func(b *vector.Batch, sel []int32) []int32 {
		rows, err := sieve.Select(b, sel)
		require.NoError(t, err)
		return rows
	}
	all, half := members.Batch(), strangers.Batch()
	require.Equal(t, []int32{2, 8}, apply(half, []int32{1, 2, 5, 8}))
	for range trialRows / 1024 {
		require.Len(t, apply(all, nil), 1024)
	}
	for range restRows / 1024 {
		require.Len(t, apply(half, nil), 1024)
	}
	require.Len(t, apply(half, nil), 512)
}

func TestSparkSize(t *testing.T) {
	for _, c := range []struct {
		name string
		rows int
		key  rowtest.Column
		want int64
	}{
		{"empty", 0, rowtest.Rising(1, 1), 0},
		{"dense", 10, rowtest.Rising(1, 1), 1<<20 + 8*10},
		{"sparse, with a doubled index", 10, rowtest.Rising(1, 1000), 1<<20 + 8*64},
		{"a second page", 50_000, rowtest.Rising(1, 1), 2<<20 + 8*50_000},
		{"strings", 10, rowtest.Strings(5, 0), 16<<20 + 16*64},
	} {
		rows := rowtest.Random(1, c.rows, c.key)
		table, err := NewTable(t.Context(), expr.Env{}, rowtest.NewAccounts(0).New(), rows.Batch(), rows.Columns, rows.Columns, nil)
		require.NoError(t, err)
		require.Equal(t, c.want, table.SparkSize(), c.name)
	}
}

func BenchmarkJoin(b *testing.B) {
	const rows = 1 << 20
	for _, c := range []struct {
		name           string
		heldRows       int
		held, streamed rowtest.Column
	}{
		{"dense/all match", 200_000, rowtest.Rising(1, 1), rowtest.Integers(200_000, 1)},
		{"dense/few match", 2000, rowtest.Rising(1, 100), rowtest.Integers(200_000, 1)},
		{"dense/repeats", 200_000, rowtest.Integers(50_000, 1), rowtest.Integers(200_000, 1)},
		{"sparse", 200_000, rowtest.Rising(1, 1<<30), rowtest.Integers(200_000, 1<<30)},
		{"strings", 200_000, rowtest.Strings(1<<30, 9), rowtest.Strings(1<<30, 9)},
	} {
		b.Run(c.name, func(b *testing.B) {
			s, accounts := rowtest.Sides{rowtest.Random(1, rows, c.streamed), rowtest.Random(10, c.heldRows, c.held, rowtest.Rising(1, 1))}, rowtest.NewAccounts(0)
			j, streamed, held := joinOf(s, plan.Inner, plan.Right, true, false, 4096), s[0].Batch(), s[1].Batch()
			for b.Loop() {
				require.NoError(b, rowtest.Each(j.Partition(b.Context(), accounts.New, vectortest.Replay(streamed), vectortest.Replay(held)), func(*vector.Batch) {}))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
		})
	}
}
