package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/source/internal/recycle"
)

var errShortPage = damaged("a page ends before its values do")

func unsupportedEncoding(encoding int64) error {
	return fmt.Errorf("encoding %d is not supported for it", encoding)
}

// valueStream hands out the values of a page that has no dictionary, in order.
type valueStream struct {
	data []byte
	at   int
	// width is that of every value, or 0. Then each follows its length, unless lengthsApart.
	width        int
	lengthsApart bool
	lengths      []int32

	bytes        []byte
	ints         []int32
	longs, spans []int64
}

func (s *valueStream) start(c *Column, encoding int64, data []byte, limit int) (err error) {
	s.data, s.at, s.width, s.lengthsApart = data, 0, c.width, false
	switch {
	case encoding == encodingPlain:
	case encoding == encodingDeltaIntegers && c.physical == storedInt32:
		var ints []int32
		ints, _, err = decodeDeltas(data, limit, &s.ints)
		s.data = memory.Bytes(ints)
	case encoding == encodingDeltaIntegers && c.physical == storedInt64:
		var longs []int64
		longs, _, err = decodeDeltas(data, limit, &s.longs)
		s.data = memory.Bytes(longs)
	case encoding == encodingDeltaLengths && c.physical == storedBytes:
		s.lengthsApart = true
		s.lengths, s.data, err = decodeDeltas(data, limit, &s.ints)
	case encoding == encodingDeltaBytes && c.physical >= storedBytes:
		s.lengthsApart = true
		s.data, s.lengths, err = joinPrefixes(data, limit, &s.ints, &s.bytes)
	case encoding == encodingSplitBytes && c.width > 0:
		s.data = joinStreams(data, c.width, &s.bytes)
	default:
		return unsupportedEncoding(encoding)
	}
	return err
}

// next returns values that are valid until the next call.
func (s *valueStream) next(count int) (stored, error) {
	if s.width > 0 {
		start := s.at
		if s.at += count * s.width; s.at > len(s.data) {
			return stored{}, errShortPage
		}
		return stored{data: s.data[start:s.at], count: count}, nil
	}
	spans := recycle.Resize(&s.spans, count)
	switch {
	case !s.lengthsApart:
		s.at = findSpans(spans, s.data, s.at)
	case count > len(s.lengths):
		return stored{}, errShortPage
	default:
		at := s.at
		for i, length := range s.lengths[:count] {
			spans[i] = span(at, int(length))
			at += int(uint32(length))
		}
		s.at, s.lengths = at, s.lengths[count:]
	}
	if s.at > len(s.data) {
		return stored{}, errShortPage
	}
	return stored{s.data, spans, count}, nil
}

// findSpans walks values that each follow their length. It returns where it ends, which is past data if that is too short.
func findSpans(spans []int64, data []byte, at int) int {
	for i := range spans {
		if at+4 > len(data) {
			return len(data) + 1
		}
		length := int(binary.LittleEndian.Uint32(data[at : at+4]))
		spans[i] = span(at+4, length)
		at += 4 + length
	}
	return at
}

func (s *valueStream) close() {
	recycle.Release(&s.bytes)
	recycle.Release(&s.ints)
	recycle.Release(&s.longs)
	recycle.Release(&s.spans)
}
