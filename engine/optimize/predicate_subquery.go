package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

func isPredicateSubquery(e *expr.Expr) bool {
	if e.Is(expr.Not) {
		return e.Args[0].Kind == expr.Subquery && e.Args[0].Name == expr.InSubquery
	}
	return becomesJoin(e) && e.Name != expr.ScalarSubquery
}

// joinPredicateSubqueries turns IN and EXISTS into joins: semi and anti joins for a filter's own
// conditions, and existence joins anywhere else.
func (o *optimizer) joinPredicateSubqueries(n *plan.Node) *plan.Node {
	n = liftSubqueries(n)
	op, ok := plan.As[*plan.Filter](n)
	if !ok || !op.Cond.Any(isPredicateSubquery) {
		return o.joinSubqueries(n, isPredicateSubquery, o.existenceJoin)
	}
	with, without := split(expr.Conjuncts(op.Cond), func(cond *expr.Expr) bool { return cond.Any(isPredicateSubquery) })
	rows := filter(without, n.Child())
	for _, cond := range with {
		t, sub := plan.LeftSemi, cond
		if cond.Is(expr.Not) {
			t, sub = plan.LeftAnti, cond.Args[0]
		}
		if sub.Kind != expr.Subquery || !isPredicateSubquery(sub) || slices.ContainsFunc(sub.Args, func(arg *expr.Expr) bool { return arg.Any(becomesJoin) }) {
			rows = o.joinSubqueries(filter([]*expr.Expr{cond}, rows), isPredicateSubquery, o.existenceJoin)
		} else {
			rows = o.matchingJoin(rows, &plan.Join{Type: t}, sub, t == plan.LeftAnti)
		}
	}
	return rows
}

func (o *optimizer) existenceJoin(e *expr.Expr, outer *plan.Node) (*plan.Node, *expr.Expr) {
	op := &plan.Join{Type: plan.Existence, Exists: expr.NewColumn(o.ids.Next(), "exists", types.Of(types.Boolean), false)}
	if e.Is(expr.Not) {
		return o.matchingJoin(outer, op, e.Args[0], true), not(op.Exists)
	}
	return o.matchingJoin(outer, op, e, false), op.Exists
}

// matchingJoin joins outer to the rows of an IN or EXISTS subquery that it matches. For NOT IN, a
// comparison that is NULL counts as a match, since it keeps the test from being true.
func (o *optimizer) matchingJoin(outer *plan.Node, op *plan.Join, e *expr.Expr, negated bool) *plan.Node {
	root := o.planOf(e)
	var conds []*expr.Expr
	if e.Name == expr.InSubquery {
		conds = pairwise(expr.Equal, e.Args[:len(root.Output)], root.Output)
	}
	if negated {
		conds = expr.Map(conds, func(equal *expr.Expr) *expr.Expr {
			return expr.NewPredicate(expr.Or, equal, expr.NewPredicate(expr.IsNull, equal))
		})
	}
	outer, inner, correlation := o.decorrelate(root, e.Args, outer, nil)
	op.Cond = expr.AllOf(append(conds, correlation...))
	return o.joinTo(outer, op, inner)
}
