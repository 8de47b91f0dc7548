package calendar

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
)

// The faults of a pattern, for errors.Is.
var (
	ErrPattern     = errors.New("it is not valid")
	ErrOldPattern  = errors.New("it has not been valid since Spark 3")
	ErrWeekPattern = errors.New("week-based fields are not allowed; use extract")
	ErrUnsupported = errors.New("it is not supported")
)

// Pattern is a datetime pattern of Spark's, such as yyyy-MM-dd HH:mm, ready to write or read times.
type Pattern struct {
	fields []field
	hasEra bool
}

// field is a run of one letter, a bracket round an optional section, or with the letter 0 plain text.
type field struct {
	letter byte
	count  int
	text   string
	// least and most bound the digits of a numeric field.
	least, most int
	// reserved is how many digits a number of any width must leave to the fixed-width ones that follow it directly.
	reserved int
}

// longestRuns gives how many of each letter may stand together.
var longestRuns = map[byte]int{
	'G': 4, 'y': 6, 'M': 4, 'L': 4, 'd': 2, 'D': 3, 'Q': 4, 'q': 4, 'E': 4, 'F': 1, 'a': 1, 'h': 2, 'K': 2, 'k': 2, 'H': 2,
	'm': 2, 's': 2, 'S': 9, 'V': 2, 'z': 3, 'O': 4, 'X': 5, 'x': 5, 'Z': 5,
}

// maxSections bounds the nesting of optional sections, which are read by recursion.
const maxSections = 1000

// NewPattern compiles a pattern. One for reading has fewer letters.
func NewPattern(text string, reading bool) (*Pattern, error) {
	p, open := &Pattern{}, 0
	for text != "" {
		f, err := nextField(&text, reading)
		switch f.letter {
		case '[':
			open++
		case ']':
			open--
		}
		if err != nil {
			return nil, err
		}
		if open < 0 {
			return nil, fmt.Errorf("a ] has no [, so %w", ErrOldPattern)
		}
		if open > maxSections {
			return nil, fmt.Errorf("brackets nest more than %d deep, and %w", maxSections, ErrUnsupported)
		}
		f.least, f.most = f.digits()
		p.fields, p.hasEra = append(p.fields, f), p.hasEra || f.letter == 'G'
	}
	for i := len(p.fields) - 2; i >= 0; i-- {
		if next := &p.fields[i+1]; next.least > 0 && next.least == next.most {
			p.fields[i].reserved = next.least + next.reserved
		}
	}
	return p, nil
}

func nextField(text *string, reading bool) (field, error) {
	rest := *text
	letter := rest[0]
	switch {
	case letter == '\'':
		return quotedField(text)
	case letter == '[' || letter == ']':
		*text = rest[1:]
		return field{letter: letter}, nil
	case letter == '{' || letter == '}' || letter == '#':
		return field{}, fmt.Errorf("%c must be quoted, so %w", letter, ErrOldPattern)
	case (letter|0x20)-'a' >= 26:
		*text = rest[1:]
		return field{text: rest[:1]}, nil
	}
	count := len(rest) - len(strings.TrimLeft(rest, rest[:1]))
	switch {
	case strings.IndexByte("YWwuec", letter) >= 0:
		return field{}, fmt.Errorf("%c: %w", letter, ErrWeekPattern)
	case letter == 'z' && count == 4:
		return field{}, fmt.Errorf("zzzz names a zone in full, and %w", ErrUnsupported)
	case count > longestRuns[letter], letter == 'V' && count == 1, letter == 'O' && count != 1 && count != 4,
		reading && strings.IndexByte("EFQq", letter) >= 0:
		if strings.IndexByte("GyMLdDEFahKkHmsSzZ", letter) >= 0 {
			return field{}, fmt.Errorf("%s: %w", rest[:count], ErrOldPattern)
		}
		return field{}, fmt.Errorf("%s: %w", rest[:count], ErrPattern)
	}
	*text = rest[count:]
	return field{letter: letter, count: count}, nil
}

// quotedField reads text in single quotes, in which two stand for one. Two alone are one too.
func quotedField(text *string) (field, error) {
	var parts []string
	for strings.HasPrefix(*text, "'") {
		part, rest, closed := strings.Cut((*text)[1:], "'")
		if !closed {
			return field{}, fmt.Errorf("a quote is not closed, so %w", ErrPattern)
		}
		parts, *text = append(parts, part), rest
	}
	if quoted := strings.Join(parts, "'"); quoted != "" {
		return field{text: quoted}, nil
	}
	return field{text: "'"}, nil
}

// digits returns how many digits a numeric field may have, or zeros for any other.
func (f *field) digits() (least, most int) {
	const anyWidth = 18
	switch {
	case f.letter == 0 || strings.IndexByte("yMLdDhKkHms", f.letter) < 0 || f.count > 2 && (f.letter == 'M' || f.letter == 'L'):
		return 0, 0
	case f.count == 1 || f.letter == 'y' && f.count > 2:
		return f.count, anyWidth
	case f.letter == 'D':
		return f.count, 3
	}
	return f.count, f.count
}

// Append writes an instant as the clocks of a zone show it.
func (p *Pattern) Append(dst []byte, instant int64, zone *time.Location) []byte {
	offset := Offset(instant, zone)
	date, clock := Split(instant + offset)
	year, month, day := Civil(date)
	for i := range p.fields {
		switch f := &p.fields[i]; f.letter {
		case 0:
			if len(f.text) == 1 {
				dst = append(dst, f.text[0])
			} else {
				dst = append(dst, f.text...)
			}
		case 'y':
			dst = p.appendYear(dst, year, f.count)
		case 'M', 'L':
			if f.count <= 2 {
				dst = AppendPadded(dst, month, f.count)
			} else {
				dst = append(dst, abbreviated(time.Month(month).String(), f.count)...)
			}
		case 'd':
			dst = AppendPadded(dst, day, f.count)
		case 'H':
			dst = AppendPadded(dst, clock/Hour, f.count)
		case 'm':
			dst = AppendPadded(dst, clock%Hour/Minute, f.count)
		case 's':
			dst = AppendPadded(dst, clock%Minute/Second, f.count)
		case 'h', 'K', 'k', 'a', 'S':
			dst = f.appendOfClock(dst, clock)
		case 'V', 'z', 'O', 'X', 'x', 'Z':
			dst = f.appendZone(dst, instant, offset, zone)
		case 'G', 'D', 'Q', 'q', 'E', 'F':
			dst = f.appendOfDate(dst, date)
		}
	}
	return dst
}

func (p *Pattern) appendYear(dst []byte, year int64, count int) []byte {
	if p.hasEra && year < 1 {
		year = 1 - year
	}
	if count == 2 {
		return AppendPadded(dst, max(year, -year)%100, 2)
	}
	return appendYear(dst, year, count)
}

// abbreviated returns a name in full for four letters, and otherwise its first three.
func abbreviated(name string, count int) string {
	if count == 4 {
		return name
	}
	return name[:3]
}

func eraNames(count int) [2]string {
	if count == 4 {
		return [2]string{"Before Christ", "Anno Domini"}
	}
	return [2]string{"BC", "AD"}
}

var halfDayNames = [2]string{"AM", "PM"}

func (f *field) appendOfDate(dst []byte, date int64) []byte {
	year, month, day := Civil(date)
	switch quarter := (month + 2) / 3; {
	case f.letter == 'G':
		return append(dst, eraNames(f.count)[min(max(year, 0), 1)]...)
	case f.letter == 'D':
		return AppendPadded(dst, DayOfYear(date), f.count)
	case f.letter == 'E':
		return append(dst, abbreviated(time.Weekday(Weekday(date+1)).String(), f.count)...)
	case f.letter == 'F':
		return AppendPadded(dst, (day-1)%7+1, 1)
	case f.count == 4:
		return append(append(dst, [...]string{"1st", "2nd", "3rd", "4th"}[quarter-1]...), " quarter"...)
	case f.count == 3:
		return AppendPadded(append(dst, 'Q'), quarter, 1)
	default:
		return AppendPadded(dst, quarter, f.count)
	}
}

func (f *field) appendOfClock(dst []byte, clock int64) []byte {
	switch hour := clock / Hour; f.letter {
	case 'h':
		return AppendPadded(dst, (hour+11)%12+1, f.count)
	case 'K':
		return AppendPadded(dst, hour%12, f.count)
	case 'k':
		return AppendPadded(dst, (hour+23)%24+1, f.count)
	case 'a':
		return append(dst, halfDayNames[hour/12]...)
	}
	return AppendPadded(dst, clock%Second*1000/int64(math.Pow10(9-f.count)), f.count)
}

func (f *field) appendZone(dst []byte, instant, offset int64, zone *time.Location) []byte {
	switch localized := f.letter == 'O' || f.letter == 'Z' && f.count == 4; {
	case f.letter == 'V':
		return append(dst, zone.String()...)
	case f.letter == 'z':
		name, _ := time.UnixMicro(instant).In(zone).Zone()
		return append(dst, name...)
	case localized && offset == 0:
		return append(dst, "GMT"...)
	case localized:
		return appendOffset(append(dst, "GMT"...), offset, min(f.count, 2), f.count == 4, ":")
	case offset == 0 && (f.letter == 'X' || f.letter == 'Z' && f.count == 5):
		return append(dst, 'Z')
	}
	return appendOffset(dst, offset, 2, f.letter == 'Z' || f.count > 1, f.offsetSeparator())
}

func (f *field) offsetSeparator() string {
	if f.count == 5 || f.count == 3 && f.letter != 'Z' {
		return ":"
	}
	return ""
}

func appendOffset(dst []byte, offset int64, hourWidth int, alwaysMinutes bool, separator string) []byte {
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	dst = AppendPadded(append(dst, sign), offset/Hour, hourWidth)
	if minutes := offset % Hour / Minute; alwaysMinutes || minutes != 0 {
		dst = AppendPadded(append(dst, separator...), minutes, 2)
	}
	return dst
}
