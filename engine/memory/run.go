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

// Write adds a batch. Readers get it back as one batch, without its dictionaries.
func (r *Run) Write(b *vector.Batch) error {
	if b.Rows == 0 {
		return nil
	}
	e := encoder{account: r.file.account}
	defer func() { Free(e.account, e.data) }()
	for _, column := range b.Columns {
		if err := e.column(column); err != nil {
			return err
		}
	}
	at, err := r.file.Append(e.data)
	r.frames = append(r.frames, frame{at, len(e.data), b.Rows})
	r.rows += int64(b.Rows)
	return err
}

// Reader reads the run from its start.
func (r *Run) Reader() vector.Reader {
	return &runReader{run: r, batch: vector.NewBatch(r.columns)}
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
	e.data = binary.LittleEndian.AppendUint64(Grow(e.account, e.data, 8+pad8(size)), uint64(size))
	start := len(e.data)
	e.data = e.data[:start+pad8(size)]
	return start
}

func pad8(n int) int { return (n + 7) &^ 7 }

type runReader struct {
	run        *Run
	next       int
	data, rest []byte
	batch      *vector.Batch
}

func (r *runReader) Next() (*vector.Batch, error) {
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

func (r *runReader) column(v *vector.Vector) {
	v.Slots, v.Nulls, v.Highs = View[int64](r.section()), View[bool](r.section()), View[int64](r.section())
	switch {
	case v.Type.IsBytes():
		v.Bytes = r.section()
	case v.Type.Kind == types.Array:
		r.column(v.Elems)
	}
}

func (r *runReader) section() []byte {
	size := int(binary.LittleEndian.Uint64(r.rest))
	content := r.rest[8 : 8+size : 8+size]
	r.rest = r.rest[8+pad8(size):]
	return content
}

func (r *runReader) Close() {
	Free(r.run.file.account, r.data)
	r.data = nil
}
