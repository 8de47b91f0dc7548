package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// mergeSubqueries gives the scalar subqueries that differ only in what they compute from the same rows
// one plan, with a column for each. Equal plans run once, so those rows are read once.
func (o *optimizer) mergeSubqueries(root *plan.Node) *plan.Node {
	type member struct {
		group  int
		column expr.ID
	}
	var groups []*plan.Node
	members := map[*plan.Subquery]member{}
	root.Walk(func(n *plan.Node) {
		for _, e := range n.Subqueries() {
			sub := plan.SubqueryOf(e)
			if _, seen := members[sub]; seen || e.Name != expr.ScalarSubquery || !conf.ReuseSubquery.Get(o.settings) {
				continue
			}
			value := sub.Root.Output[sub.Column]
			at := slices.IndexFunc(groups, func(group *plan.Node) bool { return merge(group, sub.Root) != nil })
			if at < 0 {
				at, groups = len(groups), append(groups, sub.Root)
			} else {
				both := merge(groups[at], sub.Root)
				groups[at], value = both.node, both.columns[value.ID]
			}
			members[sub] = member{at, value.ID}
		}
	})
	if len(groups) == len(members) {
		return root
	}
	return root.RewriteUp(func(n *plan.Node) *plan.Node {
		return mapSubqueries(n, func(e *expr.Expr) *expr.Expr {
			m, ok := members[plan.SubqueryOf(e)]
			if !ok {
				return e
			}
			changed := *e
			changed.Plan = &plan.Subquery{ID: e.Plan.Number(), Root: groups[m.group], Column: expr.Position(groups[m.group].Output, m.column)}
			return &changed
		})
	})
}

// merged is a plan that has all the columns of a first one, and stands for a second one too.
type merged struct {
	node *plan.Node
	// columns gives, for each column of the second plan, the one of node that has its values.
	columns map[expr.ID]*expr.Expr
}

func (m *merged) translate(e *expr.Expr) *expr.Expr { return e.ReplaceColumns(m.columns) }

// merge returns nil unless both plans give the same rows, apart from their columns.
func merge(first, second *plan.Node) *merged {
	if !all(slices.Concat(first.Exprs(), second.Exprs()), expr.Deterministic) {
		return nil
	}
	if plan.Is[*plan.Project](first) || plan.Is[*plan.Project](second) {
		firstInput, firstList := projection(first)
		secondInput, secondList := projection(second)
		both := merge(firstInput, secondInput)
		if both == nil {
			return nil
		}
		list := both.combine(firstList, secondList)
		both.node = plan.Projected(both.node, list)
		return both
	}
	switch a := first.Op.(type) {
	case *plan.Aggregate:
		b, ok := plan.As[*plan.Aggregate](second)
		if both := mergeInputs(first, second, ok); both != nil && expr.SameList(a.Keys, expr.Map(b.Keys, both.translate)) && planAlike(a, b) {
			both.node = both.node.WithOp(&plan.Aggregate{Keys: a.Keys, List: both.combine(a.List, b.List)})
			return both
		}
	case *plan.Filter:
		b, ok := plan.As[*plan.Filter](second)
		if both := mergeInputs(first, second, ok); both != nil && a.Cond.Same(both.translate(b.Cond)) {
			return both
		}
	case *plan.Join:
		b, ok := plan.As[*plan.Join](second)
		ok = ok && a.Type == b.Type && a.Hints == b.Hints && a.Type != plan.Existence
		if both := mergeInputs(first, second, ok); both != nil && a.Cond.Same(both.translate(b.Cond)) {
			return both
		}
	default:
		if first.Fingerprint() == second.Fingerprint() {
			return &merged{first, byPosition(second, first)}
		}
	}
	return nil
}

func projection(n *plan.Node) (input *plan.Node, list []*expr.Expr) {
	if op, ok := plan.As[*plan.Project](n); ok {
		return n.Child(), op.List
	}
	return n, n.Output
}

// mergeInputs returns first's operator over the merged inputs of two nodes, if their operators are alike.
func mergeInputs(first, second *plan.Node, alike bool) *merged {
	if !alike {
		return nil
	}
	both := &merged{}
	inputs := make([]*plan.Node, len(first.Children))
	for i := range inputs {
		input := merge(first.Children[i], second.Children[i])
		if input == nil {
			return nil
		}
		inputs[i] = input.node
		for id, column := range input.columns {
			both.columns = put(both.columns, id, column)
		}
	}
	both.node = first.WithChildren(inputs...)
	return both
}

// combine returns first with the items of second that it lacks, and makes m.columns say where each of those is.
func (m *merged) combine(first, second []*expr.Expr) []*expr.Expr {
	list, columns := slices.Clone(first), map[expr.ID]*expr.Expr{}
	for _, item := range second {
		translated := m.translate(item)
		at := slices.IndexFunc(list, func(other *expr.Expr) bool { return other.Unaliased().Same(translated.Unaliased()) })
		if at < 0 {
			at, list = len(list), append(list, translated)
		}
		columns[item.ID] = list[at].Ref()
	}
	m.columns = columns
	return list
}

// planAlike reports whether merging two aggregates would leave them plannable, and neither with a slower operator.
func planAlike(a, b *plan.Aggregate) bool {
	special := func(call *expr.Expr) bool {
		return call.Distinct || expr.KeepsObjectState(call) || call.Type.IsBytes()
	}
	return !slices.ContainsFunc(aggregateCalls(slices.Concat(a.List, b.List)), special)
}
