package expr

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/types"
)

func formattingFunctions() []function {
	return []function{
		{signature: "format_string|printf(format string, [x any...]) string", nulls: nullOnlyIf, fails: failsAlways, kernel: compiled(0, parseFormat, formatString),
			doc: "The arguments in Java's format, with the conversions s, d, f, e, x, o, c, b, n and %."},
		{signature: "format_number(x numeric, places int|string) string", nulls: nullAtTimes, fails: failsAlways, kernel: formatNumberKernel,
			doc: "x with commas and so many places, or by a pattern such as `'#,##0.0#'`. Halves go to the even digit."},
	}
}

// directive is a part of a format: text, and then an argument unless verb is 0.
type directive struct {
	text, flags           string
	verb                  byte
	arg, width, precision int // precision is -1 if there is none
}

var directiveSyntax = regexp.MustCompile(`^(?:(\d{1,6})\$)?([-#+ 0,(<]*)(\d{0,6})(?:\.(\d{1,6}))?([sSdfeExXocbBn%])`)

func parseFormat(format string) (all []directive, _ error) {
	next, last := 1, 0
	for rest, more := format, true; more; {
		d := directive{precision: -1}
		if d.text, rest, more = strings.Cut(rest, "%"); more {
			parts := directiveSyntax.FindStringSubmatch(rest)
			if parts == nil {
				return nil, types.Errorf("UNSUPPORTED_FEATURE", "in the format '%s', the conversion at '%%%s' is not supported", format, rest)
			}
			d.flags, d.verb, rest = parts[2], parts[5][0], rest[len(parts[0]):]
			if d.width, _ = strconv.Atoi(parts[3]); parts[4] != "" { // the syntax allows only digits, and none is 0
				d.precision, _ = strconv.Atoi(parts[4])
			}
			switch {
			case d.verb == '%' || d.verb == 'n':
			case d.has('<'):
			case parts[1] != "":
				if last, _ = strconv.Atoi(parts[1]); last == 0 {
					return nil, types.Errorf("INVALID_PARAMETER_VALUE.ZERO_INDEX", "in the format '%s', arguments count from 1$", format)
				}
			default:
				last, next = next, next+1
			}
			d.arg = last
		}
		all = append(all, d)
	}
	return all, nil
}

func (d *directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

func formatString(r *row, format []directive) {
	if r.isNull(0) {
		r.setNull()
		return
	}
	text := r.text()
	for i := range format {
		d := &format[i]
		text = append(text, d.text...)
		var fits bool
		start := len(text)
		if text, fits = d.appendArgument(text, r); !fits {
			r.fail("INVALID_PARAMETER_VALUE.FORMAT", "in %s, %%%c has no argument of a type that it takes", r.describe(), d.verb)
			return
		}
		if d.verb-'A' < 26 {
			text = append(text[:start], bytes.ToUpper(text[start:])...)
		}
		if missing := d.width - utf8.RuneCount(text[start:]); d.has('-') {
			text = insertCopies(text, len(text), ' ', missing)
		} else {
			text = insertCopies(text, start, ' ', missing)
		}
	}
	r.setAppended(text)
}

// insertCopies puts so many copies of c at a position.
func insertCopies(text []byte, at int, c byte, copies int) []byte {
	if copies <= 0 {
		return text
	}
	text = append(text, make([]byte, copies)...)
	copy(text[at+copies:], text[at:])
	for i := range copies {
		text[at+i] = c
	}
	return text
}

func (d *directive) appendArgument(text []byte, r *row) (_ []byte, fits bool) {
	verb := d.verb | 0x20
	switch {
	case d.verb == 0:
		return text, true
	case verb == '%':
		return append(text, '%'), true
	case verb == 'n':
		return append(text, '\n'), true
	case d.arg == 0 || !r.has(d.arg):
		return text, false
	}
	switch t, start := r.typeOf(d.arg), len(text); {
	case verb == 'b':
		return strconv.AppendBool(text, !r.isNull(d.arg) && (t.Kind != types.Boolean || r.bool(d.arg))), true
	case r.isNull(d.arg) || verb == 's':
		if t.Kind > types.Binary && t.Kind != types.Array && !r.isNull(d.arg) { // Spark passes on the count that it holds
			text = strconv.AppendInt(text, r.int(d.arg), 10)
		} else {
			text = AppendText(text, r.env, r.args[d.arg], r.at)
		}
		if d.precision >= 0 {
			text = text[:start+offsetOf(asString(text[start:]), int64(d.precision))]
		}
		return text, true
	case verb == 'c':
		return utf8.AppendRune(text, rune(r.int(d.arg))), t.IsIntegral()
	case verb == 'f' || verb == 'e':
		return d.appendFloat(text, r.float(d.arg)), t.IsFloating()
	default:
		return d.appendInteger(text, r.int(d.arg), t), t.IsIntegral() && d.precision < 0
	}
}

func (d *directive) appendInteger(text []byte, n int64, t types.Type) []byte {
	var space [24]byte
	if d.verb == 'd' {
		return d.appendSigned(text, strconv.AppendUint(space[:0], uint64(max(n, -n)), 10), n < 0)
	}
	base, prefix, start := 16, "0x", len(text)
	if d.verb == 'o' {
		base, prefix = 8, "0"
	}
	if d.has('#') {
		text = append(text, prefix...)
	}
	digitsAt := len(text)
	return d.padWithZeros(strconv.AppendUint(text, uint64(n)&(math.MaxUint64>>(63-widthOf(t))), base), start, digitsAt)
}

// appendFloat rounds the shortest decimal text half up, as Java does.
func (d *directive) appendFloat(text []byte, f float64) []byte {
	if !isFinite(f) {
		return appendFloat(text, f, 64)
	}
	places, style, magnitude := d.precision, d.verb|0x20, math.Abs(f)
	if places < 0 {
		places = 6
	}
	var space [64]byte
	digits := strconv.AppendFloat(space[:0], magnitude, style, -1, 64)
	if mantissa, _, _ := bytes.Cut(digits, []byte("e")); placesIn(mantissa) > places {
		if mantissa[len(mantissa)-1] == '5' && placesIn(mantissa) == places+1 {
			magnitude = math.Nextafter(magnitude, math.Inf(1))
		}
		digits = strconv.AppendFloat(space[:0], magnitude, style, places, 64)
	} else {
		digits = padPlaces(digits, len(mantissa), places)
	}
	return d.appendSigned(text, digits, math.Signbit(f))
}

func placesIn(digits []byte) int {
	_, fraction, _ := bytes.Cut(digits, []byte("."))
	return len(fraction)
}

// padPlaces adds zeros to the number that ends at a position until it has so many places.
func padPlaces(digits []byte, end, places int) []byte {
	present := placesIn(digits[:end])
	if digits = insertCopies(digits, end, '0', places-present); present == 0 && places > 0 {
		digits = insertCopies(digits, end, '.', 1)
	}
	return digits
}

func (d *directive) appendSigned(text, digits []byte, negative bool) []byte {
	start, before, after, group := len(text), "", "", 0
	switch {
	case negative && d.has('('):
		before, after = "(", ")"
	case negative:
		before = "-"
	case d.has('+'):
		before = "+"
	case d.has(' '):
		before = " "
	}
	if d.has(',') {
		group = 3
	}
	return d.padWithZeros(append(appendGrouped(append(text, before...), digits, group), after...), start, start+len(before))
}

func (d *directive) padWithZeros(text []byte, start, digitsAt int) []byte {
	if !d.has('0') {
		return text
	}
	return insertCopies(text, digitsAt, '0', d.width-(len(text)-start))
}

// appendGrouped puts a comma between each group of whole digits, unless group is 0.
func appendGrouped(text, digits []byte, group int) []byte {
	whole, _, _ := bytes.Cut(digits, []byte("."))
	for i, digit := range digits {
		if group > 0 && i > 0 && i < len(whole) && (len(whole)-i)%group == 0 {
			text = append(text, ',')
		}
		text = append(text, digit)
	}
	return text
}

// numberPattern is what format_number supports of Java's DecimalFormat.
type numberPattern struct {
	prefix, suffix                             string
	leastWhole, group, leastPlaces, mostPlaces int
}

var numberSyntax = regexp.MustCompile(`^([^#0,.;%‰¤'E-]*)([#,]*[0,]*)(?:\.(0*)(#*))?([^#0,.;%‰¤'E-]*)$`)

func parseNumberPattern(pattern string) (numberPattern, error) {
	if pattern == "" {
		pattern = "#,##0"
	}
	parts := numberSyntax.FindStringSubmatch(pattern)
	if parts == nil || parts[2]+parts[3]+parts[4] == "" {
		return numberPattern{}, types.Errorf("UNSUPPORTED_FEATURE", "format_number takes patterns of #, 0, commas and a point, not '%s'", pattern)
	}
	p := numberPattern{prefix: parts[1], suffix: parts[5], leastWhole: strings.Count(parts[2], "0"), leastPlaces: len(parts[3]), mostPlaces: len(parts[3] + parts[4])}
	if comma := strings.LastIndexByte(parts[2], ','); comma >= 0 {
		p.group = len(parts[2]) - 1 - comma
	}
	if !strings.Contains(pattern, "0") && p.mostPlaces > 0 { // Java reads the # nearest to the point as 0
		if parts[2] == "" {
			p.leastPlaces = 1
		} else {
			p.leastWhole = 1
		}
	}
	return p, nil
}

func formatNumberKernel(p *program, call *Expr) kernel {
	const mostPlaces = 340 // Java's limit
	if call.Args[1].Type.IsBytes() {
		return compiled(1, parseNumberPattern, formatNumber)(p, call)
	}
	return perRow(func(r *row) {
		if places := int(min(r.int(1), mostPlaces)); places < 0 {
			r.setNull()
		} else {
			formatNumber(r, numberPattern{leastWhole: 1, group: 3, leastPlaces: places, mostPlaces: places})
		}
	})(p, call)
}

func formatNumber(r *row, p numberPattern) {
	var space [64]byte
	var digits []byte
	text := r.text()
	if !r.typeOf(0).IsFloating() {
		places := min(p.mostPlaces, r.scale(0))
		n, _ := decimal.Shift(r.decimal(0).Abs(), places-r.scale(0), decimal.HalfEven) // dropping digits cannot overflow
		if digits = decimal.Append(space[:0], n, places); r.decimal(0).Hi < 0 {
			text = append(text, '-')
		}
	} else if f := r.float(0); !isFinite(f) {
		r.setString(strings.Replace(string(appendFloat(nil, f, 64)), "Infinity", "∞", 1))
		return
	} else {
		if digits = strconv.AppendFloat(space[:0], math.Abs(f), 'f', -1, 64); placesIn(digits) > p.mostPlaces {
			digits = strconv.AppendFloat(space[:0], math.Abs(f), 'f', p.mostPlaces, 64)
		}
		if math.Signbit(f) {
			text = append(text, '-')
		}
	}
	r.setAppended(append(appendGrouped(append(text, p.prefix...), p.fit(digits), p.group), p.suffix...))
}

// fit adds and drops the zeros at either end of a number.
func (p numberPattern) fit(digits []byte) []byte {
	if placesIn(digits) > 0 {
		digits = bytes.TrimSuffix(bytes.TrimRight(digits, "0"), []byte("."))
	}
	if digits = padPlaces(digits, len(digits), p.leastPlaces); len(digits) > 1 {
		digits = bytes.TrimPrefix(digits, []byte("0"))
	}
	whole, _, _ := bytes.Cut(digits, []byte("."))
	return insertCopies(digits, 0, '0', p.leastWhole-len(whole))
}
