package sql

import (
	"slices"
	"strings"
)

const syntaxError = "PARSE_SYNTAX_ERROR"

// Parse reads one statement, which may end in semicolons.
func Parse(src Source) (Statement, error) {
	s := newScanner(src)
	s.skipSpace(false)
	if len(src.Text) > MaxStatementBytes {
		return nil, s.pos.Errorf("STATEMENT_TOO_LARGE", "The statement has %d bytes; the limit is %d.", len(src.Text), MaxStatementBytes)
	}
	if s.done() {
		return nil, s.pos.Errorf("PARSE_EMPTY_STATEMENT", "The statement is empty.")
	}
	// Settings are read as raw text, since their values need no quotes.
	if word := strings.ToLower(s.rest()[:s.wordLength()]); word == "set" || word == "reset" {
		return s.setting(word)
	}
	tokens, err := s.tokenize()
	if err != nil {
		return nil, err
	}
	p := parser{tokens: tokens}
	statement := p.statement()
	for p.is(";") {
		p.next()
	}
	if p.peek().kind != endToken {
		p.expected("the end of the statement")
	}
	if p.err != nil {
		return nil, p.err
	}
	return statement, nil
}

// parser keeps the first error and then sees only the end of the text, so every loop stops and no
// method needs to return an error. The tree built after an error is thrown away.
type parser struct {
	tokens []token
	at     int
	depth  int
	err    error
}

func (p *parser) peek() *token { return p.ahead(0) }

func (p *parser) ahead(n int) *token { return &p.tokens[min(p.at+n, len(p.tokens)-1)] }

func (p *parser) pos() Pos { return p.peek().Pos }

func (p *parser) next() *token {
	t := p.peek()
	p.at++
	return t
}

// is reports whether the given keywords or symbols come next, in order.
func (p *parser) is(keys ...string) bool {
	for i, key := range keys {
		if p.ahead(i).key != key {
			return false
		}
	}
	return true
}

// accept moves past the given keywords or symbols if they come next, in order.
func (p *parser) accept(keys ...string) bool {
	if !p.is(keys...) {
		return false
	}
	p.at += len(keys)
	return true
}

// acceptAny moves past one of the given keywords or symbols and returns it; "" if none comes next.
func (p *parser) acceptAny(keys ...string) string {
	if !slices.Contains(keys, p.peek().key) {
		return ""
	}
	return p.next().key
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		if !p.accept(key) {
			p.expected("'" + strings.ToUpper(key) + "'")
		}
	}
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.at = len(p.tokens)
}

func (p *parser) expected(what string) {
	t, near := p.peek(), "end of input"
	if t.kind != endToken {
		near = "'" + t.text + "'"
	}
	p.fail(t.Errorf(syntaxError, "Syntax error at or near %s: expected %s.", near, what))
}

// refuse fails with the feature's name if the given keywords or symbols come next.
func (p *parser) refuse(feature string, keys ...string) {
	if p.is(keys...) {
		p.fail(p.pos().Unsupported(feature))
	}
}

// descend counts a level of recursion; the caller defers ascend.
func (p *parser) descend() {
	if p.depth++; p.depth > MaxDepth {
		p.fail(p.pos().TooDeep())
	}
}

func (p *parser) ascend() { p.depth-- }

func (t *token) isName() bool { return t.kind == wordToken || t.kind == quotedToken }

func (p *parser) name() string {
	if !p.peek().isName() {
		p.expected("a name")
	}
	return p.next().text
}

func (p *parser) dottedName() []string {
	parts := []string{p.name()}
	for p.is(".") && p.ahead(1).isName() {
		p.next()
		parts = append(parts, p.name())
	}
	return parts
}

// text reads a string literal. Adjacent ones are joined.
func (p *parser) text() string {
	if p.peek().kind != stringToken {
		p.expected("a string")
	}
	var parts []string
	for p.peek().kind == stringToken {
		if p.peek().substitutes {
			p.fail(p.peek().Unsupported("Substituting a ${variable}")) // Spark does so even in a string
		}
		parts = append(parts, p.next().text)
	}
	return strings.Join(parts, "")
}

// list reads one or more items with commas between them.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// enclosed reads a list in parentheses.
func enclosed[T any](p *parser, item func() T) []T {
	p.expect("(")
	items := list(p, item)
	p.expect(")")
	return items
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
