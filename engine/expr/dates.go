package expr

import (
	"slices"
	"strings"
	"time"

	"github.com/aqebench/aqebench/engine/internal/calendar"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func dateFunctions() []function {
	return []function{
		{signature: "year(day date) int", doc: "The year.", kernel: looped(func(out *vector.Vector, args []*step) {
			for i, date := range args[0].Slots {
				out.Slots[i] = calendar.Year(date)
			}
		})},
		{signature: "quarter(day date) int", doc: "The quarter, from 1.", kernel: ofSlot(func(date int64) int64 { return (monthOf(date) + 2) / 3 })},
		{signature: "month(day date) int", doc: "The month, from 1.", kernel: ofSlot(monthOf)},
		{signature: "dayofmonth|day(day date) int", doc: "The day of the month.", kernel: ofSlot(func(date int64) int64 {
			_, _, day := calendar.Civil(date)
			return day
		})},
		{signature: "dayofyear(day date) int", doc: "The day of the year, from 1.", kernel: ofSlot(calendar.DayOfYear)},
		{signature: "dayofweek(day date) int", doc: "1 for Sunday to 7 for Saturday.", kernel: ofSlot(func(date int64) int64 { return calendar.Weekday(date+1) + 1 })},
		{signature: "weekday(day date) int", doc: "0 for Monday to 6 for Sunday.", kernel: ofSlot(calendar.Weekday)},
		{signature: "weekofyear(day date) int", doc: "The ISO week.", kernel: ofSlot(func(date int64) int64 {
			_, week := calendar.ISOWeek(date)
			return week
		})},
		{signature: "dayname(day date) string", doc: "Mon, Tue and so on.",
			kernel: perRow(func(r *row) { r.setString(time.Weekday(calendar.Weekday(r.int(0) + 1)).String()[:3]) })},
		{signature: "monthname(day date) string", doc: "Jan, Feb and so on.",
			kernel: perRow(func(r *row) { r.setString(time.Month(monthOf(r.int(0))).String()[:3]) })},
		{signature: "extract|date_part|datepart(field const string, source any) any", resolve: resolveExtract,
			doc: "A field of a date, time or interval, also written EXTRACT(field FROM source)."},
		{signature: "date_add|dateadd(start date, days int) date", doc: "The date so many days later.", resolve: refuseNarrowing(1), kernel: moveDays(simd.Add)},
		{signature: "date_sub(start date, days int) date", doc: "The date so many days earlier.", resolve: refuseNarrowing(1), kernel: moveDays(simd.Subtract)},
		{signature: "datediff|date_diff(end date, start date) int", doc: "The days from start to end.", kernel: moveDays(simd.Subtract)},
		{signature: "add_months(start date, months int) date", doc: "The date so many months later, or the last day of that month if it is shorter.",
			kernel: perRow(func(r *row) { r.setInt(wrap(calendar.AddMonths(r.int(0), r.int(1)), dateType)) })},
		{signature: "last_day(day date) date", doc: "The last day of the month.", kernel: ofSlot(func(date int64) int64 {
			year, month, _ := calendar.Civil(date)
			return calendar.Date(year, month+1, 0)
		})},
		{signature: "next_day(start date, weekday string) date", doc: "The first later date on a weekday such as 'TU', 'TUE' or 'TUESDAY'.",
			nulls: nullAtTimes, fails: failsInANSI, kernel: perRow(nextDay)},
		{signature: "trunc(day date, unit string) date", doc: "The first day of the year, quarter, month or week.", nulls: nullAtTimes,
			kernel: compiled(1, truncationUnit, func(r *row, unit timeUnit) {
				if unit.months > 0 || unit.days > 1 {
					r.setInt(truncateDate(r.int(0), unit))
				} else {
					r.setNull()
				}
			})},
		{signature: "make_date(year int, month int, day int) date", doc: "A date from its fields.", fails: failsInANSI, kernel: perRow(func(r *row) {
			if date, ok := calendar.ValidDate(r.int(0), r.int(1), r.int(2)); ok {
				r.setInt(date)
			} else {
				r.invalid("DATETIME_FIELD_OUT_OF_BOUNDS", "%s is not a date", r.describe())
			}
		})},
		{signature: "unix_date(day date) int", doc: "The days since 1970-01-01.", kernel: relabelKernel},
		{signature: "date_from_unix_date(days int) date", doc: "The date so many days after 1970-01-01.", kernel: relabelKernel},
		{signature: "current_date|curdate() date", doc: "The date on which the query started.",
			resolve: func(r *resolver, _ *Expr) *Expr { return r.cast(r.now(), dateType) }},
	}
}

func (r *resolver) now() *Expr { return NewLiteral(timestampType, types.Value{Int: r.Now.UnixMicro()}) }

func monthOf(date int64) int64 {
	_, month, _ := calendar.Civil(date)
	return month
}

// refuseNarrowing is for an int parameter to which Spark does not narrow a wider number by itself.
func refuseNarrowing(arg int) func(*resolver, *Expr) *Expr {
	return func(r *resolver, call *Expr) *Expr {
		if t := r.given[arg].Type; t.IsNumeric() && t.Kind > types.Int {
			return r.mismatch("UNEXPECTED_INPUT_TYPE", &Expr{Name: call.Name, Args: r.given}, "argument %d must be an int; add a cast", arg+1)
		}
		return call
	}
}

func moveDays(loop func(dst, a, b []int64) int) kernelMaker {
	return looped(func(out *vector.Vector, args []*step) {
		if loop(out.Slots, args[0].Slots, args[1].Slots) > 31 {
			for i, n := range out.Slots {
				out.Slots[i] = int64(int32(n))
			}
		}
	})
}

func nextDay(r *row) {
	name := r.string(1)
	for day := range int64(7) {
		full := time.Weekday((day + 1) % 7).String()
		if (len(name) == 2 || len(name) == 3 || len(name) == len(full)) && strings.EqualFold(name, full[:len(name)]) {
			r.setInt(r.int(0) + 1 + calendar.FloorMod(day-calendar.Weekday(r.int(0))-1, 7))
			return
		}
	}
	r.invalid("ILLEGAL_DAY_OF_WEEK", "'%s' is not a day of the week", name)
}

// truncationUnit returns the zero unit for a name that it does not know.
func truncationUnit(text string) (timeUnit, error) {
	name := strings.ToLower(text)
	switch name {
	case "yyyy", "yy":
		name = "year"
	case "mm", "mon":
		name = "month"
	case "dd":
		name = "day"
	}
	return timeUnits[name], nil
}

// truncateDate takes a unit of months, or a week.
func truncateDate(date int64, unit timeUnit) int64 {
	switch year, month, day := calendar.Civil(date); unit.months {
	case 0:
		return date - calendar.Weekday(date)
	case 1:
		return date - day + 1
	default:
		return calendar.Date(year, month-(month-1)%unit.months, 1)
	}
}

// extractFields gives the function for each field of EXTRACT, and then the field's spellings.
var extractFields = [][]string{
	{"year", "year", "y", "years", "yr", "yrs"},
	{"month", "month", "mon", "mons", "months"},
	{"dayofmonth", "day", "d", "days"},
	{"hour", "hour", "h", "hours", "hr", "hrs"},
	{"minute", "minute", "m", "min", "mins", "minutes"},
	{"extract_seconds", "second", "s", "sec", "seconds", "secs"},
	{"year_of_week", "yearofweek"},
	{"quarter", "quarter", "qtr"},
	{"weekofyear", "week", "w", "weeks"},
	{"dayofweek", "dayofweek", "dow"},
	{"weekday", "dayofweek_iso", "dow_iso"},
	{"dayofyear", "doy"},
}

func resolveExtract(r *resolver, call *Expr) *Expr {
	field, source := call.Args[0].Value, call.Args[1]
	at := slices.IndexFunc(extractFields, func(names []string) bool { return slices.Contains(names[1:], strings.ToLower(field.Str)) })
	unit := types.Unit(at) // the first fields stand in the order of the units
	switch {
	case field.Null:
		return NewNull(doubleType)
	case at < 0 || isInterval(source.Type) && (unit < source.Type.From || unit > source.Type.To):
		return r.refuse("INVALID_EXTRACT_FIELD", "%v has no field '%s'", source.Type, field.Str)
	case isInterval(source.Type):
		return r.extractFromInterval(unit, source)
	case extractFields[at][0] == "weekday":
		return r.call("+", r.call("weekday", source), newInt(1))
	}
	return r.call(extractFields[at][0], source)
}

func (r *resolver) extractFromInterval(unit types.Unit, source *Expr) *Expr {
	count := r.cast(source, types.IntervalOf(unit, unit))
	switch unit {
	case types.Year, types.Day:
		return r.cast(count, intType)
	case types.Second:
		return r.cast(r.call("%", r.cast(count, types.DecimalOf(19, microsScale)), newInt(60)), types.DecimalOf(8, microsScale))
	}
	return r.cast(r.call("%", r.cast(count, bigintType), newBigint(unitLengths[unit-1]/unitLengths[unit])), types.Of(types.TinyInt))
}
