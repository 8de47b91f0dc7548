package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

// aggregateCalls returns the different aggregate calls in list.
func aggregateCalls(list []*expr.Expr) []*expr.Expr {
	var calls expr.Numbering
	for _, item := range list {
		item.Walk(func(e *expr.Expr) {
			if e.Kind == expr.Aggregate {
				calls.Add(e)
			}
		})
	}
	return calls.List
}

// mapCalls applies f to each aggregate call in whole.
func mapCalls(whole *expr.Expr, f func(*expr.Expr) *expr.Expr) *expr.Expr {
	return whole.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Kind == expr.Aggregate {
			return f(e)
		}
		return nil
	})
}

// onNoRows returns what an aggregate call gives for an empty input: NULL or, if it is never NULL, zero or an empty array.
func onNoRows(call *expr.Expr) *expr.Expr {
	return expr.NewLiteral(call.Type, types.Value{Null: call.Nullable})
}

var duplicateBlind = []string{"min", "max", "bool_and", "bool_or", "bit_and", "bit_or", "collect_set", "first", "last"}

func ignoresDuplicates(call *expr.Expr) bool { return slices.Contains(duplicateBlind, call.Name) }

// blindToDuplicates reports whether op gives the same rows however often each input row is repeated.
func blindToDuplicates(op *plan.Aggregate) bool {
	return all(aggregateCalls(op.List), func(call *expr.Expr) bool { return call.Distinct || ignoresDuplicates(call) })
}

// onlyGroups reports whether op is a DISTINCT: it gives nothing but its keys and constants.
func onlyGroups(op *plan.Aggregate) bool {
	return len(op.Keys) > 0 && all(op.List, func(item *expr.Expr) bool {
		return expr.Index(op.Keys, item.Unaliased()) >= 0 || expr.Foldable(item.Unaliased())
	})
}

// eliminateDistinct drops DISTINCT from a call that ignores duplicates, or whose input has none.
func (o *optimizer) eliminateDistinct(n *plan.Node) *plan.Node {
	if !plan.Is[*plan.Aggregate](n) {
		return n
	}
	return withoutDistinct(n, func(call *expr.Expr) bool { return ignoresDuplicates(call) || o.distinctOn(n.Child(), call.Args) })
}

func withoutDistinct(n *plan.Node, needless func(*expr.Expr) bool) *plan.Node {
	return n.MapExprs(func(whole *expr.Expr) *expr.Expr {
		return mapCalls(whole, func(call *expr.Expr) *expr.Expr {
			if !call.Distinct || !needless(call) {
				return call
			}
			plain := *call
			plain.Distinct = false
			return &plain
		})
	})
}

// removeConstantKeys drops the keys that tell no rows apart. One stays if all are such, because
// without keys an empty input would give a row.
func removeConstantKeys(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Aggregate](n)
	if !ok || !slices.ContainsFunc(op.Keys, expr.Foldable) {
		return n
	}
	_, keys := split(op.Keys, expr.Foldable)
	if len(keys) == 0 {
		keys = []*expr.Expr{expr.NewInteger(types.Int, 0)}
	}
	return n.WithOp(&plan.Aggregate{Keys: keys, List: op.List})
}

// removeRedundantAggregate drops a grouping whose only effect, removing duplicates, the aggregate above it
// does not notice or its own input has had already.
func (o *optimizer) removeRedundantAggregate(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Aggregate](n)
	if !ok {
		return n
	}
	if lower, ok := plan.As[*plan.Aggregate](n.Child()); ok && len(lower.Keys) > 0 {
		read := expr.Used(n.Exprs()...).Keep(lower.List)
		if blindToDuplicates(op) && len(aggregateCalls(read)) == 0 && all(read, expr.Deterministic) {
			return n.WithChildren(plan.Projected(n.Child().Child(), read))
		}
	}
	if onlyGroups(op) && o.distinctOn(n.Child(), op.Keys) {
		return plan.Projected(n.Child(), op.List)
	}
	return n
}
