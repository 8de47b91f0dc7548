package source

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

var kindOfArrow = map[arrow.Type]types.Kind{
	arrow.NULL: types.Null, arrow.BOOL: types.Boolean,
	arrow.INT8: types.TinyInt, arrow.INT16: types.SmallInt, arrow.INT32: types.Int, arrow.INT64: types.BigInt,
	arrow.UINT8: types.SmallInt, arrow.UINT16: types.Int, arrow.UINT32: types.BigInt,
	arrow.FLOAT32: types.Float, arrow.FLOAT64: types.Double,
	arrow.STRING: types.String, arrow.LARGE_STRING: types.String, arrow.STRING_VIEW: types.String,
	arrow.BINARY: types.Binary, arrow.LARGE_BINARY: types.Binary, arrow.BINARY_VIEW: types.Binary,
	arrow.FIXED_SIZE_BINARY: types.Binary, arrow.DATE32: types.Date, arrow.DATE64: types.Date,
}

// TypeOfArrow returns the SQL type for an Arrow type, and false if there is none here.
func TypeOfArrow(t arrow.DataType) (types.Type, bool) {
	switch t := t.(type) {
	case *arrow.Uint64Type:
		return types.DecimalOf(20, 0), true
	case *arrow.Decimal32Type, *arrow.Decimal64Type, *arrow.Decimal128Type:
		precision, scale := t.(arrow.DecimalType).GetPrecision(), t.(arrow.DecimalType).GetScale()
		return types.DecimalOf(int(precision), int(scale)), scale >= 0 && scale <= precision
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return types.Of(types.TimestampNTZ), true
		}
		return types.Of(types.Timestamp), true
	case *arrow.DurationType:
		return types.IntervalOf(types.Day, types.Second), true
	case *arrow.MonthIntervalType:
		return types.IntervalOf(types.Year, types.Month), true
	case *arrow.DictionaryType:
		return TypeOfArrow(t.ValueType)
	case arrow.ListLikeType:
		elem, ok := TypeOfArrow(t.Elem())
		return types.ArrayOf(elem), ok
	}
	kind, ok := kindOfArrow[t.ID()]
	return types.Of(kind), ok
}

// VectorOfArrow copies an array for whose type TypeOfArrow gave t.
func VectorOfArrow(t types.Type, a arrow.Array) (*vector.Vector, error) {
	if encoded, ok := a.(*array.Dictionary); ok {
		return decodeArrowDictionary(t, encoded)
	}
	v := vector.New(t)
	if a.Len() == 0 {
		return v, nil
	}
	v.Slots = make([]int64, a.Len())
	if a.NullN() > 0 {
		v.Nulls = make([]bool, a.Len())
		for i := range v.Nulls {
			v.Nulls[i] = t.Kind == types.Null || a.IsNull(i)
		}
	}
	var err error
	switch a := a.(type) {
	case interface{ Value(int) string }:
		err = copyArrowBytes(v, a.Value)
	case interface{ Value(int) []byte }:
		err = copyArrowBytes(v, a.Value)
	case array.ListLike:
		for i := range v.Slots {
			if start, end := a.ValueOffsets(i); !v.IsNull(i) {
				v.Spans()[i] = vector.Span{Start: uint32(start), Len: uint32(end - start)}
			}
		}
		v.Elems, err = VectorOfArrow(t.Elem(), a.ListValues())
	default:
		copyArrowNumbers(v, a)
	}
	return v, err
}

func copyArrowNumbers(v *vector.Vector, a arrow.Array) {
	switch a := a.(type) {
	case *array.Boolean:
		for i := range v.Slots {
			v.Slots[i] = types.BoolValue(a.Value(i)).Int
		}
	case *array.Int8:
		widen(v.Slots, a.Values())
	case *array.Int16:
		widen(v.Slots, a.Values())
	case *array.Uint8:
		widen(v.Slots, a.Values())
	case *array.Uint16:
		widen(v.Slots, a.Values())
	case *array.Uint32:
		widen(v.Slots, a.Values())
	case *array.Int32, *array.Date32, *array.MonthInterval, *array.Decimal32:
		widen(v.Slots, arrow.GetValues[int32](a.Data(), 1))
	case *array.Int64, *array.Float64, *array.Decimal64, *array.Uint64, *array.Date64, *array.Timestamp, *array.Duration:
		copy(v.Slots, arrow.GetValues[int64](a.Data(), 1))
		adjustArrowLongs(v, a.DataType())
	case *array.Float32:
		widen(v.Floats(), a.Values())
	case *array.Decimal128:
		highs, wide := make([]int64, v.Len()), false
		for i, value := range a.Values() {
			v.Slots[i], highs[i] = int64(value.LowBits()), value.HighBits()
			wide = wide || highs[i] != v.Slots[i]>>63
		}
		if wide && v.Type.IsWide() {
			v.Highs = highs
		}
	}
}

// adjustArrowLongs handles the 64-bit types whose bits do not mean what a slot's do.
func adjustArrowLongs(v *vector.Vector, t arrow.DataType) {
	const millisPerDay = 86_400_000
	switch t := t.(type) {
	case *arrow.Uint64Type:
		v.Highs = make([]int64, v.Len())
	case *arrow.Date64Type:
		vector.Rescale(v.Slots, 1, millisPerDay)
	case arrow.TemporalWithUnit:
		nanos := int64(t.TimeUnit().Multiplier())
		vector.Rescale(v.Slots, max(1, nanos/1000), max(1, 1000/nanos))
	}
}

func widen[To int64 | float64, From int8 | int16 | int32 | uint8 | uint16 | uint32 | float32](dst []To, src []From) {
	for i, value := range src {
		dst[i] = To(value)
	}
}

func copyArrowBytes[T string | []byte](v *vector.Vector, value func(int) T) error {
	spans := v.Spans()
	for i := range spans {
		if !v.IsNull(i) {
			bytes := value(i)
			spans[i] = vector.Span{Start: uint32(len(v.Bytes)), Len: uint32(len(bytes))}
			v.Bytes = append(v.Bytes, bytes...)
		}
	}
	if len(v.Bytes) > math.MaxUint32 {
		return types.Errorf("COLUMN_TOO_LARGE", "a %v column of one Arrow batch holds more than 4 GB; use smaller batches", v.Type)
	}
	return nil
}

func decodeArrowDictionary(t types.Type, a *array.Dictionary) (*vector.Vector, error) {
	entries, err := VectorOfArrow(t, a.Dictionary())
	if err != nil {
		return nil, err
	}
	null := int32(entries.Len())
	rows := slices.Repeat([]int32{null}, a.Len())
	for i := range rows {
		if a.IsValid(i) {
			rows[i] = int32(a.GetValueIndex(i))
		}
	}
	if slices.Contains(rows, null) {
		entries.AppendValue(types.NullValue())
	}
	return new(vector.Buffer).Take(entries, rows), nil
}
