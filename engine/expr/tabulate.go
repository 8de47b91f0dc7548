package expr

import (
	"math"
	"slices"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Dates, quantities and the like take few values in a narrow range. A costly function of one is computed
// once for each value in that range, and then looked up.

// Of a date, everything but these takes longer than a look-up. Of a number, only those do.
var (
	cheapOnDates    = []string{"year", "date_add", "date_sub", "datediff", "+", "-", "*", Cast}
	costlyOnNumbers = []string{"power", "exp", "ln", "log", "log2", "log10", "sin", "cos", "tan", "md5", "sha1", "sha2", "date_format"}
)

// maxTabulated keeps a table in a processor's cache. It is some 180 years of days.
const maxTabulated = 1 << 16

// tabulatedColumn returns the column by whose values e is worth tabulating, or nil.
func tabulatedColumn(e *Expr) *Expr {
	if e.Kind != Call || e.Type.Kind == types.Boolean || e.Type.Kind == types.Array {
		return nil
	}
	column, costly := onlyColumn(e), false
	switch {
	case column == nil:
	case column.Type.Kind == types.Date:
		costly = e.Any(func(x *Expr) bool {
			return x.Kind == Call && (!slices.Contains(cheapOnDates, x.Name) || x.Name == Cast && x.Args[0].Type.Kind == types.Date)
		})
	case column.Type.IsIntegral() || column.Type.Kind == types.Decimal && !column.Type.IsWide():
		costly = slices.Contains(costlyOnNumbers, e.Name) || e.Is(Cast) && e.Type == stringType
	}
	if !costly || !Deterministic(e) || e.Any(func(x *Expr) bool { return x.Kind != Call && x.Kind != Literal && x.Kind != Column }) {
		return nil
	}
	return column
}

// tabulation holds a call's results for the values from low to high of its column.
type tabulation struct {
	env          Env
	call, column *Expr
	low, high    int64
	results      *vector.Vector
	// unpaid counts the rows computed one by one since the last table was made, which bounds the work of making tables.
	unpaid    int64
	abandoned bool
}

func (p *program) tabulated(call, column *Expr) kernel {
	t := tabulation{env: p.Env, call: call, column: column, low: math.MaxInt64, high: math.MinInt64}
	x, plain := p.operand(column), &compilation{Env: p.Env, input: p.input, rowByRow: true}
	compute := plain.branch(call)
	if plain.err != nil {
		p.fail(plain.err)
	}
	var buffer vector.Buffer
	var codes []int32
	seesNulls := call.Any(func(e *Expr) bool { return e.Kind == Call && !NullIntolerant(e) })
	return func(in rows) (*vector.Vector, error) {
		if t.abandoned || seesNulls && x.Nulls != nil || !t.covers(x.Vector) {
			return compute(in)
		}
		codes = vector.Resize(codes, x.Len())
		for i, slot := range x.Slots {
			codes[i] = int32(min(uint64(slot-t.low), uint64(t.high-t.low))) // a NULL's slot holds anything
		}
		return lookUp(&buffer, t.results, codes, x), nil
	}
}

// covers reports whether the table has all the values of v, and makes a wider one if that pays.
func (t *tabulation) covers(v *vector.Vector) bool {
	low, high := t.low, t.high
	if v.Nulls == nil {
		least, most := simd.Extremes(v.Slots)
		low, high = min(low, least), max(high, most)
	}
	for i, null := range v.Nulls {
		if !null {
			low, high = min(low, v.Slots[i]), max(high, v.Slots[i])
		}
	}
	if low == t.low && high == t.high && t.results != nil {
		return true
	}
	t.low, t.high, t.results, t.unpaid = low, high, nil, t.unpaid+int64(v.Len())
	if t.abandoned = low <= high && uint64(high-low) >= maxTabulated; t.abandoned || low > high || t.unpaid <= high-low {
		return false
	}
	values := &vector.Vector{Type: v.Type, Slots: make([]int64, high-low+1)}
	for i := range values.Slots {
		values.Slots[i] = low + int64(i)
	}
	var err error
	compute := (&compilation{Env: t.env, input: []*Expr{t.column}, rowByRow: true}).branch(t.call)
	t.results, err = compute(rows{batch: &vector.Batch{Columns: []*vector.Vector{values}, Rows: values.Len()}})
	t.unpaid, t.abandoned = 0, err != nil // perhaps for a value that no row has
	return !t.abandoned
}

// lookUp gives each row of a column the result at its code, or NULL if the row is NULL.
func lookUp(buffer *vector.Buffer, results *vector.Vector, codes []int32, column *step) *vector.Vector {
	out := buffer.Take(results, codes)
	if inheritNulls(buffer, column); results.Nulls == nil && out.Type.IsBytes() {
		out.Dict, out.Codes = results, codes
	}
	return out
}
