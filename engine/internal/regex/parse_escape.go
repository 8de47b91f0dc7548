package regex

import (
	"strings"
	"unicode"
	"unicode/utf16"
)

// escapedAtom reads what follows a backslash outside a class.
func (p *parser) escapedAtom() *node {
	switch {
	case p.rest == "":
	case p.accept("b{g}"), p.accept("G"), p.accept("X"):
		return p.stop(ErrUnsupported, `\G, \X and \b{g}`)
	case strings.IndexByte("bBAZz", p.rest[0]) >= 0:
		return &node{kind: boundaryNode, boundary: p.next(), flags: p.flags}
	case p.accept("R"):
		return &node{kind: choiceNode, parts: []*node{{kind: textNode, text: "\r\n"}, {kind: setNode, set: spans(escapeClasses['v'])}}}
	case p.accept("k<"):
		name := p.until(">")
		if p.names[name] == 0 {
			return p.fail("no earlier group is named %s", name)
		}
		return &node{kind: referenceNode, group: p.names[name], flags: p.flags}
	case isDigit(p.rest[0]) && p.rest[0] != '0':
		n := &node{kind: referenceNode, flags: p.flags}
		n.group, p.rest = groupNumber(p.rest, p.groups)
		return n
	}
	if set, ok := p.escapedSet(); ok {
		return &node{kind: setNode, set: set}
	}
	return p.literal(p.escapedRune())
}

// escapedSet reads an escape that stands for a class, if one comes next.
func (p *parser) escapedSet() (set runeSet, ok bool) {
	if p.rest == "" {
		return nil, false
	}
	letter := rune(p.rest[0])
	if bounds, ok := escapeClasses[unicode.ToLower(letter)]; ok {
		set, p.rest = spans(bounds), p.rest[1:]
	} else if p.accept("p") || p.accept("P") {
		name := string(p.next())
		if name == "{" {
			name = p.until("}")
		}
		if set, ok = property(name); !ok {
			p.stop(ErrUnsupported, `the class \p{%s}`, name)
		}
		if p.flags&ignoreCase != 0 {
			set = set.folded(posixClasses[name] == "")
		}
	} else {
		return nil, false
	}
	if unicode.IsUpper(letter) {
		set = set.complement()
	}
	return set, true
}

// escapedRune reads an escape that stands for one character.
func (p *parser) escapedRune() rune {
	c := p.next()
	if at := strings.IndexRune("tnrfae", c); at >= 0 {
		return rune("\t\n\r\f\a\x1b"[at])
	}
	switch {
	case c == '0':
		count := len(p.rest) - len(strings.TrimLeft(p.rest, "01234567"))
		if count >= 3 && p.rest[0] > '3' {
			count = 2
		}
		return p.code(min(count, 3), 8)
	case c == 'x' && p.accept("{"):
		if c = rune(p.number(p.until("}"), 16)); c > unicode.MaxRune {
			p.fail("there is no character %x", c)
			return 0
		}
	case c == 'x':
		return p.code(2, 16)
	case c == 'u':
		if c = p.code(4, 16); utf16.IsSurrogate(c) && p.accept(`\u`) {
			return utf16.DecodeRune(c, p.code(4, 16))
		}
	case c == 'c':
		return p.next() ^ 64
	case c == 'N':
		p.stop(ErrUnsupported, `\N{name}`)
	case c <= unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c)):
		p.fail(`\%c means nothing here`, c)
	}
	return c
}

// code reads a character's number of so many digits.
func (p *parser) code(count, base int) rune {
	if len(p.rest) < count {
		p.fail("an escape lacks digits")
		return 0
	}
	digits := p.rest[:count]
	p.rest = p.rest[count:]
	return rune(p.number(digits, base))
}

// class reads what follows a [, up to and past its ].
func (p *parser) class() runeSet {
	p.descend()
	negated := p.accept("^")
	all, term, first, termEmpty := runeSet{}.complement(), runeSet(nil), true, true
	for p.prepare(); p.err == nil && (first || !p.accept("]")); p.prepare() {
		if first = false; p.accept("&&") {
			if !termEmpty {
				all = all.intersect(union(term))
			}
			term, termEmpty = nil, true
		} else {
			term, termEmpty = append(term, p.classItem()...), false
		}
	}
	if p.depth--; !termEmpty {
		all = all.intersect(union(term))
	}
	if negated {
		return all.complement()
	}
	return all
}

func (p *parser) classItem() runeSet {
	low := p.next()
	switch low {
	case '[':
		return p.class()
	case '\\':
		if set, ok := p.escapedSet(); ok {
			return set
		}
		low = p.escapedRune()
	}
	high := low
	if !strings.HasPrefix(p.rest, "-]") && !strings.HasPrefix(p.rest, "-[") && p.accept("-") {
		if high = p.next(); high == '\\' {
			high = p.escapedRune()
		}
		if high < low {
			p.fail("the range %c-%c runs backwards", low, high)
		}
	}
	return p.inAnyCase(runeSet{{low, high}})
}
