package decimal

import "math/bits"

// Rounding says what becomes of the digits that a result has no room for.
type Rounding uint8

// The roundings.
const (
	HalfUp Rounding = iota // halves go away from zero
	HalfEven
	Down // toward zero
	Floor
	Ceiling
)

// The functions below report false when the result has more than MaxDigits digits.

// Shift returns a × 10^places. It rounds when places is negative.
func Shift(a Int, places int, rounding Rounding) (Int, bool) {
	if places == 0 {
		return a, a.Is64() || a.Fits(MaxDigits)
	}
	if places < 0 && places >= -wordDigits && rounding == HalfUp {
		x := a.Abs()
		return divideHalfUp(uint64(x.Hi), x.Lo, powers[-places].Lo, a.Hi < 0)
	}
	return magnitude(a).shift(places, a.Hi < 0, rounding)
}

// Sum returns the sum of two decimals of the given scales, rounded half up to scale.
func Sum(a Int, aScale int, b Int, bScale int, scale int) (Int, bool) {
	common := max(aScale, bScale)
	x, _ := magnitude(a).timesPow10(common - aScale) // 76 digits fit
	y, _ := magnitude(b).timesPow10(common - bScale)
	switch {
	case (a.Hi < 0) == (b.Hi < 0):
		return x.add(y).shift(scale-common, a.Hi < 0, HalfUp)
	case x.less(y):
		return y.sub(x).shift(scale-common, b.Hi < 0, HalfUp)
	}
	return x.sub(y).shift(scale-common, a.Hi < 0, HalfUp)
}

// Product returns a × b × 10^places, rounded half up.
func Product(a, b Int, places int) (Int, bool) {
	x, y := magnitude(a), magnitude(b)
	low, _ := x.times(y[0])
	high, _ := x.times(y[1])
	return low.add(wide{0, high[0], high[1], high[2]}).shift(places, a.Hi^b.Hi < 0, HalfUp)
}

// Quotient returns a × 10^places / b, rounded. b is not zero, and places is at least -MaxDigits.
func Quotient(a, b Int, places int, rounding Rounding) (Int, bool) {
	if a.Is64() && b.Is64() && places >= 0 && places <= wordDigits && rounding == HalfUp {
		hi, lo := bits.Mul64(a.Abs().Lo, powers[places].Lo)
		return divideHalfUp(hi, lo, b.Abs().Lo, a.Hi^b.Hi < 0)
	}
	x, ok := magnitude(a).timesPow10(max(places, 0))
	if !ok {
		return Int{}, false
	}
	y, _ := magnitude(b).timesPow10(max(-places, 0))
	return x.divideRounding(y, a.Hi^b.Hi < 0, rounding)
}

// divideHalfUp is the usual division, of two words by one, without the cost of wide's four.
func divideHalfUp(hi, lo, divisor uint64, negative bool) (Int, bool) {
	var quotient Int
	if hi >= divisor {
		quotient.Hi, hi = int64(hi/divisor), hi%divisor
	}
	quotient.Lo, lo = bits.Div64(hi, lo, divisor)
	_, roundsDown := bits.Sub64(lo, divisor-lo, 0)
	quotient = quotient.Add(Int{Lo: 1 - roundsDown})
	fits := quotient.Hi == 0 || quotient.Hi > 0 && quotient.Fits(MaxDigits)
	if negative {
		quotient = quotient.Neg()
	}
	return quotient, fits
}

// Remainder returns what is left of a after dividing by b, with a's sign and the greater of the scales. b is not zero.
func Remainder(a Int, aScale int, b Int, bScale int) Int {
	x, _ := magnitude(a).timesPow10(max(bScale-aScale, 0))
	y, _ := magnitude(b).timesPow10(max(aScale-bScale, 0))
	_, rest := x.divide(y)
	result, _ := rest.signed(a.Hi < 0)
	return result
}
