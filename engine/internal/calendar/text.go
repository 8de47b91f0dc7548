package calendar

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for machines without a zone database, as Windows and small containers are
)

// AppendPadded writes a number that is not negative with at least width digits.
func AppendPadded(dst []byte, n int64, width int) []byte {
	switch small := uint16(n); {
	case width == 2 && n < 100:
		return append(dst, byte('0'+small/10), byte('0'+small%10))
	case width == 4 && n < 10000:
		return append(dst, byte('0'+small/1000), byte('0'+small/100%10), byte('0'+small/10%10), byte('0'+small%10))
	}
	for rest := n; width > 1; width-- {
		if rest /= 10; rest == 0 {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, n, 10)
}

func appendYear(dst []byte, year int64, width int) []byte {
	if year < 0 {
		return AppendPadded(append(dst, '-'), -year, width)
	}
	if width >= 4 && year > 9999 && float64(year) >= math.Pow10(width) {
		dst = append(dst, '+')
	}
	return AppendPadded(dst, year, width)
}

// AppendDate writes a date as 2024-02-29.
func AppendDate(dst []byte, date int64) []byte {
	year, month, day := Civil(date)
	if y, m, d := uint16(year), byte(month), byte(day); year >= 0 && year <= 9999 {
		return append(dst, '0'+byte(y/1000), '0'+byte(y/100%10), '0'+byte(y/10%10), '0'+byte(y%10), '-', '0'+m/10, '0'+m%10, '-', '0'+d/10, '0'+d%10)
	}
	dst = AppendPadded(append(appendYear(dst, year, 4), '-'), month, 2)
	return AppendPadded(append(dst, '-'), day, 2)
}

// AppendWall writes a wall time as 2024-02-29 23:59:59.5.
func AppendWall(dst []byte, wall int64) []byte {
	date, clock := Split(wall)
	dst = AppendPadded(append(AppendDate(dst, date), ' '), clock/Hour, 2)
	dst = AppendPadded(append(dst, ':'), clock%Hour/Minute, 2)
	return AppendFraction(AppendPadded(append(dst, ':'), clock%Minute/Second, 2), clock%Second)
}

// AppendFraction writes a part of a second, with its point and without trailing zeros, or nothing for zero.
func AppendFraction(dst []byte, micros int64) []byte {
	if micros == 0 {
		return dst
	}
	return bytes.TrimRight(AppendPadded(append(dst, '.'), micros, 6), "0")
}

// cursor reads text from the left.
type cursor struct {
	rest   string
	failed bool
}

func (c *cursor) accept(b byte) bool {
	if c.rest == "" || c.rest[0] != b {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

func (c *cursor) digits() (count int) {
	for count < len(c.rest) && c.rest[count]-'0' <= 9 {
		count++
	}
	return count
}

// number reads at least the least and at most the most digits.
func (c *cursor) number(least, most int) (n int64) {
	count := min(c.digits(), most)
	for i := range count {
		n = n*10 + int64(c.rest[i]-'0')
	}
	c.rest, c.failed = c.rest[count:], c.failed || count < least
	return n
}

// fraction reads the digits after a second's point, as microseconds.
func (c *cursor) fraction(least, most int) int64 {
	count := min(c.digits(), most)
	kept := min(count, 6)
	micros := c.number(0, kept) * int64(math.Pow10(6-kept))
	c.rest, c.failed = c.rest[count-kept:], c.failed || count < least
	return micros
}

func (c *cursor) sign() int64 {
	if c.accept('-') {
		return -1
	}
	c.accept('+')
	return 1
}

// date reads yyyy[-m[-d]] and reports whether it got as far as the day.
func (c *cursor) date(yearDigits int) (date int64, complete bool) {
	year, month, day := c.sign()*c.number(4, yearDigits), int64(1), int64(1)
	if c.accept('-') {
		if month = c.number(1, 2); c.accept('-') {
			day, complete = c.number(1, 2), true
		}
	}
	date, ok := ValidDate(year, month, day)
	c.failed = c.failed || !ok
	return date, complete
}

// ParseDate reads a date as a cast does. It ignores whatever follows a whole date and a space or T.
func ParseDate(text string) (int64, bool) {
	c := cursor{rest: text}
	date, complete := c.date(7)
	return date, !c.failed && (c.rest == "" || complete && (c.accept(' ') || c.accept('T')))
}

// Parsed is a time as it was written.
type Parsed struct {
	Wall int64
	// Zone is nil if the text names none.
	Zone *time.Location
	// TimeOnly is set if the text has no date; Wall is then a time of day.
	TimeOnly bool
}

// maxTimestampDays bounds the dates whose every microsecond fits 64 bits.
const maxTimestampDays = math.MaxInt64/Day - 1

// ParseTimestamp reads a timestamp as a cast does.
func ParseTimestamp(text string) (p Parsed, ok bool) {
	c := cursor{rest: text}
	if p.TimeOnly = c.accept('T') || strings.HasPrefix(c.rest[c.digits():], ":"); !p.TimeOnly {
		date, complete := c.date(6)
		if c.failed || max(date, -date) > maxTimestampDays {
			return p, false
		}
		if p.Wall = date * Day; !complete || !c.accept(' ') && !c.accept('T') {
			return p, c.rest == ""
		}
	}
	var minute, second, micros int64
	hour := c.number(1, 2)
	if c.accept(':') {
		if minute = c.number(1, 2); c.accept(':') {
			if second = c.number(1, 2); c.accept('.') {
				micros = c.fraction(0, len(text))
			}
			if c.rest != "" {
				if p.Zone, ok = LoadZone(strings.TrimSpace(c.rest)); ok {
					c.rest = ""
				}
			}
		}
	}
	p.Wall += hour*Hour + minute*Minute + second*Second + micros
	return p, !c.failed && c.rest == "" && hour < 24 && minute < 60 && second < 60
}

// shortZones are the abbreviations that Java takes for zones.
var shortZones = map[string]string{
	"Z": "UTC", "UT": "UTC", "EST": "-05:00", "MST": "-07:00", "HST": "-10:00",
	"PST": "America/Los_Angeles", "CST": "America/Chicago", "AST": "America/Anchorage", "BET": "America/Sao_Paulo",
	"JST": "Asia/Tokyo", "IST": "Asia/Kolkata", "CTT": "Asia/Shanghai", "BST": "Asia/Dhaka", "PLT": "Asia/Karachi",
	"ECT": "Europe/Paris", "AET": "Australia/Sydney", "ACT": "Australia/Darwin", "NST": "Pacific/Auckland", //nolint:misspell // a zone
	"EAT": "Africa/Addis_Ababa", "CAT": "Africa/Harare", "ART": "Africa/Cairo", "VST": "Asia/Ho_Chi_Minh",
}

// zones holds the zones already loaded, because loading one reads a file.
var zones sync.Map

// LoadZone returns the zone of a name such as Europe/Paris, or of an offset such as +01:00 or UTC-8.
func LoadZone(name string) (*time.Location, bool) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), true
	}
	name = strings.Clone(name)
	zone, ok := loadZone(name)
	if ok {
		zones.Store(name, zone)
	}
	return zone, ok
}

func loadZone(name string) (*time.Location, bool) {
	if long, ok := shortZones[name]; ok {
		name = long
	}
	at := strings.IndexAny(name, "+-")
	if at < 0 || at > 0 && name[:at] != "UTC" && name[:at] != "GMT" && name[:at] != "UT" {
		zone, err := time.LoadLocation(name)
		return zone, err == nil && name != "" && name != "Local"
	}
	c := cursor{rest: name[at:]}
	seconds := c.offsetSeconds()
	return time.FixedZone(name, int(seconds)), !c.failed && c.rest == ""
}

// offsetSeconds reads +h, +hh:mm, +hhmm or the like.
func (c *cursor) offsetSeconds() int64 {
	sign, seconds := c.sign(), c.number(1, 2)*3600
	for unit := int64(60); unit > 0 && (c.accept(':') || c.digits() > 0); unit /= 60 {
		part := c.number(1, 2)
		seconds, c.failed = seconds+part*unit, c.failed || part > 59
	}
	c.failed = c.failed || seconds > 18*3600
	return sign * seconds
}
