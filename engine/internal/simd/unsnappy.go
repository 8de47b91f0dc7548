package simd

import "encoding/binary"

// SnappyGap is the room that Unsnappy needs between the text and the block.
const SnappyGap = 64

// FastSnappy reports whether Unsnappy has vector instructions to work with. Without them a library is faster.
func FastSnappy() bool { return hasAVX512 }

// Unsnappy decodes the Snappy block in buffer[size+SnappyGap:] into buffer[:size]. The buffer is shorter than 2 GB.
// It returns the number of bytes decoded, which is less than size if the block is cut short, and false if it is not valid.
func Unsnappy(buffer []byte, size int) (int, bool) {
	b := snappyBlock{buffer: buffer, size: size, in: size + SnappyGap}
	declared, header := binary.Uvarint(buffer[b.in:])
	if header <= 0 || declared != uint64(size) {
		return 0, false
	}
	b.in += header
	valid := b.decodeFast() && b.decodeUntil(len(buffer))
	return b.out, valid
}

// snappyBlock is a block being decoded: the next tag is at in, and its bytes go to out.
type snappyBlock struct {
	buffer        []byte
	size, in, out int
}

// decodeUntil decodes the tags that start before stop. It reports false at one that is not valid.
func (b *snappyBlock) decodeUntil(stop int) bool {
	for b.in < stop {
		var bytes [5]byte
		copy(bytes[:], b.buffer[b.in:])
		tag, operand := int(bytes[0]), int(binary.LittleEndian.Uint32(bytes[1:]))
		length, offset, header := tag>>2+1, 0, [...]int{1, 2, 3, 5}[tag&3]
		switch {
		case tag&3 == 1:
			length, offset = tag>>2&7+4, tag>>5<<8|operand&0xFF
		case tag&3 != 0:
			offset = operand & (1<<(8*(header-1)) - 1)
		case length > 60:
			header += length - 60
			length = operand&(1<<(8*(header-1))-1) + 1
		}
		if b.in += header; b.in > len(b.buffer) {
			return true
		}
		if length > b.size-b.out || tag&3 != 0 && (offset == 0 || offset > b.out) {
			return false
		}
		end := b.out + length
		if tag&3 == 0 {
			b.out += copy(b.buffer[b.out:end], b.buffer[b.in:])
			b.in += length
			continue
		}
		for from := b.out - offset; b.out < end; { // a copy may repeat its own bytes
			b.out += copy(b.buffer[b.out:end], b.buffer[from:b.out])
		}
	}
	return true
}
