package expr

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/aqebench/aqebench/engine/internal/calendar"
	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/types"
)

// unitLengths gives each unit in months or microseconds, and unitSeparators what is written before it.
var (
	unitLengths = [...]int64{
		types.Year: 12, types.Month: 1,
		types.Day: calendar.Day, types.Hour: calendar.Hour, types.Minute: calendar.Minute, types.Second: calendar.Second,
	}
	unitSeparators = [...]string{types.Month: "-", types.Hour: " ", types.Minute: ":", types.Second: ":"}
)

func intervalFunctions() []function {
	return []function{
		{signature: "make_ym_interval(years int = 0, months int = 0) months", doc: "A year-month interval.", fails: failsAlways,
			kernel: perRow(func(r *row) { r.setInteger(decimal.From64(12*r.int(0) + r.int(1))) })},
		{signature: "make_dt_interval(days int = 0, hours int = 0, minutes int = 0, seconds int|decimal|double = 0) duration",
			doc: "A day-time interval.", fails: failsAlways, resolve: secondsAt(3),
			kernel: perRow(func(r *row) {
				minutes := (r.int(0)*24+r.int(1))*60 + r.int(2)
				r.setInteger(decimal.Product64(minutes, calendar.Minute).Add(r.decimal(3)))
			})},
	}
}

// secondsAt casts an argument that counts seconds to a decimal whose unscaled value is microseconds.
func secondsAt(arg int) func(*resolver, *Expr) *Expr {
	return func(r *resolver, call *Expr) *Expr {
		call.Args[arg] = r.cast(call.Args[arg], types.DecimalOf(18, microsScale))
		return call
	}
}

// resolveTimeArithmetic handles an operator with a date, a time or an interval on either side.
func resolveTimeArithmetic(r *resolver, call *Expr) *Expr {
	a, b := call.Args[0], call.Args[1]
	if call.Name == "+" && (isDatetime(b.Type) || !isDatetime(a.Type) && !isInterval(a.Type)) || call.Name == "*" && isInterval(b.Type) {
		a, b = b, a
	}
	additive := call.Name == "+" || call.Name == "-"
	switch common, ok := CommonType(r.Env, a.Type, b.Type); {
	case ok && isInterval(common) && (additive || call.Name == "div"):
		if call.Type = common; !additive {
			call.Type = bigintType
		}
		r.castArgs(call, common)
		return call
	case isInterval(a.Type) && call.Name == "*":
		return r.call("multiply_interval", a, b)
	case isInterval(a.Type) && call.Name == "/":
		return r.call("divide_interval", a, b)
	case !additive:
	case isInterval(a.Type) && b.Type.Kind == types.String && call.Name == "+":
		return r.moveByInterval(b, a)
	case isInterval(b.Type) && (isDatetime(a.Type) || a.Type.Kind == types.String):
		if call.Name == "-" {
			b = r.call("negative", b)
		}
		return r.moveByInterval(a, b)
	case call.Name == "-" && (isDatetime(b.Type) || a.Type.Kind > types.Date && isDatetime(a.Type)):
		if common, ok = CommonType(Env{}, a.Type, b.Type); ok {
			return r.call("subtract_times", r.cast(a, common), r.cast(b, common))
		}
	case a.Type.Kind == types.Date && call.Name == "+":
		return r.call("date_add", a, b)
	case a.Type.Kind == types.Date && b.Type.Kind == types.String:
		return r.call("subtract_times", a, r.cast(b, dateType))
	case a.Type.Kind == types.Date:
		return r.call("date_sub", a, b)
	}
	return r.mismatch("BINARY_OP_DIFF_TYPES", call, "the operator does not take these types")
}

func (r *resolver) moveByInterval(start, interval *Expr) *Expr {
	switch months := interval.Type.Kind == types.YearMonthInterval; {
	case start.Type.Kind == types.String && months:
		return r.mismatch("BINARY_OP_DIFF_TYPES", &Expr{Name: "+", Args: []*Expr{start, interval}}, "cast the string to a date or timestamp")
	case start.Type.Kind == types.String:
		return r.cast(r.call("add_interval", start, interval), stringType)
	case start.Type.Kind == types.Date && months:
		return r.call("add_months", start, r.cast(r.cast(interval, monthsType), intType))
	case start.Type.Kind == types.Date && interval.Type.To == types.Day:
		return r.call("date_add", start, r.cast(interval, intType))
	}
	return r.call("add_interval", start, interval)
}

// moved returns a timestamp argument moved by months and days on the calendar, and then by elapsed time.
func (r *row) moved(arg int, months, days, micros int64) (int64, bool) {
	return moveTime(r.int(arg), r.env.zoneOf(r.typeOf(arg)), months, days, micros)
}

func moveTime(start int64, zone *time.Location, months, days, micros int64) (int64, bool) {
	date, clock := calendar.Split(calendar.Wall(start, zone))
	if months != 0 {
		date = calendar.AddMonths(date, months)
	}
	wall := decimal.Product64(date+days, calendar.Day).Add(decimal.From64(clock))
	instant := decimal.From64(calendar.InstantNear(int64(wall.Lo), start, zone)).Add(decimal.From64(micros))
	return int64(instant.Lo), wall.Is64() && instant.Is64()
}

func (r *row) setTime(micros int64, fits bool) {
	if r.setInt(micros); !fits {
		r.fail("DATETIME_OVERFLOW", "%s is out of range", r.describe())
	}
}

func addInterval(r *row) {
	if n := r.int(1); r.typeOf(1).Kind == types.YearMonthInterval {
		r.setTime(r.moved(0, n, 0, 0))
	} else {
		r.setTime(r.moved(0, 0, n/calendar.Day, n%calendar.Day))
	}
}

// scaleInterval multiplies or divides an interval by a number, rounding half up.
func scaleInterval(r *row) {
	var fits bool
	n := r.decimal(0)
	switch divide := r.call.Name == "divide_interval"; {
	case divide && r.dividesByZero():
		return
	case r.typeOf(1).IsFloating():
		f := float64(r.int(0)) * r.float(1)
		if divide {
			f = float64(r.int(0)) / r.float(1)
		}
		n, fits = decimal.From64(saturate(math.Round(f), 63)), math.Abs(f) < 1<<63
	case divide:
		n, fits = decimal.Quotient(n, r.decimal(1), r.scale(1), decimal.HalfUp)
	default:
		n, fits = decimal.Product(n, r.decimal(1), -r.scale(1))
	}
	if !fits {
		n = decimal.Int{Hi: 1}
	}
	r.setInteger(n)
}

func truncateInterval(n int64, t types.Type) int64 {
	if t.To == types.Second {
		return n
	}
	return n - n%unitLengths[t.To]
}

func appendInterval(dst []byte, n int64, t types.Type) []byte {
	dst = append(dst, "INTERVAL '"...)
	rest := uint64(n)
	if n < 0 {
		dst, rest = append(dst, '-'), -rest
	}
	for unit := t.From; unit <= t.To; unit++ {
		if unit > t.From {
			dst = append(dst, unitSeparators[unit]...)
		}
		width, length := 1, uint64(unitLengths[unit])
		if unit > types.Day {
			width = 2
		}
		dst, rest = calendar.AppendPadded(dst, int64(rest/length), width), rest%length
	}
	if t.To == types.Second {
		dst = calendar.AppendFraction(dst, int64(rest))
	}
	return append(append(dst, "' "...), intervalUnits(t)...)
}

func intervalUnits(t types.Type) string {
	return strings.ToUpper(strings.TrimPrefix(t.String(), "interval "))
}

// ParseInterval reads the fields of type t, as in "1 02:03", perhaps within INTERVAL '...' DAY TO MINUTE.
func ParseInterval(text string, t types.Type) (int64, bool) {
	negative := false
	if parts := strings.Split(strings.ToUpper(text), "'"); len(parts) == 3 {
		keyword := strings.Join(strings.Fields(parts[0]), "")
		if strings.TrimRight(keyword, "+-") != "INTERVAL" || strings.Join(strings.Fields(parts[2]), " ") != intervalUnits(t) {
			return 0, false
		}
		text, negative = parts[1], strings.HasSuffix(keyword, "-")
	}
	if rest, minus := strings.CutPrefix(text, "-"); minus {
		text, negative = rest, !negative
	}
	text = strings.TrimPrefix(text, "+")
	var total decimal.Int
	for unit := t.From; unit <= t.To; unit++ {
		field := text
		if unit < t.To {
			field, text, _ = strings.Cut(text, unitSeparators[unit+1])
		}
		if whole, fraction, found := strings.Cut(field, "."); found && unit == types.Second {
			micros, valid, _ := decimal.Parse("."+fraction, microsScale, decimal.Down)
			if field, total = whole, total.Add(micros); !valid {
				return 0, false
			}
		}
		count, err := strconv.ParseUint(field, 10, 63)
		if err != nil || unit > t.From && int64(count) >= unitLengths[unit-1]/unitLengths[unit] {
			return 0, false
		}
		total = total.Add(decimal.Product64(int64(count), unitLengths[unit]))
	}
	if negative {
		total = total.Neg()
	}
	return int64(total.Lo), decimal.From64(wrap(int64(total.Lo), t)) == total
}
