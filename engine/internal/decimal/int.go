// Package decimal does exact arithmetic on the unscaled values of decimals of up to 38 digits, without allocating.
package decimal

import (
	"cmp"
	"encoding/binary"
	"math/bits"
)

// MaxDigits is the greatest precision.
const MaxDigits = 38

// Int is a signed 128-bit integer.
type Int struct {
	Hi int64
	Lo uint64
}

// From64 widens n.
func From64(n int64) Int { return Int{n >> 63, uint64(n)} }

// Is64 reports whether a fits an int64, which is then int64(a.Lo).
func (a Int) Is64() bool { return a.Hi == int64(a.Lo)>>63 }

// Add returns a + b, wrapping around.
func (a Int) Add(b Int) Int {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	return Int{a.Hi + b.Hi + int64(carry), lo}
}

// Neg returns -a.
func (a Int) Neg() Int { return Int{^a.Hi, ^a.Lo}.Add(Int{Lo: 1}) }

// Abs returns a without its sign.
func (a Int) Abs() Int {
	if a.Hi < 0 {
		return a.Neg()
	}
	return a
}

// Cmp returns -1, 0 or 1 as a is less than, equal to or greater than b.
func (a Int) Cmp(b Int) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

// Fits reports whether a has at most the given number of digits.
func (a Int) Fits(digits int) bool {
	a = a.Abs()
	return a.Hi >= 0 && a.Cmp(powers[digits]) < 0
}

// Digits returns the number of digits in a, which is 1 for zero.
func (a Int) Digits() int {
	digits := 1
	for digits < MaxDigits && !a.Fits(digits) {
		digits++
	}
	return digits
}

// ByteLen returns the length of a's shortest two's complement.
func (a Int) ByteLen() int {
	sign := uint64(a.Hi >> 63)
	if high := uint64(a.Hi) ^ sign; high != 0 {
		return 9 + bits.Len64(high)/8
	}
	return 1 + bits.Len64(a.Lo^sign)/8
}

// Bytes returns, in space, a's shortest big-endian two's complement, as Java's BigInteger gives it.
func (a Int) Bytes(space *[16]byte) []byte {
	binary.BigEndian.PutUint64(space[:], uint64(a.Hi))
	binary.BigEndian.PutUint64(space[8:], a.Lo)
	return space[16-a.ByteLen():]
}

var powers = func() (table [MaxDigits + 1]Int) {
	table[0] = From64(1)
	for i := 1; i < len(table); i++ {
		hi, lo := bits.Mul64(table[i-1].Lo, 10)
		table[i] = Int{table[i-1].Hi*10 + int64(hi), lo}
	}
	return table
}()

// Pow10 returns 10 to the power n, for n up to 18.
func Pow10(n int) int64 { return int64(powers[n].Lo) }

// Product64 returns a × b.
func Product64(a, b int64) Int {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int{int64(hi) - a>>63&b - b>>63&a, lo}
}
