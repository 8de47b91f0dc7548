package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// joinChain is a left-deep run of inner joins and the filters between them.
type joinChain struct {
	inputs []chainInput
	conds  []*expr.Expr
}

type chainInput struct {
	node *plan.Node
	how  plan.JoinType
}

func asPlainJoin(n *plan.Node) (*plan.Join, bool) {
	op, ok := plan.As[*plan.Join](n)
	return op, ok && op.Type.InnerLike() && op.Hints == [2]plan.JoinHint{}
}

func (c *joinChain) flatten(n *plan.Node, how plan.JoinType) {
	if op, ok := asPlainJoin(n); ok {
		c.flatten(n.Children[plan.Left], op.Type)
		c.inputs, c.conds = append(c.inputs, chainInput{n.Children[plan.Right], op.Type}), append(c.conds, expr.Conjuncts(op.Cond)...)
		return
	}
	if op, ok := plan.As[*plan.Filter](n); ok {
		if _, ok := asPlainJoin(n.Child()); ok {
			c.flatten(n.Child(), plan.Inner)
			c.conds = append(c.conds, expr.Conjuncts(op.Cond)...)
			return
		}
	}
	c.inputs = append(c.inputs, chainInput{n, how})
}

// reorderJoins avoids cross products. It keeps the written order, except that it skips ahead to the
// first input that some condition ties to those joined so far. Sizes play no part.
func reorderJoins(n *plan.Node) *plan.Node {
	var chain joinChain
	if plan.Is[*plan.Join](n) || plan.Is[*plan.Filter](n) {
		chain.flatten(n, plan.Inner)
	}
	if len(chain.inputs) < 3 || len(chain.conds) == 0 {
		return n.MapChildren(reorderJoins)
	}
	joined, rest, conds := reorderJoins(chain.inputs[0].node), chain.inputs[1:], chain.conds
	for len(rest) > 0 {
		at := firstTied(joined, rest, conds)
		next := rest[at]
		rest = slices.Delete(rest, at, at+1)
		within := readsOnly(columnsOf(joined, next.node))
		var ready []*expr.Expr
		ready, conds = split(conds, func(cond *expr.Expr) bool { return within(cond) && fitsInJoin(cond) })
		joined = plan.New(&plan.Join{Type: next.how, Cond: expr.AllOf(ready)}, joined, reorderJoins(next.node))
	}
	return plan.Projected(filter(conds, joined), n.Output)
}

func firstTied(joined *plan.Node, rest []chainInput, conds []*expr.Expr) int {
	left := joined.Columns()
	var open []*expr.Expr
	for _, cond := range conds {
		if used := expr.Used(cond); used.IsEmpty() || used.Intersects(left) && !used.SubsetOf(left) {
			open = append(open, cond)
		}
	}
	return max(0, slices.IndexFunc(rest, func(input chainInput) bool {
		right := input.node.Columns()
		return slices.ContainsFunc(open, func(cond *expr.Expr) bool {
			return !cond.Any(func(e *expr.Expr) bool { return isColumn(e) && !left.Has(e.ID) && !right.Has(e.ID) })
		})
	}))
}
