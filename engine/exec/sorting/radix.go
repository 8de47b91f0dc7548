package sorting

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// bytesPerRow is the working memory of Order, its result included.
const bytesPerRow = 20

const (
	fewRows      = 6  // compared key by key
	fewEntries   = 24 // sorted by insertion
	digitBits    = 11 // of a pass that more follow
	lastPassBits = 14
	// checkedRows is the size of a piece of work before which the context is checked.
	checkedRows = 1 << 10
)

// Order returns the row numbers of b in stable order, in a buffer of the account. Once ctx ends, the order is any.
//
// Each row becomes a 64-bit entry: as many bits of its keys as fit, less those in which no rows differ, and then its number.
// The entries are radix sorted, and each stretch that ties is sorted again in the same way on the bits that were left out.
func (keys Keys) Order(ctx context.Context, b *vector.Batch, account *memory.Account) []int32 {
	s := radixSort{
		ctx: ctx, keys: keys, batch: b, rowBits: bits.Len(uint(b.Rows)), rows: rowNumbers(memory.Alloc[int32](account, b.Rows)),
		entries: memory.Alloc[uint64](account, b.Rows), spare: memory.Alloc[uint64](account, b.Rows),
	}
	s.sort(0, b.Rows, place{})
	memory.Free(account, s.entries)
	memory.Free(account, s.spare)
	return s.rows
}

func rowNumbers(rows []int32) []int32 {
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

type radixSort struct {
	ctx            context.Context
	keys           Keys
	batch          *vector.Batch
	rowBits        int
	rows           []int32
	entries, spare []uint64
	counters       []uint32 // a stack, with a stretch for each pass in progress
}

// place is a word of a key.
type place struct{ key, part int }

// sort orders rows[from:to], which rise and are equal in all words before at.
func (s *radixSort) sort(from, to int, at place) {
	if to-from > checkedRows && s.ctx.Err() != nil {
		return
	}
	rows, entries := s.rows[from:to], s.entries[from:to]
	keyBits := 0
	if len(rows) > fewRows {
		keyBits, at = s.pack(rows, entries, s.spare[from:to], at)
	}
	if keyBits == 0 {
		if rest := s.keys[at.key:]; len(rest) > 0 {
			slices.SortStableFunc(rows, func(a, b int32) int { return rest.Compare(s.batch, int(a), s.batch, int(b)) })
		}
		return
	}
	rowMask := uint64(1)<<s.rowBits - 1
	if !slices.IsSorted(entries) {
		s.radix(entries, s.spare[from:to], keyBits, false)
		for i, entry := range entries {
			rows[i] = int32(entry & rowMask)
		}
	}
	if at.key == len(s.keys) {
		return
	}
	for start := 0; start < len(entries); {
		end, limit := start+1, entries[start]|rowMask
		for end < len(entries) && entries[end] <= limit {
			end++
		}
		if end-start > 1 {
			s.sort(from+start, from+end, at)
		}
		start = end
	}
}

// pack fills entries with key bits from at on. It returns how many, and the first word that they do not hold in full.
func (s *radixSort) pack(rows []int32, entries, words []uint64, at place) (keyBits int, next place) {
	room, rowBits := 64-s.rowBits, uint(s.rowBits)&63
	for at.key < len(s.keys) && keyBits < room {
		key := s.keys[at.key]
		v := s.batch.Columns[key.Column]
		if v.Type.Kind == types.Array {
			break
		}
		if at.part == 0 && v.Nulls == nil {
			at.part++
		}
		last := key.words(words, v, rows, at.part)
		least, shift, width := spread(words)
		taken := min(width, room-keyBits)
		drop, lift := uint(shift+width-taken)&63, uint(taken)&63
		switch {
		case taken == 0:
		case keyBits == 0:
			for i, word := range words {
				entries[i] = (word-least)>>drop<<rowBits | uint64(rows[i])
			}
		default:
			for i, word := range words {
				entries[i] = (entries[i]>>rowBits<<lift|(word-least)>>drop)<<rowBits | uint64(rows[i])
			}
		}
		if keyBits += taken; taken < width {
			break
		}
		if at.part++; last {
			at = place{key: at.key + 1}
		}
	}
	return keyBits, at
}

// spread returns the least word, and the lowest bit and number of bits in which the words' distances from it differ.
func spread(words []uint64) (least uint64, shift, width int) {
	var most, differing uint64
	least, first := math.MaxUint64, words[0]
	for _, word := range words {
		least, most, differing = min(least, word), max(most, word), differing|(word^first)
	}
	if differing == 0 {
		return least, 0, 0
	}
	shift = bits.TrailingZeros64(differing)
	return least, shift, bits.Len64(most-least) - shift
}

// radix sorts entries on their lowest keyBits key bits, highest digit first, into spare if intoSpare is set and else in place.
func (s *radixSort) radix(entries, spare []uint64, keyBits int, intoSpare bool) {
	if len(entries) <= fewEntries {
		if !intoSpare {
			spare = entries
		}
		insertionSort(spare, entries)
		return
	}
	if len(entries) > checkedRows && s.ctx.Err() != nil {
		if intoSpare {
			copy(spare, entries)
		}
		return
	}
	digit := keyBits
	if size := bits.Len(uint(len(entries))); keyBits > min(size+2, lastPassBits) {
		digit = min(size, digitBits)
	}
	keyBits -= digit
	base := len(s.counters)
	s.counters = append(s.counters, make([]uint32, 1<<digit)...)
	ends := s.counters[base:]
	largest := distribute(spare, entries, ends, uint(keyBits+s.rowBits))
	switch {
	case keyBits == 0:
		if !intoSpare {
			copy(entries, spare)
		}
	case largest <= fewEntries:
		if intoSpare {
			entries = spare
		}
		insertionSort(entries, spare)
	default:
		start := uint32(0)
		for _, end := range ends {
			if end > start {
				s.radix(spare[start:end], entries[start:end], keyBits, !intoSpare)
			}
			start = end
		}
	}
	s.counters = s.counters[:base]
}

// distribute copies src to dst in order of one digit. It leaves where each digit's entries end, and returns the most that one has.
func distribute(dst, src []uint64, ends []uint32, shift uint) (largest uint32) {
	mask, shift := uint64(len(ends)-1), shift&63
	for _, entry := range src {
		ends[entry>>shift&mask]++
	}
	total := uint32(0)
	for digit, count := range ends {
		ends[digit], total, largest = total, total+count, max(largest, count)
	}
	for _, entry := range src {
		end := &ends[entry>>shift&mask]
		dst[*end] = entry
		*end++
	}
	return largest
}

// insertionSort sorts src into dst, which may be the same.
func insertionSort(dst, src []uint64) {
	dst = dst[:len(src)]
	for i, entry := range src {
		for ; i > 0 && dst[i-1] > entry; i-- {
			dst[i] = dst[i-1]
		}
		dst[i] = entry
	}
}
