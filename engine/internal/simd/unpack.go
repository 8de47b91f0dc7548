package simd

import "encoding/binary"

// Unpack fills dst with values of width bits, at most 32, that are packed low bit first from the given bit of src.
// It returns the largest.
func Unpack(dst []int32, src []byte, bit, width int) uint32 {
	done, largest := unpackFast(dst, src, bit, width)
	dst, bit = dst[done:], bit+done*width
	mask := uint32(1<<width - 1)
	src = src[:cap(src)] // bits past the last value are loaded but not used
	for i := range dst {
		var word uint64
		if at := bit >> 3; at+8 <= len(src) {
			word = binary.LittleEndian.Uint64(src[at : at+8])
		} else {
			var last [8]byte
			copy(last[:], src[at:])
			word = binary.LittleEndian.Uint64(last[:])
		}
		value := uint32(word>>(bit&7)) & mask
		dst[i], largest, bit = int32(value), max(largest, value), bit+width
	}
	return largest
}

// LocateValues marks as NULL each level other than present, and returns the number of the others, the values.
// It gives each level the position of the last value up to it, or 0.
func LocateValues(nulls []bool, positions, levels []int32, present int32) int {
	done, values := locateValuesFast(nulls, positions, levels, present)
	for i := done; i < len(levels); i++ {
		if levels[i] == present {
			values++
		}
		nulls[i], positions[i] = levels[i] != present, int32(max(values-1, 0))
	}
	return values
}
