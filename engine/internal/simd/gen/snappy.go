package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The method is explained in ../unsnappy_amd64.go.
func init() {
	families["snappy"] = func() {
		snappyFindTags()
		snappyRunTags()
	}
}

const eachByte = 0x01010101

func snappyFindTags() {
	kernel("snappyFindTags", "func(tags *uint32, buffer *byte, in, stop int) (count, next int)")
	tags, buffer, count := Load(Param("tags"), GP64()), Load(Param("buffer"), GP64()), zero()
	in, stop := Load(Param("in"), GP64()), Load(Param("stop"), GP64())
	threes, sixtyFours, lengthBits, longest := splat(3*eachByte), splat(64*eachByte), splat(63*eachByte), splat(61*eachByte)
	counting, headerSizes, fourBytes := countingBytes(), splat(0x05030202), splat(0x03020100)
	jumping := []Op{maskOf(0xF0F0F0F0F0F0F0F0), maskOf(0xFF00FF00FF00FF00), maskOf(0xFFFF0000FFFF0000), maskOf(0xFFFFFFFF00000000)}
	Comment("Every byte of entry is the position of the window's first tag.")
	entry := splat(0)

	Label("window")
	window := load(at(buffer, in, 1))
	Comment("Where the next tag would start, were each byte a tag. The window's last tag jumps to itself.")
	sizes := apply(VPSHUFB, apply(VPANDD, threes, window), headerSizes)
	VPADDB(apply(VPANDD, lengthBits, apply(VPSRLW, U8(2), window)), sizes, compare(VPTESTNMB, threes, window), sizes)
	next := apply(VPADDB, counting, sizes)
	room := apply(VPMINUB, longest, apply(VPSUBB, counting, lengthBits))
	jump := apply(VPBLENDMB, next, counting, compare(VPCMPUB, atLeast, sizes, room))
	Comment("Lane k of positions makes k jumps, by doubling.")
	positions := load(entry)
	for _, lanes := range jumping {
		VPERMB(jump, positions, lanes, positions)
		jump = apply(VPERMB, jump, jump)
	}
	later := apply(VPERMB, jump, positions)
	last := apply(VPERMB, apply(VPERMB, jump, jump), entry)
	Comment("A literal whose length does not fit its tag is always the last, and its window is left to the caller.")
	lastSize := GP32()
	VMOVD(apply(VPERMB, sizes, last).AsX(), lastSize)
	CMPB(lastSize.As8(), U8(61))
	JHI(LabelRef("done"))
	VPSUBB(sixtyFours, apply(VPERMB, next, last), entry)
	for half, some := range []reg.VecVirtual{positions, later} {
		words := apply(VPADDB, fourBytes, some)
		VPERMI2B(at(buffer, in, 1).Offset(64), window, words)
		VMOVDQU32(words, at(tags, count, 4).Offset(64*half))
	}
	addBitCount(compare(VPCMPD, notEqual, last, positions), count)
	addBitCount(compare(VPCMPD, notEqual, last, later), count)
	INCQ(count)
	ADDQ(U8(64), in)
	CMPQ(in, stop)
	JLT(LabelRef("window"))

	Label("done")
	Store(count, Return("count"))
	skipped := firstLane(entry)
	MOVBQZX(skipped.As8(), skipped)
	ADDQ(skipped, in)
	Store(in, Return("next"))
	finish()
}

// A group's moves are three lists, at these offsets. There are two groups: one is listed while the other is moved.
const (
	fromList   = 0
	toList     = 64
	recipeList = 128
	groupBytes = 256
)

const (
	plainMove  = 32
	farRecipes = 64 * 128
	// A group in which more copies than this are near is rolled.
	mostNearCopies = 4
)

type tagRunner struct {
	tags, buffer, recipes, group, start reg.Register
	// rolling is above mostNearCopies if the group that was listed last must be rolled.
	rolling reg.GPVirtual
	// history holds the 64 bytes before the address end, unless that is 0.
	end     reg.GPVirtual
	history reg.VecVirtual

	in, out, size, zeros, ones, threes, far, lastLane, lowHalves reg.VecVirtual
	lengthBits, lengthBias, headerSizes, operandBits, offsetBits reg.VecVirtual
}

// byKind is a table for VPERMILPS, which looks it up by the two low bits of a tag.
func byKind(values ...uint32) reg.VecVirtual {
	return load(table(func(i uint32) uint32 { return values[i%4] }))
}

func snappyRunTags() {
	kernel("snappyRunTags", "func(tags []uint32, buffer, recipes *byte, in, out, size uint32) (next int)")
	r := tagRunner{tags: pointerTo("tags"), buffer: Load(Param("buffer"), GP64()), recipes: Load(Param("recipes"), GP64()), start: zero(), rolling: GP64()}
	left := lengthOf("tags")
	r.group, r.end, r.history = GP64(), zero(), splat(0)
	LEAQ(AllocLocal(4*groupBytes).Offset(2*groupBytes-1), r.group)
	ANDQ(I32(-2*groupBytes), r.group)
	parameter := func(name string) reg.VecVirtual { return apply(VPBROADCASTD, Load(Param(name), GP32())) }
	r.in, r.out, r.size = parameter("in"), parameter("out"), parameter("size")
	r.zeros, r.ones, r.threes, r.far, r.lastLane, r.lowHalves = splat(0), splat(1), splat(3), splat(64), splat(15), splat(0xFFFF)
	r.lengthBits, r.lengthBias, r.headerSizes = byKind(63, 7, 63, 63), byKind(1, 4, 1, 1), byKind(1<<16, 2<<16, 3<<16, 5<<16)
	r.operandBits, r.offsetBits = byKind(0, 0xFF, 0xFFFF, 0xFFFFFF), byKind(0, 0x700, 0, 0)
	r.list()

	Label("group")
	rolling := GP64()
	MOVQ(r.rolling, rolling)
	XORQ(U32(groupBytes), r.group)
	SUBQ(U8(16), left)
	JLE(LabelRef("listed"))
	r.list()
	Label("listed")
	moves := GP64()
	MOVQ(r.group, moves)
	XORQ(U32(groupBytes), moves)
	CMPQ(rolling, U8(mostNearCopies))
	JHI(LabelRef("roll"))
	r.move(moves)
	XORQ(r.end, r.end)
	JMP(LabelRef("moved"))
	Label("roll")
	r.roll(moves)
	Label("moved")
	TESTQ(left, left)
	JGT(LabelRef("group"))
	Store(firstLane(r.out), Return("next"))
	finish()

	Label("invalid")
	MOVQ(I32(-1), left)
	Store(left, Return("next"))
	finish()
}

// list turns the next 16 tags into moves.
func (r *tagRunner) list() {
	Comment("List the moves of 16 tags.")
	tag := load(Mem{Base: r.tags})
	ADDQ(U8(64), r.tags)
	copies, literals := compare(VPTESTMD, r.threes, tag), compare(VPTESTNMD, r.threes, tag)
	length := apply(VPANDD, apply(VPSRLD, U8(2), tag), apply(VPERMILPS, tag, r.lengthBits))
	VPADDD(apply(VPERMILPS, tag, r.lengthBias), length, length)
	offset := apply(VPANDD, apply(VPSLLD, U8(3), tag), apply(VPERMILPS, tag, r.offsetBits))
	const orOfAnd = 0xF8
	VPTERNLOGD(U8(orOfAnd), apply(VPSRLD, U8(8), tag), apply(VPERMILPS, tag, r.operandBits), offset)

	Comment("One running total: bytes written in its low half, bytes read in its high half.")
	totals := apply(VPADDD, apply(VPERMILPS, tag, r.headerSizes), length)
	VPADDD(apply(VPSLLD, U8(16), length), totals, literals, totals)
	totals = runningTotals(totals, r.zeros)
	written, read := apply(VPANDD, r.lowHalves, totals), apply(VPSRLD, U8(16), totals)
	to := apply(VPADDD, written, apply(VPSUBD, length, r.out))
	from := apply(VPADDD, read, apply(VPSUBD, length, r.in))
	VPSUBD(offset, to, copies, from)
	VPADDD(apply(VPERMD, written, r.lastLane), r.out, r.out)
	VPADDD(apply(VPERMD, read, r.lastLane), r.in, r.in)
	KORTESTW(compare(VPCMPUD, atLeast, to, from, copies), compare(VPCMPUD, lessThan, r.out, r.size))
	JNE(LabelRef("invalid"))

	back := apply(VPMINUD, r.far, apply(VPSUBD, r.ones, offset)) // a literal's wraps around, and so counts as far
	VMOVDQA32(from, Mem{Base: r.group, Disp: fromList})
	VMOVDQA32(to, Mem{Base: r.group, Disp: toList})
	VMOVDQA32(apply(VPADDD, apply(VPSLLD, U8(7), back), length), Mem{Base: r.group, Disp: recipeList})
	Comment("A move that is long, or that repeats its own bytes, cannot be a plain one.")
	plainLength := apply(VPMINUD, everyLane(plainMove), apply(VPADDD, r.ones, back))
	KMOVW(compare(VPCMPUD, lessThan, length, plainLength), r.rolling.As32())
	SHLQ(U8(4), r.rolling)
	addBitCount(compare(VPCMPUD, lessThan, r.far, back), r.rolling)
}

func moveField(moves reg.Register, list, i int) reg.GPVirtual {
	value := GP64()
	MOVL(Mem{Base: moves, Disp: list + 4*i}, value.As32())
	return value
}

func (r *tagRunner) move(moves reg.Register) {
	for i := range 16 {
		bytes := YMM()
		VMOVDQU64(at(r.buffer, moveField(moves, fromList, i), 1), bytes)
		VMOVDQU64(bytes, at(r.buffer, moveField(moves, toList, i), 1))
	}
}

func (r *tagRunner) roll(moves reg.Register) {
	end, history := r.end, r.history
	TESTQ(end, end)
	JNE(LabelRef("rolling"))
	LEAQ(at(r.buffer, moveField(moves, toList, 0), 1), end)
	VMOVDQU64(Mem{Base: end, Disp: -64}, history)
	Label("rolling")
	for i := range 16 {
		from, recipe := moveField(moves, fromList, i), moveField(moves, recipeList, i)
		CMPL(recipe.As32(), U32(farRecipes))
		CMOVQLT(r.start, from) // a near copy needs no load, and one of bytes just stored would wait for them
		VPERMT2B(at(r.buffer, from, 1), load(at(r.recipes, recipe, 1)), history)
		ANDL(U8(127), recipe.As32())
		ADDQ(recipe, end)
		VMOVDQU64(history, Mem{Base: end, Disp: -64})
	}
}
