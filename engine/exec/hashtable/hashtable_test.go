package hashtable

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/aqebench/aqebench/engine/exec/internal/rowtest"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/vectortest"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

var extremes = rowtest.Column{Type: types.Of(types.BigInt), Value: func(r *rand.Rand, _ int) types.Value {
	return types.Value{Int: []int64{math.MinInt64, math.MinInt64 + 1, math.MaxInt64 - 1, math.MaxInt64}[r.IntN(4)]}
}}

var keyShapes = map[string][]rowtest.Column{
	"dense":            {rowtest.Integers(500, 1)},
	"dense with NULLs": {rowtest.Integers(500, 1).OrNull(900)},
	"only NULLs":       {rowtest.Integers(5, 1).OrNull(1)},
	"sparse":           {rowtest.Integers(3000, 100_003)},
	"very sparse":      {rowtest.Integers(3000, 1<<40).OrNull(50)},
	"extremes":         {extremes},
	"unique":           {rowtest.Rising(1, 1)},
	"rising":           {rowtest.Rising(3, 7)},
	"falling far":      {rowtest.Rising(4, -3_000_000)},
	"two narrow":       {rowtest.Integers(20, 3).OrNull(10), rowtest.Integers(30, 1)},
	"two wide":         {rowtest.Rising(5, 1<<20), rowtest.Integers(2, 1<<30)},
	"short strings":    {rowtest.Strings(40, 2).OrNull(20), rowtest.Integers(3, 1)},
	"long strings":     {rowtest.Strings(40, 30), rowtest.Strings(3, 1).OrNull(4)},
	"many strings":     {rowtest.Strings(20_000, 9)},
	"doubles":          {rowtest.Doubles(100).OrNull(30)},
	"wide decimals":    {rowtest.WideDecimals(50).OrNull(30)},
	"arrays":           {rowtest.Arrays(rowtest.Strings(5, 2).OrNull(4)).OrNull(30)},
}

func TestGroupsAreNumberedAsFirstSeen(t *testing.T) {
	for name, shape := range keyShapes {
		table, numbers := rowtest.Random(1, 6000, shape...), map[string]int32{}
		var want []int32
		var keys []rowtest.Row
		for _, row := range table.Rows {
			text := rowtest.Text(row)
			if _, seen := numbers[text]; !seen {
				numbers[text], keys = int32(len(numbers)), append(keys, row)
			}
			want = append(want, numbers[text])
		}
		groups := NewGroups(rowtest.NewAccounts(0).New(), expr.Types(table.Columns))
		for _, batchRows := range []int{3, 200, 4096} {
			var got []int32
			groups.Reset()
			require.NoError(t, rowtest.Each(table.Reader(batchRows), func(b *vector.Batch) {
				ids, err := groups.Assign(b.Columns)
				require.NoError(t, err)
				got = append(got, ids...)
			}))
			require.True(t, slices.Equal(want, got), "%s in batches of %d", name, batchRows)
			vectortest.RequireSame(t, keys, vectortest.Collect(t, vectortest.Replay(groups.Keys())), name)
		}
	}
}

func TestGroupsFollowChangingDictionaries(t *testing.T) {
	groups := NewGroups(rowtest.NewAccounts(0).New(), []types.Type{types.Of(types.String)})
	assign := func(words []string, codes ...int32) []int32 {
		dict := vector.New(types.Of(types.String))
		for _, word := range words {
			dict.AppendValue(types.Value{Str: word})
		}
		column := new(vector.Buffer).Take(dict, codes)
		column.Dict, column.Codes = dict, codes
		first, err := groups.Assign([]*vector.Vector{column})
		require.NoError(t, err)
		first = slices.Clone(first)
		again, err := groups.Assign([]*vector.Vector{column})
		require.NoError(t, err)
		require.Equal(t, first, again)
		return first
	}
	require.Equal(t, []int32{0, 1, 0}, assign([]string{"a", "b"}, 1, 0, 1))
	require.Equal(t, []int32{0, 2, 1, 0}, assign([]string{"b", "c", "a", "b"}, 0, 1, 2, 3))
}

func TestZerosAndNaNsAreOneKeyEach(t *testing.T) {
	column := vector.New(types.Of(types.Double))
	for _, f := range []float64{math.Copysign(0, -1), 0, math.NaN(), -math.NaN()} {
		column.AppendValue(types.FloatValue(f))
	}
	groups := NewGroups(rowtest.NewAccounts(0).New(), []types.Type{column.Type})
	ids, err := groups.Assign([]*vector.Vector{column})
	require.NoError(t, err)
	require.Equal(t, []int32{0, 0, 1, 1}, ids)
	require.Zero(t, groups.Keys().Columns[0].Slots[0], "the key is 0.0, not -0.0")
}

type goroutines int

func (g goroutines) Count() int { return int(g) }

func (goroutines) Run(parts int, work func(int) error) error {
	var group errgroup.Group
	for part := range parts {
		group.Go(func() error { return work(part) })
	}
	return group.Wait()
}

func TestBuildingInPartsGivesTheSameIndex(t *testing.T) {
	const rows = 4 * minPartRows
	for name, key := range map[string]func(i int64) int64{
		"dense":            func(i int64) int64 { return i * 7919 % rows },
		"dense, repeated":  func(i int64) int64 { return i * 7919 % 1000 },
		"sparse, repeated": func(i int64) int64 { return i % (rows - 1000) << 30 },
	} {
		keys := []*vector.Vector{{Type: types.Of(types.BigInt), Slots: make([]int64, rows)}}
		for i := range keys[0].Slots {
			keys[0].Slots[i] = key(int64(i))
		}
		var found [2][]int32
		for i, workers := range []Workers{nil, goroutines(4)} {
			index, err := NewIndex(t.Context(), rowtest.NewAccounts(0).New(), keys, workers)
			require.NoError(t, err)
			_, ids := index.NewProber().Find(keys)
			require.Len(t, ids, rows, name)
			found[i] = slices.Concat(ids, index.Starts, index.Rows)
		}
		require.True(t, slices.Equal(found[0], found[1]), name)
	}
}

// Among this many keys, some dozens share a tag.
func TestKeysWithTheSameTagStayApart(t *testing.T) {
	const rows = 500_000
	column := &vector.Vector{Type: types.Of(types.BigInt), Slots: make([]int64, rows)}
	r := rand.New(rand.NewPCG(1, 2))
	for i := range column.Slots {
		column.Slots[i] = r.Int64()
	}
	keys, account := []*vector.Vector{column}, rowtest.NewAccounts(0).New()
	index, err := NewIndex(t.Context(), account, keys, goroutines(3))
	require.NoError(t, err)
	found, ids := index.NewProber().Find(keys)
	require.Len(t, found, rows)
	require.True(t, slices.Equal(found, ids))

	groups := NewGroups(account, []types.Type{column.Type})
	for range 2 {
		ids, err = groups.Assign(keys)
		require.NoError(t, err)
		require.True(t, slices.Equal(found, ids))
	}
}

func TestIndexAndFilterFindEqualKeys(t *testing.T) {
	isNull := func(v types.Value) bool { return v.Null }
	for name, shape := range keyShapes {
		for _, buildRows := range []int{0, 1, 300, 5000} {
			build, probe := rowtest.Random(1, buildRows, shape...), rowtest.Random(10, 1000, shape...)
			rowsOf := map[string][]int32{}
			for i, row := range build.Rows {
				if text := rowtest.Text(row); !slices.ContainsFunc(row, isNull) {
					rowsOf[text] = append(rowsOf[text], int32(i))
				}
			}
			account, keys := rowtest.NewAccounts(0).New(), build.Batch().Columns
			index, err := NewIndex(t.Context(), account, keys, map[int]Workers{300: goroutines(2)}[buildRows])
			require.NoError(t, err)
			require.Equal(t, len(rowsOf), index.Distinct, name)
			filter, err := NewFilter(t.Context(), account, keys)
			require.NoError(t, err)

			got := make([][]int32, len(probe.Rows))
			found, ids := index.NewProber().Find(probe.Batch().Columns)
			for k, id := range ids {
				from, to := id, id+1
				if index.Starts != nil {
					from, to = index.Starts[id], index.Starts[id+1]
				}
				for ; from < to; from++ {
					if row := from; index.Rows == nil {
						got[found[k]] = append(got[found[k]], row)
					} else {
						got[found[k]] = append(got[found[k]], index.Rows[row])
					}
				}
			}
			for i, row := range probe.Rows {
				require.Equal(t, rowsOf[rowtest.Text(row)], got[i], "%s, %d rows: %v", name, buildRows, row)
			}
			require.Equal(t, found, index.NewProber().Members(probe.Batch().Columns), name)

			candidates := filter.NewTester().Candidates(probe.Batch().Columns)
			for _, row := range found {
				_, kept := slices.BinarySearch(candidates, row)
				require.True(t, kept, name)
			}
			strangers := slices.DeleteFunc(candidates, func(i int32) bool { return got[i] != nil || slices.ContainsFunc(probe.Rows[i], isNull) })
			require.Less(t, len(strangers), 30, name)
		}
	}
}
