package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["snappy"] = func() {
		snappyParse()
		snappyMove()
		snappyRoll()
	}
}

// These agree with ../snappy_amd64.go, which explains the method.
const (
	movesPerList = 1024 + 32
	toList       = 4 * movesPerList
	recipeList   = 8 * movesPerList
	shortMove    = 32
	farRecipes   = 64 * 128
)

// byType is a table for VPERMILPS, which looks it up by the two low bits of a tag.
func byType(values ...uint32) reg.VecVirtual {
	return load(table(func(i uint32) uint32 { return values[i%4] }))
}

func snappyParse() {
	kernel("snappyParse", "func(moves *int32, buffer *byte, in, stop, out int) (count, hard, nextIn, nextOut int, invalid bool)")
	p := parser{moves: Load(Param("moves"), GP64()), buffer: Load(Param("buffer"), GP64()), count: zero()}
	in, stop := Load(Param("in"), GP64()).(reg.GPVirtual), Load(Param("stop"), GP64())
	p.out = apply(VPBROADCASTD, Load(Param("out"), GP64()).(reg.GPVirtual).As32())
	p.zeros, p.ones, p.bytes3, p.bytes64 = splat(0), splat(1), splat(0x03030303), splat(0x40404040)
	p.hard, p.invalid = load(p.zeros), load(p.zeros)
	p.lengthBits, p.lengthBias = byType(63, 7, 63, 63), byType(1, 4, 1, 1)
	p.operandBits, p.offsetBits = byType(0, 0xFF, 0xFFFF, 0xFFFFFFFF), byType(0, 0x700, 0, 0)
	jumping := []Op{maskOf(0xF0F0F0F0F0F0F0F0), maskOf(0xFF00FF00FF00FF00), maskOf(0xFFFF0000FFFF0000), maskOf(0xFFFFFFFF00000000)}
	counting, headerSizes := countingBytes(), byType(0x05030202, 0, 0, 0)
	Comment("Every byte of entry is the position of the window's first tag.")
	entry := load(p.zeros)

	Label("window")
	p.window = load(at(p.buffer, in, 1))
	Comment("Where the next tag would start, were each byte a tag. The window's last tag jumps to itself.")
	kinds := apply(VPANDD, p.bytes3, p.window)
	literals := compare(VPTESTNMB, p.bytes3, p.window)
	sizes := apply(VPSHUFB, kinds, headerSizes)
	VPADDB(apply(VPANDD, everyLane(0x3F3F3F3F), apply(VPSRLW, U8(2), p.window)), sizes, literals, sizes)
	next, notLong := apply(VPADDB, counting, sizes), compare(VPCMPUB, lessThan, everyLane(62*0x01010101), sizes)
	jump := apply(VPBLENDMB, next, counting, compare(VPCMPUB, lessThan, p.bytes64, next, notLong))
	Comment("Lane k of tags makes k jumps, by doubling.")
	tags := load(entry)
	for _, lanes := range jumping {
		VPERMB(jump, tags, lanes, tags)
		jump = apply(VPERMB, jump, jump)
	}
	laterTags := apply(VPERMB, jump, tags)
	last := apply(VPERMB, apply(VPERMB, jump, jump), entry)
	Comment("A literal whose length does not fit its tag is left to the caller. It always ends a window.")
	lastTag := GP32()
	VMOVD(apply(VPERMB, p.window, last).AsX(), lastTag)
	ANDL(U32(0xF3), lastTag)
	CMPL(lastTag, U32(0xF0))
	JEQ(LabelRef("done"))
	VPSUBB(p.bytes64, apply(VPERMB, next, last), entry)

	p.operands = [2]reg.VecVirtual{load(at(p.buffer, in, 1).Offset(1)), load(at(p.buffer, in, 1).Offset(65))}
	p.afterTag = apply(VPADDD, p.ones, apply(VPBROADCASTD, in.As32()))
	p.list(tags, p.bytes64)
	p.list(laterTags, tags)
	ADDQ(U8(64), in)
	CMPQ(in, stop)
	JLT(LabelRef("window"))

	Label("done")
	Store(p.count, Return("count"))
	Store(firstLane(sumLanes(p.hard, p.zeros), 15), Return("hard"))
	skipped := firstLane(entry, 0)
	MOVBQZX(skipped.As8(), skipped)
	ADDQ(skipped, in)
	Store(in, Return("nextIn"))
	Store(firstLane(p.out, 0), Return("nextOut"))
	faults, invalid := compare(VPTESTMD, p.invalid, p.invalid), GP8()
	KORTESTW(faults, faults)
	SETNE(invalid)
	Store(invalid, Return("invalid"))
	finish()
}

type parser struct {
	moves, buffer, count reg.Register

	zeros, ones, bytes3, bytes64                    reg.VecVirtual
	lengthBits, lengthBias, operandBits, offsetBits reg.VecVirtual

	window, afterTag   reg.VecVirtual
	operands           [2]reg.VecVirtual
	out, hard, invalid reg.VecVirtual
}

// list appends the moves of up to 16 tags. A lane that repeats the one before it, the last of before for lane 0, is no tag.
func (p *parser) list(positions, before reg.VecVirtual) {
	Comment("Up to 16 tags become moves.")
	valid := compare(VPCMPD, notEqual, apply(VALIGND, U8(15), before, positions), positions)
	first := GP64()
	MOVQ(p.count, first)
	addBitCount(valid, p.count)
	tag := apply(VPSRLD, U8(24), apply(VPERMB, p.window, positions))
	operand := apply(VPADDB, everyLane(0x03020100), positions)
	VPERMI2B(p.operands[1], p.operands[0], operand)
	length := apply(VPANDD, apply(VPSRLD, U8(2), tag), apply(VPERMILPS, tag, p.lengthBits))
	VPADDD_Z(apply(VPERMILPS, tag, p.lengthBias), length, valid, length)
	offset := apply(VPANDD, apply(VPSLLD, U8(3), tag), apply(VPERMILPS, tag, p.offsetBits))
	const orOfAnd = 0xF8
	VPTERNLOGD(U8(orOfAnd), operand, apply(VPERMILPS, tag, p.operandBits), offset)

	ends := sumLanes(length, p.zeros)
	to := apply(VPADDD, apply(VPSUBD, length, ends), p.out)
	VPADDD(apply(VPERMD, ends, load(everyLane(15))), p.out, p.out)
	copies := compare(VPTESTMD, p.bytes3, tag, valid)
	from := apply(VPADDD, apply(VPSRLD, U8(24), positions), p.afterTag)
	VPSUBD(offset, to, copies, from)

	back := apply(VPSUBD, p.ones, offset) // a literal's wraps around, and so counts as far
	VMOVDQA32(p.ones, compare(VPCMPUD, atLeast, to, back, copies), p.invalid)
	far := everyLane(64)
	recipe := apply(VPADDD, apply(VPSLLD, U8(7), apply(VPMINUD, far, back)), length)
	long := compare(VPCMPUD, lessThan, length, load(everyLane(shortMove)))
	awkward, hard := compare(VPCMPUD, lessThan, length, offset, copies), compare(VPCMPUD, lessThan, far, back, copies)
	KORW(long, awkward, awkward)
	KORW(long, hard, hard)
	VPADDD(p.ones, p.hard, hard, p.hard)
	VPORD(everyLane(1<<31), to, awkward, to)

	move := at(p.moves, first, 4)
	VMOVDQU32(from, move)
	VMOVDQU32(to, move.Offset(toList))
	VMOVDQU32(recipe, move.Offset(recipeList))
}

// sumLanes returns the running totals of v's 32-bit lanes.
func sumLanes(v, zeros reg.VecVirtual) reg.VecVirtual {
	for distance := 1; distance < 16; distance *= 2 {
		v = apply(VPADDD, apply(VALIGND, U8(16-distance), zeros, v), v)
	}
	return v
}

func firstLane(v reg.VecVirtual, rotation int) reg.GPVirtual {
	lane := GP64()
	VMOVD(apply(VALIGND, U8(rotation), v, v).AsX(), lane.As32())
	return lane
}

const moveSignature = "func(moves *int32, count int, buffer, recipes *byte)"

type mover struct{ moves, count, buffer, recipes, start reg.Register }

func newMover(name string) mover {
	kernel(name, moveSignature)
	return mover{Load(Param("moves"), GP64()), Load(Param("count"), GP64()), Load(Param("buffer"), GP64()), Load(Param("recipes"), GP64()), zero()}
}

func (m mover) field(i reg.Register, list int) reg.GPVirtual {
	value := GP64()
	MOVL(at(m.moves, i, 4).Offset(list), value.As32())
	return value
}

// roll turns history, the 64 bytes before to, into the 64 bytes before the end of move i, and stores them.
func (m mover) roll(i reg.Register, from, to reg.GPVirtual, history reg.VecVirtual) {
	recipe := m.field(i, recipeList)
	CMPL(recipe.As32(), U32(farRecipes))
	CMOVQLT(m.start, from) // a near copy needs no load, and one from bytes just stored would wait for them
	VPERMT2B(at(m.buffer, from, 1), load(at(m.recipes, recipe, 1)), history)
	ANDL(U8(127), recipe.As32())
	ADDQ(recipe, to)
	VMOVDQU64(history, at(m.buffer, to, 1).Offset(-64))
}

func snappyMove() {
	m := newMover("snappyMove")
	i := zero()
	Label("move")
	from, to := m.field(i, 0), m.field(i, toList)
	TESTL(to.As32(), to.As32())
	JS(LabelRef("awkward"))
	bytes := YMM()
	VMOVDQU(at(m.buffer, from, 1), bytes)
	VMOVDQU(bytes, at(m.buffer, to, 1))
	Label("next")
	INCQ(i)
	CMPQ(i, m.count)
	JLT(LabelRef("move"))
	finish()

	Label("awkward")
	BTRL(U8(31), to.As32())
	m.roll(i, from, to, load(at(m.buffer, to, 1).Offset(-64)))
	JMP(LabelRef("next"))
}

func snappyRoll() {
	m := newMover("snappyRoll")
	first := m.field(zero(), toList)
	BTRL(U8(31), first.As32())
	history := load(at(m.buffer, first, 1).Offset(-64))
	repeat(m.count, 1, func(i reg.GPVirtual) {
		to := m.field(i, toList)
		BTRL(U8(31), to.As32())
		m.roll(i, m.field(i, 0), to, history)
	})
	finish()
}
