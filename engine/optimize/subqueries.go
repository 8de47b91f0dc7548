package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

// mapSubqueries applies f to each subquery expression of n.
func mapSubqueries(n *plan.Node, f func(*expr.Expr) *expr.Expr) *plan.Node {
	return n.MapExprs(func(whole *expr.Expr) *expr.Expr {
		if !whole.Has(expr.Subquery) {
			return whole
		}
		return whole.Rewrite(func(e *expr.Expr) *expr.Expr {
			if e.Kind == expr.Subquery {
				return f(e)
			}
			return e
		})
	})
}

// simplifySubqueries turns an uncorrelated EXISTS into a scalar subquery, and a scalar subquery without FROM into its expression.
func (o *optimizer) simplifySubqueries(n *plan.Node) *plan.Node {
	return mapSubqueries(n, func(e *expr.Expr) *expr.Expr {
		sub := plan.SubqueryOf(e)
		if e.Name == expr.ExistsSubquery && len(e.Args) == 0 {
			first := limit(1, plan.Projected(sub.Root, []*expr.Expr{o.alias(expr.NewInteger(types.Int, 1), "col")}))
			value := &expr.Expr{Kind: expr.Subquery, Name: expr.ScalarSubquery, Type: types.Of(types.Int), Nullable: true, Plan: &plan.Subquery{ID: sub.ID, Root: first}}
			return expr.NewPredicate(expr.IsNotNull, value)
		}
		if list := withoutFrom(sub.Root, e.Args); list != nil && e.Name == expr.ScalarSubquery {
			return list[sub.Column].Unaliased()
		}
		return e
	})
}

// withoutFrom returns the items of a subquery that has no FROM, in terms of the outer query's columns; or else nil.
func withoutFrom(root *plan.Node, args []*expr.Expr) []*expr.Expr {
	op, ok := plan.As[*plan.Project](root)
	if !ok {
		return nil
	}
	list := op.List
	if !plan.Is[*plan.OneRow](root.Child()) {
		lower := withoutFrom(root.Child(), args)
		if lower == nil || !canInline(list, lower) {
			return nil
		}
		list = inline(list, lower)
	}
	if !all(list, func(item *expr.Expr) bool { return !item.Has(expr.Subquery) && expr.Deterministic(item) }) {
		return nil
	}
	return mapItems(list, func(e *expr.Expr) *expr.Expr { return bindOuter(e, args) })
}

// bindOuter replaces each outer reference by the value at its position.
func bindOuter(whole *expr.Expr, values []*expr.Expr) *expr.Expr {
	return whole.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Kind == expr.Outer {
			return values[e.ID]
		}
		return nil
	})
}

// optimizeSubqueries optimizes the subqueries that will run by themselves. The others wait until they become joins.
func (o *optimizer) optimizeSubqueries(n *plan.Node) *plan.Node {
	return mapSubqueries(n, func(e *expr.Expr) *expr.Expr {
		if becomesJoin(e) {
			return e
		}
		sub := plan.SubqueryOf(e)
		if o.optimized[sub] == nil {
			done := &plan.Subquery{ID: sub.ID, Root: o.query(unsorted(sub.Root, true)), Column: sub.Column}
			o.optimized[sub], o.optimized[done] = done, done
		}
		if o.optimized[sub] == sub {
			return e
		}
		changed := *e
		changed.Plan = o.optimized[sub]
		return &changed
	})
}

// planOf returns a subquery's plan, ready to stand in the tree: a copy if pushdown or inference has repeated the subquery.
func (o *optimizer) planOf(e *expr.Expr) *plan.Node {
	sub := plan.SubqueryOf(e)
	root := sub.Root
	if o.joined[sub] {
		root = root.WithNewIDs(o.ids)
	}
	o.joined[sub] = true
	return UpdateNullability(o.joinLaterals(root))
}

// joinLaterals makes an ordinary join of each lateral one.
func (o *optimizer) joinLaterals(root *plan.Node) *plan.Node {
	return root.RewriteUp(func(n *plan.Node) *plan.Node {
		op, ok := plan.As[*plan.LateralJoin](n)
		if !ok {
			return n
		}
		left := n.Children[plan.Left]
		if list := withoutFrom(n.Children[plan.Right], op.Args); list != nil && op.Cond == nil {
			return plan.Projected(left, slices.Concat(left.Output, list))
		}
		left, right, conds := o.decorrelate(n.Children[plan.Right], op.Args, left, nil)
		return plan.Projected(plan.New(&plan.Join{Type: op.Type, Cond: expr.AllOf(append(conds, expr.Conjuncts(op.Cond)...))}, left, right), n.Output)
	})
}

// joinTo optimizes a decorrelated subquery and joins it to the rows that use it.
func (o *optimizer) joinTo(outer *plan.Node, op *plan.Join, inner *plan.Node) *plan.Node {
	op.Hints[plan.Right] = hintOf(inner)
	return plan.New(op, outer, o.run(unsorted(inner, true), mainBatches))
}

// subqueryJoiner joins a subquery to outer, and returns the join and what replaces the subquery above it.
type subqueryJoiner func(e *expr.Expr, outer *plan.Node) (*plan.Node, *expr.Expr)

// joinSubqueries replaces the expressions of n that pass the test by joins below n, and keeps n's output.
func (o *optimizer) joinSubqueries(n *plan.Node, test func(*expr.Expr) bool, join subqueryJoiner) *plan.Node {
	var done, replacements []*expr.Expr
	var inputs []*plan.Node
	var replace func(e *expr.Expr) *expr.Expr
	replace = func(e *expr.Expr) *expr.Expr {
		if !test(e) {
			return nil
		}
		if at := expr.Index(done, e); at >= 0 {
			return replacements[at]
		}
		if inputs == nil {
			inputs = slices.Clone(n.Children)
		}
		original := e
		if e.Kind == expr.Subquery {
			e = e.MapArgs(func(arg *expr.Expr) *expr.Expr { return arg.Replace(replace) })
		}
		side := slices.IndexFunc(inputs, func(input *plan.Node) bool { return readsOnly(input.Columns())(e) })
		if side < 0 {
			o.fail(types.Errorf(unsupportedSubquery+"UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION",
				"A subquery in the condition of this join cannot read both of its sides."))
			return original
		}
		var replacement *expr.Expr
		inputs[side], replacement = join(e, inputs[side])
		done, replacements = append(done, original), append(replacements, replacement)
		return replacement
	}
	rewritten := n.MapExprs(func(whole *expr.Expr) *expr.Expr { return whole.Replace(replace) })
	if rewritten == n {
		return n
	}
	return plan.Projected(rewritten.WithChildren(inputs...), n.Output)
}

const unsupportedSubquery = "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY."

// liftSubqueries moves the conditions of an inner join that hold a subquery over both sides into a filter above it.
func liftSubqueries(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Join](n)
	if !ok || !op.Type.InnerLike() || !op.Cond.Any(becomesJoin) {
		return n
	}
	lifted, kept := split(expr.Conjuncts(op.Cond), func(cond *expr.Expr) bool { return cond.Any(becomesJoin) })
	return filter(lifted, n.WithOp(withCond(op, kept)))
}
