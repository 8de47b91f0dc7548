package hashtable

import (
	"context"
	"slices"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/vector"
)

// Workers can do the parts of a job side by side.
type Workers interface {
	// Count is how many run at once.
	Count() int
	// Run calls work for each part, and returns when all have ended.
	Run(parts int, work func(part int) error) error
}

// minPartRows is the least work that repays handing it to another thread.
const minPartRows = 1 << 16

// build is the making of one Index or Filter.
type build struct {
	ctx     context.Context
	account *memory.Account
	all     *vector.Batch
	workers Workers
	parts   int
}

func newBuild(ctx context.Context, a *memory.Account, keys []*vector.Vector, workers Workers) *build {
	b := &build{ctx: ctx, account: a, all: &vector.Batch{Columns: keys, Rows: keys[0].Len()}, workers: workers, parts: 1}
	if workers != nil {
		b.parts = max(1, min(workers.Count(), b.all.Rows/minPartRows))
	}
	return b
}

func (b *build) eachPart(work func(part int) error) error {
	if b.parts == 1 {
		return work(0)
	}
	return b.workers.Run(b.parts, work)
}

// visitor is given some rows' keys and the number of the first.
type visitor func(from int, keys []*vector.Vector)

func (b *build) inChunks(from, to int, visit visitor) error {
	for ; from < to && b.ctx.Err() == nil; from += chunkRows {
		visit(from, b.all.Slice(from, min(from+chunkRows, to)).Columns)
	}
	return b.ctx.Err()
}

// inParts visits all the rows, each part of them with a visitor of its own.
func (b *build) inParts(newVisitor func() visitor) error {
	return b.eachPart(func(part int) error {
		return b.inChunks(part*b.all.Rows/b.parts, (part+1)*b.all.Rows/b.parts, newVisitor())
	})
}

func (b *build) fill(set *bitmap) error {
	var scratch []int64
	return b.inChunks(0, b.all.Rows, func(_ int, keys []*vector.Vector) { set.add(set.positions(keys, &scratch)) })
}

// NewIndex indexes the rows of keys, which must stay as they are.
// With workers it is for many tasks to share; without, it is built by and for one.
func NewIndex(ctx context.Context, a *memory.Account, keys []*vector.Vector, workers Workers) (*Index, error) {
	b := newBuild(ctx, a, keys, workers)
	if set := newBitmap(a, extentsOf(keys), maxBitmap(b.all.Rows, workers != nil)); set != nil {
		return b.denseIndex(set)
	}
	if err := a.Admit(MaxIndexBytes(b.all.Rows)); err != nil {
		return nil, err
	}
	return b.hashedIndex()
}

func (b *build) denseIndex(set *bitmap) (*Index, error) {
	if err := b.fill(set); err != nil {
		return nil, err
	}
	x := &Index{dense: set.ranked(b.account)}
	x.Distinct = x.dense.count
	unique := x.Distinct == b.all.Rows
	if unique && len(b.all.Columns) == 1 && slices.IsSorted(b.all.Columns[0].Slots) {
		return x, nil
	}
	// With unique keys this is each id's row, and otherwise each row's id.
	links := memory.Alloc[int32](b.account, b.all.Rows)
	err := b.inParts(func() visitor {
		prober := x.NewProber()
		return func(from int, keys []*vector.Vector) {
			rows, ids := prober.Find(keys)
			if unique {
				for row, id := range ids {
					links[id] = int32(from + row)
				}
				return
			}
			chunk := links[from : from+keys[0].Len()]
			vector.Fill(chunk, noKey)
			for k, row := range rows {
				chunk[row] = ids[k]
			}
		}
	})
	if unique || err != nil {
		x.Rows = links
		return x, err
	}
	x.Starts, x.Rows = Arrange(b.account, links, x.Distinct)
	memory.Free(b.account, links)
	return x, nil
}

// hashedIndex gives each part a stretch of the directory, and with it the rows whose home is there.
func (b *build) hashedIndex() (*Index, error) {
	x := &Index{keys: b.all.Columns}
	x.directory.reserve(b.account, b.all.Rows)
	tags, ids := memory.Alloc[uint32](b.account, b.all.Rows), memory.Alloc[int32](b.account, b.all.Rows)
	defer memory.Free(b.account, ids)
	err := b.inParts(func() visitor {
		var l lookup
		return func(from int, keys []*vector.Vector) {
			l.hash(keys, keys[0].Len())
			for i, hash := range l.hashes {
				tags[from+i] = uint32(hash >> 32)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	inserters := make([]inserter, b.parts)
	err = b.eachPart(func(part int) error {
		size := len(x.directory.entries)
		in := inserter{index: x, tags: tags, ids: ids, start: part * size / b.parts, end: (part + 1) * size / b.parts}
		defer func() { inserters[part] = in }()
		return b.inChunks(0, b.all.Rows, in.insertOwn)
	})
	if err != nil {
		return nil, err
	}
	for _, in := range inserters {
		in.end = -1
		for _, row := range in.overflow {
			in.insert(row)
		}
		x.Distinct += in.distinct
	}
	if memory.Free(b.account, tags); x.Distinct < b.all.Rows {
		x.Starts, x.Rows = Arrange(b.account, ids, b.all.Rows)
	}
	return x, nil
}

// inserter fills the entries [start, end) of an index's directory, and sets the ids of their rows.
type inserter struct {
	index      *Index
	tags       []uint32
	ids        []int32
	start, end int

	distinct int
	// overflow holds the rows whose search reached the end.
	overflow []int32
	rows     []int32
	hashes   []uint64
}

func (in *inserter) insertOwn(from int, keys []*vector.Vector) {
	d, tags := &in.index.directory, in.tags[from:from+keys[0].Len()]
	in.rows, in.hashes = vector.Resize(in.rows, len(tags)), vector.Resize(in.hashes, len(tags))
	count := 0
	for i, tag := range tags {
		hash := uint64(tag) << 32
		in.rows[count], in.hashes[count] = int32(from+i), hash
		count += simd.Count(uint(d.home(hash)-in.start) < uint(in.end-in.start))
	}
	nullable := slices.ContainsFunc(keys, func(key *vector.Vector) bool { return key.Nulls != nil })
	d.prefetch(in.hashes[:count])
	for _, row := range in.rows[:count] {
		if nullable && hasNull(in.index.keys, row) {
			in.ids[row] = noKey
		} else {
			in.insert(row)
		}
	}
}

func (in *inserter) insert(row int32) {
	d, keys, hash := &in.index.directory, in.index.keys, uint64(in.tags[row])<<32
	for at := d.home(hash); ; at = d.after(at) {
		switch entry := d.entries[at]; {
		case entry == 0:
			d.entries[at], in.ids[row] = entryOf(hash, row), row
			in.distinct++
			return
		case sameTag(entry, hash) && equalRow(keys, row, keys, idOf(entry)):
			in.ids[row] = idOf(entry)
			return
		case at+1 == in.end:
			in.overflow = append(in.overflow, row)
			return
		}
	}
}

func hasNull(keys []*vector.Vector, row int32) bool {
	for _, key := range keys {
		if key.IsNull(int(row)) {
			return true
		}
	}
	return false
}
