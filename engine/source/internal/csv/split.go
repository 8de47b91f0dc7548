// Package csv reads delimited text a block at a time, and parses only the fields that are asked for.
package csv

import (
	"bytes"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/source/internal/recycle"
)

const quote = '"'

// dialect is how a file marks its fields.
type dialect struct {
	separator, newline byte
	// backslash says that a quote within quotes follows a backslash, as Spark writes it, instead of being doubled.
	backslash bool
}

// field is data[start:end], without its quotes.
type field struct{ start, end int32 }

// splitter cuts a block of whole lines into records.
type splitter struct {
	dialect
	data []byte
	// marks holds the position of every separator, newline and quote, of which next is the first not yet used.
	marks []int32
	next  int
	// at is where the next record starts.
	at int32
	// multiline is set once a newline has been met within quotes.
	multiline bool
	escaped   []int // fields of the current record
}

type outcome uint8

const (
	complete outcome = iota
	// unfinished means that the block ends first.
	unfinished
	textAfterQuote
)

func (s *splitter) reset(data []byte) {
	marks := recycle.Resize(&s.marks, len(data))
	s.data, s.next, s.at = data, 0, 0
	s.marks = marks[:simd.FindMarks(marks, data, s.separator, s.newline, quote)]
}

func (s *splitter) close() { recycle.Release(&s.marks) }

// record appends the next record's fields, if it is complete. It removes their escapes in place.
func (s *splitter) record(fields []field) ([]field, outcome) {
	data, marks, separator, start, before := s.data, s.marks, s.separator, s.at, len(fields)
	s.escaped = s.escaped[:0]
	for i := s.next; i < len(marks); i++ {
		mark := marks[i]
		f := field{start, mark}
		if data[mark] == separator {
			fields, start = append(fields, f), mark+1
			continue
		}
		if data[mark] == quote {
			if mark > start && !isBlank(data[start:mark]) { // as in 5" disk
				continue
			}
			closing := s.closingQuote(i, len(fields))
			if i = closing + 1; i >= len(marks) {
				break
			}
			f, mark = field{mark + 1, marks[closing]}, marks[i]
			if data[mark] == quote || mark > f.end+1 && !isBlank(data[f.end+1:mark]) {
				return fields[:before], textAfterQuote
			}
		} else if mark > start && data[mark-1] == '\r' {
			f.end--
		}
		if fields, start = append(fields, f), mark+1; data[mark] != separator {
			for _, position := range s.escaped {
				s.unescape(&fields[position])
			}
			s.next, s.at = i+1, start
			return fields, complete
		}
	}
	return fields[:before], unfinished
}

func isBlank(b []byte) bool { return len(bytes.TrimLeft(b, " \t\r")) == 0 }

// closingQuote returns the index in marks of the quote that closes the one at opening, or len(marks).
func (s *splitter) closingQuote(opening, position int) int {
	escaped, i := false, opening+1
	for ; i < len(s.marks); i++ {
		mark := s.marks[i]
		switch c := s.data[mark]; {
		case c != quote:
			s.multiline = s.multiline || c == s.newline
		case s.backslash && (mark-int32(len(bytes.TrimRight(s.data[:mark], `\`))))%2 == 1:
		case !s.backslash && s.data[mark+1] == quote: // the block ends with a newline
			escaped, i = true, i+1
		default:
			if escaped || s.backslash {
				s.escaped = append(s.escaped, position)
			}
			return i
		}
	}
	return len(s.marks)
}

func (s *splitter) unescape(f *field) {
	escape := byte(quote)
	if s.backslash {
		escape = '\\'
	}
	text, kept := s.data[f.start:f.end], 0
	for i := 0; i < len(text); i++ {
		if text[i] == escape && i+1 < len(text) && (text[i+1] == quote || text[i+1] == escape) {
			i++
		}
		text[kept] = text[i]
		kept++
	}
	f.end = f.start + int32(kept)
}

// filled counts a record's fields that hold more than spaces.
func (s *splitter) filled(record []field) int {
	count := 0
	for _, f := range record {
		if !isBlank(s.data[f.start:f.end]) {
			count++
		}
	}
	return count
}
