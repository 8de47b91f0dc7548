package shuffle

import (
	"slices"

	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
	"github.com/aqebench/aqebench/results"
)

// mapBlocks is those blocks of one map task that a read covers.
type mapBlocks struct {
	output *mapOutput
	blocks []block
}

func (s *Shuffle) blocksIn(r results.BlockRange) []mapBlocks {
	var found []mapBlocks
	add := func(m int) {
		if blocks := s.maps[m].between(r[0], r[1]); len(blocks) > 0 {
			found = append(found, mapBlocks{&s.maps[m], blocks})
		}
	}
	if r[1]-r[0] == 1 && len(s.mapsOf[r[0]]) < r[3]-r[2] {
		for _, m := range s.mapsOf[r[0]] {
			if int(m) >= r[2] && int(m) < r[3] {
				add(int(m))
			}
		}
		return found
	}
	for m := r[2]; m < r[3]; m++ {
		add(m)
	}
	return found
}

// Size returns the rows and the reported bytes of a range of blocks.
func (s *Shuffle) Size(r results.BlockRange) (rows, bytes int64) {
	for _, m := range s.blocksIn(r) {
		for _, b := range m.blocks {
			rows, bytes = rows+b.rows, bytes+b.bytes
		}
	}
	return rows, bytes
}

// pieces walks through blocks: map by map, reducer by reducer within a map, and chunk by chunk within a block.
type pieces struct {
	maps []mapBlocks
	// The walk is at this block and chunk of maps[0]. Each chunk's cursor is its first piece not yet visited.
	block, chunk int
	cursors      []int
	disk         *memory.RunReader

	// The current piece is rows [from, to) of batch.
	batch    *vector.Batch
	from, to int
}

// advance moves to the next piece, and reports whether there is one.
func (p *pieces) advance() (bool, error) {
	for len(p.maps) > 0 {
		m := p.maps[0]
		if len(p.cursors) == 0 {
			for _, c := range m.output.chunks {
				at, _ := slices.BinarySearch(c.reducers, m.blocks[0].reducer)
				p.cursors = append(p.cursors, at)
			}
		}
		for ; p.block < len(m.blocks); p.block, p.chunk = p.block+1, 0 {
			for ; p.chunk < len(p.cursors); p.chunk++ {
				c, at := &m.output.chunks[p.chunk], p.cursors[p.chunk]
				if at < len(c.reducers) && c.reducers[at] == m.blocks[p.block].reducer {
					p.cursors[p.chunk]++
					return true, p.load(m.output, c, at)
				}
			}
		}
		p.close()
		p.maps, p.block, p.cursors = p.maps[1:], 0, p.cursors[:0]
	}
	return false, nil
}

func (p *pieces) load(output *mapOutput, c *chunk, at int) (err error) {
	p.from, p.to = 0, int(c.ends[at])
	if at > 0 {
		p.from = int(c.ends[at-1])
	}
	if c.rows != nil {
		p.batch = &c.rows.Batch
		return nil
	}
	if p.disk == nil {
		p.disk = output.run.Reader()
	}
	p.disk.SkipTo(c.firstBatch + at)
	p.from, p.to = 0, p.to-p.from
	p.batch, err = p.disk.Next()
	return err
}

func (p *pieces) close() {
	if p.disk != nil {
		p.disk.Close()
		p.disk = nil
	}
}

// reader joins short pieces into full batches, and hands on long ones as they lie.
type reader struct {
	pieces
	columns   []int
	batchRows int
	views     []vector.Vector
	view      vector.Batch
	joined    *memory.Rows
}

// NewReader returns the given columns of a range of blocks: map by map, and reducer by reducer within each map.
func (s *Shuffle) NewReader(r results.BlockRange, columns []int, batchRows int, account *memory.Account) vector.Reader {
	if s.released {
		panic("a shuffle is read after its memory was recycled")
	}
	read := &reader{pieces: pieces{maps: s.blocksIn(r)}, columns: columns, batchRows: batchRows, views: make([]vector.Vector, len(columns))}
	kinds := make([]types.Type, len(columns))
	for i, column := range columns {
		kinds[i] = s.columns[column]
		read.view.Columns = append(read.view.Columns, &read.views[i])
	}
	read.joined = memory.NewRows(account, kinds)
	return read
}

func (r *reader) Next() (*vector.Batch, error) {
	r.joined.Clear()
	for r.joined.Rows < r.batchRows {
		if r.from == r.to {
			more, err := r.advance()
			if err != nil {
				return nil, err
			}
			if !more {
				break
			}
		}
		long := r.to-r.from > r.batchRows/2
		if long && r.joined.Rows > 0 {
			break
		}
		r.view.Rows = min(r.to-r.from, r.batchRows-r.joined.Rows)
		for i, column := range r.columns {
			r.views[i] = r.batch.Columns[column].Slice(r.from, r.from+r.view.Rows)
		}
		r.from += r.view.Rows
		if long {
			return &r.view, nil
		}
		if err := r.joined.Append(&r.view); err != nil {
			return nil, err
		}
	}
	if r.joined.Rows == 0 {
		return nil, nil
	}
	return &r.joined.Batch, nil
}

func (r *reader) Close() {
	r.close()
	r.joined.Release()
}
