package plantext

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const switched = `== Physical Plan ==
AdaptiveSparkPlan isFinalPlan=true
+- == Final Plan ==
   ResultQueryStage 3
   +- *(3) BroadcastHashJoin [k#1], [k#2], Inner, BuildRight, false
      :- AQEShuffleRead local
      :  +- ShuffleQueryStage 0
      :     +- Exchange hashpartitioning(k#1, 8), ENSURE_REQUIREMENTS, [plan_id=9]
      :        +- *(1) Filter (k#1 > Subquery subquery#7, [id=#4])
      :           :  +- Subquery subquery#7, [id=#4]
      :           :     +- AdaptiveSparkPlan isFinalPlan=true
                           +- == Final Plan ==
                              ResultQueryStage 0
                              +- *(1) Range (0, 1, step=1, splits=1)
                           +- == Initial Plan ==
                              Range (0, 1, step=1, splits=1)
      :           +- *(1) Range (0, 100, step=1, splits=4)
      +- BroadcastQueryStage 2
         +- BroadcastExchange HashedRelationBroadcastMode(List(input[0, int, false]),false), [plan_id=12]
            +- AQEShuffleRead local
               +- ShuffleQueryStage 1
                  +- Exchange hashpartitioning(k#2, 8), ENSURE_REQUIREMENTS, [plan_id=10]
                     +- FileScan parquet [k#2]
+- == Initial Plan ==
   SortMergeJoin [k#1], [k#2], Inner
   :- Sort [k#1 ASC NULLS FIRST], false, 0
   :  +- Exchange hashpartitioning(k#1, 8), ENSURE_REQUIREMENTS, [plan_id=1]
   :     +- Filter (k#1 > Subquery subquery#7, [id=#4])
   :        :  +- Subquery subquery#7, [id=#4]
   :        :     +- Range (0, 1, step=1, splits=1)
   :        +- Range (0, 100, step=1, splits=4)
   +- Sort [k#2 ASC NULLS FIRST], false, 0
      +- Exchange hashpartitioning(k#2, 8), ENSURE_REQUIREMENTS, [plan_id=2]
         +- FileScan parquet [k#2]
`

func TestShape(t *testing.T) {
	for name, c := range map[string]struct{ plan, shape string }{
		"final plan, without the subquery": {switched, `BroadcastHashJoin Inner BuildRight
  AQEShuffleRead local
    Exchange hashpartitioning 8
      Scan
  BroadcastExchange
    AQEShuffleRead local
      Exchange hashpartitioning 8
        Scan`},
		"partition counts on a read": {
			"SortMergeJoin(skew=true) [a], [b], LeftOuter\n:- AQEShuffleRead coalesced and skewed (8 -> 5)\n+- Exchange SinglePartition, ENSURE_REQUIREMENTS",
			"SortMergeJoin skew=true LeftOuter\n  AQEShuffleRead coalesced and skewed\n  Exchange SinglePartition 1"},
		"a line break in a literal": {"Sort [a]\r\n+- Filter (s = one\r\nUnion)\r\n   +- Range (0, 1)\r\n", "Sort\n  Scan"},
		"Comet": {
			"*(1) CometColumnarToRow\n+- CometHashJoin [a], [b], Inner, BuildLeft\n   :- CometColumnarExchange hashpartitioning(a, 4), ENSURE_REQUIREMENTS, CometColumnarShuffle\n   +- CometNativeScan parquet [b]",
			"ShuffledHashJoin Inner BuildLeft\n  Exchange hashpartitioning 4\n  Scan"},
		"Gluten": {
			"VeloxColumnarToRow\n+- ^(2) RegularHashAggregateExecTransformer(keys=[a])\n   +- ^(2) InputIteratorTransformer[a]\n      +- ColumnarExchange hashpartitioning(a, 4), ENSURE_REQUIREMENTS, [a]\n         +- ^(1) FileScanTransformer parquet [a]",
			"Aggregate\n  Exchange hashpartitioning 4\n    Scan"},
		"Spark's command above a write": {"Execute InsertIntoHadoopFsRelationCommand file:/t\n+- WriteFiles\n   +- Range (0, 1)", "WriteFiles\n  Scan"},
		"nothing":                       {"\n", ""},
	} {
		assert.Equal(t, c.shape, Shape(c.plan), name)
	}
}

func TestSplit(t *testing.T) {
	initial, final := Split(switched)
	assert.True(t, strings.HasPrefix(initial, "SortMergeJoin [k#1], [k#2], Inner\n:- Sort"), initial)
	assert.True(t, strings.HasPrefix(final, "ResultQueryStage 3\n+- *(3) BroadcastHashJoin"), final)
	assert.Equal(t, Shape(switched), Shape(final))

	for _, text := range []string{"AdaptiveSparkPlan isFinalPlan=false\n+- Sort [a]\n   +- Range (0, 1)", "Sort [a]\n+- Range (0, 1)\n"} {
		initial, final = Split(text)
		assert.Equal(t, "Sort [a]\n+- Range (0, 1)", initial)
		assert.Equal(t, initial, final)
	}
}

func TestAlignKeepsEveryLineAndMarksTheChanges(t *testing.T) {
	initial, final := Split(switched)
	var lines, marked [2][]string
	for _, row := range Align(initial, final) {
		for side, line := range []Line{row.Before, row.After} {
			if line.Text != "" {
				lines[side] = append(lines[side], line.Text)
			}
			if line.Changed {
				marked[side] = append(marked[side], Parse(line.Text).Name)
			}
		}
	}
	assert.Equal(t, initial, strings.Join(lines[0], "\n"))
	assert.Equal(t, final, strings.Join(lines[1], "\n"))
	assert.Equal(t, []string{"SortMergeJoin", "Sort", "Sort"}, marked[0])
	assert.Equal(t, []string{"BroadcastHashJoin", "AQEShuffleRead", "BroadcastExchange", "AQEShuffleRead"}, marked[1])
	assert.Empty(t, Align("", ""))
}
