package sql

import "strings"

// neverColumns holds the keywords that, read as a column, would only move a syntax error further on.
var neverColumns = wordSet("select from where having union intersect and or on as when then else join")

// bareFunctions are called without parentheses.
var bareFunctions = wordSet("current_date current_timestamp current_user")

func (p *parser) primary() Expr {
	t := p.peek()
	if literal := p.literal(); literal != nil {
		return literal
	}
	switch {
	case p.accept("*"):
		return p.star(t.Pos, nil)
	case p.is("(") && p.startsQuery(1):
		return &Subquery{Pos: t.Pos, Query: p.enclosedQuery()}
	case p.is("("):
		items := enclosed(p, p.expr)
		if len(items) == 1 {
			return items[0]
		}
		return &Tuple{Pos: t.Pos, Items: items}
	case p.is("exists", "(") && p.startsQuery(2):
		return &Exists{Pos: p.next().Pos, Query: p.enclosedQuery()}
	case p.is("case"):
		return p.caseWhen()
	case p.is("?"), p.is(":"):
		p.fail(t.Unsupported("A parameter marker"))
	case !t.isName() || neverColumns[t.key]:
		p.expected("an expression")
	case p.ahead(1).key == "(":
		return p.specialCall()
	case bareFunctions[t.key]:
		return apply(t.Pos, p.next().key)
	}
	parts := p.dottedName()
	if p.accept(".", "*") {
		return p.star(t.Pos, parts)
	}
	return &Name{Pos: t.Pos, Parts: parts}
}

func (p *parser) star(pos Pos, qualifier []string) Expr {
	star := &Star{Pos: pos, Qualifier: qualifier}
	if p.is("except", "(") && !p.startsQuery(2) {
		p.next()
		star.Except = enclosed(p, func() *Name { return &Name{Pos: p.pos(), Parts: p.dottedName()} })
	}
	return star
}

func (p *parser) caseWhen() Expr {
	c := &Case{Pos: p.next().Pos}
	if !p.is("when") {
		c.Operand = p.expr()
	}
	for p.expect("when"); ; {
		c.Whens = append(c.Whens, p.expr())
		p.expect("then")
		if c.Then = append(c.Then, p.expr()); !p.accept("when") {
			break
		}
	}
	if p.accept("else") {
		c.Else = p.expr()
	}
	p.expect("end")
	return c
}

// dateUnits are the bare words that timestampadd and timestampdiff take first.
var dateUnits = wordSet("year quarter month week day dayofyear hour minute second millisecond microsecond")

// specialCall reads a call, which for some functions has keywords between the arguments.
func (p *parser) specialCall() Expr {
	t := p.peek()
	var call Expr
	switch t.key {
	case "cast", "try_cast":
		p.expect(t.key, "(")
		input := p.expr()
		p.expect("as")
		call = &Cast{Pos: t.Pos, Input: input, Type: p.typeName(), Try: t.key == "try_cast"}
	case "extract":
		p.expect(t.key, "(")
		field := p.word()
		p.expect("from")
		call = apply(t.Pos, t.key, field, p.value())
	case "position":
		call = p.keywordArguments(p.value, "in")
	case "substring", "substr":
		call = p.keywordArguments(p.expr, "from", "for")
	case "overlay":
		call = p.keywordArguments(p.expr, "placing", "from", "for")
	case "trim":
		call = p.trim()
	case "timestampadd", "dateadd", "date_add", "timestampdiff", "datediff", "date_diff", "timediff":
		return p.dateArithmetic()
	default:
		return p.call()
	}
	p.expect(")")
	return call
}

// word reads a bare word or a string as a string literal.
func (p *parser) word() Expr {
	if p.peek().kind == stringToken {
		return p.literal()
	}
	return &Literal{Pos: p.pos(), Type: "string", Text: p.name()}
}

// keywordArguments reads a call, up to its closing parenthesis, whose arguments are separated by
// commas or by the given keywords in turn.
func (p *parser) keywordArguments(argument func() Expr, keywords ...string) Expr {
	t := p.next()
	p.expect("(")
	args := []Expr{argument()}
	for p.accept(",") || len(args) <= len(keywords) && p.accept(keywords[len(args)-1]) {
		args = append(args, argument())
	}
	return apply(t.Pos, t.key, args...)
}

// trim reads trim([BOTH|LEADING|TRAILING] [characters] FROM text) as trim, ltrim or rtrim with the
// characters first, which is the order of Spark's two-argument forms.
func (p *parser) trim() Expr {
	call := &Call{Pos: p.next().Pos, Name: "trim"}
	p.expect("(")
	switch p.acceptAny("both", "leading", "trailing") {
	case "leading":
		call.Name = "ltrim"
	case "trailing":
		call.Name = "rtrim"
	}
	if !p.is("from") {
		call.Args = list(p, p.expr)
	}
	if p.accept("from") {
		call.Args = append(call.Args, p.expr())
	}
	return call
}

// dateArithmetic reads a call that, with three arguments, takes a bare unit first.
func (p *parser) dateArithmetic() Expr {
	unit := p.ahead(2)
	call := p.call()
	if len(call.Args) != 3 {
		return call
	}
	if _, bare := call.Args[0].(*Name); !bare || !dateUnits[unit.key] {
		p.fail(unit.Errorf("INVALID_PARAMETER_VALUE.DATETIME_UNIT", "The first argument of %s must be a unit without quotes, such as DAY.", call.Name))
	}
	call.Args[0] = &Literal{Pos: unit.Pos, Type: "string", Text: strings.ToUpper(unit.key)}
	if strings.HasSuffix(call.Name, "add") {
		call.Name = "timestampadd"
	} else {
		call.Name = "timestampdiff"
	}
	return call
}

func (p *parser) call() *Call {
	call := &Call{Pos: p.pos(), Name: strings.ToLower(p.name())}
	p.expect("(")
	if !p.is("all", ")") {
		call.Distinct = p.acceptAny("distinct", "all") == "distinct"
	}
	if !p.is(")") {
		call.Args = list(p, p.expr)
	}
	call.IgnoreNulls = p.accept("ignore", "nulls")
	p.expect(")")
	if p.accept("within", "group") {
		p.expect("(", "order", "by")
		call.WithinGroup = list(p, p.sortItem)
		p.expect(")")
	}
	if p.accept("filter", "(") {
		p.expect("where")
		call.Filter = p.expr()
		p.expect(")")
	}
	if !p.accept("respect", "nulls") && p.accept("ignore", "nulls") {
		call.IgnoreNulls = true
	}
	if p.accept("over") {
		call.Over = p.window()
	}
	return call
}
