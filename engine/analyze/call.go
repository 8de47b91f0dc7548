package analyze

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

func (s *scope) call(c *sql.Call) *expr.Expr {
	if len(c.Args) > 1 && (c.Name == expr.Equal || c.Name == expr.NullSafeEqual || c.Name == expr.In) {
		if tuple, ok := c.Args[0].(*sql.Tuple); ok {
			return s.compareTuples(c, tuple)
		}
	}
	switch {
	case isGenerator(c):
		return s.failf(c.Pos, "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS", "%s must be a whole item of a select list, or stand in FROM.", c.Name)
	case c.Over != nil || isGroupingFunction(c.Name) || isAggregate(c.Name):
		return s.callOverRows(c)
	}
	call := s.resolve(c.Pos, c.Name, s.scalarArguments(c)...)
	switch {
	case call.Kind == expr.Window:
		return s.failf(c.Pos, "WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "%s needs an OVER clause.", c.Name)
	case c.Distinct || c.Filter != nil || c.IgnoreNulls || c.WithinGroup != nil:
		return s.failf(c.Pos, badCallSyntax, "%s takes no DISTINCT, FILTER, IGNORE NULLS or WITHIN GROUP.", c.Name)
	}
	return call
}

const badCallSyntax = "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX"

var skipsNulls = []string{"first", "first_value", "last", "last_value", "any_value", "nth_value", "lag", "lead"}

// callOverRows resolves a call of an aggregate function, or of any function with OVER.
func (s *scope) callOverRows(c *sql.Call) *expr.Expr {
	around, mark := s.enclosing, s.context.outer.size()
	variables := s.variables
	s.enclosing, s.variables = c, nil // it is computed before any lambda around it
	defer func() { s.enclosing, s.variables = around, variables }()

	args := s.arguments(c)
	if isGroupingFunction(c.Name) {
		return s.aggregateCall(c, around, groupingCall(c.Name, args), mark)
	}
	var filter *expr.Expr
	if c.Filter != nil {
		filter = s.condition(c.Filter, "INVALID_AGGREGATE_FILTER.NOT_BOOLEAN")
	}
	if c.IgnoreNulls && !slices.Contains(skipsNulls, c.Name) {
		return s.failf(c.Pos, badCallSyntax, "%s takes no IGNORE NULLS.", c.Name)
	}
	// A function such as regr_count may come back as an expression around its aggregate calls.
	found := false
	result := s.overRows(c, args).Replace(func(e *expr.Expr) *expr.Expr {
		if s.finished[e] {
			return e
		}
		if e.Kind != expr.Aggregate && e.Kind != expr.Window {
			return nil
		}
		call := *e
		call.Distinct, call.IgnoreNulls, found = e.Distinct || c.Distinct, e.IgnoreNulls || c.IgnoreNulls, true
		if filter != nil {
			call.Filter = expr.AllOf(append(expr.Conjuncts(e.Filter), filter))
		}
		if c.Over == nil {
			return s.aggregateCall(c, around, &call, mark)
		}
		return s.windowCall(c, around, &call)
	})
	if !found {
		return s.failf(c.Pos, "UNSUPPORTED_EXPR_FOR_WINDOW", "%s is neither an aggregate nor a window function, so it takes no OVER.", c.Name)
	}
	return result
}

func (s *scope) arguments(c *sql.Call) []*expr.Expr {
	if isCountStar(c) {
		return []*expr.Expr{expr.NewInteger(types.Int, 1)}
	}
	return s.exprs(c.Args)
}

func (s *scope) aggregateCall(c, around *sql.Call, call *expr.Expr, mark int) *expr.Expr {
	owner := s
	if call.Has(expr.Outer) {
		if call.Has(expr.Column) {
			return s.failf(c.Pos, "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.AGGREGATE_FUNCTION_MIXED_OUTER_LOCAL_REFERENCES",
				"%s reads columns of both the subquery and the outer query.", c.Name)
		}
		owner = s.context.outer.scope
	}
	switch {
	case owner.selection == nil:
		return owner.notAllowed(c, "an aggregate")
	case around != nil && around.Over == nil:
		return s.failf(c.Pos, "NESTED_AGGREGATE_FUNCTION", "An aggregate function cannot be inside another; use a subquery.")
	case slices.ContainsFunc(call.Args, func(arg *expr.Expr) bool { return !expr.Deterministic(arg) }):
		return s.failf(c.Pos, "AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION", "%s cannot draw random values; compute them in a subquery.", c.Name)
	case owner != s:
		return s.context.outer.bindAggregate(call, mark)
	}
	s.finish(call)
	return call
}

func (s *scope) finish(call *expr.Expr) {
	if s.finished == nil {
		s.finished = map[*expr.Expr]bool{}
	}
	s.finished[call] = true
}

func (s *scope) windowCall(c, around *sql.Call, call *expr.Expr) *expr.Expr {
	switch {
	case s.selection == nil || s.clause == "ORDER BY":
		return s.notAllowed(c, "a window")
	case around != nil:
		return s.failf(c.Pos, "UNSUPPORTED_EXPR_FOR_OPERATOR", "A window function cannot be inside %s; use a subquery.", around.Name)
	}
	return s.window(c, call)
}

func (s *scope) notAllowed(c *sql.Call, kind string) *expr.Expr {
	condition := "UNSUPPORTED_EXPR_FOR_OPERATOR"
	if s.clause == "WHERE" {
		condition = "INVALID_WHERE_CONDITION"
	}
	return s.failf(c.Pos, condition, "%s is %s function, which %s cannot use.", c.Name, kind, s.clause)
}

func isCountStar(c *sql.Call) bool {
	if c.Name != "count" || len(c.Args) != 1 || c.Distinct {
		return false
	}
	star, ok := c.Args[0].(*sql.Star)
	return ok && star.Qualifier == nil && star.Except == nil
}

func isAggregate(name string) bool {
	kind, found := expr.KindOf(name)
	return found && kind == expr.Aggregate
}
