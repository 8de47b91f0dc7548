package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["hashing"] = func() {
		prefetchHomes()
		keepMembers()
		extremes()
		packField()
		for _, groups := range []int{1, 4, 8} {
			sumByGroup(groups)
		}
		countByGroup()
	}
}

func quadsOf(param string) reg.VecVirtual { return apply(VPBROADCASTQ, Load(Param(param), GP64())) }

func zeroVector() reg.VecVirtual {
	v := ZMM()
	VPXORQ(v, v, v)
	return v
}

// across combines the 64-bit lanes of v into its lowest, and returns that.
func across(instruction func(...Op), v reg.VecVirtual) reg.Register {
	for _, lanes := range []uint8{4, 2, 1} {
		instruction(apply(VALIGNQ, U8(lanes), v, v), v, v)
	}
	result := GP64()
	VMOVQ(v.AsX(), result)
	return result
}

func prefetchHomes() {
	kernel("prefetchHomes", "func(table, hashes []uint64, shift uint64)")
	table, hashes := pointerTo("table"), pointerTo("hashes")
	Load(Param("shift"), reg.RCX)
	repeat(lengthOf("hashes"), 1, func(i reg.GPVirtual) {
		home := GP64()
		MOVQ(at(hashes, i, 8), home)
		SHRQ(reg.CL, home)
		PREFETCHT1(at(table, home, 8))
	})
	RET()
}

// keepMembers reads the set as 32-bit words. Where sixteen values lie just above the first, as in sorted input, one load replaces the gather.
func keepMembers() {
	kernel("keepMembers", "func(dst *int32, values []int64, set *uint64, base int64, size uint64) int")
	dst, values, set := Load(Param("dst"), GP64()), pointerTo("values"), Load(Param("set"), GP64())
	base, size, kept, counting := quadsOf("base"), quadsOf("size"), zero(), countingLanes()
	ones, sixteens, evens := splat(1), splat(16), load(table(func(i uint32) uint32 { return 2 * i }))
	repeat(lengthOf("values"), 16, func(i reg.GPVirtual) {
		half := func(offset int) reg.VecVirtual {
			return apply(VPMINUQ, size, apply(VPSUBQ, base, load(at(values, i, 8).Offset(offset))))
		}
		bits := half(0)
		VPERMT2D(half(64), evens, bits)
		index, word := apply(VPSRLD, U8(5), bits), zeroVector()
		near := apply(VPSUBD, apply(VPBROADCASTD, index.AsX()), index)
		far := compare(VPCMPUD, atLeast, sixteens, near)
		KORTESTW(far, far)
		JNE(LabelRef("gather"))
		first := GP64()
		VMOVD(index.AsX(), first.As32())
		VPERMD(at(set, first, 4), near, word)
		JMP(LabelRef("test"))
		Label("gather")
		all := K()
		KXNORW(reg.K0, reg.K0, all)
		VPGATHERDD(at(set, index, 4), all, word)
		Label("test")
		passing := compare(VPTESTMD, ones, apply(VPRORVD, bits, word))
		VMOVDQU32(compress(VPCOMPRESSD_Z, counting, passing), at(dst, kept, 4))
		VPADDD(sixteens, counting, counting)
		addBitCount(passing, kept)
	})
	Store(kept, ReturnIndex(0))
	finish()
}

func extremes() {
	kernel("extremes", "func(values []int64) (lo, hi int64)")
	values := pointerTo("values")
	lo, hi := load(Mem{Base: values}), load(Mem{Base: values})
	repeat(lengthOf("values"), 16, func(i reg.GPVirtual) {
		a, b := load(at(values, i, 8)), load(at(values, i, 8).Offset(64))
		VPMINSQ(apply(VPMINSQ, a, b), lo, lo)
		VPMAXSQ(apply(VPMAXSQ, a, b), hi, hi)
	})
	Store(across(VPMINSQ, lo), Return("lo"))
	Store(across(VPMAXSQ, hi), Return("hi"))
	finish()
}

func packField() {
	kernel("packField", "func(words *uint64, values []int64, base int64, shift, keep uint64) uint64")
	words, values := Load(Param("words"), GP64()), pointerTo("values")
	base, shift, keep, all := quadsOf("base"), quadsOf("shift"), quadsOf("keep"), zeroVector()
	repeat(lengthOf("values"), 8, func(i reg.GPVirtual) {
		distance := apply(VPSUBQ, base, load(at(values, i, 8)))
		VPORQ(distance, all, all)
		VMOVDQU64(apply(VPORQ, apply(VPSLLVQ, shift, distance), apply(VPANDQ, at(words, i, 8), keep)), at(words, i, 8))
	})
	Store(across(VPORQ, all), ReturnIndex(0))
	finish()
}

func sumByGroup(count int) {
	kernel(fmt.Sprint("sumByGroup", count), "func(totals *int64, values []int64, groups *int32, offset int64) int64")
	totals, values, groups := Load(Param("totals"), GP64()), pointerTo("values"), Load(Param("groups"), GP64())
	offset, all := quadsOf("offset"), zeroVector()
	var sums, ids []reg.VecVirtual
	for g := range count {
		sums, ids = append(sums, zeroVector()), append(ids, splat(uint32(g)))
	}
	repeat(lengthOf("values"), 16, func(i reg.GPVirtual) {
		a, b := load(at(values, i, 8)), load(at(values, i, 8).Offset(64))
		VPTERNLOGQ(U8(0xfe), apply(VPADDQ, offset, a), apply(VPADDQ, offset, b), all)
		if count == 1 {
			VPADDQ(apply(VPADDQ, a, b), sums[0], sums[0])
			return
		}
		group := load(at(groups, i, 4))
		for g, sum := range sums {
			mine, upper := compare(VPCMPEQD, ids[g], group), K()
			KSHIFTRW(U8(8), mine, upper)
			VPADDQ(a, sum, mine, sum)
			VPADDQ(b, sum, upper, sum)
		}
	})
	for g, sum := range sums {
		MOVQ(across(VPADDQ, sum), Mem{Base: totals, Disp: 8 * g})
	}
	Store(across(VPORQ, all), ReturnIndex(0))
	finish()
}

func countByGroup() {
	kernel("countByGroup8", "func(totals *int64, groups []int32)")
	totals, groups, ones := Load(Param("totals"), GP64()), pointerTo("groups"), splat(1)
	var counts, ids []reg.VecVirtual
	for g := range 8 {
		counts, ids = append(counts, zeroVector()), append(ids, splat(uint32(g)))
	}
	repeat(lengthOf("groups"), 16, func(i reg.GPVirtual) {
		group := load(at(groups, i, 4))
		for g, count := range counts {
			VPADDD(ones, count, compare(VPCMPEQD, ids[g], group), count)
		}
	})
	for g, count := range counts {
		VPADDD(apply(VPROLQ, U8(32), count), count, count)
		MOVQ(across(VPADDQ, apply(VPSRLQ, U8(32), count)), Mem{Base: totals, Disp: 8 * g})
	}
	finish()
}
