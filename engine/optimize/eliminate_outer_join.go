package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// eliminateOuterJoin weakens an outer join whose padded rows a filter drops, and removes one whose
// other side is not read and can add no row that matters.
func (o *optimizer) eliminateOuterJoin(n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Filter:
		if join, ok := plan.As[*plan.Join](n.Child()); ok && isOuter(join.Type) {
			return o.weakenOuterJoin(n, op.Cond, join)
		}
	case *plan.Aggregate:
		below, restore := belowProject(n.Child())
		reader := n
		if below != n.Child() {
			reader = n.Child()
		}
		if side, ok := onlySideRead(reader, below); ok && blindToDuplicates(op) && all(n.Exprs(), expr.Deterministic) {
			return n.WithChildren(restore(below.Children[side]))
		}
	case *plan.Project:
		if side, ok := onlySideRead(n, n.Child()); ok {
			keys, _ := plan.EquiKeys(n.Child())
			if other := side.Other(); len(keys[other]) > 0 && o.distinctOn(n.Child().Children[other], keys[other]) {
				return n.WithChildren(n.Child().Children[side])
			}
		}
	}
	return n
}

func isOuter(t plan.JoinType) bool {
	return t == plan.LeftOuter || t == plan.RightOuter || t == plan.FullOuter
}

// onlySideRead returns the preserved side of a left or right outer join, if reader needs nothing else of it.
func onlySideRead(reader, join *plan.Node) (plan.Side, bool) {
	op, ok := plan.As[*plan.Join](join)
	if !ok || op.Type != plan.LeftOuter && op.Type != plan.RightOuter {
		return 0, false
	}
	side := plan.Left
	if op.Type == plan.RightOuter {
		side = plan.Right
	}
	return side, all(reader.Exprs(), readsOnly(join.Children[side].Columns())) && all(reader.Exprs(), expr.Deterministic)
}

func (o *optimizer) weakenOuterJoin(n *plan.Node, cond *expr.Expr, join *plan.Join) *plan.Node {
	known := &constraints{}
	known.add(uncorrelatedParts(cond)...)
	var padded [2]bool // whether rows padded on that side survive
	for side, child := range n.Child().Children {
		padded[side] = !keepsOnlyOwnRows(join.Type, plan.Side(side)) && !slices.ContainsFunc(known.about(child.Output), o.rejectsNulls)
	}
	weaker := *join
	switch padded {
	case [2]bool{false, false}:
		weaker.Type = plan.Inner
	case [2]bool{false, true}:
		weaker.Type = plan.LeftOuter
	case [2]bool{true, false}:
		weaker.Type = plan.RightOuter
	}
	if weaker.Type == join.Type {
		return n
	}
	return n.WithChildren(n.Child().WithOp(&weaker))
}

// rejectsNulls reports whether cond is false or NULL when all its columns are NULL.
func (o *optimizer) rejectsNulls(cond *expr.Expr) bool {
	onNulls := cond.Rewrite(func(e *expr.Expr) *expr.Expr {
		if isColumn(e) {
			return expr.NewNull(e.Type)
		}
		return expr.RefreshNullable(e)
	})
	if !expr.Foldable(onNulls) {
		return false
	}
	value, err := expr.Evaluate(o.env, onNulls)
	return err == nil && (value.Null || value.Int == 0)
}

// distinctOn reports whether no two rows of n are known to share the given keys.
func (o *optimizer) distinctOn(n *plan.Node, keys []*expr.Expr) bool {
	columns, _ := split(keys, isColumn)
	set := expr.Defined(columns)
	return slices.ContainsFunc(plan.NewEstimator(o.settings).DistinctKeys(n), func(key expr.ColumnSet) bool { return key.SubsetOf(set) })
}
