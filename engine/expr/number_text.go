package expr

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/types"
)

func numberTextFunctions() []function {
	return []function{
		{signature: "to_number(text string, format const string) decimal", fails: failsAlways, resolve: resolveToNumber, kernel: compiled(1, parseNumberFormat, readNumber),
			doc: "A number read by a format of `0` and `9` for digits, `,` or `G`, `.` or `D`, `$`, and the signs `S`, `MI` and `PR`."},
		{signature: "try_to_number(text string, format const string) decimal", doc: "The same, or NULL for text that does not fit.", resolve: tryOf("to_number")},
		{signature: "to_char|to_varchar(x decimal, format const string) string", doc: "x written by a format of to_number's.",
			resolve: checkPattern(parseNumberFormat), kernel: compiled(1, parseNumberFormat, writeNumber)},
		{signature: "to_char|to_varchar(time date|timestamp|timestamp_ntz, pattern string) string", doc: "date_format.", resolve: alias("date_format")},
		{signature: "to_char|to_varchar(data binary, format const string) string", doc: "The bytes as 'hex', 'base64' or 'utf-8'.", resolve: resolveBinaryToChar},
	}
}

func resolveBinaryToChar(r *resolver, call *Expr) *Expr {
	switch format := strings.ToLower(call.Args[1].Value.Str); format {
	case "hex", "base64":
		return r.call(format, call.Args[0])
	case "utf-8":
		return r.call("decode_text", call.Args...)
	}
	return r.refuse("INVALID_PARAMETER_VALUE.BINARY_FORMAT", "the format of a binary must be 'hex', 'base64' or 'utf-8'")
}

// numberFormat is a format of to_number and to_char, such as S$999,990.99.
type numberFormat struct {
	// before and after hold the marks around the digits, in order: $, S, M for MI, and < and > for PR.
	before, after string
	groups        []string // of whole digits
	whole, places int
}

var numberFormatSyntax = regexp.MustCompile(`^([SM]?\$?|\$[SM])([09]+(?:,[09]+)*)?(?:\.([09]*))?(\$?[SM>]?)$`)

var numberFormatSpellings = strings.NewReplacer("MI", "M", "M", "?", "PR", ">", ">", "?", "G", ",", "D", ".")

func parseNumberFormat(text string) (*numberFormat, error) {
	parts := numberFormatSyntax.FindStringSubmatch(numberFormatSpellings.Replace(strings.ToUpper(text)))
	if parts == nil || parts[2]+parts[3] == "" {
		return nil, types.Errorf("INVALID_FORMAT.UNEXPECTED_TOKEN", "'%s' is not a number format, such as 'S$999,990.99'", text)
	}
	f := &numberFormat{before: parts[1], after: parts[4], groups: strings.Split(parts[2], ","), places: len(parts[3])}
	if f.whole = len(parts[2]) - (len(f.groups) - 1); f.whole+f.places > types.MaxPrecision {
		return nil, types.Errorf("INVALID_FORMAT.WRONG_NUM_DIGIT", "the format '%s' has more than %d digits", text, types.MaxPrecision)
	}
	if strings.HasSuffix(f.after, ">") {
		f.before = "<" + f.before
	}
	return f, nil
}

func resolveToNumber(r *resolver, call *Expr) *Expr {
	if !isValue(call.Args[1]) {
		return NewNull(types.DecimalOf(10, 0))
	}
	var f *numberFormat
	if f, r.err = parseNumberFormat(call.Args[1].Value.Str); r.err == nil {
		call.Type = types.DecimalOf(f.whole+f.places, f.places)
	}
	return call
}

func readNumber(r *row, f *numberFormat) {
	rest, minusBefore, okBefore := readMarks(strings.ReplaceAll(r.string(0), " ", ""), f.before)
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789,."))]
	rest, minusAfter, okAfter := readMarks(rest[len(digits):], f.after)
	whole, fraction, pointed := strings.Cut(digits, ".")
	n, valid, _ := decimal.Parse(strings.ReplaceAll(digits, ",", ""), f.places, decimal.Down)
	bracketed := strings.HasSuffix(f.after, ">")
	if !okBefore || !okAfter || rest != "" || !valid || !f.fitsGroups(whole) || pointed && f.places == 0 ||
		len(fraction) > f.places || bracketed && minusBefore != minusAfter {
		r.fail("INVALID_FORMAT.MISMATCH_INPUT", "'%s' does not fit the format '%s'", r.string(0), r.string(1))
		return
	}
	if minusBefore || minusAfter {
		n = n.Neg()
	}
	r.setDecimal(n, true)
}

// readMarks reads signs, which may be missing, and a dollar sign, which may not.
func readMarks(text, marks string) (rest string, negative, ok bool) {
	for i := range len(marks) {
		var found bool
		switch marks[i] {
		case '$':
			if text, found = strings.CutPrefix(text, "$"); !found {
				return text, false, false
			}
			continue
		case '<', '>':
			text, found = strings.CutPrefix(text, marks[i:i+1])
		default:
			if text, found = strings.CutPrefix(text, "-"); !found && marks[i] == 'S' {
				text = strings.TrimPrefix(text, "+")
			}
		}
		negative = negative || found
	}
	return text, negative, true
}

// fitsGroups matches groups of digits from the right. One of the format that starts with 0 must be full.
func (f *numberFormat) fitsGroups(whole string) bool {
	for i := len(f.groups) - 1; i >= 0; i-- {
		comma := strings.LastIndexByte(whole, ',')
		if length, group := len(whole)-comma-1, f.groups[i]; length > len(group) || strings.HasPrefix(group, "0") && length < len(group) {
			return false
		}
		whole = whole[:max(comma, 0)]
	}
	return whole == ""
}

func writeNumber(r *row, f *numberFormat) {
	var space, wholeSpace [2*types.MaxPrecision + 2]byte
	whole, fraction, _ := bytes.Cut(decimal.Append(space[:0], r.decimal(0).Abs(), r.scale(0)), []byte("."))
	whole, fraction = bytes.TrimLeft(whole, "0"), bytes.TrimRight(fraction, "0")
	blank, zero := byte(' '), byte('0')
	if len(whole) > f.whole || len(fraction) > f.places {
		whole, fraction, blank, zero = nil, nil, '#', '#'
	}
	negative, start := r.decimal(0).Hi < 0, len(r.text())
	text := f.appendWhole(appendMarks(r.text(), f.before, negative), start, insertCopies(append(wholeSpace[:0], whole...), 0, blank, f.whole-len(whole)))
	if f.places > 0 {
		if last := len(text) - 1; last >= start && text[last] == ' ' {
			text[last] = '0'
		}
		text = append(append(text, '.'), fraction...)
		text = insertCopies(text, len(text), zero, f.places-len(fraction))
	}
	r.setAppended(appendMarks(text, f.after, negative))
}

// appendWhole takes digits padded with blanks. A sign at the end of text[start:] moves up to the first digit.
func (f *numberFormat) appendWhole(text []byte, start int, digits []byte) []byte {
	add := func(c byte) {
		text = append(text, c)
		if last := len(text) - 1; c == ' ' && last > start && strings.IndexByte("+-<", text[last-1]) >= 0 {
			text[last-1], text[last] = ' ', text[last-1]
		}
	}
	for i, group := range f.groups {
		if i > 0 && text[len(text)-1]-'0' <= 9 {
			add(',')
		} else if i > 0 {
			add(' ')
		}
		for _, digit := range digits[:len(group)] {
			if digit == ' ' && group[0] == '0' {
				digit = '0'
			}
			add(digit)
		}
		digits = digits[len(group):]
	}
	return text
}

func appendMarks(text []byte, marks string, negative bool) []byte {
	for _, mark := range []byte(marks) {
		switch {
		case mark == '$', negative && (mark == '<' || mark == '>'):
			text = append(text, mark)
		case negative:
			text = append(text, '-')
		case mark == 'S':
			text = append(text, '+')
		case mark == 'M':
			text = append(text, ' ')
		case mark == '>':
			text = append(text, "  "...)
		}
	}
	return text
}
