package source

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// ArrowSchema returns the schema of the batches that ToArrow makes.
func ArrowSchema(fields []types.Field) *arrow.Schema {
	converted := make([]arrow.Field, len(fields))
	for i, f := range fields {
		converted[i] = arrow.Field{Name: f.Name, Type: arrowType(f.Type), Nullable: f.Nullable}
	}
	return arrow.NewSchema(converted, nil)
}

func arrowType(t types.Type) arrow.DataType {
	switch t.Kind {
	case types.Boolean:
		return arrow.FixedWidthTypes.Boolean
	case types.TinyInt:
		return arrow.PrimitiveTypes.Int8
	case types.SmallInt:
		return arrow.PrimitiveTypes.Int16
	case types.Int:
		return arrow.PrimitiveTypes.Int32
	case types.BigInt:
		return arrow.PrimitiveTypes.Int64
	case types.Decimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case types.Float:
		return arrow.PrimitiveTypes.Float32
	case types.Double:
		return arrow.PrimitiveTypes.Float64
	case types.String:
		return arrow.BinaryTypes.String
	case types.Binary:
		return arrow.BinaryTypes.Binary
	case types.Date:
		return arrow.FixedWidthTypes.Date32
	case types.Timestamp:
		return arrow.FixedWidthTypes.Timestamp_us
	case types.TimestampNTZ:
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	case types.YearMonthInterval:
		return arrow.FixedWidthTypes.MonthInterval
	case types.DayTimeInterval:
		return arrow.FixedWidthTypes.Duration_us
	case types.Array:
		return arrow.ListOf(arrowType(t.Elem()))
	}
	return arrow.Null
}

// ToArrow converts a batch that will not change, sharing its memory where the layouts agree. Releasing the result is optional.
// Arrow's offsets limit a string column to 2 GB a batch.
func ToArrow(fields []types.Field, b *vector.Batch) arrow.RecordBatch {
	columns := make([]arrow.Array, len(fields))
	for i, f := range fields {
		columns[i] = array.MakeFromData(arrowData(f.Type, b.Columns[i]))
	}
	return array.NewRecordBatch(ArrowSchema(fields), columns, int64(b.Rows))
}

func arrowData(t types.Type, v *vector.Vector) arrow.ArrayData {
	if t.Kind == types.Null {
		return array.NewNull(v.Len()).Data()
	}
	buffers := []*memory.Buffer{nil, nil}
	if v.Nulls != nil {
		buffers[0] = bitmapOf(v.Nulls, false)
	}
	var children []arrow.ArrayData
	switch t.Kind {
	case types.Boolean:
		buffers[1] = bitmapOf(v.Slots, 1)
	case types.TinyInt:
		buffers[1] = narrowed[int8](v.Slots)
	case types.SmallInt:
		buffers[1] = narrowed[int16](v.Slots)
	case types.Int, types.Date, types.YearMonthInterval:
		buffers[1] = narrowed[int32](v.Slots)
	case types.Float:
		buffers[1] = narrowed[float32](v.Floats())
	case types.Decimal:
		buffers[1] = decimalsOf(v)
	case types.String, types.Binary:
		offsets := offsetsOf(v)
		buffers = append(buffers[:1], bufferOf(offsets), bufferOf(bytesInOrder(v, offsets)))
	case types.Array:
		buffers[1] = bufferOf(offsetsOf(v))
		children = []arrow.ArrayData{arrowData(t.Elem(), elementsInOrder(v))}
	default:
		buffers[1] = bufferOf(v.Slots)
	}
	nulls := 0
	for _, null := range v.Nulls {
		if null {
			nulls++
		}
	}
	return array.NewData(arrowType(t), v.Len(), buffers, children, nulls, 0)
}

func bufferOf[T arrow.FixedWidthType](values []T) *memory.Buffer {
	return memory.NewBufferBytes(arrow.GetBytes(values))
}

func bitmapOf[T comparable](values []T, set T) *memory.Buffer {
	bitmap := make([]byte, (len(values)+7)/8)
	for i, value := range values {
		if value == set {
			bitmap[i/8] |= 1 << (i % 8)
		}
	}
	return bufferOf(bitmap)
}

func narrowed[To int8 | int16 | int32 | float32, From int64 | float64](values []From) *memory.Buffer {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return bufferOf(converted)
}

func decimalsOf(v *vector.Vector) *memory.Buffer {
	decimals := make([]decimal128.Num, v.Len())
	for i, low := range v.Slots {
		if !v.IsNull(i) {
			decimals[i] = decimal128.New(v.High(i), uint64(low))
		}
	}
	return bufferOf(decimals)
}

func offsetsOf(v *vector.Vector) []int32 {
	offsets := make([]int32, v.Len()+1)
	for i, span := range v.Spans() {
		offsets[i+1] = offsets[i]
		if !v.IsNull(i) {
			offsets[i+1] += int32(span.Len)
		}
	}
	return offsets
}

func bytesInOrder(v *vector.Vector, offsets []int32) []byte {
	inOrder := true
	for i, span := range v.Spans() {
		inOrder = inOrder && span.Start == uint32(offsets[i])
	}
	if inOrder {
		return v.Bytes[:offsets[v.Len()]]
	}
	bytes := make([]byte, offsets[v.Len()])
	for i, span := range v.Spans() {
		copy(bytes[offsets[i]:offsets[i+1]], v.Bytes[span.Start:])
	}
	return bytes
}

func elementsInOrder(arrays *vector.Vector) *vector.Vector {
	var rows []int32
	for i, span := range arrays.Spans() {
		for j := uint32(0); j < span.Len && !arrays.IsNull(i); j++ {
			rows = append(rows, int32(span.Start+j))
		}
	}
	if len(rows) == 0 {
		return vector.New(arrays.Type.Elem())
	}
	return new(vector.Buffer).Take(arrays.Elems, rows)
}
