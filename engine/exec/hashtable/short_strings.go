package hashtable

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/aqebench/aqebench/engine/vector"
)

// A string of up to blockBytes is read as four words, less what lies past its end. That needs neither a call nor a branch on its length.
const blockBytes = 32

type block [blockBytes]byte

func (b *block) word(i int) uint64 { return binary.LittleEndian.Uint64(b[8*i:]) }

// lengthMasks has, for each length, ones in that many bytes.
var lengthMasks = func() (masks [blockBytes + 1]block) {
	for length := range masks {
		vector.Fill(masks[length][:length], 0xff)
	}
	return masks
}()

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// mixStrings mixes each string into its hash.
func mixStrings(hashes []uint64, v *vector.Vector) {
	var padded block
	data, nulls := v.Bytes, v.Nulls
	for i, s := range v.Spans()[:len(hashes)] {
		rest, b := data[s.Start:], &padded
		switch {
		case nulls != nil && nulls[i]:
			hashes[i] = mix(hashes[i], nullWord)
			continue
		case s.Len > blockBytes:
			hashes[i] = mix(hashes[i], xxh3.Hash(rest[:s.Len]))
			continue
		case len(rest) >= blockBytes:
			b = (*block)(rest)
		default:
			copy(padded[:], rest)
		}
		mask := &lengthMasks[s.Len]
		front := fold(b.word(0)&mask.word(0)^hashSeed, b.word(1)&mask.word(1)^hashFactor)
		back := fold(b.word(2)&mask.word(2)^nullWord, b.word(3)&mask.word(3)^hashFactor)
		hashes[i] = mix(hashes[i], front+back+uint64(s.Len))
	}
}

// rejectUnequalStrings is rejectUnequal for strings.
func rejectUnequalStrings(ids []int32, v *vector.Vector, rows []int32, stored *vector.Vector, others []int32) {
	spans, storedSpans := v.Spans(), stored.Spans()
	for k, row := range rows {
		if null, storedNull := v.IsNull(int(row)), stored.IsNull(int(others[k])); null || storedNull {
			if null != storedNull {
				ids[row] = wrongKey
			}
			continue
		}
		x, y := spans[row], storedSpans[others[k]]
		a, b := v.Bytes[x.Start:], stored.Bytes[y.Start:]
		if x.Len > blockBytes || len(a) < blockBytes || len(b) < blockBytes {
			if !bytes.Equal(a[:x.Len], b[:y.Len]) {
				ids[row] = wrongKey
			}
			continue
		}
		p, q, mask := (*block)(a), (*block)(b), &lengthMasks[x.Len]
		differing := (p.word(0)^q.word(0))&mask.word(0) | (p.word(1)^q.word(1))&mask.word(1) |
			(p.word(2)^q.word(2))&mask.word(2) | (p.word(3)^q.word(3))&mask.word(3)
		if differing != 0 || x.Len != y.Len {
			ids[row] = wrongKey
		}
	}
}
