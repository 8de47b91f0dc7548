//go:build !amd64

package simd

import "runtime"

// PrefetchHomes starts to load table[hash>>shift] for each hash.
func PrefetchHomes(table, hashes []uint64, shift uint8) {
	var all uint64
	for _, hash := range hashes {
		all |= table[hash>>(shift&63)]
	}
	runtime.KeepAlive(all)
}

func keepMembersFast([]int32, []int64, []uint64, int64, uint64) (done, kept int)       { return 0, 0 }
func extremesFast(_ []int64, _, _ *int64) (done int)                                   { return 0 }
func packFieldFast(_ []uint64, _ []int64, _ int64, _, _ uint64) (done int, all uint64) { return 0, 0 }
func sumByGroupFast(*[FewGroups]int64, int, []int64, []int32, int64) (done int, all int64) {
	return 0, 0
}
func countByGroupFast(*[FewGroups]int64, int, []int32) (done int) { return 0 }
