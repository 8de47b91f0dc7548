// Package text reads values as CSV files and folder names spell them, and guesses a column's type from its values.
package text

import (
	"math"
	"strconv"
	"unsafe"
)

// view returns b as a string, for a callee that keeps no reference to it.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func cutSign(b []byte) (digits []byte, negative bool) {
	if len(b) > 0 && (b[0] == '-' || b[0] == '+') {
		return b[1:], b[0] == '-'
	}
	return b, false
}

// Int reads a whole number of 64 bits.
func Int(b []byte) (int64, bool) {
	digits, negative := cutSign(b)
	if len(digits) == 0 {
		return 0, false
	}
	if len(digits) > 18 {
		n, err := strconv.ParseInt(view(b), 10, 64)
		return n, err == nil
	}
	var n int64
	for _, c := range digits {
		if c -= '0'; c > 9 {
			return 0, false
		}
		n = n*10 + int64(c)
	}
	if negative {
		return -n, true
	}
	return n, true
}

var exactPowers = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// Float reads a double: digits with an optional point and exponent, NaN, Inf or Infinity.
func Float(b []byte) (float64, bool) {
	digits, negative := cutSign(b)
	// Up to 15 digits and their power of ten are both exact, so one division rounds correctly.
	if len(digits) == 0 || view(digits) == "." {
		return 0, false
	}
	if len(digits) > 15 {
		return longFloat(b)
	}
	var mantissa int64
	point := -1
	for i, c := range digits {
		switch {
		case c-'0' <= 9:
			mantissa = mantissa*10 + int64(c-'0')
		case c == '.' && point < 0:
			point = len(digits) - 1 - i
		default:
			return longFloat(b)
		}
	}
	f := float64(mantissa) / exactPowers[max(point, 0)]
	if negative {
		return -f, true
	}
	return f, true
}

func longFloat(b []byte) (float64, bool) {
	switch digits, _ := cutSign(b); view(digits) {
	case "NaN", "Inf", "Infinity", "inf", "nan":
	default:
		for _, c := range digits { // Go also reads hexadecimal and underscores
			if c-'0' > 9 && c != '.' && c|0x20 != 'e' && c != '-' && c != '+' {
				return 0, false
			}
		}
	}
	f, err := strconv.ParseFloat(view(b), 64)
	return f, err == nil || math.IsInf(f, 0)
}

// Bool reads true or false in either case, as 1 or 0.
func Bool(b []byte) (int64, bool) {
	spells := func(word string) bool {
		same := len(b) == len(word)
		for i := 0; same && i < len(b); i++ {
			same = b[i]|0x20 == word[i]
		}
		return same
	}
	if spells("true") {
		return 1, true
	}
	return 0, spells("false")
}
