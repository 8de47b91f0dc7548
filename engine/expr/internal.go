package expr

import (
	"github.com/aqebench/aqebench/engine/internal/calendar"
	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func internalFunctions() []function {
	return []function{
		// The slots of a decimal of at most 18 digits.
		{signature: "unscaled_value(x decimal) bigint", kernel: relabelKernel, resolve: func(r *resolver, e *Expr) *Expr {
			if e.Args[0].Type.IsWide() {
				return r.mismatch("UNEXPECTED_INPUT_TYPE", e, "the decimal must have at most 18 digits")
			}
			return e
		}},
		{signature: "make_decimal(unscaled bigint, precision const int, scale const int) decimal", nulls: nullAtTimes, fails: failsInANSI,
			resolve: resolveMakeDecimal, kernel: func(p *program, call *Expr) kernel {
				return optimistic(p, call, rescaleLoop(0), func(r *row) { r.setDecimal(r.decimal(0), true) })
			}},
		// Makes keys that are equal also the same bit for bit.
		{signature: "normalize_float(x double|float) x", kernel: looped(func(out *vector.Vector, args []*step) {
			for i, slot := range args[0].Slots {
				out.Slots[i] = vector.NormalDouble(slot)
			}
		})},
		{signature: inRange + "(x bigint, low const bigint, high const bigint) boolean", test: func(p *program, call *Expr) *test {
			return rangeTest(p.operand(call.Args[0]), call.Args[1].Value.Int, call.Args[2].Value.Int)
		}},
		{signature: "add_interval(start timestamp|timestamp_ntz, amount duration|months) start", fails: failsAlways, kernel: perRow(addInterval)},
		{signature: "subtract_times(end date, start date) duration", fails: failsAlways,
			resolve: typed(types.IntervalOf(types.Day, types.Day)),
			kernel:  perRow(func(r *row) { r.setInteger(decimal.Product64(r.int(0)-r.int(1), calendar.Day)) })},
		{signature: "subtract_times(end timestamp|timestamp_ntz, start timestamp|timestamp_ntz) duration", fails: failsAlways,
			kernel: perRow(func(r *row) { r.setInteger(decimal.From64(r.wall(0)).Add(decimal.From64(r.wall(1)).Neg())) })},
		{signature: "multiply_interval(x months, by numeric) months", fails: failsAlways, kernel: perRow(scaleInterval)},
		{signature: "multiply_interval(x duration, by numeric) duration", fails: failsAlways, kernel: perRow(scaleInterval)},
		{signature: "divide_interval(x months, by numeric) months", fails: failsAlways, kernel: perRow(scaleInterval)},
		{signature: "divide_interval(x duration, by numeric) duration", fails: failsAlways, kernel: perRow(scaleInterval)},
		{signature: "extract_seconds(time timestamp|timestamp_ntz) decimal", resolve: typed(types.DecimalOf(8, microsScale)),
			kernel: perRow(func(r *row) { r.setInt(calendar.FloorMod(r.wall(0), calendar.Minute)) })},
		{signature: parseTime + "(text string, pattern string) timestamp", nulls: nullAtTimes, fails: failsInANSI,
			resolve: checkPattern(readingPattern), kernel: compiled(1, readingPattern, readTime)},
		{signature: "decode_text(data binary, charset string) string", fails: failsAlways, kernel: compiled(1, charsetOf, decodeText)},
		{signature: "keep_marked(a array, marks array) a", kernel: keeping(keepMarked)},
		{signature: "sort_beside(a array, keyOrDescending any...) a", kernel: rearranging(sortBeside)},
		// The slot of a date or time. A caller that sets the call's type gets the reverse.
		{signature: "count_of(x date|timestamp|timestamp_ntz|bigint) bigint", kernel: relabelKernel},
		{signature: "year_of_week(day date) int", kernel: perRow(func(r *row) {
			year, _ := calendar.ISOWeek(r.int(0))
			r.setInt(year)
		})},
	}
}

// typed returns the rule of a function whose result has a type that a signature cannot spell.
func typed(t types.Type) func(*resolver, *Expr) *Expr {
	return func(_ *resolver, call *Expr) *Expr {
		call.Type = t
		return call
	}
}

func resolveMakeDecimal(r *resolver, call *Expr) *Expr {
	precision, scale := call.Args[1].Value.Int, call.Args[2].Value.Int
	if precision < 1 || precision > types.MaxPrecision || scale < 0 || scale > precision {
		return r.mismatch("VALUE_OUT_OF_RANGE", call, "there is no decimal(%d,%d)", precision, scale)
	}
	call.Type = types.DecimalOf(int(precision), int(scale))
	return call
}
