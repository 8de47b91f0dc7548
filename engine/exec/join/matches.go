package join

import (
	"github.com/aqebench/aqebench/engine/exec/hashtable"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/vector"
)

// matches hands out, a bounded number at a time, the pairs of rows that have equal keys in one streamed batch and a table.
type matches struct {
	table  *Table
	prober *hashtable.Prober

	// rows are the streamed rows that have pairs yet to be handed out. Those of rows[k] are the index's places [from[k], to[k]).
	// With unique keys there is one place each, and to is not set.
	rows, from, to []int32
	unique         bool

	allRows, starts, ends []int32
	streamed, held        []int32
}

func newMatches(t *Table) *matches {
	m := &matches{table: t}
	if t.Index != nil {
		m.prober, m.unique = t.Index.NewProber(), t.Index.Starts == nil
	}
	return m
}

// find starts on a batch of so many rows.
func (m *matches) find(keys []*vector.Vector, rows int) {
	if m.prober == nil {
		rows *= simd.Count(m.table.rows.Rows > 0)
		m.allRows, m.starts, m.ends = ascending(m.allRows, 0, rows), vector.Resize(m.starts, rows), vector.Resize(m.ends, rows)
		clear(m.starts)
		vector.Fill(m.ends, int32(m.table.rows.Rows))
		m.rows, m.from, m.to = m.allRows, m.starts, m.ends
		return
	}
	if m.rows, m.from = m.prober.Find(keys); m.unique {
		return
	}
	m.ends = vector.Resize(m.ends, len(m.rows))
	starts, from, to := m.table.Index.Starts, m.from, m.ends[:len(m.from)]
	for k, id := range from {
		from[k], to[k] = starts[id], starts[id+1]
	}
	m.to = to
}

// members returns the rows of a batch that have any pair.
func (m *matches) members(keys []*vector.Vector, rows int) []int32 {
	if m.prober != nil {
		return m.prober.Members(keys)
	}
	m.allRows = ascending(m.allRows, 0, rows*simd.Count(m.table.rows.Rows > 0))
	return m.allRows
}

// shortRun is how many pairs are written for a row whether it has so many or not, which spares a branch on the number.
const shortRun = 8

// next returns the next pairs in the order of the stream: all of them if keys are unique, and otherwise at most limit.
// They are the caller's to change.
func (m *matches) next(limit int) (streamed, held []int32) {
	if m.unique {
		streamed, held, m.rows = m.rows, m.from, nil
		return streamed, m.rowsAt(held)
	}
	m.reserve(limit)
	count, k := 0, 0
	for ; k < len(m.rows); k++ {
		pairs := int(m.to[k] - m.from[k])
		if pairs > limit-count {
			m.write(count, k, limit-count)
			m.from[k] += int32(limit - count)
			count = limit
			break
		}
		m.write(count, k, pairs)
		count += pairs
	}
	m.rows, m.from, m.to = m.rows[k:], m.from[k:], m.to[k:]
	return m.streamed[:count], m.rowsAt(m.held[:count])
}

// nextOfEach returns at most quota pairs of each row.
func (m *matches) nextOfEach(quota int) (streamed, held []int32) {
	if m.unique {
		return m.next(0)
	}
	m.reserve(quota * len(m.rows))
	count := 0
	for k := range m.rows {
		pairs := min(quota, int(m.to[k]-m.from[k]))
		m.write(count, k, pairs)
		m.from[k] += int32(pairs)
		count += pairs
	}
	return m.streamed[:count], m.rowsAt(m.held[:count])
}

func (m *matches) reserve(pairs int) {
	m.streamed, m.held = vector.Resize(m.streamed, pairs+shortRun), vector.Resize(m.held, pairs+shortRun)
}

func (m *matches) write(at, k, pairs int) {
	row, place := m.rows[k], m.from[k]
	for end := at + pairs; at < end; at, place = at+shortRun, place+shortRun {
		s, h := (*[shortRun]int32)(m.streamed[at:]), (*[shortRun]int32)(m.held[at:])
		s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7] = row, row, row, row, row, row, row, row
		h[0], h[1], h[2], h[3], h[4], h[5], h[6], h[7] = place, place+1, place+2, place+3, place+4, place+5, place+6, place+7
	}
}

// dropSettled forgets the rows that have matched or have no pairs left.
func (m *matches) dropSettled(matched []bool) {
	if m.unique {
		return
	}
	count := 0
	for k, row := range m.rows {
		from, to := m.from[k], m.to[k]
		m.rows[count], m.from[count], m.to[count] = row, from, to
		count += simd.Count(from < to) &^ simd.Count(matched[row])
	}
	m.rows, m.from, m.to = m.rows[:count], m.from[:count], m.to[:count]
}

// dropMarked forgets the rows whose last pair is marked, which without a condition means that all their pairs are.
// Of a run of rows with one key it keeps the first.
func (m *matches) dropMarked(marks Marks) {
	if m.unique {
		return
	}
	count, previous := 0, int32(-1)
	for k, row := range m.rows {
		from, to := m.from[k], m.to[k]
		last := to - 1
		if index := m.table.Index; index != nil && index.Rows != nil {
			last = index.Rows[last]
		}
		m.rows[count], m.from[count], m.to[count] = row, from, to
		count += simd.Count(last != previous) &^ simd.Count(marks.has(last))
		previous = last
	}
	m.rows, m.from, m.to = m.rows[:count], m.from[:count], m.to[:count]
}

// rowsAt turns places in the index into rows of the table.
func (m *matches) rowsAt(places []int32) []int32 {
	if index := m.table.Index; index != nil && index.Rows != nil {
		vector.Gather(places, index.Rows, places)
	} else if m.table.ranges != nil {
		vector.Gather(places, m.table.ranges.order, places)
	}
	return places
}
