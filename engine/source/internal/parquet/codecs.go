package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

type codec int64

const (
	uncompressed codec = 0
	snappy       codec = 1
	gzipped      codec = 2
	brotlied     codec = 4
	hadoopLZ4    codec = 5
	zstandard    codec = 6
	rawLZ4       codec = 7
)

// checkSizes refuses a page that claims to grow by more than its codec can, before any memory is set aside for it.
func (c codec) checkSizes(stored, size int64) error {
	var growth int64
	switch c {
	case uncompressed:
		growth = 1
	case snappy:
		growth = 22
	case hadoopLZ4, rawLZ4:
		growth = 256
	case gzipped:
		growth = 1032
	case zstandard:
		growth = 1 << 15
	case brotlied:
		growth = 1 << 20
	default:
		return fmt.Errorf("compression codec %d is not supported", c)
	}
	if max(size, stored) > maxPageBytes {
		return fmt.Errorf("a page of %d bytes is over the limit of %d", max(size, stored), maxPageBytes)
	}
	if size > stored*growth {
		return damaged("a page of %d bytes claims to hold %d", stored, size)
	}
	return nil
}

// decompress fills dst exactly.
func (c codec) decompress(dst, src []byte) (err error) {
	var n int
	switch c {
	case snappy:
		if n, err = s2.DecodedLen(src); n == len(dst) {
			_, err = s2.Decode(dst, src)
		}
	case zstandard:
		var out []byte
		out, err = zstdDecoder().DecodeAll(src, dst[:0:len(dst)])
		n = len(out)
	case rawLZ4:
		n, err = lz4.UncompressBlock(src, dst)
	case hadoopLZ4:
		n, err = decompressHadoopLZ4(dst, src)
	case gzipped:
		n, err = decompressGzip(dst, src)
	case brotlied:
		n, err = io.ReadFull(brotli.NewReader(bytes.NewReader(src)), dst)
	}
	if err != nil || n != len(dst) {
		return errCompression
	}
	return nil
}

var errCompression = damaged("a page cannot be decompressed")

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true)) // fails only for bad options
	return decoder
})

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func decompressGzip(dst, src []byte) (int, error) {
	reader := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(reader)
	if err := reader.Reset(bytes.NewReader(src)); err != nil {
		return 0, err
	}
	return io.ReadFull(reader, dst)
}

// decompressHadoopLZ4 reads blocks that each follow their big-endian length, in frames that each follow their full length.
// Some writers put a bare block under the same codec number.
func decompressHadoopLZ4(dst, src []byte) (int, error) {
	done, frameEnd := 0, 0
	for rest := src; len(rest) >= 4; {
		size := int(binary.BigEndian.Uint32(rest))
		if rest = rest[4:]; done == frameEnd {
			frameEnd += size
			continue
		}
		if size > len(rest) {
			break
		}
		n, err := lz4.UncompressBlock(rest[:size], dst[done:])
		if err != nil {
			break
		}
		if done, rest = done+n, rest[size:]; done == len(dst) {
			return done, nil
		}
	}
	return lz4.UncompressBlock(src, dst)
}
