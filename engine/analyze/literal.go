package analyze

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

var typeNames = map[string]types.Kind{
	"void": types.Null, "boolean": types.Boolean,
	"tinyint": types.TinyInt, "byte": types.TinyInt, "smallint": types.SmallInt, "short": types.SmallInt,
	"int": types.Int, "integer": types.Int, "bigint": types.BigInt, "long": types.BigInt,
	"float": types.Float, "real": types.Float, "double": types.Double,
	"decimal": types.Decimal, "dec": types.Decimal, "numeric": types.Decimal,
	"string": types.String, "char": types.String, "character": types.String, "varchar": types.String, "binary": types.Binary,
	"date": types.Date, "timestamp": types.Timestamp, "timestamp_ltz": types.Timestamp, "timestamp_ntz": types.TimestampNTZ,
}

// Type returns the type that name spells.
func Type(name *sql.TypeName) (types.Type, error) {
	if elem, ok := strings.CutPrefix(name.Text, "array<"); ok {
		if strings.Count(elem, "<") >= math.MaxUint8 {
			return types.Type{}, name.TooDeep()
		}
		t, err := Type(&sql.TypeName{Pos: name.Pos, Text: strings.TrimSuffix(elem, ">")})
		return types.ArrayOf(t), err
	}
	if fields, ok := strings.CutPrefix(name.Text, "interval "); ok {
		from, to, _ := strings.Cut(fields, " to ")
		if t, ok := intervalType(from, to); ok {
			return t, nil
		}
	}
	base, parameters, sized := strings.Cut(strings.TrimSuffix(name.Text, ")"), "(")
	switch kind, known := typeNames[base]; {
	case !known, sized && kind != types.Decimal && !strings.Contains(base, "char"):
		return types.Type{}, name.Errorf("UNSUPPORTED_DATATYPE", "The type %s is not supported.", name.Text)
	case !sized && strings.Contains(base, "char"):
		return types.Type{}, name.Errorf("DATATYPE_MISSING_SIZE", "%s needs a length, as in %[1]s(10).", base)
	case kind != types.Decimal:
		return types.Of(kind), nil
	case !sized:
		return types.DecimalOf(10, 0), nil
	}
	var precision, scale int
	_, err := fmt.Sscanf(parameters+",0", "%d,%d", &precision, &scale)
	switch {
	case err != nil || precision < 1 || scale > precision:
		return types.Type{}, name.Errorf("UNSUPPORTED_DATATYPE", "%s needs a precision of at least 1 and at least its scale.", name.Text)
	case precision > types.MaxPrecision:
		return types.Type{}, tooPrecise(name.Pos, precision)
	}
	return types.DecimalOf(precision, scale), nil
}

func tooPrecise(pos sql.Pos, precision int) error {
	return pos.Errorf("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "A decimal has at most %d digits, not %d.", types.MaxPrecision, precision)
}

var numberBits = map[types.Kind]int{types.TinyInt: 8, types.SmallInt: 16, types.Int: 32, types.BigInt: 64, types.Float: 32, types.Double: 64}

func (a *analyzer) literal(l *sql.Literal) *expr.Expr {
	kind, known := typeNames[l.Type]
	t := types.Of(kind)
	var value types.Value
	var err error
	switch {
	case l.Type == "null":
		return expr.NewNull(t)
	case l.Type == "integer":
		return a.integerLiteral(l)
	case !known:
		return a.unsupported(l.Pos, "The type "+l.Type)
	case kind == types.Boolean:
		return expr.NewBool(l.Text == "true")
	case kind == types.Decimal:
		return a.decimalLiteral(l)
	case t.IsBytes():
		value.Str = l.Text
	case t.IsIntegral():
		value.Int, err = strconv.ParseInt(l.Text, 10, numberBits[kind])
	case t.IsFloating():
		var f float64
		f, err = strconv.ParseFloat(l.Text, numberBits[kind])
		value = types.FloatValue(f)
	default:
		value, err = expr.Evaluate(a.env, a.cast(l.Pos, expr.NewLiteral(types.Of(types.String), types.Value{Str: l.Text}), t))
		if err != nil || value.Null {
			return a.failf(l.Pos, "INVALID_TYPED_LITERAL", "'%s' is not a %v.", l.Text, t)
		}
	}
	if err != nil {
		return a.failf(l.Pos, "INVALID_NUMERIC_LITERAL_RANGE", "%s is outside the range of %v.", l.Text, t)
	}
	return expr.NewLiteral(t, value)
}

func (a *analyzer) integerLiteral(l *sql.Literal) *expr.Expr {
	switch n, err := strconv.ParseInt(l.Text, 10, 64); {
	case err != nil:
		return a.decimalLiteral(l)
	case n == int64(int32(n)):
		return expr.NewInteger(types.Int, n)
	default:
		return expr.NewInteger(types.BigInt, n)
	}
}

// decimalLiteral gives a number the narrowest decimal type that keeps all its digits.
func (a *analyzer) decimalLiteral(l *sql.Literal) *expr.Expr {
	text := strings.TrimPrefix(strings.ToLower(l.Text), "-")
	mantissa, power, _ := strings.Cut(text, "e")
	exponent, _ := strconv.ParseInt(power, 10, 16) // 0 if there is none, and far out of range if it is too long
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits, scale := whole+fraction, len(fraction)-int(exponent)
	if scale < 0 {
		digits, scale = digits+strings.Repeat("0", -scale), 0
	}
	precision := max(len(strings.TrimLeft(digits, "0")), scale, 1)
	if precision > types.MaxPrecision {
		return a.fail(l.Pos, tooPrecise(l.Pos, precision))
	}
	n, _, _ := decimal.Parse(l.Text, scale, decimal.HalfUp) // the lexer has checked it, and it fits
	return expr.NewLiteral(types.DecimalOf(precision, scale), types.Value{Int: int64(n.Lo), High: n.Hi})
}
