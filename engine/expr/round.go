package expr

import (
	"math"
	"strconv"

	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// roundingPlaces returns the second argument of a rounding, bounded where every result has stopped changing.
func roundingPlaces(call *Expr) int {
	const beyondAnyDouble = 400
	if len(call.Args) < 2 {
		return 0
	}
	return int(max(min(call.Args[1].Value.Int, beyondAnyDouble), -beyondAnyDouble))
}

func resolveRound(_ *resolver, call *Expr) *Expr {
	if t, places := call.Type, roundingPlaces(call); t.Kind == types.Decimal {
		whole, scale := int(t.Precision-t.Scale)+1, max(min(int(t.Scale), places), 0) // 9.9 may become 10
		call.Type = types.DecimalOf(max(whole, 1-places)+scale, scale)
	}
	return call
}

func resolveWhole(r *resolver, call *Expr) *Expr {
	switch x := r.given[0]; {
	case x.Type.IsIntegral():
		return r.cast(x, bigintType)
	case x.Type.Kind == types.Decimal && x.Type.Scale == 0:
		return x
	case x.Type.Kind == types.Decimal:
		call.Type = x.Type
		return resolveRound(r, call)
	}
	return call
}

// wholeKernel is ceil or floor of one argument.
func wholeKernel(rounding decimal.Rounding) kernelMaker {
	return func(p *program, call *Expr) kernel {
		if call.Type.Kind == types.Decimal {
			return roundKernel(rounding)(p, call)
		}
		return looped(func(out *vector.Vector, args []*step) {
			for i, x := range args[0].Floats() {
				if rounding == decimal.Floor {
					out.Slots[i] = saturate(math.Floor(x), 63)
				} else {
					out.Slots[i] = saturate(math.Ceil(x), 63)
				}
			}
		})(p, call)
	}
}

func roundKernel(rounding decimal.Rounding) kernelMaker {
	return func(p *program, call *Expr) kernel {
		places := roundingPlaces(call)
		if call.Type.IsFloating() {
			return looped(func(out *vector.Vector, args []*step) { roundFloats(out, args[0].Floats(), places, rounding) })(p, call)
		}
		dropped, zeros := max(int(call.Args[0].Type.Scale)-places, 0), max(-places, 0)
		return optimistic(p, call, func(out *vector.Vector, args []*step) bool {
			if x := args[0]; x.Highs != nil || zeros > 0 || dropped > types.MaxLongPrecision || simd.Width(x.Slots) > 62 {
				return false
			}
			copy(out.Slots, args[0].Slots)
			return dropDigits(out.Slots, dropped, rounding)
		}, func(r *row) {
			n, fits := decimal.Shift(r.decimal(0), -dropped, rounding)
			if n != (decimal.Int{}) {
				n, fits = decimal.Shift(n, zeros, rounding)
			}
			if call.Type.Kind == types.Decimal && !fits { // in any mode
				r.fail("NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION", "%s does not fit %v", r.describe(), call.Type)
			} else if call.Type.Kind == types.Decimal {
				r.setDecimal(n, fits)
			} else if wrapped := wrap(int64(n.Lo), call.Type); call.Mode == Legacy || decimal.From64(wrapped) == n {
				r.setInt(wrapped)
			} else {
				r.invalid("ARITHMETIC_OVERFLOW", "%s overflows %v", r.describe(), call.Type)
			}
		})
	}
}

// dropDigits is roundOff for other roundings too. It reports false for those that it has no loop for.
func dropDigits(values []int64, digits int, rounding decimal.Rounding) bool {
	switch {
	case digits == 0:
	case rounding == decimal.HalfUp:
		roundOff(values, digits)
	case rounding == decimal.HalfEven:
		return false
	default:
		divisor, up := simd.NewDivisor(decimal.Pow10(digits)), int64(simd.Count(rounding == decimal.Ceiling))
		for i, x := range values {
			quotient, rest := divisor.Divide(x)
			values[i] = quotient + rest>>63 + up&int64(simd.Count(rest != 0))
		}
	}
	return true
}

// roundFloats rounds each value's shortest decimal text, as Spark does: 1.005 is a half, though the double is a little less.
// Only values close to a half need that text.
func roundFloats(out *vector.Vector, values []float64, places int, rounding decimal.Rounding) {
	const exactPowers, clearBelow, margin = 22, 1 << 40, 1.0 / (1 << 10)
	dst, unit, size := out.Floats(), math.Pow10(places), widthOf(out.Type)+1
	if places < 0 || places > exactPowers {
		unit = math.NaN()
	}
	for i, x := range values {
		scaled := x * unit
		if whole := math.RoundToEven(scaled); math.Abs(scaled) < clearBelow && math.Abs(scaled-whole) < 0.5-margin {
			dst[i] = whole/unit + 0 // a decimal has no -0
		} else {
			dst[i] = roundFloatText(x, places, rounding, size)
		}
	}
	if out.Type.Kind == types.Float {
		narrowFloats(dst)
	}
}

func roundFloatText(x float64, places int, rounding decimal.Rounding, size int) float64 {
	if !isFinite(x) {
		return x
	}
	n, fits := decimal.FromFloat(x, places, rounding)
	switch {
	case !fits: // more digits are kept than a double has
		return x
	case places >= 0 && places <= types.MaxPrecision:
		return decimal.Float(n, places, size)
	}
	var space [48]byte
	text := strconv.AppendInt(append(decimal.Append(space[:0], n, 0), 'e'), int64(-places), 10)
	rounded, _ := strconv.ParseFloat(string(text), size) // out of range, it is the infinity that Spark gives
	return rounded
}

func narrowFloats(values []float64) {
	for i, x := range values {
		values[i] = float64(float32(x))
	}
}
