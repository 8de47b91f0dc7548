package analyze

import (
	"cmp"
	"math/big"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

// intervalUnit is a unit's field of an interval type, and its length in months or microseconds.
type intervalUnit struct {
	field  types.Unit
	length int64
}

var intervalUnits = map[string]intervalUnit{
	"year": {types.Year, 12}, "month": {types.Month, 1},
	"week": {types.Day, 7 * 86400e6}, "day": {types.Day, 86400e6}, "hour": {types.Hour, 3600e6}, "minute": {types.Minute, 60e6},
	"second": {types.Second, 1e6}, "millisecond": {types.Second, 1e3}, "microsecond": {types.Second, 1},
}

// intervalType returns INTERVAL from [TO to], if there is such a type.
func intervalType(from, to string) (types.Type, bool) {
	first, last := intervalUnits[from].field, intervalUnits[cmp.Or(to, from)].field
	t := types.IntervalOf(first, last)
	return t, first.String() == from && (to == "" || last.String() == to && first < last && t.Kind == types.IntervalOf(last, last).Kind)
}

func (a *analyzer) interval(syntax *sql.Interval) *expr.Expr {
	parts := syntax.Parts
	if syntax.To != "" {
		if parts = splitFields(parts[0], syntax.To); parts == nil {
			return a.failf(syntax.Pos, "INVALID_INTERVAL_FORMAT", "'%s' is not an interval %s to %s.", syntax.Parts[0].Amount, syntax.Parts[0].Unit, syntax.To)
		}
	}
	first, last, total := types.Second, types.Year, new(big.Int)
	for _, part := range parts {
		unit := intervalUnits[part.Unit]
		amount, ok := intervalAmount(part)
		if !ok {
			return a.failf(syntax.Pos, "INVALID_INTERVAL_FORMAT", "'%s' is not a number of %ss.", part.Amount, part.Unit)
		}
		amount.Mul(amount, big.NewRat(unit.length, 1))
		total.Add(total, new(big.Int).Quo(amount.Num(), amount.Denom()))
		first, last = min(first, unit.field), max(last, unit.field)
	}
	t, n := types.IntervalOf(first, last), total.Int64()
	switch {
	case first <= types.Month && last > types.Month:
		return a.unsupported(syntax.Pos, "An interval of both months and days")
	case !total.IsInt64() || t.Kind == types.YearMonthInterval && n != int64(int32(n)):
		return a.failf(syntax.Pos, "INVALID_INTERVAL_FORMAT.ARITHMETIC_EXCEPTION", "The interval is too long.")
	}
	return expr.NewLiteral(t, types.Value{Int: n})
}

// intervalAmount reads a signed whole number or, for seconds, a decimal one.
func intervalAmount(part sql.IntervalPart) (*big.Rat, bool) {
	const longest = 40
	allowed := "+-0123456789"
	if part.Unit == "second" {
		allowed += "."
	}
	if len(part.Amount) > longest || strings.Trim(part.Amount, allowed) != "" {
		return nil, false
	}
	return new(big.Rat).SetString(part.Amount)
}

// splitFields turns '-1 02:03' DAY TO MINUTE into -1 day, -02 hour and -03 minute. It returns nil for a malformed text.
func splitFields(part sql.IntervalPart, to string) []sql.IntervalPart {
	t, ok := intervalType(part.Unit, to)
	if !ok {
		return nil
	}
	rest, sign := strings.TrimPrefix(part.Amount, "+"), ""
	if unsigned, negative := strings.CutPrefix(rest, "-"); negative {
		rest, sign = unsigned, "-"
	}
	separators := [...]string{types.Year: "-", types.Day: " ", types.Hour: ":", types.Minute: ":"}
	limits := [...]int64{types.Month: 12, types.Hour: 24, types.Minute: 60, types.Second: 60}
	var parts []sql.IntervalPart
	for field := t.From; field <= t.To; field++ {
		next := sql.IntervalPart{Amount: rest, Unit: field.String()}
		if field < t.To {
			next.Amount, rest, _ = strings.Cut(rest, separators[field])
		}
		amount, ok := intervalAmount(next)
		if !ok || amount.Sign() < 0 || field > t.From && amount.Cmp(big.NewRat(limits[field], 1)) >= 0 {
			return nil
		}
		next.Amount = sign + next.Amount
		parts = append(parts, next)
	}
	return parts
}
