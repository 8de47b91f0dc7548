package expr

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func stringFunctions() []function {
	return slices.Concat(measuringFunctions(), cuttingFunctions(), buildingFunctions())
}

func measuringFunctions() []function {
	return []function{
		{signature: "length|len|char_length|character_length(str string|binary) int", doc: "The number of characters, or of bytes in a binary.",
			kernel: whenASCII(countBytes, perRow(func(r *row) { r.setCount(lengthOf(r.string(0), r.typeOf(0))) }))},
		{signature: "octet_length(str string|binary) int", doc: "The number of bytes.", kernel: perRow(func(r *row) { r.setCount(len(r.bytes(0))) })},
		{signature: "bit_length(str string|binary) int", doc: "The number of bits.", kernel: perRow(func(r *row) { r.setCount(8 * len(r.bytes(0))) })},
		{signature: "ascii(str string) int", doc: "The code point of the first character, or 0.", kernel: perRow(func(r *row) {
			if c, size := utf8.DecodeRune(r.bytes(0)); size > 0 {
				r.setInt(int64(c))
			}
		})},
		{signature: "instr(str string, part string) int", doc: "Where part first occurs, from 1, or 0.",
			kernel: perRow(func(r *row) { r.setInt(locate(r.string(1), r.string(0), 1)) })},
		{signature: "locate|position(part string, str string, from int = 1) int", doc: "Where part first occurs at or after from, or 0.",
			nulls: nullOnlyIf, kernel: perRow(func(r *row) {
				switch {
				case r.isNull(2):
				case r.isNull(0) || r.isNull(1):
					r.setNull()
				default:
					r.setInt(locate(r.string(0), r.string(1), r.int(2)))
				}
			})},
		{signature: "find_in_set(str string, list string) int", doc: "Where str stands in a comma-separated list, from 1, or 0.", kernel: perRow(findInSet)},
		{signature: "levenshtein(a string, b string, [limit int]) int", doc: "The edit distance, or -1 if it is over the limit.", kernel: perRow(editDistance)},
		{signature: "is_valid_utf8(str string) boolean", doc: "Whether str is valid UTF-8.", kernel: perRow(func(r *row) { r.setBool(utf8.Valid(r.bytes(0))) })},
	}
}

func cuttingFunctions() []function {
	trimmer := func(name, ends string, trim func(s, cutset string) string) []function {
		return []function{
			{signature: name + "(str string) string", doc: "str without spaces at " + ends + ".",
				kernel: perRow(func(r *row) { r.setString(trim(r.string(0), " ")) })},
			{signature: name + "(characters string, str string) string", doc: "str without any of the characters at " + ends + ".",
				kernel: perRow(func(r *row) { r.setString(trim(r.string(1), r.string(0))) })},
		}
	}
	return slices.Concat([]function{
		{signature: "substring|substr(str string|binary, pos int, len int = 2147483647) str", kernel: looped(substringLoop),
			doc: "len characters from position pos, which counts from 1, or from the end if it is negative."},
		{signature: "left(str string|binary, len int) str", doc: "The first len characters.",
			resolve: func(r *resolver, e *Expr) *Expr { return r.call("substring", e.Args[0], newInt(1), e.Args[1]) }},
		{signature: "right(str string, len int) string", doc: "The last len characters.", kernel: perRow(func(r *row) {
			if s := r.string(0); r.int(1) > 0 {
				r.setString(s[offsetFromEnd(s, r.int(1)):])
			}
		})},
		{signature: "substring_index(str string, delimiter string, count int) string", kernel: perRow(substringIndex),
			doc: "What precedes the count-th delimiter, or follows it when count is negative and counts from the end."},
		{signature: "split_part(str string, delimiter string, n int) string", fails: failsAlways, kernel: perRow(splitPart),
			doc: "The n-th part between delimiters, from 1, or from the end if n is negative."},
		{signature: "btrim(str string, characters string = ' ') string", doc: "str without any of the characters at either end.",
			resolve: func(r *resolver, e *Expr) *Expr { return r.call("trim", e.Args[1], e.Args[0]) }},
	}, trimmer("trim", "either end", strings.Trim), trimmer("ltrim", "its start", strings.TrimLeft), trimmer("rtrim", "its end", strings.TrimRight))
}

func isASCII(s string) bool {
	var seen uint64
	for ; len(s) >= 8; s = s[8:] {
		seen |= uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 | uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
	}
	for i := range len(s) {
		seen |= uint64(s[i])
	}
	return seen&0x8080808080808080 == 0
}

func lengthOf(s string, t types.Type) int {
	if t.Kind == types.Binary || isASCII(s) {
		return len(s)
	}
	return utf8.RuneCountInString(s)
}

// offsetOf returns the number of bytes in the first count characters of s.
func offsetOf(s string, count int64) int {
	if count >= int64(len(s)) {
		return len(s)
	}
	if count <= 0 || isASCII(s[:count]) {
		return int(max(count, 0))
	}
	for at := range s {
		if count--; count < 0 {
			return at
		}
	}
	return len(s)
}

// offsetFromEnd returns where the last count characters of s start.
func offsetFromEnd(s string, count int64) int {
	return offsetOf(s, int64(lengthOf(s, stringType))-count)
}

// substringBounds returns the bytes of s that substring takes.
func substringBounds(s string, t types.Type, pos, count int64) (from, to int) {
	start := max(pos-1, 0)
	if pos < 0 {
		start = int64(lengthOf(s, t)) + pos
	}
	count, start = count+min(start, 0), max(start, 0)
	if t.Kind == types.Binary {
		start = min(start, int64(len(s)))
		return int(start), int(min(start+max(count, 0), int64(len(s))))
	}
	from = offsetOf(s, start)
	return from, from + offsetOf(s[from:], count)
}

// substringLoop copies nothing: its spans point into the argument's bytes.
func substringLoop(out *vector.Vector, args []*step) {
	out.Bytes = args[0].Bytes
	text, spans, positions, counts := asString(out.Bytes), out.Spans(), args[1].Slots, args[2].Slots
	for i, span := range args[0].Spans() {
		from, to := substringBounds(spanOf(text, span), out.Type, int64(int32(positions[i])), int64(int32(counts[i])))
		spans[i] = vector.Span{Start: span.Start + uint32(from), Len: uint32(to - from)}
	}
}

func locate(part, s string, from int64) int64 {
	if from < 1 || part == "" {
		return min(max(from, 0), 1)
	}
	start := offsetOf(s, from-1)
	at := strings.Index(s[start:], part)
	if at < 0 {
		return 0
	}
	return int64(lengthOf(s[:start+at], stringType)) + 1
}

func findInSet(r *row) {
	position := 0
	for item := range strings.SplitSeq(r.string(1), ",") {
		if position++; item == r.string(0) {
			r.setCount(position)
			return
		}
	}
}

func editDistance(r *row) {
	distance := int64(levenshtein.ComputeDistance(r.string(0), r.string(1)))
	if r.has(2) && distance > r.int(2) {
		distance = -1
	}
	r.setInt(distance)
}

func substringIndex(r *row) {
	s, delimiter, count := r.string(0), r.string(1), r.int(2)
	if delimiter == "" || count == 0 {
		return
	}
	from, to := 0, len(s)
	for at := -1; count > 0; count-- {
		next := strings.Index(s[at+1:], delimiter)
		if at += 1 + next; next < 0 {
			to = len(s)
			break
		}
		to = at
	}
	for end := len(s); count < 0; count++ {
		at := strings.LastIndex(s[:end], delimiter)
		if at < 0 {
			from = 0
			break
		}
		from = at + len(delimiter)
		end = from - 1
	}
	r.setString(s[from:to])
}

func splitPart(r *row) {
	s, delimiter, n := r.string(0), r.string(1), r.int(2)
	switch {
	case n == 0:
		r.err = errIndexOfZero(r.call)
		return
	case delimiter == "":
		if n == 1 || n == -1 {
			r.setString(s)
		}
		return
	case n < 0:
		n += int64(strings.Count(s, delimiter)) + 2
	}
	for part := range strings.SplitSeq(s, delimiter) {
		if n--; n == 0 {
			r.setString(part)
			return
		}
	}
}
