package expr

import (
	"slices"

	"github.com/aqebench/aqebench/engine/types"
)

// NullIntolerant reports whether the call e is NULL whenever one of its arguments is.
func NullIntolerant(e *Expr) bool {
	f := entryOf(e)
	return e.Kind == Call && f != nil && (f.nulls == nullIfAny || f.nulls == nullAtTimes)
}

// CanFail reports whether e, or anything inside it, can fail the query for some row.
func CanFail(e *Expr) bool { return e.Any(callCanFail) }

func callCanFail(e *Expr) bool {
	f := entryOf(e)
	switch {
	case f == nil || f.fails == failsNever || provenSafe(e):
		return false
	case e.Name == "element_at" && (!isValue(e.Args[1]) || e.Args[1].Value.Int == 0), e.Name == parseTime && e.Args[1].Kind != Literal:
		return true // not even a try_ form lets an index of 0 or a bad pattern pass
	}
	return e.Mode == ANSI || e.Mode == Legacy && (f.fails == failsAlways || failsInLegacy(e))
}

// failsInLegacy picks out the calls that have no lenient form, though others of their function do.
func failsInLegacy(e *Expr) bool {
	switch e.Name {
	case "round", "bround", "ceil", "floor":
		return e.Type.Kind == types.Decimal && roundingPlaces(e) < 0
	case "make_timestamp":
		return e.Args[len(e.Args)-1].Type == stringType // a zone
	}
	return isInterval(e.Type) || slices.ContainsFunc(Types(e.Args), isInterval)
}

// provenSafe reports whether the types or constants of a call rule out the faults that its function can have.
func provenSafe(e *Expr) bool {
	switch e.Name {
	case Cast:
		return castIsSafe(e.Args[0].Type, e.Type)
	case "+", "-", "*", "negative", "abs":
		return e.Type.IsFloating() || e.Type.Kind == types.Decimal && e.Type.Precision < types.MaxPrecision
	case "/", "%", "pmod", "div":
		divisor := e.Args[1]
		if divisor.Kind != Literal || divisor.Value.Int == 0 || divisor.Value.Int == -1 || e.Type.IsFloating() && divisor.Value.Float() == 0 {
			return false
		}
		return e.Name == "%" || e.Name == "pmod" || e.Type.IsFloating() || e.Args[0].Type.IsIntegral()
	case Like, "rlike", "date_format", "from_unixtime", "split", "regexp_count", "regexp_substr":
		return e.Args[1].Kind == Literal
	}
	return false
}

// Deterministic reports whether e gives the same value whenever its input row is the same.
func Deterministic(e *Expr) bool {
	return !e.Any(func(x *Expr) bool {
		f := entryOf(x)
		return f != nil && f.volatile
	})
}

// Foldable reports whether e has one value, which Evaluate can give.
func Foldable(e *Expr) bool {
	return !e.Any(func(x *Expr) bool { return x.Kind != Call && x.Kind != Literal }) && Deterministic(e)
}

// RefreshNullable returns e with its Nullable worked out again from that of its arguments.
func RefreshNullable(e *Expr) *Expr {
	if e.Kind == Alias {
		return e.WithNullable(e.Args[0].Nullable)
	}
	if f := entryOf(e); f != nil && e.Kind == Call {
		return e.WithNullable(f.nullable(e))
	}
	return e
}

func (f *function) nullable(e *Expr) bool {
	isNullable := func(arg *Expr) bool { return arg.Nullable }
	switch {
	case e.Is(Case):
		return slices.ContainsFunc(CaseResults(e), isNullable)
	case e.Is(Cast):
		return e.Args[0].Nullable || castMayGiveNull(e)
	case f.nulls == nullNever:
		return false
	case f.nulls == nullIfAll:
		return !slices.ContainsFunc(e.Args, func(arg *Expr) bool { return !arg.Nullable })
	case f.nulls == nullAtTimes || f.nulls == nullMaybe || e.Mode == Try:
		return true
	case e.Mode == Legacy && (f.fails == failsInANSI || f.fails == failsOrWraps && e.Type.Kind == types.Decimal):
		return true
	}
	return slices.ContainsFunc(e.Args, isNullable)
}

// CaseResults returns the THEN and ELSE parts of a CASE.
func CaseResults(e *Expr) []*Expr {
	var results []*Expr
	for i := 1; i < len(e.Args); i += 2 {
		results = append(results, e.Args[i])
	}
	return append(results, e.Args[len(e.Args)-1])
}
