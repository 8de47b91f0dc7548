package expr

import "github.com/aqebench/aqebench/engine/types"

// CommonType returns the type that holds values of both a and b, as UNION, VALUES, CASE and IN need.
func CommonType(env Env, a, b types.Type) (types.Type, bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b || a.Kind == types.Null:
		return b, true
	case a.IsNumeric() && b.IsNumeric():
		return commonNumeric(env, a, b), true
	case a.Kind == types.String:
		return commonWithString(env, b)
	case b.Kind == types.String:
		return commonWithString(env, a)
	case isDatetime(a) && isDatetime(b):
		if a.Kind == types.Timestamp {
			return a, true
		}
		return b, true
	case a.Kind == b.Kind && isInterval(a):
		return types.IntervalOf(min(a.From, b.From), max(a.To, b.To)), true
	case a.Kind == types.Array:
		elem, ok := CommonType(env, a.Elem(), b.Elem())
		return types.ArrayOf(elem), ok
	}
	return types.Type{}, false
}

// MixesStrings reports whether a list has both strings and values of another type. Where types may widen
// but not convert, as in VALUES and greatest, that is a fault. Arrays count as their elements.
func MixesStrings(list []*Expr) bool {
	var strings, others bool
	for _, e := range list {
		t := e.Type
		for t.Kind == types.Array {
			t = t.Elem()
		}
		strings, others = strings || t.Kind == types.String, others || t.Kind != types.String && t.Kind != types.Null
	}
	return strings && others
}

// commonNumeric takes the narrower kind first.
func commonNumeric(env Env, a, b types.Type) types.Type {
	switch {
	case b.Kind == types.Decimal:
		a = asDecimal(a)
		whole, scale := int(max(a.Precision-a.Scale, b.Precision-b.Scale)), int(max(a.Scale, b.Scale))
		return types.DecimalOf(whole+scale, min(scale, types.MaxPrecision-whole))
	case b.Kind == types.Float && (a.Kind == types.Decimal || env.Mode != Legacy):
		return doubleType
	}
	return b
}

func commonWithString(env Env, t types.Type) (types.Type, bool) {
	switch {
	case t.Kind == types.Array:
		return t, false
	case env.Mode == Legacy:
		return stringType, t.Kind != types.Boolean && t.Kind != types.Binary
	case t.IsIntegral():
		return bigintType, true
	case t.IsNumeric():
		return doubleType, true
	}
	return t, !isInterval(t)
}

// asDecimal returns the decimal type that Spark uses for a numeric type.
func asDecimal(t types.Type) types.Type {
	switch t.Kind {
	case types.TinyInt:
		return types.DecimalOf(3, 0)
	case types.SmallInt:
		return types.DecimalOf(5, 0)
	case types.Int:
		return types.DecimalOf(10, 0)
	case types.BigInt:
		return types.DecimalOf(20, 0)
	case types.Float:
		return types.DecimalOf(14, 7)
	case types.Double:
		return types.DecimalOf(30, 15)
	}
	return t
}

// implicitCast returns the type of a parameter's class to which an argument of type from is cast without being asked.
func implicitCast(from types.Type, class string) (types.Type, bool) {
	to := classType(class)
	switch {
	case from.Kind == types.Null:
		return to, true
	case from.Kind == types.Array || to.Kind == types.Array || class == integralClass || isInterval(to):
		return to, false
	case from.IsNumeric() && to.Kind == types.Decimal:
		return asDecimal(from), true
	}
	return to, from.Kind == types.String || to.Kind == types.String ||
		from.IsNumeric() && to.IsNumeric() || isDatetime(from) && isDatetime(to)
}

func isDatetime(t types.Type) bool { return t.Kind >= types.Date && t.Kind <= types.TimestampNTZ }

func isInterval(t types.Type) bool {
	return t.Kind == types.YearMonthInterval || t.Kind == types.DayTimeInterval
}
