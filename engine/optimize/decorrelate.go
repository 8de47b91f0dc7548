package optimize

import (
	"maps"
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

// decorrelate removes the outer references from a subquery, after Neumann and Kemper, "Unnesting
// Arbitrary Queries". It returns a plan that holds the subquery's rows for all outer rows at once,
// with the same columns and some more, and the conditions that pick out those of one outer row.
//
// A condition on outer values moves up into the join when it can. When it cannot, or when a value is
// used in some other way, the subquery is crossed with the domain: the distinct values that outer has.
//
// The caller joins to left in place of outer, and makes up for the missing rows of the aggregate named by counted, if any.
func (o *optimizer) decorrelate(root *plan.Node, args []*expr.Expr, outer, counted *plan.Node) (left, right *plan.Node, conds []*expr.Expr) {
	d := &decorrelation{o, args, outer, counted}
	result := d.pull(root, demand{})
	return d.outer, result.node, expr.Map(result.conds, func(cond *expr.Expr) *expr.Expr { return bindOuter(cond, args) })
}

type decorrelation struct {
	*optimizer
	args    []*expr.Expr
	outer   *plan.Node
	counted *plan.Node
}

// demand is what the operators above ask of a part of the subquery.
type demand struct {
	// values holds the outer references that must become columns.
	values map[expr.ID]*expr.Expr
	// grouped says that an aggregate or window lies above, past which only equalities can move.
	grouped bool
	// pinned says that a set operation lies above, past which no condition can move.
	pinned bool
}

// pulled is a part of the subquery without outer references.
type pulled struct {
	node *plan.Node
	// conds tie its rows to an outer row. The columns that they read are in node's output.
	conds []*expr.Expr
	// columns holds, by position, the column that equals each outer reference, or nil.
	columns []*expr.Expr
}

func (want demand) with(list ...*expr.Expr) demand {
	want.values = maps.Clone(want.values)
	for _, whole := range list {
		whole.Walk(func(e *expr.Expr) {
			if e.Kind == expr.Outer {
				want.values = put(want.values, e.ID, e)
			}
		})
	}
	return want
}

func hasOuter(e *expr.Expr) bool { return e.Has(expr.Outer) }

func (d *decorrelation) pull(n *plan.Node, want demand) pulled {
	if !plan.IsCorrelated(n) {
		if len(want.values) == 0 {
			return pulled{node: n, columns: make([]*expr.Expr, len(d.args))}
		}
		domain := d.domain(want)
		domain.node = plan.New(&plan.Join{Type: plan.Inner}, domain.node, n)
		return domain
	}
	switch op := n.Op.(type) {
	case *plan.Filter:
		return d.pullFilter(op.Cond, n.Child(), want)
	case *plan.Join:
		return d.pullJoin(n, op, want)
	case *plan.Union, *plan.SetOperation:
		return d.pullSetOperation(n, want)
	case *plan.GlobalLimit:
		return d.pull(d.limitAsRank(n, op), want)
	case *plan.Sort:
		return d.pull(n.Child(), want)
	case *plan.Aggregate:
		if len(op.Keys) == 0 && n != d.counted {
			return d.pullWholeAggregate(n, op, want)
		}
	}
	return d.pullUnary(n, want)
}

// domain returns the distinct combinations of the wanted outer values.
func (d *decorrelation) domain(want demand) pulled {
	positions := slices.Sorted(maps.Keys(want.values))
	var list []*expr.Expr
	for _, at := range positions {
		list = append(list, d.alias(d.args[at], want.values[at].Name))
	}
	d.outer = repeatable(d.outer)
	result := pulled{node: plan.Distinct(plan.Projected(d.outer, list)).WithNewIDs(d.ids), columns: make([]*expr.Expr, len(d.args))}
	for i, at := range positions {
		result.columns[at] = result.node.Output[i]
		result.conds = append(result.conds, expr.NewPredicate(expr.NullSafeEqual, result.columns[at], want.values[at]))
	}
	return result
}

func (d *decorrelation) pullFilter(cond *expr.Expr, input *plan.Node, want demand) pulled {
	moved, kept := split(expr.Conjuncts(cond), func(e *expr.Expr) bool {
		return hasOuter(e) && fitsInJoin(e) && !want.pinned && (!want.grouped || survivesGrouping(e))
	})
	if conf.KeyedDomains.Get(d.settings) && slices.ContainsFunc(kept, hasOuter) { // a domain is needed anyway, and the equalities give its join keys
		moved, kept = nil, expr.Conjuncts(cond)
	}
	want = want.with(kept...)
	equals := map[expr.ID]*expr.Expr{}
	for _, e := range moved {
		if column, value := columnEquality(e); column != nil && value.Kind == expr.Outer {
			equals[value.ID] = column
			delete(want.values, value.ID)
		}
	}
	result := d.pull(input, want)
	for at, column := range equals {
		result.columns[at] = column
	}
	result.node = filter(expr.Map(kept, result.bind), result.node)
	result.conds = append(result.conds, moved...)
	return result
}

func (p pulled) bind(e *expr.Expr) *expr.Expr { return bindOuter(e, p.columns) }

// columnEquality takes apart an equality between a column and something that reads no column.
func columnEquality(e *expr.Expr) (column, value *expr.Expr) {
	if e.Is(expr.Equal) || e.Is(expr.NullSafeEqual) {
		for side, arg := range e.Args {
			if other := e.Args[1-side]; isColumn(arg) && !other.Has(expr.Column) {
				return arg, other
			}
		}
	}
	return nil, nil
}

// survivesGrouping reports whether cond, once its column is a grouping key, picks at most one group in place of each old one.
func survivesGrouping(cond *expr.Expr) bool {
	column, _ := columnEquality(cond.MapArgs(unwidened))
	return column != nil || !cond.Has(expr.Column)
}

// pullUnary makes an operator carry the columns that tie its input to an outer row, and keep different outer rows apart.
func (d *decorrelation) pullUnary(n *plan.Node, want demand) pulled {
	want = want.with(n.Exprs()...)
	want.grouped = want.grouped || plan.Is[*plan.Aggregate](n) || plan.Is[*plan.Window](n)
	result := d.pull(n.Child(), want)
	ties := expr.Used(result.conds...).Keep(result.node.Output)
	switch op := n.MapExprs(result.bind).Op.(type) {
	case *plan.Project:
		result.node = plan.New(&plan.Project{List: including(op.List, ties)}, result.node)
	case *plan.Aggregate:
		result.node = plan.New(&plan.Aggregate{Keys: including(op.Keys, ties), List: including(op.List, ties)}, result.node)
	case *plan.Window:
		window := *op
		window.Partition = including(op.Partition, ties)
		result.node = plan.New(&window, result.node)
	case *plan.Explode:
		explode := *op
		explode.Keep = including(op.Keep, ties)
		result.node = plan.New(&explode, result.node)
	case *plan.Expand:
		expand := &plan.Expand{Columns: including(op.Columns, ties)}
		for _, row := range op.Projections {
			expand.Projections = append(expand.Projections, slices.Concat(row, expand.Columns[len(row):]))
		}
		result.node = plan.New(expand, result.node)
	default:
		result.node = plan.New(op, result.node)
	}
	return result
}

// including returns list with the columns that it lacks appended.
func including(list, columns []*expr.Expr) []*expr.Expr {
	_, missing := split(columns, func(column *expr.Expr) bool { return expr.Index(list, column) >= 0 })
	return slices.Concat(list, missing)
}

// pullWholeAggregate handles an aggregate without keys, which must give a row even for an outer row
// that no input matches: the domain is joined to the groups, and the missing ones filled in.
func (d *decorrelation) pullWholeAggregate(n *plan.Node, op *plan.Aggregate, want demand) pulled {
	calls := aggregateCalls(op.List)
	found := d.alias(expr.NewBool(true), "alwaysTrue")
	results := expr.Map(calls, func(call *expr.Expr) *expr.Expr { return d.alias(call, call.Name) })
	groups := d.pullUnary(n.WithOp(&plan.Aggregate{List: append(slices.Clone(results), found)}), demand{})

	result := d.domain(want.with(groups.conds...).with(op.List...))
	ties, missing := result.node.Output, expr.NewPredicate(expr.IsNull, found.Ref().WithNullable(true))
	list := expr.Map(op.List, func(item *expr.Expr) *expr.Expr {
		return result.bind(mapCalls(item, func(call *expr.Expr) *expr.Expr {
			return d.call(expr.Case, missing, onNoRows(call), results[expr.Index(calls, call)].Ref().WithNullable(true))
		}))
	})
	join := &plan.Join{Type: plan.LeftOuter, Cond: result.bind(expr.AllOf(groups.conds))}
	result.node = plan.Projected(plan.New(join, result.node, groups.node), slices.Concat(list, ties))
	return result
}

func (d *decorrelation) pullJoin(n *plan.Node, op *plan.Join, want demand) pulled {
	if op.Type.InnerLike() && hasOuter(op.Cond) {
		lifted, kept := split(expr.Conjuncts(op.Cond), hasOuter)
		return d.pullFilter(expr.AllOf(lifted), n.WithOp(withCond(op, kept)), want)
	}
	carrier := plan.Left // the side that brings the wanted values
	if op.Type == plan.RightOuter || op.Type.InnerLike() && !plan.IsCorrelated(n.Children[plan.Left]) {
		carrier = plan.Right
	}
	if op.Type == plan.FullOuter || !op.Type.InnerLike() && plan.IsCorrelated(n.Children[carrier.Other()]) {
		d.fail(types.Errorf(unsupportedSubquery+"ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED",
			"A subquery cannot read the outer query's columns on this side of a %v join.", op.Type))
		result := d.domain(want.with(n.Exprs()...))
		result.node = plan.NoValues(slices.Concat(n.Output, result.node.Output))
		return result
	}
	result := d.pull(n.Children[carrier], want.with(op.Cond))
	other := d.pull(n.Children[carrier.Other()], demand{grouped: want.grouped, pinned: want.pinned})
	conds := expr.Conjuncts(result.bind(op.Cond))
	for at, column := range other.columns {
		if column != nil && result.columns[at] != nil {
			conds = append(conds, expr.NewPredicate(expr.NullSafeEqual, result.columns[at], column))
		}
	}
	children := make([]*plan.Node, 2)
	children[carrier], children[carrier.Other()] = result.node, other.node
	result.node, result.conds = plan.New(withCond(op, conds), children...), append(result.conds, other.conds...)
	return result
}

// pullSetOperation gives every input the same extra columns: one for each outer value that any of them reads.
func (d *decorrelation) pullSetOperation(n *plan.Node, want demand) pulled {
	want.pinned = true
	n.Walk(func(x *plan.Node) { want = want.with(x.Exprs()...) })
	positions := slices.Sorted(maps.Keys(want.values))
	result := pulled{columns: make([]*expr.Expr, len(d.args))}
	result.node = n.MapChildren(func(input *plan.Node) *plan.Node {
		part, list := d.pull(input, want), slices.Clone(input.Output)
		for _, at := range positions {
			list = append(list, d.alias(part.columns[at], want.values[at].Name))
		}
		return plan.Projected(part.node, list)
	})
	for i, at := range positions {
		result.columns[at] = result.node.Output[len(n.Output)+i]
		result.conds = append(result.conds, expr.NewPredicate(expr.NullSafeEqual, result.columns[at], want.values[at]))
	}
	return result
}

// limitAsRank rewrites a limit or offset as a filter on row_number, which can then be taken for each outer row.
func (d *decorrelation) limitAsRank(n *plan.Node, op *plan.GlobalLimit) *plan.Node {
	number := d.alias(d.call("row_number"), "rn")
	var conds []*expr.Expr
	input, skipped := n, int64(0)
	if _, rows, ok := asLimit(n); ok {
		input = rows
	}
	if offset, ok := plan.As[*plan.GlobalLimit](input); ok && offset.N == plan.NoLimit {
		input, skipped = input.Child(), offset.Offset
		conds = append(conds, d.call(expr.Greater, number.Ref(), expr.NewInteger(types.BigInt, skipped)))
	}
	if op.N != plan.NoLimit {
		conds = append(conds, d.call(expr.LessEqual, number.Ref(), expr.NewInteger(types.BigInt, skipped+op.N)))
	}
	input, restore := belowProject(input)
	frame := plan.Frame{Start: plan.Bound{Kind: plan.UnboundedPreceding}, End: plan.Bound{Kind: plan.CurrentRow}}
	window := &plan.Window{Functions: []*expr.Expr{number}, Frames: []plan.Frame{frame}}
	if sort, ok := plan.As[*plan.Sort](input); ok {
		window.Order = sort.Order
	}
	return plan.Projected(restore(filter(conds, plan.New(window, input))), n.Output)
}
