package hashtable

import (
	"math/bits"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/vector"
)

// What a lookup gives in place of an id.
const (
	noKey    = -1
	wrongKey = -2 // an entry has the same tag but other keys; a later one may still match
)

// directory is an open-addressed table from hashes to ids, at most half full.
// An entry is a hash's upper half, its tag, over id+1. The tag's top bits are also the entry's home,
// so the table grows in one sequential pass without a look at the keys.
type directory struct {
	entries []uint64
	shift   uint8
}

const tagMask = ^uint64(1<<32 - 1)

func entryOf(hash uint64, id int32) uint64 { return hash&tagMask | uint64(id+1) }

func idOf(entry uint64) int32 { return int32(entry) - 1 }

func sameTag(a, b uint64) bool { return (a^b)>>32 == 0 }

func (d *directory) home(hash uint64) int { return int(hash >> (d.shift & 63)) }

func (d *directory) after(at int) int { return (at + 1) & (len(d.entries) - 1) }

// entriesFor returns the size of a directory with room for so many ids.
func entriesFor(ids int) int { return 1 << bits.Len(uint(max(2*ids, 16)-1)) }

// reserve makes room for so many ids in all.
func (d *directory) reserve(a *memory.Account, ids int) {
	if 2*ids <= len(d.entries) && d.entries != nil {
		return
	}
	old := d.entries
	d.entries = memory.AllocZeroed[uint64](a, entriesFor(ids))
	d.shift = uint8(64 - bits.TrailingZeros(uint(len(d.entries))))
	used := 0
	for _, entry := range old {
		old[used] = entry
		used += simd.Count(entry != 0)
	}
	for _, entry := range old[:used] {
		d.place(entry)
	}
	memory.Free(a, old)
}

// place adds an entry whose key is known to be new.
func (d *directory) place(entry uint64) {
	at := d.home(entry)
	for d.entries[at] != 0 {
		at = d.after(at)
	}
	d.entries[at] = entry
}

// lookup is the memory that one goroutine needs to search a directory.
type lookup struct {
	hashes       []uint64
	rows, others []int32
}

func (l *lookup) hash(keys []*vector.Vector, rows int) {
	l.hashes = vector.Resize(l.hashes, rows)
	Hash(l.hashes, keys)
}

// candidates sets each of ids to that of the first entry with the row's tag, or noKey.
func (l *lookup) candidates(d *directory, ids []int32) {
	l.rows = vector.Resize(l.rows, len(ids))
	displaced, count := l.rows, 0
	entries, shift := d.entries, d.shift&63
	d.prefetch(l.hashes[:len(ids)])
	for i, hash := range l.hashes[:len(ids)] {
		entry := entries[hash>>shift]
		same := simd.Count(sameTag(entry, hash))
		ids[i] = int32(entry)&int32(-same) - 1
		displaced[count] = int32(i)
		count += simd.Count(entry != 0) &^ same
	}
	for step := uint64(1); count > 0; step++ {
		left := displaced[:count]
		count = 0
		for _, row := range left {
			hash := l.hashes[row]
			entry := entries[(hash>>shift+step)&uint64(len(entries)-1)]
			same := simd.Count(sameTag(entry, hash))
			ids[row] = int32(entry)&int32(-same) - 1
			displaced[count] = row
			count += simd.Count(entry != 0) &^ same
		}
	}
}

// verify turns into wrongKey each of ids whose row in stored differs from the row in keys.
func (l *lookup) verify(ids []int32, keys, stored []*vector.Vector) {
	l.others = vector.Resize(l.others, len(ids))
	found := found(l.rows, l.others, ids)
	for c, key := range keys {
		rejectUnequal(ids, key, l.rows[:found], stored[c], l.others)
	}
}

// found lists the rows that have an id, and those ids, and returns their number.
func found(rows, rowIDs, ids []int32) int {
	count := 0
	for i, id := range ids {
		rows[count], rowIDs[count] = int32(i), id
		count += simd.Count(id >= 0)
	}
	return count
}

// missing returns, in the memory of rows, the rows that have no id.
func missing(rows, ids []int32) []int32 {
	rows = vector.Resize(rows, len(ids))
	count := 0
	for i, id := range ids {
		rows[count] = int32(i)
		count += simd.Count(id < 0)
	}
	return rows[:count]
}

// search returns the id of the row of stored that equals a row of keys, or noKey.
func (d *directory) search(hash uint64, keys []*vector.Vector, row int32, stored []*vector.Vector) int32 {
	for at := d.home(hash); d.entries[at] != 0; at = d.after(at) {
		if entry := d.entries[at]; sameTag(entry, hash) && equalRow(keys, row, stored, idOf(entry)) {
			return idOf(entry)
		}
	}
	return noKey
}

// cachedEntries is the size up to which a directory is taken to stay in a core's own cache.
const cachedEntries = 1 << 16

// prefetch starts to load the homes of hashes.
func (d *directory) prefetch(hashes []uint64) {
	if len(d.entries) > cachedEntries {
		simd.PrefetchHomes(d.entries, hashes, d.shift)
	}
}
