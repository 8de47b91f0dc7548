package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/types"
)

// unwrapCast rewrites cast(x AS bigint) < 5L to x < 5, which a scan can check against its statistics
// and inference can copy. The cast must lose nothing. A constant that x's type lacks may settle the outcome.
func (o *optimizer) unwrapCast(e *expr.Expr) *expr.Expr {
	if !isComparison(e) && !e.Is(expr.In) {
		return e
	}
	at := slices.IndexFunc(e.Args, func(arg *expr.Expr) bool { return arg.Kind != expr.Literal })
	if at < 0 || at > 0 && e.Is(expr.In) || !e.Args[at].Is(expr.Cast) || !all(e.Args[at+1:], isLiteral) {
		return e
	}
	inner := e.Args[at].Args[0]
	if !widens(inner.Type, e.Args[at].Type) {
		return e
	}
	if outcome := o.sameForAll(e, at); outcome != nil {
		return unlessNull(inner, outcome)
	}
	args := slices.Clone(e.Args)
	for i, arg := range args {
		if args[i] = inner; i == at {
			continue
		}
		if args[i] = o.exactly(arg, inner.Type); args[i] != nil {
			continue
		}
		switch {
		case e.Is(expr.Equal):
			return unlessNull(inner, expr.NewBool(false))
		case e.Is(expr.NullSafeEqual):
			return expr.NewBool(false)
		}
		return e
	}
	return withArgs(e, args)
}

// sameForAll returns the outcome of an inequality between a constant and a widened integer, Args[at], if the
// least and the greatest integer have the same; or else nil.
func (o *optimizer) sameForAll(e *expr.Expr, at int) *expr.Expr {
	cast := e.Args[at]
	bits, isInteger := integerBits[cast.Args[0].Type.Kind]
	if !isInteger || e.Is(expr.In) || e.Is(expr.Equal) || e.Is(expr.NullSafeEqual) {
		return nil
	}
	outcome := func(n int64) *expr.Expr {
		extreme := withArgs(cast, []*expr.Expr{expr.NewInteger(cast.Args[0].Type.Kind, n)})
		return o.converted(withArgs(e, slices.Replace(slices.Clone(e.Args), at, at+1, extreme)), e.Type)
	}
	if least := outcome(-1 << (bits - 1)); least != nil && least.Same(outcome(1<<(bits-1)-1)) {
		return least
	}
	return nil
}

// exactly returns a literal as the same value of a narrower type, or nil if that has none.
func (o *optimizer) exactly(e *expr.Expr, t types.Type) *expr.Expr {
	if narrow := o.converted(e, t); narrow != nil && types.Compare(e.Type, e.Value, o.converted(narrow, e.Type).Value) == 0 {
		return narrow
	}
	return nil
}

// unwidened returns e without a cast around it that keeps different values different.
// Spark takes an integer to a decimal with a fraction in two casts, and looks through only one.
func unwidened(e *expr.Expr) *expr.Expr {
	if !e.Is(expr.Cast) {
		return e
	}
	from, to := e.Args[0].Type, e.Type
	spelt := to.Kind == types.String && (from.IsIntegral() || from.Kind == types.Decimal || from.Kind == types.Date)
	if spelt || widens(from, to) && (!from.IsIntegral() || to.Scale == 0) {
		return e.Args[0]
	}
	return e
}

var (
	integerDigits = map[types.Kind]int8{types.TinyInt: 3, types.SmallInt: 5, types.Int: 10, types.BigInt: 20}
	integerBits   = map[types.Kind]int{types.TinyInt: 8, types.SmallInt: 16, types.Int: 32, types.BigInt: 64}
)

// widens reports whether every value of one numeric type is a different value of another.
func widens(from, to types.Type) bool {
	switch {
	case from.IsIntegral() && to.Kind == types.Decimal:
		return to.Precision-to.Scale >= integerDigits[from.Kind]
	case from.IsIntegral():
		return to.IsIntegral() && to.Kind > from.Kind || to.Kind == types.Double && from.Kind < types.BigInt
	}
	return from.Kind == types.Decimal && to.Kind == types.Decimal && to.Scale >= from.Scale && to.Precision-to.Scale >= from.Precision-from.Scale
}

// converted returns a constant as a literal of type t, or nil if it does not fit.
func (o *optimizer) converted(e *expr.Expr, t types.Type) *expr.Expr {
	cast, err := expr.CastTo(o.env, e, t)
	if err != nil {
		return nil
	}
	value, err := expr.Evaluate(o.env, cast)
	if err != nil {
		return nil
	}
	return expr.NewLiteral(t, value)
}
