package analyze

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

func (s *scope) expr(syntax sql.Expr) *expr.Expr {
	pos := syntax.Position()
	defer s.ascend()
	if !s.descend(pos) {
		return s.fail(pos, nil)
	}
	switch e := syntax.(type) {
	case *sql.Name:
		return s.name(e)
	case *sql.Literal:
		return s.literal(e)
	case *sql.Interval:
		return s.interval(e)
	case *sql.Call:
		return s.bounded(pos, s.call(e))
	case *sql.Case:
		return s.bounded(pos, s.caseWhen(e))
	case *sql.Cast:
		return s.explicitCast(e)
	case *sql.Subquery:
		return s.subquery(pos, expr.ScalarSubquery, e.Query, nil)
	case *sql.Exists:
		return s.subquery(pos, expr.ExistsSubquery, e.Query, nil)
	case *sql.InSubquery:
		return s.subquery(pos, expr.InSubquery, e.Query, s.exprs(sql.Items(e.Value)))
	case *sql.Lambda:
		return s.unsupported(pos, "A lambda function in this place")
	case *sql.Star:
		return s.failf(pos, "INVALID_USAGE_OF_STAR_OR_REGEX", "* cannot stand here.")
	}
	return s.unsupported(pos, "A struct")
}

// exprs resolves a list in which a star stands for its columns.
func (s *scope) exprs(list []sql.Expr) []*expr.Expr {
	resolved := make([]*expr.Expr, 0, len(list))
	for _, syntax := range list {
		if star, ok := syntax.(*sql.Star); ok {
			resolved = append(resolved, s.star(star)...)
		} else {
			resolved = append(resolved, s.expr(syntax))
		}
	}
	return resolved
}

// bounded refuses an expression that has grown too large through forms that repeat an operand, such as BETWEEN.
func (a *analyzer) bounded(pos sql.Pos, e *expr.Expr) *expr.Expr {
	size := 0
	if e.Any(func(*expr.Expr) bool { size++; return size > maxExpressionSize }) {
		return a.failf(pos, "STATEMENT_TOO_LARGE", "Spelt out, this expression has more than %d parts.", maxExpressionSize)
	}
	return e
}

func (s *scope) condition(syntax sql.Expr, notBoolean string) *expr.Expr {
	switch e := s.expr(syntax); e.Type.Kind {
	case types.Boolean:
		return e
	default:
		return s.failf(syntax.Position(), notBoolean, "The condition of %s has type %v, not boolean.", s.clause, e.Type)
	}
}

func (s *scope) caseWhen(c *sql.Case) *expr.Expr {
	var operand *expr.Expr
	if c.Operand != nil {
		operand = s.expr(c.Operand)
	}
	var args []*expr.Expr
	for i, when := range c.Whens {
		cond := s.expr(when)
		if operand != nil {
			cond = s.resolve(when.Position(), expr.Equal, operand, cond)
		}
		args = append(args, cond, s.expr(c.Then[i]))
	}
	otherwise := expr.NewNull(types.Of(types.Null))
	if c.Else != nil {
		otherwise = s.expr(c.Else)
	}
	return s.resolve(c.Pos, expr.Case, append(args, otherwise)...)
}

func (s *scope) explicitCast(c *sql.Cast) *expr.Expr {
	input, env := s.expr(c.Input), s.env
	t, err := Type(c.Type)
	if err != nil {
		return s.fail(c.Pos, err)
	}
	if c.Try {
		env.Mode = expr.Try
	}
	cast, err := expr.CastTo(env, input, t)
	if err != nil {
		return s.fail(c.Pos, err)
	}
	return cast
}

// compareTuples resolves (a, b) = (x, y) and (a, b) IN ((x, y), ...). Spark compares them as
// structs, in which NULL equals NULL.
func (s *scope) compareTuples(c *sql.Call, left *sql.Tuple) *expr.Expr {
	values := s.exprs(left.Items)
	var alternatives []*expr.Expr
	for _, right := range c.Args[1:] {
		fields := s.exprs(sql.Items(right))
		if len(fields) != len(values) {
			return s.failf(right.Position(), "DATATYPE_MISMATCH.DATA_DIFF_TYPES", "A list of %d values is compared with one of %d.", len(values), len(fields))
		}
		for i, field := range fields {
			fields[i] = s.resolve(c.Pos, expr.NullSafeEqual, values[i], field)
		}
		alternatives = append(alternatives, expr.AllOf(fields))
	}
	return expr.AnyOf(alternatives)
}
