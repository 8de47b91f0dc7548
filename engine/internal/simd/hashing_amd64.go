package simd

import "math"

// PrefetchHomes starts to load table[hash>>shift] for each hash.
func PrefetchHomes(table, hashes []uint64, shift uint8) { prefetchHomes(table, hashes, uint64(shift)) }

func keepMembersFast(dst []int32, values []int64, set []uint64, base int64, size uint64) (done, kept int) {
	if done = len(values) &^ 15; !hasAVX512 || done == 0 || size > math.MaxUint32 {
		return 0, 0
	}
	_, _ = dst[done-1], set[MemberSetWords(size)-1]
	return done, keepMembers(&dst[0], values[:done], &set[0], base, size)
}

func extremesFast(values []int64, lo, hi *int64) (done int) {
	if done = len(values) &^ 15; !hasAVX512 || done == 0 {
		return 0
	}
	*lo, *hi = extremes(values[:done])
	return done
}

func packFieldFast(words []uint64, values []int64, base int64, shift, keep uint64) (done int, all uint64) {
	if done = len(values) &^ 7; !hasAVX512 || done == 0 {
		return 0, 0
	}
	return done, packField(&words[0], values[:done], base, shift, keep)
}

func sumByGroupFast(totals *[FewGroups]int64, count int, values []int64, groups []int32, offset int64) (done int, all int64) {
	switch done = len(values) &^ 15; {
	case !hasAVX512 || done == 0 || count > 8:
		return 0, 0
	case count > 4:
		return done, sumByGroup8(&totals[0], values[:done], &groups[0], offset)
	case count > 1:
		return done, sumByGroup4(&totals[0], values[:done], &groups[0], offset)
	}
	return done, sumByGroup1(&totals[0], values[:done], &groups[0], offset)
}

func countByGroupFast(totals *[FewGroups]int64, count int, groups []int32) (done int) {
	if !hasAVX512 || count > 8 {
		return 0
	}
	countByGroup8(&totals[0], groups[:len(groups)&^15])
	return len(groups) &^ 15
}
