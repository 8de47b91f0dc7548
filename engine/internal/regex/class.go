package regex

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// runeSet is a set of characters, as ranges. Most functions need them sorted and apart, as union leaves them.
type runeSet []runeRange

type runeRange struct{ low, high rune }

// spans returns the set whose ranges are the pairs of characters in bounds.
func spans(bounds string) (set runeSet) {
	for pair := range slices.Chunk([]rune(bounds), 2) {
		set = append(set, runeRange{pair[0], pair[1]})
	}
	return union(set)
}

func union(sets ...runeSet) runeSet {
	all := slices.Concat(sets...)
	slices.SortFunc(all, func(a, b runeRange) int { return cmp.Compare(a.low, b.low) })
	merged := all[:0]
	for _, r := range all {
		if last := len(merged) - 1; last >= 0 && r.low <= merged[last].high+1 {
			merged[last].high = max(merged[last].high, r.high)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

func (s runeSet) complement() (others runeSet) {
	next := rune(0)
	for _, r := range s {
		if r.low > next {
			others = append(others, runeRange{next, r.low - 1})
		}
		next = r.high + 1
	}
	if next <= unicode.MaxRune {
		others = append(others, runeRange{next, unicode.MaxRune})
	}
	return others
}

func (s runeSet) intersect(other runeSet) runeSet {
	return union(s.complement(), other.complement()).complement()
}

func (s runeSet) has(c rune) bool {
	at, _ := slices.BinarySearchFunc(s, c, func(r runeRange, c rune) int { return cmp.Compare(r.high, c) })
	return at < len(s) && s[at].low <= c
}

// folded adds the other cases of the letters: of ASCII ones only, unless all is set.
func (s runeSet) folded(all bool) runeSet {
	last := rune(unicode.MaxASCII)
	if all {
		last = rune(unicode.CaseRanges[len(unicode.CaseRanges)-1].Hi)
	}
	var added runeSet
	for _, r := range s {
		for c := r.low; c <= min(r.high, last); c++ {
			for other := unicode.SimpleFold(c); other != c; other = unicode.SimpleFold(other) {
				if other <= last {
					added = append(added, runeRange{other, other})
				}
			}
		}
	}
	return union(s, added)
}

func setOf(tables ...*unicode.RangeTable) (set runeSet) {
	add := func(low, high, stride rune) {
		if stride == 1 {
			set = append(set, runeRange{low, high})
			return
		}
		for c := low; c <= high; c += stride {
			set = append(set, runeRange{c, c})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return union(set)
}

const lineEnds = "\n\n\r\r\u0085\u0085\u2028\u2029"

// escapeClasses holds the ranges of \d and its kin. The capital letter is the complement.
var escapeClasses = map[rune]string{
	'd': "09", 'w': "09AZ__az", 's': "\t\r  ", 'v': "\n\r" + lineEnds,
	'h': "\t\t  \u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000",
}

var posixClasses = map[string]string{
	"Lower": "az", "Upper": "AZ", "ASCII": "\x00\x7f", "Alpha": "AZaz", "Digit": "09", "Alnum": "09AZaz", "Punct": "!/:@[`{~",
	"Graph": "!~", "Print": " ~", "Blank": "\t\t  ", "Cntrl": "\x00\x1f\x7f\x7f", "XDigit": "09AFaf", "Space": "\t\r  ",
}

var binaryProperties = map[string][]*unicode.RangeTable{
	"alphabetic": {unicode.L, unicode.Nl, unicode.Other_Alphabetic}, "letter": {unicode.L}, "digit": {unicode.Nd},
	"lowercase": {unicode.Ll, unicode.Other_Lowercase}, "uppercase": {unicode.Lu, unicode.Other_Uppercase},
	"punctuation": {unicode.P}, "control": {unicode.Cc}, "white_space": {unicode.White_Space}, "whitespace": {unicode.White_Space},
	"ideographic": {unicode.Ideographic},
}

// property returns the class \p{name}.
func property(name string) (runeSet, bool) {
	if bounds, ok := posixClasses[name]; ok {
		return spans(bounds), true
	}
	bare := name
	for _, prefix := range []string{"Is", "sc=", "script=", "gc=", "general_category="} {
		bare = strings.TrimPrefix(bare, prefix)
	}
	if table, ok := unicode.Categories[bare]; ok {
		return setOf(table), true
	}
	if bare == name {
		return nil, false
	}
	if tables, ok := binaryProperties[strings.ToLower(bare)]; ok {
		return setOf(tables...), true
	}
	for script, table := range unicode.Scripts {
		if strings.EqualFold(script, bare) {
			return setOf(table), true
		}
	}
	return nil, false
}

// class is a runeSet made ready for matching.
type class struct {
	ascii [256]bool // false for the bytes of longer characters
	set   runeSet
	wide  bool // some member is not ASCII
}

func newClass(set runeSet) *class {
	c := &class{set: set, wide: len(set) > 0 && set[len(set)-1].high >= utf8.RuneSelf}
	for _, r := range set {
		for b := r.low; b <= min(r.high, unicode.MaxASCII); b++ {
			c.ascii[b] = true
		}
	}
	return c
}

// step returns the size of the character at a position of text if it is a member, or else 0.
func (c *class) step(text string, at int) int {
	if at < len(text) && c.ascii[text[at]] {
		return 1
	}
	return c.stepWide(text[at:])
}

func (c *class) stepWide(text string) int {
	if !c.wide || text == "" || text[0] < utf8.RuneSelf {
		return 0
	}
	if r, size := utf8.DecodeRuneInString(text); c.set.has(r) {
		return size
	}
	return 0
}

// skip returns the position after up to limit members, or all of them if limit is unbounded.
func (c *class) skip(text string, at, limit int) int {
	for ; limit > 0; limit-- {
		if limit >= len(text)-at {
			for at < len(text) && c.ascii[text[at]] {
				at, limit = at+1, limit-1
			}
		}
		size := c.step(text, at)
		if size == 0 {
			break
		}
		at += size
	}
	return at
}
