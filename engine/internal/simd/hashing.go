package simd

import "math"

// MemberSetWords returns the length of a set for KeepMembers of size bits. It has room for a vector load at its last.
func MemberSetWords(size uint64) int { return int(size/64) + 9 }

// KeepMembers writes to dst each i for which bit values[i]-base of set is one, and returns their number.
// All that is not below size counts as bit number size. dst is as long as values.
func KeepMembers(dst []int32, values []int64, set []uint64, base int64, size uint64) int {
	done, kept := keepMembersFast(dst, values, set, base, size)
	for i := done; i < len(values); i++ {
		at := uint64(values[i] - base)
		var outside uint64 // a mask, since the compiler will not make a load's address wait on a conditional move
		if at > size {
			outside = 1
		}
		at ^= (at ^ size) & -outside
		dst[kept] = int32(i)
		kept += int(set[at/64] >> (at % 64) & 1)
	}
	return kept
}

// Extremes returns the least and the greatest value. Of none, lo is above hi.
func Extremes(values []int64) (lo, hi int64) {
	lo, hi = math.MaxInt64, math.MinInt64
	for _, value := range values[extremesFast(values, &lo, &hi):] {
		lo, hi = min(lo, value), max(hi, value)
	}
	return lo, hi
}

// PackField ORs (values[i]-base)<<shift into words[i], or at shift 0 overwrites it. It returns the OR of all those distances.
func PackField(words []uint64, values []int64, base int64, shift uint) uint64 {
	var keep uint64
	if shift > 0 {
		keep = math.MaxUint64
	}
	words = words[:len(values)]
	done, all := packFieldFast(words, values, base, uint64(shift), keep)
	for i := done; i < len(values); i++ {
		distance := uint64(values[i] - base)
		all |= distance
		words[i] = words[i]&keep | distance<<(shift&63)
	}
	return all
}

// FewGroups is the most groups that SumByGroup and CountByGroup take.
const FewGroups = 64

// With few groups, rows that follow each other often add to the same one, and each add waits for the store before it.
// So the plain loops keep several lanes of totals, which take the rows in turn.
const lanes = 4

// SumByGroup sets each of totals to the sum of its group's values. It reports false if they are so large that a sum may have wrapped around.
func SumByGroup(totals, values []int64, groups []int32) (exact bool) {
	const small = 1 << 46
	var lane [lanes][FewGroups]int64
	groups = groups[:len(values)]
	i, all := sumByGroupFast(&lane[0], len(totals), values, groups, small)
	for ; i < len(values)-(lanes-1); i += lanes {
		a, b, c, d := values[i], values[i+1], values[i+2], values[i+3]
		lane[0][groups[i]&(FewGroups-1)] += a
		lane[1][groups[i+1]&(FewGroups-1)] += b
		lane[2][groups[i+2]&(FewGroups-1)] += c
		lane[3][groups[i+3]&(FewGroups-1)] += d
		all |= (a + small) | (b + small) | (c + small) | (d + small)
	}
	for ; i < len(values); i++ {
		lane[0][groups[i]] += values[i]
		all |= values[i] + small
	}
	for g := range totals {
		totals[g] = lane[0][g] + lane[1][g] + lane[2][g] + lane[3][g]
	}
	return uint64(all) < 2*small && int64(len(values)) < math.MaxInt64/small
}

// CountByGroup adds to each of counts the number of times that its group occurs.
func CountByGroup(counts []int64, groups []int32) {
	var lane [lanes][FewGroups]int64
	for groups = groups[countByGroupFast(&lane[0], len(counts), groups):]; len(groups) >= lanes; groups = groups[lanes:] {
		lane[0][groups[0]&(FewGroups-1)]++
		lane[1][groups[1]&(FewGroups-1)]++
		lane[2][groups[2]&(FewGroups-1)]++
		lane[3][groups[3]&(FewGroups-1)]++
	}
	for _, g := range groups {
		counts[g]++
	}
	for g := range counts {
		counts[g] += lane[0][g] + lane[1][g] + lane[2][g] + lane[3][g]
	}
}
