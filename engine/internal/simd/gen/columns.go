package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["columns"] = func() {
		combine("addVectors", VPADDQ)
		combine("subtractVectors", VPSUBQ)
		combine("multiplyVectors", VPMULLQ)
		significantBits()
		selectRange()
		selectLess()
		selectFlags()
	}
}

// noteSignificant adds to seen the bits in which each lane differs from its sign.
func noteSignificant(v, seen reg.VecVirtual) {
	const firstOrDifference = 0xf6
	VPTERNLOGQ(U8(firstOrDifference), v, apply(VPSRAQ, U8(63), v), seen)
}

func combine(name string, instruction func(...Op)) {
	kernel(name, "func(dst *int64, a []int64, b *int64) (aBits, bBits uint64)")
	dst, a, b := Load(Param("dst"), GP64()), pointerTo("a"), Load(Param("b"), GP64())
	aBits, bBits := zeroVector(), zeroVector()
	repeat(lengthOf("a"), 8, func(i reg.GPVirtual) {
		x, y := load(at(a, i, 8)), load(at(b, i, 8))
		noteSignificant(x, aBits)
		noteSignificant(y, bBits)
		VMOVDQU64(apply(instruction, y, x), at(dst, i, 8))
	})
	Store(across(VPORQ, aBits), Return("aBits"))
	Store(across(VPORQ, bBits), Return("bBits"))
	finish()
}

func significantBits() {
	kernel("significantBits", "func(values []int64) uint64")
	values, seen := pointerTo("values"), zeroVector()
	repeat(lengthOf("values"), 8, func(i reg.GPVirtual) { noteSignificant(load(at(values, i, 8)), seen) })
	Store(across(VPORQ, seen), ReturnIndex(0))
	finish()
}

// selectRows ends a kernel that writes to out the rows of a slice that pass, of which test judges sixteen.
func selectRows(slice string, test func(i reg.GPVirtual) reg.OpmaskVirtual) {
	out, kept, counting, sixteens := Load(Param("out"), GP64()), zero(), countingLanes(), splat(16)
	repeat(lengthOf(slice), 16, func(i reg.GPVirtual) {
		passing := test(i)
		VMOVDQU32(compress(VPCOMPRESSD_Z, counting, passing), at(out, kept, 4))
		VPADDD(sixteens, counting, counting)
		addBitCount(passing, kept)
	})
	Store(kept, ReturnIndex(0))
	finish()
}

// bothHalves joins the masks of two tests of eight rows, the second 64 bytes on.
func bothHalves(test func(offset int) reg.OpmaskVirtual) reg.OpmaskVirtual {
	both := K()
	KUNPCKBW(test(0), test(64), both)
	return both
}

func selectRange() {
	kernel("selectRange", "func(out *int32, values []int64, low int64, span uint64) int")
	values, low, span := pointerTo("values"), quadsOf("low"), quadsOf("span")
	selectRows("values", func(i reg.GPVirtual) reg.OpmaskVirtual {
		return bothHalves(func(offset int) reg.OpmaskVirtual {
			return compare(VPCMPUQ, atLeast, apply(VPSUBQ, low, load(at(values, i, 8).Offset(offset))), span)
		})
	})
}

// selectLess and selectFlags turn over the outcomes that are set in flip.
func selectLess() {
	kernel("selectLess", "func(out *int32, a []int64, b *int64, flip uint64) int")
	a, b, flip := pointerTo("a"), Load(Param("b"), GP64()), K()
	KMOVQ(Load(Param("flip"), GP64()), flip)
	selectRows("a", func(i reg.GPVirtual) reg.OpmaskVirtual {
		less := bothHalves(func(offset int) reg.OpmaskVirtual {
			return compare(VPCMPQ, lessThan, at(b, i, 8).Offset(offset), load(at(a, i, 8).Offset(offset)))
		})
		KXORW(flip, less, less)
		return less
	})
}

func selectFlags() {
	kernel("selectFlags", "func(out *int32, flags []bool, flip uint64) int")
	flags, flip := pointerTo("flags"), K()
	KMOVQ(Load(Param("flip"), GP64()), flip)
	selectRows("flags", func(i reg.GPVirtual) reg.OpmaskVirtual {
		lanes := apply(VPMOVZXBD, at(flags, i, 1))
		set := compare(VPTESTMD, lanes, lanes)
		KXORW(flip, set, set)
		return set
	})
}
