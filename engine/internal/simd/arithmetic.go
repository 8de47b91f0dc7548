package simd

import "math/bits"

// Add, Subtract and Multiply wrap around. Each returns a width w such that every exact result is in [-2^w, 2^w),
// so a caller that gets 63 or less knows that nothing wrapped. dst may be a or b.

type operation uint8

const (
	add operation = iota
	subtract
	multiply
)

// Add sets dst to a + b.
func Add(dst, a, b []int64) (width int) {
	done, aBits, bBits := combineFast(add, dst, a, b)
	seen := aBits | bBits
	dst, b = dst[done:len(a)], b[done:len(a)]
	for i, x := range a[done:] {
		y := b[i]
		dst[i], seen = x+y, seen|significant(x)|significant(y)
	}
	return bits.Len64(seen) + 1
}

// Subtract sets dst to a - b.
func Subtract(dst, a, b []int64) (width int) {
	done, aBits, bBits := combineFast(subtract, dst, a, b)
	seen := aBits | bBits
	dst, b = dst[done:len(a)], b[done:len(a)]
	for i, x := range a[done:] {
		y := b[i]
		dst[i], seen = x-y, seen|significant(x)|significant(y)
	}
	return bits.Len64(seen) + 1
}

// Multiply sets dst to a × b.
func Multiply(dst, a, b []int64) (width int) {
	done, aBits, bBits := combineFast(multiply, dst, a, b)
	dst, b = dst[done:len(a)], b[done:len(a)]
	for i, x := range a[done:] {
		y := b[i]
		dst[i], aBits, bBits = x*y, aBits|significant(x), bBits|significant(y)
	}
	return bits.Len64(aBits) + bits.Len64(bBits) + 1
}

// Width returns the least w such that every value is in [-2^w, 2^w).
func Width(values []int64) int {
	done, seen := significantFast(values)
	for _, x := range values[done:] {
		seen |= significant(x)
	}
	return bits.Len64(seen)
}

// significant returns the bits of x that differ from its sign.
func significant(x int64) uint64 { return uint64(x ^ x>>63) }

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
