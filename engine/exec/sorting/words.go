package sorting

import (
	"encoding/binary"
	"math"

	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// A key is read as a series of unsigned words that order rows as the key does. Word 0 tells NULL from the rest.
// A number has one more, or two if it needs 128 bits. A string has one for every seven bytes,
// whose last byte says how many of them there are, or 8 if more follow.

const (
	signBit     = 1 << 63
	stringBytes = 7
)

// words sets word number part of each of the rows, and reports whether it is the last for all of them.
// The key is not an array. NULL rows get the word of some other row, so that they do not widen the range.
func (key Key) words(dst []uint64, v *vector.Vector, rows []int32, part int) (last bool) {
	dst = dst[:len(rows)]
	if part == 0 {
		for i, row := range rows {
			dst[i] = 0
			if v.IsNull(int(row)) == key.NullsLast {
				dst[i] = 1
			}
		}
		return false
	}
	last = valueWords(dst, v, rows, part-1)
	if v.Nulls != nil {
		levelNulls(dst, v.Nulls, rows)
	}
	if key.Descending {
		for i, word := range dst {
			dst[i] = ^word
		}
	}
	return last
}

func valueWords(dst []uint64, v *vector.Vector, rows []int32, part int) (last bool) {
	slots, flip := v.Slots, uint64(signBit)
	switch {
	case v.Type.IsBytes():
		return stringWords(dst, v, rows, part*stringBytes)
	case v.Type.IsFloating():
		for i, row := range rows {
			dst[i] = uint64(vector.DoubleKey(slots[row])) ^ signBit
		}
		return true
	case v.Highs != nil && part == 0:
		slots = v.Highs
	case v.Highs != nil:
		flip = 0
	}
	for i, row := range rows {
		dst[i] = uint64(slots[row]) ^ flip
	}
	return v.Highs == nil || part == 1
}

func stringWords(dst []uint64, v *vector.Vector, rows []int32, skip int) (last bool) {
	// The spans are fetched in a loop of their own, so that the cache misses of both loops overlap.
	for i, row := range rows {
		dst[i] = uint64(v.Slots[row])
	}
	var lengths uint64
	for i, span := range memory.View[vector.Span](memory.Bytes(dst)) {
		start, length := int(span.Start)+skip, uint64(min(max(int(span.Len)-skip, 0), stringBytes+1))
		var word uint64
		if start+8 <= len(v.Bytes) {
			word = binary.BigEndian.Uint64(v.Bytes[start:])
		} else if length > 0 {
			var padded [8]byte
			copy(padded[:], v.Bytes[start:])
			word = binary.BigEndian.Uint64(padded[:])
		}
		dst[i] = word&^(math.MaxUint64>>(8*length)|0xff) | length
		lengths |= length
	}
	return lengths <= stringBytes
}

func levelNulls(dst []uint64, nulls []bool, rows []int32) {
	var other uint64
	for i, row := range rows {
		if !nulls[row] {
			other = dst[i]
			break
		}
	}
	for i, row := range rows {
		if nulls[row] {
			dst[i] = other
		}
	}
}

// Prefixes sets a word for each of the rows that orders it against rows of any batch wherever the words differ.
func (key Key) Prefixes(dst []uint64, v *vector.Vector, rows []int32) {
	dst = dst[:len(rows)]
	switch {
	case v.Type.Kind == types.Array:
		clear(dst)
	case v.Highs != nil:
		for i, row := range rows {
			word := v.Slots[row]
			if high := v.Highs[row]; high != word>>63 {
				word = math.MaxInt64 ^ high>>63
			}
			dst[i] = uint64(word) ^ signBit
		}
	default:
		valueWords(dst, v, rows, 0)
	}
	if key.Descending {
		for i, word := range dst {
			dst[i] = ^word
		}
	}
	if v.Nulls != nil {
		var null uint64
		if key.NullsLast {
			null = math.MaxUint64
		}
		for i, row := range rows {
			if v.Nulls[row] {
				dst[i] = null
			}
		}
	}
}
