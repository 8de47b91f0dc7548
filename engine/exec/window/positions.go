package window

import (
	"cmp"

	"github.com/aqebench/aqebench/engine/exec/sorting"
	"github.com/aqebench/aqebench/engine/vector"
)

// The functions in this file come from where rows stand: they count rows, or pick one.

func (r *reader) rank(c *column) {
	out := c.result.Reset(c.Call.Type, r.block.Rows)
	switch c.Call.Name {
	case "row_number":
		for from, to := range runs(r.partitionStarts) {
			for row := from; row < to; row++ {
				out.Slots[row] = int64(row - from + 1)
			}
		}
	case "ntile":
		for from, to := range runs(r.partitionStarts) {
			fillBuckets(out.Slots[from:to], c.Call.Args[0].Value.Int)
		}
	default:
		r.rankPeers(c.Call.Name, out)
	}
}

// fillBuckets gives the first buckets one row more, if they cannot all be the same size.
func fillBuckets(rows []int64, buckets int64) {
	size, longer := int64(len(rows))/buckets, int64(len(rows))%buckets
	for bucket := int64(1); len(rows) > 0; bucket++ {
		length := size
		if bucket <= longer {
			length++
		}
		vector.Fill(rows[:length], bucket)
		rows = rows[length:]
	}
}

func (r *reader) rankPeers(name string, out *vector.Vector) {
	partition, dense := r.partitionStarts, int64(0)
	for from, to := range runs(r.peers()) {
		if dense++; from == partition[1] {
			partition, dense = partition[1:], 1
		}
		first, size := partition[0], partition[1]-partition[0]
		switch name {
		case "rank":
			vector.Fill(out.Slots[from:to], int64(from-first+1))
		case "dense_rank":
			vector.Fill(out.Slots[from:to], dense)
		case "percent_rank":
			vector.Fill(out.Floats()[from:to], float64(from-first)/float64(max(size-1, 1)))
		default:
			vector.Fill(out.Floats()[from:to], float64(to-first)/float64(size))
		}
	}
}

// countPresent returns, for each row and for the block's end, how many rows before it have no NULL in the columns,
// and a list of those rows.
func (r *reader) countPresent(columns ...int) (before, present []int32) {
	var nulls [][]bool
	for _, position := range columns {
		if v := r.block.Columns[position]; v.Nulls != nil {
			nulls = append(nulls, v.Nulls)
		}
	}
	r.before, r.present = r.ints(r.before), r.ints(r.present)
	before, present = r.before, r.present
	n := int32(0)
	for row := range r.block.Rows {
		before[row], present[n] = n, int32(row)
		step := int32(1)
		for _, column := range nulls {
			if column[row] {
				step = 0
			}
		}
		n += step
	}
	before[r.block.Rows] = n
	return before, present[:n]
}

// candidates is countPresent for the rows that a call may pick.
func (r *reader) candidates(c *column) (before, present []int32) {
	if c.Call.IgnoreNulls {
		return r.countPresent(c.Args[0])
	}
	return r.countPresent()
}

func (r *reader) newPicks() []int32 {
	r.picks = r.ints(r.picks)[:r.block.Rows]
	return r.picks
}

// takePicks makes the result the picked rows of values, and NULL where the pick is negative.
func (r *reader) takePicks(c *column, values *vector.Vector) {
	r.scratch = c.result.TakeOrNull(values, r.picks, r.ints(r.scratch))
}

// shift is lag and lead.
func (r *reader) shift(c *column) error {
	offset := c.Call.Args[1].Value.Int
	if c.Call.Name == "lag" {
		offset = -offset
	}
	values, picks := r.block.Columns[c.Args[0]], r.newPicks()
	if offset == 0 {
		c.result.Vector = *values
		return nil
	}
	before, present := r.candidates(c)
	counted := before // up to the row, or for a later pick up to and with it
	if offset > 0 {
		counted, offset = before[1:], offset-1
	}
	for from, to := range runs(r.partitionStarts) {
		least, limit := int64(before[from]), int64(before[to])
		for row := from; row < to; row++ {
			picks[row] = -1
			if at := int64(counted[row]) + offset; at >= least && at < limit {
				picks[row] = present[at]
			}
		}
	}
	if len(c.Args) < 3 {
		r.takePicks(c, values)
		return nil
	}
	for row, pick := range picks {
		if pick < 0 {
			picks[row] = int32(len(picks) + row)
		}
	}
	c.values.Clear()
	if err := cmp.Or(c.values.Append(values), c.values.Append(r.block.Columns[c.Args[2]])); err != nil {
		return err
	}
	c.result.Take(c.values, picks)
	return nil
}

// pickFromFrame is first, last and nth_value.
func (r *reader) pickFromFrame(c *column) {
	starts, ends := r.framesOf(&c.Function)
	before, present := r.candidates(c)
	picks, skip, last := r.newPicks(), int64(0), c.Call.Name == "last"
	if c.Call.Name == "nth_value" {
		skip = c.Call.Args[1].Value.Int - 1
	}
	for row, start := range starts {
		switch first, limit := int64(before[start])+skip, int64(before[ends[row]]); {
		case first >= limit:
			picks[row] = -1
		case last:
			picks[row] = present[limit-1]
		default:
			picks[row] = present[first]
		}
	}
	r.takePicks(c, r.block.Columns[c.Args[0]])
}

func (r *reader) count(c *column) {
	starts, ends := r.framesOf(&c.Function)
	before, _ := r.countPresent(c.Args...)
	out := c.result.Reset(c.Call.Type, r.block.Rows).Slots
	for row, start := range starts {
		out[row] = int64(before[ends[row]] - before[start])
	}
}

// extreme is min and max. It keeps a queue of the frame's rows that no later one beats, so its head is the answer.
func (r *reader) extreme(c *column) {
	starts, ends := r.framesOf(&c.Function)
	values, picks, order := r.block.Columns[c.Args[0]], r.newPicks(), sorting.Key{Descending: c.Call.Name == "max"}
	r.scratch = r.ints(r.scratch)
	queue, head, tail, next := r.scratch, 0, 0, int32(0)
	for row, start := range starts {
		for head < tail && queue[head] < start {
			head++
		}
		for next = max(next, start); next < ends[row]; next++ {
			if values.IsNull(int(next)) {
				continue
			}
			for head < tail && order.Compare(values, int(next), values, int(queue[tail-1])) < 0 {
				tail--
			}
			queue[tail] = next
			tail++
		}
		if picks[row] = -1; head < tail {
			picks[row] = queue[head]
		}
	}
	r.takePicks(c, values)
}
