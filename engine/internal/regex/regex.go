// Package regex matches regular expressions with the syntax and the results of java.util.regex, which Spark uses.
//
// The standard library's matcher has neither look-around nor back-references, and differs in what ".", "$" and "\b" mean.
// Here a pattern is parsed to a tree and compiled to instructions for a backtracking matcher, which allocates nothing
// for a match. Backtracking stays cheap because each choice knows which bytes can come next.
// Where only yes or no is asked, a deterministic automaton answers instead.
package regex

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// The kinds of fault, for errors.Is.
var (
	ErrSyntax      = errors.New("invalid pattern")
	ErrUnsupported = errors.New("unsupported pattern")
	ErrTooSlow     = errors.New("the pattern backtracks too much")
)

// Matcher is a compiled pattern with the state of its last match. It serves one goroutine.
type Matcher struct {
	program []instruction
	groups  int
	names   map[string]int
	// required is a text that every match contains, and prefix one that every match starts with.
	required, prefix string
	// anchored is set if a match can start only at the start of the text.
	anchored bool
	// leadingRun is the class of a greedy repetition without limit with which the pattern starts.
	leadingRun *class
	// memoryless is set if what happens from an instruction and position does not depend on the way there.
	memoryless bool
	// possessive is set if the pattern asks for a run that gives nothing back.
	possessive bool
	automaton  *automaton

	text    string
	slots   []int // the bounds of each group, then where open groups and loops began
	choices []choice
	retries int
	tried   []uint64
	err     error
}

// Compile parses a pattern.
func Compile(pattern string) (*Matcher, error) {
	p := parser{rest: pattern, names: map[string]int{}}
	tree := p.alternatives()
	if p.rest != "" {
		p.fail("a ) has no (")
	}
	if p.err != nil {
		return nil, p.err
	}
	m := &Matcher{groups: p.groups, names: p.names, required: requiredText(tree)}
	return m, m.compile(tree)
}

// Groups returns the number of capturing groups.
func (m *Matcher) Groups() int { return m.groups }

// Literal returns the one text that the pattern matches, or "" if it is more than that.
func (m *Matcher) Literal() string {
	if len(m.program) != 2 {
		return ""
	}
	return m.prefix
}

// Err tells why a search gave up, after which all searches fail.
func (m *Matcher) Err() error { return m.err }

// Find looks for the first match in text.
func (m *Matcher) Find(text string) bool {
	m.text = text
	return strings.Contains(text, m.required) && m.search(0)
}

// Next looks for the match after the last one.
func (m *Matcher) Next() bool {
	start, end := m.Bounds()
	if start == end {
		if end == len(m.text) {
			return false
		}
		_, size := utf8.DecodeRuneInString(m.text[end:])
		end += size
	}
	return m.search(end)
}

// Bounds returns where the last match starts and ends, in bytes.
func (m *Matcher) Bounds() (start, end int) { return m.slots[0], m.slots[1] }

// Took reports whether a group took part in the last match.
func (m *Matcher) Took(n int) bool { return m.slots[2*n+1] >= 0 }

// Group returns the text of a group of the last match, which is empty if the group took no part. Group 0 is the whole match.
func (m *Matcher) Group(n int) string {
	if !m.Took(n) {
		return ""
	}
	return m.text[m.slots[2*n]:m.slots[2*n+1]]
}

// Template is a parsed replacement: texts, each followed by a group unless that is negative.
type Template []templatePart

type templatePart struct {
	text  string
	group int
}

// ParseTemplate reads a replacement, in which $1 and ${name} stand for groups and a backslash quotes the next character.
func (m *Matcher) ParseTemplate(replacement string) (Template, error) {
	var template Template
	for rest := replacement; rest != ""; {
		at := strings.IndexAny(rest, `\$`)
		if at < 0 {
			return append(template, templatePart{rest, -1}), nil
		}
		part, special := templatePart{rest[:at], -1}, rest[at]
		if rest = rest[at+1:]; rest == "" {
			return nil, fmt.Errorf("nothing follows the last %c", special)
		}
		if special == '\\' {
			part.text, rest = part.text+rest[:1], rest[1:]
		} else if part.group, rest = m.groupReference(rest); part.group < 0 || part.group > m.groups {
			return nil, errors.New(`a $ names no group of the pattern; write \$ for a dollar sign`)
		}
		template = append(template, part)
	}
	return template, nil
}

// groupReference reads what follows a $. It returns a negative group if that is none.
func (m *Matcher) groupReference(text string) (group int, rest string) {
	if name, rest, closed := strings.Cut(text[1:], "}"); text[0] == '{' && closed && m.names[name] > 0 {
		return m.names[name], rest
	}
	if !isDigit(text[0]) {
		return -1, text
	}
	return groupNumber(text, m.groups)
}

// groupNumber reads one digit, and more for as long as they name a group.
func groupNumber(text string, groups int) (n int, rest string) {
	for n, rest = int(text[0]-'0'), text[1:]; rest != "" && isDigit(rest[0]) && n*10+int(rest[0]-'0') <= groups; rest = rest[1:] {
		n = n*10 + int(rest[0]-'0')
	}
	return n, rest
}

// Expand appends the replacement of the last match.
func (m *Matcher) Expand(dst []byte, template Template) []byte {
	for _, part := range template {
		if dst = append(dst, part.text...); part.group >= 0 {
			dst = append(dst, m.Group(part.group)...)
		}
	}
	return dst
}

func isDigit(b byte) bool { return b-'0' <= 9 }
