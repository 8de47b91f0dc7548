package expr

import (
	"strings"

	"github.com/aqebench/aqebench/engine/internal/regex"
)

func urlFunctions() []function {
	return []function{
		{signature: "parse_url(url string, part string, [key string]) string", nulls: nullAtTimes, fails: failsInANSI, kernel: prepared(newURLParser),
			doc: "The 'PROTOCOL', 'AUTHORITY', 'USERINFO', 'HOST', 'PATH', 'QUERY', 'FILE' or 'REF' of a URL, or one key's value in its 'QUERY'."},
		{signature: "try_parse_url(url string, part string, [key string]) string", doc: "The same, or NULL for text that is no URL.", resolve: tryOf("parse_url")},
	}
}

// urlSyntax is RFC 2396 as java.net.URI reads it, which is stricter than net/url. An authority that names no server has no host.
const (
	urlCharacter = `[\w\-!.~'()*;:&=+$,[^\x00-\xa0\p{Z}]]++|%\p{XDigit}{2}`
	urlAny       = `(?:` + urlCharacter + `|[/?@\[\]])`
	urlLabel     = `\p{Alnum}(?:[\p{Alnum}-]*\p{Alnum})?`
	urlHost      = `\[[\p{XDigit}:.]+\]|\d{1,3}(?:\.\d{1,3}){3}|(?:(?:` + urlLabel + `\.)+(?=\p{Alpha}))?` + urlLabel + `\.?`
	urlAuthority = `(?:((?:` + urlCharacter + `)*+)@)?(` + urlHost + `)(?::\d*)?(?=[/?#]|\z)|(?:` + urlCharacter + `|@)++`
	urlSyntax    = `^(?:(\p{Alpha}[\p{Alnum}+.-]*+):(?!#|\z)|(?![^/?#]*:))` + // a colon that comes early must end a scheme
		`(?:(?<=:)(?!/)` + urlAny + `++|(?://(?!\z)(` + urlAuthority + `)?+|(?!//))` +
		`(((?:` + urlCharacter + `|[/@])*+)(?:\?(` + urlAny + `*+))?))(?:#(` + urlAny + `*+))?\z`
)

// urlParts gives each part's group in urlSyntax.
var urlParts = map[string]int{"PROTOCOL": 1, "AUTHORITY": 2, "USERINFO": 3, "HOST": 4, "FILE": 5, "PATH": 6, "QUERY": 7, "REF": 8}

func newURLParser(*Expr) func(*row) {
	m, err := regex.Compile(urlSyntax)
	return func(r *row) {
		switch group := urlParts[r.string(1)]; {
		case err != nil:
			r.err = err
		case r.has(2) && r.string(1) != "QUERY":
			r.setNull()
		case !m.Find(r.string(0)):
			r.invalid("INVALID_URL", "'%s' is not a URL", r.string(0))
		case group == 0 || !m.Took(group):
			r.setNull()
		case r.has(2):
			r.setQueryValue(m.Group(group), r.string(2))
		default:
			r.setString(m.Group(group))
		}
	}
}

func (r *row) setQueryValue(query, key string) {
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, found := strings.Cut(pair, "="); found && name == key {
			r.setString(value)
			return
		}
	}
	r.setNull()
}
