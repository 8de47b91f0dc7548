package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

// callRules each rewrite one call whose arguments are simplified already. Constant folding and the
// rules for AND and OR, which work from the outside in, are in simplify itself.
var callRules = []struct {
	name  string
	apply func(*optimizer, *expr.Expr) *expr.Expr
}{
	{"NullPropagation", (*optimizer).propagateNull},
	{"OptimizeIn", (*optimizer).simplifyIn},
	{"BooleanSimplification", (*optimizer).pushNot},
	{"SimplifyConditionals", (*optimizer).simplifyCase},
	{"PushFoldableIntoBranches", (*optimizer).pushIntoBranches},
	{"SimplifyBinaryComparison", (*optimizer).simplifyComparison},
	{"UnwrapCastInBinaryComparison", (*optimizer).unwrapCast},
}

func (o *optimizer) simplifyNode(n *plan.Node) *plan.Node {
	if o.simplified[n.Op] {
		return n
	}
	simpler := n.MapExprs(func(e *expr.Expr) *expr.Expr {
		switch n.Op.(type) {
		case *plan.Filter:
			return asCondition(o.simplify(o.compareKnownValues(o.propagateConstants(e)), false))
		case *plan.Join:
			return asCondition(o.simplify(e, false))
		case *plan.Aggregate:
			e = mapCalls(e, countOfNulls)
		}
		return o.simplify(e, false)
	})
	if simpler == n {
		o.simplified[n.Op] = true
	}
	return simpler
}

// simplify returns a simpler expression with the same value. A constant that fails, fails the query,
// unless it is guarded: in a branch that may never be taken.
func (o *optimizer) simplify(e *expr.Expr, guarded bool) *expr.Expr {
	if e.Kind == expr.Call && expr.Foldable(e) && o.enabled("ConstantFolding") {
		value, err := expr.Evaluate(o.env, e)
		if err == nil {
			return expr.NewLiteral(e.Type, value)
		}
		if !guarded {
			o.fail(err)
		}
		return e
	}
	if len(e.Args) == 0 {
		return e
	}
	if (e.Is(expr.And) || e.Is(expr.Or)) && o.enabled("BooleanSimplification") {
		return o.simplifyConnective(e, guarded)
	}
	guarded = guarded || e.Is(expr.Case) || e.Is(expr.Coalesce) || e.Mode == expr.Try
	if simpler := e.MapArgs(func(arg *expr.Expr) *expr.Expr { return o.simplify(arg, guarded) }); simpler != e {
		e = expr.RefreshNullable(simpler)
	}
	if e.Kind == expr.Aggregate {
		return simplifyAggregate(e)
	}
	for _, r := range callRules {
		if e.Kind == expr.Call && o.enabled(r.name) {
			if simpler := r.apply(o, e); simpler != e {
				return o.simplify(simpler, guarded)
			}
		}
	}
	return e
}

// simplifyAggregate counts rows when the arguments of count cannot be NULL, so that they need not be read.
func simplifyAggregate(call *expr.Expr) *expr.Expr {
	simpler := *call
	switch {
	case call.Filter.IsBool(true):
		simpler.Filter = nil
	case call.Name == "count" && !call.Distinct && call.Args[0].Kind != expr.Literal && all(call.Args, isNeverNull):
		simpler.Args = []*expr.Expr{expr.NewInteger(types.Int, 1)}
	default:
		return call
	}
	return &simpler
}

func countOfNulls(call *expr.Expr) *expr.Expr {
	if call.Name == "count" && all(call.Args, isNullLiteral) {
		return onNoRows(call)
	}
	return call
}

func isNeverNull(e *expr.Expr) bool { return !e.Nullable }

func (*optimizer) propagateNull(e *expr.Expr) *expr.Expr {
	null := slices.IndexFunc(e.Args, isNullLiteral)
	switch {
	case (e.Is(expr.IsNull) || e.Is(expr.IsNotNull)) && !e.Args[0].Nullable:
		return expr.NewBool(e.Is(expr.IsNotNull))
	case e.Is(expr.Coalesce):
		return shortenCoalesce(e)
	case null < 0:
		return e
	case e.Is(expr.NullSafeEqual):
		return expr.NewPredicate(expr.IsNull, e.Args[1-null])
	case expr.NullIntolerant(e), e.Is(expr.In) && null == 0:
		return expr.NewNull(e.Type)
	}
	return e
}

func shortenCoalesce(e *expr.Expr) *expr.Expr {
	_, args := split(e.Args, isNullLiteral)
	if last := slices.IndexFunc(args, isNeverNull); last >= 0 {
		args = args[:last+1]
	}
	switch len(args) {
	case 0:
		return expr.NewNull(e.Type)
	case 1:
		return args[0]
	}
	return withArgs(e, args)
}

func withArgs(e *expr.Expr, args []*expr.Expr) *expr.Expr {
	if slices.Equal(args, e.Args) {
		return e
	}
	changed := *e
	changed.Args = args
	return expr.RefreshNullable(&changed)
}

// simplifyIn drops repeated constants, and makes an equality of a list of one.
func (*optimizer) simplifyIn(e *expr.Expr) *expr.Expr {
	switch {
	case !e.Is(expr.In):
		return e
	case len(e.Args) == 2:
		return expr.NewPredicate(expr.Equal, e.Args...)
	case !all(e.Args[1:], isLiteral):
		return e
	}
	return withArgs(e, append(e.Args[:1:1], setOf(e.Args[1:]...).list...))
}

func (*optimizer) simplifyComparison(e *expr.Expr) *expr.Expr {
	if !isComparison(e) {
		return e
	}
	if e.Is(expr.NullSafeEqual) || !e.Args[0].Nullable {
		if outcome := comparedWithItself(e); outcome != nil {
			return outcome
		}
	}
	operator, operand, constant := comparedWithLiteral(e)
	if operand != nil && (operator == expr.Equal || operator == expr.NullSafeEqual && !operand.Nullable) {
		if constant.IsBool(true) {
			return operand
		}
		if constant.IsBool(false) {
			return not(operand)
		}
	}
	return e
}

// comparedWithItself returns the outcome of a comparison whose two sides are one value other than NULL; or else nil.
func comparedWithItself(e *expr.Expr) *expr.Expr {
	if !isComparison(e) || !equivalent(e.Args[0], e.Args[1]) {
		return nil
	}
	return expr.NewBool(!e.Is(expr.Less) && !e.Is(expr.Greater))
}

// compareKnownValues rewrites a IS NOT NULL AND a < a to a IS NOT NULL AND false.
func (o *optimizer) compareKnownValues(cond *expr.Expr) *expr.Expr {
	if !o.enabled("SimplifyBinaryComparison") {
		return cond
	}
	conds := expr.Conjuncts(cond)
	return cond.Replace(func(e *expr.Expr) *expr.Expr {
		if outcome := comparedWithItself(e); outcome != nil && expr.Index(conds, expr.NewPredicate(expr.IsNotNull, e.Args[0])) >= 0 {
			return outcome
		}
		return nil
	})
}

// comparedWithLiteral takes apart a comparison with a constant other than NULL, turned so that the
// constant is on the right. For any other expression, operand is nil.
func comparedWithLiteral(e *expr.Expr) (operator string, operand, constant *expr.Expr) {
	switch {
	case !isComparison(e) || slices.ContainsFunc(e.Args, isNullLiteral):
	case e.Args[1].Kind == expr.Literal:
		return e.Name, e.Args[0], e.Args[1]
	case e.Args[0].Kind == expr.Literal:
		return expr.Mirrored(e.Name), e.Args[1], e.Args[0]
	}
	return "", nil, nil
}

// propagateConstants rewrites a = 1 AND b > a to a = 1 AND b > 1.
func (o *optimizer) propagateConstants(cond *expr.Expr) *expr.Expr {
	conds := expr.Conjuncts(cond)
	var constants map[expr.ID]*expr.Expr
	var sources map[expr.ID]*expr.Expr
	for _, e := range conds {
		if operator, column, constant := comparedWithLiteral(e); operator == expr.Equal && isColumn(column) && !column.Type.IsFloating() {
			constants, sources = put(constants, column.ID, constant), put(sources, column.ID, e)
		}
	}
	if constants == nil || !o.enabled("ConstantPropagation") {
		return cond
	}
	replaced := expr.Map(conds, func(e *expr.Expr) *expr.Expr {
		if _, column, _ := comparedWithLiteral(e); !isComparison(e) || column != nil && sources[column.ID] == e {
			return e
		}
		// A constant that fails would fail the query even if no row has that value.
		if constant := e.ReplaceColumns(constants); !expr.CanFail(constant) {
			return constant
		}
		return e
	})
	if slices.Equal(replaced, conds) {
		return cond
	}
	return expr.AllOf(replaced)
}
