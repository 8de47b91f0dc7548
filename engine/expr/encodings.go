package expr

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"math"
	"math/bits"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

func encodingFunctions() []function {
	return slices.Concat(charsetFunctions(), []function{
		{signature: "hex(x bigint|binary|string) string", doc: "A number or bytes in hexadecimal.", kernel: perRow(func(r *row) {
			if r.typeOf(0).IsBytes() {
				r.setUpper(hex.AppendEncode(r.text(), r.bytes(0)))
			} else {
				r.setUpper(strconv.AppendUint(r.text(), uint64(r.int(0)), 16))
			}
		})},
		{signature: "unhex(digits string) binary", doc: "The bytes of hexadecimal digits, or NULL if they are not.", nulls: nullAtTimes,
			kernel: perRow(func(r *row) { r.setIfValid(appendUnhexed(r.text(), r.bytes(0))) })},
		{signature: "bin(x bigint) string", doc: "x in binary digits.", kernel: perRow(func(r *row) { r.setAppended(strconv.AppendUint(r.text(), uint64(r.int(0)), 2)) })},
		{signature: "conv(digits string, from int, to int) string", doc: "A 64-bit number in another base, from 2 to 36. It is unsigned unless to is negative.",
			nulls: nullAtTimes, fails: failsOrWraps, kernel: perRow(convertBase)},
		{signature: "base64(data binary) string", doc: "Base 64, in lines of 76 characters.", kernel: perRow(func(r *row) {
			const bytesPerLine = 57
			text, lineEnd := r.text(), ""
			for line := range slices.Chunk(r.bytes(0), bytesPerLine) {
				text, lineEnd = base64.StdEncoding.AppendEncode(append(text, lineEnd...), line), "\r\n"
			}
			r.setAppended(text)
		})},
		{signature: "unbase64(text string) binary", doc: "The bytes of base 64. Other characters are skipped.", fails: failsAlways,
			kernel: perRow(func(r *row) { r.setConverted(appendUnbase64(r.text(), r.bytes(0))) })},
		{signature: "to_binary(text string, format const string = 'hex') binary", doc: "The bytes of text in 'hex', 'base64' or 'utf-8'.",
			nulls: nullAtTimes, fails: failsAlways, resolve: resolveToBinary, kernel: perRow(toBinary)},
		{signature: "try_to_binary(text string, format const string = 'hex') binary", doc: "The same, or NULL for text that is not valid.", resolve: tryOf("to_binary")},
		{signature: "url_encode(str string) string", doc: "str as a form's field is sent.", kernel: perRow(urlEncode)},
		{signature: "url_decode(str string) string", doc: "The reverse of url_encode.", fails: failsAlways, kernel: perRow(func(r *row) {
			if decoded, err := url.QueryUnescape(r.string(0)); err != nil {
				r.fail("CANNOT_DECODE_URL", "'%s' has an %v", r.string(0), err)
			} else {
				r.setAppended(appendValidUTF8(r.text(), decoded))
			}
		})},
		{signature: "try_url_decode(str string) string", doc: "The same, or NULL for text that is not valid.", resolve: tryOf("url_decode")},
		{signature: "quote(str string) string", doc: "str in single quotes, with a backslash before its own.", kernel: perRow(func(r *row) {
			r.setAppended(append(append(append(r.text(), '\''), strings.ReplaceAll(r.string(0), "'", `\'`)...), '\''))
		})},
		{signature: "luhn_check(digits string) boolean", doc: "Whether the digits pass the check of card numbers.", kernel: perRow(luhnCheck)},
	})
}

// setUpper is setAppended for digits whose letters must be capitals.
func (r *row) setUpper(text []byte) {
	for i := len(r.text()); i < len(text); i++ {
		if text[i]-'a' < 26 {
			text[i] -= 'a' - 'A'
		}
	}
	r.setAppended(text)
}

func (r *row) setIfValid(text []byte, valid bool) {
	if valid {
		r.setAppended(text)
	} else {
		r.setNull()
	}
}

func (r *row) setConverted(text []byte, valid bool) {
	if valid {
		r.setAppended(text)
	} else {
		r.fail("CONVERSION_INVALID_INPUT", "%s is given text that is not valid", r.describe())
	}
}

// appendUnhexed reads an odd number of digits as if a zero came first.
func appendUnhexed(dst, digits []byte) ([]byte, bool) {
	var err error
	if len(digits)%2 == 1 {
		dst, err = hex.AppendDecode(dst, []byte{'0', digits[0]})
	}
	if err == nil {
		dst, err = hex.AppendDecode(dst, digits[len(digits)%2:])
	}
	return dst, err == nil
}

const base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// appendUnbase64 skips what is not base 64 and needs no padding, as Java's MIME decoder does.
func appendUnbase64(dst, text []byte) ([]byte, bool) {
	text, afterPadding, _ := bytes.Cut(text, []byte("="))
	var pending, count uint
	for _, c := range text {
		if digit := strings.IndexByte(base64Digits, c); digit >= 0 {
			if pending, count = pending<<6|uint(digit), count+6; count >= 8 {
				count -= 8
				dst = append(dst, byte(pending>>count))
			}
		}
	}
	return dst, count < 6 && !bytes.ContainsAny(afterPadding, base64Digits)
}

func resolveToBinary(r *resolver, call *Expr) *Expr {
	if format := call.Args[1].Value; !format.Null && !slices.Contains([]string{"hex", "base64", "utf-8", "utf8"}, strings.ToLower(format.Str)) {
		return r.mismatch("INVALID_ARG_VALUE", call, "the format must be 'hex', 'base64' or 'utf-8'")
	}
	return call
}

func toBinary(r *row) {
	switch format := r.string(1); {
	case strings.EqualFold(format, "hex"):
		r.setConverted(appendUnhexed(r.text(), r.bytes(0)))
	case strings.EqualFold(format, "base64"):
		text, valid := appendUnbase64(r.text(), r.bytes(0))
		r.setConverted(text, valid && strings.Trim(r.string(0), base64Digits+"= \t\r\n") == "")
	default:
		r.setString(r.string(0))
	}
}

func convertBase(r *row) {
	const largestBase = 36
	digits, from, to := strings.Trim(r.string(0), " "), r.int(1), max(r.int(2), -r.int(2))
	if digits == "" || min(from, to) < 2 || max(from, to) > largestBase {
		r.setNull()
		return
	}
	digits, negative := strings.CutPrefix(digits, "-")
	n, fits := leadingNumber(digits, uint64(from))
	if !fits && r.call.Mode == ANSI {
		r.invalid("ARITHMETIC_OVERFLOW", "%s overflows 64 bits", r.describe())
		return
	}
	text := r.text()
	switch signed := r.int(2) < 0; {
	case signed && int64(n) < 0:
		text, n = append(text, '-'), -n
	case signed && negative:
		text = append(text, '-')
	case negative && int64(n) < 0:
		n = math.MaxUint64
	case negative:
		n = -n
	}
	r.setUpper(strconv.AppendUint(text, n, int(to)))
}

// leadingNumber reads digits up to the first that the base lacks. One that does not fit is all ones.
func leadingNumber(digits string, base uint64) (n uint64, fits bool) {
	for _, c := range []byte(digits) {
		digit := uint64(c - '0')
		if digit > 9 {
			digit = uint64((c|0x20)-'a') + 10
		}
		if digit >= base {
			break
		}
		high, low := bits.Mul64(n, base)
		if n = low + digit; high != 0 || n < low {
			return math.MaxUint64, false
		}
	}
	return n, true
}

// urlEncode differs from url.QueryEscape as Java does: it keeps * and escapes ~.
func urlEncode(r *row) {
	const hexDigits = "0123456789ABCDEF"
	text := r.text()
	for _, c := range r.bytes(0) {
		switch {
		case (c|0x20)-'a' < 26 || c-'0' <= 9 || strings.IndexByte("-_.*", c) >= 0:
			text = append(text, c)
		case c == ' ':
			text = append(text, '+')
		default:
			text = append(text, '%', hexDigits[c>>4], hexDigits[c&15])
		}
	}
	r.setAppended(text)
}

// appendValidUTF8 puts U+FFFD for each broken sequence.
func appendValidUTF8(dst []byte, s string) []byte {
	for s != "" {
		c, size := utf8.DecodeRuneInString(s)
		for c == utf8.RuneError && size < len(s) && !utf8.FullRuneInString(s[:size+1]) {
			size++
		}
		dst, s = utf8.AppendRune(dst, c), s[size:]
	}
	return dst
}

func luhnCheck(r *row) {
	digits, sum := r.bytes(0), 0
	for i, c := range digits {
		if c-'0' > 9 {
			return
		}
		digit := int(c-'0') << ((len(digits) - 1 - i) % 2)
		sum += digit/10 + digit%10
	}
	r.setBool(len(digits) > 0 && sum%10 == 0)
}
