package expr

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// gappedPattern is a LIKE pattern with underscores, cut at its percent signs.
// Each part has a fixed number of characters, so its first place is its best, and nothing is ever tried again.
type gappedPattern []gappedPart

type gappedPart []gappedText

// gappedText is so many characters of any kind, and then a text.
type gappedText struct {
	gap  int
	text string
}

func (p gappedPattern) matches(s string) bool {
	s, ok := p[0].cutPrefix(s)
	if len(p) == 1 || !ok {
		return ok && s == ""
	}
	s, ok = p[len(p)-1].cutSuffix(s)
	for i := 1; ok && i < len(p)-1; i++ {
		s, ok = p[i].cutThrough(s)
	}
	return ok
}

func dropCharacters(s string, count int) (rest string, ok bool) {
	for ; count > 0 && s != ""; count-- {
		_, size := utf8.DecodeRuneInString(s)
		s = s[size:]
	}
	return s, count == 0
}

func (p gappedPart) cutPrefix(s string) (rest string, ok bool) {
	for _, piece := range p {
		if s, ok = dropCharacters(s, piece.gap); !ok || !strings.HasPrefix(s, piece.text) {
			return "", false
		}
		s = s[len(piece.text):]
	}
	return s, true
}

func (p gappedPart) cutSuffix(s string) (rest string, ok bool) {
	for _, piece := range slices.Backward(p) {
		s, ok = strings.CutSuffix(s, piece.text)
		for gap := piece.gap; ok && gap > 0; gap-- {
			_, size := utf8.DecodeLastRuneInString(s)
			s, ok = s[:len(s)-size], size > 0
		}
		if !ok {
			return "", false
		}
	}
	return s, true
}

// cutThrough returns what follows the first place where p fits.
func (p gappedPart) cutThrough(s string) (rest string, ok bool) {
	for s, ok = dropCharacters(s, p[0].gap); ok; {
		at := strings.Index(s, p[0].text)
		if at < 0 {
			break
		}
		if rest, fits := p[1:].cutPrefix(s[at+len(p[0].text):]); fits {
			return rest, true
		}
		s, ok = dropCharacters(s[at:], 1)
	}
	return "", false
}
