package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/results"
)

const groupedQuery = "select id % 2 as k, count(*) as n from range(0, 10, 1, 2) group by k order by k"

// aqebench runs a command line with nothing on standard input.
func aqebench(ctx context.Context, args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = run(ctx, args, strings.NewReader(""), &out, &errs)
	return code, out.String(), errs.String()
}

// succeed runs a command line that must exit 0, and returns its standard output.
func succeed(t *testing.T, args ...string) string {
	t.Helper()
	code, stdout, stderr := aqebench(t.Context(), args...)
	require.Zero(t, code, stdout+stderr)
	return stdout
}

func tempFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func TestWrongUsageExits2(t *testing.T) {
	for line, want := range map[string]string{
		"nonsense":                    "unknown command",
		"sql":                         "no SQL to run",
		"sql report.sql":              "a file after -f",
		"sql --nonsense":              "unknown flag",
		"sql -e 1 -f x":               "none of the others can be",
		"sql -e 1 --format xml":       "choose from table, csv, json",
		"sql -e 1 --conf x":           "KEY=VALUE",
		"sql -e 1 --table x":          "NAME=PATH",
		"sql -e 1 --memory-limit big": "as in 512MB",
		"sql -e 1 --engine flink":     "choose from local, spark",
		"sql -e 1 --poll 1s":          "--stream NAME=DIR",
		"tpch --queries 23":           "no query 23",
		"tpch --sf 0":                 "scale factor",
		"tpch --aqe maybe":            "on, off",
		"skew --workloads cold-key":   "choose from hot-key",
		"gen":                         "tpch or skew",
		"gen tpch":                    `"out" not set`,
		"gen skew --out x --zipf -1":  "zipf is -1",

		"sql -e 1 --conf spark.sql.adaptive.enable=true": "the nearest is spark.sql.adaptive.enabled",
	} {
		code, stdout, stderr := aqebench(t.Context(), strings.Fields(line)...)
		assert.Equal(t, exitUsage, code, line)
		assert.Empty(t, stdout, line)
		assert.Contains(t, stderr, want, line)
	}
}

func TestVersionAndCompletion(t *testing.T) {
	assert.Regexp(t, `^aqebench version \S+\n$`, succeed(t, "--version"))
	assert.Contains(t, succeed(t, "completion", "bash"), "__start_aqebench")
	assert.Contains(t, succeed(t, "__complete", "sql", "--preset", ""), "databricks\n")
	assert.Contains(t, succeed(t, "__complete", "sql", "--conf", "spark.sql.adaptive.sk"), "spark.sql.adaptive.skewJoin.enabled=\t")
}

func TestAFailedStatementExits1AfterTheEarlierResults(t *testing.T) {
	code, stdout, stderr := aqebench(t.Context(), "sql", "--format", "csv", "-e", "select 1 as a;\nselect b")
	assert.Equal(t, exitFailure, code)
	assert.Equal(t, "a\n1\n", stdout)
	assert.Regexp(t, `\[UNRESOLVED_COLUMN.*line 2, column 8`, stderr)
}

func TestAnInterruptedCommandSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	code, _, stderr := aqebench(ctx, "sql", "-e", "select sum(id % 7) from range(1000000000000)")
	assert.Equal(t, exitFailure, code)
	assert.Equal(t, "aqebench: interrupted\n", stderr)
}

func TestSQLAsJSON(t *testing.T) {
	script := "set spark.sql.shuffle.partitions=3; create temp view v as select 1; " + groupedQuery + "; set spark.sql.adaptive.enabled=false; " + groupedQuery
	lines := strings.Split(strings.TrimSpace(succeed(t, "sql", "--format", "json", "-e", script)), "\n")
	require.Len(t, lines, 2)
	var on, off struct {
		Rows     [][]string
		Shuffles []struct {
			MapTasks int `json:"map_tasks"`
			Read     [][4]int
		}
	}
	require.NoError(t, json.Unmarshal([]byte(lines[0]), &on))
	require.NoError(t, json.Unmarshal([]byte(lines[1]), &off))
	assert.Contains(t, lines[0], `"columns":[{"name":"k","type":"bigint"},{"name":"n","type":"bigint"}]`)
	assert.Equal(t, [][]string{{"0", "5"}, {"1", "5"}}, on.Rows)
	require.Len(t, on.Shuffles, 2)
	assert.Equal(t, 2, on.Shuffles[1].MapTasks)
	assert.Equal(t, [][4]int{{0, 3, 0, 2}}, on.Shuffles[1].Read)
	assert.Equal(t, on.Rows, off.Rows)
	assert.Contains(t, lines[1], `"shuffles":[]`)
}

func TestExplanationsStayOutOfCSV(t *testing.T) {
	code, stdout, stderr := aqebench(t.Context(), "sql", "-e", groupedQuery, "--format=csv", "--why", "--plan", "--side-by-side", "--stage-order=all")
	require.Zero(t, code, stderr)
	assert.Equal(t, "k,n\n0,5\n1,5\n", stdout)
	for _, want := range []string{"isFinalPlan=true", "CoalesceShufflePartitions fired", "Final Plan 1 of 1"} {
		assert.Contains(t, stderr, want)
	}
	assert.Regexp(t, `\| \+ +\+- AQEShuffleRead coalesced`, stderr)
	assert.NotContains(t, stderr, "\x1b")
}

func TestARealJobsPropertiesCanBePastedIn(t *testing.T) {
	file := tempFile(t, "spark-defaults.conf", "\uFEFF# A job.\r\nspark.sql.shuffle.partitions \t7 \r\n"+
		"spark.sql.adaptive.enabled=false\r\nspark.executor.memory 4g\r\nspark.driver.extraJavaOptions -Dx=${y}\r\n")
	code, stdout, stderr := aqebench(t.Context(), "sql", "-e", groupedQuery, "--plan", "--properties-file", file, "--conf", "spark.sql.adaptive.enabled=true")
	require.Zero(t, code, stderr)
	assert.Contains(t, stdout, ", 7), ENSURE_REQUIREMENTS")
	assert.Contains(t, stdout, "isFinalPlan=true")
	assert.Equal(t, 1, strings.Count(stderr, "spark.executor.memory"))
}

func TestGeneratedTablesCanBeQueried(t *testing.T) {
	dir := t.TempDir()
	succeed(t, "gen", "skew", "--rows=1000", "--hot-share=0.25", "--gathered", "--files=3", "--out", filepath.Join(dir, "sales"))
	assert.Equal(t, "n\n250\n", succeed(t, "sql", "--data", dir, "--format=csv", "-e", "select count(*) as n from sales where key = 0"))
}

func TestAFolderCanBeStreamed(t *testing.T) {
	first := tempFile(t, "a.csv", "k\n1\n2\n")
	dir := filepath.Dir(first)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "b.csv"), []byte("k\n3\n9\n"), 0o666))
	stream := []string{"sql", "--stream", "s=" + dir, "--files-per-batch=1", "-e"}
	const script = "create temp view odd as select id * 2 + 1 as k from range(3);\nselect k from s join odd using (k)"
	assert.Equal(t, "k\n1\n3\n", succeed(t, append(stream, script, "--format=csv")...))
	assert.Contains(t, succeed(t, append(stream, script)...), "== Batch 1 ==")

	code, _, stderr := aqebench(t.Context(), append(stream, "select count(*) from s")...)
	assert.Equal(t, exitFailure, code)
	assert.Contains(t, stderr, "a streaming aggregate")
}

func TestAChangedGoldenExits1(t *testing.T) {
	file := tempFile(t, "case", "run\n"+groupedQuery+"\n----\nSomeOtherPlan\n")
	code, stdout, _ := aqebench(t.Context(), "golden", file)
	assert.Equal(t, exitFailure, code)
	assert.Contains(t, stdout, "-SomeOtherPlan")
	succeed(t, "golden", file, "--rewrite")
	succeed(t, "golden", file)
}

func TestTPCHRunsOnDbgensFiles(t *testing.T) {
	const row = "1|155190|7706|1|17|21168.23|0.06|0.02|N|O|1994-03-13|1994-02-12|1994-03-22|DELIVER IN PERSON|TRUCK|egular courts|\n"
	dir := filepath.Dir(tempFile(t, "lineitem.tbl", row))
	assert.Contains(t, succeed(t, "tpch", "--data", dir, "--queries=1,6", "--runs=1"), "q06")
}

func TestTPCHRunsAndIsRecorded(t *testing.T) {
	data, out := filepath.Join(t.TempDir(), "data"), t.TempDir()
	succeed(t, "gen", "tpch", "--sf=0.01", "--out", data)
	table := succeed(t, "tpch", "--data", data, "--runs=1", "--out", out)
	assert.Contains(t, table, "Every answer is the same with AQE on and off.")
	record, err := results.Read(out)
	require.NoError(t, err)
	assert.Len(t, record.Cases, 44)
	content, err := os.ReadFile(filepath.Join(out, results.CPUProfileFile))
	require.NoError(t, err)
	cpu, err := profile.ParseData(content)
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(cpu.Sample, func(s *profile.Sample) bool { return s.Label["query"] != nil && s.Label["stage"] != nil }))
}

func TestSkewWorkloadsShowWhatTheyClaim(t *testing.T) {
	out := t.TempDir()
	table := succeed(t, "skew", "--rows=131072", "--runs=1", "--data", t.TempDir(), "--out", out)
	assert.Contains(t, table, "skewedPartitionThresholdInBytes=256KB")
	record, err := results.Read(out)
	require.NoError(t, err)
	byID := map[string]*results.Query{}
	for i, c := range record.Cases {
		byID[c.ID()] = &record.Cases[i].Query
	}
	assert.Greater(t, byID["hot-key/aqe=off"].Figures().LargestRows, 5*byID["hot-key/aqe=on"].Figures().LargestRows)
	for name, rule := range map[string]string{
		"both-hot": "OptimizeSkewedJoin", "null-keys": "OptimizeSkewedJoin", "zipf-2": "OptimizeSkewedJoin",
		"broadcast-no-local-read": "OptimizeSkewedJoin", "rebalanced-write": "OptimizeSkewInRebalancePartitions",
		"small-side-runtime": "SwitchToBroadcast", "empty-side": "PropagateEmptyRelation", "tiny-partitions": "CoalesceShufflePartitions",
	} {
		assert.Contains(t, byID[name+"/aqe=on"].FiredRules(), rule, name)
	}
	for _, name := range []string{"uniform", "hot-wrong-side", "hot-one-map", "many-partitions"} {
		assert.NotContains(t, byID[name+"/aqe=on"].FiredRules(), "OptimizeSkewedJoin", name)
	}
	assert.Equal(t, record.Cases[slices.IndexFunc(record.Cases, func(c results.Case) bool { return c.Name == "hot-aggregate" })].Answer,
		record.Cases[slices.IndexFunc(record.Cases, func(c results.Case) bool { return c.Name == "hot-aggregate-salted" })].Answer)
}

func TestAblationShowsTheRulesThatFired(t *testing.T) {
	table := succeed(t, "skew", "--rows=131072", "--runs=1", "--data", t.TempDir(), "--workloads=hot-key", "--ablate")
	assert.Regexp(t, `\| OptimizeSkewedJoin +\| hot-key`, table)
}
