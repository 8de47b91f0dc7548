package shuffle

import (
	"encoding/binary"
	"math/bits"

	"github.com/aqebench/aqebench/engine/memory"
)

// Spark compresses a block in frames, each with a header, and ends it with one more header.
const (
	frameBytes  = 32 << 10
	frameHeader = 21
)

// A class of blocks has one byte in sampleShare encoded and compressed, within these bounds.
const (
	sampleShare       = 64
	leastSampleBytes  = 4 << 10
	mostSampleBytes   = 4 * frameBytes
	mostSampledBlocks = 16
)

// compressSizes replaces the sizes of a map task's blocks with estimates of what LZ4 makes of them.
//
// Short blocks compress worse than long ones, and a hot key's far better, so blocks are classed by
// the power of two of their size, and each class takes the ratio of a sample of its own.
func (s *Shuffle) compressSizes(output *mapOutput, account *memory.Account) error {
	if len(output.blocks) == 0 {
		return nil
	}
	var classes [64][]int
	for i, b := range output.blocks {
		class := bits.Len64(uint64(b.bytes))
		classes[class] = append(classes[class], i)
	}
	sampler := sampler{output: output, encoded: memory.Alloc[byte](account, frameBytes*5/4), table: (*lz4Table)(memory.Alloc[uint16](account, lz4Slots))}
	for _, members := range classes {
		if len(members) == 0 {
			continue
		}
		ratio, err := sampler.ratio(members)
		if err != nil {
			return err
		}
		for _, i := range members {
			b := &output.blocks[i]
			frames := (b.bytes + frameBytes - 1) / frameBytes
			b.bytes = int64(float64(b.bytes)*ratio+0.5) + (frames+1)*frameHeader
		}
	}
	return nil
}

type sampler struct {
	output  *mapOutput
	encoded []byte
	table   *lz4Table
}

// ratio compresses a frame from each of some evenly spaced blocks.
func (s *sampler) ratio(members []int) (float64, error) {
	each := int(s.output.blocks[members[0]].bytes)
	wanted := min(max(each*len(members)/sampleShare, leastSampleBytes), mostSampleBytes)
	count := min(max(wanted/min(each, frameBytes), 1), len(members), mostSampledBlocks)
	raw, compressed := 0, 0
	for i := range count {
		frame, err := s.middleFrame(members[(2*i+1)*len(members)/(2*count)])
		if err != nil {
			return 0, err
		}
		raw, compressed = raw+len(frame), compressed+min(len(frame), s.table.compressedSize(frame))
	}
	return float64(compressed) / float64(raw), nil
}

// middleFrame encodes all of a short block, or a frame's worth from the middle of a long one.
func (s *sampler) middleFrame(index int) ([]byte, error) {
	b := s.output.blocks[index]
	skip := int(float64(b.rows) * float64(max(0, b.bytes-frameBytes)) / float64(2*b.bytes))
	p := pieces{maps: []mapBlocks{{s.output, s.output.blocks[index : index+1]}}}
	defer p.close()
	frame := s.encoded[:0]
	for len(frame) < frameBytes {
		if more, err := p.advance(); !more || err != nil {
			return frame, err
		}
		for row := p.from + skip; row < p.to && len(frame) < frameBytes; row++ {
			start := len(frame)
			frame = appendRow(append(frame, 0, 0, 0, 0), p.batch, row)
			binary.BigEndian.PutUint32(frame[start:], uint32(len(frame)-start-rowHeader))
		}
		skip = max(0, skip-(p.to-p.from))
	}
	return frame[:frameBytes], nil
}

const lz4Slots = 1 << 13

// lz4Table remembers where each hash of four bytes was last seen.
type lz4Table [lz4Slots]uint16

// compressedSize returns the length of what the reference LZ4 encoder, which Spark uses, makes of at most 64 KiB.
// Go's LZ4 libraries look for other matches, and on rows as regular as these their output differs too much in length.
func (t *lz4Table) compressedSize(src []byte) int {
	const minMatch, tokenAndOffset = 4, 3
	lastStart, lastEnd := len(src)-12, len(src)-5 // the format ends in literals
	clear(t[:])
	size, anchor := 0, 0
	for at, misses := 1, 0; at <= lastStart; {
		match := t.swap(src, at)
		if binary.LittleEndian.Uint32(src[match:]) != binary.LittleEndian.Uint32(src[at:]) {
			at, misses = at+1+misses>>6, misses+1
			continue
		}
		for at > anchor && match > 0 && src[at-1] == src[match-1] {
			at, match = at-1, match-1
		}
		length := minMatch
		for at+length < lastEnd && src[at+length] == src[match+length] {
			length++
		}
		size += tokenAndOffset + lengthBytes(at-anchor) + at - anchor + lengthBytes(length-minMatch)
		at, anchor, misses = at+length, at+length, 0
		t.swap(src, at-2)
	}
	return size + 1 + lengthBytes(len(src)-anchor) + len(src) - anchor
}

// swap records the four bytes at a position, and returns where their hash was seen before.
func (t *lz4Table) swap(src []byte, at int) int {
	slot := &t[binary.LittleEndian.Uint32(src[at:])*2654435761>>19]
	before := *slot
	*slot = uint16(at)
	return int(before)
}

// lengthBytes is how many bytes a length takes beyond its half of the token.
func lengthBytes(length int) int { return (length + 240) / 255 }
