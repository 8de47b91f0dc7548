package expr

import (
	"math/bits"

	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func bitFunctions() []function {
	operator := func(name, doc string) function {
		return function{signature: name + "(a T, b T) T", doc: doc, resolve: resolveBitwise, kernel: looped(func(out *vector.Vector, args []*step) {
			combineBits(name, out.Slots, args[0].Slots, args[1].Slots)
		})}
	}
	shift := func(name, doc string, move func(x, by, mask int64) int64) function {
		return function{signature: name + "(x int|bigint, by int) x", doc: doc, kernel: looped(func(out *vector.Vector, args []*step) {
			width, by := int64(widthOf(out.Type)), args[1].Slots
			mask, unused := int64(^uint64(0)>>(63-width)), 63-width
			for i, x := range args[0].Slots {
				out.Slots[i] = move(x, by[i]&width, mask) << unused >> unused
			}
		})}
	}
	return []function{
		operator("&", "The bitwise AND of two integers."),
		operator("|", "The bitwise OR of two integers."),
		operator("^", "The bitwise XOR of two integers."),
		{signature: "~(x integral) x", doc: "x with every bit flipped.", kernel: ofSlot(func(x int64) int64 { return ^x })},
		shift("shiftleft", "x shifted left; also written `x << by`.", func(x, by, _ int64) int64 { return x << by }),
		shift("shiftright", "x shifted right, keeping its sign; also written `x >> by`.", func(x, by, _ int64) int64 { return x >> by }),
		shift("shiftrightunsigned", "x shifted right, filled with zeros; also written `x >>> by`.",
			func(x, by, mask int64) int64 { return int64(uint64(x&mask) >> by) }),
		{signature: "bit_count(x integral|boolean) int", doc: "The number of bits that are set, of 64.",
			kernel: ofSlot(func(x int64) int64 { return int64(bits.OnesCount64(uint64(x))) })},
		{signature: "bit_get|getbit(x integral, position int) tinyint", doc: "One bit of x, counted from 0 at the low end.", fails: failsAlways,
			kernel: perRow(func(r *row) {
				if position := r.int(1); position < 0 || position > int64(widthOf(r.typeOf(0))) {
					r.fail("INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE", "a %v has no bit %d", r.typeOf(0), position)
				} else {
					r.setInt(r.int(0) >> position & 1)
				}
			})},
	}
}

// ofSlot returns the kernel of a function of one integer, date or time that cannot fail.
func ofSlot(compute func(x int64) int64) kernelMaker {
	return looped(func(out *vector.Vector, args []*step) {
		for i, x := range args[0].Slots {
			out.Slots[i] = compute(x)
		}
	})
}

func resolveBitwise(r *resolver, call *Expr) *Expr {
	if call.Type.Kind == types.Null {
		return NewNull(intType)
	}
	if !call.Type.IsIntegral() {
		return r.mismatch("BINARY_OP_WRONG_TYPE", call, "the operator takes integers")
	}
	return call
}

func combineBits(operator string, dst, a, b []int64) {
	dst, b = dst[:len(a)], b[:len(a)]
	switch operator {
	case "&":
		for i, x := range a {
			dst[i] = x & b[i]
		}
	case "|":
		for i, x := range a {
			dst[i] = x | b[i]
		}
	default:
		for i, x := range a {
			dst[i] = x ^ b[i]
		}
	}
}
