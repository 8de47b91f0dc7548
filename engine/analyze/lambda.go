package analyze

import (
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/sql"
)

// scalarArguments resolves the arguments of a scalar function. A lambda takes its parameters' types from those before it.
func (s *scope) scalarArguments(c *sql.Call) []*expr.Expr {
	args := make([]*expr.Expr, 0, len(c.Args))
	for i, syntax := range c.Args {
		parameters, least := expr.LambdaParameters(c.Name, args)
		if parameters == nil {
			args = append(args, s.exprs(c.Args[i:i+1])...)
			continue
		}
		f, ok := syntax.(*sql.Lambda)
		if !ok || len(f.Parameters) < least || len(f.Parameters) > len(parameters) {
			return append(args, s.failf(syntax.Position(), "INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH", "Here %s takes a lambda of %d parameters.", c.Name, least))
		}
		around := len(s.variables)
		for j, name := range f.Parameters {
			s.variables = append(s.variables, expr.NewVariable(around+j, name, parameters[j]))
		}
		body := s.expr(f.Body)
		if body.Has(expr.Subquery) {
			body = s.unsupported(f.Pos, "A subquery in a lambda")
		}
		args, s.variables = append(args, expr.NewLambda(s.variables[around:], body)), s.variables[:around]
	}
	return args
}

// variable returns the parameter that a name means, of the innermost lambda that has one, or nil.
func (s *scope) variable(name *sql.Name) *expr.Expr {
	for _, variable := range slices.Backward(s.variables) {
		if len(name.Parts) == 1 && strings.EqualFold(variable.Name, name.Parts[0]) {
			return variable
		}
	}
	return nil
}
