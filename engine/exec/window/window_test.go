package window

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/exec/sorting"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/vectortest"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

type row = vectortest.Row

// The columns of every test.
const (
	partitionColumn = iota
	orderColumn
	valueColumn
	startColumn
	endColumn
)

var (
	columns = slices.Repeat([]types.Type{types.Of(types.BigInt)}, endColumn+1)
	env     = expr.NewEnv(conf.Defaults())
)

func number(n int) types.Value { return types.Value{Int: int64(n)} }

func order(a, b row) int { return types.Compare(columns[0], a[orderColumn], b[orderColumn]) }

func distance(b plan.Bound) int { return int(b.Rows) * (int(b.Kind) - int(plan.CurrentRow)) }

// partitions returns sorted rows, with the keys that a RANGE frame's distances give.
func partitions(random *rand.Rand, count, longest int, frame plan.Frame) [][]row {
	all := make([][]row, count)
	for p := range all {
		all[p] = vectortest.Random(random, columns, 1+random.IntN(longest), 40, true)
		slices.SortStableFunc(all[p], order)
		for _, r := range all[p] {
			r[partitionColumn], r[startColumn], r[endColumn] = number(p), r[orderColumn], r[orderColumn]
			if !r[orderColumn].Null {
				r[startColumn].Int += int64(distance(frame.Start))
				r[endColumn].Int += int64(distance(frame.End))
			}
		}
	}
	return all
}

func valuesOf(rows []row, skipNulls bool) (values []types.Value) {
	for _, r := range rows {
		if !skipNulls || !r[valueColumn].Null {
			values = append(values, r[valueColumn])
		}
	}
	return values
}

func nth(values []types.Value, n int) types.Value {
	if n < 0 || n >= len(values) {
		return types.NullValue()
	}
	return values[n]
}

func modelFrame(rows []row, i int, f plan.Frame) (frame []row) {
	for j, r := range rows {
		fromStart, fromEnd := j-i-distance(f.Start), j-i-distance(f.End)
		if f.Range {
			fromStart, fromEnd = types.Compare(columns[0], r[orderColumn], rows[i][startColumn]), types.Compare(columns[0], r[orderColumn], rows[i][endColumn])
		}
		if (f.Start.Kind == plan.UnboundedPreceding || fromStart >= 0) && (f.End.Kind == plan.UnboundedFollowing || fromEnd <= 0) {
			frame = append(frame, r)
		}
	}
	return frame
}

// model computes a function for one row from its definition. Every constant argument is 2.
func model(f Function, rows []row, i int) types.Value {
	before, _ := slices.BinarySearchFunc(rows, rows[i], order)
	switch f.Call.Name {
	case "row_number":
		return number(i + 1)
	case "rank":
		return number(before + 1)
	case "dense_rank":
		return number(len(slices.CompactFunc(slices.Clone(rows[:i+1]), func(a, b row) bool { return order(a, b) == 0 })))
	case "percent_rank":
		return types.FloatValue(float64(before) / float64(max(1, len(rows)-1)))
	case "cume_dist":
		through, _ := slices.BinarySearchFunc(rows, rows[i], func(a, b row) int { return cmp.Or(order(a, b), -1) })
		return types.FloatValue(float64(through) / float64(len(rows)))
	case "ntile":
		return number(1 + i/((len(rows)+1)/2))
	case "lead":
		return nth(valuesOf(rows[i+1:], f.Call.IgnoreNulls), 1)
	case "lag":
		if earlier := valuesOf(rows[:i], f.Call.IgnoreNulls); len(earlier) >= 2 {
			return earlier[len(earlier)-2]
		}
		return rows[i][orderColumn]
	}
	return modelOfFrame(f.Call, modelFrame(rows, i, f.Frame))
}

func modelOfFrame(call *expr.Expr, frame []row) types.Value {
	candidates, present := valuesOf(frame, call.IgnoreNulls), valuesOf(frame, true)
	var sum, xor int64
	for _, value := range present {
		sum, xor = sum+value.Int, xor^value.Int
	}
	sorted := slices.SortedFunc(slices.Values(present), func(a, b types.Value) int { return cmp.Compare(a.Int, b.Int) })
	value, always := map[string]types.Value{
		"first": nth(candidates, 0), "last": nth(candidates, len(candidates)-1), "nth_value": nth(candidates, 1),
		"min": nth(sorted, 0), "max": nth(sorted, len(sorted)-1), "count": number(len(present)), "collect_list": {Elems: present},
	}[call.Name]
	switch {
	case always:
		return value
	case len(present) == 0:
		return types.NullValue()
	}
	return map[string]types.Value{"sum": {Int: sum}, "bit_xor": {Int: xor}, "avg": types.FloatValue(float64(sum) / float64(len(present)))}[call.Name]
}

func function(t testing.TB, name string, frame plan.Frame, ignoreNulls bool) Function {
	refs, two := vectortest.Columns(1, columns), expr.NewLiteral(types.Of(types.Int), number(2))
	f, args := Function{Frame: frame, StartKey: startColumn, EndKey: endColumn, Args: []int{valueColumn}}, []*expr.Expr{refs[valueColumn]}
	switch name {
	case "row_number", "rank", "dense_rank", "percent_rank", "cume_dist":
		args, f.Args = nil, nil
	case "ntile":
		args = []*expr.Expr{two}
	case "lead", "nth_value":
		args = append(args, two)
	case "lag":
		args, f.Args = append(args, two, refs[orderColumn]), []int{valueColumn, valueColumn, orderColumn}
	}
	var err error
	f.Call, err = expr.Resolve(env, name, args...)
	require.NoError(t, err)
	f.Call.IgnoreNulls = ignoreNulls
	return f
}

func open(t testing.TB, input vector.Reader, functions []Function, batchRows int, account *memory.Account) vector.Reader {
	reader, err := NewReader(t.Context(), input, Options{
		Columns: columns, Passed: valueColumn + 1, Partition: sorting.Keys{{Column: partitionColumn}}, Order: sorting.Keys{{Column: orderColumn}},
		Functions: functions, Env: env, BatchRows: batchRows,
	}, account)
	require.NoError(t, err)
	return reader
}

var names = []string{
	"row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "lag", "lead",
	"first", "last", "nth_value", "min", "max", "count", "sum", "avg", "bit_xor", "collect_list",
}

func TestFunctionsMatchTheirDefinitions(t *testing.T) {
	for seed := range uint64(80) {
		random := rand.New(rand.NewPCG(seed, 0))
		bound := func(least plan.BoundKind) plan.Bound {
			return plan.Bound{Kind: least + plan.BoundKind(random.IntN(4)), Rows: []int64{0, 1, 3, 50}[random.IntN(4)]}
		}
		frame := plan.Frame{Range: random.IntN(2) == 0, Start: bound(plan.UnboundedPreceding), End: bound(plan.Preceding)}
		var functions []Function
		for _, name := range names {
			functions = append(functions, function(t, name, frame, seed%2 == 0))
		}
		input := partitions(random, 3, []int{2, 20, 110}[random.IntN(3)], frame)
		var want []row
		for _, rows := range input {
			for i, r := range rows {
				out := slices.Clone(r[:valueColumn+1])
				for _, f := range functions {
					out = append(out, model(f, rows, i))
				}
				want = append(want, out)
			}
		}
		t.Run(fmt.Sprint(seed, frame), func(t *testing.T) {
			batchRows := vectortest.BatchSizes[random.IntN(4)]
			reader := open(t, vectortest.Reader(columns, slices.Concat(input...), batchRows), functions, batchRows, memory.NewBudget(0, 0).Account("Window"))
			vectortest.RequireSame(t, want, vectortest.Collect(t, reader))
		})
	}
}

var running = plan.Frame{End: plan.Bound{Kind: plan.CurrentRow}}

func TestLongPartitionSpillsOrNamesTheOperator(t *testing.T) {
	const rows = 100000
	same := func(i int) int { return i }
	batch := vectortest.Integers(rows, func(i int) int { return i / (rows - 10) }, same, same, same, same)
	functions := []Function{function(t, "bit_xor", running, false)}
	functions[0].StartKey, functions[0].EndKey = -1, -1
	read := func(account *memory.Account) vector.Reader {
		return open(t, vectortest.Replay(batch), functions, 4096, account)
	}

	tight := memory.NewBudget(7<<20, 1).Account("Window")
	vectortest.RequireSame(t, vectortest.Collect(t, read(memory.NewBudget(0, 0).Account("Window"))), vectortest.Collect(t, read(tight)))
	require.Positive(t, tight.Spilled())

	reader := read(memory.NewBudget(1<<20, 1).Account("Window"))
	defer reader.Close()
	_, err := reader.Next()
	require.ErrorContains(t, err, "[UNABLE_TO_ACQUIRE_MEMORY] Window")
}

func TestGroupLimitKeepsTheRowsOfLowRank(t *testing.T) {
	input := partitions(rand.New(rand.NewPCG(1, 1)), 20, 60, running)
	for _, rank := range names[:3] {
		var want []row
		f := function(t, rank, running, false)
		for _, rows := range input {
			for i, r := range rows {
				if model(f, rows, i).Int <= 4 || rank != "row_number" && model(f, rows, i-1).Int <= 4 {
					want = append(want, r)
				}
			}
		}
		for _, batchRows := range vectortest.BatchSizes {
			var got []row
			limit := NewGroupLimit(columns, sorting.Keys{{Column: partitionColumn}}, sorting.Keys{{Column: orderColumn}}, rank, 4)
			vectortest.Drain(t, vectortest.Reader(columns, slices.Concat(input...), batchRows), func(b *vector.Batch) {
				kept, err := limit.Select(b)
				require.NoError(t, err)
				for _, i := range kept {
					got = append(got, vectortest.RowsOf(b.Slice(int(i), int(i)+1))...)
				}
			})
			vectortest.RequireSame(t, want, got)
		}
	}
}

func BenchmarkWindow(b *testing.B) {
	const rows = 1 << 20
	same, random := func(i int) int { return i }, rand.New(rand.NewPCG(1, 1))
	batch := vectortest.Integers(rows, func(i int) int { return i / 600 }, same, func(int) int { return random.IntN(1000) }, same, same)
	sliding, budget := plan.Frame{Start: plan.Bound{Kind: plan.Preceding, Rows: 100}, End: running.End}, memory.NewBudget(0, 0)
	for _, name := range []string{"row_number", "rank", "lag", "max", "sum", "avg", "bit_xor"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				vectortest.Drain(b, open(b, vectortest.Replay(batch), []Function{function(b, name, sliding, false)}, 4096, budget.Account("Window")), nil)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}
