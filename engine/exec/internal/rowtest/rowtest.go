// Package rowtest makes tables with chosen distributions of keys, and budgets, for the tests of hashing operators.
package rowtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/vectortest"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Row is a value of each column.
type Row = vectortest.Row

// Text is the same for two rows exactly when they are.
func Text(r Row) string { return fmt.Sprintf("%#v", r) }

// Column makes the values of one column.
type Column struct {
	Type  types.Type
	Value func(r *rand.Rand, row int) types.Value
}

// Integers gives count different bigints, step apart.
func Integers(count int, step int64) Column {
	return Column{types.Of(types.BigInt), func(r *rand.Rand, _ int) types.Value { return types.Value{Int: int64(r.IntN(count)-count/3) * step} }}
}

// Rising gives bigints that rise by step after every run rows.
func Rising(run int, step int64) Column {
	return Column{types.Of(types.BigInt), func(_ *rand.Rand, row int) types.Value { return types.Value{Int: int64(row/run) * step} }}
}

// Strings gives count different strings, the longest somewhat over padding bytes.
func Strings(count, padding int) Column {
	return Column{types.Of(types.String), func(r *rand.Rand, _ int) types.Value {
		n := r.IntN(count)
		return types.Value{Str: strings.TrimPrefix(fmt.Sprint(n), "0") + strings.Repeat("\x00", n%(padding+1))}
	}}
}

// Doubles gives count different doubles, one of them NaN.
func Doubles(count int) Column {
	return Column{types.Of(types.Double), func(r *rand.Rand, _ int) types.Value {
		if n := r.IntN(count); n > 0 {
			return types.FloatValue(float64(n-count/2) / 4)
		}
		return types.FloatValue(math.Float64frombits(0x7ff8 << 48))
	}}
}

// WideDecimals gives decimals of which a few need more than 64 bits.
func WideDecimals(count int) Column {
	return Column{types.DecimalOf(25, 2), func(r *rand.Rand, _ int) types.Value {
		v := types.DecimalValue(int64(r.IntN(count) - count/2))
		if r.IntN(200) == 0 {
			v.High += int64(r.IntN(5) - 2)
		}
		return v
	}}
}

// Arrays gives arrays of up to two elements.
func Arrays(elem Column) Column {
	return Column{types.ArrayOf(elem.Type), func(r *rand.Rand, row int) types.Value {
		elems := make([]types.Value, r.IntN(3))
		for i := range elems {
			elems[i] = elem.Value(r, row)
		}
		return types.Value{Elems: elems}
	}}
}

// OrNull makes about one value in so many NULL.
func (c Column) OrNull(oneIn int) Column {
	return Column{c.Type, func(r *rand.Rand, row int) types.Value {
		if r.IntN(oneIn) == 0 {
			return types.NullValue()
		}
		return c.Value(r, row)
	}}
}

// Table is rows and their columns.
type Table struct {
	Columns []*expr.Expr
	Rows    []Row
}

// Random returns a table whose columns have the ids from firstID on, which also seeds its values.
func Random(firstID expr.ID, rows int, columns ...Column) Table {
	r, t := rand.New(rand.NewPCG(uint64(firstID), uint64(rows))), Table{Rows: make([]Row, rows)}
	for c, column := range columns {
		t.Columns = append(t.Columns, expr.NewColumn(firstID+expr.ID(c), fmt.Sprint("c", c), column.Type, true))
		for i := range t.Rows {
			t.Rows[i] = append(t.Rows[i], column.Value(r, i))
		}
	}
	return t
}

// Batch returns all the rows.
func (t Table) Batch() *vector.Batch { return vectortest.Batch(expr.Types(t.Columns), t.Rows) }

// Reader returns the rows in batches of so many.
func (t Table) Reader(batchRows int) vector.Reader {
	return vectortest.Reader(expr.Types(t.Columns), t.Rows, batchRows)
}

// Each hands every batch of a reader to use, and closes it.
func Each(reader vector.Reader, use func(*vector.Batch)) error {
	defer reader.Close()
	for {
		b, err := reader.Next()
		if b == nil || err != nil {
			return err
		}
		use(b)
	}
}

// Accounts opens accounts on a budget of its own.
type Accounts struct {
	Budget *memory.Budget
	opened []*memory.Account
}

// NewAccounts returns a budget of limit bytes for one thread.
func NewAccounts(limit int64) *Accounts { return &Accounts{Budget: memory.NewBudget(limit, 1)} }

// New opens an account.
func (a *Accounts) New() *memory.Account {
	a.opened = append(a.opened, a.Budget.Account("TestOperator"))
	return a.opened[len(a.opened)-1]
}

// Close closes every account and returns the bytes that they spilled.
func (a *Accounts) Close() (spilled int64) {
	for _, account := range a.opened {
		spilled += account.Spilled()
		account.Close()
	}
	a.opened = nil
	return spilled
}
