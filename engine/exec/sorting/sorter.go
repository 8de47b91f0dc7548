package sorting

import (
	"context"
	"math"
	"slices"

	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Options describes a sort.
type Options struct {
	Keys    Keys
	Columns []types.Type
	// Output is how many of the first columns the sort gives; the rest are only keys.
	Output int
	Limit  Limit
	// ExpectedRows, if known, saves moving the rows as they pile up.
	ExpectedRows int64
	BatchRows    int
}

// Limit says that only the first rows are wanted. More may come.
type Limit struct {
	// Rows is how many, or 0 for all.
	Rows int64
	// Reached, if set, hears from time to time the first key of the last row that is wanted so far.
	Reached func(types.Value)
}

// mostBuffered keeps row numbers and strings' offsets within 32 bits.
const mostBuffered = math.MaxInt32

// sorter sorts its input when it is first asked for a batch.
type sorter struct {
	Options
	ctx     context.Context
	account *memory.Account
	input   vector.Reader
	rows    *memory.Rows
	cutoff  *cutoff
	file    *memory.File
	runs    []*memory.Run
	// frameRows is the length of the runs' batches.
	frameRows int

	merge   *merge
	order   []int32
	next    int
	inOrder bool
	buffers []vector.Buffer
	out     vector.Batch
}

// NewReader returns the rows of input in stable order. It spills what the account has no room for, and closes both.
func NewReader(ctx context.Context, input vector.Reader, options Options, account *memory.Account) vector.Reader {
	return &sorter{
		Options: options, ctx: ctx, account: account, input: input, rows: memory.NewRows(account, options.Columns),
		buffers: make([]vector.Buffer, len(options.Columns)),
	}
}

func (s *sorter) Next() (*vector.Batch, error) {
	if s.input != nil {
		if err := s.load(); err != nil {
			return nil, err
		}
	}
	if s.merge != nil && s.next == len(s.order) {
		s.rows.Clear()
		if err := s.merge.take(s.rows); err != nil {
			return nil, err
		}
		s.sort()
	}
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	if s.next == len(s.order) {
		s.Close()
		return nil, nil
	}
	return s.take(s.BatchRows, s.Output), nil
}

func (s *sorter) Close() {
	if s.input != nil {
		s.input.Close()
	}
	s.input, s.merge, s.order, s.next = nil, nil, nil, 0
	s.account.Close()
}

// take returns the first columns of the next rows in order.
func (s *sorter) take(rows, columns int) *vector.Batch {
	from, to := s.next, min(s.next+rows, len(s.order))
	s.next, s.out.Rows, s.out.Columns = to, to-from, s.out.Columns[:0]
	for i, column := range s.rows.Columns[:columns] {
		if s.inOrder {
			s.buffers[i].Vector = column.Slice(from, to)
		} else {
			s.buffers[i].Take(column, s.order[from:to])
		}
		s.out.Columns = append(s.out.Columns, &s.buffers[i].Vector)
	}
	return &s.out
}

func (s *sorter) sort() {
	memory.Free(s.account, s.order)
	s.order, s.next = s.Keys.Order(s.ctx, &s.rows.Batch, s.account), 0
	s.inOrder = slices.IsSorted(s.order)
	if s.Limit.Rows > 0 {
		s.order = s.order[:min(int64(len(s.order)), s.Limit.Rows)]
	}
}

func (s *sorter) load() error {
	// Half as much again is left for strings.
	if size := s.ExpectedRows * int64(12*len(s.Columns)+bytesPerRow); s.Limit.Rows == 0 && size < mostBuffered && !s.account.ShouldSpill(size) {
		s.rows.Reserve(int(s.ExpectedRows))
	}
	for {
		batch, err := s.input.Next()
		if err != nil {
			return err
		}
		if batch == nil {
			break
		}
		if err := s.add(batch); err != nil {
			return err
		}
	}
	s.input.Close()
	s.input = nil
	if len(s.runs) == 0 {
		s.sort()
		return nil
	}
	if err := s.spill(); err != nil {
		return err
	}
	s.rows.Release()
	return s.startMerge()
}

func (s *sorter) add(batch *vector.Batch) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	// The sooner there is a cutoff, the fewer rows are copied and sorted.
	if first := 2 * max(min(s.Limit.Rows, mostBuffered), fewestTrimmed); s.Limit.Rows > 0 && s.cutoff == nil && int64(batch.Rows)/2 > first {
		if err := s.add(batch.Slice(0, int(first))); err != nil {
			return err
		}
		batch = batch.Slice(int(first), batch.Rows)
	}
	more := s.rows.Growth(batch) + int64(s.rows.Rows+batch.Rows)*bytesPerRow
	tooLong := s.rows.Rows+batch.Rows > mostBuffered || slices.ContainsFunc(s.rows.Columns, func(v *vector.Vector) bool { return len(v.Bytes) > mostBuffered })
	if tooLong || s.account.ShouldSpill(more) {
		if err := s.spill(); err != nil {
			return err
		}
	}
	var err error
	if s.cutoff != nil {
		err = s.rows.AppendRows(batch, s.cutoff.before(batch))
	} else {
		err = s.rows.Append(batch)
	}
	if err == nil && s.Limit.Rows > 0 && int64(s.rows.Rows)/2 >= max(s.Limit.Rows, fewestTrimmed) {
		return s.trim()
	}
	return err
}

// fewestTrimmed keeps a small limit from sorting after every few rows.
const fewestTrimmed = 128

// trim drops the rows beyond the limit, and from then on refuses any that are no better than the last one left.
func (s *sorter) trim() error {
	s.sort()
	kept := memory.NewRows(s.account, s.Columns)
	if err := kept.AppendRows(&s.rows.Batch, s.order); err != nil {
		return err
	}
	s.rows.Release()
	s.rows = kept
	if s.cutoff == nil {
		s.cutoff = &cutoff{keys: s.Keys, row: vector.NewBatch(s.Columns)}
	}
	if s.Limit.Reached != nil {
		s.Limit.Reached(kept.Columns[s.Keys[0].Column].Value(kept.Rows - 1))
	}
	return s.cutoff.moveTo(&kept.Batch, kept.Rows-1)
}
