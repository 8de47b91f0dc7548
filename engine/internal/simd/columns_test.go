package simd

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func signedValues(random *rand.Rand, n int) (values []int64, width int) {
	values, shift := randomSlice[int64](random, n, math.MaxUint64), random.IntN(64)
	for i := range values {
		values[i] >>= shift + random.IntN(4)
		width = max(width, bits.Len64(uint64(max(values[i], ^values[i]))))
	}
	return values, width
}

func TestArithmetic(t *testing.T) {
	bothWays(t, func(t *testing.T, random *rand.Rand) {
		for n := range 100 {
			a, aWidth := signedValues(random, n)
			b, bWidth := signedValues(random, n)
			sums, differences, products := make([]int64, n), make([]int64, n), make([]int64, n)
			require.Equal(t, aWidth, Width(a))
			require.Equal(t, max(aWidth, bWidth)+1, Add(sums, a, b))
			require.Equal(t, max(aWidth, bWidth)+1, Subtract(differences, a, b))
			require.Equal(t, aWidth+bWidth+1, Multiply(products, a, b))
			for i := range n {
				require.Equal(t, [3]int64{a[i] + b[i], a[i] - b[i], a[i] * b[i]}, [3]int64{sums[i], differences[i], products[i]})
			}
		}
	})
}

func TestSelect(t *testing.T) {
	bothWays(t, func(t *testing.T, random *rand.Rand) {
		for n := range 100 {
			a, b, flags, want := randomSlice[int64](random, n, 9), randomSlice[int64](random, n, 9), make([]bool, n), n%2 == 0
			for i := range n {
				a[i], b[i], flags[i] = a[i]-4, b[i]-4, a[i] < 3
			}
			check := func(got []int32, passes func(row int) bool) {
				rows := []int32{}
				for row := range n {
					if passes(row) {
						rows = append(rows, int32(row))
					}
				}
				require.Equal(t, rows, got)
			}
			out := make([]int32, n)
			check(SelectRange(out, nil, a, -1, 3), func(row int) bool { return a[row] >= -1 && a[row] <= 2 })
			check(SelectRange(out, nil, a, 1, math.MaxUint64-1), func(row int) bool { return a[row] != 0 })
			check(SelectLess(out, nil, a, b, want), func(row int) bool { return a[row] < b[row] != want })
			check(SelectFlags(out, nil, flags, want), func(row int) bool { return flags[row] == want })
		}
	})
}
