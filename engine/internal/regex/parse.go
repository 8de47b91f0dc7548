package regex

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

type nodeKind uint8

const (
	textNode nodeKind = iota
	setNode
	sequenceNode
	choiceNode
	repeatNode
	groupNode
	atomicNode
	lookNode
	boundaryNode
	referenceNode
)

type greed uint8

const (
	greedy greed = iota
	lazy
	possessive
)

const unbounded = math.MaxInt32

type node struct {
	kind     nodeKind
	text     string
	set      runeSet
	parts    []*node
	min, max int // of a repetition
	greed    greed
	group    int
	boundary rune // the letter of its escape, or ^ or $ for those of a line
	flags    flags
	// behind and negated tell the four kinds of look-around apart.
	behind, negated bool
}

// flags holds a bit for each of flagLetters.
type flags uint8

const flagLetters = "imsdux"

const (
	ignoreCase flags = 1 << iota
	multiline
	dotAll
	unixLines
	unicodeCase
	comments
)

// maxDepth bounds the nesting of groups and classes.
const maxDepth = 500

type parser struct {
	rest   string
	flags  flags
	groups int
	names  map[string]int
	depth  int
	err    error
}

func (p *parser) stop(kind error, format string, args ...any) *node {
	if p.err == nil {
		p.err = fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...))
	}
	p.rest = ""
	return &node{kind: sequenceNode}
}

func (p *parser) fail(format string, args ...any) *node { return p.stop(ErrSyntax, format, args...) }

func (p *parser) accept(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) next() rune {
	c, size := utf8.DecodeRuneInString(p.rest)
	if p.rest = p.rest[size:]; size == 0 {
		p.fail("it ends too soon")
	}
	return c
}

// until reads up to and past a closing mark.
func (p *parser) until(mark string) (text string) {
	var found bool
	if text, p.rest, found = strings.Cut(p.rest, mark); !found {
		p.fail("a %s is missing", mark)
	}
	return text
}

// prepare skips blanks and comments where (?x) allows them, and spells out a \Q...\E that comes next.
func (p *parser) prepare() {
	for p.rest != "" {
		switch skips := p.flags&comments != 0; {
		case p.accept(`\Q`):
			quoted, rest, _ := strings.Cut(p.rest, `\E`)
			var escaped strings.Builder
			for _, c := range quoted {
				fmt.Fprintf(&escaped, `\x{%x}`, c)
			}
			p.rest = escaped.String() + rest
		case skips && p.rest[0] == '#':
			_, p.rest, _ = strings.Cut(p.rest, "\n")
		case skips && strings.IndexByte(" \t\n\v\f\r", p.rest[0]) >= 0:
			p.rest = p.rest[1:]
		default:
			return
		}
	}
}

func (p *parser) descend() {
	if p.depth++; p.depth > maxDepth {
		p.stop(ErrUnsupported, "it nests deeper than %d levels", maxDepth)
	}
}

func (p *parser) alternatives() *node {
	p.descend()
	parts := []*node{p.sequence()}
	for p.accept("|") {
		parts = append(parts, p.sequence())
	}
	if p.depth--; len(parts) == 1 {
		return parts[0]
	}
	return &node{kind: choiceNode, parts: parts}
}

func (p *parser) sequence() *node {
	var parts []*node
	var text strings.Builder // of the last part
	for p.prepare(); p.rest != "" && p.rest[0] != '|' && p.rest[0] != ')'; p.prepare() {
		part := p.repeated(p.atom())
		if last := len(parts) - 1; last >= 0 && part.kind == textNode && parts[last].kind == textNode {
			text.WriteString(part.text)
			parts[last].text = text.String()
		} else {
			text.Reset()
			text.WriteString(part.text)
			parts = append(parts, part)
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &node{kind: sequenceNode, parts: parts}
}

func (p *parser) repeated(atom *node) *node {
	n := &node{kind: repeatNode, parts: []*node{atom}, max: unbounded}
	switch p.prepare(); {
	case p.accept("*"):
	case p.accept("+"):
		n.min = 1
	case p.accept("?"):
		n.max = 1
	case p.accept("{"):
		least, most, hasComma := strings.Cut(p.until("}"), ",")
		if n.min = p.number(least, 10); !hasComma {
			n.max = n.min
		} else if most != "" {
			n.max = p.number(most, 10)
		}
		if n.max < n.min {
			return p.fail("{%s,%s} runs backwards", least, most)
		}
	default:
		return atom
	}
	if p.accept("?") {
		n.greed = lazy
	} else if p.accept("+") {
		n.greed = possessive
	}
	return n
}

func (p *parser) number(digits string, base int) int {
	n, err := strconv.ParseUint(digits, base, 31)
	if err != nil {
		p.fail("%q is not a number", digits)
	}
	return int(n)
}

func (p *parser) atom() *node {
	if p.rest[0] == '{' { // Java repeats nothing here
		return &node{kind: sequenceNode}
	}
	switch c := p.next(); c {
	case '(':
		return p.group()
	case '[':
		return &node{kind: setNode, set: p.class()}
	case '.':
		return &node{kind: setNode, set: p.dot()}
	case '^', '$':
		if p.flags&multiline == 0 {
			c = map[rune]rune{'^': 'A', '$': 'Z'}[c]
		}
		return &node{kind: boundaryNode, boundary: c, flags: p.flags}
	case '*', '+', '?':
		return p.fail("nothing comes before a %c", c)
	case '\\':
		return p.escapedAtom()
	default:
		return p.literal(c)
	}
}

func (p *parser) dot() runeSet {
	switch {
	case p.flags&dotAll != 0:
		return runeSet{}.complement()
	case p.flags&unixLines != 0:
		return spans("\n\n").complement()
	}
	return spans(lineEnds).complement()
}

func (p *parser) literal(c rune) *node {
	if set := p.inAnyCase(runeSet{{c, c}}); len(set) > 1 || set[0].low != set[0].high {
		return &node{kind: setNode, set: set}
	}
	return &node{kind: textNode, text: string(c)}
}

func (p *parser) inAnyCase(set runeSet) runeSet {
	if p.flags&ignoreCase == 0 {
		return set
	}
	return set.folded(p.flags&unicodeCase != 0)
}

var groupName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)

func (p *parser) group() *node {
	n, outer := &node{kind: sequenceNode}, p.flags
	switch start := p.rest; {
	case p.accept("?="), p.accept("?!"), p.accept("?<="), p.accept("?<!"):
		n.kind, n.behind, n.negated = lookNode, start[1] == '<', start[len(start)-len(p.rest)-1] == '!'
	case p.accept("?>"):
		n.kind = atomicNode
	case p.accept("?<"):
		name := p.until(">")
		if !groupName.MatchString(name) || p.names[name] > 0 {
			return p.fail("%q is not a new name of letters and digits", name)
		}
		p.groups++
		n.kind, n.group, p.names[name] = groupNode, p.groups, p.groups
	case p.accept("?"):
		if p.readFlags(); p.accept(")") { // they hold to the end of the group around
			return n
		}
		if !p.accept(":") {
			return p.fail("a (? starts no known kind of group")
		}
	default:
		p.groups++
		n.kind, n.group = groupNode, p.groups
	}
	n.parts = []*node{p.alternatives()}
	if p.flags = outer; !p.accept(")") {
		return p.fail("a ) is missing")
	}
	return n
}

func (p *parser) readFlags() {
	for on := true; p.rest != ""; p.rest = p.rest[1:] {
		switch at := strings.IndexByte(flagLetters, p.rest[0]); {
		case p.rest[0] == 'U' || p.rest[0] == 'c':
			p.stop(ErrUnsupported, "the flag %c", p.rest[0])
			return
		case p.rest[0] == '-':
			on = false
		case at < 0:
			return
		case on:
			p.flags |= 1 << at
		default:
			p.flags &^= 1 << at
		}
	}
}
