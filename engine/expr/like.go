package expr

import (
	"strings"
	"unicode/utf8"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// matcher picks strings. keep writes to out the rows of sel that match, and returns how many.
type matcher interface {
	keep(out, sel []int32, x *vector.Vector) int
}

func matchTest(x *step, m matcher) *test {
	var all rowNumbers
	return &test{operands: []*step{x}, run: func(out, sel []int32) []int32 {
		return out[:m.keep(out, all.or(sel, x.Len()), x.Vector)]
	}}
}

func spanOf(text string, span vector.Span) string { return text[span.Start:][:span.Len] }

// likePattern is a LIKE pattern cut at its percent signs: prefix%middle%middle%suffix.
type likePattern struct {
	prefix, suffix string
	middles        []string
	exact          bool // there is no percent sign, and prefix is the whole string
	// gapped stands in for the rest when the pattern has an underscore.
	gapped gappedPattern
}

func compileLike(pattern string, escape rune) (*likePattern, error) {
	var text strings.Builder
	parts, part, gap := gappedPattern{}, gappedPart{}, 0
	endPiece := func() {
		part, gap = append(part, gappedText{gap, text.String()}), 0
		text.Reset()
	}
	escaped, underscore := false, false
	for _, c := range pattern {
		switch {
		case escaped && c != '%' && c != '_' && c != escape:
			return nil, types.Errorf("INVALID_FORMAT.ESC_IN_THE_MIDDLE", "in the pattern '%s', the escape character may not come before %q", pattern, c)
		case !escaped && c == escape:
			escaped = true
		case !escaped && c == '%':
			endPiece()
			parts, part = append(parts, part), nil
		case !escaped && c == '_':
			if text.Len() > 0 {
				endPiece()
			}
			gap, underscore = gap+1, true
		default:
			escaped = false
			text.WriteRune(c)
		}
	}
	endPiece()
	switch {
	case escaped:
		return nil, types.Errorf("INVALID_FORMAT.ESC_AT_THE_END", "the pattern '%s' ends with its escape character", pattern)
	case underscore:
		return &likePattern{gapped: append(parts, part)}, nil
	case len(parts) == 0:
		return &likePattern{prefix: part[0].text, exact: true}, nil
	}
	plain := &likePattern{prefix: parts[0][0].text, suffix: part[0].text}
	for _, middle := range parts[1:] {
		plain.middles = append(plain.middles, middle[0].text)
	}
	return plain, nil
}

func (p *likePattern) matches(s string) bool {
	switch {
	case p.gapped != nil:
		return p.gapped.matches(s)
	case p.exact:
		return s == p.prefix
	case len(s) < len(p.prefix)+len(p.suffix) || !strings.HasPrefix(s, p.prefix) || !strings.HasSuffix(s, p.suffix):
		return false
	}
	s = s[len(p.prefix) : len(s)-len(p.suffix)]
	for _, middle := range p.middles {
		at := strings.Index(s, middle)
		if at < 0 {
			return false
		}
		s = s[at+len(middle):]
	}
	return true
}

func (p *likePattern) keep(out, sel []int32, x *vector.Vector) int {
	kept, spans, text := 0, x.Spans(), asString(x.Bytes)
	if p.prefix != "" {
		sel = p.candidates(out, sel, spans, text)
	}
	for _, row := range sel {
		out[kept] = row
		kept += simd.Count(p.matches(spanOf(text, spans[row])))
	}
	return kept
}

// candidates narrows sel, without a branch, to the rows that are long enough and have the prefix's first byte.
func (p *likePattern) candidates(out, sel []int32, spans []vector.Span, text string) []int32 {
	if text == "" {
		return out[:0]
	}
	kept, first, least, slack := 0, p.prefix[0], uint32(len(p.prefix)), uint32(1<<31)
	if p.exact {
		slack = 0
	}
	for _, row := range sel {
		span := spans[row]
		out[kept] = row
		kept += simd.Count(span.Len-least <= slack) & simd.Count(text[min(int(span.Start), len(text)-1)] == first)
	}
	return out[:kept]
}

func likeEscape(call *Expr) rune {
	if len(call.Args) < 3 {
		return '\\'
	}
	escape, _ := utf8.DecodeRuneInString(call.Args[2].Value.Str)
	return escape
}

func resolveLike(r *resolver, call *Expr) *Expr {
	if len(call.Args) == 3 && utf8.RuneCountInString(call.Args[2].Value.Str) != 1 {
		return r.refuse("INVALID_ESCAPE_CHAR", "the ESCAPE of a LIKE must be one character")
	}
	return call
}

func likeTest(p *program, call *Expr) *test {
	if !isValue(call.Args[1]) {
		return nil
	}
	pattern, err := compileLike(call.Args[1].Value.Str, likeEscape(call))
	if err != nil {
		return nil // the kernel reports it, if any row gets there
	}
	return matchTest(p.operand(call.Args[0]), pattern)
}

func likeKernel(p *program, call *Expr) kernel {
	compile := func(pattern string) (*likePattern, error) { return compileLike(pattern, likeEscape(call)) }
	return compiled(1, compile, func(r *row, pattern *likePattern) { r.setBool(pattern.matches(r.string(0))) })(p, call)
}

// partTest returns the test of a function that looks for a constant in some part of a string.
func partTest(pattern func(part string) *likePattern) testMaker {
	return func(p *program, call *Expr) *test {
		if !isValue(call.Args[1]) {
			return nil
		}
		return matchTest(p.operand(call.Args[0]), pattern(call.Args[1].Value.Str))
	}
}

func likeFunctions() []function {
	return []function{
		{signature: "like(str string, pattern string, [escape const string]) boolean", fails: failsAlways,
			doc: "Whether str fits a pattern in which % is any text and _ any character.", resolve: resolveLike, test: likeTest, kernel: likeKernel},
		{signature: "ilike(str string, pattern string, [escape const string]) boolean", doc: "LIKE without regard to case.",
			resolve: func(r *resolver, e *Expr) *Expr {
				return r.call(Like, append([]*Expr{r.call("lower", e.Args[0]), r.call("lower", e.Args[1])}, e.Args[2:]...)...)
			}},
		{signature: "contains(str string|binary, part string|binary) boolean", doc: "Whether part occurs in str.",
			test:   partTest(func(part string) *likePattern { return &likePattern{middles: []string{part}} }),
			kernel: perRow(func(r *row) { r.setBool(strings.Contains(r.string(0), r.string(1))) })},
		{signature: "startswith(str string|binary, part string|binary) boolean", doc: "Whether str starts with part.",
			test:   partTest(func(part string) *likePattern { return &likePattern{prefix: part} }),
			kernel: perRow(func(r *row) { r.setBool(strings.HasPrefix(r.string(0), r.string(1))) })},
		{signature: "endswith(str string|binary, part string|binary) boolean", doc: "Whether str ends with part.",
			test:   partTest(func(part string) *likePattern { return &likePattern{suffix: part} }),
			kernel: perRow(func(r *row) { r.setBool(strings.HasSuffix(r.string(0), r.string(1))) })},
	}
}
