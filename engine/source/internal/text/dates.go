package text

import (
	"time"

	"github.com/aqebench/aqebench/engine/internal/calendar"
)

const secondsPerDay = 86400

var daysBeforeMonth = [...]int{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

// cutNumber reads from least to most digits.
func cutNumber(b []byte, least, most int) (n int, rest []byte, ok bool) {
	i := 0
	for ; i < len(b) && i < most && b[i]-'0' <= 9; i++ {
		n = n*10 + int(b[i]-'0')
	}
	return n, b[i:], i >= least
}

// cutAfter reads a separator and one or two digits.
func cutAfter(b []byte, separator byte) (n int, rest []byte, ok bool) {
	if len(b) == 0 || b[0] != separator {
		return 0, b, false
	}
	return cutNumber(b[1:], 1, 2)
}

// cutDate reads a year, month and day, in that order, between hyphens or slashes.
func cutDate(b []byte) (days int64, rest []byte, ok bool) {
	year, b, ok := cutNumber(b, 4, 4)
	if !ok || len(b) == 0 || b[0] != '-' && b[0] != '/' {
		return 0, nil, false
	}
	separator := b[0]
	month, b, _ := cutAfter(b, separator)
	day, b, _ := cutAfter(b, separator)
	if month < 1 || month > 12 || day < 1 {
		return 0, nil, false
	}
	first, end := daysBeforeMonth[month-1], daysBeforeMonth[month]
	if year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		if month > 2 {
			first++
		}
		if month >= 2 {
			end++
		}
	}
	const daysFromYear0To1970 = 719528
	leapDays := (year+3)/4 - (year+99)/100 + (year+399)/400
	return int64(365*year + leapDays + first + day - 1 - daysFromYear0To1970), b, first+day <= end
}

// Date reads a date as days since 1970.
func Date(b []byte) (int64, bool) {
	days, rest, ok := cutDate(b)
	return days, ok && len(rest) == 0
}

// Timestamp reads a date, then perhaps a time and an offset, as microseconds since 1970. A time without an offset is in zone.
func Timestamp(b []byte, zone *time.Location) (int64, bool) {
	days, b, ok := cutDate(b)
	var seconds, micros int
	if ok && len(b) > 0 {
		if b[0] != ' ' && b[0] != 'T' {
			return 0, false
		}
		seconds, micros, b, ok = cutTime(b[1:])
	}
	wall := days*secondsPerDay + int64(seconds)
	if !ok {
		return 0, false
	}
	if len(b) > 0 {
		offset, ok := parseOffset(b)
		return (wall-int64(offset))*1e6 + int64(micros), ok
	}
	return calendar.Instant(wall*1e6+int64(micros), zone), true
}

func cutTime(b []byte) (seconds, micros int, rest []byte, ok bool) {
	hour, b, hasHour := cutNumber(b, 1, 2)
	minute, b, hasMinute := cutAfter(b, ':')
	second, afterSecond, hasSecond := cutAfter(b, ':')
	if hasSecond {
		b = afterSecond
	}
	if hasSecond && len(b) > 1 && b[0] == '.' {
		fraction := b[1:]
		micros, b, _ = cutNumber(fraction, 0, 6)
		for range 6 - (len(fraction) - len(b)) {
			micros *= 10
		}
		_, b, _ = cutNumber(b, 0, 3)
	}
	return hour*3600 + minute*60 + second, micros, b, hasHour && hasMinute && hour < 24 && minute < 60 && second < 60
}

func parseOffset(b []byte) (seconds int, ok bool) {
	if b[0] == ' ' {
		b = b[1:]
	}
	if view(b) == "Z" || view(b) == "UTC" {
		return 0, true
	}
	digits, negative := cutSign(b)
	hours, rest, ok := cutNumber(digits, 2, 2)
	minutes := 0
	if ok && len(rest) > 0 {
		if rest[0] == ':' {
			rest = rest[1:]
		}
		minutes, rest, ok = cutNumber(rest, 2, 2)
	}
	if seconds = hours*3600 + minutes*60; negative {
		seconds = -seconds
	}
	return seconds, ok && len(digits) < len(b) && len(rest) == 0 && hours <= 18 && minutes < 60
}
