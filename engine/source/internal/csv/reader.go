package csv

import (
	"bytes"
	"time"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/source/internal/text"
	"github.com/aqebench/aqebench/engine/source/internal/window"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Wanted is a column to read.
type Wanted struct {
	types.Field
	// Position counts the file's columns from 0. A column that the file lacks has -1, and is all NULL.
	Position int
	// DecimalComma says that the column's numbers are written as 12,50.
	DecimalComma bool
}

// Reader is the window.Reader of a CSV file.
type Reader struct {
	window.Unencoded
	*records
	wanted  []Wanted
	zone    *time.Location
	padded  bool
	buffers []vector.Buffer
	// The window is the records [first, first+size) of the count in the block.
	first, size, count int
	chosen             []field
}

// NewReader returns a reader that does not close file. Timestamps without an offset are in zone.
func NewReader(file File, layout *Layout, span Range, wanted []Wanted, zone *time.Location) (*Reader, error) {
	source, err := newRecords(file, layout, span)
	if err != nil {
		return nil, err
	}
	return &Reader{records: source, wanted: wanted, zone: zone, padded: layout.padded, buffers: make([]vector.Buffer, len(wanted))}, nil
}

// Advance implements window.Reader.
func (r *Reader) Advance(most int) (_ int, err error) {
	if r.first += r.size; r.first == r.count {
		r.first = 0
		r.count, err = r.nextBlock()
	}
	r.size = min(most, r.count-r.first)
	return r.size, err
}

// Close implements window.Reader.
func (r *Reader) Close() { r.close() }

// Read implements window.Reader.
func (r *Reader) Read(column int, selection []int32) (*vector.Vector, error) {
	wanted, out := r.wanted[column], &r.buffers[column]
	fields := r.choose(wanted.Position, selection)
	v := out.Reset(wanted.Type, len(fields))
	if v.Type.IsBytes() {
		v.Bytes = r.data
		if r.padded && wanted.Position > 0 {
			r.dropPadding(fields)
		}
		spans, empty := v.Spans(), 0
		for i, f := range fields {
			spans[i] = vector.Span{Start: uint32(f.start), Len: uint32(f.end - f.start)}
			empty |= simd.Count(f.end == f.start)
		}
		if empty != 0 {
			nulls := out.AddNulls()
			for i, f := range fields {
				nulls[i] = f.end == f.start
			}
		}
		return v, nil
	}
	if wanted.DecimalComma {
		return v, r.parseWithCommas(wanted, fields, out)
	}
	if v.Type.IsWide() {
		out.AddHighs()
	}
	for i := r.parsePlain(v, fields, 0); i < len(fields); i = r.parsePlain(v, fields, i+1) {
		spelling := bytes.TrimSpace(r.data[fields[i].start:fields[i].end])
		var value types.Value
		var ok bool
		if len(spelling) == 0 {
			out.AddNulls()[i] = true
		} else if value, ok = text.Parse(v.Type, spelling, r.zone); !ok {
			return nil, r.errorAt(fields[i].start, "%.60q in column %s is not a valid %v", spelling, wanted.Name, v.Type)
		}
		if v.Slots[i] = value.Int; v.Highs != nil {
			v.Highs[i] = value.High
		}
	}
	return v, nil
}

func (r *Reader) dropPadding(fields []field) {
	for i, f := range fields {
		if f.end > f.start && r.data[f.start] == ' ' && r.data[f.start-1] == r.separator {
			fields[i].start++
		}
	}
}

func (r *Reader) parseWithCommas(wanted Wanted, fields []field, out *vector.Buffer) error {
	for i, f := range fields {
		spelling := bytes.TrimSpace(r.data[f.start:f.end])
		number, pointless := text.WithPoint(spelling)
		value, ok := text.Float(number)
		if out.Floats()[i] = value; len(spelling) == 0 {
			out.AddNulls()[i] = true
		} else if !ok || !pointless {
			return r.errorAt(f.start, "%.60q in column %s is not a number with a decimal comma", spelling, wanted.Name)
		}
	}
	return nil
}

// choose returns one column's fields of the selected rows.
func (r *Reader) choose(position int, selection []int32) []field {
	if r.chosen = vector.Resize(r.chosen, r.size); selection != nil {
		r.chosen = r.chosen[:len(selection)]
	}
	if position < 0 {
		clear(r.chosen)
		return r.chosen
	}
	column, width := r.fields[r.first*r.width+position:], r.width
	for i := range r.chosen {
		row := i
		if selection != nil {
			row = int(selection[i])
		}
		r.chosen[i] = column[row*width]
	}
	return r.chosen
}

// parsePlain fills v from row i on, for the most common types, and returns the first row that it has to leave.
func (r *Reader) parsePlain(v *vector.Vector, fields []field, i int) int {
	data, slots, ok := r.data, v.Slots[:len(fields)], false
	switch v.Type.Kind {
	case types.Int, types.BigInt:
		for narrow := v.Type.Kind == types.Int; i < len(fields); i++ {
			if slots[i], ok = text.Int(data[fields[i].start:fields[i].end]); !ok || narrow && slots[i] != int64(int32(slots[i])) {
				break
			}
		}
	case types.Double:
		for floats := v.Floats(); i < len(fields); i++ {
			if floats[i], ok = text.Float(data[fields[i].start:fields[i].end]); !ok {
				break
			}
		}
	case types.Date:
		for ; i < len(fields); i++ {
			if slots[i], ok = text.Date(data[fields[i].start:fields[i].end]); !ok {
				break
			}
		}
	}
	return i
}

// Survey is what some records say about a file.
type Survey struct {
	Guesses     []text.Guess
	Rows, Bytes int64
	// Multiline says that a field holds a newline.
	Multiline bool
}

// Add looks at the records of a Range, or at those in about its first limit bytes.
func (s *Survey) Add(file File, layout *Layout, span Range, limit int64) (whole bool, err error) {
	r, err := newRecords(file, layout, span)
	if err != nil {
		return false, err
	}
	defer r.close()
	if s.Guesses == nil {
		s.Guesses = make([]text.Guess, r.width)
	}
	start, read := r.offset, int64(0)
	for rows := 1; rows > 0 && read < limit; read = r.offset + int64(r.at) - start {
		if rows, err = r.nextBlock(); err != nil {
			return false, err
		}
		for column := range s.Guesses {
			guess := &s.Guesses[column]
			for i := column; i < len(r.fields) && !guess.IsString(); i += r.width {
				if value := bytes.TrimSpace(r.data[r.fields[i].start:r.fields[i].end]); len(value) > 0 && layout.separator == ';' {
					// Spreadsheets separate by semicolons where the comma is the decimal mark.
					guess.AddWithComma(value)
				} else if len(value) > 0 {
					guess.Add(value)
				}
			}
		}
		s.Rows += int64(rows)
	}
	s.Bytes, s.Multiline = s.Bytes+read, s.Multiline || r.multiline
	return r.done, nil
}
