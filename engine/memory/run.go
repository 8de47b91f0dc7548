package memory

import (
	"encoding/binary"

	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Run is a sequence of batches on disk. Several runs may share a file.
// One goroutine writes it; once that is done, any number may read it.
type Run struct {
	file    *File
	columns []types.Type
	frames  []frame
	rows    int64
}

// frame is the place of one batch in a file.
type frame struct {
	at         int64
	size, rows int
}

// NewRun starts a run of batches that have the given columns.
func (f *File) NewRun(columns []types.Type) *Run { return &Run{file: f, columns: columns} }

// Rows returns the number of rows written.
func (r *Run) Rows() int64 { return r.rows }

// Len returns the number of batches written.
func (r *Run) Len() int { return len(r.frames) }

// Write adds a batch. Readers get it back as one batch, without its dictionaries.
func (r *Run) Write(b *vector.Batch) error {
	if b.Rows == 0 {
		return nil
	}
	return r.WriteParts(b, []int32{int32(b.Rows)})
}

// WriteParts adds b, in one write, as a batch for each of the rising row numbers in ends.
func (r *Run) WriteParts(b *vector.Batch, ends []int32) error {
	e := encoder{account: r.file.account}
	defer func() { Free(e.account, e.data) }()
	first, from := len(r.frames), 0
	for _, end := range ends {
		start := len(e.data)
		for _, column := range b.Columns {
			part := column.Slice(from, int(end))
			if err := e.column(&part); err != nil {
				return err
			}
		}
		r.frames = append(r.frames, frame{int64(start), len(e.data) - start, int(end) - from})
		from = int(end)
	}
	at, err := r.file.Append(e.data)
	for i := range r.frames[first:] {
		r.frames[first+i].at += at
	}
	r.rows += int64(from)
	return err
}

// Reader reads the run from its start.
func (r *Run) Reader() *RunReader {
	return &RunReader{run: r, batch: vector.NewBatch(r.columns)}
}

// encoder lays out each column as sections, each a length and that many bytes padded to a multiple of 8:
// slots, NULLs, high words, bytes, and then an array's elements in the same way.
type encoder struct {
	account *Account
	data    []byte
}

func (e *encoder) column(v *vector.Vector) error {
	if v.Type.Kind == types.Array {
		compact := vector.New(v.Type)
		if err := compact.Append(v); err != nil {
			return err
		}
		v = compact
	}
	slots := e.section(Bytes(v.Slots))
	e.section(Bytes(v.Nulls))
	e.section(Bytes(v.Highs))
	switch {
	case v.Type.IsBytes():
		e.strings(v, slots)
	case v.Type.Kind == types.Array:
		return e.column(v.Elems)
	}
	return nil
}

// strings writes only the bytes that v's rows use, and points the spans already written at them.
func (e *encoder) strings(v *vector.Vector, slots int) {
	total := 0
	for _, span := range v.Spans() {
		total += int(span.Len)
	}
	if total >= len(v.Bytes) {
		e.section(v.Bytes)
		return
	}
	start := e.reserve(total)
	spans, bytes, at := View[vector.Span](e.data[slots:])[:v.Len()], e.data[start:], 0
	for i := range spans {
		spans[i].Start = uint32(at)
		at += copy(bytes[at:], v.BytesAt(i))
	}
}

func (e *encoder) section(content []byte) int {
	start := e.reserve(len(content))
	copy(e.data[start:], content)
	return start
}

func (e *encoder) reserve(size int) int {
	e.data = binary.LittleEndian.AppendUint64(Grow(e.account, e.data, 8+Pad8(size)), uint64(size))
	start := len(e.data)
	e.data = e.data[:start+Pad8(size)]
	return start
}

// RunReader is a vector.Reader of a Run.
type RunReader struct {
	run        *Run
	next       int
	data, rest []byte
	batch      *vector.Batch
}

// SkipTo makes the run's batch number i the next.
func (r *RunReader) SkipTo(i int) { r.next = i }

// Next implements vector.Reader.
func (r *RunReader) Next() (*vector.Batch, error) {
	if r.next == len(r.run.frames) {
		r.Close()
		return nil, nil
	}
	frame := r.run.frames[r.next]
	r.next++
	r.data = Resize(r.run.file.account, r.data, frame.size)
	if err := r.run.file.Read(r.data, frame.at); err != nil {
		return nil, err
	}
	r.rest, r.batch.Rows = r.data, frame.rows
	for _, column := range r.batch.Columns {
		r.column(column)
	}
	return r.batch, nil
}

func (r *RunReader) column(v *vector.Vector) {
	v.Slots, v.Nulls, v.Highs = View[int64](r.section()), View[bool](r.section()), View[int64](r.section())
	switch {
	case v.Type.IsBytes():
		v.Bytes = r.section()
	case v.Type.Kind == types.Array:
		r.column(v.Elems)
	}
}

func (r *RunReader) section() []byte {
	size := int(binary.LittleEndian.Uint64(r.rest))
	content := r.rest[8 : 8+size : 8+size]
	r.rest = r.rest[8+Pad8(size):]
	return content
}

// Close implements vector.Reader.
func (r *RunReader) Close() {
	Free(r.run.file.account, r.data)
	r.data = nil
}
