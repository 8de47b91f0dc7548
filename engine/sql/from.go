package sql

import "strings"

// from reads a FROM clause. As in Spark, a comma binds as tightly as JOIN, so in "a, b JOIN c ON ..."
// the condition may name a.
func (p *parser) from() Relation {
	p.expect("from")
	from := p.joins(p.relationPrimary())
	for p.is(",") {
		comma := &Join{Pos: p.next().Pos, Left: from, Lateral: p.accept("lateral"), Right: p.relationPrimary()}
		from = p.joins(comma)
	}
	for p.is("lateral", "view") {
		from = p.lateralView(from)
	}
	return from
}

func (p *parser) joins(left Relation) Relation {
	for {
		p.refuse("PIVOT", "pivot")
		p.refuse("UNPIVOT", "unpivot")
		join := &Join{Pos: p.pos(), Left: left}
		start := p.at
		join.Natural, join.Kind = p.accept("natural"), p.joinKind()
		if p.at == start && !p.is("join") {
			return left
		}
		p.expect("join")
		join.Lateral, join.Right = p.accept("lateral"), p.relationPrimary()
		switch {
		case join.Natural && join.Kind == CrossJoin:
			p.fail(join.Errorf("INCOMPATIBLE_JOIN_TYPES", "The join types NATURAL and CROSS are incompatible."))
		case join.Natural:
		case p.accept("on"):
			join.On = p.expr()
		case p.accept("using"):
			join.Using = enclosed(p, p.name)
		}
		left = join
	}
}

func (p *parser) joinKind() JoinKind {
	var kind JoinKind
	switch {
	case p.accept("inner"):
		return InnerJoin
	case p.accept("cross"):
		return CrossJoin
	case p.accept("left", "semi"), p.accept("semi"):
		return SemiJoin
	case p.accept("left", "anti"), p.accept("anti"):
		return AntiJoin
	case p.accept("left"):
		kind = LeftJoin
	case p.accept("right"):
		kind = RightJoin
	case p.accept("full"):
		kind = FullJoin
	default:
		return InnerJoin
	}
	p.accept("outer")
	return kind
}

func (p *parser) relationPrimary() Relation {
	p.descend()
	defer p.ascend()
	pos := p.pos()
	var relation Relation
	switch {
	case p.is("(") && p.startsQuery(1):
		relation = p.enclosedQuery()
	case p.accept("("):
		relation = p.joins(p.relationPrimary())
		p.expect(")")
	case p.is("values"):
		relation = p.values()
	case p.is("identifier", "("):
		p.refuse("The IDENTIFIER clause", "identifier")
	case !p.peek().isName() || p.is("where") || p.is("select"):
		p.expected("a table")
	case p.ahead(1).key == "(":
		relation = &TableFunction{Pos: pos, Call: p.call()}
	default:
		relation = &Table{Pos: pos, Name: p.dottedName()}
	}
	p.refuse("TABLESAMPLE", "tablesample")
	p.refuse("Time travel", "version", "as", "of")
	p.refuse("Time travel", "timestamp", "as", "of")
	return p.aliased(relation)
}

func (p *parser) aliased(input Relation) Relation {
	if !p.accept("as") && !p.startsAlias() {
		return input
	}
	aliased := &Aliased{Pos: p.pos(), Input: input, Name: p.name()}
	if p.is("(") {
		aliased.Columns = enclosed(p, p.name)
	}
	return aliased
}

func (p *parser) values() Relation {
	return &Values{Pos: p.next().Pos, Rows: list(p, func() []Expr { return Items(p.expr()) })}
}

func (p *parser) lateralView(input Relation) Relation {
	view := &LateralView{Pos: p.pos(), Input: input}
	p.expect("lateral", "view")
	view.Outer, view.Call = p.accept("outer"), p.call()
	if !p.is("as") {
		view.Name = strings.ToLower(p.name())
	}
	if p.accept("as") || p.startsAlias() {
		view.Columns = list(p, p.name)
	}
	return view
}
