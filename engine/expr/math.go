package expr

import (
	"math"
	"slices"

	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func mathFunctions() []function {
	return slices.Concat(roundingFunctions(), powerFunctions(), angleFunctions(), []function{
		{signature: "signum|sign(x double|months|duration) double", doc: "-1, 0 or 1, as x is negative, zero or positive.", kernel: perRow(signum)},
		{signature: "factorial(n int) bigint", doc: "n!, or NULL unless n is from 0 to 20.", nulls: nullAtTimes, kernel: perRow(factorial)},
		{signature: "width_bucket(x double|months|duration, from double|months|duration, to double|months|duration, buckets bigint) bigint",
			doc:   "Which of so many equal buckets holds x, from 1. Outside the range it is 0 or buckets + 1.",
			nulls: nullAtTimes, resolve: resolveWidthBucket, kernel: perRow(widthBucket)},
	})
}

func powerFunctions() []function {
	return []function{
		mathConstant("e", "Euler's number.", math.E),
		{signature: "sqrt(x double) double", doc: "The square root.", kernel: looped(func(out *vector.Vector, args []*step) {
			dst := out.Floats()
			for i, x := range args[0].Floats() {
				dst[i] = math.Sqrt(x)
			}
		})},
		ofDouble("cbrt", "The cube root.", math.Cbrt),
		ofDouble("exp", "e to the power x.", math.Exp),
		ofDouble("expm1", "exp(x) - 1.", math.Expm1),
		ofDoubles("power|pow", "a to the power b.", power),
		ofDoubles("hypot", "sqrt(a² + b²).", math.Hypot),
		logarithm("ln|log", "The natural logarithm", 0, math.Log),
		logarithm("log10", "The logarithm to base 10", 0, log10),
		logarithm("log2", "The logarithm to base 2", 0, func(x float64) float64 { return math.Log(x) / math.Ln2 }),
		logarithm("log1p", "ln(1 + x)", -1, math.Log1p),
		{signature: "log(base double, x double) double", doc: "The logarithm to a base, or NULL where it has none.", nulls: nullAtTimes,
			kernel: perRow(func(r *row) {
				if base, x := r.float(0), r.float(1); base <= 0 || x <= 0 {
					r.setNull()
				} else {
					r.setFloat(math.Log(x) / math.Log(base))
				}
			})},
	}
}

func angleFunctions() []function {
	return []function{
		mathConstant("pi", "π.", math.Pi),
		ofDouble("degrees", "Radians as degrees.", func(x float64) float64 { return x * (180 / math.Pi) }),
		ofDouble("radians", "Degrees as radians.", func(x float64) float64 { return x * (math.Pi / 180) }),
		ofDouble("sin", "The sine.", math.Sin),
		ofDouble("cos", "The cosine.", math.Cos),
		ofDouble("tan", "The tangent.", math.Tan),
		ofDouble("cot", "The cotangent.", func(x float64) float64 { return 1 / math.Tan(x) }),
		ofDouble("sec", "The secant.", func(x float64) float64 { return 1 / math.Cos(x) }),
		ofDouble("csc", "The cosecant.", func(x float64) float64 { return 1 / math.Sin(x) }),
		ofDouble("asin", "The inverse sine.", math.Asin),
		ofDouble("acos", "The inverse cosine.", math.Acos),
		ofDouble("atan", "The inverse tangent.", math.Atan),
		// Adding 0 turns -0.0 into 0.0.
		ofDoubles("atan2", "The angle of the point (b, a).", func(a, b float64) float64 { return math.Atan2(a+0, b+0) }),
		ofDouble("sinh", "The hyperbolic sine.", math.Sinh),
		ofDouble("cosh", "The hyperbolic cosine.", math.Cosh),
		ofDouble("tanh", "The hyperbolic tangent.", math.Tanh),
		ofDouble("asinh", "The inverse hyperbolic sine.", math.Asinh),
		ofDouble("acosh", "The inverse hyperbolic cosine.", math.Acosh),
		ofDouble("atanh", "The inverse hyperbolic tangent.", math.Atanh),
	}
}

func mathConstant(name, doc string, value float64) function {
	return function{signature: name + "() double", doc: doc, resolve: func(*resolver, *Expr) *Expr { return newDouble(value) }}
}

func newDouble(f float64) *Expr { return NewLiteral(doubleType, types.FloatValue(f)) }

func ofDouble(names, doc string, compute func(x float64) float64) function {
	return function{signature: names + "(x double) double", doc: doc, kernel: looped(func(out *vector.Vector, args []*step) {
		dst := out.Floats()
		for i, x := range args[0].Floats() {
			dst[i] = compute(x)
		}
	})}
}

func ofDoubles(names, doc string, compute func(a, b float64) float64) function {
	return function{signature: names + "(a double, b double) double", doc: doc, kernel: looped(func(out *vector.Vector, args []*step) {
		dst, b := out.Floats(), args[1].Floats()
		for i, a := range args[0].Floats() {
			dst[i] = compute(a, b[i])
		}
	})}
}

// logarithm is a function that is NULL at and below its asymptote.
func logarithm(names, doc string, asymptote float64, compute func(x float64) float64) function {
	loop := func(out *vector.Vector, args []*step) bool {
		dst, outside := out.Floats(), 0
		for i, x := range args[0].Floats() {
			dst[i] = compute(x)
			outside += simd.Count(x <= asymptote)
		}
		return outside == 0
	}
	return function{signature: names + "(x double) double", doc: doc + ", or NULL where it has none.", nulls: nullAtTimes,
		kernel: func(p *program, call *Expr) kernel {
			return optimistic(p, call, loop, func(r *row) {
				if x := r.float(0); x <= asymptote {
					r.setNull()
				} else {
					r.setFloat(compute(x))
				}
			})
		}}
}

// number reads a double, or the count of an interval.
func (r *row) number(arg int) float64 {
	if r.typeOf(arg).IsFloating() {
		return r.float(arg)
	}
	return float64(r.int(arg))
}

func signum(r *row) {
	x := r.number(0)
	if x != 0 && !math.IsNaN(x) {
		x = math.Copysign(1, x)
	}
	r.setFloat(x)
}

func factorial(r *row) {
	const largest = 20 // 21! needs more than 64 bits
	n, product := r.int(0), int64(1)
	if n < 0 || n > largest {
		r.setNull()
		return
	}
	for ; n > 1; n-- {
		product *= n
	}
	r.setInt(product)
}

func resolveWidthBucket(r *resolver, call *Expr) *Expr {
	if kind := call.Args[0].Type.Kind; call.Args[1].Type.Kind != kind || call.Args[2].Type.Kind != kind {
		return r.mismatch("DATA_DIFF_TYPES", call, "the value and the bounds must be of one type")
	}
	return call
}

func widthBucket(r *row) {
	x, from, to, buckets := r.number(0), r.number(1), r.number(2), r.int(3)
	if from > to {
		x, from, to = -x, -from, -to
	}
	switch {
	case buckets <= 0 || buckets == math.MaxInt64 || math.IsNaN(x) || from == to || !isFinite(from) || !isFinite(to):
		r.setNull()
	case x >= to:
		r.setInt(buckets + 1)
	case x >= from:
		r.setInt(int64(float64(buckets)*(x-from)/(to-from)) + 1)
	}
}

func roundingFunctions() []function {
	toScale := func(signature, doc string, rounding decimal.Rounding) function {
		return function{signature: signature, doc: doc, fails: failsOrWraps, resolve: resolveRound, kernel: roundKernel(rounding)}
	}
	toWhole := func(names, doc string, rounding decimal.Rounding) function {
		return function{signature: names + "(x double|decimal|bigint) bigint", doc: doc + " A decimal stays a decimal.", resolve: resolveWhole, kernel: wholeKernel(rounding)}
	}
	return []function{
		toScale("round(x numeric, places const int = 0) x", "x rounded to so many places, halves away from zero.", decimal.HalfUp),
		toScale("bround(x numeric, places const int = 0) x", "x rounded to so many places, halves to the even digit.", decimal.HalfEven),
		toWhole("ceil|ceiling", "The least whole number that is at least x.", decimal.Ceiling),
		toScale("ceil|ceiling(x decimal, places const int) x", "x rounded up to so many places.", decimal.Ceiling),
		toWhole("floor", "The greatest whole number that is at most x.", decimal.Floor),
		toScale("floor(x decimal, places const int) x", "x rounded down to so many places.", decimal.Floor),
		ofDouble("rint", "The nearest whole number, halves to the even one.", math.RoundToEven),
	}
}
