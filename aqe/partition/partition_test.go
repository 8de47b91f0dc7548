package partition

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestCoalesce(t *testing.T) {
	assert.Equal(t, []Range{{0, 2}, {2, 4}, {4, 6}}, Coalesce([]int64{30, 30, 30, 5, 100, 2}, 64, 10))
	assert.Equal(t, []Range{{0, 2}, {2, 3}}, Coalesce([]int64{62, 5, 100}, 64, 10), "a small run joins its smaller neighbour")
	assert.Equal(t, []Range{{0, 1}, {1, 3}}, Coalesce([]int64{100, 5, 62}, 64, 10))
	assert.Empty(t, Coalesce([]int64{0, 0}, 64, 10))
}

func TestSplit(t *testing.T) {
	assert.Equal(t, []Range{{0, 1}, {1, 3}}, Split([]int64{20, 20, 8}, 25, 0.2))
	assert.Equal(t, []Range{{0, 3}}, Split([]int64{1, 500, 1}, 25, 0.2), "one map's block is never cut")
}

func TestMedian(t *testing.T) {
	assert.EqualValues(t, 3, Median([]int64{9, 1, 3}))
	assert.EqualValues(t, 3, Median([]int64{9, 1, 3, 4}))
	assert.EqualValues(t, 1, Median([]int64{0, 0, 7}))
}

func TestDivide(t *testing.T) {
	assert.Equal(t, []Range{{0, 3}, {3, 5}, {5, 7}}, Divide(7, 3))
	assert.Equal(t, []Range{{0, 1}, {1, 2}}, Divide(2, 5))
}

func TestRangesCoverEveryItemOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.Int64Range(0, 200), 1, 40).Draw(t, "sizes")
		sizes[0]++
		target := rapid.Int64Range(1, 300).Draw(t, "target")
		minSize := rapid.Int64Range(1, target).Draw(t, "minSize")
		for _, ranges := range [][]Range{Coalesce(sizes, target, minSize), Split(sizes, target, JoinSmallFactor)} {
			next := 0
			for _, r := range ranges {
				require.Equal(t, next, r.Start)
				require.Greater(t, r.End, r.Start)
				next = r.End
			}
			require.Equal(t, len(sizes), next)
		}
	})
}
