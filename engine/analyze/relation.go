package analyze

import (
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
)

// relation is a plan and how each of its output columns can be named.
type relation struct {
	node    *plan.Node
	origins []origin
}

type origin struct {
	table string
	// hidden marks a side's own copy of a USING column, which only a qualified name reaches.
	hidden bool
}

func newRelation(node *plan.Node, table string) relation {
	return relation{node, slices.Repeat([]origin{{table: table}}, len(node.Output))}
}

func oneRow() relation { return relation{node: plan.New(&plan.OneRow{})} }

// under returns r beneath an operator that passes its columns on.
func (r relation) under(op plan.Op) relation { return relation{plan.New(op, r.node), r.origins} }

// columns returns the columns of one table, or with no table, all that are not hidden.
func (r relation) columns(table string) []*expr.Expr {
	var columns []*expr.Expr
	for i, o := range r.origins {
		if o.matches(table) {
			columns = append(columns, r.node.Output[i])
		}
	}
	return columns
}

func (o origin) matches(table string) bool {
	return table == "" && !o.hidden || table != "" && strings.EqualFold(o.table, table)
}

// visible returns the plan without the hidden columns.
func (r relation) visible() *plan.Node { return plan.Projected(r.node, r.columns("")) }

// relation analyzes anything that yields rows. hints maps lower-case table names to their join hints.
func (a *analyzer) relation(r sql.Relation, c context, hints map[string]plan.JoinHint) relation {
	defer a.ascend()
	if a.relations++; a.relations > maxRelations {
		a.failf(r.Position(), "STATEMENT_TOO_LARGE", "With its views spelt out, the query has more than %d relations.", maxRelations)
	}
	if !a.descend(r.Position()) {
		return oneRow()
	}
	switch r := r.(type) {
	case *sql.Query:
		return a.query(r, c)
	case *sql.Select:
		return a.selectQuery(r, &sql.Query{}, c)
	case *sql.SetOp:
		return a.setOperation(r, c)
	case *sql.Values:
		return a.values(r)
	case *sql.Table:
		return hinted(a.table(r, c), hints[strings.ToLower(r.Name[len(r.Name)-1])])
	case *sql.TableFunction:
		return a.tableFunction(r, c)
	case *sql.Aliased:
		node := a.renamed(r.Pos, a.relation(r.Input, c, nil).visible(), r.Columns)
		return hinted(newRelation(node, r.Name), hints[strings.ToLower(r.Name)])
	case *sql.Join:
		return a.join(r, c, hints)
	case *sql.LateralView:
		return a.lateralView(r, a.relation(r.Input, c, hints), c)
	}
	return oneRow()
}

// renamed gives node's columns new names, if there are any.
func (a *analyzer) renamed(pos sql.Pos, node *plan.Node, names []string) *plan.Node {
	if names == nil {
		return node
	}
	if len(names) != len(node.Output) {
		a.failf(pos, "ASSIGNMENT_ARITY_MISMATCH", "There are %d column names for %d columns.", len(names), len(node.Output))
		return node
	}
	list := make([]*expr.Expr, len(names))
	for i, name := range names {
		list[i] = a.named(node.Output[i], name)
	}
	return plan.Projected(node, list)
}
