package optimize

import (
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

// inferFilters writes out what filters and join conditions imply. This is why the NULL keys of an
// inner join never reach its shuffles.
func (o *optimizer) inferFilters(n *plan.Node) *plan.Node {
	if !conf.PropagateConstraints.Get(o.settings) {
		return n
	}
	switch op := n.Op.(type) {
	case *plan.Filter:
		stated := setOf(expr.Conjuncts(op.Cond)...)
		if _, fresh := split(o.newsFor(n.Child(), o.constraints(n)), stated.has); len(fresh) > 0 {
			return filter(append(fresh, op.Cond), n.Child())
		}
	case *plan.Join:
		if op.Type == plan.Existence {
			break
		}
		known := &constraints{}
		o.inherit(known, n.Children[plan.Left])
		o.inherit(known, n.Children[plan.Right])
		known.add(expr.Conjuncts(op.Cond)...)
		known.copyAcrossEqualities()
		for side, child := range n.Children {
			if dropsUnmatched(op.Type, plan.Side(side)) {
				n = withChild(n, plan.Side(side), filter(o.newsFor(child, known), child))
			}
		}
	}
	return n
}

// filterEmptyArrays drops early the rows that an explode would make nothing of.
func (o *optimizer) filterEmptyArrays(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Explode](n)
	if !ok || op.Outer || !isColumn(op.Array) {
		return n
	}
	hasElements := o.call(expr.Greater, o.call("size", op.Array), expr.NewInteger(types.Int, 0))
	return n.WithChildren(filter([]*expr.Expr{hasElements, expr.NewPredicate(expr.IsNotNull, op.Array)}, n.Child()))
}

// newsFor returns the constraints on n's columns that n does not meet yet.
func (o *optimizer) newsFor(n *plan.Node, c *constraints) []*expr.Expr {
	_, fresh := split(c.about(n.Output), o.constraints(n).has)
	return fresh
}

// pruneFilter removes the conditions that the input meets already, and the input of a filter that nothing passes.
func (o *optimizer) pruneFilter(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Filter](n)
	switch {
	case !ok:
		return n
	case op.Cond.IsBool(true):
		return n.Child()
	case op.Cond.Kind == expr.Literal:
		return plan.NoValues(n.Output)
	}
	if met, rest := split(expr.Conjuncts(op.Cond), o.constraints(n.Child()).has); len(met) > 0 {
		return filter(rest, n.Child())
	}
	return n
}
