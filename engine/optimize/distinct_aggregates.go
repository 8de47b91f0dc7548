package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

// expandDistinctAggregates rewrites an aggregate with DISTINCT over several sets of arguments, or
// with a FILTER, into two plain ones. Each input row is repeated for each set, and once for the
// other calls, with NULL in the columns that its copy does not need. The lower aggregate then removes
// duplicates and computes the other calls; in the upper one each call reads only its own copies.
func (o *optimizer) expandDistinctAggregates(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Aggregate](n)
	if !ok {
		return n
	}
	calls := aggregateCalls(op.List)
	distinct, plain := split(calls, func(call *expr.Expr) bool { return call.Distinct })
	var sets [][]*expr.Expr
	needed := false
	for _, call := range distinct {
		if setOfCall(sets, call) < 0 {
			sets = append(sets, distinctArguments(call))
		}
		needed = needed || len(sets) > 1 || call.Filter != nil || len(op.Keys) == 0 && all(call.Args, expr.Foldable)
	}
	if !needed {
		return n
	}

	x := &expansion{optimizer: o, copies: make([][]*expr.Expr, len(sets)+1)}
	keys := x.section("key", op.Keys, func(int, *expr.Expr) bool { return true })
	values := x.section("distinct", slices.Concat(sets...), func(nth int, e *expr.Expr) bool { return nth > 0 && expr.Index(sets[nth-1], e) >= 0 })
	gid := expr.NewColumn(o.ids.Next(), "gid", types.Of(types.Int), false)
	for nth := range x.copies {
		x.copies[nth] = append(x.copies[nth], expr.NewInteger(types.Int, int64(nth)))
	}
	x.columns = append(x.columns, gid)
	lower := &plan.Aggregate{Keys: slices.Clone(x.columns), List: slices.Clone(x.columns)}
	filters := x.section("filter", filtersOf(distinct), func(nth int, e *expr.Expr) bool {
		return slices.ContainsFunc(distinct, func(call *expr.Expr) bool { return e.Same(call.Filter) && setOfCall(sets, call) == nth-1 })
	})
	inputs := x.section("input", plainInputs(plain, n.Child()), func(nth int, _ *expr.Expr) bool { return nth == 0 })

	inLower := func(call *expr.Expr) *expr.Expr {
		lower.List = append(lower.List, o.alias(call, call.Name))
		return lower.List[len(lower.List)-1].Ref()
	}
	results := expr.Map(calls, func(call *expr.Expr) *expr.Expr {
		if !call.Distinct {
			first := *o.call("first", inLower(call.MapArgs(inputs)))
			first.IgnoreNulls, first.Filter = true, expr.NewPredicate(expr.Equal, gid, expr.NewInteger(types.Int, 0))
			if call.Nullable {
				return &first
			}
			return o.call(expr.Coalesce, &first, onNoRows(call))
		}
		upper := *call
		upper.Distinct, upper.Args = false, expr.Map(call.Args, values)
		upper.Filter = expr.NewPredicate(expr.Equal, gid, expr.NewInteger(types.Int, int64(setOfCall(sets, call)+1)))
		if call.Filter != nil {
			upper.Filter = expr.NewPredicate(expr.And, upper.Filter, inLower(o.call("max", filters(call.Filter))))
		}
		return &upper
	})
	list := expr.Map(op.List, func(item *expr.Expr) *expr.Expr {
		return redefine(item, item.Unaliased().Replace(func(e *expr.Expr) *expr.Expr {
			if e.Kind == expr.Aggregate {
				return results[expr.Index(calls, e)]
			}
			if isColumn(e) {
				return keys(e)
			}
			return nil
		}))
	})
	if len(plain) == 0 {
		x.copies = x.copies[1:]
	}
	expanded := plan.New(&plan.Expand{Projections: x.copies, Columns: x.columns}, n.Child())
	return plan.New(&plan.Aggregate{Keys: expr.Map(op.Keys, keys), List: list}, plan.New(lower, expanded))
}

// distinctArguments returns the arguments whose different values a DISTINCT call sees.
func distinctArguments(call *expr.Expr) []*expr.Expr {
	if _, varying := split(call.Args, expr.Foldable); len(varying) > 0 {
		return varying
	}
	return call.Args[:1]
}

func setOfCall(sets [][]*expr.Expr, call *expr.Expr) int {
	args := distinctArguments(call)
	return slices.IndexFunc(sets, func(set []*expr.Expr) bool {
		return all(args, setOf(set...).has) && all(set, setOf(args...).has) || expr.SameList(set, args)
	})
}

func filtersOf(calls []*expr.Expr) []*expr.Expr {
	var filters []*expr.Expr
	for _, call := range calls {
		if call.Filter != nil {
			filters = append(filters, call.Filter)
		}
	}
	return filters
}

// plainInputs returns the arguments of the calls, and the columns that their filters read.
func plainInputs(calls []*expr.Expr, input *plan.Node) []*expr.Expr {
	var inputs []*expr.Expr
	for _, call := range calls {
		_, varying := split(call.Args, expr.Foldable)
		inputs = append(inputs, varying...)
	}
	return append(inputs, expr.Used(filtersOf(calls)...).Keep(input.Output)...)
}

// expansion is an Expand under construction. Copy 0 is for the calls without DISTINCT.
type expansion struct {
	*optimizer
	copies  [][]*expr.Expr
	columns []*expr.Expr
}

// section adds a column for each different expression, NULL in the copies that do not want it.
// It returns a function that rewrites an expression to read those columns.
func (x *expansion) section(name string, list []*expr.Expr, wanted func(nth int, e *expr.Expr) bool) func(*expr.Expr) *expr.Expr {
	var sources, columns []*expr.Expr
	for _, e := range list {
		if expr.Index(sources, e) >= 0 {
			continue
		}
		column := expr.NewColumn(x.ids.Next(), name, e.Type, e.Nullable)
		if isColumn(e) {
			column.Name = e.Name
		}
		for nth := range x.copies {
			value := e
			if !wanted(nth, e) {
				value, column.Nullable = expr.NewNull(e.Type), true
			}
			x.copies[nth] = append(x.copies[nth], value)
		}
		sources, columns = append(sources, e), append(columns, column)
	}
	x.columns = append(x.columns, columns...)
	return func(whole *expr.Expr) *expr.Expr {
		if at := expr.Index(sources, whole); at >= 0 {
			return columns[at]
		}
		return whole.Rewrite(func(e *expr.Expr) *expr.Expr {
			if at := expr.Index(sources, e); at >= 0 && isColumn(e) {
				return columns[at]
			}
			return expr.RefreshNullable(e)
		})
	}
}
