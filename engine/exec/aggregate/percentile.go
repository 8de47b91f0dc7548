package aggregate

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// sample is a value, as an integer that orders as it does, and how often it came.
type sample struct{ key, weight int64 }

// flipNegative turns the bits of a double into an integer of the same order, and back.
func flipNegative(slot int64) int64 { return slot ^ slot>>63&math.MaxInt64 }

// ranking finds the keys that would stand at two positions, the same or neighbours, if a group's values were sorted.
type ranking interface {
	at(lower, higher int64) (low, high int64)
}

// rankable is a percentile's state.
type rankable interface {
	buffers(from, to int) ([]*vector.Vector, error)
	// ranking also returns the number of the group's values. It is valid until the next call.
	ranking(g int) (int64, ranking)
}

func (b *builder) percentile(discrete bool) function {
	const frequencyArgument = 2
	var s rankable
	if b.set.sparkSizes || len(b.call.Args) > frequencyArgument {
		s = b.bag(b.set.sparkSizes && !b.final, true, frequencyArgument)
	} else {
		s = attach(b, b.gate(notNull, b.args[0]), "keys", &keyList{account: b.set.account, merging: b.merging}, b.args[0])
	}
	t, shares := b.call.Type, []types.Value{b.call.Args[1].Value}
	if t.Kind == types.Array {
		t, shares = t.Elem(), shares[0].Elems
	}
	var out, arrays vector.Buffer
	return function{s.buffers, func(from, to int) (*vector.Vector, error) {
		out.Reset(t, (to-from)*len(shares))
		result := &out
		if b.call.Type.Kind == types.Array {
			arrays.Reset(b.call.Type, to-from).Elems, result = &out.Vector, &arrays
			for i := range to - from {
				arrays.Spans()[i] = vector.Span{Start: uint32(i * len(shares)), Len: uint32(len(shares))}
			}
		}
		for g := from; g < to; g++ {
			total, ranked := s.ranking(g)
			if total == 0 || len(shares) == 0 {
				result.AddNulls()[g-from] = true
				continue
			}
			for i, share := range shares {
				value, at := percentileOf(ranked, total, share.Float(), discrete, b.call.Args[0].Type), (g-from)*len(shares)+i
				if out.Slots[at] = int64(value); t.IsFloating() {
					out.Floats()[at] = value
				}
			}
		}
		return &result.Vector, nil
	}}
}

func (s *bag) ranking(g int) (total int64, _ ranking) {
	entries, values := s.of(g), s.values()
	s.samples = memory.Resize(s.account, s.samples, len(entries))
	for i, entry := range entries {
		s.samples[i] = sample{keyOf(values, int(entry)), s.weights[entry]}
		total += s.weights[entry]
	}
	return total, &s.samples
}

type weightedKeys []sample

func (samples *weightedKeys) at(lower, higher int64) (low, high int64) {
	if low = keyAt(*samples, lower); higher == lower {
		return low, low
	}
	return low, keyAt(*samples, higher)
}

// keyOf returns an integer that orders as a value does.
func keyOf(v *vector.Vector, row int) int64 {
	switch key := v.Slots[row]; {
	case v.Type.IsFloating() && math.IsNaN(v.Floats()[row]):
		return math.MaxInt64
	case v.Type.IsFloating():
		return flipNegative(key)
	case v.Type.IsWide():
		return flipNegative(types.FloatValue(decimal.Float(decimal.Int{Hi: v.High(row), Lo: uint64(key)}, int(v.Type.Scale), 64)).Int)
	default:
		return key
	}
}

// valueOf is the reverse of keyOf for a value of type t.
func valueOf(key int64, t types.Type) float64 {
	if t.IsFloating() || t.IsWide() {
		return math.Float64frombits(uint64(flipNegative(key)))
	}
	return decimal.Float(decimal.From64(key), int(t.Scale), 64)
}

func percentileOf(ranked ranking, total int64, share float64, discrete bool, t types.Type) float64 {
	position := float64(float64(total-1) * share)
	if discrete {
		position = max(0, math.Ceil(float64(total)*share)-1)
	}
	lower, higher := math.Floor(position), math.Ceil(position)
	low, high := ranked.at(int64(lower), int64(higher))
	if low == high {
		return valueOf(low, t)
	}
	return float64((higher-position)*valueOf(low, t)) + float64((position-lower)*valueOf(high, t))
}

// keyAt returns the key that would stand at a position if the samples were sorted and each repeated by its weight.
// It narrows them by quickselect, and sorts what is left when they are few or the pivots have been unlucky.
func keyAt(samples []sample, position int64) int64 {
	for rounds := 2 * bits.Len(uint(len(samples))); len(samples) > 8 && rounds > 0; rounds-- {
		pivot := medianOf(samples[0].key, samples[len(samples)/2].key, samples[len(samples)-1].key)
		count, weight := moveToFront(samples, pivot, 0)
		if count == 0 {
			if count, weight = moveToFront(samples, pivot, 1); position < weight {
				return pivot
			}
		}
		if position < weight {
			samples = samples[:count]
		} else {
			samples, position = samples[count:], position-weight
		}
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.key, b.key) })
	for _, s := range samples {
		if position -= s.weight; position < 0 {
			return s.key
		}
	}
	return samples[len(samples)-1].key
}

// moveToFront puts first the samples below pivot, and with orEqual at 1 those equal to it, and returns their number and weight.
func moveToFront(samples []sample, pivot int64, orEqual int) (count int, weight int64) {
	for i, s := range samples {
		samples[i], samples[count] = samples[count], s
		moves := simd.Count(s.key < pivot) | simd.Count(s.key == pivot)&orEqual
		count += moves
		weight += s.weight & -int64(moves)
	}
	return count, weight
}
