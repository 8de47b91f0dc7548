package calendar

import (
	"strings"
	"time"
)

// unset marks a field that the text has not given.
const unset = -1 << 62

// reading is the state of a Pattern's Parse. An optional section that fails is undone by going back to a copy.
type reading struct {
	cursor
	era, year, month, day, dayOfYear           int64
	halfDay, hour12, hour, minute, second, sub int64
	zone                                       *time.Location
}

// Parse reads the whole of text. Fields that the pattern lacks are those of 1970-01-01 00:00:00.
func (p *Pattern) Parse(text string) (Parsed, bool) {
	r := reading{
		cursor: cursor{rest: text}, era: unset, year: unset, month: unset, day: unset, dayOfYear: unset,
		halfDay: unset, hour12: unset, hour: unset, minute: unset, second: unset, sub: unset,
	}
	r.section(p.fields)
	date, dateOK := r.date()
	clock, clockOK := r.clock()
	return Parsed{Wall: date*Day + clock, Zone: r.zone}, !r.failed && r.rest == "" && dateOK && clockOK
}

// section reads fields up to the bracket that closes them, and returns those after it.
func (r *reading) section(fields []field) []field {
	for len(fields) > 0 {
		f := &fields[0]
		switch fields = fields[1:]; {
		case f.letter == ']':
			return fields
		case f.letter == '[':
			before := *r
			if fields = r.section(fields); r.failed {
				*r = before
			}
		case !r.failed:
			r.field(f)
		}
	}
	return nil
}

func (r *reading) field(f *field) {
	switch f.letter {
	case 0:
		r.failed = !r.acceptText(f.text)
	case 'y':
		r.set(&r.year, r.yearNumber(f), -1<<31, 1<<31)
	case 'M', 'L':
		r.set(&r.month, r.monthNumber(f), 1, 12)
	case 'd':
		r.set(&r.day, r.value(f), 1, 31)
	case 'D':
		r.set(&r.dayOfYear, r.value(f), 1, 366)
	case 'H':
		r.set(&r.hour, r.value(f), 0, 23)
	case 'k':
		r.set(&r.hour, r.clockHour(f, 24), 0, 23)
	case 'K':
		r.set(&r.hour12, r.value(f), 0, 11)
	case 'h':
		r.set(&r.hour12, r.clockHour(f, 12), 0, 11)
	case 'm':
		r.set(&r.minute, r.value(f), 0, 59)
	case 's':
		r.set(&r.second, r.value(f), 0, 59)
	case 'S':
		r.set(&r.sub, r.fraction(1, f.count), 0, Second)
	case 'a':
		r.set(&r.halfDay, r.oneOf(halfDayNames), 0, 1)
	case 'G':
		r.set(&r.era, r.oneOf(eraNames(f.count)), 0, 1)
	default:
		r.readZone(f)
	}
}

// set refuses a value that is out of range, or differs from what the text said before.
func (r *reading) set(to *int64, value, least, most int64) {
	r.failed = r.failed || value < least || value > most || *to != unset && *to != value
	*to = value
}

func (r *reading) acceptText(text string) bool {
	if len(r.rest) < len(text) || r.rest[:len(text)] != text && !strings.EqualFold(r.rest[:len(text)], text) {
		return false
	}
	r.rest = r.rest[len(text):]
	return true
}

func (r *reading) oneOf(names [2]string) int64 {
	for i, name := range names {
		if r.acceptText(name) {
			return int64(i)
		}
	}
	return -1
}

func (r *reading) value(f *field) int64 {
	if f.least < f.most {
		return r.number(f.least, max(min(r.digits()-f.reserved, f.most), f.least))
	}
	return r.number(f.least, f.most)
}

// clockHour reads an hour that runs from 1 to last, which stands for 0.
func (r *reading) clockHour(f *field, last int64) int64 {
	hour := r.value(f)
	r.failed = r.failed || hour < 1 || hour > last
	return hour % last
}

// yearNumber follows Java: from four letters on, a year has a plus sign exactly if it has more digits than letters.
func (r *reading) yearNumber(f *field) int64 {
	if f.count == 2 {
		return 2000 + r.value(f)
	}
	if r.accept('-') {
		return -r.value(f)
	}
	plus, before := r.accept('+'), len(r.rest)
	year := r.value(f)
	r.failed = r.failed || plus != (f.count >= 4 && before-len(r.rest) > f.count)
	return year
}

func (r *reading) monthNumber(f *field) int64 {
	if f.count <= 2 {
		return r.value(f)
	}
	for month := time.January; month <= time.December; month++ {
		if r.acceptText(abbreviated(month.String(), f.count)) {
			return int64(month)
		}
	}
	return 0
}

// zoneOfAbbreviation holds the common names that the letter z reads and that are no zone's own. Each stands for its region, summer or winter.
var zoneOfAbbreviation = map[string]string{
	"EST": "America/New_York", "EDT": "America/New_York", "CDT": "America/Chicago", "MST": "America/Denver", "MDT": "America/Denver",
	"PDT": "America/Los_Angeles", "CEST": "Europe/Paris", "EEST": "Europe/Athens", "AEST": "Australia/Sydney", "AEDT": "Australia/Sydney",
}

func (r *reading) readZone(f *field) {
	const offsetCharacters, letters = "+-:0123456789", "/_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	name := r.rest[:len(r.rest)-len(strings.TrimLeft(r.rest, offsetCharacters+letters))]
	switch {
	case f.letter == 'O' || f.letter == 'Z' && f.count == 4:
		r.failed = !strings.HasPrefix(name, "GMT")
	case f.letter == 'z' && zoneOfAbbreviation[name] != "":
		r.zone, _ = LoadZone(zoneOfAbbreviation[name])
		r.rest, r.failed = r.rest[len(name):], r.zone == nil
		return
	case f.letter == 'V' || f.letter == 'z':
	case (f.letter == 'X' || f.letter == 'Z' && f.count == 5) && r.acceptText("Z"):
		r.zone = time.UTC
		return
	default:
		c := cursor{rest: r.rest, failed: name == "" || name[0] != '+' && name[0] != '-'}
		c.sign()
		if c.number(2, 2); f.count > 1 || f.letter == 'Z' || c.digits() >= 2 {
			c.failed = c.failed || f.offsetSeparator() != "" && !c.accept(':')
			c.number(2, 2)
		}
		name, r.failed = r.rest[:len(r.rest)-len(c.rest)], c.failed
	}
	var known bool
	r.zone, known = LoadZone(name)
	r.rest, r.failed = r.rest[len(name):], r.failed || !known
}

func orDefault(value, byDefault int64) int64 {
	if value == unset {
		return byDefault
	}
	return value
}

func (r *reading) date() (int64, bool) {
	year := orDefault(r.year, 1970)
	if r.era == 0 {
		year = 1 - year
	}
	date, ok := ValidDate(year, orDefault(r.month, 1), orDefault(r.day, 1))
	if r.dayOfYear != unset {
		date = Date(year, 1, r.dayOfYear)
		inYear, month, day := Civil(date)
		ok = inYear == year && orDefault(r.month, month) == month && orDefault(r.day, day) == day
	}
	return date, ok && max(date, -date) <= maxTimestampDays
}

func (r *reading) clock() (int64, bool) {
	hour := orDefault(r.hour, orDefault(r.hour12, 0)+12*orDefault(r.halfDay, 0))
	return hour*Hour + orDefault(r.minute, 0)*Minute + orDefault(r.second, 0)*Second + orDefault(r.sub, 0),
		orDefault(r.halfDay, hour/12) == hour/12 && orDefault(r.hour12, hour%12) == hour%12
}
