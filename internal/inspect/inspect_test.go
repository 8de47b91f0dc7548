package inspect

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results"
)

// The two logs in testdata are of one script on real Spark, cut down to the fields that are read.
// Each query's description names the situation that it was written to bring about.
var logs = []string{"testdata/spark-4.1.2.zstd", "testdata/spark-3.5.5.zstd"}

const (
	adaptive  = "spark.sql.adaptive."
	threshold = adaptive + "skewJoin.skewedPartitionThresholdInBytes"
	advisory  = adaptive + "advisoryPartitionSizeInBytes"
	broadcast = "spark.sql.autoBroadcastJoinThreshold"
)

func findingsOf(t *testing.T, report *Report, description string) []Finding {
	at := slices.IndexFunc(report.Queries, func(q Query) bool { return q.Description == description })
	require.GreaterOrEqual(t, at, 0, description)
	return slices.DeleteFunc(slices.Clone(report.Findings), func(f Finding) bool { return f.ExecutionID != report.Queries[at].ExecutionID })
}

func TestNamesEachCause(t *testing.T) {
	cases := []struct {
		query    string
		kind     Kind
		cause    string
		settings []string
	}{
		{"under_threshold", UnsplitJoin, "under_skew_threshold", []string{threshold + "=2MB"}},
		{"defaults_hot", UnsplitJoin, "under_skew_threshold", []string{advisory + "=8MB", threshold + "=16MB"}},
		{"under_factor", UnsplitJoin, "under_skew_factor", []string{adaptive + "skewJoin.skewedPartitionFactor=2.1"}},
		{"two_partitions", UnsplitJoin, "under_skew_factor", []string{adaptive + "skewJoin.skewedPartitionFactor=1.1"}},
		{"large_advisory", UnsplitJoin, "advisory_size_too_large", []string{advisory + "=1MB"}},
		{"aggregate_above", UnsplitJoin, "partitioning_needed_above", []string{adaptive + "forceOptimizeSkewedJoin=true"}},
		{"join_above", UnsplitJoin, "partitioning_needed_above", []string{adaptive + "forceOptimizeSkewedJoin=true"}},
		{"skew_off", UnsplitJoin, "skew_join_off", []string{adaptive + "skewJoin.enabled=true"}},
		{"aqe_off", UnsplitJoin, "aqe_off", []string{adaptive + "enabled=true"}},
		{"many_partitions", UnsplitJoin, "sizes_averaged", []string{"spark.shuffle.accurateBlockSkewedFactor=5"}},
		{"full_outer", UnsplitJoin, "full_outer_join", nil},
		{"wrong_side", UnsplitJoin, "side_cannot_split", nil},
		{"one_map", UnsplitJoin, "one_map_task", nil},
		{"aggregate_below", UnsplitJoin, "operator_between", nil},
		{"repartitioned", UnsplitJoin, "user_repartition", nil},
		{"exploding", UnsplitJoin, "exploding_join", nil},
		{"over_threshold", UnswitchedJoin, "over_broadcast_threshold", []string{broadcast + "=64KB"}},
		{"broadcast_off", UnswitchedJoin, "broadcast_off", []string{broadcast + "=64KB"}},
		{"adaptive_broadcast_off", UnswitchedJoin, "broadcast_off", []string{adaptive + "autoBroadcastJoinThreshold=64KB"}},
		{"sparse_side", UnswitchedJoin, "sparse_side", []string{adaptive + "nonEmptyPartitionRatioForBroadcastJoin=0"}},
		{"small_aqe_off", UnswitchedJoin, "aqe_off", []string{adaptive + "enabled=true"}},
		{"merge_hint", UnswitchedJoin, "join_hint", nil},
		{"preserved_side", UnswitchedJoin, "side_cannot_broadcast", nil},
		{"small_full_outer", UnswitchedJoin, "full_outer_join", nil},
		{"small_aggregate", UnswitchedJoin, "size_overestimated", nil},
		{"hot_window", Straggler, "hot_window_key", nil},
		{"hot_aggregate", Straggler, "hot_aggregation_key", nil},
		{"tiny_tasks", TinyTasks, "coalescing_off", []string{adaptive + "coalescePartitions.enabled=true"}},
	}
	for _, log := range logs {
		report, err := Log(t.Context(), log, false)
		require.NoError(t, err)
		for _, c := range cases {
			t.Run(filepath.Base(log)+"/"+c.query, func(t *testing.T) {
				found := slices.DeleteFunc(findingsOf(t, report, c.query), func(f Finding) bool { return f.Kind != c.kind })
				require.Len(t, found, 1)
				assert.Equal(t, c.cause, found[0].Cause)
				assert.Equal(t, c.settings, terminal.Settings(found[0].Settings))
				assert.True(t, len(c.settings) > 0 || found[0].Remedy != "", "it must say what to do")
			})
		}
		for _, healthy := range []string{"healthy", "defaults_healthy", "healthy_broadcast", "split", "shuffled_hash", "subquery_reuse", "empty_side"} {
			assert.Empty(t, findingsOf(t, report, healthy), healthy)
		}
		assert.True(t, slices.IsSortedFunc(report.Findings, func(a, b Finding) int { return int(b.LostMillis - a.LostMillis) }))
	}
}

func TestInferenceIsMarkedWithItsRerun(t *testing.T) {
	report, err := Log(t.Context(), logs[0], false)
	require.NoError(t, err)
	inferred := findingsOf(t, report, "large_advisory")[0]
	assert.NotEmpty(t, inferred.Inferred)
	assert.Equal(t, []string{adaptive + "coalescePartitions.enabled=false", adaptive + "skewJoin.enabled=false"}, terminal.Settings(inferred.Rerun))
	assert.Empty(t, findingsOf(t, report, "full_outer")[0].Inferred)
	assert.Contains(t, findingsOf(t, report, "failed")[0].Reasons[0], "DIVIDE_BY_ZERO")

	text := report.Text(terminal.Screen{})
	assert.Contains(t, text, "change:   --conf "+adaptive+"forceOptimizeSkewedJoin=true")
	assert.Contains(t, text, "measure:  rerun once with --conf")
	assert.Regexp(t, `SortMergeJoin \[.*\| \+ .*SortMergeJoin\(skew=true\)`, text)
}

func TestRunRecord(t *testing.T) {
	report, err := Log(t.Context(), logs[0], true)
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, results.Write(dir, report.Run(), results.Profiles{}))
	run, err := results.Read(dir)
	require.NoError(t, err)

	split := run.Cases[0].Query
	assert.Equal(t, []string{"OptimizeSkewedJoin", "CoalesceShufflePartitions"}, split.FiredRules())
	figures := split.Figures()
	assert.Equal(t, 4+2+11, figures.Tasks)
	assert.Equal(t, 4+2+20, figures.PlannedTasks)
	assert.EqualValues(t, 240000, split.Stages[1].Rows)
	assert.Len(t, split.Stages[1].Shuffle.BytesByRead, 11)

	switched := run.Cases[slices.IndexFunc(run.Cases, func(c results.Case) bool { return c.Query.SQL == "healthy_broadcast" })].Query
	require.Contains(t, switched.FiredRules(), "SwitchToBroadcast")
	for _, stage := range switched.Stages {
		assert.True(t, len(stage.Tasks) > 0 && !stage.Dropped, "%v has its own tasks", stage.StageRef)
	}
}

// eventsOf returns the start of the Spark 4 log and then the events of one query, one a line.
func eventsOf(t testing.TB, description string) []string {
	packed, err := os.ReadFile(logs[0])
	require.NoError(t, err)
	text, err := zstd.DecodeTo(nil, packed)
	require.NoError(t, err)
	lines := strings.Split(string(text), "\n")
	has := func(part string) func(string) bool {
		return func(line string) bool { return strings.Contains(line, part) }
	}
	start := slices.IndexFunc(lines, has(`"description":"`+description+`"`))
	end := start + slices.IndexFunc(lines[start:], has("SQLExecutionEnd"))
	return slices.Concat(lines[:slices.IndexFunc(lines, has("SQLExecutionStart"))], lines[start:end+1])
}

func inspectLines(t *testing.T, lines []string) *Report {
	path := filepath.Join(t.TempDir(), "log")
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o644))
	report, err := Log(t.Context(), path, false)
	require.NoError(t, err)
	return report
}

// hotTask returns the place of the end of the task that read most rows.
func hotTask(lines []string) int {
	rows := regexp.MustCompile(`"Total Records Read":\d{6}`)
	return slices.IndexFunc(lines, rows.MatchString)
}

func TestHotTaskThatNeverEnded(t *testing.T) {
	for query, cause := range map[string]string{"under_threshold": "under_skew_threshold", "aqe_off": "aqe_off"} {
		lines := eventsOf(t, query)
		lines = slices.Delete(lines, hotTask(lines), hotTask(lines)+1)
		report := inspectLines(t, lines[:len(lines)-1])
		assert.Equal(t, "unfinished", report.Queries[0].Status)
		require.NotEmpty(t, report.Findings)
		assert.Equal(t, cause, report.Findings[0].Cause)
		assert.False(t, report.Findings[0].Task.Finished)
	}
}

func TestSlowTaskWithEvenData(t *testing.T) {
	lines := eventsOf(t, "healthy")
	slices.Reverse(lines)
	at := len(lines) - 1 - slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "TaskEnd") })
	slices.Reverse(lines)
	last := &lines[at]
	var event struct {
		Info struct {
			Finish int64 `json:"Finish Time"`
		} `json:"Task Info"`
	}
	require.NoError(t, json.Unmarshal([]byte(*last), &event))
	*last = strings.Replace(*last, fmt.Sprintf(`"Finish Time":%d`, event.Info.Finish), fmt.Sprintf(`"Finish Time":%d`, event.Info.Finish+60_000), 1)
	*last = regexp.MustCompile(`"JVM GC Time":\d+`).ReplaceAllString(*last, `"JVM GC Time":50000`)
	report := inspectLines(t, lines)
	require.Len(t, report.Findings, 1)
	assert.Equal(t, "garbage_collection", report.Findings[0].Cause)
	assert.InDelta(t, 60_000, report.Findings[0].LostMillis, 1000)
}

func TestThresholdBelowAdvisorySize(t *testing.T) {
	lines := eventsOf(t, "healthy")
	for i := range lines {
		lines[i] = strings.ReplaceAll(lines[i], advisory+`":"1MB"`, advisory+`":"8MB"`)
	}
	report := inspectLines(t, lines)
	require.Len(t, report.Findings, 1)
	assert.Equal(t, map[string]string{advisory: "2MB"}, report.Findings[0].Settings)
}

func FuzzLog(f *testing.F) {
	for _, query := range []string{"two_partitions", "sparse_side", "exploding"} {
		f.Add([]byte(strings.Join(eventsOf(f, query), "\n")))
	}
	path := filepath.Join(f.TempDir(), "log")
	f.Fuzz(func(t *testing.T, log []byte) {
		require.NoError(t, os.WriteFile(path, log, 0o644))
		report, err := Log(t.Context(), path, true)
		if err != nil {
			return
		}
		assert.NotEmpty(t, report.Text(terminal.Screen{}))
		_, err = json.Marshal(report)
		assert.NoError(t, err)
	})
}

func BenchmarkLog(b *testing.B) {
	log := bytes.Repeat([]byte(strings.Join(eventsOf(b, "tiny_tasks"), "\n")+"\n"), 100)
	path := filepath.Join(b.TempDir(), "log")
	require.NoError(b, os.WriteFile(path, log, 0o644))
	b.SetBytes(int64(len(log)))
	b.ReportAllocs()
	for b.Loop() {
		_, err := Log(b.Context(), path, false)
		require.NoError(b, err)
	}
}
