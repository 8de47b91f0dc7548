package simd

import "math/bits"

// Add, Subtract and Multiply wrap around. Each returns a width w such that every exact result is in [-2^w, 2^w),
// so a caller that gets 63 or less knows that nothing wrapped. dst may be a or b.

// Add sets dst to a + b.
func Add(dst, a, b []int64) (width int) { return bits.Len64(addPlain(dst, a, b)) + 1 }

// Subtract sets dst to a - b.
func Subtract(dst, a, b []int64) (width int) { return bits.Len64(subtractPlain(dst, a, b)) + 1 }

// Multiply sets dst to a × b.
func Multiply(dst, a, b []int64) (width int) {
	aBits, bBits := multiplyPlain(dst, a, b)
	return bits.Len64(aBits) + bits.Len64(bBits) + 1
}

// Width returns the least w such that every value is in [-2^w, 2^w).
func Width(values []int64) int {
	var seen uint64
	for _, x := range values {
		seen |= significant(x)
	}
	return bits.Len64(seen)
}

// significant returns the bits of x that differ from its sign.
func significant(x int64) uint64 { return uint64(x ^ x>>63) }

func addPlain(dst, a, b []int64) (seen uint64) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i, x := range a {
		y := b[i]
		dst[i], seen = x+y, seen|significant(x)|significant(y)
	}
	return seen
}

func subtractPlain(dst, a, b []int64) (seen uint64) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i, x := range a {
		y := b[i]
		dst[i], seen = x-y, seen|significant(x)|significant(y)
	}
	return seen
}

func multiplyPlain(dst, a, b []int64) (aBits, bBits uint64) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i, x := range a {
		y := b[i]
		dst[i], aBits, bBits = x*y, aBits|significant(x), bBits|significant(y)
	}
	return aBits, bBits
}

// Divisor divides by a constant with a multiplication.
type Divisor struct{ value, reciprocal uint64 }

// NewDivisor returns the Divisor of a positive number.
func NewDivisor(value int64) Divisor { return Divisor{uint64(value), (1<<64 - 1) / uint64(value)} }

// Divide returns what Go's x / d and x % d do.
func (d Divisor) Divide(x int64) (quotient, remainder int64) {
	sign := x >> 63
	magnitude := uint64(x ^ sign - sign)
	q, _ := bits.Mul64(magnitude, d.reciprocal) // at most one too small
	if magnitude-q*d.value >= d.value {
		q++
	}
	quotient = int64(q) ^ sign - sign
	return quotient, x - quotient*int64(d.value)
}
