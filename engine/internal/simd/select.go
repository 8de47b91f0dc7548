package simd

// The Select functions write the numbers of the rows that pass to out, which must have room for every row tested,
// and return the filled part. They test the rows of sel, or all rows if sel is nil. out may be sel itself.

// SelectRange keeps the rows whose value is one of low, low+1, ..., low+span, where counting wraps around.
// That one test is every comparison with a constant, BETWEEN and != included.
func SelectRange(out, sel []int32, values []int64, low int64, span uint64) []int32 {
	if sel == nil {
		done, kept := selectRangeFast(out, values, low, span)
		return out[:selectRangeFrom(out, kept, done, values, low, span)]
	}
	kept := 0
	for _, row := range sel {
		out[kept] = row
		kept += Count(uint64(values[row]-low) <= span)
	}
	return out[:kept]
}

func selectRangeFrom(out []int32, kept, from int, values []int64, low int64, span uint64) int {
	for row := from; row < len(values); row++ {
		out[kept] = int32(row)
		kept += Count(uint64(values[row]-low) <= span)
	}
	return kept
}

// SelectLess keeps the rows in which a < b, or if negated those in which a >= b.
func SelectLess(out, sel []int32, a, b []int64, negated bool) []int32 {
	if sel == nil {
		done, kept := selectLessFast(out, a, b, negated)
		return out[:selectLessFrom(out, kept, done, a, b, negated)]
	}
	kept := 0
	b = b[:len(a)]
	for _, row := range sel {
		out[kept] = row
		kept += Count(a[row] < b[row] != negated)
	}
	return out[:kept]
}

func selectLessFrom(out []int32, kept, from int, a, b []int64, negated bool) int {
	b = b[:len(a)]
	for row := from; row < len(a); row++ {
		out[kept] = int32(row)
		kept += Count(a[row] < b[row] != negated)
	}
	return kept
}

// SelectFlags keeps the rows whose flag equals want.
func SelectFlags(out, sel []int32, flags []bool, want bool) []int32 {
	kept := 0
	if sel == nil {
		var row int
		for row, kept = selectFlagsFast(out, flags, want); row < len(flags); row++ {
			out[kept] = int32(row)
			kept += Count(flags[row] == want)
		}
	}
	for _, row := range sel {
		out[kept] = row
		kept += Count(flags[row] == want)
	}
	return out[:kept]
}

// SelectCodes keeps the rows whose code is marked in wanted.
func SelectCodes(out, sel, codes []int32, wanted []bool) []int32 {
	kept := 0
	if sel == nil {
		for row, code := range codes {
			out[kept] = int32(row)
			kept += Count(wanted[code])
		}
	}
	for _, row := range sel {
		out[kept] = row
		kept += Count(wanted[codes[row]])
	}
	return out[:kept]
}

// Count returns 1 for true and 0 for false. It compiles to no branch.
func Count(b bool) int {
	if b {
		return 1
	}
	return 0
}
