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
	if syntax.To != "" {
		return a.intervalOfFields(syntax.Pos, syntax.Parts[0], syntax.To)
	}
	first, last, total := types.Second, types.Year, new(big.Int)
	for _, part := range syntax.Parts {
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

// intervalOfFields reads the likes of '-1 02:03' DAY TO MINUTE.
func (a *analyzer) intervalOfFields(pos sql.Pos, part sql.IntervalPart, to string) *expr.Expr {
	if t, ok := intervalType(part.Unit, to); ok {
		if n, ok := expr.ParseInterval(part.Amount, t); ok {
			return expr.NewLiteral(t, types.Value{Int: n})
		}
	}
	return a.failf(pos, "INVALID_INTERVAL_FORMAT", "'%s' is not an interval %s to %s.", part.Amount, part.Unit, to)
}
