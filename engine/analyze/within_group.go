package analyze

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/sql"
)

// overRows resolves an aggregate or window function, with its WITHIN GROUP (ORDER BY ...) if it has one.
func (s *scope) overRows(c *sql.Call, args []*expr.Expr) *expr.Expr {
	if c.WithinGroup == nil {
		return s.resolve(c.Pos, c.Name, args...)
	}
	keys := make([]expr.OrderKey, len(c.WithinGroup))
	for i, item := range c.WithinGroup {
		keys[i] = expr.OrderKey{Expr: s.expr(item.Expr), Descending: item.Descending, NullsFirst: item.NullsFirst}
	}
	if s.err != nil {
		return s.fail(c.Pos, nil)
	}
	call, err := expr.ResolveOrdered(s.env, c.Name, c.Distinct, args, keys)
	if err != nil {
		return s.fail(c.Pos, err)
	}
	return call
}
