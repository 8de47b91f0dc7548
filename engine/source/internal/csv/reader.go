package csv

import (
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
	// Spelling is nil for the plain one.
	Spelling *text.Spelling
	// Fix ends the message about a value that cannot be read.
	Fix string
}

// Reader is the window.Reader of a CSV file.
type Reader struct {
	window.Unencoded
	*records
	wanted  []Wanted
	zone    *time.Location
	padded  bool
	null    string
	plain   []byte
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
	return &Reader{records: source, wanted: wanted, zone: zone, padded: layout.padded, null: layout.null, buffers: make([]vector.Buffer, len(wanted))}, nil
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
	if r.null != "" {
		r.emptyNulls(fields)
	}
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
	if v.Type.IsWide() {
		out.AddHighs()
	}
	for i := 0; i < len(fields); i++ {
		if wanted.Spelling == nil {
			if i = r.parsePlain(v, fields, i); i == len(fields) {
				break
			}
		}
		written := r.value(fields[i])
		var value types.Value
		var ok bool
		if len(written) == 0 {
			out.AddNulls()[i] = true
		} else if value, ok = r.parse(&wanted, written); !ok {
			return nil, r.errorAt(fields[i].start, "%.60q in column %s is not a valid %v%s", written, wanted.Name, v.Type, wanted.Fix)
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

func (r *Reader) emptyNulls(fields []field) {
	for i, f := range fields {
		if string(r.value(f)) == r.null {
			fields[i].end = f.start
		}
	}
}

func (r *Reader) parse(wanted *Wanted, written []byte) (_ types.Value, ok bool) {
	if wanted.Spelling != nil {
		if r.plain, ok = wanted.Spelling.Plain(r.plain[:0], written); !ok {
			return types.Value{}, false
		}
		written = r.plain
	}
	return text.Parse(wanted.Type, written, r.zone)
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
