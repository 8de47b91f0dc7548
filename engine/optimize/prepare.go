package optimize

import (
	"cmp"
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// absorbHints moves each hint into the nearest join above it, and drops those that have none.
func absorbHints(n *plan.Node) *plan.Node {
	for plan.Is[*plan.Hint](n) {
		n = n.Child()
	}
	if op, ok := plan.As[*plan.Join](n); ok {
		hinted := *op
		for side, child := range n.Children {
			hinted.Hints[side] = cmp.Or(op.Hints[side], hintOf(child))
		}
		if hinted != *op {
			return n.WithOp(&hinted)
		}
	}
	return n
}

// hintOf returns the outermost hint that reaches the top of n.
func hintOf(n *plan.Node) plan.JoinHint {
	for ; len(n.Children) == 1 || plan.Is[*plan.SetOperation](n); n = n.Child() {
		if op, ok := plan.As[*plan.Hint](n); ok {
			return op.Hint
		}
	}
	return plan.NoHint
}

// pullOutExpressions computes some keys in a projection of their own. A grouping key goes there so
// that no rule can rewrite it apart from its uses; a random sort or partition key, so that it has one value a row.
func (o *optimizer) pullOutExpressions(n *plan.Node) *plan.Node {
	var pulled []*expr.Expr
	switch op := n.Op.(type) {
	case *plan.Aggregate:
		pulled, _ = split(op.Keys, func(key *expr.Expr) bool { return !isColumn(key) && !expr.Foldable(key) })
	case *plan.Sort, *plan.Repartition:
		_, pulled = split(n.Exprs(), expr.Deterministic)
	}
	if len(pulled) == 0 {
		return n
	}
	aliases := expr.Map(pulled, func(e *expr.Expr) *expr.Expr { return o.alias(e, "_groupingexpression") })
	rewritten := mapComputed(n, func(whole *expr.Expr) *expr.Expr {
		return whole.Replace(func(e *expr.Expr) *expr.Expr {
			if at := expr.Index(pulled, e); at >= 0 {
				return aliases[at].Ref()
			}
			if e.Kind == expr.Aggregate {
				return e
			}
			return nil
		})
	})
	return plan.Projected(rewritten.WithChildren(plan.Projected(n.Child(), slices.Concat(n.Child().Output, aliases))), n.Output)
}

// normalizeFloatKeys makes -0.0 and 0.0, and all NaNs, one key of a join or a window partition.
func normalizeFloatKeys(n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Window:
		if keys := expr.Map(op.Partition, expr.NormalizeFloats); !slices.Equal(keys, op.Partition) {
			window := *op
			window.Partition = keys
			return n.WithOp(&window)
		}
	case *plan.Join:
		if !op.Cond.Any(func(e *expr.Expr) bool { return isComparison(e) && expr.NormalizeFloats(e.Args[0]) != e.Args[0] }) {
			break
		}
		if keys, rest := plan.EquiKeys(n); len(keys[plan.Left]) > 0 {
			left, right := expr.Map(keys[plan.Left], expr.NormalizeFloats), expr.Map(keys[plan.Right], expr.NormalizeFloats)
			return n.WithOp(withCond(op, append(pairwise(expr.Equal, left, right), expr.Conjuncts(rest)...)))
		}
	}
	return n
}

// UpdateNullability makes each expression's Nullable agree with the columns that it reads.
func UpdateNullability(root *plan.Node) *plan.Node {
	return root.RewriteUp(func(n *plan.Node) *plan.Node {
		if len(n.Children) == 0 {
			return n
		}
		var nullable expr.ColumnSet
		for _, child := range n.Children {
			for _, column := range child.Output {
				if column.Nullable {
					nullable.Add(column.ID)
				}
			}
		}
		refresh := func(e *expr.Expr) *expr.Expr {
			if isColumn(e) {
				return e.WithNullable(nullable.Has(e.ID))
			}
			return expr.RefreshNullable(e)
		}
		return n.MapExprs(func(whole *expr.Expr) *expr.Expr { return whole.Rewrite(refresh) })
	})
}
