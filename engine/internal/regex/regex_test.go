package regex

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// allMatches writes each match, with its groups after a slash, between brackets.
func allMatches(t *testing.T, pattern, text string) (found string) {
	m, err := Compile(pattern)
	require.NoError(t, err, pattern)
	for ok := m.Find(text); ok; ok = m.Next() {
		found += "[" + m.Group(0)
		for group := range m.Groups() {
			found += "/" + m.Group(group+1)
		}
		found += "]"
	}
	require.NoError(t, m.Err())
	require.Equal(t, found != "", m.Matches(text), pattern)
	return found
}

func TestWhatOnlyJavaHas(t *testing.T) {
	for _, c := range [][3]string{
		{`(?<=\$)\d+(?!\d*%)`, "$12 34 $56%", "[12]"},
		{`(?<![a-zé])x`, "éx x", "[x]"},
		{`(\w)\1`, "abbcdd", "[bb/b][dd/d]"},
		{`(?i)(?<q>[ab])\k<q>`, "aA", "[aA/a]"},
		{`a*+a|(?>b+)b`, "aaa bbb", ""},
		{`[a-z&&[^aeiou]]+`, "strength", "[str][ngth]"},
		{`[]a-]+|[^\W\d]`, "]-a1b", "[]-a][b]"},
		{`\Qa.b\E+`, "a.bb axb", "[a.bb]"},
		{`\w+$`, "one\ntwo\r\n", "[two]"},
		{`(?m)^.`, "a\r\nb\u2028c\n", "[a][b][c]"},
		{`(?i)é|(?u)à`, "ÉÀ", "[À]"},
		{`(?x) a \  b # comment`, "a b", "[a b]"},
		{`\p{Lu}\p{IsHan}\p{Punct}\u0041\x42\0103`, "É李!ABC", "[É李!ABC]"},
		{`a*`, "baa", "[][aa][]"},
		{`(a|)*b`, "aab", "[aab/]"},
		{`\bé`, "aé é", "[é]"},
	} {
		assert.Equal(t, c[2], allMatches(t, c[0], c[1]), c[0])
	}
}

func TestRefusals(t *testing.T) {
	for _, pattern := range []string{`(`, `)`, `[a`, `*`, `a**`, `a{2,1}`, `a{`, `\`, `\y`, `[z-a]`, `(?<1>a)`, `\k<x>`, `(?P<a>b)`, `\x1`} {
		_, err := Compile(pattern)
		assert.ErrorIs(t, err, ErrSyntax, pattern)
	}
	for _, pattern := range []string{`\G`, `(?U)a`, `\p{InGreek}`, `((ab){999}){999}`, strings.Repeat("(", 9999)} {
		_, err := Compile(pattern)
		assert.ErrorIs(t, err, ErrUnsupported, pattern)
	}
}

func TestNestedRepetitionIsNotExponential(t *testing.T) {
	for _, pattern := range []string{`(a+)+[bc]`, `(a|aa)*[bc]`, `^(a*)*[bc]`, `a.*a.*a.*a.*a.*[bc]`} {
		assert.Empty(t, allMatches(t, pattern, strings.Repeat("a", 300)), pattern)
	}
}

func randomPattern(r *rand.Rand, depth int) (pattern string) {
	pick := func(options ...string) string { return options[r.IntN(len(options))] }
	for range 1 + r.IntN(3) {
		atom := pick("a", "b", "é", ".", "[ab]", "[^a]", `\d`)
		repeat := pick("", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0,2}?")
		if depth > 0 && r.IntN(3) == 0 {
			// The two libraries differ on loops whose rounds can be empty, so each side has a character that it must match.
			atom = pick("(", "(?:") + randomPattern(r, depth-1) + atom + pick("", "|b"+randomPattern(r, depth-1)) + ")"
		}
		pattern += atom + repeat
	}
	return pattern
}

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		pattern := []string{"", "", "^"}[r.IntN(3)] + randomPattern(r, 2) + []string{"", "", "$"}[r.IntN(3)]
		ours, err := Compile(pattern)
		require.NoError(t, err, pattern)
		theirs := regexp.MustCompile(pattern)
		for range 10 {
			var text string
			for range r.IntN(10) {
				text += string([]rune("aabbé1")[r.IntN(6)])
			}
			var got []string
			for group, found := 0, ours.Find(text); found && group <= ours.Groups(); group++ {
				got = append(got, ours.Group(group))
			}
			require.Equal(t, theirs.FindStringSubmatch(text), got, "%s in %s", pattern, text)
			require.Equal(t, got != nil, ours.Matches(text), "%s in %s", pattern, text)
		}
	}
}

func BenchmarkMatches(b *testing.B) {
	const text = "carefully final packages sleep about the regular accounts"
	for _, pattern := range []string{`(quick|slow)ly [a-z]+`, `[aeiou]{2}[a-z]*[.;!]`, `final \w+ \d`} {
		b.Run(pattern, func(b *testing.B) {
			m, err := Compile(pattern)
			require.NoError(b, err)
			b.ReportAllocs()
			for b.Loop() {
				m.Matches(text)
			}
		})
	}
}
