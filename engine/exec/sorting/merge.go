package sorting

import (
	"slices"

	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/vector"
)

// mergeWidth is the most runs that are merged at once.
const mergeWidth = 64

// spill sorts the buffered rows into a run.
func (s *sorter) spill() (err error) {
	if s.rows.Rows == 0 {
		return nil
	}
	if s.file == nil {
		if s.file, err = s.account.NewFile(); err != nil {
			return err
		}
	}
	// A merge holds a batch of each run, a copy of them all, and what it takes to sort that.
	rowBytes := 2*memory.SizeOf(s.rows.Columns...)/int64(s.rows.Rows) + bytesPerRow
	s.frameRows = int(min(max(s.account.Share()/mergeWidth/rowBytes, 16), 8192))
	s.runs = append(s.runs, s.file.NewRun(s.Columns))
	if err := s.sortInto(s.runs[len(s.runs)-1]); err != nil {
		return err
	}
	if s.account.ShouldSpill(int64(s.rows.Rows) * bytesPerRow) {
		s.rows.Release()
	}
	s.rows.Clear()
	return nil
}

func (s *sorter) sortInto(run *memory.Run) error {
	s.sort()
	for s.next < len(s.order) {
		if err := run.Write(s.take(s.frameRows, len(s.Columns))); err != nil {
			return err
		}
	}
	memory.Free(s.account, s.order)
	s.order, s.next = nil, 0
	return s.ctx.Err()
}

// startMerge first merges neighbouring runs until few enough are left.
func (s *sorter) startMerge() error {
	for len(s.runs) > mergeWidth {
		var longer []*memory.Run
		for group := range slices.Chunk(s.runs, mergeWidth) {
			run, m := s.file.NewRun(s.Columns), newMerge(s.Keys, group)
			for len(m.heads) > 0 {
				s.rows.Clear()
				if err := m.take(s.rows); err != nil {
					return err
				}
				if err := s.sortInto(run); err != nil {
					return err
				}
			}
			longer = append(longer, run)
		}
		s.runs = longer
	}
	s.merge = newMerge(s.Keys, s.runs)
	return nil
}

// merge reads sorted runs in step. It compares no single rows: it gathers all that may come next, for the radix sort to order.
type merge struct {
	keys  Keys
	heads []head
}

type head struct {
	reader *memory.RunReader
	batch  *vector.Batch
	next   int
}

func newMerge(keys Keys, runs []*memory.Run) *merge {
	m := &merge{keys: keys}
	for _, run := range runs {
		m.heads = append(m.heads, head{reader: run.Reader(), batch: &vector.Batch{}})
	}
	return m
}

// take appends, run by run, the rows that no row yet to be read comes before. It appends none only at the end.
func (m *merge) take(rows *memory.Rows) (err error) {
	for i := range m.heads {
		if h := &m.heads[i]; h.next == h.batch.Rows {
			if h.batch, err = h.reader.Next(); err != nil {
				return err
			}
			h.next = 0
		}
	}
	if m.heads = slices.DeleteFunc(m.heads, func(h head) bool { return h.batch == nil }); len(m.heads) == 0 {
		return nil
	}
	first, ending := 0, m.heads[0].batch
	for i, h := range m.heads {
		if m.keys.Compare(h.batch, h.batch.Rows-1, ending, ending.Rows-1) < 0 {
			first, ending = i, h.batch
		}
	}
	for i := range m.heads {
		h := &m.heads[i]
		// Equal rows of later runs must wait for the rest of the run whose batch ends first.
		if count := m.keys.countBefore(h.batch, h.next, ending, ending.Rows-1, i <= first); count > 0 {
			if err := rows.Append(h.batch.Slice(h.next, h.next+count)); err != nil {
				return err
			}
			h.next += count
		}
	}
	return nil
}
