package vector

import (
	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/types"
)

// Buffer is a vector that its owner refills for each batch, reusing the memory.
// The zero Buffer is ready for use.
type Buffer struct {
	Vector
	slots, highs []int64
	nulls        []bool
	codes        []int32
}

// Reset makes b a column of type t whose slots are yet to be written, with no NULLs, high words, bytes or dictionary.
func (b *Buffer) Reset(t types.Type, rows int) *Vector {
	b.slots = Resize(b.slots, rows)
	b.Vector = Vector{Type: t, Slots: b.slots}
	return &b.Vector
}

// AddNulls gives the column a Nulls, all false, unless it has its own already, and returns it.
func (b *Buffer) AddNulls() []bool {
	if b.Len() > 0 && (b.Nulls == nil || len(b.nulls) == 0 || &b.Nulls[0] != &b.nulls[0]) {
		b.nulls = Resize(b.nulls, b.Len())
		clear(b.nulls[copy(b.nulls, b.Nulls):])
		b.Nulls = b.nulls
	}
	return b.Nulls
}

// AddHighs gives the column a Highs that is yet to be written, and returns it.
func (b *Buffer) AddHighs() []int64 {
	if b.Len() > 0 {
		b.highs = Resize(b.highs, b.Len())
		b.Highs = b.highs
	}
	return b.Highs
}

// SetDecimal writes a row, and gives the column high words when the first value needs them.
func (b *Buffer) SetDecimal(row int, value decimal.Int) {
	b.Slots[row] = int64(value.Lo)
	if b.Highs == nil && !value.Is64() {
		highs := b.AddHighs()
		for i, low := range b.Slots {
			highs[i] = low >> 63
		}
	}
	if b.Highs != nil {
		b.Highs[row] = value.Hi
	}
}

// AddCodes ties the column to dict with Codes that are yet to be written, and returns them.
func (b *Buffer) AddCodes(dict *Vector) []int32 {
	b.codes = Resize(b.codes, b.Len())
	b.Dict, b.Codes = dict, b.codes
	return b.Codes
}

// Take fills b with the given rows of src. Bytes and elements are shared with src, not copied.
func (b *Buffer) Take(src *Vector, rows []int32) *Vector {
	v := b.Reset(src.Type, len(rows))
	v.Bytes, v.Elems = src.Bytes, src.Elems
	Gather(v.Slots, src.Slots, rows)
	if src.Nulls != nil {
		Gather(b.AddNulls(), src.Nulls, rows)
	}
	if src.Highs != nil {
		Gather(b.AddHighs(), src.Highs, rows)
	}
	if src.Dict != nil {
		Gather(b.AddCodes(src.Dict), src.Codes, rows)
	}
	return v
}

// TakeOrNull is Take, with a NULL for each negative row number. It works in scratch, and returns that for the next call.
func (b *Buffer) TakeOrNull(src *Vector, rows, scratch []int32) []int32 {
	if src.Len() == 0 {
		v := b.Reset(src.Type, len(rows))
		v.Elems = src.Elems
		clear(v.Slots)
		Fill(b.AddNulls(), true)
		return scratch
	}
	scratch = Resize(scratch, len(rows))
	var signs int32
	for i, row := range rows {
		scratch[i], signs = max(row, 0), signs|row
	}
	b.Take(src, scratch)
	if signs < 0 {
		nulls := b.AddNulls()
		for i, row := range rows {
			missing := row < 0
			nulls[i] = nulls[i] || missing
		}
	}
	return scratch
}

// Repeat fills b with copies of one row of src. Bytes and elements are shared with src.
func (b *Buffer) Repeat(src *Vector, row, copies int) *Vector {
	v := b.Reset(src.Type, copies)
	v.Bytes, v.Elems = src.Bytes, src.Elems
	Fill(v.Slots, src.Slots[row])
	if src.IsNull(row) {
		Fill(b.AddNulls(), true)
	}
	if src.Highs != nil {
		Fill(b.AddHighs(), src.Highs[row])
	}
	return v
}

// Constant returns a new column that holds value in every row.
func Constant(t types.Type, value types.Value, rows int) *Vector {
	one := New(t)
	one.AppendValue(value)
	return new(Buffer).Repeat(one, 0, rows)
}

// Gather sets dst[i] to src[rows[i]].
func Gather[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

// Fill sets every element of dst to value.
func Fill[T any](dst []T, value T) {
	for i := range dst {
		dst[i] = value
	}
}

// Resize returns a slice of n elements with any content, in s's memory if that is large enough.
func Resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, max(n, 2*cap(s)))
}
