package aggregate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// keyList is a percentile's state when no value has a weight and nobody counts Spark's bytes: each value's key, and nothing else.
// A group's buffer is its keys as they lie in memory.
type keyList struct {
	account *memory.Account
	merging bool
	groups  int

	owners []int32
	keys   []int64
	// Group g's keys are arranged[ends[g]:ends[g+1]], in any order. Both are nil once keys have been added.
	arranged []int64
	ends     []int
	group    plainKeys
	out      vector.Buffer
}

func (s *keyList) resize(groups int) {
	s.disarrange()
	if s.groups = groups; groups == 0 {
		s.owners, s.keys = s.owners[:0], s.keys[:0]
	}
}

func (s *keyList) disarrange() {
	memory.Free(s.account, s.arranged)
	memory.Free(s.account, s.ends)
	s.arranged, s.ends = nil, nil
}

// extend adds entries that are yet to be written.
func (s *keyList) extend(count int) (owners []int32, keys []int64) {
	from := len(s.keys)
	s.owners, s.keys = memory.Grow(s.account, s.owners, count)[:from+count], memory.Grow(s.account, s.keys, count)[:from+count]
	return s.owners[from:], s.keys[from:]
}

func (s *keyList) add(args []*vector.Vector, groups []int32) error {
	s.disarrange()
	v := args[0]
	if s.merging {
		total := 0
		for _, span := range v.Spans() {
			total += int(span.Len) / 8
		}
		owners, keys := s.extend(total)
		for row, g := range groups {
			count := copy(memory.Bytes(keys), v.BytesAt(row)) / 8
			vector.Fill(owners[:count], g)
			owners, keys = owners[count:], keys[count:]
		}
		return nil
	}
	owners, keys := s.extend(len(groups))
	copy(owners, groups)
	if copy(keys, v.Slots); v.Type.IsFloating() || v.Type.IsWide() {
		floating := v.Type.IsFloating()
		for row, value := range v.Floats() {
			if floating && !math.IsNaN(value) { // the usual case, without a call
				keys[row] = flipNegative(keys[row])
			} else {
				keys[row] = keyOf(v, row)
			}
		}
	}
	return nil
}

func (s *keyList) arrange() {
	if s.ends != nil {
		return
	}
	ends, arranged := memory.AllocZeroed[int](s.account, s.groups+2), memory.Alloc[int64](s.account, len(s.keys))
	if s.arranged, s.ends = arranged, ends; s.groups == 1 {
		ends[1] = copy(arranged, s.keys)
		return
	}
	for _, g := range s.owners {
		ends[g+2]++
	}
	for g := 2; g < len(ends); g++ {
		ends[g] += ends[g-1]
	}
	for i, g := range s.owners {
		arranged[ends[g+1]] = s.keys[i]
		ends[g+1]++
	}
}

func (s *keyList) buffers(from, to int) ([]*vector.Vector, error) {
	s.arrange()
	out, first := s.out.Reset(types.Of(types.Binary), to-from), s.ends[from]
	if out.Bytes = memory.Bytes(s.arranged[first:s.ends[to]]); len(out.Bytes) > math.MaxUint32 {
		return nil, errTooManyValues()
	}
	for g := from; g < to; g++ {
		out.Spans()[g-from] = vector.Span{Start: uint32(8 * (s.ends[g] - first)), Len: uint32(8 * (s.ends[g+1] - s.ends[g]))}
	}
	return []*vector.Vector{out}, nil
}

func (s *keyList) ranking(g int) (int64, ranking) {
	s.arrange()
	s.group = s.arranged[s.ends[g]:s.ends[g+1]]
	return int64(len(s.group)), &s.group
}

type plainKeys []int64

func (keys *plainKeys) at(lower, higher int64) (low, high int64) {
	if low = placeKey(*keys, int(lower)); higher == lower {
		return low, low
	}
	return low, slices.Min((*keys)[higher:])
}

// placeKey moves to a position the key that sorting would, with none that is less after it, and returns it.
func placeKey(keys []int64, position int) int64 {
	for rounds := 2 * bits.Len(uint(len(keys))); len(keys) > 8 && rounds > 0; rounds-- {
		pivot := medianOf(keys[0], keys[len(keys)/2], keys[len(keys)-1])
		count := moveBelow(keys, pivot)
		if count == 0 {
			if pivot == math.MaxInt64 {
				return pivot
			}
			if count = moveBelow(keys, pivot+1); position < count {
				return pivot
			}
		}
		if position < count {
			keys = keys[:count]
		} else {
			keys, position = keys[count:], position-count
		}
	}
	slices.Sort(keys)
	return keys[position]
}

func medianOf(a, b, c int64) int64 { return max(min(a, b), min(max(a, b), c)) }

// moveBelow puts first the keys below limit, and returns their number.
func moveBelow(keys []int64, limit int64) (count int) {
	for i, key := range keys {
		keys[i], keys[count] = keys[count], key
		count += simd.Count(key < limit)
	}
	return count
}
