package simd

// Lookup sets dst[i] to table[codes[i]]. Every code must be within the table.
func Lookup(dst, table []int64, codes []int32) {
	dst = dst[:len(codes)]
	for i, code := range codes {
		dst[i] = table[code]
	}
}
