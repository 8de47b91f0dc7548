package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["lookup"] = func() {
		lookup(16)
		lookup(64)
	}
	families["pick"] = func() {
		pick(4, 4)
		pick(8, 2)
	}
	families["keep_codes"] = func() {
		keepCodes("keepCodes1024", 2)
		keepCodes("keepCodes4096", 8)
		keepCodes("keepCodesAny", 0)
	}
	families["find_marks"] = findMarks
}

// lookup holds a table of so many entries in registers.
func lookup(entries int) {
	kernel(fmt.Sprint("lookup", entries), "func(dst *int64, table *[64]int64, codes []int32)")
	dst, codes := Load(Param("dst"), GP64()), pointerTo("codes")
	vectors := loadVectors(Mem{Base: Load(Param("table"), GP64())}, entries/8)
	repeat(lengthOf("codes"), 8, func(i reg.GPVirtual) {
		VMOVDQU64(selectFrom(vectors, apply(VPMOVZXDQ, at(codes, i, 4)), 8), at(dst, i, 8))
	})
	finish()
}

// pick loads so many vectors from a group's first row on, and permutes them. A group that reaches further is gathered.
func pick(size, vectors int) {
	kernel(fmt.Sprint("pickVectors", 8*size), fmt.Sprintf("func(dst, src *int%d, rows []int32)", 8*size))
	dst, src, rows, lanes := Load(Param("dst"), GP64()), Load(Param("src"), GP64()), pointerTo("rows"), 64/size
	widen, broadcast, subtract, gather := VMOVDQU32, VPBROADCASTD, VPSUBD, VPGATHERDD
	if size == 8 {
		widen, broadcast, subtract, gather = VPMOVZXDQ, VPBROADCASTQ, VPSUBQ, VPGATHERQQ
	}
	repeat(lengthOf("rows"), lanes, func(i reg.GPVirtual) {
		first, reach, group := GP64(), GP32(), apply(widen, at(rows, i, 4))
		MOVL(at(rows, i, 4), first.As32())
		MOVL(at(rows, i, 4).Offset(4*lanes-4), reach)
		SUBL(first.As32(), reach)
		CMPL(reach, U8(lanes*vectors))
		JCS(LabelRef("permute"))
		all, gathered := K(), apply(VPXORD, group, group)
		KXNORW(reg.K0, reg.K0, all)
		gather(at(src, group, size), all, gathered)
		VMOVDQU64(gathered, at(dst, i, size))
		JMP(LabelRef("next"))
		Label("permute")
		relative := apply(subtract, apply(broadcast, group.AsX()), group)
		VMOVDQU64(selectFrom(loadVectors(at(src, first, size), vectors), relative, size), at(dst, i, size))
		Label("next")
	})
	finish()
}

// keepCodes holds the set in so many vectors, or with none gathers from memory.
func keepCodes(name string, vectors int) {
	kernel(name, "func(dst *int32, codes []int32, set *uint32, rows *int32) int")
	dst, codes, set, rows := Load(Param("dst"), GP64()), pointerTo("codes"), Load(Param("set"), GP64()), Load(Param("rows"), GP64())
	words, kept, counting := loadVectors(Mem{Base: set}, vectors), zero(), countingLanes()
	ones, sixteens := splat(1), splat(16)
	repeat(lengthOf("codes"), 16, func(i reg.GPVirtual) {
		group := load(at(codes, i, 4))
		index := apply(VPSRLD, U8(5), group)
		var word reg.VecVirtual
		if vectors > 0 {
			word = selectFrom(words, index, 4)
		} else {
			all := K()
			KXNORW(reg.K0, reg.K0, all)
			word = apply(VPXORD, index, index)
			VPGATHERDD(at(set, index, 4), all, word)
		}
		passing := compare(VPTESTMD, ones, apply(VPRORVD, group, word))
		TESTQ(rows, rows)
		JEQ(LabelRef("counted"))
		VMOVDQU32(at(rows, i, 4), counting)
		Label("counted")
		VMOVDQU32(compress(VPCOMPRESSD_Z, counting, passing), at(dst, kept, 4))
		VPADDD(sixteens, counting, counting)
		addBitCount(passing, kept)
	})
	Store(kept, ReturnIndex(0))
	finish()
}

func findMarks() {
	kernel("findMarksVectors", "func(dst *int32, data []byte, a, b, c uint32) int")
	dst, data, found, counting := Load(Param("dst"), GP64()), pointerTo("data"), zero(), countingBytes()
	var marks []reg.VecVirtual
	for _, name := range []string{"a", "b", "c"} {
		marks = append(marks, apply(VPBROADCASTB, Load(Param(name), GP32())))
	}
	repeat(lengthOf("data"), 64, func(i reg.GPVirtual) {
		block := load(at(data, i, 1))
		marked := compare(VPCMPEQB, marks[0], block)
		for _, mark := range marks[1:] {
			KORQ(compare(VPCMPEQB, mark, block), marked, marked)
		}
		positions, base, written := compress(VPCOMPRESSB_Z, counting, marked), apply(VPBROADCASTD, i.As32()), GP64()
		MOVQ(found, written)
		addBitCount(marked, found)
		Label("sixteen")
		VMOVDQU32(apply(VPADDD, base, apply(VPMOVZXBD, positions.AsX())), at(dst, written, 4))
		VALIGND(U8(4), positions, positions, positions)
		ADDQ(U8(16), written)
		CMPQ(written, found)
		JLT(LabelRef("sixteen"))
	})
	Store(found, ReturnIndex(0))
	finish()
}
