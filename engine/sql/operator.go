package sql

import "strings"

func apply(pos Pos, name string, args ...Expr) Expr { return &Call{Pos: pos, Name: name, Args: args} }

func (p *parser) expr() Expr { return p.connected("or", p.conjunction) }

func (p *parser) conjunction() Expr { return p.connected("and", p.negation) }

func (p *parser) connected(operator string, operand func() Expr) Expr {
	first := operand()
	if !p.is(operator) {
		return first
	}
	operands := []Expr{first}
	for p.accept(operator) {
		operands = append(operands, operand())
	}
	return balanced(operator, operands)
}

// balanced builds a tree of least depth, as Spark does, so that a long generated chain stays shallow.
func balanced(operator string, operands []Expr) Expr {
	if len(operands) == 1 {
		return operands[0]
	}
	half := (len(operands) + 1) / 2
	return apply(operands[0].Position(), operator, balanced(operator, operands[:half]), balanced(operator, operands[half:]))
}

func (p *parser) negation() Expr {
	pos := p.pos()
	if p.acceptAny("not", "!") == "" {
		return p.predicate()
	}
	p.descend()
	defer p.ascend()
	return apply(pos, "not", p.negation())
}

// predicate reads a value and the IS, BETWEEN, IN or LIKE test that may follow it.
func (p *parser) predicate() Expr {
	value := p.value()
	pos := p.pos()
	var test Expr
	var negated bool
	if p.accept("is") {
		negated = p.accept("not")
		switch {
		case p.acceptAny("null", "unknown") != "":
			if negated {
				return apply(pos, "isnotnull", value)
			}
			test = apply(pos, "isnull", value)
		case p.accept("distinct", "from"):
			test, negated = apply(pos, "<=>", value, p.value()), !negated
		case p.is("true"), p.is("false"):
			test = apply(pos, "<=>", value, p.primary())
		default:
			p.expected("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM")
			return value
		}
	} else {
		negated = p.accept("not")
		switch operator := p.acceptAny("between", "in", "like", "ilike", "rlike", "regexp"); operator {
		case "":
			if negated {
				p.expected("BETWEEN, IN, LIKE or RLIKE")
			}
			return value
		case "between":
			low := p.value()
			p.expect("and")
			test = apply(pos, operator, value, low, p.value())
		case "in":
			test = p.in(pos, value)
		case "rlike", "regexp":
			test = apply(pos, "rlike", value, p.value())
		default:
			return p.like(pos, operator, value, negated)
		}
	}
	return negate(test, negated)
}

func negate(test Expr, negated bool) Expr {
	if negated {
		return apply(test.Position(), "not", test)
	}
	return test
}

func (p *parser) in(pos Pos, value Expr) Expr {
	if p.is("(") && p.startsQuery(1) {
		return &InSubquery{Pos: pos, Value: value, Query: p.enclosedQuery()}
	}
	return apply(pos, "in", append([]Expr{value}, enclosed(p, p.expr)...)...)
}

func (p *parser) like(pos Pos, operator string, value Expr, negated bool) Expr {
	if p.is("any", "(") || p.is("some", "(") || p.is("all", "(") {
		connective := "or"
		if p.next().key == "all" {
			connective = "and"
		}
		return balanced(connective, enclosed(p, func() Expr { return negate(apply(pos, operator, value, p.expr()), negated) }))
	}
	args := []Expr{value, p.value()}
	if p.accept("escape") {
		args = append(args, &Literal{Pos: p.pos(), Type: "string", Text: p.text()})
	}
	return negate(apply(pos, operator, args...), negated)
}

type binaryOperator struct {
	precedence int
	function   string
	negated    bool
}

var binaryOperators = map[string]binaryOperator{
	"=": {1, "=", false}, "==": {1, "=", false}, "<>": {1, "=", true}, "!=": {1, "=", true}, "<=>": {1, "<=>", false},
	"<": {1, "<", false}, "<=": {1, "<=", false}, "!>": {1, "<=", false},
	">": {1, ">", false}, ">=": {1, ">=", false}, "!<": {1, ">=", false},
	"|":  {2, "|", false},
	"^":  {3, "^", false},
	"&":  {4, "&", false},
	"<<": {5, "shiftleft", false}, ">>": {5, "shiftright", false}, ">>>": {5, "shiftrightunsigned", false},
	"+": {6, "+", false}, "-": {6, "-", false}, "||": {6, "concat", false},
	"*": {7, "*", false}, "/": {7, "/", false}, "%": {7, "%", false}, "div": {7, "div", false},
}

func (p *parser) value() Expr { return p.binary(1) }

// binary reads operands joined by operators of at least the given precedence.
func (p *parser) binary(precedence int) Expr {
	left := p.unary()
	for {
		operator := binaryOperators[p.peek().key]
		if operator.precedence < precedence {
			return left
		}
		pos := p.next().Pos
		if (p.is("any", "(") || p.is("some", "(") || p.is("all", "(")) && p.startsQuery(2) {
			p.fail(p.pos().Errorf(syntaxError, "Spark has no comparison with %s (subquery); use IN, EXISTS, min or max.", strings.ToUpper(p.peek().key)))
		}
		left = negate(apply(pos, operator.function, left, p.binary(operator.precedence+1)), operator.negated)
	}
}

var unaryOperators = map[string]string{"-": "negative", "+": "positive", "~": "~"}

func (p *parser) unary() Expr {
	p.descend()
	defer p.ascend()
	pos := p.pos()
	if function, ok := unaryOperators[p.peek().key]; ok && (!p.is("-") || p.ahead(1).kind != numberToken) {
		p.next()
		return apply(pos, function, p.unary())
	}
	value := p.primary()
	for {
		switch pos := p.pos(); {
		case p.accept("::"):
			value = &Cast{Pos: pos, Input: value, Type: p.typeName()}
		case p.accept("["):
			value = apply(pos, "[]", value, p.value())
			p.expect("]")
		case p.accept("->"):
			return p.lambda(value)
		default:
			p.refuse("A named argument", "=>")
			p.refuse("A field of a struct", ".")
			p.refuse("A path into a variant", ":")
			p.refuse("COLLATE", "collate")
			return value
		}
	}
}

// lambda reads the body of a lambda whose parameters were read as an expression.
func (p *parser) lambda(parameters Expr) Expr {
	f := &Lambda{Pos: parameters.Position()}
	for _, parameter := range Items(parameters) {
		if name, ok := parameter.(*Name); ok && len(name.Parts) == 1 {
			f.Parameters = append(f.Parameters, name.Parts[0])
		} else {
			p.fail(parameter.Position().Errorf("PARSE_SYNTAX_ERROR", "The parameters of a lambda must be plain names."))
		}
	}
	f.Body = p.expr()
	return f
}
