package expr

import (
	"math"

	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// widthOf returns the bits, besides the sign, of a type that is held as an integer.
func widthOf(t types.Type) int { return int(8*t.DefaultSize()) - 1 }

// wrap drops the bits of n that type t does not have.
func wrap(n int64, t types.Type) int64 {
	unused := 63 - widthOf(t)
	return n << unused >> unused
}

var integerLoops = map[string]func(dst, a, b []int64) int{"+": simd.Add, "-": simd.Subtract, "*": simd.Multiply}

// arithmeticKernel is +, - and *.
func arithmeticKernel(p *program, call *Expr) kernel {
	switch {
	case call.Type.IsFloating():
		return looped(func(out *vector.Vector, args []*step) {
			floatArithmetic(call.Name, out, args[0].Floats(), args[1].Floats())
		})(p, call)
	case call.Type.Kind == types.Decimal:
		return decimalKernel(p, call)
	}
	loop, limit := integerLoops[call.Name], widthOf(call.Type)
	return optimistic(p, call, func(out *vector.Vector, args []*step) bool {
		width := loop(out.Slots, args[0].Slots, args[1].Slots)
		return width <= limit || width <= 63 && simd.Width(out.Slots) <= limit || call.Mode == Legacy && call.Type == bigintType
	}, func(r *row) {
		a, b := decimal.From64(r.int(0)), decimal.From64(r.int(1))
		switch call.Name {
		case "+":
			r.setInteger(a.Add(b))
		case "-":
			r.setInteger(a.Add(b.Neg()))
		default:
			r.setInteger(decimal.Product64(r.int(0), r.int(1)))
		}
	})
}

// setInteger sets an exact result. One that the type cannot hold fails or wraps around, by the call's mode.
func (r *row) setInteger(n decimal.Int) {
	t := r.out.Type
	wrapped := wrap(int64(n.Lo), t)
	switch {
	case decimal.From64(wrapped) == n:
		r.setInt(wrapped)
	case isInterval(t):
		r.fail("INTERVAL_ARITHMETIC_OVERFLOW", "%s overflows %v", r.describe(), t)
	case r.call.Mode == Legacy:
		r.setInt(wrapped)
	case t.Kind < types.Int && len(r.args) == 2:
		r.invalid("BINARY_ARITHMETIC_OVERFLOW", "%s overflows %v", r.describe(), t)
	default:
		r.invalid("ARITHMETIC_OVERFLOW", "%s overflows %v", r.describe(), t)
	}
}

func floatArithmetic(operator string, out *vector.Vector, a, b []float64) {
	dst, b := out.Floats()[:len(a)], b[:len(a)]
	switch operator {
	case "+":
		for i, x := range a {
			dst[i] = x + b[i]
		}
	case "-":
		for i, x := range a {
			dst[i] = x - b[i]
		}
	default:
		for i, x := range a {
			dst[i] = x * b[i]
		}
	}
	if out.Type.Kind == types.Float {
		narrowFloats(dst)
	}
}

// upscaler multiplies a decimal column by a power of ten, in 64 bits.
type upscaler struct {
	places          int
	factors, scaled []int64
}

// apply reports false if some value does not fit.
func (u *upscaler) apply(x *step) ([]int64, bool) {
	switch {
	case x.Highs != nil || u.places > types.MaxLongPrecision:
		return nil, false
	case u.places == 0:
		return x.Slots, true
	case x.expr.Kind == Literal && len(u.scaled) >= x.Len():
		return u.scaled[:x.Len()], true
	}
	if len(u.factors) < x.Len() {
		u.factors = make([]int64, x.Len())
		vector.Fill(u.factors, decimal.Pow10(u.places))
	}
	u.scaled = vector.Resize(u.scaled, x.Len())
	if simd.Multiply(u.scaled, x.Slots, u.factors) > 63 {
		u.scaled = u.scaled[:0]
		return nil, false
	}
	return u.scaled, true
}

// roundOff divides values, which are less than 2^62 in size, by a power of ten and rounds half up.
func roundOff(values []int64, places int) {
	divisor, half := simd.NewDivisor(decimal.Pow10(places)), decimal.Pow10(places)/2
	for i, x := range values {
		sign := x >> 63
		values[i], _ = divisor.Divide(x + (half ^ sign - sign))
	}
}

// decimalKernel is +, - and * of decimals. A result that fits 64 bits fits its precision, which is either exact or 38.
func decimalKernel(p *program, call *Expr) kernel {
	aScale, bScale, scale := int(call.Args[0].Type.Scale), int(call.Args[1].Type.Scale), int(call.Type.Scale)
	var aUp, bUp upscaler
	exactScale := aScale + bScale
	if call.Name != "*" {
		exactScale = max(aScale, bScale)
		aUp.places, bUp.places = exactScale-aScale, exactScale-bScale
	}
	loop, dropped := integerLoops[call.Name], exactScale-scale
	return optimistic(p, call, func(out *vector.Vector, args []*step) bool {
		a, aFits := aUp.apply(args[0])
		b, bFits := bUp.apply(args[1])
		if !aFits || !bFits || dropped > types.MaxLongPrecision || loop(out.Slots, a, b) > 62 {
			return false
		}
		if dropped > 0 {
			roundOff(out.Slots, dropped)
		}
		return true
	}, func(r *row) {
		switch a, b := r.decimal(0), r.decimal(1); call.Name {
		case "+":
			r.setDecimal(decimal.Sum(a, aScale, b, bScale, scale))
		case "-":
			r.setDecimal(decimal.Sum(a, aScale, b.Neg(), bScale, scale))
		default:
			r.setDecimal(decimal.Product(a, b, -dropped))
		}
	})
}

// dividesByZero reports whether the second argument is zero, and if so fails or gives NULL.
func (r *row) dividesByZero() bool {
	zero := r.decimal(1) == decimal.Int{} || r.typeOf(1).IsFloating() && r.float(1) == 0
	switch {
	case !zero:
	case isInterval(r.typeOf(0)):
		r.fail("INTERVAL_DIVIDED_BY_ZERO", "%s divides by zero", r.describe())
	case r.call.Name == "%" || r.call.Name == "pmod":
		r.invalid("REMAINDER_BY_ZERO", "%s divides by zero", r.describe())
	default:
		r.invalid("DIVIDE_BY_ZERO", "%s divides by zero", r.describe())
	}
	return zero
}

func quotientKernel(p *program, call *Expr) kernel {
	if call.Type.Kind == types.Decimal {
		places := int(call.Type.Scale) - int(call.Args[0].Type.Scale) + int(call.Args[1].Type.Scale)
		return perRow(func(r *row) {
			if r.int(1) != 0 || !r.dividesByZero() {
				r.setDecimal(decimal.Quotient(r.decimal(0), r.decimal(1), places, decimal.HalfUp))
			}
		})(p, call)
	}
	return optimistic(p, call, func(out *vector.Vector, args []*step) bool {
		dst, b, zeros := out.Floats(), args[1].Floats(), 0
		for i, x := range args[0].Floats() {
			dst[i] = x / b[i]
			zeros += simd.Count(b[i] == 0)
		}
		return zeros == 0
	}, func(r *row) {
		if !r.dividesByZero() {
			r.setFloat(r.float(0) / r.float(1))
		}
	})
}

// wholeDivisionKernel is div, % and pmod.
func wholeDivisionKernel(p *program, call *Expr) kernel {
	if by := call.Args[1]; by.Type.IsIntegral() && isValue(by) && by.Value.Int > 0 {
		return looped(func(out *vector.Vector, args []*step) {
			divideByConstant(call.Name, out.Slots, args[0].Slots, by.Value.Int)
		})(p, call)
	}
	compute := divideIntegers
	if t := call.Args[0].Type; t.IsFloating() {
		compute = floatRemainder
	} else if t.Kind == types.Decimal {
		compute = divideDecimals
	}
	return perRow(func(r *row) {
		if r.int(1) > 0 || !r.dividesByZero() {
			compute(r)
		}
	})(p, call)
}

func divideByConstant(operator string, dst, values []int64, by int64) {
	divisor, dst := simd.NewDivisor(by), dst[:len(values)]
	if operator == "div" {
		for i, x := range values {
			dst[i], _ = divisor.Divide(x)
		}
		return
	}
	if operator == "%" {
		by = 0
	}
	for i, x := range values {
		_, rest := divisor.Divide(x)
		dst[i] = rest + rest>>63&by
	}
}

func divideIntegers(r *row) {
	switch a, b := r.int(0), r.int(1); {
	case r.call.Name == "div" && b == -1:
		r.setInteger(decimal.From64(a).Neg())
	case r.call.Name == "div":
		r.setInt(a / b)
	case r.call.Name == "pmod" && a%b < 0:
		r.setInt((a%b + b) % b)
	default:
		r.setInt(a % b)
	}
}

func floatRemainder(r *row) {
	rest := math.Mod(r.float(0), r.float(1))
	if r.call.Name == "pmod" && rest < 0 {
		rest = math.Mod(rest+r.float(1), r.float(1))
	}
	r.setFloat(rest)
}

func divideDecimals(r *row) {
	a, b := r.decimal(0), r.decimal(1)
	if r.call.Name == "div" {
		quotient, fits := decimal.Quotient(a, b, r.scale(1)-r.scale(0), decimal.Down)
		if r.setInt(int64(quotient.Lo)); !fits {
			r.invalid("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", "%s has more than 38 digits", r.describe())
		}
		return
	}
	rest, scale := decimal.Remainder(a, r.scale(0), b, r.scale(1)), int(r.out.Type.Scale)
	if r.call.Name == "pmod" && rest.Hi < 0 && b.Hi >= 0 {
		r.setDecimal(decimal.Sum(rest, scale, b, r.scale(1), scale))
	} else {
		r.setDecimal(rest, true)
	}
}

// signKernel is negation, or else the absolute value.
func signKernel(negate bool) kernelMaker {
	return func(p *program, call *Expr) kernel {
		if call.Type.IsFloating() {
			return looped(func(out *vector.Vector, args []*step) {
				keep := int64(math.MaxInt64) | int64(simd.Count(negate))<<63
				for i, x := range args[0].Slots {
					out.Slots[i] = (x ^ math.MinInt64) & keep
				}
			})(p, call)
		}
		return optimistic(p, call, func(out *vector.Vector, args []*step) bool {
			always := -int64(simd.Count(negate))
			for i, x := range args[0].Slots {
				sign := x>>63 | always
				out.Slots[i] = x ^ sign - sign
			}
			return args[0].Highs == nil && simd.Width(args[0].Slots) < min(widthOf(call.Type), 63)
		}, func(r *row) {
			x := r.decimal(0)
			if negate || x.Hi < 0 {
				x = x.Neg()
			}
			if call.Type.Kind == types.Decimal {
				r.setDecimal(x, true)
			} else {
				r.setInteger(x)
			}
		})
	}
}
