// Command gen writes the assembly of package simd. It is a module of its own, so that users of the engine do not depend on avo.
//
// Each file here holds one family of kernels, and gives NAME_amd64.s and NAME_decl_amd64.go one folder up.
// Run go generate in this folder.
package main

//go:generate go run .

import (
	"fmt"
	"log"
	"os"
	"os/exec"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// families holds a generator by name. Each file adds its own.
var families = map[string]func(){}

// avo builds one file a process, so main runs itself once for each family.
func main() {
	if name := os.Getenv("FAMILY"); name != "" {
		ConstraintExpr("amd64")
		families[name]()
		Generate()
		return
	}
	for name := range families {
		child := exec.Command(os.Args[0], "-pkg", "simd", "-out", "../"+name+"_amd64.s", "-stubs", "../"+name+"_decl_amd64.go")
		child.Env, child.Stdout, child.Stderr = append(os.Environ(), "FAMILY="+name), os.Stdout, os.Stderr
		if err := child.Run(); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}

// kernel starts a function.
func kernel(name, signature string) {
	TEXT(name, 0, signature)
	Pragma("noescape")
}

func pointerTo(slice string) reg.Register { return Load(Param(slice).Base(), GP64()) }
func lengthOf(slice string) reg.Register  { return Load(Param(slice).Len(), GP64()) }

// at is base[index] for elements of the given size.
func at(base, index reg.Register, size int) Mem {
	return Mem{Base: base, Index: index, Scale: uint8(size)}
}

func zero() reg.GPVirtual {
	r := GP64()
	XORQ(r, r)
	return r
}

// splat returns a vector with value in each 32-bit lane.
func splat(value uint32) reg.VecVirtual {
	scalar, v := GP32(), ZMM()
	MOVL(U32(value), scalar)
	VPBROADCASTD(scalar, v)
	return v
}

// maskOf returns a mask register that holds bits.
func maskOf(bits uint64) reg.OpmaskVirtual {
	scalar, k := GP64(), K()
	MOVQ(U64(bits), scalar)
	KMOVQ(scalar, k)
	return k
}

var tables = map[string]Mem{}

// table returns 64 bytes of read-only memory whose 32-bit lanes are given by lane.
func table(lane func(i uint32) uint32) Mem {
	var lanes [16]uint32
	for i := range lanes {
		lanes[i] = lane(uint32(i))
	}
	key := fmt.Sprint(lanes)
	if _, made := tables[key]; !made {
		tables[key] = GLOBL(fmt.Sprintf("table%d", len(tables)), RODATA|NOPTR)
		for i := 0; i < len(lanes); i += 2 {
			DATA(4*i, U64(uint64(lanes[i+1])<<32|uint64(lanes[i])))
		}
	}
	return tables[key]
}

// everyLane is splat in memory, which takes no register.
func everyLane(value uint32) Mem { return table(func(uint32) uint32 { return value }) }

// load returns a vector that holds 64 bytes of memory.
func load(from Op) reg.VecVirtual {
	v := ZMM()
	VMOVDQU64(from, v)
	return v
}

// countingLanes holds 0 to 15, and countingBytes 0 to 63.
func countingLanes() reg.VecVirtual { return load(table(func(i uint32) uint32 { return i })) }
func countingBytes() reg.VecVirtual {
	return load(table(func(i uint32) uint32 { return 0x03020100 + i*0x04040404 }))
}

// apply emits an instruction with a new vector as its last operand, and returns that vector.
func apply(instruction func(...Op), operands ...Op) reg.VecVirtual {
	result := ZMM()
	instruction(append(operands, result)...)
	return result
}

// compress is apply for VPCOMPRESS. It writes a register, because some processors are very slow to compress to memory.
func compress(instruction func(v, mask, result Op), v, mask Op) reg.VecVirtual {
	result := ZMM()
	instruction(v, mask, result)
	return result
}

// compare is apply for an instruction that gives a mask.
func compare(instruction func(...Op), operands ...Op) reg.OpmaskVirtual {
	result := K()
	instruction(append(operands, result)...)
	return result
}

// The predicates of VPCMP, whose operands Go writes in reverse: (lessThan, b, a) tests a < b.
var (
	lessThan = U8(1)
	notEqual = U8(4)
	atLeast  = U8(5)
)

func firstLane(v reg.VecVirtual) reg.GPVirtual {
	lane := GP64()
	VMOVD(v.AsX(), lane.As32())
	return lane
}

// runningTotals returns a vector whose 32-bit lane i is the sum of v's lanes up to i.
func runningTotals(v, zeros reg.VecVirtual) reg.VecVirtual {
	for distance := 1; distance < 16; distance *= 2 {
		v = apply(VPADDD, apply(VALIGND, U8(16-distance), zeros, v), v)
	}
	return v
}

func addBitCount(mask reg.OpmaskVirtual, total reg.Register) {
	bits := GP64()
	KMOVQ(mask, bits)
	POPCNTQ(bits, bits)
	ADDQ(bits, total)
}

// selectFrom returns entry index of a table held in vectors, two or a power of two of them, whose lanes have size bytes.
// It ignores the index's higher bits.
func selectFrom(vectors []reg.VecVirtual, index reg.VecVirtual, size int) reg.VecVirtual {
	permute, test, blend := VPERMI2D, VPTESTMD, VPBLENDMD
	if size == 8 {
		permute, test, blend = VPERMI2Q, VPTESTMQ, VPBLENDMQ
	}
	half := len(vectors) / 2
	if half == 1 {
		result := load(index)
		permute(vectors[1], vectors[0], result)
		return result
	}
	bit := table(func(i uint32) uint32 {
		if size == 8 && i%2 == 1 {
			return 0
		}
		return uint32(half * 64 / size)
	})
	return apply(blend, selectFrom(vectors[half:], index, size), selectFrom(vectors[:half], index, size), compare(test, bit, index))
}

func loadVectors(from Mem, count int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, count)
	for i := range vectors {
		vectors[i] = load(from.Offset(64 * i))
	}
	return vectors
}

// repeat runs body for i = 0, step, 2×step and so on while i < n.
func repeat(n reg.Register, step int, body func(i reg.GPVirtual)) {
	i := zero()
	JMP(LabelRef("check"))
	Label("loop")
	body(i)
	ADDQ(U32(step), i)
	Label("check")
	CMPQ(i, n)
	JLT(LabelRef("loop"))
}

func finish() {
	VZEROUPPER()
	RET()
}
