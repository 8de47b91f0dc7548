package expr

import "math"

// The standard library's Pow and Log10 can be off by more than half a digit, so that floor(pow(27, 1/3)) and
// floor(log10(1000)) come out too low. Those here work with twice a double's digits, and round once.

// longFloat is the number high + low, where low holds what high has no digits for.
type longFloat struct{ high, low float64 }

var (
	ln2         = longFloat{math.Ln2, 2.3190468138462996e-17}
	inverseLn10 = longFloat{1 / math.Ln10, 1.098319650216765e-17}
	twoThirds   = longFloat{2.0 / 3, 3.700743415417188e-17}
)

func (a longFloat) plus(b longFloat) longFloat {
	sum := a.high + b.high
	ofB := sum - a.high
	return longFloat{sum, (a.high - (sum - ofB)) + (b.high - ofB) + a.low + b.low}
}

func (a longFloat) times(b longFloat) longFloat {
	product := float64(a.high * b.high)
	return longFloat{product, math.FMA(a.high, b.high, -product) + (a.high*b.low + a.low*b.high)}
}

// longLog takes a positive, finite x. With x = m × 2^k and s = (m-1) / (m+1), ln m is 2 (s + s³/3 + s⁵/5 + ...).
func longLog(x float64) longFloat {
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = 2*m, k-1
	}
	divisor := longFloat{high: m}.plus(longFloat{high: 1})
	s := longFloat{high: (m - 1) / divisor.high}
	s.low = (math.FMA(-s.high, divisor.high, m-1) - s.high*divisor.low) / divisor.high
	square := s.times(s)
	q, qq := square.high, square.high*square.high
	tail := q * ((2./5 + q*(2./7)) + qq*((2./9+q*(2./11))+qq*((2./13+q*(2./15))+qq*((2./17+q*(2./19))+qq*(2./21+q*(2./23))))))
	series := s.times(square).times(twoThirds.plus(longFloat{high: tail})).plus(longFloat{2 * s.high, 2 * s.low})
	return ln2.times(longFloat{high: float64(k)}).plus(series)
}

// exp returns e^a as 2^n × e^r, with r small enough for a short series.
func (a longFloat) exp() float64 {
	const beyondAnyDouble = 800
	if math.Abs(a.high) > beyondAnyDouble {
		return math.Exp(a.high)
	}
	n := math.RoundToEven(a.high * (1 / math.Ln2))
	r := a.plus(ln2.times(longFloat{high: -n}))
	r = longFloat{high: r.high}.plus(longFloat{high: r.low})
	square := r.times(r)
	x, xx := r.high, square.high
	tail := xx * x * ((1./6 + x*(1./24)) + xx*((1./120+x*(1./720))+xx*((1./5040+x*(1./40320))+xx*((1./362880+x*(1./3628800))+
		xx*((1./39916800+x*(1./479001600))+xx*(1./6227020800+x*(1./87178291200)))))))
	sum := longFloat{high: 1}.plus(r).plus(longFloat{square.high / 2, square.low/2 + tail})
	return math.Ldexp(sum.high+sum.low, int(n))
}

func log10(x float64) float64 {
	if x <= 0 || !isFinite(x) {
		return math.Log(x)
	}
	result := longLog(x).times(inverseLn10)
	return result.high + result.low
}

func power(base, exponent float64) float64 {
	switch {
	case exponent == 2:
		return base * base
	case math.Abs(base) == 1 && !isFinite(exponent): // Java differs from IEEE 754 here
		return math.NaN()
	case base == 0 || exponent == 0.5 || !isFinite(base) || !isFinite(exponent) || base < 0 && exponent != math.Trunc(exponent):
		return math.Pow(base, exponent)
	case base < 0 && math.Mod(exponent, 2) != 0:
		return -power(-base, exponent)
	}
	return longLog(math.Abs(base)).times(longFloat{high: exponent}).exp()
}
