package sorting

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/internal/vectortest"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomInput returns rows whose last column numbers them, and keys on all the others.
func randomInput(random *rand.Rand, rows int) ([]types.Type, Keys, []vectortest.Row) {
	var columns []types.Type
	var keys Keys
	for i := range 1 + random.IntN(3) {
		columns = append(columns, pick(random, vectortest.Types...))
		keys = append(keys, Key{i, random.IntN(2) == 0, random.IntN(2) == 0})
	}
	all := vectortest.Random(random, columns, rows, pick(random, 1, 4, 30, 1000, 1<<30), random.IntN(2) == 0)
	for i := range all {
		all[i] = append(all[i], types.Value{Int: int64(i)})
	}
	return append(columns, types.Of(types.Int)), keys, all
}

func modelOrder(columns []types.Type, keys Keys) func(a, b vectortest.Row) int {
	return func(a, b vectortest.Row) int {
		for _, key := range keys {
			x, y := a[key.Column], b[key.Column]
			order := types.Compare(columns[key.Column], x, y)
			if x.Null != y.Null && key.NullsLast || x.Null == y.Null && key.Descending {
				order = -order
			}
			if order != 0 {
				return order
			}
		}
		return 0
	}
}

func TestSortIsStableWhateverTheBatchesAndMemory(t *testing.T) {
	spills := 0
	for seed := range 250 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			columns, keys, rows := randomInput(random, pick(random, 0, 1, 20, 700, 5000))
			budget, batchRows := memory.NewBudget(pick[int64](random, 1<<30, 1<<16, 1<<13), 1), pick(random, vectortest.BatchSizes...)
			options := Options{Keys: keys, Columns: columns, Output: len(columns), BatchRows: batchRows, Limit: Limit{Rows: pick[int64](random, 0, 0, 1, 300)}}
			account := budget.Account("Sort")
			got := vectortest.Collect(t, NewReader(t.Context(), vectortest.Reader(columns, rows, batchRows), options, account))
			want := slices.SortedStableFunc(slices.Values(rows), modelOrder(columns, keys))
			if limit := int(options.Limit.Rows); limit > 0 {
				want, got = want[:min(limit, len(want))], got[:min(limit, len(got))]
			}
			vectortest.RequireSame(t, want, got)
			require.Zero(t, budget.Used())
			spills += int(min(account.Spilled(), 1))
		})
	}
	require.Greater(t, spills, 20)
}

func TestOrderOfManyRows(t *testing.T) {
	random, account := rand.New(rand.NewPCG(1, 2)), memory.NewBudget(0, 0).Account("Sort")
	for _, bits := range []int{3, 13, 22, 45, 62} {
		batch := vectortest.Integers(300000, func(int) int { return random.IntN(1<<bits) >> (random.IntN(2) * bits / 2) })
		keys, order := batch.Columns[0].Slots, Keys{{}}.Order(t.Context(), batch, account)
		for i := 1; i < len(order); i++ {
			if a, b := order[i-1], order[i]; keys[a] > keys[b] || keys[a] == keys[b] && a >= b {
				t.Fatalf("%d bits: rows %d and %d are out of order", bits, a, b)
			}
		}
	}
}

func TestCancelledSortGivesNoRows(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	batch := vectortest.Integers(10000, func(row int) int { return -row })
	options := Options{Keys: Keys{{}}, Columns: vectortest.TypesOf(batch), Output: 1, BatchRows: 10}
	_, err := NewReader(ctx, vectortest.Replay(batch), options, memory.NewBudget(0, 0).Account("Sort")).Next()
	require.ErrorIs(t, err, context.Canceled)
}

func TestLocatorCountsTheBoundsBeforeEachRow(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		columns, keys, rows := randomInput(random, 200)
		order := modelOrder(columns, keys)
		bounds := slices.SortedFunc(slices.Values(rows[:pick(random, 0, 1, 7, 8, 50)]), order)
		places := make([]int32, len(rows))
		keys.Locator(vectortest.Batch(columns, bounds))(vectortest.Batch(columns, rows), places)
		for i, row := range rows {
			want, _ := slices.BinarySearchFunc(bounds, row, order)
			require.EqualValues(t, want, places[i], "seed %d, row %d", seed, i)
		}
	}
}

func BenchmarkSort(b *testing.B) {
	const rows = 3 << 20
	random, budget := rand.New(rand.NewPCG(1, 2)), memory.NewBudget(0, 0)
	number := func(row int) int { return row }
	texts := vectortest.Integers(rows, number, number)
	texts.Columns[0] = vector.New(types.Of(types.String))
	for range rows {
		texts.Columns[0].AppendValue(types.Value{Str: "customer#" + strconv.Itoa(random.IntN(1e9))})
	}
	scattered := vectortest.Integers(rows, func(int) int { return random.IntN(6e6) }, number)
	for _, c := range []struct {
		name  string
		batch *vector.Batch
		limit int64
	}{
		{"integers", scattered, 0},
		{"wide", vectortest.Integers(rows, func(int) int { return random.Int() }, number), 0},
		{"sorted", vectortest.Integers(rows, number, number), 0},
		{"strings", texts, 0},
		{"top100", scattered, 100},
	} {
		b.Run(c.name, func(b *testing.B) {
			options := Options{Keys: Keys{{}}, Columns: vectortest.TypesOf(c.batch), Output: 2, BatchRows: 4096, ExpectedRows: rows, Limit: Limit{Rows: c.limit}}
			for b.Loop() {
				vectortest.Drain(b, NewReader(b.Context(), vectortest.Replay(c.batch), options, budget.Account("Sort")), nil)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}
