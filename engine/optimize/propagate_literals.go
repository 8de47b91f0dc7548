package optimize

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// propagateLiterals replaces the uses of a column that is a constant by that constant, so the column
// need not travel.
func propagateLiterals(root *plan.Node) *plan.Node {
	root, _ = withLiterals(root)
	return root
}

// withLiterals returns the rewritten node and those of its columns that are constants.
func withLiterals(n *plan.Node) (*plan.Node, map[expr.ID]*expr.Expr) {
	var below, above map[expr.ID]*expr.Expr
	join, isJoin := plan.As[*plan.Join](n)
	side := plan.Left
	n = n.MapChildren(func(child *plan.Node) *plan.Node {
		child, constants := withLiterals(child)
		for id, value := range constants {
			if below = put(below, id, value); !isJoin || keepsOnlyOwnRows(join.Type, side) {
				above = put(above, id, value)
			}
		}
		side = plan.Right
		return child
	})
	if plan.Is[*plan.Union](n) || plan.Is[*plan.Expand](n) {
		return n, nil
	}
	if below != nil {
		n = mapComputed(n, func(e *expr.Expr) *expr.Expr { return e.ReplaceColumns(below) })
	}
	if op, ok := plan.As[*plan.Project](n); ok {
		return n, literalsOf(op.List)
	}
	if op, ok := plan.As[*plan.Aggregate](n); ok {
		return n, literalsOf(op.List)
	}
	return n, above
}

func literalsOf(list []*expr.Expr) (constants map[expr.ID]*expr.Expr) {
	for _, item := range list {
		if e := item.Unaliased(); e.Kind == expr.Literal {
			constants = put(constants, item.ID, e)
		}
	}
	return constants
}

// put adds to a map that is made only when it is needed.
func put(m map[expr.ID]*expr.Expr, id expr.ID, e *expr.Expr) map[expr.ID]*expr.Expr {
	if m == nil {
		m = map[expr.ID]*expr.Expr{}
	}
	m[id] = e
	return m
}
