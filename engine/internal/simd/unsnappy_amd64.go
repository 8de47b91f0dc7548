package simd

import (
	"slices"
	"sync"
)

// A plain decoder cannot read a tag before it has read the one before, and guesses wrongly at its kind.
// This one works in two passes over a stretch of the block, with no branch for each tag.
//
// snappyFindTags finds all tags of 64 bytes at once, and lists the first four bytes of each.
// snappyRunTags works out, for 16 tags at a time, where their bytes come from and go to. It then moves 32 bytes for each,
// of which the next overwrites the excess. If a copy is longer, or many come from bytes that have only just been stored,
// it instead rolls the group: it keeps the last 64 bytes in a register, and permutes each tag's bytes into them.
const (
	stretchBytes = 4096
	// kernelReach is how far past the start of a window the kernels read.
	kernelReach = 192
	// The list has room for three bytes of an offset.
	longestOffset = 1<<24 - 1
)

// recipes has a row for each offset up to 64, and a last for bytes that come from memory.
// The 64 bytes from a row's position n on say where each of the last 64 bytes comes from after a move of n:
// 0 to 63 are the last 64 bytes before it, and the rest are loaded ones.
var recipes = sync.OnceValue(func() *[65][128]byte {
	var rows [65][128]byte
	for row := range rows {
		offset := row + 1
		for i := range 64 {
			rows[row][i], rows[row][64+i] = byte(i), byte(64+i)
			if offset <= 64 {
				rows[row][64+i] = byte(64 - offset + i%offset)
			}
		}
	}
	return &rows
})

// decodeFast decodes all but the block's last few tags.
func (b *snappyBlock) decodeFast() bool {
	if !hasAVX512 {
		return true
	}
	var list [stretchBytes/2 + 32]uint32
	buffer, rows, end := &b.buffer[0], &recipes()[0][0], len(b.buffer)-kernelReach
	for b.in < end && b.out < 64 {
		if !b.decodeUntil(b.in + 1) {
			return false
		}
	}
	for b.in < end {
		stop := min(b.in+stretchBytes, end)
		count, next := snappyFindTags(&list[0], buffer, b.in, stop)
		if count > 0 && (b.out+64*count <= longestOffset || !slices.ContainsFunc(list[:count], func(tag uint32) bool { return tag&3 == 3 })) {
			// Literals of one byte fill the last group. What comes next overwrites them.
			tags := list[:(count+15)&^15]
			clear(tags[count:])
			out := snappyRunTags(tags, buffer, rows, uint32(b.in), uint32(b.out), uint32(b.size))
			if out < 0 {
				return false
			}
			b.in, b.out = next, out-len(tags[count:])
		}
		// What is left is the window of a long literal, or a stretch with offsets that may be too long.
		if b.in < stop && !b.decodeUntil(min(next+64, stop)) {
			return false
		}
	}
	return true
}
