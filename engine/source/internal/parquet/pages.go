package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/source/internal/recycle"
)

// The kinds of page.
const (
	dataPageV1     = 0
	dictionaryPage = 2
	dataPageV2     = 3
)

// The encodings.
const (
	encodingPlain           = 0
	encodingPlainDictionary = 2
	encodingRLE             = 3
	encodingDeltaIntegers   = 5
	encodingDeltaLengths    = 6
	encodingDeltaBytes      = 7
	encodingDictionary      = 8
	encodingSplitBytes      = 9
)

type pageHeader struct {
	kind, encoding, values int64
	// at is where the content starts in the file.
	at, storedSize, size int64
	checksum             uint32
	hasChecksum          bool
	// A version 2 page keeps its levels outside the compressed part.
	repetitionBytes, definitionBytes int64
	uncompressed                     bool
	// A version 1 page names its levels' encodings.
	repetitionEncoding, definitionEncoding int64
	statistics                             statistics
}

func (h *pageHeader) parse(t *thrift) {
	for id := range t.fields() {
		switch id {
		case 1:
			h.kind = t.int()
		case 2:
			h.size = t.int()
		case 3:
			h.storedSize = t.int()
		case 4:
			h.checksum, h.hasChecksum = uint32(t.int()), true
		case 5, 7:
			h.parseV1(t, id == 5)
		case 8:
			h.parseV2(t)
		}
	}
}

// parseV1 also reads a dictionary page's header, which starts with the same two fields.
func (h *pageHeader) parseV1(t *thrift, isData bool) {
	for id := range t.fields() {
		switch {
		case id == 1:
			h.values = t.int()
		case id == 2:
			h.encoding = t.int()
		case id == 3 && isData:
			h.definitionEncoding = t.int()
		case id == 4:
			h.repetitionEncoding = t.int()
		case id == 5:
			h.statistics.parse(t)
		}
	}
}

func (h *pageHeader) parseV2(t *thrift) {
	for id := range t.fields() {
		switch id {
		case 1:
			h.values = t.int()
		case 4:
			h.encoding = t.int()
		case 5:
			h.definitionBytes = t.int()
		case 6:
			h.repetitionBytes = t.int()
		case 7:
			h.uncompressed = !t.bool()
		case 8:
			h.statistics.parse(t)
		}
	}
}

// pageReader walks the pages of one chunk after another.
type pageReader struct {
	file    io.ReaderAt
	codec   codec
	at, end int64
	header  []byte
}

func (p *pageReader) start(c *chunk) { p.codec, p.at, p.end = c.codec, c.start, c.start+c.size }

func (p *pageReader) close() { recycle.Release(&p.header) }

// nextHeader returns a header whose statistics are valid until the next call.
func (p *pageReader) nextHeader() (pageHeader, error) {
	const usualHeaderBytes, maxHeaderBytes = 256, 16 << 20
	if p.at >= p.end {
		return pageHeader{}, damaged("it has fewer values than its row group has rows")
	}
	for size := int64(usualHeaderBytes); ; size *= 16 {
		t := thrift{data: recycle.Resize(&p.header, int(min(size, p.end-p.at))), pending: thriftStruct}
		if err := readAt(p.file, t.data, p.at); err != nil {
			return pageHeader{}, err
		}
		h := pageHeader{kind: -1, statistics: noStatistics}
		h.parse(&t)
		if t.failed && size < min(p.end-p.at, maxHeaderBytes) {
			continue
		}
		if h.at = p.at + int64(t.at); t.failed || !h.isSound(p.end) {
			return h, damaged("the page header at byte %d is not valid", p.at)
		}
		p.at = h.at + h.storedSize
		return h, nil
	}
}

func (h *pageHeader) isSound(chunkEnd int64) bool {
	return min(h.kind, h.values, h.size, h.storedSize, h.repetitionBytes, h.definitionBytes) >= 0 &&
		max(h.values, h.size, h.repetitionBytes, h.definitionBytes) <= math.MaxInt32 &&
		h.storedSize <= chunkEnd-h.at && h.repetitionBytes+h.definitionBytes <= min(h.size, h.storedSize)
}

// content returns a page's uncompressed bytes in *buffer. If wanted is less than all, it may return only about so many.
func (p *pageReader) content(h *pageHeader, buffer *[]byte, wanted int64) ([]byte, error) {
	levels := h.repetitionBytes + h.definitionBytes
	method := p.codec
	if h.uncompressed || h.size == levels {
		method = uncompressed
	}
	if err := method.checkSizes(h.storedSize-levels, h.size-levels); err != nil {
		return nil, err
	}
	if method == uncompressed {
		page := recycle.Resize(buffer, int(h.size))
		return page, p.readStored(h, page)
	}
	if partly := 2*wanted < h.storedSize && wanted > levels; method == snappy && (partly || simd.FastSnappy()) {
		if !partly {
			wanted = h.storedSize
		}
		return p.unsnappy(h, buffer, int(wanted))
	}
	var stored []byte
	defer recycle.Release(&stored)
	if err := p.readStored(h, recycle.Resize(&stored, int(h.storedSize))); err != nil {
		return nil, err
	}
	page := recycle.Resize(buffer, int(h.size))
	copy(page, stored[:levels])
	return page, method.decompress(page[levels:], stored[levels:])
}

// unsnappy decodes as much of a page as the first bytes of its stored form hold.
func (p *pageReader) unsnappy(h *pageHeader, buffer *[]byte, storedBytes int) ([]byte, error) {
	levels := int(h.repetitionBytes + h.definitionBytes)
	storedAt := int(h.size) + simd.SnappyGap - levels
	page := recycle.Resize(buffer, storedAt+storedBytes)
	if err := p.readStored(h, page[storedAt:]); err != nil {
		return nil, err
	}
	copy(page[:levels], page[storedAt:])
	size, valid := simd.Unsnappy(page[levels:], int(h.size)-levels)
	if size += levels; !valid || int64(size) < h.size && int64(storedBytes) == h.storedSize {
		return nil, errCompression
	}
	return page[:size], nil
}

func (p *pageReader) readStored(h *pageHeader, stored []byte) error {
	if err := readAt(p.file, stored, h.at); err != nil {
		return err
	}
	if h.hasChecksum && int64(len(stored)) == h.storedSize && crc32.ChecksumIEEE(stored) != h.checksum {
		return damaged("the page at byte %d does not match its checksum", h.at)
	}
	return nil
}

// cutLevels splits one kind of levels from the start of a page.
func (h *pageHeader) cutLevels(page []byte, v2Bytes, v1Encoding int64) (levels, rest []byte, err error) {
	size := v2Bytes
	if h.kind == dataPageV1 {
		if v1Encoding != encodingRLE {
			return nil, nil, unsupportedEncoding(v1Encoding)
		}
		if len(page) < 4 {
			return nil, nil, errShortPage
		}
		size, page = int64(binary.LittleEndian.Uint32(page)), page[4:]
	}
	if size > int64(len(page)) {
		return nil, nil, errShortPage
	}
	return page[:size], page[size:], nil
}
