// Package types defines SQL types, single values and the errors that carry Spark's condition names.
package types

import "fmt"

// Kind is a family of SQL types.
type Kind uint8

// The kinds. The numeric ones stand in the order in which they widen.
const (
	Null Kind = iota
	Boolean
	TinyInt
	SmallInt
	Int
	BigInt
	Decimal
	Float
	Double
	String
	Binary
	Date              // days since 1970-01-01
	Timestamp         // microseconds since 1970-01-01 UTC
	TimestampNTZ      // the same count, read as a wall clock
	YearMonthInterval // months
	DayTimeInterval   // microseconds
	Array
)

// Decimal precisions.
const (
	MaxPrecision     = 38
	MaxLongPrecision = 18 // the most that always fits 64 bits
)

// Unit is a field of an interval type.
type Unit uint8

// The units, largest first.
const (
	Year Unit = iota
	Month
	Day
	Hour
	Minute
	Second
)

func (u Unit) String() string {
	return [...]string{"year", "month", "day", "hour", "minute", "second"}[u]
}

// Type is a SQL type. Types compare with ==.
type Type struct {
	Kind             Kind
	Precision, Scale int8 // of a decimal
	From, To         Unit // of an interval
	// An array keeps its innermost element's parameters in the fields above.
	innermost Kind
	depth     uint8
}

// Of returns the type of a kind that has no parameters.
func Of(kind Kind) Type { return Type{Kind: kind} }

// DecimalOf returns decimal(precision, scale), each capped at MaxPrecision.
func DecimalOf(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: int8(min(precision, MaxPrecision)), Scale: int8(min(scale, MaxPrecision))}
}

// IntervalOf returns the interval type that spans the units from and to.
func IntervalOf(from, to Unit) Type {
	if from <= Month {
		return Type{Kind: YearMonthInterval, From: from, To: to}
	}
	return Type{Kind: DayTimeInterval, From: from, To: to}
}

// ArrayOf returns array<elem>.
func ArrayOf(elem Type) Type {
	if elem.Kind != Array {
		elem.innermost, elem.Kind = elem.Kind, Array
	}
	elem.depth++
	return elem
}

// Elem returns an array's element type.
func (t Type) Elem() Type {
	if t.depth--; t.depth == 0 {
		t.Kind, t.innermost = t.innermost, Null
	}
	return t
}

// IsIntegral reports whether t is one of the four integer types.
func (t Type) IsIntegral() bool { return t.Kind >= TinyInt && t.Kind <= BigInt }

// IsFloating reports whether t is float or double.
func (t Type) IsFloating() bool { return t.Kind == Float || t.Kind == Double }

// IsNumeric reports whether t is an integer, decimal or floating-point type.
func (t Type) IsNumeric() bool { return t.Kind >= TinyInt && t.Kind <= Double }

// IsBytes reports whether t is string or binary.
func (t Type) IsBytes() bool { return t.Kind == String || t.Kind == Binary }

// IsWide reports whether t is a decimal whose values may need more than 64 bits.
func (t Type) IsWide() bool { return t.Kind == Decimal && t.Precision > MaxLongPrecision }

// DefaultSize is the width in bytes that Spark's planner assumes for a value of t.
func (t Type) DefaultSize() int64 {
	switch t.Kind {
	case Null, Boolean, TinyInt:
		return 1
	case SmallInt:
		return 2
	case Int, Float, Date, YearMonthInterval:
		return 4
	case String:
		return 20
	case Binary:
		return 100
	case Array:
		return t.Elem().DefaultSize()
	}
	if t.IsWide() {
		return 16
	}
	return 8
}

var kindNames = [...]string{
	Null: "void", Boolean: "boolean", TinyInt: "tinyint", SmallInt: "smallint", Int: "int", BigInt: "bigint",
	Float: "float", Double: "double", String: "string", Binary: "binary",
	Date: "date", Timestamp: "timestamp", TimestampNTZ: "timestamp_ntz",
}

// String returns Spark's name for t.
func (t Type) String() string {
	switch t.Kind {
	case Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case Array:
		return fmt.Sprintf("array<%v>", t.Elem())
	case YearMonthInterval, DayTimeInterval:
		if t.From == t.To {
			return fmt.Sprintf("interval %v", t.From)
		}
		return fmt.Sprintf("interval %v to %v", t.From, t.To)
	}
	return kindNames[t.Kind]
}

// Field is a table's column.
type Field struct {
	Name     string
	Type     Type
	Nullable bool
}
