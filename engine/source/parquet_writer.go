package source

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	parquetfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
	"github.com/aqebench/aqebench/internal/tablefile"
)

const wideDecimalBytes = 16

// ParquetWriter writes one Snappy-compressed file.
type ParquetWriter struct {
	file  *tablefile.File
	group *vector.Batch

	// The levels of the column being written, and the rows of its innermost vector that hold values.
	definitions, repetitions []int16
	present                  []int32
}

// CreateParquet starts a file at path. It is valid only once Close has returned nil.
func CreateParquet(path string, fields []types.Field) (*ParquetWriter, error) {
	nodes, columnTypes := make(schema.FieldList, len(fields)), make([]types.Type, len(fields))
	for i, f := range fields {
		if slices.ContainsFunc(fields[:i], func(other types.Field) bool { return strings.EqualFold(f.Name, other.Name) }) {
			return nil, types.Errorf("COLUMN_ALREADY_EXISTS", "a file cannot have two columns called %s; rename one with AS", f.Name)
		}
		var err error
		if nodes[i], err = parquetNode(f.Name, f.Type); err != nil {
			return nil, fmt.Errorf("column %s: %w", f.Name, err)
		}
		columnTypes[i] = f.Type
	}
	file, err := tablefile.CreateFile(path, nodes, parquet.WithDictionaryPageSizeLimit(256<<10))
	if err != nil {
		return nil, err
	}
	return &ParquetWriter{file: file, group: vector.NewBatch(columnTypes)}, nil
}

func parquetNode(name string, t types.Type) (schema.Node, error) {
	var logical schema.LogicalType = schema.NoLogicalType{}
	physical, length := parquet.Types.Int32, -1
	if t.DefaultSize() == 8 {
		physical = parquet.Types.Int64
	}
	switch t.Kind {
	case types.Array:
		element, err := parquetNode("element", t.Elem())
		if err != nil {
			return nil, err
		}
		return schema.ListOfWithName(name, element, parquet.Repetitions.Optional, -1)
	case types.Null:
		logical = schema.NullLogicalType{}
	case types.Boolean:
		physical = parquet.Types.Boolean
	case types.TinyInt, types.SmallInt:
		logical = schema.NewIntLogicalType(int8(8*t.DefaultSize()), true)
	case types.Decimal:
		if logical = schema.NewDecimalLogicalType(int32(t.Precision), int32(t.Scale)); t.IsWide() {
			physical, length = parquet.Types.FixedLenByteArray, wideDecimalBytes
		}
	case types.Float:
		physical = parquet.Types.Float
	case types.Double:
		physical = parquet.Types.Double
	case types.String:
		logical, physical = schema.StringLogicalType{}, parquet.Types.ByteArray
	case types.Binary:
		physical = parquet.Types.ByteArray
	case types.Date:
		logical = schema.DateLogicalType{}
	case types.Timestamp, types.TimestampNTZ:
		logical = schema.NewTimestampLogicalType(t.Kind == types.Timestamp, schema.TimeUnitMicros)
	}
	return schema.NewPrimitiveNodeLogical(name, parquet.Repetitions.Optional, logical, physical, length, -1)
}

// Write copies b's rows to the file.
func (w *ParquetWriter) Write(b *vector.Batch) error {
	if err := w.group.Append(b); err != nil {
		return err
	}
	bytes := 0
	for _, column := range w.group.Columns {
		for v := column; v != nil; v = v.Elems {
			bytes += 8*v.Len() + len(v.Bytes)
		}
	}
	if !tablefile.IsFullGroup(w.group.Rows, bytes) {
		return nil
	}
	return w.flush()
}

// Close writes what is left, and returns once the file is on disk.
func (w *ParquetWriter) Close() error {
	_ = w.flush() // The file keeps its error.
	return w.file.Close()
}

func (w *ParquetWriter) flush() error {
	if w.group.Rows == 0 {
		return nil
	}
	defer w.group.Clear()
	return w.file.WriteGroup(func(i int, column parquetfile.ColumnChunkWriter) error {
		v := w.group.Columns[i]
		w.definitions, w.repetitions, w.present = w.definitions[:0], w.repetitions[:0], w.present[:0]
		for row := range v.Len() {
			w.addLevels(v, row, 0, 0)
		}
		for v.Elems != nil {
			v = v.Elems
		}
		return w.writeValues(column, v)
	})
}

// addLevels describes a row of a vector that is inside depth lists. Each list adds two definition levels: not NULL, and not empty.
func (w *ParquetWriter) addLevels(v *vector.Vector, row int, depth, repetition int16) {
	definition := 2 * depth
	switch {
	case v.IsNull(row) || v.Type.Kind == types.Null:
	case v.Type.Kind != types.Array:
		definition++
		w.present = append(w.present, int32(row))
	case v.Spans()[row].Len == 0:
		definition++
	default:
		span := v.Spans()[row]
		for i := range span.Len {
			w.addLevels(v.Elems, int(span.Start+i), depth+1, repetition)
			repetition = depth + 1
		}
		return
	}
	w.definitions, w.repetitions = append(w.definitions, definition), append(w.repetitions, repetition)
}

func (w *ParquetWriter) writeValues(column parquetfile.ColumnChunkWriter, v *vector.Vector) error {
	switch column := column.(type) {
	case *parquetfile.BooleanColumnChunkWriter:
		return writePresent(w, column.WriteBatch, func(row int) bool { return v.Slots[row] != 0 })
	case *parquetfile.Int32ColumnChunkWriter:
		return writePresent(w, column.WriteBatch, func(row int) int32 { return int32(v.Slots[row]) })
	case *parquetfile.Int64ColumnChunkWriter:
		return writePresent(w, column.WriteBatch, func(row int) int64 { return v.Slots[row] })
	case *parquetfile.Float32ColumnChunkWriter:
		return writePresent(w, column.WriteBatch, func(row int) float32 { return float32(v.Floats()[row]) })
	case *parquetfile.Float64ColumnChunkWriter:
		return writePresent(w, column.WriteBatch, func(row int) float64 { return v.Floats()[row] })
	case *parquetfile.ByteArrayColumnChunkWriter:
		return writePresent(w, column.WriteBatch, func(row int) parquet.ByteArray { return v.BytesAt(row) })
	case *parquetfile.FixedLenByteArrayColumnChunkWriter:
		bytes := make([]byte, 0, wideDecimalBytes*len(w.present))
		return writePresent(w, column.WriteBatch, func(row int) parquet.FixedLenByteArray {
			bytes = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(bytes, uint64(v.High(row))), uint64(v.Slots[row]))
			return bytes[len(bytes)-wideDecimalBytes:]
		})
	}
	panic(fmt.Sprintf("parquetNode chose a physical type that has the writer %T", column))
}

func writePresent[T any](w *ParquetWriter, write func([]T, []int16, []int16) (int64, error), value func(row int) T) error {
	values := make([]T, len(w.present))
	for i, row := range w.present {
		values[i] = value(int(row))
	}
	_, err := write(values, w.definitions, w.repetitions)
	return err
}
