package shuffle

import (
	"math"
	"math/bits"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/vector"
)

// Partitioner sets the reducer of each row of a batch. A map task has its own, and shows it its rows in order.
type Partitioner func(b *vector.Batch, reducers []int32)

// Single sends every row to reducer 0.
func Single(_ *vector.Batch, reducers []int32) { clear(reducers) }

// ByHash is Spark's hash partitioning on the key columns.
func ByHash(keys []int, count int) Partitioner {
	// The remainder of a 33-bit number comes from two multiplications (Lemire, Kaser and Kurz), and
	// a multiple of count that outweighs any negative hash makes it the positive one.
	n := uint64(count)
	inverse, offset := math.MaxUint64/n+1, int64((1<<31/n+1)*n)
	return func(b *vector.Batch, reducers []int32) {
		vector.Fill(reducers, expr.HashSeed)
		for _, key := range keys {
			expr.HashInto(reducers, b.Columns[key])
		}
		for i, hash := range reducers {
			remainder, _ := bits.Mul64(inverse*uint64(int64(hash)+offset), n)
			reducers[i] = int32(remainder)
		}
	}
}

// RoundRobin deals out a map task's rows, starting where Spark's task of that number does.
func RoundRobin(task, count int) Partitioner {
	position := firstDraw(int64(task), int32(count))
	return func(_ *vector.Batch, reducers []int32) {
		for i := range reducers {
			if position++; position == int32(count) {
				position = 0
			}
			reducers[i] = position
		}
	}
}

// firstDraw is the first number below bound from Spark's XorShift generator.
func firstDraw(seed int64, bound int32) int32 {
	random := simd.NewXORShift(seed)
	for {
		draw := int32(random.Bits(31))
		if bound&(bound-1) == 0 {
			return int32(int64(bound) * int64(draw) >> 31)
		}
		// Java draws again in the last, incomplete stretch of bound numbers.
		if value := draw % bound; draw-value+(bound-1) >= 0 {
			return value
		}
	}
}
