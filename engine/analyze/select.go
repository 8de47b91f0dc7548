package analyze

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
)

// selection is one SELECT under analysis. Its clauses are first resolved against the input, with
// aggregate calls in place and a column standing in for each window function and generator.
// Then build stacks the operators that compute them.
type selection struct {
	*analyzer
	syntax  *sql.Select
	context context
	input   relation

	// list holds the select list, then what ORDER BY and its kin need and do not find there.
	list      []*expr.Expr
	positions []sql.Pos // of each of the select list's columns
	defined   expr.ColumnSet

	grouping   *grouping // nil unless the SELECT aggregates
	having     *expr.Expr
	windows    []*windowCall
	generators []*plan.Explode
	// late holds the columns that exist only above the aggregation or the first projection.
	late expr.ColumnSet
}

// selectQuery analyzes a SELECT together with the clauses of q that arrange its rows, since they may
// read columns and aggregates that the select list lacks.
func (a *analyzer) selectQuery(s *sql.Select, q *sql.Query, c context) relation {
	b := &selection{analyzer: a, syntax: s, context: c, input: oneRow()}
	if s.From != nil {
		b.input = a.relation(s.From, c, a.tableHints(s.Hints))
	}
	if s.Where != nil {
		b.input = b.input.under(&plan.Filter{Cond: a.scope(b.input, c, "WHERE").condition(s.Where, notBoolean)})
	}
	for _, item := range s.Items {
		b.addItem(item)
	}
	if a.err != nil {
		return oneRow()
	}
	b.group()
	above := append(b.hintOperators(s.Hints), b.arrangement(q)...)
	if a.err != nil {
		return oneRow()
	}
	node := b.build()
	if s.Distinct {
		node = plan.Distinct(node)
	}
	for _, op := range above {
		node = plan.New(op, node)
	}
	return newRelation(plan.Projected(node, node.Output[:len(b.positions)]), "")
}

const notBoolean = "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN"

func (b *selection) items() []*expr.Expr { return b.list[:len(b.positions)] }

func (b *selection) newScope(clause string) *scope {
	s := b.scope(b.input, b.context, clause)
	s.selection = b
	return s
}

func (b *selection) addItem(item sql.SelectItem) {
	pos, s := item.Expr.Position(), b.newScope("SELECT")
	s.aliases = lateralAliases
	if star, ok := item.Expr.(*sql.Star); ok && item.Aliases == nil {
		for _, column := range s.star(star) {
			b.addColumn(pos, column, column.Name)
		}
		return
	}
	if call, ok := item.Expr.(*sql.Call); ok && isGenerator(call) {
		s.aliases = noAliases
		op, columns := s.generator(call, item.Aliases)
		b.generators = append(b.generators, op)
		for _, column := range columns {
			b.late.Add(column.ID)
			b.addColumn(pos, column, column.Name)
		}
		return
	}
	switch e := s.expr(item.Expr); {
	case b.err != nil:
	case len(item.Aliases) > 1:
		b.failf(pos, "MULTI_ALIAS_WITHOUT_GENERATOR", "Only a generator such as posexplode takes several names.")
	case len(item.Aliases) == 1:
		b.addColumn(pos, e, item.Aliases[0])
	default:
		b.addColumn(pos, e, s.columnName(item.Expr))
	}
}

func (b *selection) addColumn(pos sql.Pos, e *expr.Expr, name string) {
	named := b.named(e, name)
	if b.defined.Has(named.ID) {
		named = b.alias(e, name)
	}
	b.defined.Add(named.ID)
	b.list, b.positions = append(b.list, named), append(b.positions, pos)
}

// item returns the select list's column of that name, or nil.
func (b *selection) item(name *sql.Name, ambiguous string) *expr.Expr {
	var found *expr.Expr
	for _, item := range b.items() {
		switch {
		case len(name.Parts) > 1 || !strings.EqualFold(item.Name, name.Parts[0]):
		case found == nil:
			found = item
		case !found.Unaliased().Same(item.Unaliased()):
			return b.failf(name.Pos, ambiguous, "The select list has several columns named %s.", quoted(name.Parts...))
		}
	}
	return found
}

// definition returns what an item of the select list computes, with the lateral aliases in it spelt out.
func (b *selection) definition(pos sql.Pos, item *expr.Expr) *expr.Expr {
	e := item.Unaliased()
	for b.err == nil {
		next := e.Substitute(b.items())
		if next.Same(e) {
			break
		}
		e = b.bounded(pos, next)
	}
	return e
}

// ordinal returns the item that a whole number in GROUP BY or ORDER BY stands for, or nil if e is none.
func (b *selection) ordinal(e sql.Expr, outOfRange string) *expr.Expr {
	n, ok := wholeNumber(e)
	switch {
	case !ok:
		return nil
	case n < 1 || n > len(b.positions):
		b.failf(e.Position(), outOfRange, "Position %d is not in the select list, which has %d columns.", n, len(b.positions))
		return b.list[0]
	}
	return b.list[n-1]
}

func wholeNumber(e sql.Expr) (int, bool) {
	literal, ok := e.(*sql.Literal)
	if !ok || literal.Type != "integer" {
		return 0, false
	}
	n, err := strconv.ParseInt(literal.Text, 10, 32)
	return int(n), err == nil
}

// arrangement returns the operators for DISTRIBUTE BY, SORT BY and ORDER BY, lowest first.
func (b *selection) arrangement(q *sql.Query) []plan.Op {
	var ops []plan.Op
	if q.DistributeBy != nil {
		op := &plan.Repartition{Kind: plan.ByHash}
		for _, key := range q.DistributeBy {
			op.Keys = append(op.Keys, plan.SortKey{Expr: b.overOutput(key, "DISTRIBUTE BY")})
		}
		op.Qualified = b.isQualified(op.Keys)
		ops = append(ops, op)
	}
	if items := slices.Concat(q.SortBy, q.OrderBy); len(items) > 0 {
		order := b.ordering(items)
		ops = append(ops, &plan.Sort{Order: order, Global: q.OrderBy != nil, Qualified: b.isQualified(order)})
	}
	return ops
}

func (b *selection) ordering(items []sql.SortItem) []plan.SortKey {
	var order []plan.SortKey
	for _, item := range items {
		name, _ := item.Expr.(*sql.Name)
		if len(items) == 1 && name != nil && strings.EqualFold(quoted(name.Parts...), "`all`") && b.item(name, ambiguousName) == nil {
			for _, column := range b.items() {
				order = append(order, sortKey(column.Ref(), item))
			}
		} else if column := b.ordinal(item.Expr, "ORDER_BY_POS_OUT_OF_RANGE"); column != nil {
			order = append(order, sortKey(column.Ref(), item))
		} else {
			order = append(order, sortKey(b.overOutput(item.Expr, "ORDER BY"), item))
		}
	}
	return order
}

func sortKey(e *expr.Expr, item sql.SortItem) plan.SortKey {
	return plan.SortKey{Expr: e, Descending: item.Descending, NullsLast: !item.NullsFirst}
}

// overOutput resolves an expression that is computed above the select list, and extends the list with what it needs.
func (b *selection) overOutput(syntax sql.Expr, clause string) *expr.Expr {
	s := b.newScope(clause)
	s.aliases = aliasesFirst
	e := s.expr(syntax)
	if b.grouping == nil && e.Has(expr.Aggregate) {
		return b.failf(syntax.Position(), "UNSUPPORTED_EXPR_FOR_OPERATOR", "%s has an aggregate function, and the query does not aggregate.", clause)
	}
	before := len(b.list)
	e = b.expose(e, &b.list, expr.ColumnSet{})
	if b.syntax.Distinct && len(b.list) > before {
		return b.failf(syntax.Position(), unresolvedName, "After SELECT DISTINCT, %s can use only the columns of the select list.", clause)
	}
	return e
}
