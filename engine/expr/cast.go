package expr

import "github.com/aqebench/aqebench/engine/types"

// CastTo returns e converted to type t, or e itself if it has that type. With env.Mode set to Try it is TRY_CAST.
func CastTo(env Env, e *Expr, t types.Type) (*Expr, error) {
	r := resolver{Env: env}
	return r.finish(r.cast(e, t))
}

func (r *resolver) cast(e *Expr, to types.Type) *Expr {
	if e.Type == to {
		return e
	}
	if !canCast(e.Type, to, r.Mode) {
		if canCast(e.Type, to, Legacy) && r.Mode == ANSI {
			subclass := "CAST_WITH_CONF_SUGGESTION"
			if e.Type.Kind == types.Date && to.IsNumeric() {
				subclass = "CAST_WITH_FUNC_SUGGESTION"
			}
			return r.refuse("DATATYPE_MISMATCH."+subclass, "cannot cast %v to %v while spark.sql.ansi.enabled is true", e.Type, to)
		}
		return r.refuse("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", "cannot cast %v to %v", e.Type, to)
	}
	cast := &Expr{Kind: Call, Name: Cast, Type: to, Args: []*Expr{e}, Mode: r.Mode}
	cast.Nullable = e.Nullable || castMayGiveNull(cast)
	return cast
}

func canCast(from, to types.Type, mode Mode) bool {
	numberOrBool := func(t types.Type) bool { return t.IsNumeric() || t.Kind == types.Boolean }
	exact := func(t types.Type) bool { return t.IsIntegral() || t.Kind == types.Decimal }
	switch {
	case from.Kind == types.Null || to.Kind == types.String:
		return true
	case from.Kind == types.Array || to.Kind == types.Array:
		return from.Kind == to.Kind && canCast(from.Elem(), to.Elem(), mode)
	case to.Kind == types.Null:
		return false
	case from.Kind == to.Kind, from.Kind == types.String,
		numberOrBool(from) && numberOrBool(to), isDatetime(from) && isDatetime(to),
		from.IsNumeric() && to.Kind == types.Timestamp, from.Kind == types.Timestamp && to.IsNumeric(),
		isInterval(from) && exact(to), exact(from) && isInterval(to):
		return true
	}
	return mode == Legacy && (from.IsIntegral() && to.Kind == types.Binary ||
		(from.Kind == types.Date || from.Kind == types.Timestamp) && numberOrBool(to) ||
		from.Kind == types.Boolean && to.Kind == types.Timestamp)
}

// castIsSafe reports whether every value of one type converts to the other.
func castIsSafe(from, to types.Type) bool {
	switch {
	case from == to || from.Kind == types.Null || to.IsBytes():
		return true
	case from.Kind == types.Array:
		return castIsSafe(from.Elem(), to.Elem())
	case from.Kind == types.String:
		return false
	case to.Kind == types.Decimal:
		if !from.IsIntegral() && from.Kind != types.Decimal {
			return from.Kind == types.Boolean && to.Precision > to.Scale
		}
		from = asDecimal(from)
		spare := (to.Precision - to.Scale) - (from.Precision - from.Scale)
		return spare > 0 || spare == 0 && to.Scale >= from.Scale
	case to.IsIntegral():
		return from.Kind <= to.Kind
	}
	return to.IsFloating() || to.Kind == types.Boolean || isDatetime(from) && isDatetime(to) || from.Kind == to.Kind
}

func castMayGiveNull(cast *Expr) bool {
	from, to := cast.Args[0].Type, cast.Type
	if from.Kind == types.Date && !isDatetime(to) && !to.IsBytes() {
		return true
	}
	if castIsSafe(from, to) {
		return false
	}
	return cast.Mode == Try || from.Kind == types.String || to.Kind == types.Decimal || from.IsFloating() ||
		from.Kind == types.Timestamp && to.Kind < types.BigInt
}
