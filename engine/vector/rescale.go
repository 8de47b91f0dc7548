package vector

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
