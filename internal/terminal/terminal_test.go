package terminal

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results"
)

func awkwardRows() *backend.Result {
	return &backend.Result{
		Columns: []backend.Column{{Name: "a,b", Type: "string"}, {Name: "n", Type: "int"}},
		Rows:    slices.Values([][]*string{{new(""), nil}, {new("say \"x\"\x1b[2J"), new("7")}}),
	}
}

func TestCSVTellsNullFromEmpty(t *testing.T) {
	var out strings.Builder
	require.NoError(t, WriteCSV(&out, awkwardRows(), true))
	assert.Equal(t, "\"a,b\",n\n\"\",\n\"say \"\"x\"\"\x1b[2J\",7\n", out.String())
}

func TestJSONKeepsEveryValue(t *testing.T) {
	var out strings.Builder
	require.NoError(t, WriteJSON(&out, awkwardRows()))
	var decoded struct{ Rows [][]*string }
	require.NoError(t, json.Unmarshal([]byte(out.String()), &decoded))
	assert.Equal(t, slices.Collect(awkwardRows().Rows), decoded.Rows)
}

func TestTableIsLimitedAndCannotDriveTheTerminal(t *testing.T) {
	assert.NotContains(t, Rows(awkwardRows(), 2), "\x1b")
	assert.Contains(t, Rows(awkwardRows(), 2), "|    7 |")
	assert.Contains(t, Rows(awkwardRows(), 1), "the first 1 of 2 rows")
}

func TestSideBySideMarksChangesAndFitsTheScreen(t *testing.T) {
	before := "SortMergeJoin [a], [b], Inner\n:- Range (0, 1000000000, step=1, splits=4)\n+- Scan t"
	after := "BroadcastHashJoin [a], [b], Inner, BuildRight\n:- Range (0, 1000000000, step=1, splits=4)\n+- Scan t"
	text := Screen{Width: 70}.SideBySide("before", before, "after", after)
	assert.Contains(t, text, "- SortMergeJoin")
	assert.Contains(t, text, "+ BroadcastHashJoin")
	assert.NotContains(t, text, "\x1b")
	for line := range strings.SplitSeq(text, "\n") {
		assert.LessOrEqual(t, len(line), 70)
	}
}

func TestWhyGroupsDecisionsByStage(t *testing.T) {
	first, second := []results.StageRef{{ID: 0}}, []results.StageRef{{ID: 1}}
	assert.Equal(t, `stage 0 (shuffle, 5 rows, 80.0 B)
  B declined: too small
    to flip it: x=1 y=2
stage 1
  A fired: large
  C declined: one map
    remedy: salt it
`, Screen{}.Why(&results.Query{
		Stages: []results.Stage{{Kind: results.ShuffleStage, Rows: 5, DataSize: 80}},
		Decisions: []results.Decision{
			{Rule: "A", Fired: true, Stages: second, Reason: "large"},
			{Rule: "B", Stages: first, Reason: "too small", Flip: map[string]string{"y": "2", "x": "1"}},
			{Rule: "C", Stages: second, Reason: "one map", Remedy: "salt it"},
		},
	}))
}

func TestJSONWritesDoublesAsPySparkShowsThem(t *testing.T) {
	for java, want := range map[string]string{"1.0E10": "10000000000.0", "-1.23456785E7": "-12345678.5", "2.5E-4": "0.00025", "1.5E-5": "1.5e-05", "1.0E16": "1e+16", "0.5": "0.5"} {
		require.Equal(t, `,["`+want+`","`+java+`"]`, string(appendJSON(nil, []*string{&java, &java}, []bool{true, false})))
	}
}
