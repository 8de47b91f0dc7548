package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// filter returns input under the conditions, if there are any.
func filter(conds []*expr.Expr, input *plan.Node) *plan.Node {
	if len(conds) == 0 {
		return input
	}
	return plan.New(&plan.Filter{Cond: expr.AllOf(conds)}, input)
}

func limit(n int64, input *plan.Node) *plan.Node {
	return plan.New(&plan.GlobalLimit{N: n}, plan.New(&plan.LocalLimit{N: n}, input))
}

// asLimit takes apart a GlobalLimit that stands on its LocalLimit.
func asLimit(n *plan.Node) (count int64, input *plan.Node, ok bool) {
	if global, ok := plan.As[*plan.GlobalLimit](n); ok {
		if local, ok := plan.As[*plan.LocalLimit](n.Child()); ok && local.N == global.N {
			return global.N, n.Child().Child(), true
		}
	}
	return 0, nil, false
}

func withCond(join *plan.Join, conds []*expr.Expr) *plan.Join {
	changed := *join
	changed.Cond = expr.AllOf(conds)
	return &changed
}

func withChild(n *plan.Node, side plan.Side, child *plan.Node) *plan.Node {
	children := slices.Clone(n.Children)
	children[side] = child
	return n.WithChildren(children...)
}

// belowProject returns n's input if n is a projection, or else n; and a function that puts the projection back.
func belowProject(n *plan.Node) (*plan.Node, func(*plan.Node) *plan.Node) {
	if plan.Is[*plan.Project](n) {
		return n.Child(), func(input *plan.Node) *plan.Node { return n.WithChildren(input) }
	}
	return n, func(input *plan.Node) *plan.Node { return input }
}

// redefine returns an item that computes e under the id and name of an output column.
func redefine(column, e *expr.Expr) *expr.Expr {
	if e.Kind == expr.Column && e.ID == column.ID {
		return e
	}
	return e.As(column.ID, column.Name)
}

// redefineAll is redefine for each pair.
func redefineAll(columns, values []*expr.Expr) []*expr.Expr {
	list := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		list[i] = redefine(column, values[i])
	}
	return list
}

// inline rewrites the items of upper to read the input of lower.
func inline(upper, lower []*expr.Expr) []*expr.Expr { return mapItems(upper, substitution(lower)) }

// mapItems applies f to what each item computes, and keeps its id and name.
func mapItems(list []*expr.Expr, f func(*expr.Expr) *expr.Expr) []*expr.Expr {
	return expr.Map(list, func(item *expr.Expr) *expr.Expr {
		if e := f(item.Unaliased()); e != item.Unaliased() {
			return redefine(item, e)
		}
		return item
	})
}

// substitution returns a function that replaces the aliases of list by their definitions.
func substitution(list []*expr.Expr) func(*expr.Expr) *expr.Expr {
	definitions := expr.Definitions(list)
	return func(whole *expr.Expr) *expr.Expr { return whole.ReplaceColumns(definitions) }
}

// mapComputed applies f to what each expression of n computes, and keeps the ids of n's output.
func mapComputed(n *plan.Node, f func(*expr.Expr) *expr.Expr) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Project:
		if list := mapItems(op.List, f); !slices.Equal(list, op.List) {
			return n.WithOp(&plan.Project{List: list})
		}
	case *plan.Aggregate:
		if keys, list := expr.Map(op.Keys, f), mapItems(op.List, f); !slices.Equal(keys, op.Keys) || !slices.Equal(list, op.List) {
			return n.WithOp(&plan.Aggregate{Keys: keys, List: list})
		}
	case *plan.Explode:
		if array := f(op.Array); array != op.Array {
			changed := *op
			changed.Array = array
			return n.WithOp(&changed)
		}
	default:
		return n.MapExprs(f)
	}
	return n
}

func split(conds []*expr.Expr, test func(*expr.Expr) bool) (pass, fail []*expr.Expr) {
	for _, cond := range conds {
		if test(cond) {
			pass = append(pass, cond)
		} else {
			fail = append(fail, cond)
		}
	}
	return pass, fail
}

func all[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(element T) bool { return !test(element) })
}

func isColumn(e *expr.Expr) bool { return e.Kind == expr.Column }

func isLiteral(e *expr.Expr) bool { return e.Kind == expr.Literal }

func isNullLiteral(e *expr.Expr) bool { return e.Kind == expr.Literal && e.Value.Null }

// readsOnly returns a test for expressions that need no other columns.
func readsOnly(columns expr.ColumnSet) func(*expr.Expr) bool {
	return func(e *expr.Expr) bool {
		return !e.Any(func(x *expr.Expr) bool { return x.Kind == expr.Column && !columns.Has(x.ID) })
	}
}

func columnsOf(nodes ...*plan.Node) expr.ColumnSet {
	var set expr.ColumnSet
	for _, n := range nodes {
		set.AddUsed(n.Output...)
	}
	return set
}

// becomesJoin reports whether e is a subquery that will be replaced by a join.
func becomesJoin(e *expr.Expr) bool {
	return e.Kind == expr.Subquery && e.Name != expr.PruningSubquery && (e.Name != expr.ScalarSubquery || len(e.Args) > 0)
}

// fitsInJoin reports whether cond may be part of a join's condition.
func fitsInJoin(cond *expr.Expr) bool { return expr.Deterministic(cond) && !cond.Any(becomesJoin) }

func not(e *expr.Expr) *expr.Expr { return expr.NewPredicate(expr.Not, e) }

// pairwise applies a comparison to each pair.
func pairwise(comparison string, left, right []*expr.Expr) []*expr.Expr {
	conds := make([]*expr.Expr, len(left))
	for i := range left {
		conds[i] = expr.NewPredicate(comparison, left[i], right[i])
	}
	return conds
}
