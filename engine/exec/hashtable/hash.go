// Package hashtable finds rows by their keys, a batch at a time.
//
// Groups numbers the distinct keys of an aggregation, Index finds a join's matches and Filter tests membership only.
// All are flat arrays without pointers. Each pass over a batch does one thing without branching on the data,
// so that its cache misses overlap. Integer keys of a narrow range are not hashed at all: they address an array or a bitmap.
//
// Keys compare as in SQL's GROUP BY: NaN equals NaN, and -0.0 equals 0.0.
package hashtable

import (
	"bytes"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

const (
	hashSeed   = 0x2d358dccaa6c78a5
	hashFactor = 0x8bb84b93962eacc9
	nullWord   = 0x4b33a62ed433d4a3
)

func mix(hash, word uint64) uint64 {
	hi, lo := bits.Mul64(hash^word, hashFactor)
	return (hi ^ lo) * 0x4d5a2da51de1aa47
}

// Hash fills hashes with a hash of each row's keys. It is the same on every run.
func Hash(hashes []uint64, keys []*vector.Vector) {
	vector.Fill(hashes, hashSeed)
	for _, key := range keys {
		hashColumn(hashes, key)
	}
}

func hashColumn(hashes []uint64, v *vector.Vector) {
	switch {
	case v.OrdersAsSlots() && v.Nulls == nil:
		for i, slot := range v.Slots[:len(hashes)] {
			hashes[i] = mix(hashes[i], uint64(slot))
		}
	case v.OrdersAsSlots():
		nulls := v.Nulls[:len(hashes)]
		for i, slot := range v.Slots[:len(hashes)] {
			if nulls[i] {
				slot = nullWord
			}
			hashes[i] = mix(hashes[i], uint64(slot))
		}
	case v.Type.IsBytes():
		mixStrings(hashes, v)
	default:
		for i := range hashes {
			hashes[i] = mix(hashes[i], wordOf(v, i))
		}
	}
}

// wordOf reduces a row of any type to a word that equal values share.
func wordOf(v *vector.Vector, row int) uint64 {
	slot := v.Slots[row]
	switch {
	case v.IsNull(row):
		return nullWord
	case v.Type.IsBytes():
		return xxh3.Hash(v.BytesAt(row))
	case v.Type.IsFloating():
		return uint64(vector.NormalDouble(slot))
	case v.Type.Kind == types.Array:
		span, word := v.Spans()[row], uint64(hashSeed)
		for i := range int(span.Len) {
			word = mix(word, wordOf(v.Elems, int(span.Start)+i))
		}
		return word
	}
	// A decimal that fits its slot must hash alike whether or not its column has high words.
	return uint64(slot) + uint64(v.High(row)-slot>>63)*hashFactor
}

func equalValue(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	switch {
	case a.IsNull(i) || b.IsNull(j):
		return a.IsNull(i) && b.IsNull(j)
	case a.Type.IsBytes():
		return bytes.Equal(a.BytesAt(i), b.BytesAt(j))
	case a.Type.IsFloating():
		return vector.NormalDouble(a.Slots[i]) == vector.NormalDouble(b.Slots[j])
	case a.Type.Kind == types.Array:
		x, y := a.Spans()[i], b.Spans()[j]
		equal := x.Len == y.Len
		for k := 0; equal && k < int(x.Len); k++ {
			equal = equalValue(a.Elems, int(x.Start)+k, b.Elems, int(y.Start)+k)
		}
		return equal
	}
	return a.Slots[i] == b.Slots[j] && a.High(i) == b.High(j)
}

func equalRow(a []*vector.Vector, i int32, b []*vector.Vector, j int32) bool {
	for c := range a {
		if !equalValue(a[c], int(i), b[c], int(j)) {
			return false
		}
	}
	return true
}

// rejectUnequal sets ids[rows[k]] to wrongKey where that row of v differs from row others[k] of stored.
func rejectUnequal(ids []int32, v *vector.Vector, rows []int32, stored *vector.Vector, others []int32) {
	others = others[:len(rows)]
	switch plain := v.Nulls == nil && stored.Nulls == nil; {
	case plain && v.OrdersAsSlots() && stored.OrdersAsSlots():
		a, b := v.Slots, stored.Slots
		for k, row := range rows {
			if a[row] != b[others[k]] {
				ids[row] = wrongKey
			}
		}
	case v.Type.IsBytes():
		rejectUnequalStrings(ids, v, rows, stored, others)
	default:
		for k, row := range rows {
			if !equalValue(v, int(row), stored, int(others[k])) {
				ids[row] = wrongKey
			}
		}
	}
}
