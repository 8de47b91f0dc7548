package expr

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/aqebench/aqebench/engine/types"
)

func charsetFunctions() []function {
	return []function{
		{signature: "encode(str string, charset string) binary", doc: "The bytes of str in US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32.",
			fails: failsAlways, kernel: compiled(1, charsetOf, encodeText)},
		{signature: "decode(x any, more any...) any", resolve: resolveDecode,
			doc: "With a binary and a charset, the reverse of encode. With more arguments, the one after the first that equals x, or an odd last one."},
		{signature: "validate_utf8(str string) string", doc: "str, which must be valid UTF-8.", fails: failsAlways, kernel: perRow(func(r *row) {
			if r.setString(r.string(0)); !utf8.Valid(r.bytes(0)) {
				r.fail("INVALID_UTF8_STRING", "%q is not valid UTF-8", r.string(0))
			}
		})},
		{signature: "try_validate_utf8(str string) string", doc: "str, or NULL if it is not valid UTF-8.", resolve: tryOf("validate_utf8")},
		{signature: "make_valid_utf8(str string) string", doc: "str with U+FFFD for each sequence that is not valid UTF-8.",
			kernel: perRow(func(r *row) { r.setAppended(appendValidUTF8(r.text(), r.string(0))) })},
	}
}

// charset has no Encoding if its bytes are those of UTF-8.
type charset struct {
	encoding.Encoding
	onlyASCII bool
}

var charsets = map[string]charset{
	"utf-8": {}, "us-ascii": {onlyASCII: true}, "iso-8859-1": {Encoding: charmap.ISO8859_1},
	"utf-16":   {Encoding: unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
	"utf-16be": {Encoding: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
	"utf-16le": {Encoding: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	"utf-32":   {Encoding: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
}

func charsetOf(name string) (charset, error) {
	if set, ok := charsets[strings.ToLower(name)]; ok {
		return set, nil
	}
	return charset{}, types.Errorf("INVALID_PARAMETER_VALUE.CHARSET", "'%s' is not US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32", name)
}

func encodeText(r *row, set charset) {
	text, err := r.string(0), error(nil)
	if set.Encoding != nil && text != "" {
		text, err = set.NewEncoder().String(text)
	}
	r.setCoded(text, err == nil && (!set.onlyASCII || isASCII(text)))
}

func decodeText(r *row, set charset) {
	text, valid := r.string(0), utf8.Valid(r.bytes(0))
	if set.Encoding != nil {
		decoded, err := set.NewDecoder().String(text)
		// A decoder puts U+FFFD for broken input, so one that the input does not spell is a fault.
		spelt := strings.Contains(text, "\xff\xfd") || strings.Contains(text, "\xfd\xff")
		text, valid = decoded, err == nil && (spelt || !strings.ContainsRune(decoded, utf8.RuneError))
	}
	r.setCoded(text, valid && (!set.onlyASCII || isASCII(text)))
}

func (r *row) setCoded(text string, valid bool) {
	if r.setString(text); !valid {
		r.fail("MALFORMED_CHARACTER_CODING", "%q does not fit %s", r.string(0), r.string(1))
	}
}

func resolveDecode(r *resolver, call *Expr) *Expr {
	if len(call.Args) == 2 {
		return r.call("decode_text", call.Args...)
	}
	branches := call.Args[1:]
	for i := 0; i+1 < len(branches); i += 2 {
		branches[i] = r.call(NullSafeEqual, call.Args[0], branches[i])
	}
	if len(branches)%2 == 0 {
		branches = append(branches, NewNull(stringType))
	}
	return r.call(Case, branches...)
}
