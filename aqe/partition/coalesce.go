// Package partition is the arithmetic of Spark's adaptive rules, as plain functions of sizes in bytes.
// It imports nothing of ours, so another engine can use it.
package partition

import "math"

// Range is the items from Start up to but excluding End.
type Range struct{ Start, End int }

// Sum returns the total of sizes.
func Sum(sizes []int64) int64 {
	var total int64
	for _, size := range sizes {
		total += size
	}
	return total
}

// CoalesceTarget returns the size to aim for when total bytes should make at least minCount partitions.
// The least size beats both that and the advisory size.
func CoalesceTarget(total int64, minCount int, advisory, minSize int64) int64 {
	return max(min(int64(math.Ceil(float64(total)/float64(minCount))), advisory), minSize)
}

// Coalesce packs neighbouring reducers into runs of about target bytes, none below minSize if that can be helped.
// Reducers that are all empty give no run.
func Coalesce(sizes []int64, target, minSize int64) []Range {
	var runs []Range
	var start int
	var open, closed int64 // the sizes of the run being filled and of the one before
	for i, size := range sizes {
		switch {
		case i == start || open+size <= target:
			open += size
		case open >= minSize:
			runs = append(runs, Range{start, i})
			start, closed, open = i, open, size
		case 0 < closed && closed < size:
			// Too small to stand alone, the open run joins the smaller of its neighbours.
			runs[len(runs)-1].End = i
			start, closed, open = i, closed+open, size
		default:
			open += size
		}
	}
	if open < minSize && closed > 0 {
		runs[len(runs)-1].End = len(sizes)
	} else if open > 0 {
		runs = append(runs, Range{start, len(sizes)})
	}
	return runs
}

// Divide cuts n items into at most parts ranges, the longer ones first.
func Divide(n, parts int) []Range {
	ranges := make([]Range, min(n, parts))
	start := 0
	for i := range ranges {
		end := start + n/parts
		if i < n%parts {
			end++
		}
		ranges[i], start = Range{start, end}, end
	}
	return ranges
}
