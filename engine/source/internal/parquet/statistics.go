package parquet

import (
	"io"
	"math"

	"github.com/aqebench/aqebench/engine/source/internal/window"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// summarizer turns stored statistics into summaries. It is kept only to reuse its memory.
type summarizer struct {
	bytes  []byte
	spans  [2]int64
	bounds vector.Buffer
}

func (z *summarizer) summarize(f *Footer, c *Column, s *statistics, rows int64) window.Summary {
	if c == nil {
		return window.Summary{OnlyNulls: true}
	}
	if len(c.listsAt) > 0 {
		return window.Summary{}
	}
	summary := window.Summary{NoNulls: s.nulls == 0 || c.definedAt == 0, OnlyNulls: s.nulls == rows && c.definedAt > 0}
	if !hasUsableRange(f, c, s) {
		return summary
	}
	if c.physical == storedBoolean {
		summary.Min, summary.Max = types.BoolValue(s.min[0] != 0), types.BoolValue(s.max[0] != 0)
	} else {
		z.bytes = append(append(z.bytes[:0], s.min...), s.max...)
		z.spans = [2]int64{span(0, len(s.min)), span(len(s.min), len(s.max))}
		v, err := stored{z.bytes, z.spans[:], 2}.decode(c, nil, &z.bounds)
		if err != nil {
			return summary
		}
		summary.Min, summary.Max = v.Value(0), v.Value(1)
	}
	summary.HasRange = types.Compare(c.Type, summary.Min, summary.Max) <= 0
	if c.Type.IsFloating() {
		// Writers leave NaN out of the range, and in SQL it is the greatest value. Old ones let it spoil the range.
		summary.HasRange = summary.HasRange && !math.IsNaN(summary.Max.Float())
		if !s.noNaN {
			summary.Max = types.FloatValue(math.NaN())
		}
	}
	return summary
}

func hasUsableRange(f *Footer, c *Column, s *statistics) bool {
	isBytes := c.physical >= storedBytes
	switch {
	case s.min == nil || s.max == nil || c.physical == storedInt96:
		return false
	case s.signedOrder && (isBytes || c.unsigned):
		return false
	case isBytes && c.Type.Kind == types.Decimal && f.wrongDecimalOrder:
		return false
	}
	return c.width == 0 || len(s.min) == c.width && len(s.max) == c.width
}

// readColumnIndex returns the statistics of each of a chunk's data pages, or none if the file has no sound ones.
// A page of only NULLs has a count of allNull.
func readColumnIndex(file io.ReaderAt, f *Footer, c *chunk, pages []statistics) []statistics {
	pages = pages[:0]
	if c.indexSize <= 0 || c.indexSize > min(f.size, maxFooterBytes) {
		return pages
	}
	t := &thrift{data: make([]byte, c.indexSize), pending: thriftStruct}
	if readAt(file, t.data, c.indexAt) != nil {
		return pages
	}
	for id := range t.fields() {
		if id != 1 && id != 2 && id != 3 && id != 5 {
			continue
		}
		for i := range t.elements() {
			switch {
			case id == 1 && int64(i) < c.size:
				if pages = append(pages, noStatistics); t.bool() {
					pages[i].nulls = allNull
				}
			case i >= len(pages):
				t.fail()
			case id == 2:
				pages[i].min = t.bytes()
			case id == 3:
				pages[i].max = t.bytes()
			default:
				pages[i].nulls = max(pages[i].nulls, t.int())
			}
		}
	}
	if t.failed {
		return pages[:0]
	}
	return pages
}

const allNull = math.MaxInt64

// ChunkFacts is what a footer says about one column of one row group.
type ChunkFacts struct {
	window.Summary
	// Nulls and Distinct are negative if they are not known.
	Rows, Nulls, Distinct int64
	// ExactMin and ExactMax say that Min and Max are among the values.
	ExactMin, ExactMax bool
}

// Facts returns those of each row group. With a file, it counts a dictionary's entries where the footer has no distinct count.
func (f *Footer) Facts(c *Column, file io.ReaderAt) []ChunkFacts {
	const dictionariesToRead = 4
	var z summarizer
	facts := make([]ChunkFacts, len(f.groups))
	for g, group := range f.groups {
		chunk := f.chunk(g, c)
		s := &chunk.statistics
		facts[g] = ChunkFacts{Summary: z.summarize(f, c, s, group.rows), Rows: group.rows, Nulls: s.nulls, Distinct: s.distinct}
		if own := &facts[g]; own.HasRange {
			own.ExactMin, own.ExactMax = isExact(c, s, own.Min, s.minExact), isExact(c, s, own.Max, s.maxExact)
		}
		if facts[g].NoNulls {
			facts[g].Nulls = 0
		}
		if s.distinct <= 0 && file != nil && chunk.hasDictionary && g < dictionariesToRead {
			facts[g].Distinct = countDictionary(file, chunk)
		}
	}
	return facts
}

func isExact(c *Column, s *statistics, bound types.Value, declared bool) bool {
	switch {
	case c.Type.IsFloating(): // writers widen a zero to either sign
		return !s.loose && bound.Float() != 0 && !math.IsNaN(bound.Float())
	case c.physical >= storedBytes: // and may cut bytes short
		return declared
	}
	return !s.loose
}

// countDictionary returns -1 for a dictionary so large that its writer may have given up on it.
func countDictionary(file io.ReaderAt, c *chunk) int64 {
	const fullDictionary = 900 << 10
	pages := pageReader{file: file}
	defer pages.close()
	pages.start(c)
	if h, err := pages.nextHeader(); err == nil && h.kind == dictionaryPage && h.size < fullDictionary {
		return h.values
	}
	return -1
}
