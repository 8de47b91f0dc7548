package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

// replaceSetOperation turns INTERSECT and EXCEPT into joins, and their ALL forms into counting.
func (o *optimizer) replaceSetOperation(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.SetOperation](n)
	if !ok {
		return n
	}
	left, right := n.Children[plan.Left], n.Children[plan.Right]
	switch {
	case op.All && op.Except:
		return o.exceptAll(left, right)
	case op.All:
		return o.intersectAll(left, right)
	}
	join := &plan.Join{Type: plan.LeftSemi, Cond: expr.AllOf(pairwise(expr.NullSafeEqual, left.Output, right.Output))}
	if op.Except {
		if rest := exceptAsFilter(left, right); rest != nil {
			return plan.Distinct(rest)
		}
		join.Type = plan.LeftAnti
	}
	return plan.Distinct(plan.New(join, left, right))
}

// exceptAsFilter returns left without right, if right is a filter of the same rows by columns that both give; or else nil.
func exceptAsFilter(left, right *plan.Node) *plan.Node {
	leftBase, leftConds, leftList := unfiltered(left)
	rightBase, rightConds, rightList := unfiltered(right)
	if len(rightConds) == 0 || leftBase.Fingerprint() != rightBase.Fingerprint() || !all(slices.Concat(leftConds, rightConds), fitsInJoin) ||
		!all(rightList, isColumn) || !all(rightConds, readsOnly(right.Columns())) ||
		!expr.SameList(leftList, expr.Map(rightList, forInput(rightBase, leftBase))) {
		return nil
	}
	cond := forInput(right, left)(expr.AllOf(rightConds))
	return filter([]*expr.Expr{not(expr.NewPredicate(expr.NullSafeEqual, cond, expr.NewBool(true)))}, left)
}

// unfiltered takes apart a projection of filters.
func unfiltered(n *plan.Node) (base *plan.Node, conds, list []*expr.Expr) {
	for base, list = projection(n); plan.Is[*plan.Filter](base); base = base.Child() {
		conds = append(base.Exprs(), conds...)
	}
	return base, conds, list
}

func (o *optimizer) exceptAll(left, right *plan.Node) *plan.Node {
	both := plan.New(&plan.Union{}, o.tagged(left, expr.NewInteger(types.BigInt, 1)), o.tagged(right, expr.NewInteger(types.BigInt, -1)))
	columns, surplus := both.Output[1:], o.alias(o.call("sum", both.Output[0]), "sum")
	counted := plan.New(&plan.Aggregate{Keys: columns, List: append(slices.Clone(columns), surplus)}, both)
	return o.replicate(columns, surplus.Ref(), filter([]*expr.Expr{isPositive(surplus.Ref())}, counted))
}

func (o *optimizer) intersectAll(left, right *plan.Node) *plan.Node {
	present, absent := expr.NewBool(true), expr.NewNull(types.Of(types.Boolean))
	both := plan.New(&plan.Union{}, o.tagged(left, present, absent), o.tagged(right, absent, present))
	columns := both.Output[2:]
	inLeft, inRight := o.alias(o.call("count", both.Output[0]), "vcol1_count"), o.alias(o.call("count", both.Output[1]), "vcol2_count")
	counted := plan.New(&plan.Aggregate{Keys: columns, List: append([]*expr.Expr{inLeft, inRight}, columns...)}, both)
	shared := filter([]*expr.Expr{isPositive(inLeft.Ref()), isPositive(inRight.Ref())}, counted)
	return o.replicate(columns, o.call("least", inLeft.Ref(), inRight.Ref()), shared)
}

func isPositive(count *expr.Expr) *expr.Expr {
	return expr.NewPredicate(expr.Greater, count, expr.NewInteger(types.BigInt, 0))
}

// tagged returns n with constant columns in front.
func (o *optimizer) tagged(n *plan.Node, tags ...*expr.Expr) *plan.Node {
	return plan.Projected(n, slices.Concat(expr.Map(tags, func(tag *expr.Expr) *expr.Expr { return o.alias(tag, "vcol") }), n.Output))
}

// replicate gives each row of input as many times as count says.
func (o *optimizer) replicate(columns []*expr.Expr, count *expr.Expr, input *plan.Node) *plan.Node {
	copies := o.call("sequence", expr.NewInteger(types.BigInt, 1), count)
	element := expr.NewColumn(o.ids.Next(), "copy", types.Of(types.BigInt), false)
	// With a position it outlives empty propagation, as the generator that Spark uses here does.
	position := expr.NewColumn(o.ids.Next(), "position", types.Of(types.Int), false)
	return plan.Projected(plan.New(&plan.Explode{Array: copies, Keep: columns, Position: position, Element: element}, input), columns)
}
