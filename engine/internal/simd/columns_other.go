//go:build !amd64

package simd

func combineFast(_ operation, _, _, _ []int64) (done int, aBits, bBits uint64) { return 0, 0, 0 }
func significantFast([]int64) (done int, seen uint64)                          { return 0, 0 }
func selectRangeFast([]int32, []int64, int64, uint64) (done, kept int)         { return 0, 0 }
func selectLessFast(_ []int32, _, _ []int64, _ bool) (done, kept int)          { return 0, 0 }
func selectFlagsFast([]int32, []bool, bool) (done, kept int)                   { return 0, 0 }
