package simd

import "unsafe"

// Each function here does as much of its job as vector instructions safely can, from the start, and says how much that was.
// Indexing an operand's last element stands for the bounds checks that assembly does not make.

// widestInFourBytes is the widest value that lies within four bytes wherever it starts.
const widestInFourBytes = 25

// UnpackRuns decodes some whole runs from the start of Parquet's mixture of repeated and bit-packed values, perhaps none.
// It returns how many values that gave, the bytes that they took, and the largest. It may write to all of dst.
func UnpackRuns(dst []int32, src []byte, width int) (values, bytes int, largest uint32) {
	const spareValues, spareBytes = 32, 160
	if !hasAVX512 || width > widestInFourBytes || len(dst) <= spareValues || cap(src) <= spareBytes {
		return 0, 0, 0
	}
	return unpackRuns(dst[:len(dst)-spareValues], src[:min(len(src), cap(src)-spareBytes)], uint32(width))
}

func locateValuesFast(nulls []bool, positions, levels []int32, present int32) (done, values int) {
	if done = len(levels) &^ 15; !hasAVX512 || done == 0 {
		return 0, 0
	}
	_, _ = nulls[done-1], positions[done-1]
	return done, locateValues(&nulls[0], &positions[0], levels[:done], present)
}

func unpackFast(dst []int32, src []byte, bit, width int) (done int, largest uint32) {
	if !hasAVX512 || width > widestInFourBytes || (bit+len(dst)*width)/8+64 > cap(src) {
		return 0, 0
	}
	return len(dst), unpackVectors(dst, &src[:cap(src)][bit/8], uint32(bit%8), uint32(width))
}

func lookupFast(dst, table []int64, codes []int32) (done int) {
	var padded [64]int64
	if done = len(codes) &^ 7; !hasAVX512 || len(table) > len(padded) || done < len(padded) {
		return 0
	}
	_ = dst[done-1]
	if copy(padded[:], table) <= 16 {
		lookup16(&dst[0], &padded, codes[:done])
	} else {
		lookup64(&dst[0], &padded, codes[:done])
	}
	return done
}

// pickable returns how many of the rows a kernel can take that loads reach elements from the first of each group of lanes.
// It takes none if the rows are so far apart that a plain loop is faster.
func pickable(rows []int32, srcLen, lanes, reach int) int {
	done := len(rows) &^ (lanes - 1)
	if !hasAVX512 || done == 0 || int(rows[done-1]-rows[0])*lanes*4 > done*reach*3 {
		return 0
	}
	for done > 0 && int(rows[done-1])+reach > srcLen {
		done -= lanes
	}
	return done
}

func pickInt32Fast(dst, src, rows []int32) (done int) {
	if done = pickable(rows, len(src), 16, 64); done > 0 {
		_ = dst[done-1]
		pickVectors32(&dst[0], &src[0], rows[:done])
	}
	return done
}

func pickInt64Fast(dst, src []int64, rows []int32) (done int) {
	if done = pickable(rows, len(src), 8, 16); done > 0 {
		_ = dst[done-1]
		pickVectors64(&dst[0], &src[0], rows[:done])
	}
	return done
}

func keepCodesFast(dst, codes []int32, set []uint32, rows []int32) (done, kept int) {
	if done = len(codes) &^ 15; !hasAVX512 || done == 0 {
		return 0, 0
	}
	if _ = dst[done-1]; rows != nil {
		_ = rows[done-1]
	}
	keep := keepCodesAny
	switch 32 * len(set) {
	case 1024:
		keep = keepCodes1024
	case 4096:
		keep = keepCodes4096
	}
	return done, keep(&dst[0], codes[:done], &set[0], unsafe.SliceData(rows))
}

func findMarksFast(dst []int32, data []byte, a, b, c byte) (done, found int) {
	if done = len(data) &^ 63; !hasAVX512 || done == 0 {
		return 0, 0
	}
	_ = dst[done-1]
	return done, findMarksVectors(&dst[0], data[:done], uint32(a), uint32(b), uint32(c))
}
