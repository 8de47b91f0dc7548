package simd

// PickInt32 sets dst[i] to src[rows[i]]. The rows are in ascending order, perhaps repeated.
func PickInt32(dst, src, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

// PickInt64 is PickInt32 for slots.
func PickInt64(dst, src []int64, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}
