package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// forInput returns a function that rewrites an expression on n's columns to read input's, by position.
func forInput(n, input *plan.Node) func(*expr.Expr) *expr.Expr {
	columns := byPosition(n, input)
	return func(e *expr.Expr) *expr.Expr { return e.ReplaceColumns(columns) }
}

func byPosition(from, to *plan.Node) map[expr.ID]*expr.Expr {
	columns := make(map[expr.ID]*expr.Expr, len(from.Output))
	for i, column := range from.Output {
		columns[column.ID] = to.Output[i]
	}
	return columns
}

// pushProjectionThroughUnion computes a projection in each input of a union instead of above it.
func (o *optimizer) pushProjectionThroughUnion(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Project](n)
	if !ok || !plan.Is[*plan.Union](n.Child()) || !all(op.List, expr.Deterministic) {
		return n
	}
	union := n.Child()
	return union.MapChildren(func(input *plan.Node) *plan.Node {
		list := expr.Map(op.List, forInput(union, input))
		if input != union.Child() {
			list = expr.Map(list, func(item *expr.Expr) *expr.Expr {
				if item.Kind == expr.Alias {
					return o.alias(item.Args[0], item.Name)
				}
				return item
			})
		}
		return plan.New(&plan.Project{List: list}, input)
	})
}

// combineUnions flattens a union of unions. Under DISTINCT, an inner DISTINCT goes too.
func (o *optimizer) combineUnions(n *plan.Node) *plan.Node {
	switch {
	case plan.Is[*plan.Union](n):
		return n.WithChildren(o.unionInputs(n, false)...)
	case isDistinctUnion(n):
		return n.WithChildren(n.Child().WithChildren(o.unionInputs(n.Child(), true)...))
	}
	return n
}

// dropRepeatedInputs keeps one of the inputs of a UNION that compute the same rows.
func dropRepeatedInputs(n *plan.Node) *plan.Node {
	if !isDistinctUnion(n) {
		return n
	}
	union, seen := n.Child(), map[plan.Fingerprint]bool{}
	inputs := slices.DeleteFunc(slices.Clone(union.Children), func(input *plan.Node) bool {
		repeated := seen[input.Fingerprint()]
		seen[input.Fingerprint()] = true
		return repeated && input.Find(func(x *plan.Node) bool { return !all(x.Exprs(), expr.Deterministic) }) == nil
	})
	if len(inputs) == 1 {
		return n.WithChildren(inputs[0])
	}
	return n.WithChildren(union.WithChildren(inputs...))
}

func isDistinctUnion(n *plan.Node) bool {
	op, ok := plan.As[*plan.Aggregate](n)
	return ok && plan.Is[*plan.Union](n.Child()) && expr.SameList(op.Keys, n.Child().Output) && expr.SameList(op.List, op.Keys)
}

func (o *optimizer) unionInputs(n *plan.Node, distinct bool) []*plan.Node {
	if below, restore := belowProject(n); distinct && isDistinctUnion(below) && all(n.Exprs(), expr.Deterministic) {
		n = restore(below.Child())
	}
	if n = o.pushProjectionThroughUnion(n); !plan.Is[*plan.Union](n) {
		return []*plan.Node{n}
	}
	inputs := make([][]*plan.Node, len(n.Children))
	for i, input := range n.Children {
		inputs[i] = o.unionInputs(input, distinct)
	}
	return slices.Concat(inputs...)
}
