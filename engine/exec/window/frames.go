package window

import (
	"iter"

	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

// startsOfRuns lists the first row, each row that is marked as changed, and the block's end.
func (r *reader) startsOfRuns(starts []int32) []int32 {
	starts = r.ints(starts)
	r.changed[0] = true
	n := 0
	for row, changed := range r.changed {
		starts[n] = int32(row)
		if changed {
			n++
		}
	}
	starts[n] = int32(len(r.changed))
	return starts[:n+1]
}

// peers returns the starts of the groups of rows that tie in the window's order.
func (r *reader) peers() []int32 {
	if len(r.peerStarts) == 0 {
		r.Order.MarkChanges(r.block, r.changed)
		r.peerStarts = r.startsOfRuns(r.peerStarts)
	}
	return r.peerStarts
}

// runs yields the start and end of each partition or peer group.
func runs(starts []int32) iter.Seq2[int32, int32] {
	return func(yield func(int32, int32) bool) {
		for i := 1; i < len(starts) && yield(starts[i-1], starts[i]); i++ {
		}
	}
}

// frames gives row i the rows [starts[i], ends[i]). Neither ever falls, and no end is before its start.
type frames struct {
	of           *Function
	starts, ends []int32
}

func (r *reader) framesOf(f *Function) (starts, ends []int32) {
	if last := r.frames.of; last == nil || last.Frame != f.Frame {
		starts, ends = r.ints(r.frames.starts)[:r.block.Rows], r.ints(r.frames.ends)[:r.block.Rows]
		r.bounds(starts, f.Frame.Start, f.Frame.Range, f.StartKey, false)
		r.bounds(ends, f.Frame.End, f.Frame.Range, f.EndKey, true)
		for i, start := range starts {
			ends[i] = max(ends[i], start)
		}
		r.frames = frames{f, starts, ends}
	}
	return r.frames.starts, r.frames.ends
}

// bounds sets each row's start or, if end is set, its end.
func (r *reader) bounds(rows []int32, bound plan.Bound, byRange bool, key int, end bool) {
	switch {
	case bound.Kind == plan.UnboundedPreceding || bound.Kind == plan.UnboundedFollowing:
		fillEdges(rows, r.partitionStarts, bound.Kind == plan.UnboundedFollowing)
	case !byRange:
		direction := int64(bound.Kind) - int64(plan.CurrentRow)
		distance := direction * min(bound.Rows, int64(len(rows)))
		if end {
			distance++
		}
		for from, to := range runs(r.partitionStarts) {
			for row := from; row < to; row++ {
				rows[row] = int32(min(max(int64(row)+distance, int64(from)), int64(to)))
			}
		}
	case bound.Kind == plan.CurrentRow:
		fillEdges(rows, r.peers(), end)
	default:
		r.rangeBounds(rows, r.block.Columns[key], end)
	}
}

func fillEdges(rows, starts []int32, end bool) {
	for from, to := range runs(starts) {
		edge := from
		if end {
			edge = to
		}
		vector.Fill(rows[from:to], edge)
	}
}

// rangeBounds finds the first row whose key is at, or for an end past, each row's moved key.
func (r *reader) rangeBounds(rows []int32, moved *vector.Vector, end bool) {
	order, passed := r.Order[0], 0
	if end {
		passed = 1
	}
	keys := r.block.Columns[order.Column]
	for from, to := range runs(r.partitionStarts) {
		at := from
		for row := from; row < to; row++ {
			for at < to && order.Compare(keys, int(at), moved, int(row)) < passed {
				at++
			}
			rows[row] = at
		}
	}
}
