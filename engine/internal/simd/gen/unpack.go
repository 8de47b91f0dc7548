package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["unpack"] = func() {
		unpack()
		unpackRuns()
		locateValues()
	}
}

// unpacker gives each lane the four bytes that hold its value.
// Sixteen values are a whole number of bytes, so one permutation serves all.
type unpacker struct {
	width                        reg.GPVirtual
	bytes, shifts, mask, largest reg.VecVirtual
}

func newUnpacker(firstBit reg.VecVirtual) unpacker {
	u := unpacker{width: GP64(), largest: splat(0)}
	Load(Param("width"), u.width.As32())
	widths, ones := apply(VPBROADCASTD, u.width.As32()), load(everyLane(1))
	starts := apply(VPADDD, apply(VPMULLD, widths, countingLanes()), firstBit)
	u.bytes = apply(VPADDD, everyLane(0x03020100), apply(VPMULLD, everyLane(eachByte), apply(VPSRLD, U8(3), starts)))
	u.shifts, u.mask = apply(VPANDD, everyLane(7), starts), apply(VPSUBD, ones, apply(VPSLLVD, widths, ones))
	return u
}

// sixteen returns the values at src, and moves src past them.
func (u unpacker) sixteen(src reg.Register) reg.VecVirtual {
	values := apply(VPANDD, u.mask, apply(VPSRLVD, u.shifts, apply(VPERMB, Mem{Base: src}, u.bytes)))
	LEAQ(at(src, u.width, 2), src)
	return values
}

// allButLast unpacks whole vectors until at most 16 values are left. It returns those, and a mask of them.
func (u unpacker) allButLast(dst, src, left reg.Register) (reg.VecVirtual, reg.OpmaskVirtual) {
	JMP(LabelRef("check"))
	Label("loop")
	values := u.sixteen(src)
	VMOVDQU32(values, Mem{Base: dst})
	VPMAXUD(values, u.largest, u.largest)
	ADDQ(U8(64), dst)
	SUBQ(U8(16), left)
	Label("check")
	CMPQ(left, U8(16))
	JGT(LabelRef("loop"))
	bits, tail := GP64(), K()
	MOVQ(I32(-1), bits)
	BZHIQ(left, bits, bits)
	KMOVQ(bits, tail)
	values = u.sixteen(src)
	VPMAXUD(values, u.largest, tail, u.largest)
	return values, tail
}

func (u unpacker) returnLargest() {
	for distance := 8; distance > 0; distance /= 2 {
		VPMAXUD(apply(VALIGND, U8(distance), u.largest, u.largest), u.largest, u.largest)
	}
	Store(firstLane(u.largest).As32(), Return("largest"))
	finish()
}

func unpack() {
	kernel("unpackVectors", "func(dst []int32, src *byte, bit, width uint32) (largest uint32)")
	u, dst := newUnpacker(apply(VPBROADCASTD, Load(Param("bit"), GP32()))), pointerTo("dst")
	values, tail := u.allButLast(dst, Load(Param("src"), GP64()), lengthOf("dst"))
	VMOVDQU32(values, tail, Mem{Base: dst})
	u.returnLargest()
}

// unpackRuns stops at a run that does not fit, or whose header has more than two bytes. It reads and writes past the slices' ends.
func unpackRuns() {
	kernel("unpackRuns", "func(dst []int32, src []byte, width uint32) (values, bytes int, largest uint32)")
	u, values, bytes := newUnpacker(splat(0)), zero(), zero()
	valueBytes := GP64()
	LEAQ(Mem{Base: u.width, Disp: 7}, valueBytes)
	SHRQ(U8(3), valueBytes)

	Label("run")
	src, dst, count, nextValues, nextBytes := pointerTo("src"), pointerTo("dst"), GP64(), GP64(), GP64()
	LEAQ(at(dst, values, 4), dst)
	MOVBQZX(at(src, bytes, 1), count)
	LEAQ(Mem{Base: bytes, Disp: 1}, nextBytes)
	CMPQ(count, U8(0x7F))
	JLS(LabelRef("header"))
	high := GP64()
	MOVBQSX(at(src, nextBytes, 1), high)
	SHLQ(U8(7), high)
	JS(LabelRef("done"))
	LEAQ(at(count, high, 1).Offset(-0x80), count)
	INCQ(nextBytes)
	Label("header")
	ADDQ(nextBytes, src)
	checkRoom := func() {
		LEAQ(at(values, count, 1), nextValues)
		CMPQ(nextValues, lengthOf("dst"))
		JGT(LabelRef("done"))
		CMPQ(nextBytes, lengthOf("src"))
		JGT(LabelRef("done"))
		MOVQ(nextValues, values)
		MOVQ(nextBytes, bytes)
	}
	SHRQ(U8(1), count)
	JCC(LabelRef("repeated"))
	size := GP64()
	MOVQ(count, size)
	IMULQ(u.width, size)
	ADDQ(size, nextBytes)
	SHLQ(U8(3), count)
	checkRoom()
	last, _ := u.allButLast(dst, src, count)
	VMOVDQU32(last, Mem{Base: dst})
	JMP(LabelRef("run"))

	Label("repeated")
	ADDQ(valueBytes, nextBytes)
	checkRoom()
	value := apply(VPANDD, u.mask, apply(VPBROADCASTD, Mem{Base: src}))
	VPMAXUD(value, u.largest, u.largest)
	Label("fill")
	VMOVDQU32(value, Mem{Base: dst})
	VMOVDQU32(value, Mem{Base: dst, Disp: 64})
	ADDQ(U32(128), dst)
	SUBQ(U8(32), count)
	JGT(LabelRef("fill"))
	JMP(LabelRef("run"))

	Label("done")
	Store(values, Return("values"))
	Store(bytes, Return("bytes"))
	u.returnLargest()
}

func locateValues() {
	kernel("locateValues", "func(nulls *bool, positions *int32, levels []int32, present int32) (values int)")
	nulls, positions, levels := Load(Param("nulls"), GP64()), Load(Param("positions"), GP64()), pointerTo("levels")
	present, zeros, ones, lastLane := apply(VPBROADCASTD, Load(Param("present"), GP32())), splat(0), splat(1), splat(15)
	last := splat(0xFFFFFFFF)
	repeat(lengthOf("levels"), 16, func(i reg.GPVirtual) {
		isValue := apply(VPBLENDMD, ones, zeros, compare(VPCMPEQD, at(levels, i, 4), present))
		VPMOVDB(apply(VPXORD, ones, isValue), at(nulls, i, 1))
		totals := runningTotals(isValue, zeros)
		VMOVDQU32(apply(VPMAXSD, zeros, apply(VPADDD, totals, last)), at(positions, i, 4))
		VPADDD(apply(VPERMD, totals, lastLane), last, last)
	})
	Store(firstLane(apply(VPADDD, ones, last)), Return("values"))
	finish()
}
