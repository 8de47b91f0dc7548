package expr

import (
	"bytes"
	"math"
	"strconv"

	"github.com/aqebench/aqebench/engine/internal/calendar"
	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// FormatValue returns a value as CAST(... AS STRING) does in ANSI mode, and NULL as "null".
func FormatValue(env Env, t types.Type, v types.Value) string {
	one := vector.New(t)
	one.AppendValue(v)
	return string(AppendText(nil, env, one, 0))
}

// AppendText appends a row of v as FormatValue gives it.
func AppendText(dst []byte, env Env, v *vector.Vector, row int) []byte {
	env.Mode = ANSI
	return appendText(dst, env, v, row)
}

func appendText(dst []byte, env Env, v *vector.Vector, row int) []byte {
	switch t, slot := v.Type, v.Slots[row]; {
	case v.IsNull(row):
		return append(dst, "null"...)
	case t.IsIntegral():
		return strconv.AppendInt(dst, slot, 10)
	case t.IsBytes():
		return append(dst, v.BytesAt(row)...)
	case t.Kind == types.Boolean:
		return strconv.AppendBool(dst, slot != 0)
	case t.Kind == types.Decimal:
		return appendDecimal(dst, v.Decimal(row), int(t.Scale), env.Mode)
	case t.IsFloating():
		return appendFloat(dst, v.Floats()[row], widthOf(t)+1)
	case t.Kind == types.Date:
		return calendar.AppendDate(dst, slot)
	case isDatetime(t):
		return calendar.AppendWall(dst, calendar.Wall(slot, env.zoneOf(t)))
	case isInterval(t):
		return appendInterval(dst, slot, t)
	}
	dst = append(dst, '[')
	span := v.Spans()[row]
	for i := range int(span.Len) {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = appendText(dst, env, v.Elems, int(span.Start)+i)
	}
	return append(dst, ']')
}

// appendDecimal writes, outside ANSI mode, a value under 0.000001 in scientific notation, as Java does.
func appendDecimal(dst []byte, n decimal.Int, scale int, mode Mode) []byte {
	if mode == Legacy && scale > 6 {
		if exponent := n.Digits() - 1 - scale; exponent < -6 {
			return strconv.AppendInt(append(decimal.Append(dst, n, n.Digits()-1), 'E'), int64(exponent), 10)
		}
	}
	return decimal.Append(dst, n, scale)
}

// appendFloat writes a float as Java does: plainly from 0.001 to under 10 million, and otherwise as in 1.5E10.
func appendFloat(dst []byte, f float64, size int) []byte {
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	}
	var space [32]byte
	if magnitude := math.Abs(f); f == 0 || magnitude >= 1e-3 && magnitude < 1e7 {
		return appendWithPoint(dst, strconv.AppendFloat(space[:0], f, 'f', -1, size))
	}
	text := strconv.AppendFloat(space[:0], f, 'E', -1, size)
	if !bytes.Contains(text, []byte(".")) { // Java takes the nearest two digits, as in 4.9E-324
		text = strconv.AppendFloat(space[:0], f, 'E', 1, size)
	}
	digits, exponent, _ := bytes.Cut(text, []byte("E"))
	if dst = append(append(dst, digits...), 'E'); exponent[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(exponent[1:], "0")...)
}

func appendWithPoint(dst, digits []byte) []byte {
	if dst = append(dst, digits...); bytes.IndexByte(digits, '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}
