package partition

import (
	"math"
	"slices"
)

// JoinSmallFactor is the smallFactor with which a join's reducers are split.
const JoinSmallFactor = 0.2

// mergedFactor is how far above the target two slices may be and still become one.
const mergedFactor = 1.2

// Median returns the median of sizes, empty reducers included, and at least 1.
func Median(sizes []int64) int64 {
	if len(sizes) == 0 {
		return 1
	}
	sorted := slices.Clone(sizes)
	slices.Sort(sorted)
	return max(1, (sorted[(len(sorted)-1)/2]+sorted[len(sorted)/2])/2)
}

// SkewThreshold returns the size that a reducer must exceed to count as skewed.
func SkewThreshold(median int64, factor float64, least int64) int64 {
	return max(least, int64(min(float64(median)*factor, math.MaxInt64/2)))
}

// SkewTarget returns the size to split skewed reducers to: the mean of the others, or the advisory size if that is more.
func SkewTarget(sizes []int64, threshold, advisory int64) int64 {
	var total, count int64
	for _, size := range sizes {
		if size <= threshold {
			total, count = total+size, count+1
		}
	}
	return max(advisory, total/max(count, 1))
}

// Split cuts one reducer, given as its block from each map task, into runs of maps of about target bytes.
// A block is never cut. A slice below smallFactor of the target joins its neighbour.
func Split(blocks []int64, target int64, smallFactor float64) []Range {
	var runs []Range
	var start int
	var open, closed int64
	settle := func(end int) {
		small := smallFactor * float64(target)
		if len(runs) > 0 && (float64(open+closed) < mergedFactor*float64(target) || float64(min(open, closed)) < small) {
			runs[len(runs)-1].End, closed = end, closed+open
		} else {
			runs, closed = append(runs, Range{start, end}), open
		}
		start, open = end, 0
	}
	for i, size := range blocks {
		if i > 0 && open+size > target {
			settle(i)
		}
		open += size
	}
	settle(len(blocks))
	return runs
}

// Filled returns how many reducers are not empty.
func Filled(sizes []int64) int {
	count := 0
	for _, size := range sizes {
		if size > 0 {
			count++
		}
	}
	return count
}

// Sparse reports whether some reducers are filled, but less than ratio of them. Spark does not broadcast such a side.
func Sparse(sizes []int64, ratio float64) bool {
	filled := Filled(sizes)
	return filled > 0 && float64(filled)/float64(len(sizes)) < ratio
}
