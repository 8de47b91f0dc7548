package sql

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	quotedToken // a name in backquotes
	stringToken
	numberToken
	symbolToken
)

type token struct {
	Pos
	kind   tokenKind
	text   string // without quotes and escapes
	key    string // what the parser matches: a word in lower case, or a symbol; else empty
	closer int    // for an opening parenthesis, the index of the token that closes it
	// substitutes marks a quotation that holds ${...} as written. An escape, as in $\u007B, keeps it text.
	substitutes bool
}

// symbols lists longer spellings before their prefixes.
var symbols = []string{
	"<=>", ">>>", "/*+", "<>", "!=", "<=", ">=", "!<", "!>", "==", "||", "::", "<<", ">>", "->", "=>", "|>",
	"(", ")", ",", ".", "[", "]", "+", "-", "*", "/", "%", "&", "|", "^", "~", "!", "<", ">", "=", ":", "?", ";",
}

// tokenize reads the rest of the text. The last token is an endToken.
func (s *scanner) tokenize() ([]token, error) {
	tokens := make([]token, 0, len(s.rest())/5+2)
	var open []int
	previous, inHint := "", false
	for {
		s.skipSpace(previous == "select" || previous == "*/")
		if s.done() {
			return append(tokens, token{Pos: s.pos}), nil
		}
		t, err := s.token(inHint)
		if err != nil {
			return nil, err
		}
		switch t.key {
		case "/*+", "*/":
			inHint = t.key == "/*+"
		case "(":
			if open = append(open, len(tokens)); len(open) > MaxDepth {
				return nil, t.TooDeep()
			}
		case ")":
			if last := len(open) - 1; last >= 0 {
				tokens[open[last]].closer, open = len(tokens), open[:last]
			}
		}
		tokens, previous = append(tokens, t), t.key
	}
}

func (s *scanner) token(inHint bool) (token, error) {
	t, rest := token{Pos: s.pos}, s.rest()
	if n, opens := quotedLength(rest); opens {
		if n == 0 {
			return t, t.Errorf(syntaxError, "This quotation is never closed.")
		}
		t.kind, t.text = unquote(s.advance(n))
		_, name, _ := strings.Cut(rest[:n], "${")
		t.substitutes = strings.Contains(name, "}")
		return t, nil
	}
	word := s.wordLength()
	if n := numberLength(rest); n > 0 && n >= word {
		t.kind, t.text = numberToken, s.advance(n)
		return t, nil
	}
	switch {
	case word > 0:
		t.kind, t.text = wordToken, s.advance(word)
		t.key = strings.ToLower(t.text)
		return t, nil
	case inHint && strings.HasPrefix(rest, "*/"):
		return s.symbol("*/"), nil
	case strings.HasPrefix(rest, "/*") && commentLength(rest) == 0:
		return t, t.Errorf("UNCLOSED_BRACKETED_COMMENT", "This comment is never closed with */.")
	}
	for _, symbol := range symbols {
		if symbol[0] == rest[0] && strings.HasPrefix(rest, symbol) {
			return s.symbol(symbol), nil
		}
	}
	r, size := utf8.DecodeRuneInString(rest)
	if r == 0 || r == utf8.RuneError && size == 1 {
		return t, t.Errorf(syntaxError, "The text is not UTF-8; save the script in that encoding.")
	}
	return t, t.Errorf(syntaxError, "Syntax error at or near %q.", r)
}

func (s *scanner) symbol(text string) token {
	t := token{Pos: s.pos, kind: symbolToken, text: text, key: text}
	s.advance(len(text))
	return t
}

// wordLength measures the run of letters, digits and underscores at the scanner's place.
func (s *scanner) wordLength() int {
	rest := s.rest()
	for i, r := range rest {
		if r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return i
		}
	}
	return len(rest)
}

func spaceLength(text string) int {
	if r, size := utf8.DecodeRuneInString(text); unicode.IsSpace(r) || strings.HasPrefix(text, byteOrderMark) {
		return size
	}
	return 0
}

var numberPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i)(\d+[lsy]\b|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?((bd|d|f)\b)?)`)
})

// numberLength measures the number, with any type suffix, that text starts with.
func numberLength(text string) int {
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	if digits == 0 && text[0] != '.' {
		return 0
	}
	if digits == len(text) || strings.IndexByte(" ,)\n", text[digits]) >= 0 {
		return digits
	}
	return len(numberPattern().FindString(text))
}

// unquote gives the value of a whole string literal or quoted name.
func unquote(text string) (tokenKind, string) {
	quote, body := text[:1], text[1:len(text)-1]
	switch quote {
	case "`":
		return quotedToken, strings.ReplaceAll(body, "``", "`")
	case "r", "R":
		return stringToken, body[1:]
	}
	if !strings.ContainsAny(body, `\`+quote) {
		return stringToken, body
	}
	var out strings.Builder
	for i := 0; i < len(body); i++ {
		switch body[i] {
		case quote[0]:
			i++
			out.WriteString(quote)
		case '\\':
			value, n := unescape(body[i+1:])
			out.WriteString(value)
			i += n
		default:
			out.WriteByte(body[i])
		}
	}
	return stringToken, out.String()
}

// escapes keeps the backslash before % and _, so that LIKE still sees them as escaped.
var escapes = map[byte]string{'0': "\x00", 'b': "\b", 'n': "\n", 'r': "\r", 't': "\t", 'Z': "\x1a", '%': `\%`, '_': `\_`}

// unescape reads what follows a backslash, and returns its value and its length.
func unescape(text string) (string, int) {
	if r, ok := codePoint(text, "u", 4, 16); ok {
		if low, ok := codePoint(text[5:], `\u`, 4, 16); ok && utf16.IsSurrogate(r) {
			return string(utf16.DecodeRune(r, low)), 11
		}
		return string(r), 5
	}
	if r, ok := codePoint(text, "U", 8, 16); ok {
		return string(r), 9
	}
	if r, ok := codePoint(text, "", 3, 8); ok && r < utf8.RuneSelf {
		return string(r), 3
	}
	if value, ok := escapes[text[0]]; ok {
		return value, 1
	}
	return text[:1], 1
}

func codePoint(text, prefix string, digits, base int) (rune, bool) {
	text, ok := strings.CutPrefix(text, prefix)
	if !ok || len(text) < digits {
		return 0, false
	}
	n, err := strconv.ParseUint(text[:digits], base, 31)
	return rune(n), err == nil
}
