package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// maxInferred stops inference on a node with this many predicates. With n tables joined on one key
// their number grows as n², and the work as n⁴.
const maxInferred = 128

// constraints is what is known to hold for every row of a node.
type constraints struct {
	predicates exprSet // none is IS NOT NULL of a column
	notNull    expr.ColumnSet
}

// add notes that cond is true, and so that the columns it cannot be true without are not NULL.
func (c *constraints) add(conds ...*expr.Expr) {
	for _, cond := range conds {
		if !expr.Deterministic(cond) {
			continue
		}
		if cond.Is(expr.IsNotNull) {
			if c.addNotNull(cond.Args[0]); isColumn(cond.Args[0]) {
				continue
			}
		}
		c.addNotNull(cond)
		c.predicates.add(cond)
	}
}

func (c *constraints) addNotNull(e *expr.Expr) {
	if isColumn(e) {
		c.notNull.Add(e.ID)
	} else if expr.NullIntolerant(e) {
		for _, arg := range e.Args {
			c.addNotNull(arg)
		}
	}
}

// inherit notes what holds for an input.
func (o *optimizer) inherit(c *constraints, input *plan.Node) {
	from := o.constraints(input)
	c.predicates.add(from.predicates.list...)
	for _, column := range input.Output {
		if from.notNull.Has(column.ID) {
			c.notNull.Add(column.ID)
		}
	}
}

func (c *constraints) has(cond *expr.Expr) bool {
	if cond.Is(expr.IsNotNull) && isColumn(cond.Args[0]) {
		return c.notNull.Has(cond.Args[0].ID)
	}
	return c.predicates.has(cond)
}

// about returns the constraints on the given columns alone.
func (c *constraints) about(columns []*expr.Expr) []*expr.Expr {
	var conds []*expr.Expr
	for _, column := range c.notNull.Keep(columns) {
		conds = append(conds, expr.NewPredicate(expr.IsNotNull, column))
	}
	return append(conds, c.predicatesOn(columns)...)
}

func (c *constraints) predicatesOn(columns []*expr.Expr) []*expr.Expr {
	within := readsOnly(expr.Defined(columns))
	conds, _ := split(c.predicates.list, func(cond *expr.Expr) bool { return cond.Has(expr.Column) && within(cond) })
	return conds
}

// copyAcrossEqualities adds, for each a = b, what is known of a as known of b. Like Spark, it takes one step.
func (c *constraints) copyAcrossEqualities() {
	known := c.predicates.list
	for _, equality := range known {
		if !equality.Is(expr.Equal) || len(c.predicates.list) > maxInferred {
			continue
		}
		for side, from := range equality.Args {
			to := equality.Args[1-side]
			if !isColumn(from) || !isColumn(to) && (!to.Is(expr.Cast) || !isColumn(to.Args[0])) {
				continue
			}
			swap := map[expr.ID]*expr.Expr{from.ID: to}
			for _, cond := range known {
				if copied := cond.ReplaceColumns(swap); copied != cond && cond != equality && survivesEquality(cond, from) {
					c.add(copied)
				}
			}
		}
	}
}

// survivesEquality rules out copying a predicate that could tell apart two equal values of column: 0.0 and -0.0.
func survivesEquality(cond, column *expr.Expr) bool {
	return !column.Type.IsFloating() || !cond.Any(func(e *expr.Expr) bool {
		return !isComparison(e) && !e.Is(expr.In) && expr.Index(e.Args, column) >= 0
	})
}

func (o *optimizer) constraints(n *plan.Node) *constraints {
	if c := o.known[n]; c != nil {
		return c
	}
	c := &constraints{}
	if conf.PropagateConstraints.Get(o.settings) {
		o.gather(c, n)
		if plan.Is[*plan.Filter](n) || plan.Is[*plan.Join](n) {
			c.copyAcrossEqualities()
		}
		if kept := c.predicatesOn(n.Output); len(kept) < len(c.predicates.list) {
			c.predicates = *setOf(kept...)
		}
		for _, column := range n.Output {
			if !column.Nullable {
				c.notNull.Add(column.ID)
			}
		}
	}
	o.known[n] = c
	return c
}

// uncorrelatedParts returns the conjuncts of cond that hold no correlated subquery. Spark infers nothing from the others.
func uncorrelatedParts(cond *expr.Expr) []*expr.Expr {
	_, parts := split(expr.Conjuncts(cond), func(part *expr.Expr) bool {
		return part.Any(func(e *expr.Expr) bool { return e.Kind == expr.Subquery && plan.IsCorrelated(plan.SubqueryOf(e).Root) })
	})
	return parts
}

func (o *optimizer) gather(c *constraints, n *plan.Node) {
	switch op := n.Op.(type) {
	case *plan.Filter:
		o.inherit(c, n.Child())
		c.add(uncorrelatedParts(op.Cond)...)
	case *plan.Project:
		o.inheritThrough(c, n.Child(), op.List)
	case *plan.Aggregate:
		o.inheritThrough(c, n.Child(), op.List)
	case *plan.Join:
		for side, child := range n.Children {
			if keepsOnlyOwnRows(op.Type, plan.Side(side)) {
				o.inherit(c, child)
			}
		}
		if op.Type.InnerLike() || op.Type == plan.LeftSemi {
			c.add(expr.Conjuncts(op.Cond)...)
		}
	case *plan.Union:
		o.inheritFromUnion(c, n)
	case *plan.Expand:
	default:
		if len(n.Children) > 0 {
			o.inherit(c, n.Child())
		}
	}
}

func (o *optimizer) inheritThrough(c *constraints, input *plan.Node, list []*expr.Expr) {
	o.inherit(c, input)
	aliases, _ := split(list, func(item *expr.Expr) bool { return item.Kind == expr.Alias })
	for _, alias := range aliases {
		switch e := alias.Args[0]; {
		case e.Kind == expr.Literal:
			c.add(expr.NewPredicate(expr.NullSafeEqual, alias.Ref(), e))
		case isColumn(e) && c.notNull.Has(e.ID):
			c.notNull.Add(alias.ID)
		}
	}
	for _, cond := range c.predicates.list {
		c.add(cond.Replace(func(e *expr.Expr) *expr.Expr {
			if at := slices.IndexFunc(aliases, func(alias *expr.Expr) bool { return alias.Args[0].Same(e) }); at >= 0 && e.Kind != expr.Literal {
				return aliases[at].Ref()
			}
			return nil
		}))
	}
}

// inheritFromUnion notes what holds for every input.
func (o *optimizer) inheritFromUnion(c *constraints, union *plan.Node) {
	shared := o.constraints(union.Child()).about(union.Output)
	for _, input := range union.Children[1:] {
		known, translate := o.constraints(input), forInput(union, input)
		shared, _ = split(shared, func(cond *expr.Expr) bool { return known.has(translate(cond)) })
	}
	c.add(shared...)
}
