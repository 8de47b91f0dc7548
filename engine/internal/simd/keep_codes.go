package simd

// BitSetWords returns the length of a set for KeepCodes that has room for n codes.
func BitSetWords(n int) int { return (n + 1023) / 1024 * 32 }

// KeepCodes writes rows[i], or i if rows is nil, to dst for each codes[i] whose bit is in set, and returns their number.
// dst is as long as codes.
func KeepCodes(dst, codes []int32, set []uint32, rows []int32) int {
	kept := 0
	for i, code := range codes {
		row := int32(i)
		if rows != nil {
			row = rows[i]
		}
		dst[kept] = row
		kept += int(set[code>>5] >> (code & 31) & 1)
	}
	return kept
}
