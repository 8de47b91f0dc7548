package vector

import "math"

// NormalDouble turns the slot of -0.0 into that of 0.0, and that of every NaN into the same one.
func NormalDouble(slot int64) int64 {
	switch f := math.Float64frombits(uint64(slot)); {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return 0x7ff8 << 48
	}
	return slot
}

// DoubleKey turns the slot of a double into an integer that orders as Spark orders doubles.
func DoubleKey(slot int64) int64 {
	slot = NormalDouble(slot)
	return slot ^ int64(uint64(slot>>63)>>1)
}

// Rescale changes the unit of counts of time: it multiplies each by times and divides it by over, rounding down.
func Rescale(counts []int64, times, over int64) {
	switch {
	case over != 1:
		for i, count := range counts {
			count *= times
			counts[i] = count/over + (count%over)>>63
		}
	case times != 1:
		for i := range counts {
			counts[i] *= times
		}
	}
}
