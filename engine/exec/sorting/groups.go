package sorting

import (
	"sort"

	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Groups cuts sorted rows into blocks that split no group of equal keys.
// A block is about a batch long, or else a single long group, which goes to disk if it must.
type Groups struct {
	input   vector.Reader
	keys    Keys
	columns []types.Type
	account *memory.Account
	pending *vector.Batch // what is left of the input's last batch
	ended   bool

	rows   *memory.Rows
	length int
	// A block on disk keeps its first row in rows. Its page i starts at row starts[i].
	file   *memory.File
	run    *memory.Run
	starts []int
	disk   *memory.RunReader
	page   *vector.Batch
	pageAt int
}

// pageRows is the length of the batches in which a buffered group first goes to disk.
const pageRows = 4096

// NewGroups returns Groups that stand before their first block. Closing them closes input and the account.
func NewGroups(input vector.Reader, keys Keys, columns []types.Type, account *memory.Account) *Groups {
	return &Groups{input: input, keys: keys, columns: columns, account: account, rows: memory.NewRows(account, columns)}
}

// Len returns the number of rows in the block, which is 0 at the end.
func (g *Groups) Len() int { return g.length }

// OnDisk reports whether the block is one group that did not fit in memory.
func (g *Groups) OnDisk() bool { return g.run != nil }

// Head returns the block's rows, or only the first if it is on disk.
func (g *Groups) Head() *vector.Batch { return &g.rows.Batch }

// Page returns the part of the block that holds a row, and the number of the part's first row.
// It is valid until a call for another part.
func (g *Groups) Page(row int) (page *vector.Batch, start int, err error) {
	if g.run == nil {
		return &g.rows.Batch, 0, nil
	}
	at := sort.SearchInts(g.starts, row+1) - 1
	if g.page == nil || at != g.pageAt {
		g.disk.SkipTo(at)
		g.page, err = g.disk.Next()
		g.pageAt = at
	}
	return g.page, g.starts[at], err
}

// Advance moves to the next block.
func (g *Groups) Advance() error {
	if g.run != nil {
		g.disk.Close()
		g.file.Close()
	}
	g.rows.Clear()
	g.length, g.run, g.starts, g.page = 0, nil, g.starts[:0], nil
	for !g.ended {
		if g.pending == nil {
			batch, err := g.input.Next()
			if g.pending, g.ended = batch, batch == nil; g.ended || err != nil {
				return err
			}
		}
		count, complete := g.nextCut()
		if err := g.add(count); complete || err != nil {
			return err
		}
	}
	return nil
}

// nextCut returns how many pending rows belong in the block, which so far has at most one group, and whether they complete it.
func (g *Groups) nextCut() (count int, complete bool) {
	b := g.pending
	if g.length > 0 {
		same := g.keys.countBefore(b, 0, &g.rows.Batch, 0, true)
		if same == b.Rows || g.length > pageRows || g.run != nil {
			return same, same < b.Rows
		}
	}
	beforeLast := g.keys.countBefore(b, 0, b, b.Rows-1, false)
	if beforeLast == 0 && g.length == 0 {
		return b.Rows, false
	}
	return beforeLast, true
}

func (g *Groups) add(count int) error {
	if count == 0 {
		return nil
	}
	b := g.pending
	if g.pending = nil; count < b.Rows {
		b, g.pending = b.Slice(0, count), b.Slice(count, b.Rows)
	} else if g.run == nil && g.length > pageRows && g.account.ShouldSpill(g.rows.Growth(b)) {
		if err := g.spill(); err != nil {
			return err
		}
	}
	if g.length += count; g.length >= mostBuffered {
		return types.Errorf("PARTITION_TOO_LARGE", "a window's partition, or one key of a sort-merge join, cannot have %d rows or more", mostBuffered)
	}
	if g.run != nil {
		return g.write(b)
	}
	return g.rows.Append(b)
}

func (g *Groups) spill() (err error) {
	if g.file, err = g.account.NewFile(); err != nil {
		return err
	}
	g.run = g.file.NewRun(g.columns)
	g.disk = g.run.Reader()
	for from := 0; from < g.length; from += pageRows {
		if err := g.write(g.rows.Slice(from, min(from+pageRows, g.length))); err != nil {
			return err
		}
	}
	all := g.rows
	defer all.Release()
	g.rows = memory.NewRows(g.account, g.columns)
	return g.rows.Append(all.Slice(0, 1))
}

func (g *Groups) write(b *vector.Batch) error {
	g.starts = append(g.starts, int(g.run.Rows()))
	return g.run.Write(b)
}

// Close releases the block and closes the input.
func (g *Groups) Close() {
	g.input.Close()
	g.account.Close()
}
