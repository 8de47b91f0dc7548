package shuffle

import (
	"math"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/results"
)

// roundSizes loses what a Spark map task's report of its non-empty blocks does.
func roundSizes(blocks []block, reducers int, settings *conf.Settings) {
	var accurate int64
	if len(blocks) > 0 && reducers > conf.LossyStatusPartitions.Get(settings) {
		accurate = accurateSize(blocks, reducers, settings)
	}
	var small, count int64
	for _, b := range blocks {
		if b.bytes < accurate {
			small, count = small+b.bytes, count+1
		}
	}
	for i, b := range blocks {
		if b.bytes < accurate {
			blocks[i].bytes = small / count
		} else {
			blocks[i].bytes = roundUp(b.bytes)
		}
	}
}

// roundUp returns what is left of a size that was kept as a power of 1.1 in one byte.
func roundUp(size int64) int64 {
	const base = 1.1
	power := math.Ceil(math.Log(float64(size)) / math.Log(base))
	return int64(math.Pow(base, min(max(power, 1), math.MaxUint8)))
}

// accurateSize returns the size from which a block is reported by itself, and not as the mean of the others.
func accurateSize(blocks []block, reducers int, settings *conf.Settings) int64 {
	threshold, factor := conf.AccurateBlockSize.Get(settings), conf.AccurateBlockFactor.Get(settings)
	if factor <= 0 {
		return threshold
	}
	sizes := make([]int64, reducers)
	for _, b := range blocks {
		sizes[b.reducer] = b.bytes
	}
	median := max(1, results.Median(sizes)) // which leaves them sorted
	leastSingledOut := sizes[reducers-min(reducers, conf.MaxAccurateBlocks.Get(settings))]
	return int64(math.Ceil(min(float64(threshold), max(float64(median)*factor, float64(leastSingledOut)))))
}
