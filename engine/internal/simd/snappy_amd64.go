package simd

import "sync"

// A plain decoder cannot read a tag before it has read the one before, and guesses wrongly at its kind.
// This one works in two passes over a stretch of the block, with no branch that depends on a tag.
//
// snappyParse finds all tags of 64 bytes at once, and lists a move for each: where its bytes come from, where they go, and a recipe.
// snappyMove then copies a fixed number of bytes for each move, of which the next move overwrites the excess.
// Where many copies are long, or come from bytes that have only just been stored, snappyRoll takes its place:
// it keeps the last 64 bytes in a register, and permutes each move into them.
const (
	stretchBytes = 2048
	movesPerList = stretchBytes/2 + 32
	// parseReach is how far past the start of a window the kernels read.
	parseReach = 192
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
	var moves [3 * movesPerList]int32
	buffer, rows, end := &b.buffer[0], &recipes()[0][0], len(b.buffer)-parseReach
	for b.in < end && b.out < 64 {
		if !b.decodeUntil(b.in + 1) {
			return false
		}
	}
	for b.in < end {
		stop := min(b.in+stretchBytes, end)
		count, hard, in, out, invalid := snappyParse(&moves[0], buffer, b.in, stop, b.out)
		switch {
		case invalid || out > b.size:
			return false
		case hard*5 > count*2:
			snappyRoll(&moves[0], count, buffer, rows)
		case count > 0:
			snappyMove(&moves[0], count, buffer, rows)
		}
		// The parser stops early at the window of a long literal.
		if b.in, b.out = in, out; in < stop && !b.decodeUntil(min(in+64, end)) {
			return false
		}
	}
	return true
}
