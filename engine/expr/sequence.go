package expr

import (
	"math"
	"slices"

	"github.com/aqebench/aqebench/engine/internal/calendar"
	"github.com/aqebench/aqebench/engine/types"
)

func resolveSequence(r *resolver, call *Expr) *Expr {
	bounds := call.Args
	if len(bounds) == 3 && isInterval(bounds[2].Type) {
		bounds = bounds[:2]
	}
	t := r.common(call, Types(bounds))
	if stepped := len(call.Args) == 3; !t.IsIntegral() && !isDatetime(t) || stepped && isDatetime(t) != (len(bounds) == 2) {
		return r.mismatch("SEQUENCE_WRONG_INPUT_TYPES", call, "it takes integers, or dates or times with an interval for a step")
	}
	for i, bound := range bounds {
		bounds[i] = r.cast(bound, t)
	}
	call.Type = types.ArrayOf(t)
	return call
}

func sequence(r *row) {
	start, stop, t := r.int(0), r.int(1), r.typeOf(0)
	step := int64(1)
	if isDatetime(t) {
		step = calendar.Day
	}
	if start > stop {
		step = -step
	}
	if r.has(2) {
		step = r.int(2)
	}
	switch {
	case start < stop && step <= 0 || start > stop && step >= 0:
		r.fail("INVALID_PARAMETER_VALUE.STEP", "%s never gets to its stop", r.describe())
	case start == stop:
		r.addIntegers(start, stop, 1)
	case t.IsIntegral():
		r.addIntegers(start, stop, step)
	default:
		r.addTimes(step)
	}
}

// addIntegers and addTimes append only slots, so the elements must never get NULL flags.
func (r *row) addIntegers(start, stop, step int64) {
	steps := uint64(max(start, stop)-min(start, stop)) / uint64(max(step, -step))
	if count := int(min(steps, maxBatchElems)) + 1; r.claimElems(count) {
		slots := slices.Grow(r.out.Elems.Slots, count)
		for i := range int64(count) {
			slots = append(slots, start+i*step)
		}
		r.out.Elems.Slots = slots
	}
}

// addTimes counts each element from the start, so that a short month does not shorten the later ones.
func (r *row) addTimes(step int64) {
	start, stop, zone := r.int(0), r.int(1), r.env.zoneOf(r.typeOf(0))
	dates, unit := r.typeOf(0).Kind == types.Date, timeUnit{days: step / calendar.Day, micros: step % calendar.Day}
	switch {
	case r.has(2) && r.typeOf(2).Kind == types.YearMonthInterval:
		unit = timeUnit{months: step}
	case dates && unit.days == 0:
		r.fail("INVALID_PARAMETER_VALUE.STEP", "the step of a sequence of dates must be at least a day")
		return
	case dates && unit.micros == 0:
		r.addIntegers(start, stop, unit.days)
		return
	case !dates && !r.roomForElems((stop/2-start/2)/step*2):
		return
	}
	if dates && max(start, -start, stop, -stop) > math.MaxInt64/calendar.Day {
		r.setTime(0, false)
		return
	}
	if dates {
		start, stop = calendar.Instant(start*calendar.Day, zone), calendar.Instant(stop*calendar.Day, zone)
	}
	for i := int64(0); ; i++ {
		next, fits := moveTime(start, zone, i*unit.months, i*unit.days, i*unit.micros)
		if !fits || step > 0 && next > stop || step < 0 && next < stop || !r.claimElems(1) {
			return
		}
		if dates {
			next = calendar.FloorDiv(calendar.Wall(next, zone), calendar.Day)
		}
		r.out.Elems.Slots = append(r.out.Elems.Slots, next)
	}
}
