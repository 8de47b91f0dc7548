package hashtable

import (
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/vector"
)

// runSample is how many rows are looked at to tell whether a batch has runs.
const runSample = 64

// runs finds stretches of rows with the same keys, as sorted input and joins give, so that only the first of each is looked up.
type runs struct {
	starts  []int32 // for each row, 1 if it starts a run
	first   []int32
	buffers []vector.Buffer
	columns []*vector.Vector
}

// find reports whether the batch has enough repeats to be worth it.
func (r *runs) find(keys []*vector.Vector) bool {
	rows := keys[0].Len()
	return rows > runSample && r.mark(keys, runSample) <= runSample/2 && r.mark(keys, rows) <= rows*3/4
}

// mark counts the runs among the first rows. Equal slots mean equal values, even of strings; the reverse need not hold.
func (r *runs) mark(keys []*vector.Vector, rows int) int {
	r.starts, r.first = vector.Resize(r.starts, rows), vector.Resize(r.first, rows)
	clear(r.starts)
	r.starts[0] = 1
	for _, key := range keys {
		markChanges(r.starts, key.Slots)
		markChanges(r.starts, key.Highs)
		markChanges(r.starts, key.Nulls)
	}
	first, count := r.first, 0
	for i, starts := range r.starts {
		first[count] = int32(i)
		count += int(starts)
	}
	r.first = first[:count]
	return count
}

func markChanges[T int64 | bool](starts []int32, values []T) {
	if values == nil {
		return
	}
	previous := values[0]
	for i, value := range values[:len(starts)] {
		starts[i] |= int32(simd.Count(value != previous))
		previous = value
	}
}

// heads returns the first row of each run.
func (r *runs) heads(keys []*vector.Vector) []*vector.Vector {
	if r.buffers == nil {
		r.buffers, r.columns = make([]vector.Buffer, len(keys)), make([]*vector.Vector, len(keys))
	}
	for c, key := range keys {
		r.columns[c] = r.buffers[c].Take(key, r.first)
	}
	return r.columns
}

// spread gives each row the id of its run.
func (r *runs) spread(ids []int32) []int32 {
	run, result := int32(-1), r.starts
	for i, starts := range result {
		run += starts
		result[i] = ids[run]
	}
	return result
}
