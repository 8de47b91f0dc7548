package text

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/aqebench/aqebench/engine/internal/calendar"
)

// Spelling is a way to write numbers or dates.
type Spelling struct {
	// Plain appends a value as Parse reads it, or fails if the value is not spelled this way. The result may still be invalid.
	Plain func(dst, value []byte) ([]byte, bool)
	// formatOf, in a usual spelling of dates, returns the pattern that a value is in.
	formatOf func(value string) string
	// unsure, if set, says why the values alone do not prove this spelling.
	unsure                          string
	decimalComma, monthFirst, given bool
}

var plain = &Spelling{Plain: func(dst, value []byte) ([]byte, bool) { return append(dst, value...), true }}

const (
	groupMarks = "'’\u00A0\u202F\u2009"
	decorated  = "may be a number with a currency or percent sign, brackets or spaces"
	shortYear  = "may be a date without its century"
	dotted     = "may be a date or a version"
)

// Of two spellings that read a column alike, the earlier counts.
var numberSpellings = []*Spelling{
	{Plain: numberMarks{"," + groupMarks, '.'}.plain},
	{Plain: numberMarks{"." + groupMarks, ','}.plain, decimalComma: true},
	{Plain: numberMarks{", " + groupMarks, '.'}.undecorated, unsure: decorated},
	{Plain: numberMarks{". " + groupMarks, ','}.undecorated, unsure: decorated, decimalComma: true},
}

var dateSpellings = sync.OnceValue(func() []*Spelling {
	return []*Spelling{
		usualDates("", "d/M/yyyy", "d-M-yyyy", "dd.MM.yyyy"),
		usualDates("", "M/d/yyyy", "M-d-yyyy"),
		usualDates("", "d-MMM-yyyy", "d MMM[,] yyyy", "d MMMM[,] yyyy", "d/MMM/yyyy", "MMM d[,] yyyy", "MMMM d[,] yyyy", "yyyy-MMM-d", "yyyy-M-d", "yyyy/M/d"),
		usualDates(dotted, "d.M.yyyy"),
		usualDates(dotted, "M.d.yyyy"),
		usualDates(dotted, "yyyy.MM.dd"),
		usualDates(shortYear, "d/M/yy", "dd-MM-yy", "dd.MM.yy"),
		usualDates(shortYear, "M/d/yy", "MM-dd-yy"),
		usualDates(shortYear, "d-MMM-yy", "d MMM yy"),
	}
})

// Customs is what the user has said about a table's values. The zero Customs says nothing.
type Customs struct {
	// DateFormat and TimestampFormat are datetime patterns of Spark's.
	DateFormat, TimestampFormat string
	// DecimalMark is a point or a comma.
	DecimalMark byte
}

// Spellings returns those that a column may be in.
func (c Customs) Spellings() ([]*Spelling, error) {
	var given []*Spelling
	for i, format := range []string{c.DateFormat, c.TimestampFormat} {
		if format == "" {
			continue
		}
		pattern, err := calendar.NewPattern(format, true)
		if err != nil {
			return nil, fmt.Errorf("cannot read dates as %s: %w", format, err)
		}
		given = append(given, &Spelling{given: true, Plain: func(dst, value []byte) ([]byte, bool) { return plainTime(dst, value, pattern, i == 1) }})
	}
	all := slices.Concat(given, []*Spelling{plain}, numberSpellings)
	if given == nil {
		all = append(all, dateSpellings()...)
	}
	return slices.DeleteFunc(all, func(s *Spelling) bool {
		return c.DecimalMark != 0 && slices.Contains(numberSpellings, s) && s.decimalComma != (c.DecimalMark == ',')
	}), nil
}

// usualDates is the spelling of dates in any of the given patterns, each perhaps with a time of day.
func usualDates(unsure string, formats ...string) *Spelling {
	patterns := make([]*calendar.Pattern, len(formats))
	for i, format := range formats {
		var err error
		if patterns[i], err = calendar.NewPattern(format+"[[,] h:mm[:ss][ ]a][[,] H:mm[:ss[.SSSSSSSSS]]]", true); err != nil {
			panic(err)
		}
	}
	read := func(dst, value []byte) (_ []byte, format string) {
		for i, pattern := range patterns {
			if out, ok := plainTime(dst, value, pattern, bytes.IndexByte(value, ':') >= 0); ok {
				return out, formats[i]
			}
		}
		return dst, ""
	}
	return &Spelling{
		unsure: unsure, monthFirst: formats[0][0] == 'M',
		Plain: func(dst, value []byte) ([]byte, bool) {
			out, format := read(dst, value)
			return out, format != ""
		},
		formatOf: func(value string) string {
			_, format := read(nil, []byte(value))
			return format
		},
	}
}

func plainTime(dst, value []byte, pattern *calendar.Pattern, withTime bool) ([]byte, bool) {
	parsed, ok := pattern.Parse(view(value))
	switch {
	case !ok:
		return dst, false
	case !withTime:
		return calendar.AppendDate(dst, calendar.FloorDiv(parsed.Wall, calendar.Day)), true
	case parsed.Zone != nil:
		return append(calendar.AppendWall(dst, calendar.Instant(parsed.Wall, parsed.Zone)), 'Z'), true
	}
	return calendar.AppendWall(dst, parsed.Wall), true
}

// numberMarks are the characters that may stand between a number's thousands, and the one before its fraction.
type numberMarks struct {
	thousands string
	fraction  rune
}

func (m numberMarks) plain(dst, value []byte) ([]byte, bool) {
	digits, grouped, inFraction := 0, false, false
	for _, c := range view(value) {
		switch {
		case c >= '0' && c <= '9':
			digits++
		case grouped && digits != 3:
			return dst, false
		case c == m.fraction:
			c, grouped, inFraction = '.', false, true
		case strings.ContainsRune(m.thousands, c):
			if inFraction || digits == 0 || digits > 3 || !grouped && dst[len(dst)-digits] == '0' {
				return dst, false
			}
			digits, grouped = 0, true
			continue
		case c == '−':
			c = '-'
		}
		dst = utf8.AppendRune(dst, c)
	}
	return dst, !grouped || digits == 3
}

// undecorated is plain for amounts as accountants write them: $5, -$5, (5), 5-, 5 %.
func (m numberMarks) undecorated(dst, value []byte) ([]byte, bool) {
	isSign := func(c rune) bool { return c == '%' || unicode.Is(unicode.Sc, c) || unicode.IsSpace(c) }
	value = bytes.TrimFunc(value, isSign)
	for _, negative := range [][2]string{{"(", ")"}, {"-", ""}, {"−", ""}, {"", "-"}} {
		inner, opens := bytes.CutPrefix(value, []byte(negative[0]))
		if inner, closes := bytes.CutSuffix(inner, []byte(negative[1])); opens && closes {
			return m.plain(append(dst, '-'), bytes.TrimFunc(inner, isSign))
		}
	}
	return m.plain(dst, value)
}
