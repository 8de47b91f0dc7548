// Package analyze gives a syntax tree its meaning: it looks up tables, columns and functions, and
// returns a typed logical plan with Spark's column names, or an error with Spark's condition name.
//
// Each use of a table, view or common table expression gets nodes and column ids of its own, and no
// node's output holds one id twice. In a correlated subquery, the ID of an expr.Outer is a position
// in the Args of the expr.Subquery around it, so rules can move and rewrite a subquery expression
// without entering its plan.
package analyze

import (
	"errors"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

// A short text can spell out an enormous plan, as when each of many views reads the one before twice.
const (
	maxRelations      = 20_000
	maxExpressionSize = 1_000_000
)

// Catalog holds what a query can name. Names are passed in lower case.
type Catalog interface {
	// Table returns the table of that name, or nil. It wins over a view of the same name, as a view's cache must.
	Table(name string) plan.Table
	// View returns the view of that name, or nil.
	View(name string) *View
	// Files opens what format.`path` names.
	Files(format, path string) (plan.Table, error)
	// Names lists the tables and views, for the hint in an error.
	Names() []string
}

// Query returns the logical plan of q.
func Query(q *sql.Query, catalog Catalog, settings *conf.Settings, ids *expr.IDs) (*plan.Node, error) {
	a := newAnalyzer(catalog, settings, ids)
	result := a.query(q, context{})
	if a.err != nil {
		return nil, a.err
	}
	return result.node, nil
}

// analyzer keeps the first error and carries on with stand-ins (NULL, or a relation without columns),
// so that its methods need not return errors. What is built after an error is thrown away.
type analyzer struct {
	catalog  Catalog
	settings *conf.Settings
	env      expr.Env
	ids      *expr.IDs

	openViews []string
	depth     int
	relations int
	random    bool // a call such as rand() has been met
	err       error
}

func newAnalyzer(catalog Catalog, settings *conf.Settings, ids *expr.IDs) *analyzer {
	return &analyzer{catalog: catalog, settings: settings, env: expr.NewEnv(settings), ids: ids}
}

// context is what a query inherits from the queries around it.
type context struct {
	ctes  *cte
	outer *correlation
}

// fail keeps err, placed at pos unless it has a place, and returns a stand-in expression.
func (a *analyzer) fail(pos sql.Pos, err error) *expr.Expr {
	if a.err == nil {
		a.err = err
		if located, ok := errors.AsType[*types.Error](err); ok {
			a.err = located.At(pos.Line, pos.Column)
		}
	}
	return expr.NewNull(types.Of(types.Null))
}

func (a *analyzer) failf(pos sql.Pos, condition, format string, args ...any) *expr.Expr {
	return a.fail(pos, pos.Errorf(condition, format, args...))
}

func (a *analyzer) unsupported(pos sql.Pos, feature string) *expr.Expr {
	return a.fail(pos, pos.Unsupported(feature))
}

// descend counts a level of nesting and reports whether to go on. The caller defers ascend.
func (a *analyzer) descend(pos sql.Pos) bool {
	if a.depth++; a.depth > sql.MaxDepth {
		a.fail(pos, pos.TooDeep())
	}
	return a.err == nil
}

func (a *analyzer) ascend() { a.depth-- }

func (a *analyzer) resolve(pos sql.Pos, name string, args ...*expr.Expr) *expr.Expr {
	if a.err != nil {
		return a.fail(pos, nil)
	}
	call, err := expr.Resolve(a.env, name, args...)
	if err != nil {
		return a.fail(pos, err)
	}
	a.random = a.random || len(args) <= 1 && !expr.Deterministic(call) // such calls take a seed at most
	return call
}

func (a *analyzer) cast(pos sql.Pos, e *expr.Expr, t types.Type) *expr.Expr {
	cast, err := expr.CastTo(a.env, e, t)
	if err != nil {
		return a.fail(pos, err)
	}
	return cast
}

// evaluate returns the value of an expression that reads no row.
func (a *analyzer) evaluate(pos sql.Pos, e *expr.Expr) types.Value {
	if e.Kind == expr.Literal {
		return e.Value
	}
	value, err := expr.Evaluate(a.env, e)
	if err != nil {
		return a.fail(pos, err).Value
	}
	return value
}

func (a *analyzer) newColumn(name string, t types.Type, nullable bool) *expr.Expr {
	return expr.NewColumn(a.ids.Next(), name, t, nullable)
}

func (a *analyzer) alias(e *expr.Expr, name string) *expr.Expr { return e.As(a.ids.Next(), name) }

// named returns e as an output column of that name.
func (a *analyzer) named(e *expr.Expr, name string) *expr.Expr {
	if e.Kind == expr.Column && e.Name == name {
		return e
	}
	return a.alias(e, name)
}
