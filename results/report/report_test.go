package report

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/aqebench/aqebench/results"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStepsAreMarkedAndNoiseIsNot(t *testing.T) {
	history := longHistory()
	noise := 0
	all := collectSeries(history)
	markSteps(all, history)
	for i, s := range all[1:] {
		if i == 0 {
			assert.Equal(t, []int{400, 700}, slices.Sorted(maps.Keys(s.Steps)))
			assert.Equal(t, []string{"tasks 10 → 200"}, s.Steps[700])
		} else {
			noise += len(s.Steps)
		}
	}
	assert.LessOrEqual(t, noise, 5, "marks among 89,000 noisy timings")
	assert.Empty(t, timeSteps([]float64{10, 11, 10, 12, 11, 90, 10, 12, 11, 10}), "one slow run")
	assert.Equal(t, []timeStep{{5, 12, 22, []int{3, 4, 5, 6}}}, timeSteps([]float64{12, 11, 12, 13, 12, 22, 21, 22, 23, 22}))
}

func TestAStepOfManyCasesBlamesOneCommit(t *testing.T) {
	history := longHistory()[:100]
	for _, run := range history[50:] {
		for i := range run.Points {
			run.Points[i].Wall += run.Points[i].Wall / 3
		}
	}
	var p page
	var blamed []string
	for _, commit := range p.newHistoryView("", history).Commits {
		blamed = append(blamed, commit.Commit)
	}
	assert.Equal(t, []string{"commit50"}, blamed)
}

func TestTimelineFillsLanesAndJoinsSlivers(t *testing.T) {
	const ms = time.Millisecond
	chart := newTimeline([]results.Stage{{Tasks: []results.Task{
		{Duration: 1000 * ms}, {Duration: ms, RowsRead: 1}, {Start: ms, Duration: ms, RowsRead: 2}, {Start: 2 * ms, Duration: 50 * ms},
	}}})
	assert.Equal(t, 2, chart.Lanes)
	assert.Equal(t, []bar{{0, 0, 1000, 1, 0, 0}, {1, 0, 2, 2, 3, 0}, {1, 2, 52, 1, 0, 0}}, chart.Stages[0].Bars)
}

func TestLoadNamesADamagedRecordAndShowsTheRest(t *testing.T) {
	var dirs []string
	for i := range 3 {
		run := skewedRun()
		run.Started = time.Unix(int64(i), 0)
		dirs = append(dirs, t.TempDir())
		require.NoError(t, results.Write(dirs[i], run, results.Profiles{}))
	}
	damaged := filepath.Join(dirs[2], results.RecordFile)
	require.NoError(t, os.Truncate(damaged, 100))

	assert.Len(t, Load(dirs, true).Runs, 2)
	r := Load(dirs, false)
	require.Len(t, r.Runs, 1)
	assert.Equal(t, dirs[1], r.Runs[0].Dir)
	assert.Len(t, r.History, 2)
	html, err := r.HTML()
	require.NoError(t, err)
	assert.Contains(t, string(html), damaged+": the record is damaged")
}

func TestPprofCommandQuotesTheQueryName(t *testing.T) {
	assert.Equal(t, `'-tagfocus=query=^it'\''s 1\.2\x2c \$\(x\)$'`, shellWord(labelFlag("tagfocus", "query", "it's 1.2, $(x)")))
}

func TestSizesAreShownAfterEachRule(t *testing.T) {
	stage := results.Stage{Shuffle: &results.Shuffle{
		BytesByPartition: []int64{1, 2, 90, 0, 4},
		Read:             []results.BlockRange{{0, 2, 0, 2}, {2, 3, 0, 1}, {2, 3, 1, 2}, {3, 5, 0, 2}},
		BytesByRead:      []int64{3, 50, 40, 4},
	}}
	split, merged := map[string]int64{"target": 45}, map[string]int64{"target": 5}
	var p page
	view := p.newShuffleView(stage, []results.Decision{
		{Rule: splitRules[0], Fired: true, Stages: []results.StageRef{{}}, Thresholds: split},
		{Rule: results.CoalesceShufflePartitions, Fired: true, Stages: []results.StageRef{{}}, Thresholds: merged},
	})
	assert.Equal(t, []any{
		sizesChart{"sizes", []int64{1, 2, 90, 0, 4}, split, false},
		sizesChart{"sizes", []int64{1, 2, 50, 40, 0, 4}, split, true},
		sizesChart{"sizes", []int64{3, 50, 40, 4}, merged, true},
	}, p.Charts)
	assert.Equal(t, sizesPanel{Rules: splitRules[:1], Count: 6, Largest: 50, Median: 3, Chart: 1}, view.Panels[1])
}

func TestNarrowTreeChangesOnlyTheIndentation(t *testing.T) {
	assert.Equal(t, " │└Filter (a = '+- ')", narrowTree("   :  +- Filter (a = '+- ')"))
}
