package analyze

import (
	"slices"
	"strconv"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// build stacks, in Spark's order: the aggregation or a projection of the input, HAVING, windows,
// and the projections that finish the select list.
func (b *selection) build() *plan.Node {
	node := b.input.node
	if b.grouping == nil {
		node = b.explodeEarly(node)
	}
	var base, late []*expr.Expr
	input := b.input.node.Columns()
	for _, item := range b.list {
		if b.isLate(item, input) {
			late = append(late, item)
			b.late.Add(item.ID)
		} else {
			base = append(base, item)
		}
	}
	expose := func(e *expr.Expr) *expr.Expr { return b.expose(e, &base, b.late) }
	for _, w := range b.windows {
		w.mapInputs(func(e *expr.Expr) *expr.Expr { return b.extract(e, &base) })
	}
	for _, op := range b.generators {
		op.Array = expose(op.Array)
	}
	late, having := expr.Map(late, expose), expose(b.having)

	if b.grouping == nil {
		node = plan.Projected(node, base)
	} else {
		node = b.aggregate(node, base)
	}
	if having != nil {
		node = plan.New(&plan.Filter{Cond: having}, node)
	}
	for _, op := range b.generators {
		node = explode(op, node)
	}
	node = b.windowOperators(node)
	return plan.Projected(projectInLayers(node, late), expr.Refs(b.list))
}

// explodeEarly applies the generators directly to the input, which makes their columns ordinary ones.
func (b *selection) explodeEarly(node *plan.Node) *plan.Node {
	for _, op := range b.generators {
		node = explode(op, node)
	}
	b.generators, b.late = nil, expr.ColumnSet{}
	for _, w := range b.windows {
		b.late.Add(w.column.ID)
	}
	return node
}

// isLate reports whether an item needs a window function, a generator or a lateral alias; or, over
// groups, a subquery that will become a join.
func (b *selection) isLate(item *expr.Expr, input expr.ColumnSet) bool {
	late := false
	item.Replace(func(e *expr.Expr) *expr.Expr {
		switch {
		case e.Kind == expr.Column:
			late = late || b.late.Has(e.ID) || b.defined.Has(e.ID) && !input.Has(e.ID) && b.list[expr.Position(b.list, e.ID)].Kind == expr.Alias
		case b.grouping == nil:
		case e.Kind == expr.Aggregate, b.grouping.isKey(e):
			return e
		case e.Kind == expr.Subquery:
			late = late || len(e.Args) > 0 || e.Name != expr.ScalarSubquery
			if at := slices.Index(b.items(), item); at >= 0 && b.windows == nil && e.Name == expr.ScalarSubquery && len(e.Args) > 0 {
				b.failf(b.positions[at], "SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION",
					"Over groups, a correlated subquery must be a grouping key or stand inside an aggregate function, such as first.")
			}
		}
		return nil
	})
	return late
}

// expose rewrites e to read the output of list, and appends to list the columns, grouping keys and
// aggregate calls that it lacks. Columns in skip come from elsewhere.
func (b *selection) expose(whole *expr.Expr, list *[]*expr.Expr, skip expr.ColumnSet) *expr.Expr {
	return whole.Replace(func(e *expr.Expr) *expr.Expr {
		switch {
		case e.Kind == expr.Literal, e.Kind == expr.Column && (skip.Has(e.ID) || expr.Position(*list, e.ID) >= 0):
			return e
		case e.Kind == expr.Alias:
			return nil
		}
		if b.grouping != nil || b.syntax.Distinct {
			if at := computing(*list, e); at >= 0 {
				return (*list)[at].Ref()
			}
		}
		if e.Kind == expr.Column || e.Kind == expr.Aggregate || b.grouping != nil && b.grouping.isKey(e) {
			return b.appendTo(list, e)
		}
		return nil
	})
}

// extract moves the whole of a window's argument or key into list, as Spark does, so that a shuffle
// carries its value and not its inputs.
func (b *selection) extract(e *expr.Expr, list *[]*expr.Expr) *expr.Expr {
	if expr.Foldable(e) {
		return e
	}
	for _, item := range *list {
		if item.Same(e) || item.Kind == expr.Alias && !b.defined.Has(item.ID) && item.Args[0].Same(e) {
			return item.Ref()
		}
	}
	return b.appendTo(list, e)
}

func (b *selection) appendTo(list *[]*expr.Expr, e *expr.Expr) *expr.Expr {
	if e.Kind != expr.Column {
		e = b.alias(e, "_w"+strconv.Itoa(len(*list)))
	}
	*list = append(*list, e)
	return e.Ref()
}

// computing returns the position of the item that computes e, or -1.
func computing(list []*expr.Expr, e *expr.Expr) int {
	return slices.IndexFunc(list, func(item *expr.Expr) bool { return item.Unaliased().Same(e) })
}

// projectInLayers adds the items to node's columns, each above those that it reads.
func projectInLayers(node *plan.Node, items []*expr.Expr) *plan.Node {
	list, available := slices.Clone(node.Output), node.Columns()
	for _, item := range items {
		if !expr.Used(item).SubsetOf(available) {
			node = plan.Projected(node, list)
			list, available = slices.Clone(node.Output), node.Columns()
		}
		if !available.Has(item.ID) {
			list = append(list, item)
		}
	}
	return plan.Projected(node, list)
}
