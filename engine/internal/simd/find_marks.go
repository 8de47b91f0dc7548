package simd

// FindMarks writes the position of each byte of data that is a, b or c to dst, and returns their number.
// dst is at least as long as data.
func FindMarks(dst []int32, data []byte, a, b, c byte) int {
	var marked [256]uint8
	marked[a], marked[b], marked[c] = 1, 1, 1
	done, found := findMarksFast(dst, data, a, b, c)
	for i, x := range data[done:] {
		dst[found] = int32(done + i)
		found += int(marked[x])
	}
	return found
}
