//go:build !amd64

package simd

var hasAVX512 = false

// UnpackRuns decodes no runs here, and leaves them to its caller.
func UnpackRuns([]int32, []byte, int) (values, bytes int, largest uint32) { return 0, 0, 0 }

func locateValuesFast(_ []bool, _, _ []int32, _ int32) (done, values int) { return 0, 0 }
func unpackFast([]int32, []byte, int, int) (done int, largest uint32)     { return 0, 0 }
func lookupFast(_, _ []int64, _ []int32) (done int)                       { return 0 }
func pickInt32Fast(_, _, _ []int32) (done int)                            { return 0 }
func pickInt64Fast(_, _ []int64, _ []int32) (done int)                    { return 0 }
func keepCodesFast(_, _ []int32, _ []uint32, _ []int32) (done, kept int)  { return 0, 0 }
func findMarksFast(_ []int32, _ []byte, _, _, _ byte) (done, found int)   { return 0, 0 }
func (*snappyBlock) decodeFast() bool                                     { return true }
