package expr

import (
	"encoding/binary"
	"math"

	"github.com/aqebench/aqebench/engine/vector"
)

// Most columns are ASCII and lie close together, so one check of a batch's bytes spares a check of each string.

// asciiStretch returns the bytes that hold all of v's strings, if they are ASCII and hold little else.
func asciiStretch(v *vector.Vector) (from, to uint32, ok bool) {
	from, total := uint32(math.MaxUint32), 0
	for _, span := range v.Spans() {
		if span.Len > 0 {
			from, to = min(from, span.Start), max(to, span.Start+span.Len)
		}
		total += int(span.Len)
	}
	from = min(from, to)
	const bytesPerCall = 32 // what checking one string costs beside its bytes
	return from, to, int(to-from) <= total+bytesPerCall*v.Len() && isASCII(asString(v.Bytes[from:to]))
}

// whenASCII returns a kernel that runs loop, which ignores NULLs, on each batch of its one argument that has an asciiStretch
// and no dictionary, and general on any other.
func whenASCII(newLoop func() func(out, in *vector.Vector, from, to uint32), general kernelMaker) kernelMaker {
	return func(p *program, call *Expr) kernel {
		arg, otherwise, loop := p.operand(call.Args[0]), general(p, call), newLoop()
		var out vector.Buffer
		return func(in rows) (*vector.Vector, error) {
			if arg.Dict == nil {
				if from, to, ok := asciiStretch(arg.Vector); ok {
					loop(out.Reset(call.Type, in.count()), arg.Vector, from, to)
					inheritNulls(&out, arg)
					return &out.Vector, nil
				}
			}
			return otherwise(in)
		}
	}
}

func countBytes() func(out, in *vector.Vector, _, _ uint32) {
	return func(out, in *vector.Vector, _, _ uint32) {
		for i, span := range in.Spans() {
			out.Slots[i] = int64(span.Len)
		}
	}
}

// flipCase changes the case of the 26 letters from first on, eight bytes at a time.
func flipCase(first byte) func() func(out, in *vector.Vector, from, to uint32) {
	const each = 0x0101010101010101
	reachesFirst, passesLast := each*uint64(0x80-first), each*uint64(0x80-first-26)
	return func() func(out, in *vector.Vector, from, to uint32) {
		var text []byte
		return func(out, in *vector.Vector, from, to uint32) {
			text = vector.Resize(text, int(to-from)+8)
			clear(text[copy(text, in.Bytes[from:to]):])
			for rest := text; len(rest) >= 8; rest = rest[8:] {
				word := binary.LittleEndian.Uint64(rest)
				letters := (word + reachesFirst) &^ (word + passesLast) & (each * 0x80)
				binary.LittleEndian.PutUint64(rest, word^letters>>2)
			}
			out.Bytes = text[:to-from]
			spans := out.Spans()
			for i, span := range in.Spans() {
				spans[i] = vector.Span{Start: min(span.Start-from, to-from), Len: span.Len} // an empty one may start anywhere
			}
		}
	}
}
