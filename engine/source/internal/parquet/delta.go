package parquet

import (
	"encoding/binary"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/source/internal/recycle"
)

// The functions in this file rewrite a whole page of a less common encoding, so that the rest is read as a plain one.

const maxDeltaBlock = 1 << 16

// decodeDeltas reads DELTA_BINARY_PACKED integers, at most limit of them, and returns the bytes that follow.
func decodeDeltas[T int32 | int64](data []byte, limit int, buffer *[]T) (values []T, rest []byte, err error) {
	t := thrift{data: data} // for its varints
	blockSize, miniblocks, count, previous := t.uvarint(), t.uvarint(), t.uvarint(), t.varint()
	if t.failed || blockSize == 0 || blockSize > maxDeltaBlock || miniblocks == 0 || miniblocks > blockSize || blockSize%(8*miniblocks) != 0 ||
		count > min(uint64(limit), maxPageBytes/8, 1+uint64(len(data))/(1+miniblocks)*blockSize) {
		return nil, nil, damaged("a delta-encoded page has a header that is not valid")
	}
	values = recycle.Resize(buffer, int(count))
	if count == 0 {
		return values, data[t.at:], nil
	}
	values[0] = T(previous)
	var narrow []int32
	defer recycle.Release(&narrow)
	perMiniblock := int(blockSize / miniblocks)
	for todo := values[1:]; len(todo) > 0; {
		least, widths := t.varint(), t.take(miniblocks)
		for ; len(widths) > 0 && len(todo) > 0; widths = widths[1:] {
			width, n := int(widths[0]), min(perMiniblock, len(todo))
			packed := t.take(uint64(min(perMiniblock*width/8, len(data)-t.at)))
			switch {
			case width > 64 || n*width > 8*len(packed):
				t.fail()
			case width <= 32:
				simd.Unpack(recycle.Resize(&narrow, n), packed, 0, width)
				previous = addDeltas(todo[:n], narrow, previous, least)
			default:
				for i := range n {
					previous += least + int64(wideBits(packed, i*width, width))
					todo[i] = T(previous)
				}
			}
			todo = todo[n:]
		}
		if t.failed {
			return nil, nil, errShortPage
		}
	}
	return values, data[t.at:], nil
}

func addDeltas[T int32 | int64](dst []T, deltas []int32, previous, least int64) int64 {
	for i, delta := range deltas[:len(dst)] {
		previous += least + int64(uint32(delta))
		dst[i] = T(previous)
	}
	return previous
}

func wideBits(packed []byte, bit, width int) uint64 {
	var bytes [9]byte
	copy(bytes[:], packed[bit/8:])
	value := binary.LittleEndian.Uint64(bytes[:])>>(bit%8) | uint64(bytes[8])<<(64-bit%8)
	return value & (1<<width - 1)
}

// joinPrefixes reads DELTA_BYTE_ARRAY values, each of which starts with some of the one before it.
func joinPrefixes(data []byte, limit int, lengthBuffer *[]int32, buffer *[]byte) (joined []byte, lengths []int32, err error) {
	var prefixBuffer []int32
	defer recycle.Release(&prefixBuffer)
	prefixes, data, err := decodeDeltas(data, limit, &prefixBuffer)
	if err != nil {
		return nil, nil, err
	}
	if lengths, data, err = decodeDeltas(data, limit, lengthBuffer); err != nil {
		return nil, nil, err
	}
	if len(lengths) != len(prefixes) {
		return nil, nil, errShortPage
	}
	total, suffixes, previous := 0, 0, 0
	for i, prefix := range prefixes {
		if prefix < 0 || int(prefix) > previous || lengths[i] < 0 {
			return nil, nil, damaged("a value's prefix is longer than the value before it")
		}
		previous = int(prefix) + int(lengths[i])
		total, suffixes = total+previous, suffixes+int(lengths[i])
	}
	if suffixes > len(data) || total > maxPageBytes {
		return nil, nil, errShortPage
	}
	joined, previous = recycle.Resize(buffer, total)[:0], 0
	for i, prefix := range prefixes {
		start := len(joined)
		joined = append(append(joined, joined[previous:previous+int(prefix)]...), data[:lengths[i]]...)
		data, previous = data[lengths[i]:], start
		lengths[i] += prefix
	}
	return joined, lengths, nil
}

// joinStreams reads BYTE_STREAM_SPLIT values: all their first bytes, then all their second ones, and so on.
func joinStreams(data []byte, width int, buffer *[]byte) []byte {
	count := len(data) / width
	joined := recycle.Resize(buffer, count*width)
	done := 0
	for ; done+4 <= width; done += 4 {
		a, b, c, d := data[done*count:][:count], data[(done+1)*count:][:count], data[(done+2)*count:][:count], data[(done+3)*count:][:count]
		for i := range a {
			binary.LittleEndian.PutUint32(joined[i*width+done:], uint32(a[i])|uint32(b[i])<<8|uint32(c[i])<<16|uint32(d[i])<<24)
		}
	}
	for ; done < width; done++ {
		for i, b := range data[done*count:][:count] {
			joined[i*width+done] = b
		}
	}
	return joined
}
