package hashtable

import (
	"encoding/binary"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

const (
	// maxInterned is how many strings are worth numbering when no dictionary vouches for their repeats.
	maxInterned = 2048
	// maxShortLen is the longest string that fits a word beside its length.
	maxShortLen = 7
	shortBits   = 10
	// trialRows is how many of the first strings tell whether they repeat at all.
	trialRows = 256
)

// interner numbers the strings of one key, so that they pack like integers.
// It remembers the numbers of dictionary codes and of short strings, and hashes only the rest.
type interner struct {
	strings *Groups

	dict   *vector.Vector
	byCode []int64 // -1 where unknown; empty until dict has been seen enough to repay it
	seen   int

	short [1 << shortBits]struct {
		word   uint64
		number int32 // +1
	}

	// byGroup holds the number of each group that the owner has stored, which spares it hashing them again.
	byGroup []int64

	result  []int64
	unknown []int32
	taken   vector.Buffer
}

func newInterner(a *memory.Account, t types.Type) *interner {
	strings := NewGroups(a, []types.Type{t})
	strings.mode = hashed
	return &interner{strings: strings}
}

// crowded reports whether numbering v's strings costs more than it saves.
func (in *interner) crowded(v *vector.Vector) bool {
	return v.Dict == nil && in.strings.Len() > maxInterned
}

// numbers returns a number for each row, any for a NULL. It fails if the first strings hardly repeat, or all are too large to keep.
func (in *interner) numbers(v *vector.Vector) ([]int64, bool) {
	if v.Dict == nil && in.strings.Len() == 0 && v.Len() > trialRows {
		if trial := v.Slice(0, trialRows); !in.hasRepeats(&trial) {
			return nil, false
		}
	}
	in.result = vector.Resize(in.result, v.Len())
	coded := in.follow(v)
	if coded {
		simd.Lookup(in.result, in.byCode, v.Codes)
	} else {
		in.recallShort(v)
	}
	if least, _ := simd.Extremes(in.result); least >= 0 {
		return in.result, true
	}

	unknown, count := vector.Resize(in.unknown, v.Len()), 0
	for i, number := range in.result {
		unknown[count] = int32(i)
		count += simd.Count(number < 0) &^ simd.Count(v.IsNull(i))
	}
	in.unknown = unknown[:count]
	ids, err := in.strings.assign([]*vector.Vector{in.taken.Take(v, in.unknown)})
	for k, row := range in.unknown {
		in.result[row] = int64(ids[k])
		if coded {
			in.byCode[v.Codes[row]] = int64(ids[k])
		} else if span := v.Spans()[row]; span.Len <= maxShortLen {
			word := shortWord(v.Bytes, span)
			entry := &in.short[shortHome(word)]
			entry.word, entry.number = word, ids[k]+1
		}
	}
	return in.result, err == nil
}

func (in *interner) hasRepeats(v *vector.Vector) bool {
	_, ok := in.numbers(v)
	return ok && in.strings.Len() < v.Len()*19/20
}

// follow reports whether byCode serves v's dictionary.
func (in *interner) follow(v *vector.Vector) bool {
	if v.Dict == nil {
		return false
	}
	if v.Dict != in.dict {
		in.dict, in.byCode, in.seen = v.Dict, in.byCode[:0], 0
	}
	if in.seen += v.Len(); len(in.byCode) == 0 && v.Dict.Len() <= 32*in.seen {
		in.byCode = vector.Resize(in.byCode, v.Dict.Len())
		vector.Fill(in.byCode, -1)
	}
	return len(in.byCode) > 0
}

// recallShort fills in.result, with -1 for unknown strings.
func (in *interner) recallShort(v *vector.Vector) {
	result := in.result[:v.Len()]
	for i, span := range v.Spans() {
		number := int64(-1)
		if span.Len <= maxShortLen {
			word := shortWord(v.Bytes, span)
			if entry := &in.short[shortHome(word)]; entry.word == word {
				number = int64(entry.number) - 1
			}
		}
		result[i] = number
	}
}

// shortWord returns a short string's bytes, with a one above them to mark their end.
func shortWord(data []byte, span vector.Span) uint64 {
	data = data[span.Start:]
	if len(data) < 8 {
		var padded [8]byte
		copy(padded[:], data)
		data = padded[:]
	}
	end := uint64(1) << (8 * span.Len & 63)
	return binary.LittleEndian.Uint64(data)&(end-1) | end
}

func shortHome(word uint64) uint64 { return word * hashFactor >> (64 - shortBits) }
