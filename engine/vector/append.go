package vector

import (
	"math"
	"slices"
	"unsafe"

	"github.com/aqebench/aqebench/engine/types"
)

// The methods in this file copy rows into a vector that owns its memory: one from New, never a view or a Buffer's.

// Append copies all of src's rows to the end of v.
func (v *Vector) Append(src *Vector) error {
	start := v.Len()
	v.Slots = append(v.Slots, src.Slots...)
	if src.Nulls != nil {
		v.Nulls = append(v.nullsUpTo(start), src.Nulls...)
	}
	if src.Highs != nil {
		v.Highs = append(v.highsUpTo(start), src.Highs...)
	}
	return v.finishAppend(start, src)
}

// AppendRows copies the given rows of src to the end of v.
func (v *Vector) AppendRows(src *Vector, rows []int32) error {
	if len(rows) == 0 {
		return nil
	}
	start := v.Len()
	v.Slots = appendGathered(v.Slots, src.Slots, rows)
	if src.Nulls != nil {
		v.Nulls = appendGathered(v.nullsUpTo(start), src.Nulls, rows)
	}
	if src.Highs != nil {
		v.Highs = appendGathered(v.highsUpTo(start), src.Highs, rows)
	}
	return v.finishAppend(start, src)
}

// AppendValue adds one row. It is too slow for a loop over a batch.
func (v *Vector) AppendValue(value types.Value) {
	row := v.Len()
	v.Slots = append(v.Slots, value.Int)
	switch {
	case value.Null:
		v.Nulls = append(v.nullsUpTo(row), true)
	case v.Type.IsBytes():
		v.Spans()[row] = Span{uint32(len(v.Bytes)), uint32(len(value.Str))}
		v.Bytes = append(v.Bytes, value.Str...)
	case v.Type.Kind == types.Array:
		v.Spans()[row] = Span{uint32(v.Elems.Len()), uint32(len(value.Elems))}
		for _, elem := range value.Elems {
			v.Elems.AppendValue(elem)
		}
	case v.Type.Kind == types.Decimal && value.High != value.Int>>63:
		v.Highs = append(v.highsUpTo(row), value.High)
	}
	v.padOptional()
}

// Clear drops v's rows and keeps the memory of its slots and bytes.
func (v *Vector) Clear() {
	v.Slots, v.Bytes, v.Nulls, v.Highs = v.Slots[:0], v.Bytes[:0], nil, nil
	if v.Elems != nil {
		v.Elems.Clear()
	}
}

// Append copies all of src's rows to the end of b.
func (b *Batch) Append(src *Batch) error {
	for i, column := range b.Columns {
		if err := column.Append(src.Columns[i]); err != nil {
			return err
		}
	}
	b.Rows += src.Rows
	return nil
}

// AppendRows copies the given rows of src to the end of b.
func (b *Batch) AppendRows(src *Batch, rows []int32) error {
	for i, column := range b.Columns {
		if err := column.AppendRows(src.Columns[i], rows); err != nil {
			return err
		}
	}
	b.Rows += len(rows)
	return nil
}

// Clear drops b's rows and keeps its memory.
func (b *Batch) Clear() {
	for _, column := range b.Columns {
		column.Clear()
	}
	b.Rows = 0
}

func appendGathered[T any](dst, src []T, rows []int32) []T {
	start := len(dst)
	dst = slices.Grow(dst, len(rows))[:start+len(rows)]
	Gather(dst[start:], src, rows)
	return dst
}

func (v *Vector) nullsUpTo(rows int) []bool {
	return append(v.Nulls, make([]bool, rows-len(v.Nulls))...)
}

func (v *Vector) highsUpTo(rows int) []int64 {
	highs := v.Highs
	for _, low := range v.Slots[len(highs):rows] {
		highs = append(highs, low>>63)
	}
	return highs
}

func (v *Vector) padOptional() {
	if v.Nulls != nil {
		v.Nulls = v.nullsUpTo(v.Len())
	}
	if v.Highs != nil {
		v.Highs = v.highsUpTo(v.Len())
	}
}

// finishAppend copies what the spans from row start on point to in src, and points them at the copies.
func (v *Vector) finishAppend(start int, src *Vector) error {
	v.padOptional()
	if !v.Type.IsBytes() && v.Type.Kind != types.Array {
		return nil
	}
	spans := v.Spans()[start:]
	if src.Nulls != nil {
		for i := range spans {
			if v.Nulls[start+i] {
				spans[i] = Span{}
			}
		}
	}
	if v.Type.Kind == types.Array {
		return v.copyElems(spans, src.Elems)
	}
	return v.copyBytes(spans, src.Bytes)
}

// shortCopy is the length up to which one fixed-size move beats a call to memmove.
const shortCopy = 64

func (v *Vector) copyBytes(spans []Span, src []byte) error {
	if len(spans) == 0 {
		return nil
	}
	at, first := len(v.Bytes), spans[0].Start
	var total int
	var longest, gaps uint32
	for _, s := range spans {
		gaps |= s.Start ^ (first + uint32(total))
		total, longest = total+int(s.Len), max(longest, s.Len)
	}
	if at+total > math.MaxUint32 {
		return errTooLarge(v.Type)
	}
	dst := slices.Grow(v.Bytes, total+shortCopy)[:at+total+shortCopy]
	switch {
	case gaps == 0:
		copy(dst[at:], src[first:int(first)+total])
		for i := range spans {
			spans[i].Start += uint32(at) - first
		}
	case longest <= 16:
		copyEach[[16]byte](dst, at, spans, src)
	case longest <= 32:
		copyEach[[32]byte](dst, at, spans, src)
	default:
		copyEach[[shortCopy]byte](dst, at, spans, src)
	}
	v.Bytes = dst[:at+total]
	return nil
}

// copyEach moves a whole Chunk for each string that fits one. The next string overwrites the excess.
func copyEach[Chunk [16]byte | [32]byte | [shortCopy]byte](dst []byte, at int, spans []Span, src []byte) {
	var chunk Chunk
	for i, s := range spans {
		from, length := int(s.Start), int(s.Len)
		if length <= len(chunk) && from+len(chunk) <= len(src) {
			chunk = *(*Chunk)(unsafe.Pointer(&src[from]))
			*(*Chunk)(unsafe.Pointer(&dst[at : at+len(chunk)][0])) = chunk
		} else {
			copy(dst[at:], src[from:from+length])
		}
		spans[i].Start = uint32(at)
		at += length
	}
}

func (v *Vector) copyElems(spans []Span, src *Vector) error {
	for i, s := range spans {
		if v.Elems.Len()+int(s.Len) > math.MaxUint32 {
			return errTooLarge(v.Type)
		}
		spans[i].Start = uint32(v.Elems.Len())
		elems := src.Slice(int(s.Start), int(s.Start)+int(s.Len))
		if err := v.Elems.Append(&elems); err != nil {
			return err
		}
	}
	return nil
}

func errTooLarge(t types.Type) error {
	return types.Errorf("COLUMN_TOO_LARGE", "one task cannot hold more than 4 GB of a %v column; use more partitions", t)
}
