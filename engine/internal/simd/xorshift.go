package simd

import "math/bits"

// XORShift gives the sequence of Spark's XORShiftRandom.
type XORShift uint64

// NewXORShift hashes the seed as Spark does.
func NewXORShift(seed int64) XORShift {
	const scalaArraySeed = 0x3c074a61
	bigEndian := int64(bits.ReverseBytes64(uint64(seed)))
	low := MurmurLong(scalaArraySeed, bigEndian)
	return XORShift(MurmurLong(low, bigEndian))<<32 | XORShift(low)
}

// Bits draws so many bits.
func (x *XORShift) Bits(count int) uint64 {
	*x ^= *x << 21
	*x ^= *x >> 35
	*x ^= *x << 4
	return uint64(*x) & (1<<count - 1)
}
