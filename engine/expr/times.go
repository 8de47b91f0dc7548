package expr

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/aqebench/aqebench/engine/internal/calendar"
	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/types"
)

func timeFunctions() []function {
	return slices.Concat(clockFunctions(), timeMakingFunctions(), epochFunctions(), zoneFunctions())
}

func clockFunctions() []function {
	field := func(name string, unit, cycle int64) function {
		return function{signature: name + "(time timestamp|timestamp_ntz) int", doc: "The " + name + ".", kernel: func(p *program, call *Expr) kernel {
			zone := p.zoneOf(call.Args[0].Type)
			return ofSlot(func(t int64) int64 { return calendar.FloorMod(calendar.Wall(t, zone), cycle) / unit })(p, call)
		}}
	}
	return []function{
		{signature: "current_timestamp|now() timestamp", doc: "When the query started.", resolve: func(r *resolver, _ *Expr) *Expr { return r.now() }},
		{signature: "localtimestamp() timestamp_ntz", doc: "What the session's clock showed when the query started.",
			resolve: func(r *resolver, e *Expr) *Expr { return r.cast(r.now(), e.Type) }},
		field("hour", calendar.Hour, calendar.Day),
		field("minute", calendar.Minute, calendar.Hour),
		field("second", calendar.Second, calendar.Minute),
		{signature: "date_trunc(unit string, time timestamp) timestamp", nulls: nullAtTimes, kernel: compiled(0, truncationUnit, truncateTime),
			doc: "The start of the year, quarter, month, week, day, hour, minute, second or millisecond."},
		{signature: "timestampadd(unit const string, count bigint, time timestamp|timestamp_ntz) time", fails: failsAlways, resolve: resolveTimeUnit,
			doc: "The time so many units later. The unit is a bare word, from YEAR to MICROSECOND.", kernel: withTimeUnit(addUnits)},
		{signature: "timestampdiff(unit const string, start timestamp, end timestamp) bigint", resolve: resolveTimeUnit,
			doc: "The whole units from start to end, on the session's clock.", kernel: withTimeUnit(countUnits)},
		{signature: "months_between(end timestamp, start timestamp, rounded boolean = true) double", kernel: perRow(monthsBetween),
			doc: "The months from start to end, with days as 31sts, to 8 places if rounded."},
	}
}

func timeMakingFunctions() []function {
	const fields = "(year int, month int, day int, hour int, minute int, second int|decimal|double"
	var all []function
	for _, form := range [][2]string{
		{"make_timestamp|make_timestamp_ltz", fields + ", [zone string]) timestamp"},
		{"make_timestamp_ntz", fields + ") timestamp_ntz"},
	} {
		names := signatureNames(form[0])
		all = append(all,
			function{signature: form[0] + form[1], doc: "A time from its fields.", fails: failsInANSI, resolve: secondsAt(5), kernel: perRow(makeTimestamp)},
			function{signature: "try_" + strings.Join(names, "|try_") + form[1], doc: "The same, or NULL if there is no such time.", resolve: tryOf(names[0])})
	}
	return append(all,
		function{signature: "make_timestamp|make_timestamp_ltz(day date) timestamp", doc: "The start of a day.", resolve: alias("timestamp")})
}

func epochFunctions() []function {
	since := func(name string, unit int64) function {
		return function{signature: "unix_" + name + "(time timestamp) bigint", doc: "The whole " + name + " since 1970 began in UTC.",
			kernel: ofSlot(func(t int64) int64 { return calendar.FloorDiv(t, unit) })}
	}
	after := func(name, class string, places int) function {
		return function{signature: "timestamp_" + name + "(count " + class + ") timestamp", doc: "The time so many " + name + " after 1970 began in UTC.",
			nulls: nullAtTimes, fails: failsAlways, kernel: perRow(func(r *row) { fromEpoch(r, places) })}
	}
	return []function{
		since("seconds", calendar.Second), since("millis", calendar.Millisecond), since("micros", 1),
		after("seconds", numericClass, microsScale), after("millis", integralClass, 3), after("micros", integralClass, 0),
	}
}

func zoneFunctions() []function {
	return []function{
		{signature: "current_timezone() string", doc: "The session's time zone.", resolve: func(r *resolver, _ *Expr) *Expr { return newString(r.Zone.String()) }},
		{signature: "from_utc_timestamp(time timestamp, zone string) timestamp", doc: "time moved by the zone's offset.", fails: failsAlways,
			kernel: compiled(1, loadZone, func(r *row, zone *time.Location) { r.setInt(calendar.Wall(r.int(0), zone)) })},
		{signature: "to_utc_timestamp(time timestamp, zone string) timestamp", doc: "time moved back by the zone's offset.", fails: failsAlways,
			kernel: compiled(1, loadZone, func(r *row, zone *time.Location) { r.setInt(calendar.Instant(r.int(0), zone)) })},
		{signature: "convert_timezone(to string, time timestamp_ntz) timestamp_ntz", doc: "What a zone's clock shows when the session's shows time.",
			resolve: func(r *resolver, e *Expr) *Expr {
				return r.call(e.Name, newString(r.Zone.String()), e.Args[0], e.Args[1])
			}},
		{signature: "convert_timezone(from string, to string, time timestamp_ntz) timestamp_ntz", doc: "What the clock of to shows when that of from shows time.",
			fails: failsAlways, kernel: perRow(func(r *row) {
				if from, to := r.zone(0), r.zone(1); r.err == nil {
					r.setInt(calendar.Wall(calendar.Instant(r.int(2), from), to))
				}
			})},
	}
}

func loadZone(name string) (*time.Location, error) {
	if zone, ok := calendar.LoadZone(name); ok {
		return zone, nil
	}
	return time.UTC, types.Errorf("INVALID_TIMEZONE", "'%s' is neither a region, such as Europe/Paris, nor an offset, such as +01:00", name)
}

// zone reads an argument that names a time zone.
func (r *row) zone(arg int) *time.Location {
	zone, err := loadZone(r.string(arg))
	if err != nil && r.call.Mode == Try {
		r.setNull()
	} else if err != nil {
		r.err = err
	}
	return zone
}

// timeUnit is a number of months, or else of days, or else of microseconds.
type timeUnit struct{ months, days, micros int64 }

var timeUnits = map[string]timeUnit{
	"year": {months: 12}, "quarter": {months: 3}, "month": {months: 1}, "week": {days: 7}, "day": {days: 1},
	"hour": {micros: calendar.Hour}, "minute": {micros: calendar.Minute}, "second": {micros: calendar.Second},
	"millisecond": {micros: calendar.Millisecond}, "microsecond": {micros: 1},
}

func truncateTime(r *row, unit timeUnit) {
	wall, zone := r.wall(1), r.env.Zone
	switch {
	case unit == timeUnit{}:
		r.setNull()
	case unit.micros > 0:
		r.setInt(calendar.InstantNear(wall-calendar.FloorMod(wall, unit.micros), r.int(1), zone))
	case unit.days == 1:
		r.setInt(calendar.InstantNear(wall-calendar.FloorMod(wall, calendar.Day), r.int(1), zone))
	default:
		r.setWall(truncateDate(calendar.FloorDiv(wall, calendar.Day), unit) * calendar.Day)
	}
}

func timeUnitOf(call *Expr) timeUnit {
	name := strings.ToLower(call.Args[0].Value.Str)
	if name == "dayofyear" && call.Name == "timestampadd" {
		name = "day"
	}
	return timeUnits[name]
}

func resolveTimeUnit(r *resolver, call *Expr) *Expr {
	if timeUnitOf(call) == (timeUnit{}) {
		return r.refuse("INVALID_PARAMETER_VALUE.DATETIME_UNIT", "%s has no unit %v", call.Name, call.Args[0])
	}
	return call
}

func withTimeUnit(compute func(r *row, unit timeUnit)) kernelMaker {
	return prepared(func(call *Expr) func(*row) {
		unit := timeUnitOf(call)
		return func(r *row) { compute(r, unit) }
	})
}

func addUnits(r *row, unit timeUnit) {
	const moreMonthsThanFit = 1 << 24
	count := r.int(1)
	micros := decimal.Product64(count, unit.micros+unit.days*calendar.Day)
	if !micros.Is64() || unit.months > 0 && (count > moreMonthsThanFit || count < -moreMonthsThanFit) {
		r.setTime(0, false)
		return
	}
	r.setTime(r.moved(2, count*unit.months, count*unit.days, count*unit.micros))
}

func countUnits(r *row, unit timeUnit) {
	start, end := r.wall(1), r.wall(2)
	if unit.months == 0 {
		r.setInt((end - start) / (unit.micros + unit.days*calendar.Day))
		return
	}
	position := func(wall int64) (months, rest int64) {
		date, clock := calendar.Split(wall)
		year, month, day := calendar.Civil(date)
		return 12*year + month, day*calendar.Day + clock
	}
	startMonth, startRest := position(start)
	endMonth, endRest := position(end)
	months := endMonth - startMonth
	if months > 0 && endRest < startRest {
		months--
	} else if months < 0 && endRest > startRest {
		months++
	}
	r.setInt(months / unit.months)
}

func monthsBetween(r *row) {
	const secondsPerDay = calendar.Day / calendar.Second
	var months, days, seconds [2]int64
	bothLast := true
	for arg := range 2 {
		date := calendar.FloorDiv(r.wall(arg), calendar.Day)
		year, month, day := calendar.Civil(date)
		months[arg], days[arg], bothLast = 12*year+month, day, bothLast && date == calendar.Date(year, month+1, 0)
		seconds[arg] = day*secondsPerDay + (r.int(arg)-calendar.Instant(date*calendar.Day, r.env.Zone))/calendar.Second
	}
	between := float64(months[0] - months[1])
	if days[0] != days[1] && !bothLast {
		if between += float64(seconds[0]-seconds[1]) / float64(31*secondsPerDay); r.bool(2) {
			between = math.Floor(between*1e8+0.5) / 1e8
		}
	}
	r.setFloat(between)
}

func makeTimestamp(r *row) {
	date, ok := calendar.ValidDate(r.int(0), r.int(1), r.int(2))
	hour, minute, micros, zone := r.int(3), r.int(4), r.int(5), r.env.zoneOf(r.out.Type)
	if r.has(6) {
		zone = r.zone(6)
	}
	switch wall := decimal.Product64(date, calendar.Day).Add(decimal.From64(hour*calendar.Hour + minute*calendar.Minute + micros)); {
	case micros > calendar.Minute && micros < calendar.Minute+calendar.Second:
		r.invalid("INVALID_FRACTION_OF_SECOND", "in %s, second 60 has a fraction", r.describe())
	case !ok || uint64(hour) > 23 || uint64(minute) > 59 || uint64(micros) > uint64(calendar.Minute) || !wall.Is64():
		r.invalid("DATETIME_FIELD_OUT_OF_BOUNDS", "%s is not a time", r.describe())
	default:
		r.setInt(calendar.Instant(int64(wall.Lo), zone))
	}
}

// fromEpoch makes a timestamp of a count whose point must move by so many places to give microseconds.
func fromEpoch(r *row, places int) {
	if !r.typeOf(0).IsFloating() {
		micros, fits := decimal.Shift(r.decimal(0), places-r.scale(0), decimal.Floor)
		if above, _ := decimal.Shift(r.decimal(0), places-r.scale(0), decimal.Ceiling); above != micros {
			r.fail("DATETIME_OVERFLOW", "%s has a part of a microsecond", r.describe())
		}
		r.setTime(int64(micros.Lo), fits && micros.Is64())
	} else if seconds := r.float(0); isFinite(seconds) {
		r.setInt(saturate(seconds*float64(calendar.Second), 63))
	} else {
		r.setNull()
	}
}
