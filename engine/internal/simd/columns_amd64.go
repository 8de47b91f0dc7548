package simd

// vectorRows returns how many of so many rows go through a kernel.
func vectorRows(rows int) int { return (rows &^ 15) * Count(hasAVX512) }

var combiners = [...]func(dst *int64, a []int64, b *int64) (aBits, bBits uint64){addVectors, subtractVectors, multiplyVectors}

func combineFast(op operation, dst, a, b []int64) (done int, aBits, bBits uint64) {
	if done = vectorRows(len(a)); done > 0 {
		aBits, bBits = combiners[op](&dst[:done][0], a[:done], &b[:done][0])
	}
	return done, aBits, bBits
}

func significantFast(values []int64) (done int, seen uint64) {
	if done = vectorRows(len(values)); done > 0 {
		seen = significantBits(values[:done])
	}
	return done, seen
}

func selectRangeFast(out []int32, values []int64, low int64, span uint64) (done, kept int) {
	if done = vectorRows(len(values)); done > 0 {
		kept = selectRange(&out[:done][0], values[:done], low, span)
	}
	return done, kept
}

func selectLessFast(out []int32, a, b []int64, negated bool) (done, kept int) {
	if done = vectorRows(len(a)); done > 0 {
		kept = selectLess(&out[:done][0], a[:done], &b[:done][0], uint64(-Count(negated)))
	}
	return done, kept
}

func selectFlagsFast(out []int32, flags []bool, want bool) (done, kept int) {
	if done = vectorRows(len(flags)); done > 0 {
		kept = selectFlags(&out[:done][0], flags[:done], uint64(-Count(!want)))
	}
	return done, kept
}
