package text

import (
	"time"

	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/types"
)

// Guess is the narrowest type that holds all the values seen, in Spark's order:
// int, bigint, decimal (whole numbers only), double; date, timestamp; boolean; and otherwise string.
// The zero Guess has seen nothing.
type Guess struct {
	kind   types.Kind
	digits int // of the longest whole number beyond 64 bits
}

// Add widens the guess to hold a value that is not NULL.
func (g *Guess) Add(b []byte) {
	if !g.holds(b) {
		g.Merge(guessOne(b))
	}
}

func (g *Guess) holds(b []byte) (ok bool) {
	switch g.kind {
	case types.Int, types.BigInt:
		n, ok := Int(b)
		return ok && (g.kind == types.BigInt || n == int64(int32(n)))
	case types.Double:
		_, ok = Float(b)
	case types.Date:
		_, ok = Date(b)
	case types.Timestamp:
		_, ok = Timestamp(b, time.UTC)
	case types.Boolean:
		_, ok = Bool(b)
	}
	return ok
}

// suits reports whether the values seen are of the sort that t holds.
func (g *Guess) suits(t types.Type) bool {
	if types.Of(g.kind).IsNumeric() {
		return t.IsNumeric() && (g.kind != types.Double || !t.IsIntegral())
	}
	return g.kind == types.Null || g.kind == t.Kind || g.kind != types.Boolean && (t.Kind == types.Timestamp || t.Kind == types.TimestampNTZ)
}

func guessOne(b []byte) Guess {
	if n, ok := Int(b); ok && n == int64(int32(n)) {
		return Guess{kind: types.Int}
	} else if ok {
		return Guess{kind: types.BigInt}
	}
	if _, ok := Float(b); ok {
		digits, _ := cutSign(b)
		if _, rest, _ := cutNumber(digits, 0, types.MaxPrecision); len(rest) == 0 {
			return Guess{kind: types.Decimal, digits: len(digits)}
		}
		return Guess{kind: types.Double}
	}
	if _, ok := Date(b); ok {
		return Guess{kind: types.Date}
	}
	if _, ok := Timestamp(b, time.UTC); ok {
		return Guess{kind: types.Timestamp}
	}
	if _, ok := Bool(b); ok {
		return Guess{kind: types.Boolean}
	}
	return Guess{kind: types.String}
}

// Merge widens the guess to hold what other has seen.
func (g *Guess) Merge(other Guess) {
	narrow, wide := min(g.kind, other.kind), max(g.kind, other.kind)
	bothNumbers := types.Of(narrow).IsNumeric() && types.Of(wide).IsNumeric()
	if narrow != types.Null && narrow != wide && !bothNumbers && narrow != types.Date {
		wide = types.String
	}
	*g = Guess{wide, max(g.digits, other.digits)}
}

// Type returns the guess. A column of no values is a string.
func (g *Guess) Type() types.Type {
	switch g.kind {
	case types.Null:
		return types.Of(types.String)
	case types.Decimal:
		return types.DecimalOf(max(g.digits, 20), 0)
	}
	return types.Of(g.kind)
}

// FolderType returns the guess for a key=value folder, in which Spark knows no booleans.
func (g *Guess) FolderType() types.Type {
	if g.kind == types.Boolean {
		return types.Of(types.String)
	}
	return g.Type()
}

// Parse reads a value of any type but an interval or an array.
func Parse(t types.Type, b []byte, zone *time.Location) (v types.Value, ok bool) {
	switch t.Kind {
	case types.Boolean:
		v.Int, ok = Bool(b)
	case types.TinyInt, types.SmallInt, types.Int, types.BigInt:
		unused := 64 - 8*t.DefaultSize()
		v.Int, ok = Int(b)
		ok = ok && v.Int<<unused>>unused == v.Int
	case types.Decimal:
		number, valid, fits := decimal.Parse(view(b), int(t.Scale), decimal.HalfUp)
		v.High, v.Int, ok = number.Hi, int64(number.Lo), valid && fits && number.Fits(int(t.Precision))
	case types.Float, types.Double:
		f, valid := Float(b)
		if t.Kind == types.Float {
			f = float64(float32(f))
		}
		v, ok = types.FloatValue(f), valid
	case types.Date:
		v.Int, ok = Date(b)
	case types.Timestamp:
		v.Int, ok = Timestamp(b, zone)
	case types.TimestampNTZ:
		v.Int, ok = Timestamp(b, time.UTC)
	case types.String, types.Binary:
		v.Str, ok = string(b), true
	}
	return v, ok
}
