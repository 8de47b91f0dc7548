package sql

import (
	"strings"
	"unicode/utf8"
)

// Source is the text of one statement and the place in its script where it starts.
type Source struct {
	Text  string
	Start Pos // the zero value means the script's first character
}

// Split cuts a script at the semicolons outside strings and comments, and drops the pieces that hold
// only space and comments. It reports no errors: a malformed piece fails when it is parsed, after
// the statements before it have had their turn.
func Split(script string) []Source {
	var pieces []Source
	s := newScanner(Source{Text: script})
	for s.skipSpace(false); !s.done(); s.skipSpace(false) {
		from, start := s.offset, s.pos
		for !s.done() && s.text[s.offset] != ';' {
			if !s.skipQuoted() {
				s.advance(max(1, s.wordLength()))
			}
			s.skipSpace(false)
		}
		if s.offset > from {
			pieces = append(pieces, Source{Text: s.text[from:s.offset], Start: start})
		}
		s.advance(1)
	}
	return pieces
}

// scanner walks text and keeps count of lines and columns.
type scanner struct {
	text   string
	offset int
	pos    Pos
}

const byteOrderMark = "\uFEFF"

func newScanner(src Source) scanner {
	if src.Start == (Pos{}) {
		src.Start = Pos{Line: 1, Column: 1}
	}
	return scanner{text: strings.TrimPrefix(src.Text, byteOrderMark), pos: src.Start}
}

func (s *scanner) done() bool   { return s.offset >= len(s.text) }
func (s *scanner) rest() string { return s.text[s.offset:] }

// advance moves past n bytes and returns them.
func (s *scanner) advance(n int) string {
	from := s.offset
	for end := min(from+n, len(s.text)); s.offset < end; s.offset++ {
		switch c := s.text[s.offset]; {
		case c == '\n', c == '\r' && !strings.HasPrefix(s.rest(), "\r\n"):
			s.pos = Pos{Line: s.pos.Line + 1, Column: 1}
		case utf8.RuneStart(c):
			s.pos.Column++
		}
	}
	return s.text[from:s.offset]
}

// skipSpace moves past white space and comments. It stops at a comment that is never closed and,
// if keepHint is set, at one that opens with /*+.
func (s *scanner) skipSpace(keepHint bool) {
	for !s.done() {
		rest := s.rest()
		n := spaceLength(rest)
		switch {
		case strings.HasPrefix(rest, "--"):
			if n = strings.IndexAny(rest, "\r\n"); n < 0 {
				n = len(rest)
			}
		case strings.HasPrefix(rest, "/*") && (!keepHint || !strings.HasPrefix(rest, "/*+")):
			n = commentLength(rest)
		}
		if n == 0 {
			return
		}
		s.advance(n)
	}
}

// skipQuoted moves past a string or quoted name, or to the end if it or a comment is never closed.
func (s *scanner) skipQuoted() bool {
	rest := s.rest()
	n, opens := quotedLength(rest)
	if !opens && !strings.HasPrefix(rest, "/*") {
		return false
	}
	if n == 0 {
		n = len(rest)
	}
	s.advance(n)
	return true
}

// commentLength measures the bracketed comment that text starts with; 0 if it is never closed.
// Such comments nest.
func commentLength(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			i++
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

// quotedLength measures the string or quoted name that text opens with; 0 if it is never closed.
func quotedLength(text string) (n int, opens bool) {
	start := 0
	if len(text) > 1 && (text[0] == 'r' || text[0] == 'R') && text[1] != '`' {
		start = 1
	}
	quote := text[start]
	if quote != '\'' && quote != '"' && quote != '`' {
		return 0, false
	}
	raw := start == 1
	for i := start + 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && !raw && quote != '`':
			i++
		case text[i] != quote:
		case !raw && i+1 < len(text) && text[i+1] == quote:
			i++
		default:
			return i + 1, true
		}
	}
	return 0, true
}
