package hashtable

import (
	"math"
	"math/bits"

	"github.com/aqebench/aqebench/engine/internal/simd"
)

const (
	// tagBits is the widest packed key that a directory's tag can stand for.
	tagBits       = 32
	maxPackedBits = 62
)

// field is one key's stretch of bits in a packed word: its distance from base, and above that a bit for NULL if it has had one.
type field struct {
	base     int64
	width    int
	nullable bool
	placed   bool
}

func (f *field) bits() int { return f.width + simd.Count(f.nullable) }

// pack adds a column to words at the given shift, and reports whether every value fitted.
// The field at shift 0 overwrites them.
func (f *field) pack(words []uint64, shift int, values []int64, nulls []bool) bool {
	if nulls == nil {
		return simd.PackField(words, values, f.base, uint(shift))>>f.width == 0
	}
	if shift == 0 {
		clear(words)
	}
	var all, anyNull uint64
	base, nullCode := f.base, uint64(1)<<f.width
	values, nulls = values[:len(words)], nulls[:len(words)]
	for i, value := range values {
		isNull := -uint64(simd.Count(nulls[i]))
		distance := uint64(value-base) &^ isNull
		all |= distance
		anyNull |= isNull
		words[i] |= (distance | nullCode&isNull) << (shift & 63)
	}
	return all>>f.width == 0 && (anyNull == 0 || f.nullable)
}

// cover widens the field to hold e. It at least doubles, toward the side that grew, so that keys which keep rising cost few rebuilds.
func (f *field) cover(e extent) {
	f.nullable = f.nullable || e.nulls
	if e.lo > e.hi {
		return
	}
	below, above := uint64(e.lo-f.base)>>f.width != 0, uint64(e.hi-f.base)>>f.width != 0
	width := bits.Len64(e.span())
	switch {
	case !below && !above:
		f.placed = true
		return
	case f.placed:
		width = max(width, f.width+1)
	}
	f.width, f.placed = width, true
	if width > maxPackedBits {
		return
	}
	slack := int64(1<<width - 1 - e.span())
	switch {
	case below && above:
		f.base = e.lo - slack/2
	case below:
		f.base = e.lo - slack
	default:
		f.base = e.lo
	}
}

// extent is the range of some integers. With none, lo is above hi.
type extent struct {
	lo, hi int64
	nulls  bool
}

func emptyExtent() extent { return extent{lo: math.MaxInt64, hi: math.MinInt64} }

func (e extent) span() uint64 { return uint64(e.hi - e.lo) }

func (e extent) with(values []int64, nulls []bool) extent {
	if nulls == nil {
		lo, hi := simd.Extremes(values)
		return extent{min(e.lo, lo), max(e.hi, hi), e.nulls}
	}
	lo, hi := e.lo, e.hi
	for i, value := range values {
		if nulls[i] {
			e.nulls = true
		} else {
			lo, hi = min(lo, value), max(hi, value)
		}
	}
	return extent{lo, hi, e.nulls}
}

// scramble turns a packed word into a hash whose tag no other packed word has.
func scramble(word uint64) uint64 {
	x := uint32(word) * 0x9e3779b1
	x ^= x >> 15
	return uint64(x*0x85ebca6b) << 32
}

// scrambleWide turns a packed word into a hash that no other packed word has.
func scrambleWide(word uint64) uint64 {
	word *= hashFactor
	return (word ^ word>>32) * hashSeed
}
