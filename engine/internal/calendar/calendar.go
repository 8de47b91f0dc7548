// Package calendar does Spark's arithmetic on dates (days since 1970) and times (microseconds since 1970)
// in the proleptic Gregorian calendar, and reads and writes them as text.
//
// A "wall" time is a count that is read as a clock shows it, with no zone. An "instant" is a count in UTC.
package calendar

import "time"

// Lengths of time in microseconds.
const (
	Millisecond int64 = 1000
	Second            = 1000 * Millisecond
	Minute            = 60 * Second
	Hour              = 60 * Minute
	Day               = 24 * Hour
)

const (
	daysPerEra = 146097 // 400 years
	// shiftEras moves every 32-bit date past year 0, so that the divisions are unsigned.
	shiftEras = 14700
	shiftDays = 719468 + shiftEras*daysPerEra
)

// Civil returns the year, month and day of a date. It counts years from March, which puts the leap day last.
func Civil(date int64) (year, month, day int64) {
	quarterDays := 4*uint64(date+shiftDays) + 3
	century, inCentury := quarterDays/daysPerEra, quarterDays%daysPerEra|3
	monthAndDay := 2141*(inCentury%1461/4) + 197913
	year, month, day = int64(100*century+inCentury/1461)-400*shiftEras, int64(monthAndDay>>16), int64(monthAndDay&0xffff/2141+1)
	if month > 12 {
		year, month = year+1, month-12
	}
	return year, month, day
}

// Date returns the date of a year, month and day. Months and days out of range carry over.
func Date(year, month, day int64) int64 {
	months := year*12 + month - 3
	year, month = FloorDiv(months, 12), FloorMod(months, 12)
	era, inEra := FloorDiv(year, 400), FloorMod(year, 400)
	return era*daysPerEra + inEra*365 + inEra/4 - inEra/100 + (153*month+2)/5 + day - 1 - 719468
}

// ValidDate is Date for a day that exists and fits a date's 32 bits.
func ValidDate(year, month, day int64) (int64, bool) {
	date := Date(year, month, day)
	return date, month >= 1 && month <= 12 && day >= 1 && date < Date(year, month+1, 1) && date == int64(int32(date))
}

// AddMonths moves a date by whole months, to the month's last day if it is too short.
func AddMonths(date, months int64) int64 {
	year, month, day := Civil(date)
	return min(Date(year, month+months, day), Date(year, month+months+1, 0))
}

// Weekday returns 0 for Monday to 6 for Sunday.
func Weekday(date int64) int64 { return FloorMod(date+3, 7) }

// DayOfYear counts from 1.
func DayOfYear(date int64) int64 {
	year, _, _ := Civil(date)
	return date - Date(year, 1, 0)
}

// ISOWeek returns the year and number of a date's week, which belongs to the year of its Thursday.
func ISOWeek(date int64) (year, week int64) {
	thursday := date - Weekday(date) + 3
	year, _, _ = Civil(thursday)
	return year, (DayOfYear(thursday) + 6) / 7
}

// Split returns the date and time of day of a wall time.
func Split(wall int64) (date, timeOfDay int64) { return FloorDiv(wall, Day), FloorMod(wall, Day) }

// Offset returns how far the clocks of a zone are ahead of UTC at an instant.
func Offset(instant int64, zone *time.Location) int64 {
	if zone == time.UTC || zone == nil {
		return 0
	}
	_, seconds := time.UnixMicro(instant).In(zone).Zone()
	return int64(seconds) * Second
}

// Wall returns what the clocks of a zone show at an instant.
func Wall(instant int64, zone *time.Location) int64 { return instant + Offset(instant, zone) }

// Instant returns when the clocks of a zone show a wall time. As in Java, a time that a change of
// the clocks skips or repeats takes the offset from before the change.
func Instant(wall int64, zone *time.Location) int64 {
	before, after := Offset(wall-Day, zone), Offset(wall+Day, zone)
	if before != after && Offset(wall-before, zone) != before && Offset(wall-after, zone) == after {
		return wall - after
	}
	return wall - before
}

// InstantNear is Instant, except that a repeated time keeps the offset of the instant near.
func InstantNear(wall, near int64, zone *time.Location) int64 {
	if offset := Offset(near, zone); Offset(wall-offset, zone) == offset {
		return wall - offset
	}
	return Instant(wall, zone)
}

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(x, by int64) int64 { return x/by + x%by>>63 }

// FloorMod returns the remainder of FloorDiv, which is never negative.
func FloorMod(x, by int64) int64 { return x%by + x%by>>63&by }

// Year is Civil's first result, in a form small enough to inline.
func Year(date int64) int64 {
	quarterDays := 4*uint64(date+shiftDays) + 3
	// January starts 306 days after March, and 306 + 206 is 2^9.
	inCentury := quarterDays%daysPerEra | 3
	return int64(100*(quarterDays/daysPerEra)+inCentury/1461+(inCentury%1461/4+206)>>9) - 400*shiftEras
}
