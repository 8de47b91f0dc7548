package tune

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results"
)

const (
	// leastSize and mostSize bound the advisory sizes that are tried.
	leastSize, mostSize = 64 << 10, 256 << 20
	// mostToBroadcast bounds the threshold that is tried. The model knows nothing of the memory that a broadcast takes.
	mostToBroadcast = 64 << 20
)

// moves lists the steps that the search may take from a trial. A step changes several settings where no one of them helps alone.
func moves(from *trial, slots int) []changes {
	var all []changes
	for _, record := range from.records {
		settings := settingsOf(record)
		for _, key := range []conf.Setting[bool]{conf.Coalesce, conf.SkewJoin, conf.LocalRead, conf.SplitRebalance} {
			if !key.Get(settings) {
				all = append(all, changes{key.Key: "true"})
			}
		}
		all = append(all, changes{conf.ParallelismFirst.Key: strconv.FormatBool(!conf.ParallelismFirst.Get(settings))})
		sizes := sizeMoves(record)
		all = slices.Concat(all, sizes, broadcastMoves(record, settings))
		// Other shuffles often pay only once they are split, and after their one run that takes just replays.
		for _, structural := range structuralMoves(record, settings, slots) {
			all = append(all, structural)
			for _, size := range sizes {
				all = append(all, backend.Merge(structural, size))
			}
		}
	}
	return all
}

// sizeMoves aims coalescing and splitting at each power of two, with all that a split to that size may need. Pruning drops what it did not.
func sizeMoves(q results.Query) []changes {
	var total int64
	for _, stage := range q.Stages {
		total += stage.Shuffle.Bytes()
	}
	var all []changes
	for size := min(roundUp(total), mostSize); size >= max(leastSize, total>>14); size /= 2 {
		aim := changes{conf.AdvisoryPartitionSize.Key: conf.SizeSetting(size)}
		if size < 1<<20 {
			aim[conf.MinPartitionSize.Key] = conf.SizeSetting(size)
		}
		split := backend.Merge(aim, changes{conf.SkewJoin.Key: "true", conf.SkewThreshold.Key: conf.SizeSetting(size)})
		eager := backend.Merge(split, changes{conf.SkewFactor.Key: "2"})
		force := changes{conf.ForceSkewJoin.Key: "true"}
		all = append(all, aim, split, eager, backend.Merge(split, force), backend.Merge(eager, force))
	}
	return all
}

func broadcastMoves(q results.Query, settings *conf.Settings) []changes {
	var all []changes
	threshold := conf.AdaptiveBroadcastSize.GetOr(settings, conf.BroadcastSize.Get(settings))
	for _, stage := range q.Stages {
		// Whoever switched broadcasts off had a reason that sizes do not show.
		if size := roundUp(stage.DataSize); stage.Shuffle != nil && threshold >= 0 && stage.DataSize > threshold && size <= mostToBroadcast {
			all = append(all, changes{conf.AdaptiveBroadcastSize.Key: conf.SizeSetting(size)})
		}
	}
	return all
}

// structuralMoves are those that cost a run, and so are offered only where the sizes call for them.
func structuralMoves(q results.Query, settings *conf.Settings, slots int) []changes {
	var all []changes
	countKey := conf.ShufflePartitions.Key
	if _, set := conf.InitialPartitionNum.Lookup(settings); set {
		countKey = conf.InitialPartitionNum.Key
	}
	for _, stage := range q.Stages {
		shuffle := stage.Shuffle
		if shuffle == nil || stage.Dropped || len(shuffle.BytesByPartition) != settings.StartingPartitions() {
			continue
		}
		partitions, lossyAbove := len(shuffle.BytesByPartition), conf.LossyStatusPartitions.Get(settings)
		needed := max(4*slots, int(shuffle.Bytes()/settings.AdvisorySize()))
		switch {
		case partitions > lossyAbove:
			all = append(all, changes{countKey: strconv.Itoa(lossyAbove)})
		case 2*partitions <= needed:
			all = append(all, changes{countKey: strconv.Itoa(min(needed, lossyAbove))})
		}
		// A split cannot cut one map task's block, so finer slices take more map tasks.
		const enoughMaps = 16
		oneMap := func(r results.BlockRange) bool { return r[1]-r[0] == 1 && r[3]-r[2] == 1 }
		if wanted := max(enoughMaps, 2*slots); len(stage.Inputs) == 0 && shuffle.MapTasks < wanted/2 && slices.ContainsFunc(shuffle.Read, oneMap) {
			all = append(all, changes{conf.MinFileTasks.Key: strconv.Itoa(wanted)})
		}
	}
	return all
}

// roundUp returns the least power of two above n.
func roundUp(n int64) int64 { return 1 << bits.Len64(uint64(max(n, 0))) }
