package aggregate

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/exec/internal/rowtest"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/vectortest"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func resolve(t testing.TB, name string, args ...*expr.Expr) *expr.Expr {
	call, err := expr.Resolve(expr.Env{}, name, args...)
	require.NoError(t, err)
	return call
}

// phases returns the aggregation of calls in the given modes, one phase for each.
func phases(keys, calls []*expr.Expr, modes ...plan.AggregateMode) (all []*plan.PhysicalAggregate) {
	for _, mode := range modes {
		op, id := &plan.PhysicalAggregate{Keys: keys, Grouped: mode.GivesResult()}, expr.ID(100)
		column := func(t types.Type) *expr.Expr {
			id++
			return expr.NewColumn(id, "", t, true)
		}
		for _, call := range calls {
			physical := plan.AggregateCall{Func: call, Mode: mode, Result: column(call.Type)}
			for _, field := range expr.BufferFields(call) {
				physical.Buffers = append(physical.Buffers, column(field.Type))
			}
			op.Calls = append(op.Calls, physical)
		}
		all = append(all, op)
	}
	return all
}

func chain(t testing.TB, input vector.Reader, columns []*expr.Expr, o Options, phases []*plan.PhysicalAggregate) vector.Reader {
	for _, op := range phases {
		var err error
		input, err = New(t.Context(), op, input, columns, o)
		require.NoError(t, err)
		columns = Columns(op)
	}
	return input
}

func bigOf(v types.Value, t types.Type) *big.Int {
	if t.Kind != types.Decimal {
		return big.NewInt(v.Int)
	}
	n := new(big.Int).Lsh(big.NewInt(v.High), 64)
	return n.Add(n, new(big.Int).SetUint64(uint64(v.Int)))
}

func valueOfBig(n *big.Int, t types.Type) types.Value {
	v := types.Value{Int: int64(new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64())}
	if t.Kind == types.Decimal {
		v.High = new(big.Int).Rsh(n, 64).Int64()
	}
	return v
}

// model computes a call of one column for the rows of one group.
func model(call *expr.Expr, columns []*expr.Expr, rows []rowtest.Row) types.Value {
	x, at := call.Args[0].Type, expr.Position(columns, call.Args[0].ID)
	var values []types.Value
	for _, row := range rows {
		if call.Filter != nil && !row[expr.Position(columns, call.Filter.ID)].Same(types.BoolValue(true)) {
			continue
		}
		if !row[at].Null || (call.Name == "first" || call.Name == "last") && !call.IgnoreNulls {
			values = append(values, row[at])
		}
	}
	order := func(a, b types.Value) int { return types.Compare(x, a, b) }
	switch call.Name {
	case "count":
		return types.Value{Int: int64(len(values))}
	case "collect_list":
		return types.Value{Elems: values}
	case "collect_set":
		var distinct []types.Value
		for _, v := range values {
			if !slices.ContainsFunc(distinct, v.Same) {
				distinct = append(distinct, v)
			}
		}
		return types.Value{Elems: distinct}
	}
	if len(values) == 0 {
		return types.NullValue()
	}
	switch call.Name {
	case "min":
		return slices.MinFunc(values, order)
	case "max":
		return slices.MaxFunc(values, order)
	case "first":
		return values[0]
	case "last":
		return values[len(values)-1]
	case "percentile":
		slices.SortFunc(values, order)
		return types.FloatValue(float64(values[(len(values)-1)/2].Int+values[len(values)/2].Int) / 2)
	}
	sum := new(big.Int)
	for _, v := range values {
		sum.Add(sum, bigOf(v, x))
	}
	if call.Name == "sum" {
		return valueOfBig(sum, call.Type)
	}
	mean := new(big.Rat).SetFrac(sum, big.NewInt(int64(len(values))))
	if call.Type.IsFloating() {
		f, _ := mean.Float64()
		return types.FloatValue(f)
	}
	sum.SetString(mean.Mul(mean, big.NewRat(10_000, 1)).FloatString(0), 10)
	return valueOfBig(sum, call.Type)
}

// sampleTable returns a table whose first column is the key, and calls on the others.
func sampleTable(t testing.TB, rows int, key rowtest.Column, collecting bool) (rowtest.Table, []*expr.Expr) {
	flags := rowtest.Integers(2, 1).OrNull(5)
	flags.Type = types.Of(types.Boolean)
	table := rowtest.Random(1, rows, key, flags, rowtest.Integers(1000, 1), rowtest.Integers(1000, 3).OrNull(rows/2+1), rowtest.WideDecimals(1<<62).OrNull(3),
		rowtest.Strings(500, 20).OrNull(2), rowtest.Arrays(rowtest.Doubles(9).OrNull(5)).OrNull(5))
	var calls []*expr.Expr
	for _, x := range table.Columns[2:] {
		names := []string{"count", "min", "max", "first", "last"}
		if x.Type.IsNumeric() {
			names = append(names, "sum", "avg")
		}
		if collecting {
			if names = append(names, "collect_list", "collect_set"); x.Type.IsIntegral() {
				names = append(names, "median")
			}
		}
		for _, name := range names {
			call := resolve(t, name, x)
			filtered := *call
			filtered.Filter, filtered.IgnoreNulls = table.Columns[1], true
			calls = append(calls, call, &filtered)
		}
	}
	return table, calls
}

func modelGroups(table rowtest.Table, keys, calls []*expr.Expr) (want []rowtest.Row) {
	var order []string
	groups := map[string][]rowtest.Row{}
	if len(keys) == 0 {
		order, groups[rowtest.Text(rowtest.Row{})] = []string{rowtest.Text(rowtest.Row{})}, []rowtest.Row{}
	}
	for _, row := range table.Rows {
		text := rowtest.Text(row[:len(keys)])
		if groups[text] == nil {
			order = append(order, text)
		}
		groups[text] = append(groups[text], row)
	}
	for _, text := range order {
		var row rowtest.Row
		if len(keys) > 0 {
			row = rowtest.Row{groups[text][0][0]}
		}
		for _, call := range calls {
			row = append(row, model(call, table.Columns, groups[text]))
		}
		want = append(want, row)
	}
	return want
}

var modeChains = [][]plan.AggregateMode{{plan.Complete}, {plan.Partial, plan.PartialMerge, plan.Final}}

func TestEveryModeAgreesWithTheModel(t *testing.T) {
	for _, c := range []struct {
		name       string
		rows, keys int
		key        rowtest.Column
	}{
		{"few groups", 900, 1, rowtest.Integers(5, 1).OrNull(9)},
		{"many groups", 900, 1, rowtest.Strings(400, 9)},
		{"global", 600, 0, rowtest.Integers(1, 1)},
		{"global of nothing", 0, 0, rowtest.Integers(1, 1)},
		{"groups of nothing", 0, 1, rowtest.Integers(1, 1)},
	} {
		table, calls := sampleTable(t, c.rows, c.key, true)
		want, accounts := modelGroups(table, table.Columns[:c.keys], calls), rowtest.NewAccounts(0)
		for _, modes := range modeChains {
			for _, batchRows := range []int{2, 300, 4096} {
				o := Options{BatchRows: batchRows, SparkSizes: batchRows == 300, NewAccount: accounts.New}
				got := vectortest.Collect(t, chain(t, table.Reader(batchRows), table.Columns, o, phases(table.Columns[:c.keys], calls, modes...)))
				vectortest.RequireSame(t, want, got, c.name, modes, batchRows)
				require.Zero(t, accounts.Budget.Used())
			}
		}
	}
}

func TestSpillingChangesNeitherRowsNorOrder(t *testing.T) {
	table, calls := sampleTable(t, 2000, rowtest.Integers(900, 1<<40).OrNull(500), true)
	keys := table.Columns[:1]
	want := modelGroups(table, keys, calls)
	for _, sparkSizes := range []bool{true, false} {
		for _, modes := range modeChains {
			accounts := rowtest.NewAccounts(1 << 20)
			o := Options{BatchRows: 100, SparkSizes: sparkSizes, MaySkip: true, NewAccount: accounts.New}
			vectortest.RequireSame(t, want, vectortest.Collect(t, chain(t, table.Reader(100), table.Columns, o, phases(keys, calls, modes...))), sparkSizes, modes)
			require.Positive(t, accounts.Close())
		}
	}
}

func TestPartialPhaseRepeatsGroupsOnlyWhenAllowed(t *testing.T) {
	const distinct = 2 * skipAfter
	column := &vector.Vector{Type: bigintType, Slots: make([]int64, 2*distinct)}
	for i := range column.Slots {
		column.Slots[i] = int64(i % distinct)
	}
	keys := []*expr.Expr{expr.NewColumn(1, "k", bigintType, false)}
	partialRows := func(limit int64, sparkSizes, maySkip bool) (rows int) {
		accounts := rowtest.NewAccounts(limit)
		defer accounts.Close()
		input := vectortest.Replay(&vector.Batch{Columns: []*vector.Vector{column}, Rows: column.Len()})
		o := Options{BatchRows: 4096, SparkSizes: sparkSizes, MaySkip: maySkip, NewAccount: accounts.New}
		require.NoError(t, rowtest.Each(chain(t, input, keys, o, phases(keys, nil, plan.Partial)), func(b *vector.Batch) { rows += b.Rows }))
		return rows
	}
	require.Equal(t, distinct, partialRows(1<<30, true, true))
	require.Equal(t, distinct, partialRows(2<<20, true, true), "it spills rather than repeat a group")
	require.Equal(t, distinct, partialRows(1<<30, false, false))
	require.Equal(t, 2*distinct, partialRows(1<<30, false, true))
}

func TestAccumulatorMergesInOrder(t *testing.T) {
	table, calls := sampleTable(t, 30, rowtest.Integers(1, 1), true)
	for _, call := range calls {
		if call.Filter != nil {
			continue
		}
		accumulate := func() *Accumulator {
			a, err := NewAccumulator(expr.Env{}, rowtest.NewAccounts(0).New(), call)
			require.NoError(t, err)
			a.Reset(2)
			return a
		}
		add := func(a *Accumulator, from, to int) {
			column := table.Batch().Slice(from, to).Columns[expr.Position(table.Columns, call.Args[0].ID)]
			require.NoError(t, a.Add([]*vector.Vector{column}, slices.Repeat([]int32{1}, to-from)))
		}
		whole, middle := accumulate(), accumulate()
		add(middle, 10, 20)
		buffers, err := middle.Buffers(0, 2)
		require.NoError(t, err)
		add(whole, 0, 10)
		require.NoError(t, whole.Merge(buffers, []int32{0, 1}))
		add(whole, 20, 30)
		result, err := whole.Result(0, 2)
		require.NoError(t, err)
		want := rowtest.Row{model(call, table.Columns, nil), model(call, table.Columns, table.Rows)}
		vectortest.RequireSame(t, []rowtest.Row{want}, []rowtest.Row{{result.Value(0), result.Value(1)}}, call.String())
	}
}

func BenchmarkAggregate(b *testing.B) {
	const rows = 1 << 20
	for _, c := range []struct {
		name string
		keys []rowtest.Column
	}{
		{"global", nil},
		{"few groups", []rowtest.Column{rowtest.Strings(3, 0), rowtest.Strings(2, 0)}},
		{"dense", []rowtest.Column{rowtest.Integers(200_000, 1)}},
		{"sorted", []rowtest.Column{rowtest.Rising(4, 4)}},
		{"sparse", []rowtest.Column{rowtest.Integers(200_000, 9973)}},
		{"two wide keys", []rowtest.Column{rowtest.Integers(2000, 1<<20), rowtest.Integers(2000, 1<<20)}},
		{"strings", []rowtest.Column{rowtest.Strings(500_000, 20)}},
	} {
		b.Run(c.name, func(b *testing.B) {
			table := rowtest.Random(1, rows, append(c.keys, rowtest.Integers(1000, 1), rowtest.Integers(1000, 1))...)
			keys, x, y := table.Columns[:len(c.keys)], table.Columns[len(c.keys)], table.Columns[len(c.keys)+1]
			ops := phases(keys, []*expr.Expr{resolve(b, "sum", x), resolve(b, "sum", y), resolve(b, "count", y)}, plan.Complete)
			input, o := table.Batch(), Options{BatchRows: 4096, NewAccount: rowtest.NewAccounts(0).New}
			for b.Loop() {
				require.NoError(b, rowtest.Each(chain(b, vectortest.Replay(input), table.Columns, o, ops), func(*vector.Batch) {}))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
		})
	}
}
