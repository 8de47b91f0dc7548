package hashtable

import (
	"slices"

	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/vector"
)

// Index finds the rows of a join's build side by key. A key with a NULL in it matches nothing.
// Once built it is only read, by any number of Probers.
//
// Each distinct key has an id. The rows of id are Rows[Starts[id]:Starts[id+1]], in ascending order.
// Starts is nil when no key repeats, and then id's row is Rows[id]. Rows is nil when it would be 0, 1, 2 and so on.
type Index struct {
	Starts, Rows []int32
	// Distinct is the number of keys.
	Distinct int

	// Either dense is set and an id is a key's rank, or an id is the first row of keys that has it.
	dense     *rankedBitmap
	keys      []*vector.Vector
	directory directory
}

// MaxIndexBytes returns about the most memory that an index of so many rows takes.
func MaxIndexBytes(rows int) int64 { return int64(8*entriesFor(rows) + 12*rows) }

// Arrange sorts rows by their ids, which are below limit, keeping their order otherwise and leaving out negative ids.
// The rows of id are rows[starts[id]:starts[id+1]]. If all stand in that order already, rows is nil.
func Arrange(a *memory.Account, ids []int32, limit int) (starts, rows []int32) {
	// Counting two places up and filling one place up leaves each start where it belongs.
	starts = memory.AllocZeroed[int32](a, limit+2)
	for _, id := range ids {
		if id >= 0 {
			starts[id+2]++
		}
	}
	for id := 2; id < len(starts); id++ {
		starts[id] += starts[id-1]
	}
	kept := int(starts[limit+1])
	if kept == len(ids) && slices.IsSorted(ids) {
		return starts[:copy(starts, starts[1:])], nil
	}
	rows = memory.Alloc[int32](a, kept)
	for row, id := range ids {
		if id >= 0 {
			rows[starts[id+1]] = int32(row)
			starts[id+1]++
		}
	}
	return starts[:limit+1], rows
}

// Prober searches an Index for one goroutine.
type Prober struct {
	index *Index
	lookup
	positions []int64
	ids       []int32
}

// NewProber returns a Prober of x.
func (x *Index) NewProber() *Prober { return &Prober{index: x} }

// Members returns the rows whose key is in the index, in ascending order. They are the caller's to change until the next call.
func (p *Prober) Members(keys []*vector.Vector) []int32 {
	if dense := p.index.dense; dense != nil {
		p.rows = vector.Resize(p.rows, keys[0].Len())
		return dense.members(p.rows, dense.positions(keys, &p.positions))
	}
	rows, _ := p.Find(keys)
	return rows
}

// Find is Members, and also gives the id of each one's key.
func (p *Prober) Find(keys []*vector.Vector) (rows, ids []int32) {
	x, n := p.index, keys[0].Len()
	p.rows, p.ids = vector.Resize(p.rows, n), vector.Resize(p.ids, n)
	if x.dense != nil {
		positions := x.dense.positions(keys, &p.positions)
		rows = x.dense.members(p.rows, positions)
		x.dense.ranks(p.ids, positions, rows)
		return rows, p.ids[:len(rows)]
	}
	p.hash(keys, n)
	p.candidates(&x.directory, p.ids)
	p.verify(p.ids, keys, x.keys)
	for row, id := range p.ids {
		if id == wrongKey {
			p.ids[row] = x.directory.search(p.hashes[row], keys, int32(row), x.keys)
		}
	}
	count := found(p.rows, p.ids, p.ids)
	return p.rows[:count], p.ids[:count]
}
