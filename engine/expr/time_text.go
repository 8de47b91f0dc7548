package expr

import (
	"errors"

	"github.com/aqebench/aqebench/engine/internal/calendar"
	"github.com/aqebench/aqebench/engine/types"
)

// parseTime is the internal function behind the to_ forms that have a pattern. Its type is the call's.
const parseTime = "parse_time"

func timeTextFunctions() []function {
	const anyTime, usual = "string|date|timestamp|timestamp_ntz", "pattern string = 'yyyy-MM-dd HH:mm:ss'"
	return []function{
		{signature: "date_format(time timestamp, pattern string) string", doc: "time written by a [pattern](#datetime-patterns).", fails: failsAlways,
			resolve: checkPattern(writingPattern), kernel: compiled(1, writingPattern, func(r *row, pattern *calendar.Pattern) {
				r.setAppended(pattern.Append(r.text(), r.int(0), r.env.Zone))
			})},
		{signature: "from_unixtime(seconds bigint, " + usual + ") string", doc: "The time so many seconds after 1970 began in UTC, as text.", fails: failsAlways,
			nulls: nullAtTimes, resolve: checkPattern(writingPattern), kernel: compiled(1, writingPattern, func(r *row, pattern *calendar.Pattern) {
				r.setAppended(pattern.Append(r.text(), r.int(0)*calendar.Second, r.env.Zone))
			})},
		{signature: "to_date(x " + anyTime + ", [pattern string]) date", doc: "A date read by a pattern or, without one, as a cast does.", resolve: resolveToTime},
		{signature: "try_to_date(x " + anyTime + ", [pattern string]) date", doc: "The same, or NULL for text that does not fit.", resolve: trying(resolveToTime)},
		{signature: "to_timestamp|to_timestamp_ltz(x " + anyTime + "|numeric, [pattern string]) timestamp",
			doc: "A time read by a pattern or, without one, as a cast does.", resolve: resolveToTime},
		{signature: "try_to_timestamp(x " + anyTime + "|numeric, [pattern string]) timestamp", doc: "The same, or NULL for text that does not fit.", resolve: trying(resolveToTime)},
		{signature: "to_timestamp_ntz(x " + anyTime + ", [pattern string]) timestamp_ntz", doc: "to_timestamp, for a time without a zone.", resolve: resolveToTime},
		{signature: "unix_timestamp() bigint", doc: "The seconds from the start of 1970 in UTC to that of the query.",
			resolve: func(r *resolver, _ *Expr) *Expr { return newBigint(r.Now.Unix()) }},
		{signature: "unix_timestamp|to_unix_timestamp(x " + anyTime + ", " + usual + ") bigint", doc: "The seconds from the start of 1970 in UTC to x.",
			resolve: func(r *resolver, e *Expr) *Expr {
				if e.Type = timestampType; e.Args[0].Type.Kind == types.TimestampNTZ {
					e.Type = e.Args[0].Type
				}
				return r.call("div", r.call("count_of", resolveToTime(r, e)), newBigint(calendar.Second))
			}},
	}
}

// trying returns a rule whose calls give NULL where they would fail.
func trying(resolve func(*resolver, *Expr) *Expr) func(*resolver, *Expr) *Expr {
	return func(r *resolver, call *Expr) *Expr {
		r.Mode = Try
		return resolve(r, call)
	}
}

func resolveToTime(r *resolver, call *Expr) *Expr {
	x := call.Args[0]
	if len(call.Args) == 1 || isDatetime(x.Type) {
		return r.cast(x, call.Type)
	}
	parsed := r.call(parseTime, call.Args...)
	if call.Type.Kind == types.TimestampNTZ {
		parsed.Type = call.Type
	}
	return r.cast(parsed, call.Type)
}

// checkPattern refuses a bad constant pattern before any row is read.
func checkPattern[T any](compile func(string) (T, error)) func(*resolver, *Expr) *Expr {
	return func(r *resolver, call *Expr) *Expr {
		if isValue(call.Args[1]) {
			_, r.err = compile(call.Args[1].Value.Str)
		}
		return call
	}
}

func writingPattern(text string) (*calendar.Pattern, error) { return timePattern(text, false) }
func readingPattern(text string) (*calendar.Pattern, error) { return timePattern(text, true) }

func timePattern(text string, reading bool) (*calendar.Pattern, error) {
	pattern, err := calendar.NewPattern(text, reading)
	condition := "INVALID_DATETIME_PATTERN"
	switch {
	case err == nil:
		return pattern, nil
	case errors.Is(err, calendar.ErrOldPattern):
		condition = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION"
	case errors.Is(err, calendar.ErrWeekPattern):
		condition = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN"
	case errors.Is(err, calendar.ErrUnsupported):
		condition = "UNSUPPORTED_FEATURE"
	}
	return nil, types.Errorf(condition, "in the datetime pattern '%s', %v", text, err)
}

func readTime(r *row, pattern *calendar.Pattern) {
	parsed, ok := pattern.Parse(r.string(0))
	if !ok {
		r.invalid("CANNOT_PARSE_TIMESTAMP", "'%s' is not a time of the pattern '%s'", r.string(0), r.string(1))
		return
	}
	micros, _ := r.env.timestampOf(parsed, r.out.Type) // a pattern always gives a date
	r.setInt(micros)
}
