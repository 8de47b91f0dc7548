package simd

import "math/bits"

// MurmurMix mixes one word into a Murmur3 state.
func MurmurMix(h, word uint32) uint32 {
	word = bits.RotateLeft32(word*0xcc9e2d51, 15) * 0x1b873593
	return bits.RotateLeft32(h^word, 13)*5 + 0xe6546b64
}

// MurmurFinish is Murmur3's last step, for a state into which the length is already XORed.
func MurmurFinish(h uint32) uint32 {
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

// MurmurInt hashes the low word of value.
func MurmurInt(seed uint32, value int64) uint32 {
	return MurmurFinish(MurmurMix(seed, uint32(value)) ^ 4)
}

// MurmurLong hashes both words of value.
func MurmurLong(seed uint32, value int64) uint32 {
	return MurmurFinish(MurmurMix(MurmurMix(seed, uint32(value)), uint32(value>>32)) ^ 8)
}

// MurmurInts replaces each hash by the MurmurInt of it and its value.
func MurmurInts(hashes []int32, values []int64) {
	hashes = hashes[:len(values)]
	for i, value := range values {
		hashes[i] = int32(MurmurFinish(MurmurMix(uint32(hashes[i]), uint32(value)) ^ 4))
	}
}

// MurmurLongs replaces each hash by the MurmurLong of it and its value.
func MurmurLongs(hashes []int32, values []int64) {
	hashes = hashes[:len(values)]
	for i, value := range values {
		hashes[i] = int32(MurmurFinish(MurmurMix(MurmurMix(uint32(hashes[i]), uint32(value)), uint32(value>>32)) ^ 8))
	}
}
