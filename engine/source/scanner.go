package source

import (
	"context"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/source/internal/recycle"
	"github.com/aqebench/aqebench/engine/source/internal/window"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// windowsPerOrdering is how often the filters are put in order again.
const windowsPerOrdering = 8

// scanner is one task of a scan.
type scanner struct {
	*scan
	ctx       context.Context
	batchRows int
	filters   []*filter
	columns   []scannedColumn // by position in Scan.Columns

	parts        []part // not yet opened
	reader       window.Reader
	folderValues []types.Value
	windows      int
	// hopeless says that the columns' summaries rule out the whole window.
	judged, hopeless bool

	// selection holds the rows of the window that have passed so far, or nil for all. Each change raises version.
	selection []int32
	rows      int
	version   int
	lists     [2][]int32

	tested, output vector.Batch
	// sparse collects the rows of windows of which few pass; held is a window that must wait for them.
	sparse *vector.Batch
	held   bool
}

type scannedColumn struct {
	values   *vector.Vector
	version  int
	summary  *window.Summary
	constant *vector.Vector // of a partition column, a whole window long
	view     vector.Vector
}

func newScanner(ctx context.Context, plan *scan, parts []part) (*scanner, error) {
	s := &scanner{scan: plan, ctx: ctx, parts: parts, batchRows: conf.BatchRows.Get(plan.Settings)}
	s.columns = make([]scannedColumn, len(s.places))
	s.tested.Columns = make([]*vector.Vector, len(s.places))
	s.output.Columns = make([]*vector.Vector, len(s.Output))
	outputTypes := make([]types.Type, len(s.Output))
	for i, position := range s.Output {
		outputTypes[i] = s.Scan.Columns[position].Type
	}
	s.sparse = vector.NewBatch(outputTypes)
	for _, t := range s.tests {
		f, err := newFilter(t)
		if err != nil {
			return nil, err
		}
		s.filters = append(s.filters, f)
	}
	return s, nil
}

// Next implements vector.Reader.
func (s *scanner) Next() (*vector.Batch, error) {
	s.sparse.Clear()
	for s.sparse.Rows <= s.batchRows/2 {
		if !s.held {
			if more, err := s.nextOutput(); err != nil {
				return nil, err
			} else if !more {
				break
			}
		}
		dense := s.output.Rows > s.batchRows/8
		if s.held = dense && s.sparse.Rows > 0; s.held {
			break
		}
		if dense {
			return &s.output, nil
		}
		if err := s.sparse.Append(&s.output); err != nil {
			return nil, err
		}
	}
	if s.sparse.Rows == 0 {
		return nil, nil
	}
	return s.sparse, nil
}

// Close implements vector.Reader.
func (s *scanner) Close() {
	s.closePart()
	recycle.Release(&s.lists[0])
	recycle.Release(&s.lists[1])
	s.parts = nil
}

// nextOutput fills s.output from the next window in which any row passes.
func (s *scanner) nextOutput() (more bool, err error) {
	for s.rows = 0; s.rows == 0; {
		if s.reader == nil {
			if len(s.parts) == 0 {
				return false, nil
			}
			if err := s.openPart(s.rulesOut); err != nil {
				return false, err
			}
		}
		if size, err := s.nextWindow(s.batchRows); err != nil {
			return false, err
		} else if size == 0 {
			s.closePart()
		}
	}
	for i, position := range s.Output {
		if s.output.Columns[i], err = s.column(position); err != nil {
			return false, err
		}
	}
	s.output.Rows = s.rows
	return true, nil
}

// sample counts the rows that pass among the first few of each part.
func (s *scanner) sample(rows int) (kept, read int64, err error) {
	for len(s.parts) > 0 {
		left := (rows - int(read) + len(s.parts) - 1) / len(s.parts)
		if err := s.openPart(nil); err != nil {
			return 0, 0, err
		}
		for size := left; left > 0 && size > 0; left -= size {
			if size, err = s.nextWindow(min(left, s.batchRows)); err != nil {
				return 0, 0, err
			}
			kept, read = kept+int64(s.rows), read+int64(size)
		}
		s.closePart()
	}
	return kept, read, nil
}

func (s *scanner) openPart(skip skipper) error {
	next := s.parts[0]
	s.parts, s.folderValues, s.judged = s.parts[1:], next.folderValues, false
	for i := range s.columns {
		s.columns[i].constant = nil
	}
	reader, err := next.open(skip)
	if err == nil {
		s.reader = reader
	}
	return err
}

func (s *scanner) closePart() {
	if s.reader != nil {
		s.reader.Close()
		s.reader = nil
	}
}

// nextWindow moves on, selects the rows that pass, and returns the window's size.
func (s *scanner) nextWindow(most int) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	size, err := s.reader.Advance(most)
	s.selection, s.rows = nil, size
	s.version++
	if size == 0 || err != nil {
		return 0, err
	}
	if s.judgeWindow(); s.hopeless {
		s.rows = 0
		return size, nil
	}
	for _, f := range s.filters {
		if f.allSettled {
			continue
		}
		if err := s.apply(f); err != nil {
			return 0, err
		}
		if s.rows == 0 {
			break
		}
	}
	if s.windows++; s.windows%windowsPerOrdering == 1 {
		reorder(s.filters, s.Scan.Columns)
	}
	return size, nil
}

// rulesOut is a skipper.
func (s *scanner) rulesOut(summary func(column int) *window.Summary) bool {
	j := judge{s.Scan.Columns, func(position int) *window.Summary {
		if place := s.places[position]; !place.inFolder {
			return summary(place.index)
		}
		return nil
	}}
	for _, f := range s.filters {
		for _, p := range f.predicates {
			if f.movable && j.predicate(p) == never {
				return true
			}
		}
	}
	return false
}

// judgeWindow settles what it can from the summaries, if they have changed.
func (s *scanner) judgeWindow() {
	for _, f := range s.filters {
		for _, position := range f.columns {
			if place := s.places[position]; !place.inFolder {
				summary := s.reader.Summary(place.index)
				s.judged = s.judged && summary == s.columns[position].summary
				s.columns[position].summary = summary
			}
		}
	}
	if s.judged {
		return
	}
	s.judged, s.hopeless = true, false
	j := judge{s.Scan.Columns, func(position int) *window.Summary { return s.columns[position].summary }}
	for _, f := range s.filters {
		f.allSettled = f.movable
		for i := 0; f.movable && i < len(f.predicates); i++ {
			v := j.predicate(f.predicates[i])
			f.settled[i] = v == always
			f.allSettled = f.allSettled && v == always
			s.hopeless = s.hopeless || v == never
		}
	}
}

// apply narrows the selection to the rows that pass f.
func (s *scanner) apply(f *filter) error {
	kept := recycle.Resize(&s.lists[0], s.rows)
	var err error
	if f.coded, err = s.prepareCodes(f); err != nil {
		return err
	}
	if f.coded {
		codes, err := s.reader.Codes(s.places[f.columns[0]].index, s.selection)
		if err != nil {
			return err
		}
		kept = kept[:simd.KeepCodes(kept, codes, f.passes, s.selection)]
	} else if kept, err = s.keepByValue(f, kept); err != nil {
		return err
	}
	f.seen, f.kept = f.seen+s.rows, f.kept+len(kept)
	if len(kept) < s.rows {
		s.selection, s.rows = kept, len(kept)
		s.lists[0], s.lists[1] = s.lists[1], s.lists[0]
		s.version++
	}
	return nil
}

// prepareCodes reports whether f can judge the window by its dictionary codes.
func (s *scanner) prepareCodes(f *filter) (bool, error) {
	if !f.movable || len(f.columns) != 1 || s.places[f.columns[0]].inFolder {
		return false, nil
	}
	dictionary, err := s.reader.Dictionary(s.places[f.columns[0]].index)
	switch {
	case dictionary == nil || err != nil:
		return false, err
	case dictionary == f.dictionary:
		return true, nil
	case !f.worthCoding(dictionary, s.rows):
		return false, nil
	}
	return true, f.learn(dictionary, &s.tested, s.batchRows)
}

// keepByValue returns the start of kept, filled with the rows that pass unless all do.
func (s *scanner) keepByValue(f *filter, kept []int32) (_ []int32, err error) {
	for _, position := range f.columns {
		if s.tested.Columns[position], err = s.column(position); err != nil {
			return nil, err
		}
	}
	s.tested.Rows = s.rows
	passed, err := f.run(&s.tested, true)
	switch {
	case passed == nil || len(passed) == s.rows:
		return kept, err
	case s.selection == nil:
		copy(kept, passed)
	default:
		simd.PickInt32(kept, s.selection, passed)
	}
	return kept[:len(passed)], err
}

// column returns the selected rows of one of Scan.Columns.
func (s *scanner) column(position int) (_ *vector.Vector, err error) {
	c, place := &s.columns[position], s.places[position]
	switch {
	case c.version == s.version:
	case place.inFolder:
		if c.constant == nil || c.constant.Len() < s.rows {
			c.constant = vector.Constant(s.Scan.Columns[position].Type, s.folderValues[place.index], s.rows)
		}
		c.view = c.constant.Slice(0, s.rows)
		c.values = &c.view
	default:
		c.values, err = s.reader.Read(place.index, s.selection)
	}
	c.version = s.version
	return c.values, err
}
