package hashtable

import (
	"math/bits"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/vector"
)

// bitmap is an exact set of integer keys, with a bit for each point of the box that holds them all.
// Several keys are folded into one position, the first being the most significant.
type bitmap struct {
	extents []extent
	base    int64  // of a single key, which is its own position; else 0
	size    uint64 // bit number size is always clear and stands for all that lies outside the box
	words   []uint64
}

// maxBitmap returns the most bits worth spending on so many keys. A set that many tasks share repays a sparser one.
func maxBitmap(rows int, shared bool) uint64 {
	most := max(1<<12, 128*uint64(rows))
	if shared {
		most = max(most, min(1<<26, uint64(rows)<<17))
	}
	return most
}

// extentsOf returns the extent of each key: an empty one unless it is an integer, and some point if it has only NULLs.
func extentsOf(keys []*vector.Vector) []extent {
	extents := make([]extent, len(keys))
	for c, key := range keys {
		if extents[c] = emptyExtent(); key.OrdersAsSlots() {
			if extents[c] = extents[c].with(key.Slots, key.Nulls); extents[c].lo > extents[c].hi {
				extents[c] = extent{}
			}
		}
	}
	return extents
}

// newBitmap returns an empty bitmap, or nil unless the keys are integers in a box of at most limit points.
func newBitmap(a *memory.Account, extents []extent, limit uint64) *bitmap {
	b := &bitmap{extents: extents, size: 1}
	for _, e := range extents {
		if e.lo > e.hi || e.span() >= limit/b.size {
			return nil
		}
		b.size *= e.span() + 1
	}
	if len(extents) == 1 {
		b.base = b.extents[0].lo
	}
	b.words = memory.AllocZeroed[uint64](a, simd.MemberSetWords(b.size))
	return b
}

// positions returns for each row a number that, less base, is its bit, or is size or more if it can have none.
// It uses the memory of scratch unless the key serves as it is.
func (b *bitmap) positions(keys []*vector.Vector, scratch *[]int64) []int64 {
	if key := keys[0]; len(keys) == 1 && key.Nulls == nil && key.Highs == nil {
		return key.Slots
	}
	*scratch = vector.Resize(*scratch, keys[0].Len())
	result, size := *scratch, b.size
	clear(result)
	for c, key := range keys {
		lo, points := b.extents[c].lo, b.extents[c].span()+1
		for i, slot := range key.Slots[:len(result)] {
			distance := uint64(slot - lo)
			outside := -uint64(simd.Count(distance >= points))
			result[i] = int64(min(uint64(result[i])*points+distance|outside, size))
		}
		for i, null := range key.Nulls {
			result[i] = max(result[i], int64(size)&-int64(simd.Count(null)))
		}
		for i, high := range key.Highs {
			if high != key.Slots[i]>>63 {
				result[i] = int64(size)
			}
		}
	}
	if b.base != 0 {
		for i := range result {
			result[i] += b.base
		}
	}
	return result
}

// add puts positions in the set.
func (b *bitmap) add(positions []int64) {
	words, base, size := b.words, b.base, b.size
	for _, position := range positions {
		at := min(uint64(position-base), size)
		words[at/64] |= 1 << (at % 64)
	}
	words[size/64] &^= 1 << (size % 64)
}

// members lists in rows, which is as long as positions, those that are in the set.
func (b *bitmap) members(rows []int32, positions []int64) []int32 {
	return rows[:simd.KeepMembers(rows, positions, b.words, b.base, b.size)]
}

// rankedBitmap also numbers its members in ascending order.
type rankedBitmap struct {
	*bitmap
	before []int32 // the members in earlier words
	count  int
}

func (b *bitmap) ranked(a *memory.Account) *rankedBitmap {
	r := &rankedBitmap{bitmap: b, before: memory.Alloc[int32](a, len(b.words))}
	for i, word := range b.words {
		r.before[i] = int32(r.count)
		r.count += bits.OnesCount64(word)
	}
	return r
}

// ranks sets ids[k] to the number of positions[rows[k]], which is a member.
func (r *rankedBitmap) ranks(ids []int32, positions []int64, rows []int32) {
	words, before, base := r.words, r.before[:len(r.words)], r.base
	ids = ids[:len(rows)]
	if uint64(r.count) == r.size {
		for k, row := range rows {
			ids[k] = int32(positions[row] - base)
		}
		return
	}
	for k, row := range rows {
		at := uint64(positions[row] - base)
		ids[k] = before[at/64] + int32(bits.OnesCount64(words[at/64]&(1<<(at%64)-1)))
	}
}
