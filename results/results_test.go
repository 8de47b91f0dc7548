package results

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func tasks(durations ...time.Duration) []Task {
	var list []Task
	for _, d := range durations {
		list = append(list, Task{Duration: d, BytesRead: int64(d) * 10})
	}
	return list
}

func joinQuery() Query {
	return Query{FinalPlan: "SortMergeJoin [a], [b], Inner", Stages: []Stage{
		{StageRef: StageRef{ID: 2}, Kind: ResultStage, Inputs: []StageRef{{ID: 0}, {ID: 1}}, PlannedTasks: 8, Tasks: tasks(1, 1, 6)},
		{StageRef: StageRef{ID: 0}, Kind: ShuffleStage, PlannedTasks: 2, Tasks: tasks(10, 10), Shuffle: &Shuffle{BytesByPartition: []int64{5, 7}}},
		{StageRef: StageRef{ID: 1}, Kind: ShuffleStage, PlannedTasks: 1, Tasks: tasks(4), Shuffle: &Shuffle{BytesByPartition: []int64{1, 1}}},
		{StageRef: StageRef{ID: 3}, Kind: ShuffleStage, Dropped: true, Tasks: tasks(99)},
	}}
}

func sampleRun(commit string) *Run {
	return &Run{Suite: "s", Engine: LocalEngine, Commit: commit, Started: time.Unix(1e9, 0).UTC(), Cases: []Case{
		{Name: "q 1", Variant: AQEOn, Samples: []Sample{{Wall: 2000, CPU: 3000, AllocBytes: 64}}, Query: joinQuery()},
	}}
}

func TestFigures(t *testing.T) {
	q := joinQuery()
	assert.Equal(t, Figures{
		Tasks: 6, PlannedTasks: 11, ShuffledBytes: 14, Largest: Task{Duration: 6, BytesRead: 60}, OverMedian: 6, LargestBytes: 60,
	}, q.Figures())
}

func TestMakespanRespectsStageOrder(t *testing.T) {
	q := joinQuery()
	for slots, want := range map[int]time.Duration{1: 32, 2: 21, 64: 16} {
		assert.Equal(t, want, q.Makespan(slots), "%d slots", slots)
	}
}

func TestObserveKeepsEachOutcomeOnce(t *testing.T) {
	var c Case
	other := joinQuery()
	other.FinalPlan = "BroadcastHashJoin [a], [b], Inner, BuildLeft"
	for _, q := range []Query{joinQuery(), other, joinQuery(), other} {
		c.Observe(q)
	}
	assert.Equal(t, joinQuery(), c.Query)
	require.Len(t, c.OtherOutcomes, 1)
	assert.Equal(t, other.FinalPlan, c.OtherOutcomes[0].FinalPlan)
}

func cpuProfile(t *testing.T) []byte {
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}}}
	for i, name := range []string{"probe", "run"} {
		p.Function = append(p.Function, &profile.Function{ID: uint64(i + 1), Name: name})
		p.Location = append(p.Location, &profile.Location{ID: uint64(i + 1), Line: []profile.Line{{Function: p.Function[i]}}})
	}
	p.Sample = []*profile.Sample{
		{Location: p.Location, Value: []int64{3, 30}, Label: map[string][]string{QueryLabel: {"q 1"}}},
		{Location: p.Location[1:], Value: []int64{1, 10}},
	}
	var out bytes.Buffer
	require.NoError(t, p.Write(&out))
	return out.Bytes()
}

func TestFolderRoundTrip(t *testing.T) {
	dir, run := filepath.Join(t.TempDir(), "new", "run"), sampleRun("abc")
	require.NoError(t, Write(dir, run, Profiles{CPU: cpuProfile(t)}))
	read, err := Read(dir)
	require.NoError(t, err)
	run.Dir = dir
	assert.Equal(t, run, read)
	assert.Equal(t, []HotFunction{{"probe", 30, 30, 0.75}, {"run", 10, 40, 0.25}}, read.HotCPU)
	assert.Equal(t, []HotFunction{{"probe", 30, 30, 1}}, read.Cases[0].HotCPU)
	timings, err := os.ReadFile(filepath.Join(dir, TimingsFile))
	require.NoError(t, err)
	assert.Contains(t, string(timings), "BenchmarkQuery/name=q_1/aqe=on 1 2000 ns/op 3000 cpu-ns/op 64 B/op")

	require.NoError(t, Write(dir, sampleRun("def"), Profiles{}))
	assert.NoFileExists(t, filepath.Join(dir, CPUProfileFile), "the earlier run's profile")
}

func TestReadNamesTheFileAndTheCause(t *testing.T) {
	for content, cause := range map[string]string{
		`{"format": 1, "cases": [`:   "damaged",
		`{"cases": 3, "format": 99}`: "format 99",
		`{}`:                         "no format version",
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, RecordFile)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
		_, err := Read(dir)
		assert.ErrorContains(t, err, path)
		assert.ErrorContains(t, err, cause)
	}
}

func TestOnePauseIsNoStraggler(t *testing.T) {
	execution := func(rows int64, durations ...time.Duration) *Query {
		stage := Stage{Kind: ResultStage}
		for _, d := range durations {
			stage.Tasks = append(stage.Tasks, Task{Duration: d, RowsRead: rows})
		}
		return &Query{Stages: []Stage{stage}}
	}
	q := execution(1, 90, 5)
	q.NoteFastest(execution(1, 4, 70))
	q.NoteFastest(execution(2, 1, 1)) // other work
	assert.EqualValues(t, 5, q.Figures().Largest.Duration)
	assert.EqualValues(t, 9, q.Makespan(1))
	assert.EqualValues(t, 90, q.Stages[0].Tasks[0].Duration, "the timeline stays that of one execution")
}
