// Package jsontext reads JSON in place, as Spark does: a string may stand in single quotes or hold control characters,
// and whatever follows the first value is ignored. encoding/json allows none of these.
package jsontext

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
)

// Value is the text of one valid JSON value, without blanks around it.
type Value string

// maxDepth is the nesting at which Spark's parser gives up.
const maxDepth = 1000

// First returns the value with which text starts.
func First(text string) (Value, bool) {
	text = skipBlanks(text)
	rest, ok := skip(text, 0)
	return Value(text[:len(text)-len(rest)]), ok
}

func skipBlanks(text string) string {
	for text != "" && (text[0] == ' ' || text[0] == '\n' || text[0] == '\t' || text[0] == '\r') {
		text = text[1:]
	}
	return text
}

func isQuoted(text string) bool { return text != "" && (text[0] == '"' || text[0] == '\'') }

// skip returns what follows the value with which text starts.
func skip(text string, depth int) (rest string, ok bool) {
	switch {
	case text == "" || depth > maxDepth:
		return "", false
	case isQuoted(text):
		return skipString(text)
	case text[0] == '[' || text[0] == '{':
		return walk(text, depth, func(_, _ Value) bool { return true })
	}
	for _, word := range [...]string{"true", "false", "null"} {
		if rest, ok = strings.CutPrefix(text, word); ok {
			return rest, true
		}
	}
	return skipNumber(text)
}

func skipString(text string) (string, bool) {
	for at := 1; at < len(text); at++ {
		switch text[at] {
		case text[0]:
			return text[at+1:], true
		case '\\':
			_, size := unescape(text[at:])
			if at += size - 1; size == 0 {
				return "", false
			}
		}
	}
	return "", false
}

const escapeLetters, escaped = `"\bfnrt'/`, "\"\\\b\f\n\r\t'/"

// unescape reads the escape with which text starts. Its size is 0 if it is not valid.
func unescape(text string) (c rune, size int) {
	if len(text) >= 6 && text[1] == 'u' {
		if code, err := strconv.ParseUint(text[2:6], 16, 16); err == nil {
			return rune(code), 6
		}
	} else if len(text) >= 2 {
		if at := strings.IndexByte(escapeLetters, text[1]); at >= 0 {
			return rune(escaped[at]), 2
		}
	}
	return 0, 0
}

func skipNumber(text string) (string, bool) {
	ok := true
	digits := func(text string) string {
		rest := strings.TrimLeft(text, "0123456789")
		ok = ok && len(rest) < len(text)
		return rest
	}
	text = strings.TrimPrefix(text, "-")
	rest := digits(text)
	ok = ok && (text[0] != '0' || len(text)-len(rest) == 1)
	if fraction, found := strings.CutPrefix(rest, "."); found {
		rest = digits(fraction)
	}
	if len(rest) > 1 && rest[0]|0x20 == 'e' {
		if rest = rest[1:]; rest[0] == '+' || rest[0] == '-' {
			rest = rest[1:]
		}
		rest = digits(rest)
	}
	return rest, ok
}

// walk passes the members of the array or object with which text starts, until visit says to stop.
func walk(text string, depth int, visit func(key, member Value) bool) (rest string, ok bool) {
	closing := "]"
	if text[0] == '{' {
		closing = "}"
	}
	if rest, ok = strings.CutPrefix(skipBlanks(text[1:]), closing); ok {
		return rest, true
	}
	next := func() Value {
		from := skipBlanks(rest)
		rest, ok = skip(from, depth+1)
		return Value(from[:len(from)-len(rest)])
	}
	for more := true; more; rest, more = strings.CutPrefix(skipBlanks(rest), ",") {
		var key Value
		if closing == "}" {
			if key = next(); !ok || !key.IsString() {
				return "", false
			}
			if rest, ok = strings.CutPrefix(skipBlanks(rest), ":"); !ok {
				return "", false
			}
		}
		if member := next(); !ok || !visit(key, member) {
			return "", false
		}
	}
	return strings.CutPrefix(rest, closing)
}

// Members yields the keys and values of an object, or the elements of an array with empty keys.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(key, member Value) bool) { walk(string(v), 0, yield) }
}

// IsString reports whether v is a string.
func (v Value) IsString() bool { return isQuoted(string(v)) }

// Text returns what a string says. It allocates only for one with escapes.
func (v Value) Text() string {
	rest := string(v[1 : len(v)-1])
	if !strings.Contains(rest, `\`) {
		return rest
	}
	var text strings.Builder
	for at := strings.IndexByte(rest, '\\'); at >= 0; at = strings.IndexByte(rest, '\\') {
		text.WriteString(rest[:at])
		c, size := unescape(rest[at:])
		if rest = rest[at+size:]; utf16.IsSurrogate(c) && strings.HasPrefix(rest, `\u`) {
			low, size := unescape(rest)
			c, rest = utf16.DecodeRune(c, low), rest[size:]
		}
		text.WriteRune(c)
	}
	return text.String() + rest
}

// AppendCompact writes v without blanks, with strings in double quotes, and with numbers that are not whole as appendFloat does.
func (v Value) AppendCompact(dst []byte, appendFloat func([]byte, float64) []byte) []byte {
	switch {
	case v.IsString():
		return appendQuoted(dst, v.Text())
	case v[0] == '[' || v[0] == '{':
		dst = append(dst, v[0])
		separator := ""
		for key, member := range v.Members() {
			if dst, separator = append(dst, separator...), ","; key != "" {
				dst = append(appendQuoted(dst, key.Text()), ':')
			}
			dst = member.AppendCompact(dst, appendFloat)
		}
		return append(dst, v[len(v)-1])
	case v[0] <= '9' && strings.ContainsAny(string(v), ".eE"):
		f, _ := strconv.ParseFloat(string(v), 64) // the syntax was checked, and too large a number is infinite
		return appendFloat(dst, f)
	}
	return append(dst, v...)
}

func appendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for _, c := range []byte(text) {
		if c >= ' ' && c != '"' && c != '\\' {
			dst = append(dst, c)
		} else if at := strings.IndexByte(escaped, c); at >= 0 {
			dst = append(dst, '\\', escapeLetters[at])
		} else {
			dst = fmt.Appendf(dst, `\u%04X`, c)
		}
	}
	return append(dst, '"')
}
