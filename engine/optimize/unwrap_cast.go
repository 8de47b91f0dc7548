package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/types"
)

// unwrapCast rewrites cast(x AS bigint) < 5L to x < 5, which a scan can check against its statistics
// and inference can copy. The cast must lose nothing, and each constant must exist in x's type.
func (o *optimizer) unwrapCast(e *expr.Expr) *expr.Expr {
	if !isComparison(e) && !e.Is(expr.In) {
		return e
	}
	at := slices.IndexFunc(e.Args, func(arg *expr.Expr) bool { return arg.Kind != expr.Literal })
	if at < 0 || at > 0 && e.Is(expr.In) || !e.Args[at].Is(expr.Cast) {
		return e
	}
	inner := e.Args[at].Args[0]
	if !widens(inner.Type, e.Args[at].Type) {
		return e
	}
	args := slices.Clone(e.Args)
	for i, arg := range args {
		if args[i] = inner; i == at {
			continue
		}
		if args[i] = o.converted(arg, inner.Type); args[i] == nil || !arg.Same(o.converted(args[i], arg.Type)) {
			return e
		}
	}
	return withArgs(e, args)
}

var integerDigits = map[types.Kind]int8{types.TinyInt: 3, types.SmallInt: 5, types.Int: 10, types.BigInt: 20}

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

// converted returns a literal as another type; nil if it does not fit or is no literal.
func (o *optimizer) converted(e *expr.Expr, t types.Type) *expr.Expr {
	if e.Kind != expr.Literal {
		return nil
	}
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
