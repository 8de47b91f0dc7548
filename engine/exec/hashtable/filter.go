package hashtable

import (
	"context"
	"math/bits"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/vector"
)

// bloomBitsPerKey is the least that a Bloom filter spends; it lets about one stranger in a hundred through.
const bloomBitsPerKey = 12

// Filter tells which keys may be in a set: exactly for dense integers, and otherwise by a Bloom filter
// that keeps each key's bits in one word. Once built it is only read, by any number of Testers.
type Filter struct {
	extents []extent
	exact   *bitmap
	bloom   []uint64
	shift   uint8
}

// NewFilter returns a filter for the rows of keys.
func NewFilter(ctx context.Context, a *memory.Account, keys []*vector.Vector) (*Filter, error) {
	b, f := newBuild(ctx, a, keys, nil), &Filter{extents: extentsOf(keys)}
	if f.exact = newBitmap(a, f.extents, maxBitmap(b.all.Rows, true)); f.exact != nil {
		return f, b.fill(f.exact)
	}
	width := bits.Len(uint(b.all.Rows*bloomBitsPerKey/64) | 255)
	f.bloom, f.shift = memory.AllocZeroed[uint64](a, 1<<width), uint8(64-width)
	var l lookup
	return f, b.inChunks(0, b.all.Rows, func(_ int, keys []*vector.Vector) {
		l.hash(keys, keys[0].Len())
		for _, hash := range l.hashes {
			f.bloom[hash>>f.shift] |= bloomBits(hash)
		}
	})
}

func bloomBits(hash uint64) uint64 {
	return 1<<(hash>>10%64) | 1<<(hash>>16%64) | 1<<(hash>>22%64) | 1<<(hash>>28%64)
}

// Bounds returns the least and greatest slot of a key, if it is an integer.
func (f *Filter) Bounds(key int) (lo, hi int64, known bool) {
	e := f.extents[key]
	return e.lo, e.hi, e.lo <= e.hi
}

// Tester applies a Filter for one goroutine.
type Tester struct {
	filter *Filter
	lookup
	positions []int64
}

// NewTester returns a Tester of f.
func (f *Filter) NewTester() *Tester { return &Tester{filter: f} }

// Candidates returns the rows that may be in the set, in ascending order. They are the caller's to change until the next call.
func (t *Tester) Candidates(keys []*vector.Vector) []int32 {
	t.rows = vector.Resize(t.rows, keys[0].Len())
	if exact := t.filter.exact; exact != nil {
		return exact.members(t.rows, exact.positions(keys, &t.positions))
	}
	t.hash(keys, len(t.rows))
	rows, count := t.rows, 0
	bloom, shift := t.filter.bloom, t.filter.shift&63
	for i, hash := range t.hashes {
		rows[count] = int32(i)
		count += simd.Count(bloomBits(hash)&^bloom[hash>>shift] == 0)
	}
	return rows[:count]
}
