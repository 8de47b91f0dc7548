package csv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"github.com/aqebench/aqebench/engine/source/internal/recycle"
	"github.com/aqebench/aqebench/engine/types"
)

const (
	blockBytes     = 384 << 10
	maxRecordBytes = 64 << 20
	notUTF8        = "is not UTF-8 text; save the file as UTF-8"
)

// File is the bytes of a CSV file.
type File struct {
	io.ReaderAt
	Gzipped bool
}

// From returns the file's text from an offset on.
func (f File) From(offset int64) (io.Reader, error) {
	if !f.Gzipped {
		return io.NewSectionReader(f, offset, math.MaxInt64), nil
	}
	text, err := gzip.NewReader(io.NewSectionReader(f, 0, math.MaxInt64))
	if err == nil {
		_, err = io.CopyN(io.Discard, text, offset)
	}
	if errors.Is(err, io.EOF) {
		return bytes.NewReader(nil), nil
	}
	return text, err
}

// Range picks the records that start in the bytes [Start, End) of a file's text.
// Unless it is the WholeFile, no field of the file may hold a newline.
type Range struct{ Start, End int64 }

// WholeFile is the Range of all records.
var WholeFile = Range{0, math.MaxInt64}

// records reads a Range a block at a time. Every record that it gives has a field for each column.
type records struct {
	splitter
	file   File
	in     io.Reader
	span   Range
	width  int
	buffer []byte
	// offset is where buffer starts in the file's text.
	offset int64
	// midLine says that the buffer starts within a line of the Range before.
	midLine, atEnd, done bool
	fields               []field
	// header, if set, is a row to drop. repeatAt is where it was first dropped, or 0.
	header   []string
	repeatAt int64
	// suspect holds the bytes with which an empty row or the header may start.
	suspect [256]bool
}

func newRecords(file File, layout *Layout, span Range) (*records, error) {
	r := &records{splitter: splitter{dialect: layout.dialect}, file: file, span: span, width: len(layout.Names)}
	r.offset, r.midLine = max(layout.dataStart, span.Start-1), span.Start > layout.dataStart
	for c := range ' ' + 1 {
		r.suspect[c] = true
	}
	if layout.DropRepeats && layout.Header != nil {
		r.header, r.suspect[byteOrderMark[0]], r.suspect[(layout.Header[0] + " ")[0]] = layout.Header, true, true
	}
	var err error
	r.in, err = file.From(r.offset)
	return r, err
}

func (r *records) close() {
	r.splitter.close()
	recycle.Release(&r.buffer)
}

// nextBlock fills fields and returns the number of records, which is 0 at the end.
func (r *records) nextBlock() (int, error) {
	for r.fields = r.fields[:0]; len(r.fields) == 0; {
		if r.done || r.width == 0 {
			return 0, nil
		}
		if err := r.refill(); err != nil {
			return 0, err
		}
		if err := r.splitBlock(); err != nil {
			return 0, err
		}
	}
	return len(r.fields) / r.width, nil
}

// refill drops the records that have been split, and reads more.
func (r *records) refill() error {
	left := r.buffer[r.at:]
	r.offset, r.at = r.offset+int64(r.at), 0
	if len(left) >= maxRecordBytes {
		return r.errorAt(0, "the row is longer than %d MB; perhaps a quote is not closed", maxRecordBytes>>20)
	}
	const lineAllowance = 4 << 10
	size := max(2*len(left), int(min(blockBytes-lineAllowance, r.span.End-r.offset))+lineAllowance)
	var next []byte
	kept := copy(recycle.Resize(&next, size), left)
	recycle.Release(&r.buffer)
	r.buffer = next[:kept]
	for len(r.buffer) < size && !r.atEnd {
		n, err := r.in.Read(next[len(r.buffer):])
		r.buffer = next[:len(r.buffer)+n]
		if r.atEnd = errors.Is(err, io.EOF); r.atEnd {
			r.buffer = append(r.buffer, r.newline) // within the buffer's slack
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (r *records) splitBlock() error {
	if r.midLine {
		newline := bytes.IndexByte(r.buffer, r.newline)
		if r.midLine = newline < 0; r.midLine {
			newline = len(r.buffer) - 1
		}
		r.offset, r.buffer = r.offset+int64(newline+1), r.buffer[:copy(r.buffer, r.buffer[newline+1:])]
	}
	lines := r.buffer[:bytes.LastIndexByte(r.buffer, r.newline)+1]
	if !utf8.Valid(lines) {
		return r.errorAt(firstInvalid(lines), notUTF8)
	}
	r.reset(lines)
	for r.offset+int64(r.at) < r.span.End {
		start, before := r.at, len(r.fields)
		var result outcome
		switch r.fields, result = r.record(r.fields); {
		case result == textAfterQuote:
			return r.errorAt(start, `text follows a closing quote; within quotes, write a quote as ""`)
		case r.multiline && r.span != WholeFile:
			return r.errorAt(start, "a quoted field holds a line break, which none of the sampled rows did")
		case result == unfinished && r.atEnd && int(start) < len(lines):
			return r.errorAt(start, "a quote is not closed")
		case result == unfinished:
			r.done = r.atEnd
			return nil
		}
		record := r.fields[before:]
		if len(record) == r.width && record[0].end > record[0].start && !r.suspect[r.data[record[0].start]] {
			continue
		}
		if err := r.checkShape(record, start); err != nil {
			return err
		}
	}
	r.done = true
	return nil
}

// checkShape drops the last record if it is empty or repeats the header, and any empty fields past its last column.
func (r *records) checkShape(record []field, start int32) error {
	before := len(r.fields) - len(record)
	switch {
	case r.filled(record[:1]) == 0 && r.filled(record) == 0 && (r.width > 1 || r.data[start] != quote):
		r.fields = r.fields[:before]
	case r.repeatsHeader(record):
		r.fields, r.repeatAt = r.fields[:before], cmp.Or(r.repeatAt, r.offset+int64(start))
	case len(record) >= r.width && r.filled(record[r.width:]) == 0:
		r.fields = r.fields[:before+r.width]
	default:
		return r.errorAt(start, "the row has %d fields separated by %q, but the table has %d columns", len(record), r.separator, r.width)
	}
	return nil
}

func (r *records) repeatsHeader(record []field) bool {
	return r.header != nil && len(record) >= r.width && r.filled(record[r.width:]) == 0 &&
		slices.EqualFunc(record[:r.width], r.header, func(f field, name string) bool {
			return string(bytes.TrimPrefix(r.value(f), []byte(byteOrderMark))) == name
		})
}

// value returns a field without the spaces around it.
func (r *records) value(f field) []byte { return bytes.TrimSpace(r.data[f.start:f.end]) }

func firstInvalid(text []byte) (at int32) {
	for {
		c, size := utf8.DecodeRune(text[at:])
		if c == utf8.RuneError && size <= 1 {
			return at
		}
		at += int32(size)
	}
}

// errorAt names the line of a position in the buffer.
func (r *records) errorAt(position int32, format string, args ...any) error {
	return types.Errorf(Malformed, "line %d: %s", r.file.line(r.offset+int64(position), r.newline), fmt.Sprintf(format, args...))
}

// Line returns the number of the line that holds an offset, for which it reads the file up to there.
func (f File) Line(layout *Layout, offset int64) int { return f.line(offset, layout.newline) }

func (f File) line(offset int64, newline byte) int {
	text, err := f.From(0)
	text = io.LimitReader(text, offset)
	line, block := 1, make([]byte, 64<<10)
	for n := 0; err == nil; line += bytes.Count(block[:n], []byte{newline}) {
		n, err = text.Read(block)
	}
	return line
}

// Malformed is the condition of an error in a file's text.
const Malformed = "MALFORMED_CSV_RECORD"
