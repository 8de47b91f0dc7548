package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKeepMembers(t *testing.T) {
	bothWays(t, func(t *testing.T, random *rand.Rand) {
		for round := range 200 {
			size, base := 1+random.Uint64N(3000), int64(random.IntN(100))
			set, values := make([]uint64, MemberSetWords(size)), randomSlice[int64](random, 1+random.IntN(300), size+200)
			for range size / 2 {
				at := random.Uint64N(size)
				set[at/64] |= 1 << (at % 64)
			}
			if values[0] += 1 << 32; round%2 == 0 {
				slices.Sort(values)
			}
			want, got := []int32{}, make([]int32, len(values))
			for i, value := range values {
				if at := value - base; at >= 0 && at < int64(size) && set[at/64]>>(at%64)&1 == 1 {
					want = append(want, int32(i))
				}
			}
			require.Equal(t, want, got[:KeepMembers(got, values, set, base, size)])
		}
	})
}

func TestExtremesAndPackField(t *testing.T) {
	bothWays(t, func(t *testing.T, random *rand.Rand) {
		for n := 1; n < 70; n++ {
			values := randomSlice[int64](random, n, math.MaxUint64)
			lo, hi := Extremes(values)
			require.Equal(t, [2]int64{slices.Min(values), slices.Max(values)}, [2]int64{lo, hi})

			low, high := randomSlice[int64](random, n, 1<<40), randomSlice[int64](random, n, 9)
			want, wantAll, words := make([]uint64, n), uint64(0), slices.Repeat([]uint64{math.MaxUint64}, n)
			for i := range want {
				want[i], wantAll = uint64(low[i]+3)|uint64(high[i])<<41, wantAll|uint64(low[i]+3)
			}
			require.Equal(t, wantAll, PackField(words, low, -3, 0))
			PackField(words, high, 0, 41)
			require.Equal(t, want, words)
		}
	})
}

func TestSumAndCountByGroup(t *testing.T) {
	bothWays(t, func(t *testing.T, random *rand.Rand) {
		for round := range 4 * FewGroups {
			count, n := 1+round%FewGroups, 1+random.IntN(200)
			values, groups := randomSlice[int64](random, n, 1<<40), randomSlice[int32](random, n, uint64(count))
			wantSums, wantCounts := make([]int64, count), slices.Repeat([]int64{5}, count)
			sums, counts := slices.Clone(wantCounts), slices.Clone(wantCounts)
			for i, g := range groups {
				values[i] -= 1 << 39
				wantSums[g] += values[i]
				wantCounts[g]++
			}
			require.True(t, SumByGroup(sums, values, groups))
			CountByGroup(counts, groups)
			require.Equal(t, wantSums, sums)
			require.Equal(t, wantCounts, counts)
			values[random.IntN(n)] = math.MinInt64 >> random.IntN(10)
			require.False(t, SumByGroup(sums, values, groups))
		}
	})
}
