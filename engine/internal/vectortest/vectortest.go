// Package vectortest makes rows for operators' tests, and moves them in and out of batches.
package vectortest

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Row is a value for each column.
type Row = []types.Value

// Types has a type for each way in which vectors hold values.
var Types = []types.Type{
	types.Of(types.BigInt), types.Of(types.Double), types.Of(types.String), types.DecimalOf(38, 2), types.ArrayOf(types.Of(types.String)),
}

// BatchSizes are those at which operators are replayed.
var BatchSizes = []int{1, 3, 64, 4096}

// Columns returns references to columns of the given types, with ids from first on.
func Columns(first expr.ID, columns []types.Type) []*expr.Expr {
	refs := make([]*expr.Expr, len(columns))
	for i, t := range columns {
		refs[i] = expr.NewColumn(first+expr.ID(i), "c"+strconv.Itoa(i), t, true)
	}
	return refs
}

// Random returns rows whose columns each have up to distinct values, awkward ones among them, and perhaps NULLs.
func Random(random *rand.Rand, columns []types.Type, rows, distinct int, nulls bool) []Row {
	all := make([]Row, rows)
	for i := range all {
		all[i] = make(Row, len(columns))
		for c, t := range columns {
			if all[i][c] = Value(t, random.IntN(distinct)); nulls && random.IntN(8) == 0 {
				all[i][c] = types.NullValue()
			}
		}
	}
	return all
}

// Value returns value number n of a type. The first few are tame.
func Value(t types.Type, n int) types.Value {
	switch {
	case t.IsBytes():
		return types.Value{Str: strings.Repeat("shared\x00", n%4) + strconv.Itoa(n)[n%2:] + strings.Repeat("\x00", n%3)}
	case t.IsFloating():
		if awkward := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1)}; n >= 5 && n < 5+len(awkward) {
			return types.FloatValue(awkward[n-5])
		}
		return types.FloatValue(float64(n-3) / 4)
	case t.Kind == types.Array:
		elems := make([]types.Value, n%3)
		for i := range elems {
			if elems[i] = Value(t.Elem(), n/3+i); (n+i)%5 == 0 {
				elems[i] = types.NullValue()
			}
		}
		return types.Value{Elems: elems}
	case t.IsWide() && n%7 == 6:
		return types.Value{Int: int64(n) * -0x61c8864680b583eb, High: int64(n%5 - 2)}
	case t.Kind == types.Decimal:
		return types.DecimalValue(int64(n - 3))
	case t.Kind == types.BigInt && n%100 == 99:
		return types.Value{Int: math.MaxInt64 + int64(n/100%2)}
	}
	return types.Value{Int: int64(n - 3)}
}

// Batch returns rows as one batch. The slots of NULL numbers hold rubbish, as they may.
func Batch(columns []types.Type, rows []Row) *vector.Batch {
	b := vector.NewBatch(columns)
	for i, row := range rows {
		for c, value := range row {
			if b.Columns[c].AppendValue(value); value.Null && columns[c].IsNumeric() {
				b.Columns[c].Slots[i] = math.MaxInt64 - int64(i)
			}
		}
	}
	b.Rows = len(rows)
	return b
}

// Reader returns rows in batches, each of which it spoils when the next is asked for.
func Reader(columns []types.Type, rows []Row, batchRows int) vector.Reader {
	return &spoilingReader{columns: columns, rows: rows, batchRows: batchRows, last: &vector.Batch{}}
}

type spoilingReader struct {
	columns   []types.Type
	rows      []Row
	batchRows int
	last      *vector.Batch
}

func (r *spoilingReader) Next() (*vector.Batch, error) {
	r.Close()
	count := min(r.batchRows, len(r.rows))
	if count == 0 {
		return nil, nil
	}
	r.last, r.rows = Batch(r.columns, r.rows[:count]), r.rows[count:]
	return r.last, nil
}

func (r *spoilingReader) Close() {
	for _, column := range r.last.Columns {
		clear(column.Slots)
		clear(column.Bytes)
	}
}

// Replay returns a reader of a batch's rows that costs next to nothing, for benchmarks.
func Replay(b *vector.Batch) vector.Reader { return &replayReader{all: b} }

type replayReader struct {
	all  *vector.Batch
	next int
}

func (r *replayReader) Next() (*vector.Batch, error) {
	from := r.next
	if r.next = min(from+4096, r.all.Rows); from == r.next {
		return nil, nil
	}
	return r.all.Slice(from, r.next), nil
}

func (*replayReader) Close() {}

// Integers returns a batch of bigint columns.
func Integers(rows int, columns ...func(row int) int) *vector.Batch {
	b := &vector.Batch{Rows: rows}
	for _, value := range columns {
		column := &vector.Vector{Type: types.Of(types.BigInt), Slots: make([]int64, rows)}
		for row := range rows {
			column.Slots[row] = int64(value(row))
		}
		b.Columns = append(b.Columns, column)
	}
	return b
}

// TypesOf returns the types of a batch's columns.
func TypesOf(b *vector.Batch) []types.Type {
	columns := make([]types.Type, len(b.Columns))
	for i, column := range b.Columns {
		columns[i] = column.Type
	}
	return columns
}

// RowsOf returns the rows of some batches.
func RowsOf(batches ...*vector.Batch) []Row {
	var rows []Row
	for _, b := range batches {
		for i := range b.Rows {
			row := make(Row, len(b.Columns))
			for c, column := range b.Columns {
				row[c] = column.Value(i)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// Drain shows each of a reader's batches to use, if that is not nil, and closes the reader.
func Drain(t testing.TB, reader vector.Reader, use func(*vector.Batch)) {
	t.Helper()
	defer reader.Close()
	for {
		b, err := reader.Next()
		require.NoError(t, err)
		if b == nil {
			return
		}
		if b.Rows == 0 {
			t.Fatal("the reader gave a batch of no rows")
		}
		if use != nil {
			use(b)
		}
	}
}

// Collect returns all of a reader's rows, and closes it.
func Collect(t testing.TB, reader vector.Reader) []Row {
	t.Helper()
	var rows []Row
	Drain(t, reader, func(b *vector.Batch) { rows = append(rows, RowsOf(b)...) })
	return rows
}

// RequireSame fails at the first row that differs.
func RequireSame(t testing.TB, want, got []Row, what ...any) {
	t.Helper()
	for i := range min(len(want), len(got)) {
		if !slices.EqualFunc(want[i], got[i], types.Value.Same) {
			t.Fatalf("%v: row %d of %d is %v, not %v", what, i, len(want), got[i], want[i])
		}
	}
	require.Equal(t, len(want), len(got), "%v: number of rows", what)
}
