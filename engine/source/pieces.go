package source

import (
	"cmp"
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
)

// piece is the bytes [start, end) of one of a table's files.
type piece struct {
	file       int32
	start, end int64
}

func (p piece) length() int64 { return p.end - p.start }

// sparkTasks cuts whole files into pieces and packs those into tasks, as Spark does.
func sparkTasks(files []piece, splittable func(file int32) bool, settings *conf.Settings) [][]piece {
	openCost := conf.FileOpenCost.Get(settings)
	perTask := totalCost(files, openCost) / int64(conf.MinFileTasks.GetOr(settings, settings.LeafTasks()))
	// The last term keeps a tiny setting from asking for more tasks than any stage may have.
	split := max(min(conf.MaxFileSplit.Get(settings), max(openCost, perTask)), totalCost(files, 0)/conf.MaxPartitions+1)
	var pieces []piece
	for _, f := range files {
		for splittable(f.file) && f.length() > split {
			pieces = append(pieces, piece{f.file, f.start, f.start + split})
			f.start += split
		}
		pieces = append(pieces, f)
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(b.length(), a.length()) })
	tasks := pack(pieces, split, openCost)
	if most, limited := conf.MaxFileTasks.Lookup(settings); limited && len(tasks) > most {
		return pack(pieces, (totalCost(pieces, openCost)+int64(most)-1)/int64(most), openCost)
	}
	return tasks
}

func totalCost(pieces []piece, openCost int64) (total int64) {
	for _, p := range pieces {
		total += p.length() + openCost
	}
	return total
}

func pack(pieces []piece, split, openCost int64) (tasks [][]piece) {
	var used int64
	for _, p := range pieces {
		if len(tasks) == 0 || used+p.length() > split {
			tasks, used = append(tasks, nil), 0
		}
		tasks[len(tasks)-1] = append(tasks[len(tasks)-1], p)
		used += p.length() + openCost
	}
	return tasks
}

// evenTaskCount returns enough tasks to keep every core busy to the end, and few enough for their start-up not to count.
func evenTaskCount(bytes int64, settings *conf.Settings) int {
	const tasksPerCore, smallestTask, largestTask = 4, 256 << 10, 64 << 20
	cores := int64(settings.LeafTasks())
	rounds := max(tasksPerCore, bytes/(largestTask*cores)+1)
	return int(min(rounds*cores, bytes/smallestTask+1))
}

// evenTasks cuts whole files, in their order, into at most count tasks of the same length.
func evenTasks(files []piece, splittable func(file int32) bool, count int) (tasks [][]piece) {
	split := totalCost(files, 0)/int64(count) + 1
	var room int64
	for _, f := range files {
		for f.length() > 0 {
			if room <= 0 {
				tasks, room = append(tasks, nil), split
			}
			p := f
			if splittable(f.file) {
				p.end = min(f.end, f.start+room)
			}
			tasks[len(tasks)-1] = append(tasks[len(tasks)-1], p)
			f.start, room = p.end, room-p.length()
		}
	}
	return tasks
}
