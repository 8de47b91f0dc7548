package simd

// PickInt32 sets dst[i] to src[rows[i]]. The rows are in ascending order, perhaps repeated.
func PickInt32(dst, src, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}
