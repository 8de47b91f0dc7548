package aggregate

import (
	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/vector"
)

// isFew reports whether a batch is best added up by itself first, and then into the groups.
func isFew(groups, rows int) bool { return groups <= simd.FewGroups && rows >= 256 }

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
	if isFew(len(counts), len(groups)) {
		simd.CountByGroup(counts, groups)
		return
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
	if !isFew(len(s.low), len(groups)) || !s.addTotals(v.Slots, groups) {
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

// addTotals adds the values if all are small, and reports whether it did.
func (s *exactSum) addTotals(values []int64, groups []int32) bool {
	var totals [simd.FewGroups]int64
	if !simd.SumByGroup(totals[:len(s.low)], values, groups) {
		return false
	}
	var each [simd.FewGroups]int32
	for g := range s.low {
		each[g] = int32(g)
	}
	s.addEach(totals[:], each[:len(s.low)])
	return true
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
