package expr

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/aqebench/aqebench/engine/types"
)

func buildingFunctions() []function {
	return []function{
		{signature: "concat([x any...]) any", doc: "Strings, binaries or arrays joined end to end; also written ||.", resolve: resolveConcat, kernel: perRow(concat)},
		{signature: "concat_ws(separator string, [x string|array...]) string", nulls: nullOnlyIf, resolve: castElemsToString, kernel: perRow(concatWithSeparator),
			doc: "The strings and array elements that are not NULL, with the separator between them."},
		{signature: "upper|ucase(str string) string", doc: "str in upper case.", kernel: caseKernelOf('a', cases.Upper)},
		{signature: "lower|lcase(str string) string", doc: "str in lower case.", kernel: caseKernelOf('A', cases.Lower)},
		{signature: "initcap(str string) string", doc: "str in lower case, with a capital after each space.", kernel: prepared(newInitcap)},
		{signature: "reverse(str string) string", doc: "The characters in reverse order.", kernel: perRow(reverse)},
		{signature: "repeat(str string, times int) string", doc: "str so many times over.",
			kernel: perRow(func(r *row) { r.setAppended(r.appendRepeated(r.text(), r.string(0), r.int(1))) })},
		{signature: "space(count int) string", doc: "So many spaces.",
			kernel: perRow(func(r *row) { r.setAppended(r.appendRepeated(r.text(), " ", r.int(0))) })},
		{signature: "lpad(str string|binary, len int, pad string|binary = ' ') str", doc: "str padded on the left, or cut, to len characters.", resolve: resolvePad, kernel: perRow(pad)},
		{signature: "rpad(str string|binary, len int, pad string|binary = ' ') str", doc: "str padded on the right, or cut, to len characters.", resolve: resolvePad, kernel: perRow(pad)},
		{signature: "replace(str string, old string, new string = '') string", doc: "str with each old replaced by new.", kernel: perRow(replace)},
		{signature: "translate(str string, from string, to string) string", kernel: prepared(newTranslator),
			doc: "str with each character of from replaced by the one at the same place in to, or dropped if to is shorter."},
		{signature: "overlay(str string|binary, new string|binary, pos int, len int = -1) str", kernel: perRow(overlay),
			doc: "str with len characters from pos replaced by new. A negative len is new's length."},
		{signature: "chr|char(code bigint) string", doc: "The character whose code is code modulo 256.", kernel: perRow(func(r *row) {
			if code := r.int(0); code >= 0 {
				r.setAppended(utf8.AppendRune(r.text(), rune(code&0xff)))
			}
		})},
		{signature: "elt(n int, x string...) string", doc: "The n-th of the strings, from 1.", nulls: nullMaybe, fails: failsInANSI, kernel: perRow(func(r *row) {
			switch n := r.int(0); {
			case r.isNull(0):
				r.setNull()
			case n < 1 || n >= int64(len(r.args)):
				r.invalid("INVALID_ARRAY_INDEX", "elt has no string number %d", n)
			default:
				r.setFrom(r.args[n], r.at)
			}
		})},
		{signature: "soundex(str string) string", doc: "The Soundex code.", kernel: perRow(soundex)},
		{signature: "mask(str string, upper const string = 'X', lower const string = 'x', digit const string = 'n', [other const string]) string",
			doc: "str with its letters, digits and other characters replaced. A NULL replacement keeps them.", nulls: nullOnlyIf, kernel: perRow(mask)},
	}
}

// resolvePad keeps a binary a binary unless the filler is a string.
func resolvePad(r *resolver, call *Expr) *Expr {
	if len(r.given) == 2 && call.Type.Kind == types.Binary {
		call.Args[2] = NewLiteral(call.Type, types.Value{Str: "\x00"})
	} else if call.Type != call.Args[2].Type {
		call.Type, call.Args[0], call.Args[2] = stringType, r.cast(call.Args[0], stringType), r.cast(call.Args[2], stringType)
	}
	return call
}

func resolveConcat(r *resolver, call *Expr) *Expr {
	call.Type = stringType
	if slices.ContainsFunc(call.Args, func(arg *Expr) bool { return arg.Type.Kind == types.Array }) {
		call.Type = r.common(call, Types(call.Args))
	} else if len(call.Args) > 0 && !slices.ContainsFunc(call.Args, func(arg *Expr) bool { return arg.Type.Kind != types.Binary }) {
		call.Type = call.Args[0].Type
	}
	r.castArgs(call, call.Type)
	return call
}

func concat(r *row) {
	if r.out.Type.Kind == types.Array {
		for _, arg := range r.args {
			r.addArray(arrayAt(arg, r.at))
		}
		return
	}
	text := r.text()
	for _, arg := range r.args {
		text = append(text, arg.BytesAt(r.at)...)
	}
	r.setAppended(text)
}

func castElemsToString(r *resolver, call *Expr) *Expr {
	for i, arg := range call.Args {
		if arg.Type.Kind == types.Array {
			call.Args[i] = r.cast(arg, types.ArrayOf(stringType))
		}
	}
	return call
}

func concatWithSeparator(r *row) {
	if r.isNull(0) {
		r.setNull()
		return
	}
	text, separator := r.text(), []byte(nil)
	for _, arg := range r.args[1:] {
		parts := array{arg, r.at, 1}
		if arg.Type.Kind == types.Array && !arg.IsNull(r.at) {
			parts = arrayAt(arg, r.at)
		}
		for i := parts.start; i < parts.end() && len(text) <= maxBatchBytes; i++ {
			if !parts.elems.IsNull(i) {
				text, separator = append(append(text, separator...), parts.elems.BytesAt(i)...), r.bytes(0)
			}
		}
	}
	r.setAppended(text)
}

// caseKernelOf changes the case of the 26 letters from first on, and leaves text that is not ASCII to a Caser.
func caseKernelOf(first byte, newCaser func(language.Tag, ...cases.Option) cases.Caser) kernelMaker {
	return whenASCII(flipCase(first), prepared(func(*Expr) func(*row) {
		caser := newCaser(language.Und)
		var changed [256]byte
		for c := range changed {
			if changed[c] = byte(c); byte(c)-first < 26 {
				changed[c] ^= 'a' - 'A'
			}
		}
		return func(r *row) {
			if s := r.string(0); isASCII(s) {
				r.setChanged(s, &changed)
			} else {
				r.setString(caser.String(s))
			}
		}
	}))
}

func newInitcap(*Expr) func(*row) {
	lower, title := cases.Lower(language.Und), cases.Title(language.Und)
	return func(r *row) {
		s := r.string(0)
		if !isASCII(s) {
			s = lower.String(s)
		}
		text, previous := r.text(), ' '
		for _, c := range s {
			switch {
			case previous != ' ':
				text = utf8.AppendRune(text, unicode.ToLower(c))
			case c < utf8.RuneSelf:
				text = append(text, byte(unicode.ToUpper(c)))
			default:
				text = append(text, title.String(string(c))...)
			}
			previous = c
		}
		r.setAppended(text)
	}
}

func (r *row) appendRepeated(text []byte, s string, times int64) []byte {
	size := int64(len(s)) * times
	if size <= 0 || !r.hasRoom(size) {
		return text
	}
	text = slices.Grow(text, int(size))
	added := text[len(text):][:size]
	for done := copy(added, s); done < len(added); {
		done += copy(added[done:], added[:done])
	}
	return text[:len(text)+len(added)]
}

func pad(r *row) {
	s, filler, t := r.string(0), r.string(2), r.out.Type
	missing := r.int(1) - int64(lengthOf(s, t))
	if missing <= 0 || filler == "" {
		r.setString(prefixOf(s, t, r.int(1)))
		return
	}
	before, after := "", s
	if r.call.Name == "rpad" {
		before, after = s, ""
	}
	length := int64(lengthOf(filler, t))
	text := r.appendRepeated(append(r.text(), before...), filler, missing/length)
	r.setAppended(append(append(text, prefixOf(filler, t, missing%length)...), after...))
}

func prefixOf(s string, t types.Type, length int64) string {
	_, end := substringBounds(s, t, 1, length)
	return s[:end]
}

func replace(r *row) {
	text, rest, old := r.text(), r.string(0), r.string(1)
	for old != "" && len(text) <= maxBatchBytes {
		before, after, found := strings.Cut(rest, old)
		if !found {
			break
		}
		text, rest = append(append(text, before...), r.string(2)...), after
	}
	r.setAppended(append(text, rest...))
}

// newTranslator maps byte to byte when the characters are constants, ASCII and as many in to as in from.
func newTranslator(call *Expr) func(*row) {
	from, to := call.Args[1].Value.Str, call.Args[2].Value.Str
	if !isValue(call.Args[1]) || !isValue(call.Args[2]) || !isASCII(from+to) || len(to) < len(from) {
		return translate
	}
	var changed [256]byte
	for c := range changed {
		changed[c] = byte(c)
		if at := strings.IndexByte(from, byte(c)); at >= 0 {
			changed[c] = to[at]
		}
	}
	return func(r *row) { r.setChanged(r.string(0), &changed) }
}

func (r *row) setChanged(s string, changed *[256]byte) {
	text := append(r.text(), s...)
	added := text[len(text)-len(s):]
	for i, c := range added {
		added[i] = changed[c]
	}
	r.setAppended(text)
}

func translate(r *row) {
	text, from, to := r.text(), r.string(1), r.string(2)
	for i, c := range r.string(0) {
		at := strings.IndexRune(from, c)
		if at < 0 && c == utf8.RuneError {
			s := r.string(0)[i:]
			text = append(text, s[:offsetOf(s, 1)]...)
			continue
		}
		if at < 0 {
			text = utf8.AppendRune(text, c)
			continue
		}
		rest := to[offsetOf(to, int64(lengthOf(from[:at], stringType))):]
		text = append(text, rest[:offsetOf(rest, 1)]...)
	}
	r.setAppended(text)
}

func overlay(r *row) {
	s, t, pos, count := r.string(0), r.typeOf(0), r.int(2), r.int(3)
	if count < 0 {
		count = int64(lengthOf(r.string(1), t))
	}
	_, headEnd := substringBounds(s, t, 1, pos-1)
	tailStart, tailEnd := substringBounds(s, t, pos+count, 1<<31-1)
	r.setAppended(append(append(append(r.text(), s[:headEnd]...), r.string(1)...), s[tailStart:tailEnd]...))
}

func soundex(r *row) {
	const codes = "01230127022455012623017202" // for A to Z; 0 separates equal codes, and 7 does not
	s := r.string(0)
	letter := func(c byte) byte { return c&^0x20 - 'A' }
	if s == "" || letter(s[0]) >= 26 {
		r.setString(s)
		return
	}
	result, length, last := [4]byte{'A' + letter(s[0]), '0', '0', '0'}, 1, codes[letter(s[0])]
	for i := 1; i < len(s) && length < len(result); i++ {
		code := byte('0')
		if letter(s[i]) < 26 {
			code = codes[letter(s[i])]
		}
		if code == '7' {
			continue
		}
		if code != '0' && code != last {
			result[length] = code
			length++
		}
		last = code
	}
	r.setAppended(append(r.text(), result[:]...))
}

func mask(r *row) {
	if r.isNull(0) {
		r.setNull()
		return
	}
	text := r.text()
	for _, c := range r.string(0) {
		arg := 4
		switch {
		case unicode.IsUpper(c):
			arg = 1
		case unicode.IsLower(c):
			arg = 2
		case unicode.IsDigit(c):
			arg = 3
		}
		if r.has(arg) && !r.isNull(arg) {
			text = r.appendRepeated(text, r.string(arg), int64(utf16.RuneLen(c))) // Spark masks each of Java's chars
		} else {
			text = utf8.AppendRune(text, c)
		}
	}
	r.setAppended(text)
}

// reverse turns each longer character round first, so that turning all the bytes round restores it.
func reverse(r *row) {
	text := append(r.text(), r.string(0)...)
	added := text[len(r.text()):]
	for rest, ascii := added, isASCII(r.string(0)); !ascii && len(rest) > 0; {
		_, size := utf8.DecodeRune(rest)
		slices.Reverse(rest[:size])
		rest = rest[size:]
	}
	slices.Reverse(added)
	r.setAppended(text)
}
