package shuffle

import (
	"encoding/binary"
	"math"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Spark's UnsafeRow is a bit for each NULL in whole words, a word for each field, and then the fields' variable parts.

const (
	rowHeader    = 4  // the length that stands before each row of a block
	wideDecimals = 16 // the variable part of a wide decimal, even a NULL one
)

// DataSize returns the length of a batch's rows in Spark's format.
func DataSize(b *vector.Batch) int64 { return sparkSize(b, 0, b.Rows) }

func sparkSize(b *vector.Batch, from, to int) int64 {
	size := (to - from) * (nullBytes(len(b.Columns)) + 8*len(b.Columns))
	for _, v := range b.Columns {
		if v.Type.IsWide() {
			size += wideDecimals * (to - from)
		} else {
			size += variableSize(v, from, to)
		}
	}
	return int64(size)
}

func variableSize(v *vector.Vector, from, to int) int {
	size := 0
	switch {
	case v.Type.IsBytes():
		for i, span := range v.Spans()[from:to] {
			if !v.IsNull(from + i) {
				size += memory.Pad8(int(span.Len))
			}
		}
	case v.Type.IsWide():
		for row := from; row < to; row++ {
			if !v.IsNull(row) {
				size += memory.Pad8(v.Decimal(row).ByteLen())
			}
		}
	case v.Type.Kind == types.Array:
		for i, span := range v.Spans()[from:to] {
			if n, start := int(span.Len), int(span.Start); !v.IsNull(from + i) {
				size += 8 + nullBytes(n) + memory.Pad8(n*elementWidth(v.Elems.Type)) + variableSize(v.Elems, start, start+n)
			}
		}
	}
	return size
}

// plainSize is what rows take in columns. A row without columns counts as one byte, so that its block is not empty.
func plainSize(b *vector.Batch, from, to int) int64 {
	size := (to - from) * max(1, 8*len(b.Columns))
	for _, v := range b.Columns {
		size += variableSize(v, from, to)
	}
	return int64(size)
}

// PlainSize is the size of a batch's values as they lie in columns, whatever buffers hold them.
func PlainSize(b *vector.Batch) int64 { return plainSize(b, 0, b.Rows) }

func nullBytes(fields int) int { return (fields + 63) / 64 * 8 }

func elementWidth(t types.Type) int {
	if t.IsBytes() || t.IsWide() || t.Kind == types.Array || t.Kind == types.Null {
		return 8
	}
	return int(t.DefaultSize())
}

// appendRow encodes one row as Spark does.
func appendRow(dst []byte, b *vector.Batch, row int) []byte {
	start, slots := len(dst), len(dst)+nullBytes(len(b.Columns))
	dst = append(dst, make([]byte, slots-start+8*len(b.Columns))...)
	for i, v := range b.Columns {
		var word uint64
		end := len(dst)
		if v.IsNull(row) {
			dst[start+i/8] |= 1 << (i % 8)
		} else {
			dst, word = appendValue(dst, start, v, row)
		}
		if v.Type.IsWide() {
			dst = append(dst, make([]byte, end+wideDecimals-len(dst))...)
			word |= uint64(end-start) << 32
		}
		binary.LittleEndian.PutUint64(dst[slots+8*i:], word)
	}
	return dst
}

// appendValue adds a value's variable part, if any, to the row or array that begins at start, and returns its slot.
func appendValue(dst []byte, start int, v *vector.Vector, row int) ([]byte, uint64) {
	at := len(dst)
	switch t := v.Type; {
	case t.IsBytes():
		dst = append(dst, v.BytesAt(row)...)
	case t.IsWide():
		dst = append(dst, v.Decimal(row).Bytes(new([16]byte))...)
	case t.Kind == types.Array:
		dst = appendArray(dst, v.Elems, v.Spans()[row])
	case t.Kind == types.Float:
		return dst, uint64(math.Float32bits(float32(v.Floats()[row])))
	default:
		return dst, uint64(v.Slots[row]) & (math.MaxUint64 >> (64 - 8*t.DefaultSize()))
	}
	length := len(dst) - at
	return append(dst, make([]byte, memory.Pad8(length)-length)...), uint64(at-start)<<32 | uint64(length)
}

func appendArray(dst []byte, elems *vector.Vector, span vector.Span) []byte {
	start, n, width := len(dst), int(span.Len), elementWidth(elems.Type)
	dst = binary.LittleEndian.AppendUint64(dst, uint64(n))
	dst = append(dst, make([]byte, nullBytes(n)+memory.Pad8(n*width))...)
	for i := range n {
		if elems.IsNull(int(span.Start) + i) {
			dst[start+8+i/8] |= 1 << (i % 8)
			continue
		}
		var word uint64
		dst, word = appendValue(dst, start, elems, int(span.Start)+i)
		for at := range width {
			dst[start+8+nullBytes(n)+i*width+at] = byte(word >> (8 * at))
		}
	}
	return dst
}

// RowHashes sets each row's hash code, by which Spark sorts a task's rows before it deals them out round-robin.
func RowHashes(b *vector.Batch, hashes []int64) {
	var encoded []byte
	for row := range hashes {
		encoded = appendRow(encoded[:0], b, row)
		hash := uint32(42)
		for at := 0; at < len(encoded); at += 4 {
			hash = simd.MurmurMix(hash, binary.LittleEndian.Uint32(encoded[at:]))
		}
		hashes[row] = int64(int32(simd.MurmurFinish(hash ^ uint32(len(encoded)))))
	}
}
