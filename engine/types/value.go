package types

import (
	"cmp"
	"math"
	"slices"
)

// Value is one SQL value, for literals and statistics. Rows travel in vectors instead.
// It does not know its type: fields that the type does not use are zero.
type Value struct {
	Null bool
	// Int holds a boolean (0 or 1), an integer, a date, a time, an interval, the bits of a float64,
	// or the low word of a decimal's unscaled value.
	Int int64
	// High is the high word of a decimal, of any precision.
	High  int64
	Str   string
	Elems []Value
}

// NullValue is NULL.
func NullValue() Value { return Value{Null: true} }

// BoolValue is a boolean.
func BoolValue(b bool) Value {
	if b {
		return Value{Int: 1}
	}
	return Value{}
}

// FloatValue is a float or a double.
func FloatValue(f float64) Value { return Value{Int: int64(math.Float64bits(f))} }

// DecimalValue is a decimal whose unscaled value fits 64 bits.
func DecimalValue(unscaled int64) Value { return Value{Int: unscaled, High: unscaled >> 63} }

// Float returns the value of a float or a double.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.Int)) }

// Same reports whether v and w are the same bit for bit. NULL is the same as NULL.
func (v Value) Same(w Value) bool {
	return v.Null == w.Null && v.Int == w.Int && v.High == w.High && v.Str == w.Str &&
		slices.EqualFunc(v.Elems, w.Elems, Value.Same)
}

// Compare orders two values of type t as Spark does: NULL first, NaN last, and -0.0 equal to 0.0.
func Compare(t Type, a, b Value) int {
	switch {
	case a.Null || b.Null:
		return cmp.Compare(BoolValue(b.Null).Int, BoolValue(a.Null).Int)
	case t.IsBytes():
		return cmp.Compare(a.Str, b.Str)
	case t.IsFloating():
		return cmp.Compare(-b.Float(), -a.Float()) // cmp puts NaN first
	case t.Kind == Decimal:
		return cmp.Or(cmp.Compare(a.High, b.High), cmp.Compare(uint64(a.Int), uint64(b.Int)))
	case t.Kind == Array:
		return slices.CompareFunc(a.Elems, b.Elems, func(x, y Value) int { return Compare(t.Elem(), x, y) })
	}
	return cmp.Compare(a.Int, b.Int)
}
