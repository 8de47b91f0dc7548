package sql

import "strings"

// startsQuery reports whether the token n places ahead opens a query, as opposed to an expression or
// a join. A query in parentheses counts only if what follows them cannot continue anything else.
func (p *parser) startsQuery(n int) bool {
	for ; p.ahead(n).key == "("; n++ {
		if !followsQuery[p.ahead(max(0, p.ahead(n).closer+1-p.at)).key] {
			return false
		}
	}
	switch p.ahead(n).key {
	case "select", "with", "from":
		return true
	case "values", "table":
		next := p.ahead(n + 1)
		return next.kind != symbolToken || next.key == "("
	}
	return false
}

var followsQuery = wordSet(") union intersect except minus order sort cluster distribute limit offset")

func (p *parser) query() *Query {
	pos := p.pos()
	return p.queryAfterWith(pos, p.with())
}

func (p *parser) enclosedQuery() *Query {
	p.expect("(")
	q := p.query()
	p.expect(")")
	return q
}

func (p *parser) with() []CTE {
	if !p.accept("with") {
		return nil
	}
	if p.ahead(1).key != "as" {
		p.refuse("WITH RECURSIVE", "recursive")
	}
	return list(p, func() CTE {
		cte := CTE{Pos: p.pos(), Name: p.name()}
		if p.is("(") && !p.startsQuery(1) {
			cte.Columns = enclosed(p, p.name)
		}
		p.accept("as")
		cte.Query = p.enclosedQuery()
		return cte
	})
}

func (p *parser) queryAfterWith(pos Pos, with []CTE) *Query {
	p.descend()
	defer p.ascend()
	q := &Query{Pos: pos, With: with, Body: p.setOps(p.intersections, "union", "except", "minus")}
	switch {
	case p.accept("order", "by"):
		q.OrderBy = list(p, p.sortItem)
	case p.accept("cluster", "by"):
		q.DistributeBy = list(p, p.expr)
		for _, key := range q.DistributeBy {
			q.SortBy = append(q.SortBy, SortItem{Expr: key, NullsFirst: true})
		}
	default:
		if p.accept("distribute", "by") {
			q.DistributeBy = list(p, p.expr)
		}
		if p.accept("sort", "by") {
			q.SortBy = list(p, p.sortItem)
		}
	}
	if p.ahead(1).key == "by" && followsQuery[p.peek().key] {
		p.fail(p.pos().Errorf("UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES",
			"Use one of ORDER BY, CLUSTER BY, or DISTRIBUTE BY followed by SORT BY."))
	}
	if body, ok := q.Body.(*Select); ok {
		p.windowClause(body)
	}
	if !p.accept("limit", "all") && p.accept("limit") {
		q.Limit = p.expr()
	}
	if p.accept("offset") {
		q.Offset = p.expr()
	}
	p.refuse("The pipe operator |>", "|>")
	return q
}

func (p *parser) sortItem() SortItem {
	item := SortItem{Expr: p.expr(), Descending: p.acceptAny("asc", "desc") == "desc"}
	item.NullsFirst = p.accept("nulls", "first") || !p.accept("nulls", "last") && !item.Descending
	return item
}

func (p *parser) intersections() Relation { return p.setOps(p.queryPrimary, "intersect") }

// setOps reads operands joined by any of the given operators, which bind to the left.
func (p *parser) setOps(operand func() Relation, operators ...string) Relation {
	left := operand()
	var last *SetOp
	for {
		pos, op := p.pos(), p.acceptAny(operators...)
		switch op {
		case "":
			return left
		case "minus":
			op = "except"
		}
		all := p.acceptAny("all", "distinct") == "all"
		if op == "union" && last != nil && last.Op == op && last.All == all {
			last.Inputs = append(last.Inputs, operand())
			continue
		}
		last = &SetOp{Pos: pos, Op: op, All: all, Inputs: []Relation{left, operand()}}
		left = last
	}
}

func (p *parser) queryPrimary() Relation {
	pos := p.pos()
	switch {
	case p.is("("):
		return p.enclosedQuery()
	case p.is("values"):
		return p.aliased(p.values())
	case p.accept("table"):
		return &Table{Pos: pos, Name: p.dottedName()}
	case p.is("from"):
		from := p.from()
		if !p.is("select") {
			return from
		}
		return p.selectFrom(from)
	case !p.is("select"):
		p.expected("a query")
	}
	return p.selectFrom(nil)
}

// selectFrom reads a SELECT. Its FROM clause is given if it came first.
func (p *parser) selectFrom(from Relation) *Select {
	s := &Select{Pos: p.next().Pos, From: from, Hints: p.hints()}
	s.Distinct = p.acceptAny("all", "distinct") == "distinct"
	s.Items = list(p, p.selectItem)
	p.refuse("SELECT TRANSFORM", "using")
	if from == nil && p.is("from") {
		s.From = p.from()
	}
	if p.accept("where") {
		s.Where = p.expr()
	}
	if p.is("group", "by") {
		s.GroupBy = p.groupBy()
	}
	if p.accept("having") {
		s.Having = p.expr()
	}
	p.windowClause(s)
	if p.is("qualify") {
		p.fail(p.pos().Errorf(syntaxError, "Spark 4.1 has no QUALIFY; filter on the window function in an outer query."))
	}
	return s
}

func (p *parser) hints() []Hint {
	var hints []Hint
	for p.accept("/*+") {
		for p.err == nil && !p.accept("*/") {
			hint := Hint{Pos: p.pos(), Name: strings.ToLower(p.name())}
			if !p.accept("(", ")") && p.is("(") {
				hint.Args = enclosed(p, p.expr)
			}
			hints = append(hints, hint)
			p.accept(",")
		}
	}
	return hints
}

func (p *parser) selectItem() SelectItem {
	item := SelectItem{Expr: p.expr()}
	switch as := p.accept("as"); {
	case as && p.is("("):
		item.Aliases = enclosed(p, p.name)
	case as || p.startsAlias():
		item.Aliases = []string{p.name()}
	}
	return item
}

// endsItem holds the words that can follow a column or a table, and so are an alias only after AS.
var endsItem = wordSet(`from where having limit offset union intersect except minus window select qualify
	join inner cross left right full semi anti natural on using lateral pivot unpivot tablesample`)

func (p *parser) startsAlias() bool {
	return p.peek().isName() && !endsItem[p.peek().key] && p.ahead(1).key != "by"
}

func (p *parser) windowClause(s *Select) {
	if !p.accept("window") {
		return
	}
	if s.Windows == nil {
		s.Windows = map[string]*Window{}
	}
	list(p, func() *Window {
		pos, name := p.pos(), strings.ToLower(p.name())
		if s.Windows[name] != nil {
			p.fail(pos.Errorf("INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION", "The window `%s` is defined twice.", name))
		}
		p.expect("as")
		s.Windows[name] = p.window()
		return s.Windows[name]
	})
}

func (p *parser) window() *Window {
	w := &Window{Pos: p.pos()}
	if !p.accept("(") {
		w.Name = strings.ToLower(p.name())
		return w
	}
	if p.peek().isName() && p.ahead(1).key == ")" {
		w.Name = strings.ToLower(p.name())
	}
	if p.accept("partition", "by") || p.accept("distribute", "by") || p.accept("cluster", "by") {
		w.PartitionBy = list(p, p.expr)
	}
	if p.accept("order", "by") || p.accept("sort", "by") {
		w.OrderBy = list(p, p.sortItem)
	}
	if p.is("rows") || p.is("range") {
		w.Frame = &Frame{Pos: p.pos(), Range: p.next().key == "range"}
		between := p.accept("between")
		if w.Frame.Lower = p.bound(); between {
			p.expect("and")
			w.Frame.Upper = p.bound()
		}
	}
	p.expect(")")
	return w
}

func (p *parser) bound() Bound {
	var b Bound
	if p.accept("current", "row") {
		return b
	}
	if !p.accept("unbounded") {
		b.Offset = p.expr()
	}
	if b.Kind = Following; !p.accept("following") {
		p.expect("preceding")
		b.Kind = Preceding
	}
	return b
}
