package optimize

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

func isCorrelatedScalar(e *expr.Expr) bool { return becomesJoin(e) && e.Name == expr.ScalarSubquery }

// joinScalarSubqueries turns each correlated scalar subquery into a left join.
func (o *optimizer) joinScalarSubqueries(n *plan.Node) *plan.Node {
	if op, ok := plan.As[*plan.Join](n); ok && op.Cond.Any(isCorrelatedScalar) {
		n = liftSubqueries(n)
	}
	return o.joinSubqueries(n, isCorrelatedScalar, o.scalarJoin)
}

func (o *optimizer) scalarJoin(e *expr.Expr, outer *plan.Node) (*plan.Node, *expr.Expr) {
	root := o.planOf(e)
	result := root.Output[0].WithNullable(true)
	aggregate, value := overWholeInput(root)
	if aggregate != nil {
		// Grouped by the correlation keys, the aggregate has no row for a key without input, where it had
		// one before. Unless that row's value was NULL anyway, it must be put back: a count is 0 there.
		onNone := value.Substitute(aggregate.Op.(*plan.Aggregate).List)
		if onNone = o.simplify(bindOuter(mapCalls(onNone, onNoRows), e.Args), true); !isNullLiteral(onNone) {
			found := o.alias(expr.NewBool(true), "alwaysTrue")
			root = plan.Projected(aggregate, []*expr.Expr{o.alias(value, result.Name), found})
			missing := expr.NewPredicate(expr.IsNull, found.Ref().WithNullable(true))
			result = o.call(expr.Case, missing, onNone, root.Output[0].WithNullable(true))
		}
	}
	outer, inner, conds := o.decorrelate(root, e.Args, outer, aggregate)
	op := &plan.Join{Type: plan.LeftOuter, Cond: expr.AllOf(conds)}
	keys, _ := plan.EquiKeys(plan.New(op, outer, inner))
	grouped := root.Find(plan.Is[*plan.Aggregate]) != nil && o.distinctOn(inner, expr.Map(keys[plan.Right], unwidened))
	if plan.MaxRows(root) > 1 && !grouped {
		op.Type = plan.LeftSingle
	}
	return o.joinTo(outer, op, inner), result
}

// overWholeInput matches a subquery that computes its value from an aggregate without keys. It returns
// that aggregate, and the value in terms of its output, with HAVING as a condition; or nils.
func overWholeInput(root *plan.Node) (aggregate *plan.Node, value *expr.Expr) {
	value = root.Output[0]
	for n := root; ; n = n.Child() {
		switch op := n.Op.(type) {
		case *plan.Aggregate:
			if len(op.Keys) > 0 || !fitsInJoin(value) {
				return nil, nil
			}
			return n, value
		case *plan.Project:
			value = value.Substitute(op.List)
		case *plan.Filter:
			value = expr.NewCase(op.Cond, value, expr.NewNull(value.Type))
		case *plan.Sort, *plan.Hint:
		default:
			return nil, nil
		}
	}
}
