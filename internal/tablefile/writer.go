// Package tablefile writes Snappy Parquet: files by row group, generated tables by row, and whole folders atomically.
// It imports nothing of the engine, so every data generator can use it.
package tablefile

import (
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// Kind is a column's SQL type.
type Kind int

// The kinds of column. Money is decimal(15,2), written in hundredths; Date is written in days since 1970.
const (
	Int Kind = iota
	Bigint
	Money
	Date
	String
)

// Column describes a column. Dictionary pays where a row group repeats each value many times.
type Column struct {
	Name       string
	Kind       Kind
	Dictionary bool
	Nullable   bool
}

func (c Column) node() (schema.Node, error) {
	repetition := parquet.Repetitions.Required
	if c.Nullable {
		repetition = parquet.Repetitions.Optional
	}
	var logical schema.LogicalType = schema.NoLogicalType{}
	physical := parquet.Types.Int64
	switch c.Kind {
	case Int:
		physical = parquet.Types.Int32
	case Money:
		logical = schema.NewDecimalLogicalType(15, 2)
	case Date:
		logical, physical = schema.DateLogicalType{}, parquet.Types.Int32
	case String:
		logical, physical = schema.StringLogicalType{}, parquet.Types.ByteArray
	case Bigint:
	}
	return schema.NewPrimitiveNodeLogical(c.Name, repetition, logical, physical, -1, -1)
}

// chunk holds one column of a row group: numbers, or the end of each string in text.
type chunk struct {
	values  []int64
	text    []byte
	present []int16
}

// Writer writes one Parquet file. Give it each value of a row in column order, then call EndRow.
// A full row group is encoded in the background while the next one fills.
type Writer struct {
	columns []Column
	file    *File

	filling, spare        []chunk
	next, rows, textBytes int
	// encoded holds the outcome of the last background encoding, which owns spare and the scratch slices until then.
	encoded chan error
	ints    []int32
	strings []parquet.ByteArray
}

// Create starts a file at path.
func Create(path string, columns []Column) (*Writer, error) {
	var options []parquet.WriterProperty
	fields := make(schema.FieldList, len(columns))
	for i, c := range columns {
		node, err := c.node()
		if err != nil {
			return nil, err
		}
		fields[i] = node
		options = append(options, parquet.WithDictionaryFor(c.Name, c.Dictionary))
	}
	f, err := CreateFile(path, fields, options...)
	if err != nil {
		return nil, err
	}
	w := &Writer{
		columns: columns, file: f, encoded: make(chan error, 1),
		filling: make([]chunk, len(columns)), spare: make([]chunk, len(columns)),
	}
	w.encoded <- nil
	return w, nil
}

// advance moves to the next column and returns the one just left.
func (w *Writer) advance(present int16) *chunk {
	c := &w.filling[w.next]
	if w.columns[w.next].Nullable {
		c.present = append(c.present, present)
	}
	w.next++
	return c
}

// Number gives the next column, of any kind but String, its value.
func (w *Writer) Number(value int64) {
	c := w.advance(1)
	c.values = append(c.values, value)
}

// Text gives the next column, a String, its value.
func Text[T string | []byte](w *Writer, value T) {
	c := w.advance(1)
	c.text = append(c.text, value...)
	c.values = append(c.values, int64(len(c.text)))
	w.textBytes += len(value)
}

// Null leaves the next column, which must be Nullable, without a value.
func (w *Writer) Null() { w.advance(0) }

// EndRow ends a row.
func (w *Writer) EndRow() error {
	w.next = 0
	if w.rows++; !IsFullGroup(w.rows, w.textBytes) {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	if err := <-w.encoded; err != nil || w.rows == 0 {
		w.encoded <- err
		return err
	}
	full := w.filling
	w.filling, w.spare, w.rows, w.textBytes = w.spare, full, 0, 0
	go func() { w.encoded <- w.encode(full) }()
	return nil
}

func (w *Writer) encode(chunks []chunk) error {
	return w.file.WriteGroup(func(i int, column file.ColumnChunkWriter) error {
		c := chunks[i]
		chunks[i] = chunk{c.values[:0], c.text[:0], c.present[:0]}
		return w.encodeChunk(column, c)
	})
}

func (w *Writer) encodeChunk(column file.ColumnChunkWriter, c chunk) (err error) {
	switch column := column.(type) {
	case *file.Int64ColumnChunkWriter:
		_, err = column.WriteBatch(c.values, c.present, nil)
	case *file.Int32ColumnChunkWriter:
		w.ints = w.ints[:0]
		for _, value := range c.values {
			w.ints = append(w.ints, int32(value))
		}
		_, err = column.WriteBatch(w.ints, c.present, nil)
	case *file.ByteArrayColumnChunkWriter:
		w.strings = w.strings[:0]
		start := int64(0)
		for _, end := range c.values {
			w.strings = append(w.strings, c.text[start:end:end])
			start = end
		}
		_, err = column.WriteBatch(w.strings, c.present, nil)
	}
	return err
}

// Close writes what is left, and returns once the file is on disk.
func (w *Writer) Close() error {
	_ = w.flush() // The file keeps its error.
	<-w.encoded
	return w.file.Close()
}
