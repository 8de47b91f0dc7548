package shuffle

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/vector"
)

const (
	// chunkRows keeps a column within a core's cache while it is put in reducer order.
	chunkRows = 64 << 10
	// pieceRows is the mean length below which reading a piece costs more than its rows; many reducers get longer chunks.
	pieceRows     = 32
	maxChunkBytes = 32 << 20
)

// Writer takes the rows of one map task.
type Writer struct {
	shuffle   *Shuffle
	output    *mapOutput
	partition Partitioner
	account   *memory.Account
	spark     bool

	staged   *memory.Rows
	reducers []int32 // of the staged rows
	order    []int32
	// These have an entry for each reducer, once there is a row.
	cursors     []int32
	rows, bytes []int64
	spilled     int64
}

// NewWriter returns the writer of map task m. Its working memory comes from the task's account.
func (s *Shuffle) NewWriter(m int, partition Partitioner, account *memory.Account) *Writer {
	return &Writer{
		shuffle: s, output: &s.maps[m], partition: partition, account: account,
		spark: conf.SparkSizes.Get(s.settings), staged: memory.NewRows(account, s.columns),
	}
}

// Write adds a batch. Columns beyond the shuffle's own are only for the partitioner.
func (w *Writer) Write(b *vector.Batch) error {
	room := max(chunkRows, pieceRows*w.shuffle.reducers)
	if w.staged.Rows > 0 && w.staged.Rows+b.Rows > room {
		if err := w.flush(); err != nil {
			return err
		}
	}
	start := len(w.reducers)
	w.reducers = memory.Grow(w.account, w.reducers, b.Rows)[:start+b.Rows]
	w.partition(b, w.reducers[start:])
	if err := w.staged.Append(b); err != nil {
		return err
	}
	if memory.SizeOf(w.staged.Columns...) >= min(maxChunkBytes, w.account.Share()/4) {
		return w.flush()
	}
	return nil
}

// Totals is what a map task wrote.
type Totals struct {
	// Bytes is framed and compressed, but not rounded.
	Rows, Bytes, Spilled int64
}

// Close ends the map task's output and measures its blocks.
func (w *Writer) Close() (Totals, error) {
	if err := w.flush(); err != nil {
		return Totals{}, err
	}
	output, totals := w.output, Totals{Spilled: w.spilled}
	for reducer, rows := range w.rows {
		if rows > 0 {
			output.blocks = append(output.blocks, block{int32(reducer), rows, w.bytes[reducer]})
			output.rows += rows
			output.dataSize += w.bytes[reducer]
		}
	}
	if w.spark {
		for i := range output.blocks {
			output.blocks[i].bytes += rowHeader * output.blocks[i].rows
		}
		if conf.ShuffleCompress.Get(w.shuffle.settings) {
			if err := w.shuffle.compressSizes(output, w.account); err != nil {
				return Totals{}, err
			}
		}
	}
	for _, b := range output.blocks {
		totals.Rows, totals.Bytes = totals.Rows+b.rows, totals.Bytes+b.bytes
	}
	if w.spark {
		roundSizes(output.blocks, w.shuffle.reducers, w.shuffle.settings)
	}
	return totals, nil
}

// flush turns the staged rows into a chunk.
func (w *Writer) flush() error {
	if w.staged.Rows == 0 {
		return nil
	}
	c := w.orderByReducer()
	size := memory.SizeOf(w.staged.Columns...)
	stays, owner := w.shuffle.account.MayStore(size), w.account
	if stays {
		owner = w.shuffle.account
	}
	rows := memory.NewRows(owner, w.shuffle.columns)
	var err error
	if len(c.ends) == 1 {
		err = rows.Append(&w.staged.Batch)
	} else {
		err = rows.AppendRows(&w.staged.Batch, w.order)
	}
	if err != nil {
		return err
	}
	w.staged.Clear()
	w.reducers = w.reducers[:0]
	w.measure(&c, &rows.Batch)
	if stays {
		c.rows = rows
	} else {
		err = w.spill(&c, &rows.Batch)
		w.spilled += size
		rows.Release()
	}
	w.output.chunks = append(w.output.chunks, c)
	return err
}

// orderByReducer is a counting sort of the staged rows. It leaves their order in w.order, unless all have one reducer.
func (w *Writer) orderByReducer() chunk {
	if w.cursors == nil {
		w.cursors = memory.Alloc[int32](w.account, w.shuffle.reducers)
		w.rows = memory.AllocZeroed[int64](w.account, w.shuffle.reducers)
		w.bytes = memory.AllocZeroed[int64](w.account, w.shuffle.reducers)
	}
	if w.shuffle.reducers == 1 {
		return chunk{reducers: []int32{0}, ends: []int32{int32(len(w.reducers))}}
	}
	cursors := w.cursors
	clear(cursors)
	for _, reducer := range w.reducers {
		cursors[reducer]++
	}
	pieces := min(len(cursors), len(w.reducers))
	c, end := chunk{reducers: make([]int32, 0, pieces), ends: make([]int32, 0, pieces)}, int32(0)
	for reducer, count := range cursors {
		if count > 0 {
			cursors[reducer], end = end, end+count
			c.reducers, c.ends = append(c.reducers, int32(reducer)), append(c.ends, end)
		}
	}
	if len(c.ends) < pieces/2 {
		c.reducers, c.ends = slices.Clone(c.reducers), slices.Clone(c.ends)
	}
	w.order = memory.Resize(w.account, w.order, len(w.reducers))
	order := w.order
	for row, reducer := range w.reducers {
		at := cursors[reducer]
		cursors[reducer] = at + 1
		order[at] = int32(row)
	}
	return c
}

func (w *Writer) measure(c *chunk, rows *vector.Batch) {
	size, from := plainSize, 0
	if w.spark {
		size = sparkSize
	}
	for i, reducer := range c.reducers {
		to := int(c.ends[i])
		w.rows[reducer] += int64(to - from)
		w.bytes[reducer] += size(rows, from, to)
		from = to
	}
}

func (w *Writer) spill(c *chunk, rows *vector.Batch) error {
	if w.output.run == nil {
		file, err := w.shuffle.file()
		if err != nil {
			return err
		}
		w.output.run = file.NewRun(w.shuffle.columns)
	}
	c.firstBatch = w.output.run.Len()
	return w.output.run.WriteParts(rows, c.ends)
}
