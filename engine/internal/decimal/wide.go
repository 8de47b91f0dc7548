package decimal

import "math/bits"

// wide is an unsigned 256-bit integer, least significant word first. It holds the product of any two decimals.
type wide [4]uint64

// wordDigits is the greatest power of ten that fits a word.
const wordDigits = 19

func magnitude(a Int) wide {
	a = a.Abs()
	return wide{a.Lo, uint64(a.Hi)}
}

func (x wide) signed(negative bool) (Int, bool) {
	a := Int{int64(x[1]), x[0]}
	ok := x[2]|x[3] == 0 && a.Hi >= 0 && a.Cmp(powers[MaxDigits]) < 0
	if negative {
		a = a.Neg()
	}
	return a, ok
}

func (x wide) add(y wide) wide {
	var carry uint64
	for i := range x {
		x[i], carry = bits.Add64(x[i], y[i], carry)
	}
	return x
}

func (x wide) sub(y wide) wide {
	var borrow uint64
	for i := range x {
		x[i], borrow = bits.Sub64(x[i], y[i], borrow)
	}
	return x
}

func (x wide) less(y wide) bool {
	var borrow uint64
	for i := range x {
		_, borrow = bits.Sub64(x[i], y[i], borrow)
	}
	return borrow != 0
}

func (x wide) times(word uint64) (product wide, fits bool) {
	var carry uint64
	for i := range x {
		hi, lo := bits.Mul64(x[i], word)
		product[i], carry = bits.Add64(lo, carry, 0)
		carry += hi
	}
	return product, carry == 0
}

func (x wide) timesPow10(n int) (wide, bool) {
	fits := true
	for ; n > 0 && fits; n -= wordDigits {
		x, fits = x.times(powers[min(n, wordDigits)].Lo)
	}
	return x, fits
}

func (x wide) bitLen() int {
	for i := len(x) - 1; i > 0; i-- {
		if x[i] != 0 {
			return 64*i + bits.Len64(x[i])
		}
	}
	return bits.Len64(x[0])
}

func (x wide) shiftRight(n int) (shifted wide) {
	words, rest := n/64, uint(n%64)
	for i := words; i < len(x); i++ {
		shifted[i-words] = x[i] >> rest
		if i+1 < len(x) {
			shifted[i-words] |= x[i+1] << (64 - rest)
		}
	}
	return shifted
}

func (x wide) divideWord(word uint64) (quotient wide, rest uint64) {
	for i := len(x) - 1; i >= 0; i-- {
		if x[i]|rest != 0 {
			quotient[i], rest = bits.Div64(rest, x[i], word)
		}
	}
	return quotient, rest
}

func (x wide) divide(y wide) (quotient, rest wide) {
	excess := y.bitLen() - 63
	if excess <= 1 {
		quotient, rest[0] = x.divideWord(y[0])
		return quotient, rest
	}
	// Dividing by y's leading bits, rounded up, gives some 62 more bits of the quotient each time and never too much.
	leading := y.shiftRight(excess)[0] + 1
	for !x.less(y) {
		part, _ := x.shiftRight(excess).divideWord(leading)
		if part == (wide{}) {
			part[0] = 1
		}
		quotient = quotient.add(part)
		for i, word := range part[:3] {
			product, _ := y.times(word)
			var aligned wide
			copy(aligned[i:], product[:])
			x = x.sub(aligned)
		}
	}
	return quotient, x
}

func (x wide) divideRounding(y wide, negative bool, rounding Rounding) (Int, bool) {
	quotient, rest := x.divide(y)
	var away bool
	switch missing := y.sub(rest); rounding {
	case HalfUp:
		away = !rest.less(missing)
	case HalfEven:
		away = missing.less(rest) || missing == rest && quotient[0]&1 == 1
	case Floor, Ceiling:
		away = rest != wide{} && negative == (rounding == Floor)
	}
	if away {
		quotient = quotient.add(wide{1})
	}
	return quotient.signed(negative)
}

func (x wide) shift(places int, negative bool, rounding Rounding) (Int, bool) {
	if places >= 0 {
		scaled, fits := x.timesPow10(min(places, 2*MaxDigits))
		result, ok := scaled.signed(negative)
		return result, fits && ok
	}
	divisor, _ := wide{1}.timesPow10(min(-places, 2*MaxDigits+1))
	return x.divideRounding(divisor, negative, rounding)
}
