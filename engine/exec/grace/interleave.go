package grace

import (
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// frameRows keeps what is read from all the partitions at once near the size of a batch or two.
const frameRows = 512

// Interleave runs an operator on each partition in turn and returns all their rows, ordered by a number that it then drops.
// The operator gives the columns and then that number, which never falls.
func Interleave(file *memory.File, columns []types.Type, batchRows int, open func(partition int) (vector.Reader, error)) (vector.Reader, error) {
	r := &interleaver{batchRows: batchRows, staged: vector.NewBatch(columns), buffers: make([]vector.Buffer, len(columns))}
	for c := range r.buffers {
		r.out.Columns = append(r.out.Columns, &r.buffers[c].Vector)
	}
	columns = append(columns[:len(columns):len(columns)], types.Of(types.BigInt))
	for p := range Fanout {
		reader, err := open(p)
		if err != nil {
			return nil, err
		}
		run := file.NewRun(columns)
		if err := store(run, reader); err != nil {
			return nil, err
		}
		r.sources = append(r.sources, &source{reader: run.Reader()})
	}
	return r, nil
}

func store(run *memory.Run, reader vector.Reader) error {
	defer reader.Close()
	for {
		b, err := reader.Next()
		if b == nil || err != nil {
			return err
		}
		for from := 0; from < b.Rows; from += frameRows {
			if err := run.Write(b.Slice(from, min(from+frameRows, b.Rows))); err != nil {
				return err
			}
		}
	}
}

// source is a partition's result. Rows [taken, at) of its batch have been placed but not yet copied.
type source struct {
	reader    vector.Reader
	batch     *vector.Batch
	taken, at int
	number    int64
	offset    int32
}

func (s *source) look() {
	s.number = s.batch.Columns[len(s.batch.Columns)-1].Slots[s.at]
}

type interleaver struct {
	sources   []*source
	batchRows int
	picks     []*source
	order     []int32
	staged    *vector.Batch
	buffers   []vector.Buffer
	out       vector.Batch
}

// refill gives each source a row to offer, and drops those that have ended.
func (r *interleaver) refill() (err error) {
	live := r.sources[:0]
	for _, s := range r.sources {
		if s.batch == nil || s.at == s.batch.Rows {
			if s.batch, err = s.reader.Next(); err != nil {
				return err
			}
			s.taken, s.at = 0, 0
		}
		if s.batch != nil {
			s.look()
			live = append(live, s)
		}
	}
	r.sources = live
	return nil
}

// pick takes rows in order until it has a batch or a source needs its next one.
func (r *interleaver) pick() {
	r.picks = r.picks[:0]
	for len(r.picks) < r.batchRows {
		least := r.sources[0]
		for _, s := range r.sources[1:] {
			if s.number < least.number {
				least = s
			}
		}
		r.picks = append(r.picks, least)
		if least.at++; least.at == least.batch.Rows {
			return
		}
		least.look()
	}
}

func (r *interleaver) Next() (*vector.Batch, error) {
	if err := r.refill(); err != nil || len(r.sources) == 0 {
		return nil, err
	}
	r.pick()
	r.staged.Clear()
	for _, s := range r.sources {
		s.offset = int32(r.staged.Rows)
		if err := r.staged.Append(s.batch.Slice(s.taken, s.at)); err != nil {
			return nil, err
		}
		s.taken = s.at
	}
	r.order = vector.Resize(r.order, len(r.picks))
	for i, s := range r.picks {
		r.order[i] = s.offset
		s.offset++
	}
	for c, column := range r.staged.Columns {
		r.buffers[c].Take(column, r.order)
	}
	r.out.Rows = len(r.order)
	return &r.out, nil
}

func (r *interleaver) Close() {
	for _, s := range r.sources {
		s.reader.Close()
	}
	r.sources = nil
}
