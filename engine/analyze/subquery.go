package analyze

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

// correlation links a subquery to the clause around it, and gathers what it reads from there.
type correlation struct {
	scope *scope
	// args become the subquery expression's Args. The first values of them are what IN looks for.
	args   []*expr.Expr
	values int
}

// bind returns the outer reference that stands, inside the subquery, for e.
func (c *correlation) bind(e *expr.Expr) *expr.Expr {
	at := c.values + expr.Index(c.args[c.values:], e)
	if at < c.values {
		at, c.args = len(c.args), append(c.args, e)
	}
	return &expr.Expr{Kind: expr.Outer, ID: expr.ID(at), Name: e.Name, Type: e.Type, Nullable: e.Nullable}
}

func (c *correlation) size() int {
	if c == nil {
		return 0
	}
	return len(c.args)
}

// bindAggregate moves an aggregate call that reads only outer columns to the outer query, where
// SQL says it belongs. What was bound since the mark was bound only for this call.
func (c *correlation) bindAggregate(call *expr.Expr, mark int) *expr.Expr {
	call = call.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Kind == expr.Outer {
			return c.args[e.ID]
		}
		return nil
	})
	c.args = c.args[:mark]
	c.scope.finish(call)
	return c.bind(call)
}

// subquery analyzes a subquery of the given kind. Only IN has values.
func (s *scope) subquery(pos sql.Pos, kind string, q *sql.Query, values []*expr.Expr) *expr.Expr {
	link := &correlation{scope: s, args: values, values: len(values)}
	root := s.query(q, context{ctes: s.context.ctes, outer: link}).node
	e := &expr.Expr{Kind: expr.Subquery, Name: kind, Type: types.Of(types.Boolean), Args: link.args}
	switch width := len(root.Output); {
	case s.err != nil, kind == expr.ExistsSubquery:
	case kind == expr.ScalarSubquery && width != 1:
		return s.failf(pos, "INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN", "The subquery has %d columns; a value needs one.", width)
	case kind == expr.ScalarSubquery:
		e.Type, e.Nullable = root.Output[0].Type, true
	case width != len(values):
		return s.failf(pos, "DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH", "IN looks for %d values, and its subquery has %d columns.", len(values), width)
	default:
		list := make([]*expr.Expr, width)
		for i, column := range root.Output {
			t, ok := expr.CommonType(s.env, e.Args[i].Type, column.Type)
			if !ok {
				return s.failf(pos, "DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH", "IN cannot look for a %v in a column of type %v.", e.Args[i].Type, column.Type)
			}
			e.Args[i], list[i] = s.cast(pos, e.Args[i], t), s.named(s.cast(pos, column, t), column.Name)
			e.Nullable = e.Nullable || e.Args[i].Nullable || list[i].Nullable
		}
		root = plan.Projected(root, list)
	}
	e.Plan = &plan.Subquery{ID: s.ids.Next(), Root: root}
	return e
}
