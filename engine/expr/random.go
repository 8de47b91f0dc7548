package expr

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
)

func randomFunctions() []function {
	return []function{
		{signature: "rand|random([seed const int|bigint]) double", doc: "A uniform number from 0 up to 1. A seed gives Spark's numbers.",
			volatile: true, nulls: nullNever, resolve: seedAt(0), kernel: drawing(0, func(r *row, g *generator) { r.setFloat(g.uniform()) })},
		{signature: "randn([seed const int|bigint]) double", doc: "A number from the standard normal distribution.",
			volatile: true, nulls: nullNever, resolve: seedAt(0), kernel: drawing(0, func(r *row, g *generator) { r.setFloat(g.normal()) })},
		{signature: "uniform(low const numeric, high const numeric, [seed const int|bigint]) numeric", doc: "A uniform number from low up to high, of the wider of their types.",
			resolve: resolveUniform},
		{signature: "randstr(length const int, [seed const int|bigint]) string", doc: "So many random digits and letters.",
			volatile: true, nulls: nullNever, fails: failsAlways, resolve: seedAt(1), kernel: drawing(1, randomText)},
		{signature: "uuid([seed const int|bigint]) string", doc: "A random UUID.",
			volatile: true, nulls: nullNever, resolve: resolveUUID, kernel: drawing(0, randomUUID)},
		{signature: "spark_partition_id() int", doc: "The number of the task that computes the row.",
			volatile: true, nulls: nullNever, kernel: perRow(func(r *row) { r.setCount(r.env.Partition) })},
		{signature: "monotonically_increasing_id() bigint", doc: "The task's number times 2³³, plus the row's number in the task.",
			volatile: true, nulls: nullNever, kernel: prepared(func(*Expr) func(*row) {
				var count int64
				return func(r *row) {
					r.setInt(int64(r.env.Partition)<<33 + count)
					count++
				}
			})},
	}
}

// seedAt gives a call without a seed one of its own, so that a task that runs again repeats its numbers.
func seedAt(arg int) func(*resolver, *Expr) *Expr {
	return func(r *resolver, call *Expr) *Expr {
		if len(call.Args) == arg {
			call.Args = append(call.Args, newBigint(rand.Int64()))
		} else if seed := r.given[arg].Type.Kind; seed != types.Int && seed != types.BigInt && seed != types.Null {
			return r.mismatch("UNEXPECTED_INPUT_TYPE", &Expr{Name: call.Name, Args: r.given}, "the seed must be an int or a bigint")
		}
		return call
	}
}

func resolveUUID(r *resolver, call *Expr) *Expr {
	if len(call.Args) > 0 {
		return r.refuse("UNSUPPORTED_FEATURE", "uuid with a seed is not supported")
	}
	return seedAt(0)(r, call)
}

func resolveUniform(r *resolver, call *Expr) *Expr {
	t := call.Args[0].Type
	if other := call.Args[1].Type; other.Kind > t.Kind || other.Kind == t.Kind && other.Precision-other.Scale >= t.Precision-t.Scale && other.Scale >= t.Scale {
		t = other
	}
	low, high := r.cast(call.Args[0], doubleType), r.cast(call.Args[1], doubleType)
	return r.cast(r.call("+", low, r.call("*", r.call("-", high, low), r.call("rand", call.Args[2:]...))), t)
}

// drawing returns the kernel of a function that draws from a generator of the task's own.
func drawing(seedArg int, draw func(r *row, g *generator)) kernelMaker {
	return func(p *program, call *Expr) kernel {
		g := &generator{XORShift: simd.NewXORShift(call.Args[seedArg].Value.Int + int64(p.Partition))}
		return perRow(func(r *row) { draw(r, g) })(p, call)
	}
}

// generator draws doubles as Java's Random does.
type generator struct {
	simd.XORShift
	spare    float64 // normal numbers come in pairs
	hasSpare bool
}

func (g *generator) uniform() float64 { return float64(g.Bits(26)<<27+g.Bits(27)) / (1 << 53) }

// normal uses Marsaglia's polar method, as Java does.
func (g *generator) normal() float64 {
	if g.hasSpare = !g.hasSpare; !g.hasSpare {
		return g.spare
	}
	for {
		x, y := 2*g.uniform()-1, 2*g.uniform()-1
		if square := float64(x*x) + float64(y*y); square < 1 && square != 0 {
			factor := math.Sqrt(-2 * math.Log(square) / square)
			g.spare = y * factor
			return x * factor
		}
	}
}

func randomText(r *row, g *generator) {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if r.int(0) < 0 {
		r.fail("INVALID_PARAMETER_VALUE.LENGTH", "the length of a randstr must not be negative")
	} else if r.hasRoom(r.int(0)) {
		text := r.text()
		for range r.int(0) {
			n := int(int32(g.Bits(32))) % len(alphabet)
			text = append(text, alphabet[max(n, -n)])
		}
		r.setAppended(text)
	}
}

func randomUUID(r *row, g *generator) {
	var id [16]byte
	for at := 0; at < len(id); at += 4 {
		binary.BigEndian.PutUint32(id[at:], uint32(g.Bits(32)))
	}
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // version 4, variant 1
	text := hex.AppendEncode(r.text(), id[:4])
	for _, group := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		text = hex.AppendEncode(append(text, '-'), group)
	}
	r.setAppended(text)
}
