package aggregate

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// sample is a value, as an integer that orders as it does, and how often it came.
type sample struct{ key, weight int64 }

// flipNegative turns the bits of a double into an integer of the same order, and back.
func flipNegative(slot int64) int64 { return slot ^ slot>>63&math.MaxInt64 }

func (b *builder) percentile(discrete bool) function {
	const frequencyArgument = 2
	s := b.bag(b.set.sparkSizes && !b.final, true, frequencyArgument)
	t, shares := b.call.Type, []types.Value{b.call.Args[1].Value}
	if t.Kind == types.Array {
		t, shares = t.Elem(), shares[0].Elems
	}
	var out, arrays vector.Buffer
	var samples []sample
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
			var total int64
			if samples, total = s.samples(samples, g); total == 0 || len(shares) == 0 {
				result.AddNulls()[g-from] = true
				continue
			}
			for i, share := range shares {
				value, at := percentileOf(samples, total, share.Float(), discrete, s.values().Type), (g-from)*len(shares)+i
				if out.Slots[at] = int64(value); t.IsFloating() {
					out.Floats()[at] = value
				}
			}
		}
		return &result.Vector, nil
	}}
}

// samples returns a group's entries, in the memory of all, and their total weight.
func (s *bag) samples(all []sample, g int) (_ []sample, total int64) {
	entries, values := s.of(g), s.values()
	all = memory.Resize(s.account, all, len(entries))
	for i, entry := range entries {
		key := values.Slots[entry]
		if t := values.Type; t.IsWide() {
			wide := decimal.Int{Hi: values.High(int(entry)), Lo: uint64(key)}
			key = flipNegative(types.FloatValue(decimal.Float(wide, int(t.Scale), 64)).Int)
		} else if t.IsFloating() {
			if key = flipNegative(key); math.IsNaN(values.Floats()[entry]) {
				key = math.MaxInt64
			}
		}
		all[i] = sample{key, s.weights[entry]}
		total += all[i].weight
	}
	return all, total
}

// valueOf is the reverse of what samples does to a value of type t.
func valueOf(key int64, t types.Type) float64 {
	if t.IsFloating() || t.IsWide() {
		return math.Float64frombits(uint64(flipNegative(key)))
	}
	return decimal.Float(decimal.From64(key), int(t.Scale), 64)
}

func percentileOf(samples []sample, total int64, share float64, discrete bool, t types.Type) float64 {
	if discrete {
		return valueOf(keyAt(samples, max(0, int64(math.Ceil(float64(total)*share))-1)), t)
	}
	position := float64(float64(total-1) * share)
	lower, higher := math.Floor(position), math.Ceil(position)
	low := keyAt(samples, int64(lower))
	if lower == higher {
		return valueOf(low, t)
	}
	high := keyAt(samples, int64(higher))
	if low == high {
		return valueOf(low, t)
	}
	return float64((higher-position)*valueOf(low, t)) + float64((position-lower)*valueOf(high, t))
}

// keyAt returns the key that would stand at a position if the samples were sorted and each repeated by its weight.
// It narrows them by quickselect, and sorts what is left when they are few or the pivots have been unlucky.
func keyAt(samples []sample, position int64) int64 {
	for rounds := 2 * bits.Len(uint(len(samples))); len(samples) > 8 && rounds > 0; rounds-- {
		a, b, c := samples[0].key, samples[len(samples)/2].key, samples[len(samples)-1].key
		pivot := max(min(a, b), min(max(a, b), c))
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
		moves := bit(s.key < pivot) | bit(s.key == pivot)&orEqual
		count += moves
		weight += s.weight & -int64(moves)
	}
	return count, weight
}
