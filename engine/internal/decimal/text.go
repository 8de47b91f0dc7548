package decimal

import (
	"math"
	"strconv"
	"strings"
)

// Append writes a decimal of the given scale in plain notation.
func Append(dst []byte, a Int, scale int) []byte {
	if a.Hi < 0 {
		dst = append(dst, '-')
	}
	var space [2 * wordDigits]byte
	digits := appendDigits(space[:0], a)
	whole := len(digits) - scale
	if whole > 0 {
		dst, digits = append(dst, digits[:whole]...), digits[whole:]
	} else {
		dst = append(dst, '0')
	}
	if scale == 0 {
		return dst
	}
	dst = append(dst, '.')
	for ; whole < 0; whole++ {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

func appendDigits(dst []byte, a Int) []byte {
	x := magnitude(a)
	if x[1] == 0 {
		return strconv.AppendUint(dst, x[0], 10)
	}
	high, low := x.divideWord(powers[wordDigits].Lo)
	dst = strconv.AppendUint(dst, high[0], 10)
	for range wordDigits - (Int{Lo: low}).Digits() {
		dst = append(dst, '0')
	}
	return strconv.AppendUint(dst, low, 10)
}

// Parse reads a number such as -1.5e3 and rounds it to scale. fits is false if the result has over MaxDigits digits.
func Parse(text string, scale int, rounding Rounding) (a Int, valid, fits bool) {
	exponent := int64(0)
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		var err error
		if exponent, err = strconv.ParseInt(text[at+1:], 10, 32); err != nil {
			return a, false, false
		}
		text = text[:at]
	}
	text, negative := strings.CutPrefix(text, "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	whole, fraction, _ := strings.Cut(text, ".")
	// Past 70 digits, only whether any is not zero can matter to the rounding.
	const keptDigits = 70
	var x wide
	kept, places := 0, scale+int(exponent)-len(fraction)
	for _, part := range [...]string{whole, fraction} {
		for i := range len(part) {
			switch digit := uint64(part[i] - '0'); {
			case digit > 9:
				return a, false, false
			case kept < wordDigits:
				x[0] = x[0]*10 + digit
			case kept < keptDigits:
				x, _ = x.times(10)
				x = x.add(wide{digit})
			default:
				x[0] |= min(digit, 1)
				places++
			}
			if kept > 0 || x[0] != 0 {
				kept++
			}
		}
	}
	a, fits = x.shift(places, negative, rounding)
	return a, len(whole)+len(fraction) > 0, fits
}

// Float returns the float of the given size, 32 or 64 bits, that is nearest to a decimal.
func Float(a Int, scale, size int) float64 {
	// Both operands are exact, so the one division rounds correctly.
	if n := int64(a.Lo); size == 64 && a.Is64() && n > -1<<53 && n < 1<<53 && scale <= 22 {
		return float64(n) / math.Pow10(scale)
	}
	var space [MaxDigits + 3]byte
	f, _ := strconv.ParseFloat(string(Append(space[:0], a, scale)), size) // the text is a number in range
	return f
}

// FromFloat rounds the shortest decimal text of a finite f to scale, as Java's BigDecimal.valueOf would.
func FromFloat(f float64, scale int, rounding Rounding) (a Int, fits bool) {
	var space [32]byte
	a, _, fits = Parse(string(strconv.AppendFloat(space[:0], f, 'e', -1, 64)), scale, rounding)
	return a, fits
}
