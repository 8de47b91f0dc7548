// Package vector holds columns of rows in the one layout that every operator reads.
//
// Every type takes one 8-byte slot a row, so moving rows is a single loop whatever their type,
// and large columns hold no pointers for the garbage collector to follow.
//
// Batches are dense: row i of a batch is slot i of each column. A selection, a []int32 of row numbers,
// lives only inside a scan, filter or join, which gathers the surviving rows before it hands them on.
package vector

import (
	"unsafe"

	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/types"
)

// Vector is a column. Whoever did not create a vector only reads it.
type Vector struct {
	Type types.Type
	// Slots has one entry a row: what types.Value.Int holds, or a Span for a string, binary or array.
	// A float is held as the float64 of the same value. A NULL row's slot holds anything, but its Span is within bounds.
	Slots []int64
	// Nulls is true for each NULL row. It is nil, never empty, when no row is known to be NULL.
	Nulls []bool
	// Highs holds the high words of a wide decimal. It is nil while every value fits its slot.
	Highs []int64
	// Bytes is what the spans of a string or binary point into, in any order, overlapping or with gaps.
	Bytes []byte
	// Elems is what the spans of an array point into.
	Elems *Vector
	// Dict and Codes are a shortcut that a reader may ignore: when Dict is set, row i, unless NULL, equals Dict's row Codes[i].
	// Every code is within bounds. A Dict has no NULLs and never changes, so work done for it may be kept under its pointer.
	Dict  *Vector
	Codes []int32
}

// Span is a stretch of Vector.Bytes or Vector.Elems.
type Span struct{ Start, Len uint32 }

// New returns a vector of no rows.
func New(t types.Type) *Vector {
	v := &Vector{Type: t}
	if t.Kind == types.Array {
		v.Elems = New(t.Elem())
	}
	return v
}

// Len returns the number of rows.
func (v *Vector) Len() int { return len(v.Slots) }

// Floats returns the slots of a float or double column.
func (v *Vector) Floats() []float64 { return reinterpret[float64](v.Slots) }

// Spans returns the slots of a string, binary or array column.
func (v *Vector) Spans() []Span { return reinterpret[Span](v.Slots) }

func reinterpret[T float64 | Span](slots []int64) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(slots))), len(slots))
}

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool { return v.Nulls != nil && v.Nulls[row] }

// BytesAt returns a string or binary row, without copying it.
func (v *Vector) BytesAt(row int) []byte {
	s := v.Spans()[row]
	return v.Bytes[s.Start : int(s.Start)+int(s.Len)]
}

// High returns the high word of a decimal row.
func (v *Vector) High(row int) int64 {
	if v.Highs != nil {
		return v.Highs[row]
	}
	return v.Slots[row] >> 63
}

// Decimal returns a decimal row without its scale.
func (v *Vector) Decimal(row int) decimal.Int {
	return decimal.Int{Hi: v.High(row), Lo: uint64(v.Slots[row])}
}

// Value returns a copy of one row. It is too slow for a loop over a batch.
func (v *Vector) Value(row int) types.Value {
	switch {
	case v.IsNull(row):
		return types.NullValue()
	case v.Type.IsBytes():
		return types.Value{Str: string(v.BytesAt(row))}
	case v.Type.Kind == types.Decimal:
		return types.Value{Int: v.Slots[row], High: v.High(row)}
	case v.Type.Kind == types.Array:
		span := v.Spans()[row]
		elems := make([]types.Value, span.Len)
		for i := range elems {
			elems[i] = v.Elems.Value(int(span.Start) + i)
		}
		return types.Value{Elems: elems}
	}
	return types.Value{Int: v.Slots[row]}
}

// Slice returns rows [from, to) as a view of v's memory.
func (v *Vector) Slice(from, to int) Vector {
	view := *v
	view.Slots = v.Slots[from:to:to]
	view.Nulls = sliceOptional(v.Nulls, from, to)
	view.Highs = sliceOptional(v.Highs, from, to)
	view.Codes = sliceOptional(v.Codes, from, to)
	return view
}

func sliceOptional[T any](s []T, from, to int) []T {
	if s == nil || from == to {
		return nil
	}
	return s[from:to:to]
}

// Batch is some rows of several columns. It may have rows and no columns.
type Batch struct {
	Columns []*Vector
	Rows    int
}

// NewBatch returns a batch of no rows.
func NewBatch(columns []types.Type) *Batch {
	b := &Batch{Columns: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Columns[i] = New(t)
	}
	return b
}

// Slice returns rows [from, to) as a view of b's memory.
func (b *Batch) Slice(from, to int) *Batch {
	views, columns := make([]Vector, len(b.Columns)), make([]*Vector, len(b.Columns))
	for i, column := range b.Columns {
		views[i] = column.Slice(from, to)
		columns[i] = &views[i]
	}
	return &Batch{Columns: columns, Rows: to - from}
}

// Reader is a stream of batches: an operator or a scan.
type Reader interface {
	// Next returns the next batch, which has at least one row, or nil at the end.
	// The batch and all that it points to, a Dict aside, are valid until the next call; a caller that keeps rows copies them.
	Next() (*Batch, error)
	// Close releases the reader's memory and closes its inputs. It may come before the end.
	Close()
}
