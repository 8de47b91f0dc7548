package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// keepsOnlyOwnRows reports whether a join's output has a side's columns and never pads them with NULLs,
// so that a filter on them means the same above and below the join.
func keepsOnlyOwnRows(t plan.JoinType, side plan.Side) bool {
	if side == plan.Left {
		return t != plan.RightOuter && t != plan.FullOuter
	}
	return t.InnerLike() || t == plan.RightOuter
}

// dropsUnmatched reports whether a side's rows that fail the join's condition have no effect.
func dropsUnmatched(t plan.JoinType, side plan.Side) bool {
	if side == plan.Left {
		return t.InnerLike() || t == plan.LeftSemi || t == plan.RightOuter
	}
	return t != plan.RightOuter && t != plan.FullOuter && t != plan.LeftSingle
}

// pushPredicate moves conditions one operator down.
func pushPredicate(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Filter](n)
	if !ok || plan.Is[*plan.Join](n.Child()) {
		return pushPredicateThroughJoin(n)
	}
	child := n.Child()
	if len(child.Children) == 0 {
		return n
	}
	conds := expr.Conjuncts(op.Cond)
	switch below := child.Op.(type) {
	case *plan.Filter:
		// The lower conditions stay first, since they may guard the upper ones against an error.
		if moved, kept := split(conds, expr.Deterministic); len(moved) > 0 && expr.Deterministic(below.Cond) {
			merged := setOf(append(expr.Conjuncts(below.Cond), moved...)...)
			return filter(kept, pushPredicate(filter(merged.list, child.Child())))
		}
	case *plan.Project:
		if all(below.List, expr.Deterministic) {
			if cond := substitution(below.List)(op.Cond); !overgrown(cond) {
				return child.WithChildren(filter([]*expr.Expr{cond}, child.Child()))
			}
		}
	case *plan.Union:
		if moved, kept := split(conds, expr.Deterministic); len(moved) > 0 {
			return filter(kept, child.MapChildren(func(input *plan.Node) *plan.Node {
				return filter(expr.Map(moved, forInput(child, input)), input)
			}))
		}
	default:
		if moved, kept := passDown(conds, child, nil); len(moved) > 0 {
			return filter(kept, child.WithChildren(filter(moved, child.Child())))
		}
	}
	return n
}

// overgrown stops inlining before a stack of projections, each using its input twice, doubles a condition without end.
func overgrown(e *expr.Expr) bool {
	const maxSize = 200_000
	size := 0
	return e.Any(func(*expr.Expr) bool { size++; return size > maxSize })
}

// passDown splits the conditions on the output of n, an operator with one input, into those that mean
// the same on its input, rewritten for it, and the rest. They may also read the columns of beside.
func passDown(conds []*expr.Expr, n *plan.Node, beside []*expr.Expr) (moved, kept []*expr.Expr) {
	passing, translate := passingColumns(n)
	if passing == nil || !all(n.Exprs(), expr.Deterministic) {
		return nil, conds
	}
	within := readsOnly(expr.Defined(slices.Concat(passing, beside)))
	for _, cond := range conds {
		// Spark leaves a condition that reads no column, such as one on a subquery's value, above an aggregate.
		stays := plan.Is[*plan.Aggregate](n) && !cond.Has(expr.Column)
		if e := translate(cond); !stays && expr.Deterministic(cond) && within(e) && !e.Has(expr.Aggregate) {
			moved = append(moved, e)
		} else {
			kept = append(kept, cond)
		}
	}
	return moved, kept
}

// passingColumns returns the input columns by which rows may be dropped before n instead of after it,
// or nil if none may; and how to write a condition on n's output in terms of its input.
func passingColumns(n *plan.Node) ([]*expr.Expr, func(*expr.Expr) *expr.Expr) {
	unchanged := func(e *expr.Expr) *expr.Expr { return e }
	switch op := n.Op.(type) {
	case *plan.Aggregate:
		if len(op.Keys) > 0 { // without keys it gives a row even for no input
			return n.Child().Output, substitution(op.List)
		}
	case *plan.Window:
		if all(op.Partition, isColumn) {
			return append([]*expr.Expr{}, op.Partition...), unchanged
		}
	case *plan.Sort, *plan.Repartition, *plan.Expand, *plan.Explode:
		return n.Child().Output, unchanged
	}
	return nil, nil
}

// pushPredicateThroughJoin moves the conditions of a filter on a join, or of the join itself, to the side that they read.
func pushPredicateThroughJoin(n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Filter:
		join, ok := plan.As[*plan.Join](n.Child())
		if !ok {
			break
		}
		node, kept := pushToSides(n.Child(), expr.Conjuncts(op.Cond), keepsOnlyOwnRows)
		if join.Type.InnerLike() {
			var absorbed []*expr.Expr
			if absorbed, kept = split(kept, fitsInJoin); len(absorbed) > 0 {
				node = node.WithOp(withCond(join, append(absorbed, expr.Conjuncts(join.Cond)...)))
			}
		}
		if node != n.Child() {
			return filter(kept, node)
		}
	case *plan.Join:
		conds := expr.Conjuncts(op.Cond)
		node, kept := pushToSides(n, conds, dropsUnmatched)
		if op.Type != plan.FullOuter && len(kept) > 1 {
			// Spark puts the conditions on the preserved side first, which orders the keys.
			preserved := n.Children[plan.Left]
			if op.Type == plan.RightOuter {
				preserved = n.Children[plan.Right]
			}
			within := readsOnly(preserved.Columns())
			own, rest := split(kept, func(cond *expr.Expr) bool { return within(cond) && expr.Deterministic(cond) })
			kept = append(own, rest...)
		}
		if !slices.Equal(kept, conds) {
			return node.WithOp(withCond(op, kept))
		}
	}
	return n
}

// pushToSides filters each side that allows it by the conditions on that side alone, and returns the other conditions.
func pushToSides(join *plan.Node, conds []*expr.Expr, allows func(plan.JoinType, plan.Side) bool) (*plan.Node, []*expr.Expr) {
	left, right := readsOnly(join.Children[plan.Left].Columns()), readsOnly(join.Children[plan.Right].Columns())
	t := join.Op.(*plan.Join).Type
	var moved [2][]*expr.Expr
	var kept []*expr.Expr
	for _, cond := range conds {
		side := plan.Right
		if left(cond) {
			side = plan.Left
		}
		if (side == plan.Left || right(cond)) && allows(t, side) && expr.Deterministic(cond) {
			moved[side] = append(moved[side], cond)
		} else {
			kept = append(kept, cond)
		}
	}
	return join.WithChildren(filter(moved[plan.Left], join.Children[plan.Left]), filter(moved[plan.Right], join.Children[plan.Right])), kept
}

// pushImpliedPredicates filters each side of a join by what an OR over both sides implies for it:
// (a = 1 AND x = 2) OR (a = 3 AND x = 4) implies a = 1 OR a = 3.
func (o *optimizer) pushImpliedPredicates(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Join](n)
	if !ok {
		return n
	}
	for _, cond := range expr.Conjuncts(op.Cond) {
		if !cond.Is(expr.Or) || o.derived[cond] || !expr.Deterministic(cond) {
			continue
		}
		o.derived[cond] = true
		for side, child := range n.Children {
			if implied := implication(cond, readsOnly(child.Columns())); implied != nil && dropsUnmatched(op.Type, plan.Side(side)) {
				n = withChild(n, plan.Side(side), filter([]*expr.Expr{implied}, child))
			}
		}
	}
	return n
}

// implication returns a condition that cond implies and whose parts all pass the test, or nil.
func implication(cond *expr.Expr, test func(*expr.Expr) bool) *expr.Expr {
	if !cond.Is(expr.And) && !cond.Is(expr.Or) {
		if test(cond) {
			return cond
		}
		return nil
	}
	switch left, right := implication(cond.Args[0], test), implication(cond.Args[1], test); {
	case left != nil && right != nil:
		return expr.NewPredicate(cond.Name, left, right)
	case cond.Is(expr.Or):
		return nil
	case left != nil:
		return left
	default:
		return right
	}
}
