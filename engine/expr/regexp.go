package expr

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/aqebench/aqebench/engine/internal/regex"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func regexpFunctions() []function {
	entry := func(signature, doc string, nulls nullRule, compute func(r *row, m *regex.Matcher)) function {
		return function{signature: signature, doc: doc, nulls: nulls, fails: failsAlways, kernel: matching(func() func(*row, *regex.Matcher) { return compute })}
	}
	return []function{
		entry("rlike|regexp|regexp_like(str string, regexp string) boolean", "Whether a [regular expression](#regular-expressions) matches somewhere in str.",
			nullIfAny, func(r *row, m *regex.Matcher) { r.setBool(m.Matches(r.string(0))) }),
		entry("regexp_extract(str string, regexp string, group int = 1) string", "A group of the first match, or the empty string.",
			nullIfAny, func(r *row, m *regex.Matcher) {
				if m.Find(r.string(0)) && r.hasGroup(m) {
					r.setString(m.Group(int(r.int(2))))
				}
			}),
		entry("regexp_extract_all(str string, regexp string, group int = 1) array<string>", "A group of each match.",
			nullIfAny, func(r *row, m *regex.Matcher) {
				for found := m.Find(r.string(0)); found && r.hasGroup(m); found = m.Next() {
					r.addString(m.Group(int(r.int(2))))
				}
			}),
		entry("regexp_substr(str string, regexp string) string", "The first match, or NULL if that is empty or there is none.",
			nullAtTimes, func(r *row, m *regex.Matcher) {
				if m.Find(r.string(0)) && m.Group(0) != "" {
					r.setString(m.Group(0))
				} else {
					r.setNull()
				}
			}),
		entry("regexp_instr(str string, regexp string, ignored int = 0) int", "Where the first match starts, from 1, or 0.", nullIfAny, matchPosition),
		entry("regexp_count(str string, regexp string) int", "The number of matches.", nullIfAny, func(r *row, m *regex.Matcher) {
			count := 0
			for found := m.Find(r.string(0)); found; found = m.Next() {
				count++
			}
			r.setCount(count)
		}),
		{signature: "regexp_replace(str string, regexp string, new string, from const int = 1) string", fails: failsAlways,
			doc:     "str with each match, from a position on, replaced by new, in which `$1` stands for a group.",
			resolve: positive(3), kernel: matching(newReplacer)},
		entry("split(str string, regexp string, limit int = -1) array<string>", "The parts between matches; at most limit, if that is positive.", nullIfAny, split),
	}
}

func compileRegexp(pattern string) (*regex.Matcher, error) {
	m, err := regex.Compile(pattern)
	switch {
	case errors.Is(err, regex.ErrUnsupported):
		return nil, types.Errorf("UNSUPPORTED_FEATURE", "'%s' is an %v", pattern, err)
	case err != nil:
		return nil, types.Errorf("INVALID_PARAMETER_VALUE.PATTERN", "'%s' is an %v", pattern, err)
	}
	return m, nil
}

// matching returns the kernel of a function whose second argument is a regular expression.
func matching(prepare func() func(r *row, m *regex.Matcher)) kernelMaker {
	return func(p *program, call *Expr) kernel {
		compute := prepare()
		return compiled(1, compileRegexp, func(r *row, m *regex.Matcher) {
			if compute(r, m); m.Err() != nil {
				r.fail("REGEXP_TOO_SLOW", "matching '%s' against %d bytes: %v", r.string(1), len(r.string(0)), m.Err())
			}
		})(p, call)
	}
}

func (r *row) hasGroup(m *regex.Matcher) bool {
	if group := r.int(2); group < 0 || group > int64(m.Groups()) {
		r.fail("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX", "'%s' has no group %d; 0 is the whole match", r.string(1), group)
	}
	return r.err == nil
}

// matchPosition counts as Java does, in UTF-16 units.
func matchPosition(r *row, m *regex.Matcher) {
	if !m.Find(r.string(0)) {
		return
	}
	start, _ := m.Bounds()
	position := 1
	for _, c := range r.string(0)[:start] {
		position += utf16.RuneLen(c)
	}
	r.setCount(position)
}

func newReplacer() func(*row, *regex.Matcher) {
	var last memo[regex.Template]
	var lastMatcher *regex.Matcher
	return func(r *row, m *regex.Matcher) {
		s := r.string(0)
		from := offsetOf(s, r.int(3)-1)
		if from == len(s) && r.int(3) > 1 || !m.Find(s[from:]) {
			r.setString(s)
			return
		}
		if m != lastMatcher {
			last, lastMatcher = memo[regex.Template]{}, m
		}
		template, err := last.get(r.string(2), m.ParseTemplate)
		if err != nil {
			r.fail("INVALID_REGEXP_REPLACE", "in the replacement '%s', %v", r.string(2), err)
			return
		}
		text, done := r.text(), 0
		for found := true; found && len(text) <= maxBatchBytes; found = m.Next() {
			start, end := m.Bounds()
			text, done = m.Expand(append(text, s[done:from+start]...), template), from+end
		}
		r.setAppended(append(text, s[done:]...))
	}
}

func split(r *row, m *regex.Matcher) {
	s, left, done := r.string(0), r.int(2), 0
	if delimiter := m.Literal(); len(delimiter) == 1 && left <= 0 {
		r.splitAtByte(s, delimiter[0])
		return
	}
	if r.string(1) == "" && s != "" {
		for size := 0; done < len(s) && left != 1; done, left = done+size, left-1 {
			_, size = utf8.DecodeRuneInString(s[done:])
			r.addString(s[done : done+size])
		}
		if done < len(s) {
			r.addString(s[done:])
		}
		return
	}
	for found := m.Find(s); found && left != 1; found = m.Next() {
		if start, end := m.Bounds(); end > 0 { // an empty match at the start parts nothing
			r.addString(s[done:start])
			done, left = end, left-1
		}
	}
	r.addString(s[done:])
}

// splitAtByte copies s once, and finds the parts in the copy without a branch.
func (r *row) splitAtByte(s string, delimiter byte) {
	elems := r.out.Elems
	if !r.hasRoom(int64(len(elems.Bytes)+len(s))) || !r.claimElems(strings.Count(s, string(delimiter))+1) {
		return
	}
	first, count, start := elems.Len(), int(r.out.Spans()[r.at].Len), uint32(len(elems.Bytes))
	elems.Slots, elems.Bytes = slices.Grow(elems.Slots, count)[:first+count], append(elems.Bytes, s...)
	parts, part := elems.Spans()[first:], 0
	for i := range len(s) {
		parts[part].Len = start + uint32(i) // for now, where the part ends
		part += simd.Count(s[i] == delimiter)
	}
	parts[part].Len = start + uint32(len(s))
	for i, ended := range parts {
		parts[i], start = vector.Span{Start: start, Len: ended.Len - start}, ended.Len+1
	}
}
