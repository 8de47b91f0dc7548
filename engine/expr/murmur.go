package expr

import (
	"encoding/binary"
	"math"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// HashSeed is what Spark's hash of a row starts from.
const HashSeed = 42

// HashInto mixes each row of v into its hash with Spark's Murmur3. A NULL leaves the hash as it was.
func HashInto(hashes []int32, v *vector.Vector) {
	hashes = hashes[:v.Len()]
	switch shape := hashShapeOf(v.Type); {
	case v.Nulls == nil && shape == hashAsInt:
		simd.MurmurInts(hashes, v.Slots)
	case v.Nulls == nil && shape == hashAsLong:
		simd.MurmurLongs(hashes, v.Slots)
	default:
		for row, seed := range hashes {
			hashes[row] = int32(murmurRow(uint32(seed), v, shape, row))
		}
	}
}

// hashShape is the form in which Spark's hash functions take a value.
type hashShape uint8

const (
	hashAsInt hashShape = iota
	hashAsLong
	hashAsFloat
	hashAsDouble
	hashAsBytes
	hashAsBigInteger
	hashAsArray
)

func hashShapeOf(t types.Type) hashShape {
	switch {
	case t.IsBytes():
		return hashAsBytes
	case t.IsWide():
		return hashAsBigInteger
	case t.Kind == types.Float:
		return hashAsFloat
	case t.Kind == types.Double:
		return hashAsDouble
	case t.Kind == types.Array:
		return hashAsArray
	case t.DefaultSize() == 8:
		return hashAsLong
	}
	return hashAsInt
}

func murmurRow(seed uint32, v *vector.Vector, shape hashShape, row int) uint32 {
	if v.IsNull(row) {
		return seed
	}
	switch slot := v.Slots[row]; shape {
	case hashAsInt:
		return simd.MurmurInt(seed, slot)
	case hashAsLong:
		return simd.MurmurLong(seed, slot)
	case hashAsFloat:
		return simd.MurmurInt(seed, normalFloatBits(slot))
	case hashAsDouble:
		return simd.MurmurLong(seed, vector.NormalDouble(slot))
	case hashAsBytes:
		return murmurBytes(seed, v.BytesAt(row))
	case hashAsBigInteger:
		var space [16]byte
		return murmurBytes(seed, v.Decimal(row).Bytes(&space))
	}
	span, elemShape := v.Spans()[row], hashShapeOf(v.Elems.Type)
	for i := range int(span.Len) {
		seed = murmurRow(seed, v.Elems, elemShape, int(span.Start)+i)
	}
	return seed
}

// murmurBytes differs from standard Murmur3 as Spark's does: each leftover byte is sign-extended and mixed as a word.
func murmurBytes(h uint32, data []byte) uint32 {
	length := uint32(len(data))
	for ; len(data) >= 4; data = data[4:] {
		h = simd.MurmurMix(h, binary.LittleEndian.Uint32(data))
	}
	for _, b := range data {
		h = simd.MurmurMix(h, uint32(int8(b)))
	}
	return simd.MurmurFinish(h ^ length)
}

// Java's canonical NaNs.
const (
	doubleNaNBits = 0x7ff8000000000000
	floatNaNBits  = 0x7fc00000
)

func normalFloatBits(slot int64) int64 {
	if slot = vector.NormalDouble(slot); slot == doubleNaNBits {
		return floatNaNBits
	}
	return int64(math.Float32bits(float32(math.Float64frombits(uint64(slot)))))
}
