package aggregate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/vector"
)

// The layout of Spark's HyperLogLog++ sketch at its default precision.
const (
	indexBits        = 9
	registerCount    = 1 << indexBits
	registerBits     = 6
	registersPerWord = 64 / registerBits
)

// sketches is the state of approx_count_distinct. A register holds the longest run of leading zeros, plus 1, among its hashes.
type sketches struct {
	account   *memory.Account
	merging   bool
	registers []uint8
}

func (s *sketches) resize(groups int) {
	s.registers = resized(s.account, s.registers, groups*registerCount, 0)
}

func (s *sketches) of(g int) []uint8 { return s.registers[g*registerCount:][:registerCount] }

func (s *sketches) add(args []*vector.Vector, groups []int32) error {
	for i, g := range groups {
		registers := s.of(int(g))
		if !s.merging {
			hash := uint64(args[0].Slots[i])
			at := hash >> (64 - indexBits)
			registers[at] = max(registers[at], uint8(bits.LeadingZeros64(hash<<indexBits|1<<(indexBits-1))+1))
			continue
		}
		for at, rank := range registers {
			registers[at] = max(rank, uint8(args[at/registersPerWord].Slots[i]>>(at%registersPerWord*registerBits))%(1<<registerBits))
		}
	}
	return nil
}

func (b *builder) sketch() function {
	s := attach(b, b.gate(notNull, b.args[0]), b.call.Name, &sketches{account: b.set.account, merging: b.merging}, b.args...)
	words, columns := make([]vector.Buffer, expr.SketchWords), make([]*vector.Vector, expr.SketchWords)
	var out vector.Buffer
	return function{func(from, to int) ([]*vector.Vector, error) {
		for w := range words {
			columns[w] = words[w].Reset(b.call.Type, to-from)
			clear(columns[w].Slots)
		}
		for g := from; g < to; g++ {
			for at, rank := range s.of(g) {
				columns[at/registersPerWord].Slots[g-from] |= int64(rank) << (at % registersPerWord * registerBits)
			}
		}
		return columns, nil
	}, func(from, to int) (*vector.Vector, error) {
		counts := out.Reset(b.call.Type, to-from)
		for g := from; g < to; g++ {
			counts.Slots[g-from] = int64(math.Round(estimateDistinct(s.of(g))))
		}
		return counts, nil
	}}
}

func estimateDistinct(registers []uint8) float64 {
	const m, linearUpTo = float64(registerCount), 400
	var inverses, zeros float64
	for _, rank := range registers {
		inverses += 1 / float64(uint64(1)<<rank)
		zeros += float64(simd.Count(rank == 0))
	}
	switch linear, raw := m*math.Log(m/zeros), 0.7213/(1+1.079/m)*m*m/inverses; {
	case linear <= linearUpTo || zeros > 0 && raw <= 2.5*m:
		return linear
	case raw < 5*m:
		return raw - biasNear(raw)
	default:
		return raw
	}
}

// biasNear averages the biases of the nearest measured estimates.
func biasNear(raw float64) (bias float64) {
	const neighbours = 6
	next, _ := slices.BinarySearch(rawEstimates[:], raw)
	low := max(next-neighbours+1, 0)
	high := min(low+neighbours, len(rawEstimates))
	for high < len(rawEstimates) && math.Abs(raw-rawEstimates[high]) < math.Abs(raw-rawEstimates[low]) {
		low, high = low+1, high+1
	}
	for _, measured := range biases[low:high] {
		bias += measured
	}
	return bias / float64(high-low)
}
