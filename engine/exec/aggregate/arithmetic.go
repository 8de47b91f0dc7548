package aggregate

import (
	"math"
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// The functions in this file are count, sum and avg.

const outOfRange = "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"

var (
	bigintType = types.Of(types.BigInt)
	doubleType = types.Of(types.Double)
)

func (b *builder) count() function {
	var counts func(from, to int) []int64
	switch {
	case b.merging:
		counts = b.mergedCounts(b.args[0])
	case b.call.Name == "count_if":
		counts = b.counts(b.gate(isTrue, b.args...))
	default:
		counts = b.counts(b.gate(notNull, b.args...))
	}
	return firstBuffer(func(from, to int) []*vector.Vector {
		return []*vector.Vector{{Type: bigintType, Slots: counts(from, to)}}
	})
}

func (b *builder) mergedCounts(buffer *expr.Expr) func(from, to int) []int64 {
	s := attach(b, b.gate(notNull), "sum", &exactSum{account: b.set.account}, buffer)
	return func(from, to int) []int64 { return s.low[from:to] }
}

// total returns a way to read the sum of the first argument as the call's first buffer. It is NULL only where it has overflowed.
func (b *builder) total(g *gate) func(from, to int) (*vector.Vector, error) {
	x, t := b.args[0], expr.BufferFields(b.call)[0].Type
	// Sums of narrower integers are the same in either type until they pass 2⁵³.
	if x.Type.IsFloating() || t.IsFloating() && x.Type.Kind == types.BigInt {
		s := attach(b, g, "float sum", &floatSum{account: b.set.account}, x)
		return func(from, to int) (*vector.Vector, error) { return doubles(s.sums[from:to]), nil }
	}
	s := attach(b, g, "sum", &exactSum{account: b.set.account, wide: x.Type.Kind == types.Decimal, nullSpoils: b.merging}, x)
	var out vector.Buffer
	return func(from, to int) (*vector.Vector, error) {
		if s.carry == nil && s.spoiled == nil && !t.IsFloating() && t.Kind != types.YearMonthInterval {
			return &vector.Vector{Type: t, Slots: s.low[from:to]}, nil
		}
		out.Reset(t, to-from)
		for g := from; g < to; g++ {
			if err := b.writeSum(&out, g-from, s.value(g), s.spoiled != nil && s.spoiled[g]); err != nil {
				return nil, err
			}
		}
		return &out.Vector, nil
	}
}

func doubles(values []float64) *vector.Vector {
	return &vector.Vector{Type: doubleType, Slots: memory.View[int64](memory.Bytes(values))}
}

func (b *builder) writeSum(out *vector.Buffer, row int, sum decimal.Int, spoiled bool) error {
	switch t := out.Type; t.Kind {
	case types.Double:
		out.Floats()[row] = decimal.Float(sum, 0, 64)
		return nil
	case types.Decimal:
		spoiled = spoiled || !sum.Fits(int(t.Precision))
	case types.YearMonthInterval:
		spoiled = spoiled || int64(sum.Lo) != int64(int32(sum.Lo))
	case types.BigInt:
		spoiled = (spoiled || !sum.Is64()) && b.call.Mode != expr.Legacy
		sum = decimal.From64(int64(sum.Lo))
	}
	if spoiled {
		return b.overflow(out, row)
	}
	out.SetDecimal(row, sum)
	return nil
}

// overflow makes a row NULL, or fails if the call's mode says so. An interval has no legacy mode.
func (b *builder) overflow(out *vector.Buffer, row int) error {
	if mode := b.call.Mode; mode == expr.Try || mode == expr.Legacy && out.Type.Kind == types.Decimal {
		out.AddNulls()[row], out.Slots[row] = true, 0
		return nil
	}
	condition := "ARITHMETIC_OVERFLOW"
	switch kind := out.Type.Kind; {
	case kind == types.Decimal && b.set.mayBeEmpty: // without groups, Spark notices only in the result
		condition = outOfRange
	case kind == types.YearMonthInterval || kind == types.DayTimeInterval:
		condition = "INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION"
	}
	return types.Errorf(condition, "%s overflowed %v; try_%[1]s gives NULL instead", b.call.Name, out.Type)
}

func (b *builder) sum() function {
	flagged := len(expr.BufferFields(b.call)) == 2
	var g *gate
	if flagged && b.merging {
		g = b.gate(isFalse, b.args[1])
	} else {
		g = b.gate(notNull, b.args[0])
	}
	total, emptiness := b.total(g), b.emptiness(g)
	var isEmpty vector.Buffer
	result := func(from, to int) (*vector.Vector, error) {
		v, err := total(from, to)
		if err != nil {
			return nil, err
		}
		sum := *v
		if empty := emptiness(from, to); empty != nil {
			for i, null := range sum.Nulls {
				empty[i] = empty[i] || null
			}
			sum.Nulls = empty
		}
		return &sum, nil
	}
	return function{
		buffers: func(from, to int) ([]*vector.Vector, error) {
			if !flagged {
				sum, err := result(from, to)
				return []*vector.Vector{sum}, err
			}
			sum, err := total(from, to)
			return []*vector.Vector{sum, flags(&isEmpty, emptiness(from, to), to-from)}, err
		},
		result: func(from, to int) (*vector.Vector, error) {
			sum, err := result(from, to)
			if err == nil {
				sum.Type = b.call.Type
			}
			return sum, err
		},
	}
}

func (b *builder) average() function {
	var g *gate
	var counts func(from, to int) []int64
	if b.merging {
		g, counts = b.gate(notNull), b.mergedCounts(b.args[1])
	} else {
		g = b.gate(notNull, b.args[0])
		counts = b.counts(g)
	}
	total := b.total(g)
	var out vector.Buffer
	return fromBuffers(
		func(from, to int) ([]*vector.Vector, error) {
			sum, err := total(from, to)
			return []*vector.Vector{sum, {Type: bigintType, Slots: counts(from, to)}}, err
		},
		func(buffers []*vector.Vector) (*vector.Vector, error) {
			return &out.Vector, b.divide(&out, buffers[0], buffers[1].Slots)
		})
}

func (b *builder) divide(out *vector.Buffer, sums *vector.Vector, counts []int64) error {
	t := b.call.Type
	out.Reset(t, len(counts))
	if sums.Nulls != nil || slices.Contains(counts, 0) {
		nulls := out.AddNulls()
		for i, count := range counts {
			nulls[i] = count == 0 || sums.IsNull(i)
		}
	}
	if t.IsFloating() {
		means := out.Floats()
		for i, sum := range sums.Floats() {
			means[i] = sum / float64(counts[i])
		}
		return nil
	}
	scale := int(b.call.Args[0].Type.Scale)
	for i, count := range counts {
		mean, fits := decimal.Int{}, true
		switch {
		case out.IsNull(i):
		case sums.Type.IsFloating(): // of unscaled values
			mean, fits = decimal.FromFloat(sums.Floats()[i]/float64(count)/math.Pow10(scale), int(t.Scale), decimal.HalfUp)
		default:
			sum := sums.Decimal(i)
			mean, fits = decimal.Quotient(sum, decimal.From64(count), int(t.Scale)-scale, decimal.HalfUp)
		}
		switch {
		case fits && (t.Kind != types.Decimal || mean.Fits(int(t.Precision))):
			out.SetDecimal(i, mean)
		case b.call.Mode == expr.ANSI:
			return types.Errorf(outOfRange, "the average does not fit %v; try_avg gives NULL instead", t)
		default:
			out.AddNulls()[i] = true
		}
	}
	return nil
}
