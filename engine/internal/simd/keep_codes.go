package simd

// BitSetWords returns the length of a set for KeepCodes that has room for n codes.
func BitSetWords(n int) int {
	if n <= 1024 {
		return 1024 / 32
	}
	return (n + 4095) / 4096 * 4096 / 32
}

// KeepCodes writes rows[i], or i if rows is nil, to dst for each codes[i] whose bit is in set, and returns their number.
// dst is as long as codes, and the set has room for every code.
func KeepCodes(dst, codes []int32, set []uint32, rows []int32) int {
	done, kept := keepCodesFast(dst, codes, set, rows)
	for i := done; i < len(codes); i++ {
		code, row := codes[i], int32(i)
		if rows != nil {
			row = rows[i]
		}
		dst[kept] = row
		kept += int(set[code>>5] >> (code & 31) & 1)
	}
	return kept
}
