package expr

import (
	"slices"

	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// OrderKey is an item of WITHIN GROUP (ORDER BY ...).
type OrderKey struct {
	Expr                   *Expr
	Descending, NullsFirst bool
}

// ResolveOrdered is Resolve for an aggregate function with WITHIN GROUP. The result is an expression of plain aggregate calls,
// each of which the caller gives the DISTINCT and FILTER.
func ResolveOrdered(env Env, name string, distinct bool, args []*Expr, keys []OrderKey) (*Expr, error) {
	r := resolver{Env: env}
	key, percentile := keys[0], name == "percentile_cont" || name == "percentile_disc"
	switch {
	case name == "listagg" || name == "string_agg":
		return r.finish(r.joinedInOrder(r.call(name, args...), distinct, keys))
	case !percentile && name != "mode":
		r.refuse("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "%s takes no WITHIN GROUP", name)
	case len(keys) > 1:
		r.refuse("INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS", "%s orders by one expression", name)
	case !key.Descending:
		return r.finish(r.call(name, append([]*Expr{key.Expr}, args...)...))
	case percentile:
		return r.finish(r.opposite(r.call(name, append([]*Expr{r.opposite(key.Expr)}, args...)...)))
	default:
		r.refuse("UNSUPPORTED_FEATURE", "mode WITHIN GROUP (ORDER BY ... DESC) is not supported")
	}
	return r.finish(nil)
}

// opposite is -x, as a double that is never -0.0 if x is a number.
func (r *resolver) opposite(x *Expr) *Expr {
	if x.Type.IsNumeric() {
		return r.call("-", newDouble(0), x)
	}
	return r.call("negative", x)
}

// joinedInOrder collects the values and each key side by side, and sorts the one by the others.
func (r *resolver) joinedInOrder(call *Expr, distinct bool, keys []OrderKey) *Expr {
	if r.err != nil {
		return call
	}
	x, separator := call.Args[0], newString("")
	if len(call.Args) > 1 && isValue(call.Args[1]) {
		separator = call.Args[1]
	}
	values := r.call("collect_list", x)
	sorting := []*Expr{values}
	for _, key := range keys {
		if !distinct {
			beside := func(e *Expr) *Expr { return r.call("collect_list", r.call(Case, r.call(IsNotNull, x), e)) }
			sorting = append(sorting, beside(r.call(IsNull, key.Expr)), NewBool(key.NullsFirst), beside(r.call("array", key.Expr)), NewBool(key.Descending))
		} else if sorting = append(sorting, values, NewBool(key.Descending)); !key.Expr.Same(x) {
			return r.refuse("INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT", "with DISTINCT, %s can order only by its own string", call.Name)
		}
	}
	joined := r.cast(r.call("array_join", r.call("sort_beside", sorting...), separator), call.Type)
	return r.call(Case, r.call(Greater, r.call("array_size", values), newInt(0)), joined)
}

// sortBeside sorts an array by others of its length, each followed by whether it descends.
func sortBeside(r *row, _ *vector.Vector, order []int32) {
	start := r.array(0).start
	slices.SortStableFunc(order, func(i, j int32) (sign int) {
		for arg := 1; arg < len(r.args) && sign == 0; arg += 2 {
			key := r.array(arg)
			if sign = vector.Compare(key.elems, key.start+int(i)-start, key.elems, key.start+int(j)-start); r.bool(arg + 1) {
				sign = -sign
			}
		}
		return sign
	})
}

// resolveApproximatePercentile gives the exact answer, which is within any accuracy. As in Spark, values pass through doubles.
func resolveApproximatePercentile(r *resolver, call *Expr) *Expr {
	x := call.Args[0]
	switch accuracy := call.Args[2].Value; {
	case accuracy.Null || accuracy.Int <= 0:
		return r.mismatch("VALUE_OUT_OF_RANGE", call, "the accuracy must be positive")
	case isDatetime(x.Type):
		x = r.call("count_of", x)
	}
	result, t := r.call("percentile_disc", x, call.Args[1]), x.Type
	if result.Type.Kind == types.Array {
		t, call.Type = types.ArrayOf(t), types.ArrayOf(call.Type)
	}
	if result = r.cast(result, t); t == call.Type {
		return result
	}
	return r.relabeled(result, call.Type)
}

func (r *resolver) relabeled(x *Expr, t types.Type) *Expr {
	if t.Kind == types.Array {
		elem := NewVariable(0, "count", x.Type.Elem())
		return r.call("transform", x, NewLambda([]*Expr{elem}, r.relabeled(elem, t.Elem())))
	}
	counted := r.call("count_of", x)
	counted.Type = t
	return counted
}
