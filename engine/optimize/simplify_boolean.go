package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
)

// simplifyConnective simplifies a whole run of ANDs or of ORs at once, so a long one costs its length.
func (o *optimizer) simplifyConnective(e *expr.Expr, guarded bool) *expr.Expr {
	operands, join, decisive := expr.Conjuncts, expr.AllOf, e.Is(expr.Or)
	if decisive {
		operands, join = expr.Disjuncts, expr.AnyOf
	}
	before, kept := operands(e), &exprSet{}
	for _, operand := range before {
		switch operand = o.simplify(operand, guarded); {
		case operand.IsBool(decisive):
			return operand
		case !operand.IsBool(!decisive):
			kept.add(operands(operand)...)
		}
	}
	if len(kept.list) == 0 {
		return expr.NewBool(!decisive)
	}
	if len(kept.list) == 2 && contradict(kept.list[0], kept.list[1]) {
		return unlessNull(kept.list[0], expr.NewBool(decisive))
	}
	if decisive && len(kept.list) > 1 {
		if factored := factorOut(kept.list); factored != nil {
			return factored
		}
	}
	if slices.Equal(kept.list, before) {
		return e
	}
	return join(kept.list)
}

func contradict(a, b *expr.Expr) bool { return equivalent(not(a), b) || equivalent(a, not(b)) }

// unlessNull returns value, or NULL where cond is.
func unlessNull(cond, value *expr.Expr) *expr.Expr {
	if cond.Is(expr.Not) {
		cond = cond.Args[0]
	}
	return expr.NewCase(expr.NewPredicate(expr.IsNull, cond), expr.NewNull(value.Type), value)
}

// factorOut rewrites (a AND b) OR (a AND c) to a AND (b OR c), which can reveal a join's keys.
// It returns nil if the alternatives share nothing.
func factorOut(alternatives []*expr.Expr) *expr.Expr {
	common := expr.Conjuncts(alternatives[0])
	for _, alternative := range alternatives[1:] {
		if common, _ = split(common, setOf(expr.Conjuncts(alternative)...).has); len(common) == 0 {
			return nil
		}
	}
	shared := setOf(common...)
	rests := make([]*expr.Expr, len(alternatives))
	for i, alternative := range alternatives {
		_, rest := split(expr.Conjuncts(alternative), shared.has)
		if rests[i] = expr.AllOf(rest); rests[i] == nil {
			return expr.AllOf(common)
		}
	}
	return expr.AllOf(append(common, expr.AnyOf(rests)))
}

// nullSafeEquality rewrites a = b OR (a IS NULL AND b IS NULL) to a <=> b, which a join can use as a key.
// The two differ in giving NULL or false, which a condition does not tell apart.
func nullSafeEquality(cond *expr.Expr) *expr.Expr {
	if !cond.Is(expr.Or) {
		return cond
	}
	for side, equality := range cond.Args {
		if !equality.Is(expr.Equal) {
			continue
		}
		bothNull := expr.Map(equality.Args, func(arg *expr.Expr) *expr.Expr { return expr.NewPredicate(expr.IsNull, arg) })
		if tests := expr.Conjuncts(cond.Args[1-side]); len(tests) == 2 && all(bothNull, setOf(tests...).has) && all(tests, setOf(bothNull...).has) {
			return expr.NewPredicate(expr.NullSafeEqual, equality.Args...)
		}
	}
	return cond
}

var opposites = map[string]string{
	expr.Less: expr.GreaterEqual, expr.LessEqual: expr.Greater, expr.Greater: expr.LessEqual, expr.GreaterEqual: expr.Less,
	expr.IsNull: expr.IsNotNull, expr.IsNotNull: expr.IsNull, expr.And: expr.Or, expr.Or: expr.And,
}

// pushNot moves a NOT inwards, where it may vanish.
func (*optimizer) pushNot(e *expr.Expr) *expr.Expr {
	if !e.Is(expr.Not) || e.Args[0].Kind != expr.Call {
		return e
	}
	switch inner := e.Args[0]; {
	case inner.Is(expr.Not):
		return inner.Args[0]
	case inner.Is(expr.And), inner.Is(expr.Or):
		return expr.NewPredicate(opposites[inner.Name], expr.Map(inner.Args, not)...)
	case opposites[inner.Name] != "":
		return expr.NewPredicate(opposites[inner.Name], inner.Args...)
	}
	return e
}

// asCondition simplifies an expression of which it only matters whether it is true.
func asCondition(cond *expr.Expr) *expr.Expr {
	switch cond = nullSafeEquality(cond); {
	case isNeverTrue(cond):
		return expr.NewBool(false)
	case cond.Is(expr.And), cond.Is(expr.Or):
		return cond.MapArgs(asCondition)
	case cond.Is(expr.Case):
		return withArgs(cond, expr.Map(cond.Args, asCondition))
	case cond.Is(expr.NullSafeEqual) && cond.Args[1].IsBool(true):
		return withArgs(cond, []*expr.Expr{asCondition(cond.Args[0]), cond.Args[1]})
	}
	return cond
}

// isNeverTrue knows NULL, and x NOT IN (..., NULL).
func isNeverTrue(cond *expr.Expr) bool {
	return isNullLiteral(cond) || cond.Is(expr.Not) && cond.Args[0].Is(expr.In) && slices.ContainsFunc(cond.Args[0].Args[1:], isNullLiteral)
}
