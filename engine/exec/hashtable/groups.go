package hashtable

import (
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// addressing is how a Groups finds a key. It moves between the first three as ranges and counts change, and never leaves the last.
type addressing uint8

const (
	direct addressing = iota // the packed keys index an array
	packed                   // the packed keys are the directory's tags, so nothing is compared
	wide                     // the packed keys become hashes that no others have, so only their lower halves are compared
	hashed                   // any keys
)

// chunkRows is how many stored rows are worked on at a time.
const chunkRows = 4096

// Groups numbers distinct keys from 0 in the order in which they are first seen. NULL is a key like any other.
type Groups struct {
	account *memory.Account
	keys    *memory.Rows
	mode    addressing

	fields    []field
	interners []*interner // for the keys that are strings
	// integers holds the keys of the batch in hand as integers that are equal exactly when they are.
	integers  [][]int64
	array     []int32 // id+1 by packed keys
	directory directory
	lows      []uint32 // by id, the half of the hash that is not its tag
	// filling says that the last batch brought new keys, so the next probably will.
	filling bool

	lookup
	ids, fresh []int32
	runs       runs
}

// NewGroups returns a table for at least one key.
func NewGroups(a *memory.Account, keys []types.Type) *Groups {
	return &Groups{
		account: a, keys: memory.NewRows(a, keys), array: make([]int32, 1),
		fields: make([]field, len(keys)), interners: make([]*interner, len(keys)), integers: make([][]int64, len(keys)),
	}
}

// Len returns the number of groups.
func (g *Groups) Len() int { return g.keys.Rows }

// Keys returns the keys of each group. They are valid until the next Assign or Reset.
func (g *Groups) Keys() *vector.Batch { return &g.keys.Batch }

// Reset forgets every group and keeps the memory.
func (g *Groups) Reset() {
	g.keys.Clear()
	clear(g.directory.entries)
	if g.mode != hashed {
		clear(g.fields)
		g.mode, g.array = direct, append(g.array[:0], 0)
	}
}

// Assign returns the group of each row, adding those that are new. The result is valid until the next call.
func (g *Groups) Assign(keys []*vector.Vector) ([]int32, error) {
	if g.mode != direct && g.runs.find(keys) {
		ids, err := g.assign(g.runs.heads(keys))
		return g.runs.spread(ids), err
	}
	return g.assign(keys)
}

func (g *Groups) assign(keys []*vector.Vector) ([]int32, error) {
	rows := keys[0].Len()
	g.ids, g.fresh = vector.Resize(g.ids, rows), vector.Resize(g.fresh, rows)[:0]
	if g.mode != hashed {
		if numbered := g.number(keys); !numbered || g.outgrown(rows) || !g.pack(keys, g.integers) {
			g.rebuild(keys, numbered)
		}
	}
	if g.mode != direct {
		g.assignByDirectory(keys)
	} else if g.filling || !g.assignKnown() {
		g.assignFilling()
	}
	g.filling = len(g.fresh) > 0
	return g.ids, g.store(keys)
}

func (g *Groups) store(keys []*vector.Vector) error {
	if len(g.fresh) == 0 {
		return nil
	}
	start := g.Len()
	for _, in := range g.interners {
		if in != nil && g.mode != hashed {
			in.byGroup = memory.Grow(g.account, in.byGroup[:start], len(g.fresh))[:start+len(g.fresh)]
			vector.Gather(in.byGroup[start:], in.result, g.fresh)
		}
	}
	err := g.keys.AppendRows(&vector.Batch{Columns: keys}, g.fresh)
	for _, stored := range g.keys.Columns {
		if err == nil {
			normalizeFrom(stored, start)
		}
	}
	return err
}

// normalizeFrom gives -0.0 and NaN their one form in the rows that were last appended.
func normalizeFrom(v *vector.Vector, start int) {
	switch {
	case start == v.Len():
	case v.Type.Kind == types.Array:
		normalizeFrom(v.Elems, int(v.Spans()[start].Start))
	case v.Type.IsFloating():
		for i, slot := range v.Slots[start:] {
			v.Slots[start+i] = vector.NormalDouble(slot)
		}
	}
}

// assignKnown reports whether the array had every row's key.
func (g *Groups) assignKnown() bool {
	var all int32
	array, ids := g.array, g.ids
	for i, word := range g.hashes[:len(ids)] {
		id := array[word] - 1
		ids[i] = id
		all |= id
	}
	return all >= 0
}

func (g *Groups) assignFilling() {
	array, ids, fresh := g.array, g.ids, g.fresh[:len(g.ids)]
	first, count := int32(g.Len())+1, int32(0)
	for i, word := range g.hashes[:len(ids)] {
		id := array[word]
		isNew := int32(simd.Count(id == 0))
		id |= (first + count) & -isNew
		array[word], ids[i], fresh[count] = id, id-1, int32(i)
		count += isNew
	}
	g.fresh = fresh[:count]
}

// assignByDirectory finds the known keys with loops over the whole batch, and then adds the others one by one, in order.
func (g *Groups) assignByDirectory(keys []*vector.Vector) {
	d, known := &g.directory, int32(g.Len())
	g.finishHashes(keys)
	d.reserve(g.account, g.Len()+len(g.ids))
	g.candidates(d, g.ids)
	switch g.mode {
	case hashed:
		g.verify(g.ids, keys, g.keys.Columns)
	case wide:
		g.verifyLows()
	}
	g.rows = missing(g.rows, g.ids)
	for _, row := range g.rows {
		hash := g.hashes[row]
		for at := d.home(hash); ; at = d.after(at) {
			entry := d.entries[at]
			if entry == 0 {
				g.ids[row] = known + int32(len(g.fresh))
				d.entries[at] = entryOf(hash, g.ids[row])
				if g.fresh = append(g.fresh, row); g.mode == wide {
					g.lows[g.ids[row]] = uint32(hash)
				}
				break
			}
			if sameTag(entry, hash) && (g.mode == packed || g.isGroup(keys, row, idOf(entry))) {
				g.ids[row] = idOf(entry)
				break
			}
		}
	}
}

// verifyLows turns into wrongKey each id whose group has another hash, and makes room for the batch's new groups.
func (g *Groups) verifyLows() {
	g.lows = memory.Grow(g.account, g.lows[:g.Len()], len(g.ids))[:g.Len()+len(g.ids)]
	ids, lows := g.ids, g.lows
	for i, hash := range g.hashes[:len(ids)] {
		id := ids[i]
		if lows[max(id, 0)] != uint32(hash) {
			id = wrongKey
		}
		ids[i] = id
	}
}

// isGroup reports whether a row has the keys of a group, which may have begun in this batch.
func (g *Groups) isGroup(keys []*vector.Vector, row, id int32) bool {
	if g.mode == wide {
		return g.lows[id] == uint32(g.hashes[row])
	}
	if known := int32(g.Len()); id >= known {
		return equalRow(keys, row, keys, g.fresh[id-known])
	}
	return equalRow(keys, row, g.keys.Columns, id)
}

// finishHashes leaves in g.hashes what the directory wants. Unless the mode is hashed, they hold the packed keys.
func (g *Groups) finishHashes(keys []*vector.Vector) {
	switch hashes := g.hashes; g.mode {
	case hashed:
		g.hash(keys, keys[0].Len())
	case wide:
		for i, word := range hashes {
			hashes[i] = scrambleWide(word)
		}
	default:
		for i, word := range hashes {
			hashes[i] = scramble(word)
		}
	}
}

// pack leaves each row's packed keys in g.hashes, and reports whether all of them fit their fields.
func (g *Groups) pack(keys []*vector.Vector, integers [][]int64) bool {
	g.hashes = vector.Resize(g.hashes, keys[0].Len())
	shift := 0
	for c, key := range keys {
		if !g.fields[c].pack(g.hashes, shift, integers[c], key.Nulls) {
			return false
		}
		shift += g.fields[c].bits()
	}
	return true
}

// number fills g.integers, and reports whether that could be done cheaply.
func (g *Groups) number(keys []*vector.Vector) bool {
	for c, key := range keys {
		values, ok := key.Slots, key.OrdersAsSlots()
		if key.Type.IsBytes() {
			if g.interners[c] == nil {
				g.interners[c] = newInterner(g.account, key.Type)
			}
			values, ok = g.interners[c].numbers(key)
		}
		if g.integers[c] = values; !ok {
			return false
		}
	}
	return true
}

func (g *Groups) packedBits() (total int) {
	for c := range g.fields {
		total += g.fields[c].bits()
	}
	return total
}

// suitsArray reports whether an array for all packed keys would be full enough, counting the rows to come as new.
func (g *Groups) suitsArray(rows int) bool {
	size, most := int64(1)<<g.packedBits(), int64(g.Len()+rows)
	return size <= max(1024, min(64*most, 1<<20), 16*most)
}

// outgrown reports whether an array has become a better choice than the directory that is about to double.
func (g *Groups) outgrown(rows int) bool {
	return g.mode == packed && 2*(g.Len()+rows) > len(g.directory.entries) && g.suitsArray(rows)
}

// rebuild chooses a mode that suits both the stored keys and the batch, and indexes the stored keys anew.
// Unless that mode is hashed, it leaves the batch packed.
func (g *Groups) rebuild(keys []*vector.Vector, numbered bool) {
	memory.Free(g.account, g.array)
	memory.Free(g.account, g.directory.entries)
	g.array, g.directory = nil, directory{}
	switch {
	case !numbered || !g.widen(keys):
		g.mode = hashed
	case g.packedBits() > tagBits:
		g.mode, g.lows = wide, memory.Resize(g.account, g.lows, g.Len())
	case g.suitsArray(keys[0].Len()):
		g.mode, g.array = direct, memory.AllocZeroed[int32](g.account, 1<<g.packedBits())
	default:
		g.mode = packed
	}
	if g.mode != direct {
		g.directory.reserve(g.account, g.Len()+keys[0].Len())
	}
	for from := 0; from < g.Len(); from += chunkRows {
		g.reindex(g.keys.Slice(from, min(from+chunkRows, g.Len())).Columns, int32(from))
	}
	if g.mode != hashed {
		g.pack(keys, g.integers)
	}
}

func (g *Groups) reindex(stored []*vector.Vector, firstID int32) {
	if g.mode != hashed {
		integers := make([][]int64, len(stored))
		for c, key := range stored {
			if integers[c] = key.Slots; g.interners[c] != nil {
				integers[c] = g.interners[c].byGroup[firstID:][:key.Len()]
			}
		}
		g.pack(stored, integers)
	}
	if g.mode == direct {
		for i, word := range g.hashes {
			g.array[word] = firstID + int32(i) + 1
		}
		return
	}
	g.finishHashes(stored)
	for i, hash := range g.hashes {
		if g.directory.place(entryOf(hash, firstID+int32(i))); g.mode == wide {
			g.lows[int(firstID)+i] = uint32(hash)
		}
	}
}

// widen makes the fields hold the stored keys and the batch, and reports whether they still pack into a word.
func (g *Groups) widen(keys []*vector.Vector) bool {
	for c, key := range keys {
		e := emptyExtent()
		if in := g.interners[c]; in != nil {
			if in.crowded(key) {
				return false
			}
			e = extent{hi: int64(in.strings.Len()) - 1, nulls: key.Nulls != nil}
			g.fields[c].placed = true
		} else {
			stored := g.keys.Columns[c]
			e = e.with(key.Slots, key.Nulls).with(stored.Slots, stored.Nulls)
		}
		if g.fields[c].cover(e); g.packedBits() > maxPackedBits {
			return false
		}
	}
	return true
}
