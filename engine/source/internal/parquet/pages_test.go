package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"testing"

	"github.com/pierrec/lz4/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHadoopLZ4(t *testing.T) {
	text := bytes.Repeat([]byte("abcdefgh"), 100)
	block := make([]byte, lz4.CompressBlockBound(len(text)))
	size, err := lz4.CompressBlock(text, block, nil)
	require.NoError(t, err)
	block = block[:size]
	var framed []byte
	for _, blocks := range []int{2, 1} {
		framed = binary.BigEndian.AppendUint32(framed, uint32(blocks*len(text)))
		for range blocks {
			framed = append(binary.BigEndian.AppendUint32(framed, uint32(size)), block...)
		}
	}
	for copies, stored := range map[int][]byte{3: framed, 1: block} {
		got := make([]byte, copies*len(text))
		require.NoError(t, hadoopLZ4.decompress(got, stored))
		assert.Equal(t, bytes.Repeat(text, copies), got)
	}
}

func TestPageIsCheckedBeforeUse(t *testing.T) {
	stored := []byte("12345678")
	pages, buffer := pageReader{file: bytes.NewReader(stored)}, []byte(nil)
	header := pageHeader{size: 8, storedSize: 8, hasChecksum: true, checksum: crc32.ChecksumIEEE(stored)}
	got, err := pages.content(&header, &buffer, header.size)
	require.NoError(t, err)
	assert.Equal(t, stored, got)

	stored[3]++
	_, err = pages.content(&header, &buffer, header.size)
	assert.ErrorContains(t, err, "does not match its checksum")

	pages.codec, header.size = snappy, 1<<29
	_, err = pages.content(&header, &buffer, header.size)
	assert.ErrorContains(t, err, "a page of 8 bytes claims to hold 536870912")
}
