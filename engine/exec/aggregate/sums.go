package aggregate

import (
	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/vector"
)

// With few groups, rows that follow each other often add to the same one, and each add waits for the store before it.
// So a batch is first added into several lanes of totals, which take the rows in turn.
const (
	fewGroups = 64
	lanes     = 4
	// A lane cannot overflow with up to maxLaneRows values of a magnitude below smallValue.
	minLaneRows = 256
	maxLaneRows = 1 << 16
	smallValue  = 1 << 46
)

func suitsLanes(groups, rows int) bool {
	return groups <= fewGroups && rows >= minLaneRows && rows <= maxLaneRows
}

// counter counts rows.
type counter struct {
	account *memory.Account
	counts  []int64
}

func (c *counter) resize(groups int) { c.counts = resized(c.account, c.counts, groups, 0) }

func (c *counter) count(groups []int32) {
	counts := c.counts
	if len(counts) == 1 {
		counts[0] += int64(len(groups))
		return
	}
	if suitsLanes(len(counts), len(groups)) {
		var totals [lanes][fewGroups]int32
		for ; len(groups) >= lanes; groups = groups[lanes:] {
			totals[0][groups[0]&(fewGroups-1)]++
			totals[1][groups[1]&(fewGroups-1)]++
			totals[2][groups[2]&(fewGroups-1)]++
			totals[3][groups[3]&(fewGroups-1)]++
		}
		for g := range counts {
			counts[g] += int64(totals[0][g] + totals[1][g] + totals[2][g] + totals[3][g])
		}
	}
	for _, g := range groups {
		counts[g]++
	}
}

// exactSum adds integers or unscaled decimals. A group's sum is low + carry × 2⁶⁴, both signed,
// so that only a sum that leaves 64 bits ever touches the second word.
type exactSum struct {
	account *memory.Account
	// wide lets a sum use its carry. Otherwise leaving 64 bits spoils it.
	wide bool
	// nullSpoils takes a NULL for a buffer that has overflowed.
	nullSpoils bool

	low []int64
	// These are nil until some group needs them.
	carry   []int64
	spoiled []bool
}

func (s *exactSum) resize(groups int) {
	s.low = resized(s.account, s.low, groups, 0)
	if s.carry != nil {
		s.carry = resized(s.account, s.carry, groups, 0)
	}
	if s.spoiled != nil {
		s.spoiled = resized(s.account, s.spoiled, groups, false)
	}
}

func (s *exactSum) add(args []*vector.Vector, groups []int32) error {
	v := args[0]
	if !suitsLanes(len(s.low), len(groups)) || !s.addInLanes(v.Slots, groups) {
		s.addEach(v.Slots, groups)
	}
	for i, high := range v.Highs {
		if carry := high - v.Slots[i]>>63; carry != 0 {
			s.addCarry(groups[i], carry)
		}
	}
	if s.nullSpoils {
		for i, null := range v.Nulls {
			if null {
				s.spoil(groups[i])
			}
		}
	}
	return nil
}

func (s *exactSum) addEach(values []int64, groups []int32) {
	for len(groups) > 0 {
		done := addUntilOverflow(s.low, values, groups)
		if done == len(groups) {
			return
		}
		s.addCarry(groups[done], values[done]>>63|1)
		values, groups = values[done+1:], groups[done+1:]
	}
}

// addUntilOverflow returns the first row whose add wrapped around, or else the number of rows.
func addUntilOverflow(sums, values []int64, groups []int32) int {
	values = values[:len(groups)]
	for i, g := range groups {
		before, value := sums[g], values[i]
		after := before + value
		sums[g] = after
		if (before^after)&(value^after) < 0 {
			return i
		}
	}
	return len(groups)
}

// addInLanes adds the values if all are small, and reports whether it did.
func (s *exactSum) addInLanes(values []int64, groups []int32) bool {
	var totals [lanes][fewGroups]int64
	var all int64
	if len(s.low) == 1 {
		for _, value := range values {
			totals[0][0] += value
			all |= value + smallValue
		}
	} else {
		all = addToLanes(&totals, values, groups)
	}
	if uint64(all) >= 2*smallValue {
		return false
	}
	var each [fewGroups]int32
	for g := range s.low {
		each[g] = int32(g)
		totals[0][g] += totals[1][g] + totals[2][g] + totals[3][g]
	}
	s.addEach(totals[0][:], each[:len(s.low)])
	return true
}

// addToLanes returns the OR of each value plus smallValue.
func addToLanes(totals *[lanes][fewGroups]int64, values []int64, groups []int32) (all int64) {
	values = values[:len(groups)]
	i := 0
	for ; i < len(groups)-(lanes-1); i += lanes {
		a, b, c, d := values[i], values[i+1], values[i+2], values[i+3]
		totals[0][groups[i]&(fewGroups-1)] += a
		totals[1][groups[i+1]&(fewGroups-1)] += b
		totals[2][groups[i+2]&(fewGroups-1)] += c
		totals[3][groups[i+3]&(fewGroups-1)] += d
		all |= (a + smallValue) | (b + smallValue) | (c + smallValue) | (d + smallValue)
	}
	for ; i < len(groups); i++ {
		totals[0][groups[i]] += values[i]
		all |= values[i] + smallValue
	}
	return all
}

func (s *exactSum) addCarry(g int32, carry int64) {
	if !s.wide {
		s.spoil(g)
		return
	}
	if s.carry == nil {
		s.carry = resized(s.account, s.carry, len(s.low), 0)
	}
	before := s.carry[g]
	s.carry[g] += carry
	if after := s.carry[g]; (before^after)&(carry^after) < 0 {
		s.spoil(g)
	}
}

func (s *exactSum) spoil(g int32) {
	if s.spoiled == nil {
		s.spoiled = resized(s.account, s.spoiled, len(s.low), false)
	}
	s.spoiled[g] = true
}

func (s *exactSum) value(g int) decimal.Int {
	sum := decimal.From64(s.low[g])
	if s.carry != nil {
		sum.Hi += s.carry[g]
	}
	return sum
}

// floatSum adds doubles in the order of their rows, as Spark does, since any other order would round differently.
type floatSum struct {
	account *memory.Account
	sums    []float64
}

func (s *floatSum) resize(groups int) { s.sums = resized(s.account, s.sums, groups, 0) }

func (s *floatSum) add(args []*vector.Vector, groups []int32) error {
	if args[0].Type.IsFloating() {
		addFloats(s.sums, args[0].Floats(), groups)
	} else {
		addFloats(s.sums, args[0].Slots, groups)
	}
	return nil
}

func addFloats[T float64 | int64](sums []float64, values []T, groups []int32) {
	if len(sums) == 1 {
		sum := sums[0]
		for _, value := range values {
			sum += float64(value)
		}
		sums[0] = sum
		return
	}
	values = values[:len(groups)]
	for i, g := range groups {
		sums[g] += float64(values[i])
	}
}
