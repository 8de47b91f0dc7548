package mergejoin

import (
	"cmp"
	"sort"

	"github.com/aqebench/aqebench/engine/exec/sorting"
	"github.com/aqebench/aqebench/engine/vector"
)

// match finds the block's range for each of rows [j.row, j.end). An empty range stands where the row's key would.
// Every range starts as the whole block, and each key column in turn narrows it.
func (j *join) match() {
	head, starts, ends := j.held.Head(), j.starts[j.row:j.end], j.ends[j.row:j.end]
	for k, key := range j.streamed.Keys {
		streamed, held := j.batch.Columns[key.Column].Slice(j.row, j.end), head.Columns[j.heldKeys[k].Column]
		if k == 0 {
			if sorting.Plain(&streamed) && sorting.Plain(held) {
				matchIntegers(streamed.Slots, held.Slots, j.floor, starts, ends)
				continue
			}
			vector.Fill(starts, j.floor)
			vector.Fill(ends, int32(head.Rows))
		}
		narrow(&streamed, held, starts, ends)
	}
	j.floor = starts[len(starts)-1]
	for _, key := range j.streamed.Keys {
		if nulls := j.batch.Columns[key.Column].Nulls; nulls != nil {
			for i, null := range nulls[j.row:j.end] {
				if null {
					ends[i] = starts[i]
				}
			}
		}
	}
	if j.held.OnDisk() {
		for i := range ends {
			ends[i] *= int32(j.held.Len())
		}
	}
	if j.cond == nil && j.asksExistence() {
		for i, start := range starts {
			ends[i] = min(ends[i], start+1)
		}
	}
}

// equalRange searches [from, to) for the rows of which compare says 0. A batch's first key is found in this way,
// since a hot one comes first in batch after batch, and each would walk through all its rows again.
func equalRange(from, to int32, compare func(at int) int) (start, end int) {
	start = int(from) + sort.Search(int(to-from), func(i int) bool { return compare(int(from)+i) >= 0 })
	return start, start + sort.Search(int(to)-start, func(i int) bool { return compare(start+i) > 0 })
}

// matchIntegers finds each key's range in held, from floor on.
func matchIntegers(keys, held []int64, floor int32, starts, ends []int32) {
	starts, ends = starts[:len(keys)], ends[:len(keys)]
	start, end := equalRange(floor, int32(len(held)), func(at int) int { return cmp.Compare(held[at], keys[0]) })
	for i, key := range keys {
		if i > 0 && key != keys[i-1] {
			for start = end; start < len(held) && held[start] < key; {
				start++
			}
			for end = start; end < len(held) && held[end] == key; {
				end++
			}
		}
		starts[i], ends[i] = int32(start), int32(end)
	}
}

// narrow shrinks each row's range to the rows of held that equal it. Rows with the same range are in order.
func narrow(keys, held *vector.Vector, starts, ends []int32) {
	wholeStart, wholeEnd := starts[0], ends[0]
	first, last := equalRange(wholeStart, wholeEnd, func(at int) int { return vector.Compare(held, at, keys, 0) })
	starts[0], ends[0] = int32(first), int32(last)
	for i := 1; i < len(starts); i++ {
		start, limit := starts[i], ends[i]
		if start == limit {
			continue
		}
		if start == wholeStart && limit == wholeEnd {
			if vector.Compare(keys, i, keys, i-1) == 0 {
				starts[i], ends[i] = starts[i-1], ends[i-1]
				continue
			}
			start = ends[i-1]
		}
		wholeStart, wholeEnd = starts[i], limit
		end := start
		for ; end < limit; end++ {
			sign := vector.Compare(held, int(end), keys, i)
			if sign > 0 {
				break
			}
			if sign < 0 {
				start = end + 1
			}
		}
		starts[i], ends[i] = start, end
	}
}
