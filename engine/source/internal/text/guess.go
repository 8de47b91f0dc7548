package text

import (
	"bytes"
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
	marks  marks
}

// marks are the ways in which the numbers seen set off their fractions.
type marks uint8

const (
	point marks = 1 << iota
	comma
	// sureComma is one that cannot be a mark of thousands.
	sureComma
)

// AddWithComma is Add where a number may have a decimal comma.
func (g *Guess) AddWithComma(b []byte) {
	if number, ok := WithPoint(b); !ok {
		g.marks |= point
	} else if at := bytes.IndexByte(b, ','); at >= 0 {
		if g.marks |= comma; len(b)-at != len(",000") {
			g.marks |= sureComma
		}
		b = number
	}
	g.Add(b)
}

// WithPoint returns a number with a point for its decimal comma. It fails if there is a point already.
func WithPoint(b []byte) ([]byte, bool) {
	return bytes.Replace(b, []byte(","), []byte("."), 1), !bytes.Contains(b, []byte("."))
}

// HasDecimalCommas reports whether the values are numbers that WithPoint must be applied to.
func (g *Guess) HasDecimalCommas() bool { return g.kind == types.Double && g.marks == comma|sureComma }

// IsString reports whether no further value can change the guess.
func (g *Guess) IsString() bool { return g.kind == types.String }

// IsEmpty reports whether no value has been seen.
func (g *Guess) IsEmpty() bool { return g.kind == types.Null }

// Add widens the guess to hold a value that is not NULL.
func (g *Guess) Add(b []byte) {
	fits := false
	switch g.kind {
	case types.Int, types.BigInt:
		n, ok := Int(b)
		fits = ok && (g.kind == types.BigInt || n == int64(int32(n)))
	case types.Double:
		_, fits = Float(b)
	case types.Date:
		_, fits = Date(b)
	case types.Timestamp:
		_, fits = Timestamp(b, time.UTC)
	case types.String:
		fits = true
	}
	if !fits {
		g.Merge(guessOne(b))
	}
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
	*g = Guess{wide, max(g.digits, other.digits), g.marks | other.marks}
}

// Type returns the guess. A column of no values is a string.
func (g *Guess) Type() types.Type {
	switch {
	case g.kind == types.Null, g.marks&comma != 0 && !g.HasDecimalCommas():
		return types.Of(types.String)
	case g.kind == types.Decimal:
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
