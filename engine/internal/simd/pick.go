package simd

// PickInt32 sets dst[i] to src[rows[i]]. The rows are in ascending order, perhaps repeated.
func PickInt32(dst, src, rows []int32) {
	done := pickInt32Fast(dst, src, rows)
	gather(dst[done:], src, rows[done:])
}

// PickInt64 is PickInt32 for slots.
func PickInt64(dst, src []int64, rows []int32) {
	done := pickInt64Fast(dst, src, rows)
	gather(dst[done:], src, rows[done:])
}

// Lookup sets dst[i] to table[codes[i]]. Every code must be within the table.
func Lookup(dst, table []int64, codes []int32) {
	done := lookupFast(dst, table, codes)
	gather(dst[done:], table, codes[done:])
}

func gather[T int32 | int64](dst, src []T, rows []int32) {
	for ; len(rows) >= 4 && len(dst) >= 4; dst, rows = dst[4:], rows[4:] {
		dst[0], dst[1], dst[2], dst[3] = src[rows[0]], src[rows[1]], src[rows[2]], src[rows[3]]
	}
	for i, row := range rows {
		dst[i] = src[row]
	}
}
