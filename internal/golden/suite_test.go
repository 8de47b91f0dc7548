package golden

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/internal/backend"
)

const sample = `table name=t columns=(k int, s string, d decimal(4,1))
1,"it's, ${x}",1.5
1,NULL,
----

# A comment.
run expect=CoalesceShufflePartitions rows
SELECT s, sum(d) FROM t GROUP BY s
----
`

// runText runs a suite on one file with the given text, and returns the report and the text afterwards.
func runText(t *testing.T, s Suite, text string) (report, after string, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "case")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	var out strings.Builder
	s.Out = &out
	if s.Local == nil {
		s.Local = backend.Local{}
	}
	err = s.Run(t.Context(), []string{filepath.Dir(path)})
	content, readErr := os.ReadFile(path)
	require.NoError(t, readErr)
	return out.String(), string(content), err
}

func rewritten(t *testing.T, text string) string {
	t.Helper()
	report, after, err := runText(t, Suite{Rewrite: true}, text)
	require.NoError(t, err, report)
	return after
}

func TestARewrittenFilePassesUntilAPlanChanges(t *testing.T) {
	golden := rewritten(t, sample)
	assert.True(t, strings.HasPrefix(golden, sample))
	assert.Contains(t, golden, "| NULL | NULL |\n| it's, ${x} | 1.5 |\n")
	for _, saved := range []string{golden, "\uFEFF" + strings.ReplaceAll(golden, "\n", " \r\n")} {
		report, _, err := runText(t, Suite{}, saved)
		require.NoError(t, err, report)
		assert.Contains(t, report, "1 passed")
	}
	report, _, err := runText(t, Suite{}, strings.Replace(golden, "coalesced", "skewed", 1))
	require.Error(t, err)
	assert.Regexp(t, `(?s)case:7: the output differs.*\n-[^\n]*skewed.*\n\+[^\n]*coalesced`, report)
}

func TestAFailedExpectationShowsItsCauseAndThePlansDiff(t *testing.T) {
	golden := rewritten(t, sample)
	for key, cause := range map[string]string{
		"spark.sql.adaptive.coalescePartitions.enabled": "to flip it: spark.sql.adaptive.coalescePartitions.enabled=true",
		"spark.sql.adaptive.enabled":                    "it made no decision",
	} {
		report, _, err := runText(t, Suite{Config: Config{Settings: map[string]string{key: "false"}}}, golden)
		require.Error(t, err)
		assert.Contains(t, report, cause)
		assert.Regexp(t, `\n-.*AQEShuffleRead coalesced`, report)
	}
}

func TestNoRewriteAcceptsAFault(t *testing.T) {
	const query = "\nSELECT id % 2, count(*) FROM range(9) GROUP BY 1\n----\n"
	for text, want := range map[string]string{
		"run expect=OptimizeSkewedJoin" + query:            "expected OptimizeSkewedJoin to fire",
		"run expect-not=CoalesceShufflePartitions" + query: "expected CoalesceShufflePartitions not to fire",
		"run expect-not=Coalesce" + query:                  "there is no rule Coalesce",
		"run exepct=OptimizeSkewedJoin" + query:            `run has no argument "exepct"`,
		"run expect" + query:                               "expect needs a value",
		"run rows rows" + query:                            "rows is given twice",
		"run spark.sql.adaptive.enable=true" + query:       "the nearest is spark.sql.adaptive.enabled",
		"run error=DIVIDE_BY_ZERO" + query:                 "but the query succeeded",
		"runs" + query:                                     `there is no directive "runs"`,
		"run\nSELECT nothing\n----\n":                      "UNRESOLVED_COLUMN",
		"run\nSELECT 1\n":                                  "needs a line ----",
		"reset\n----\nrun" + query:                         "put a blank line between them",
		"reset\nrun" + query:                               "is its ---- line missing?",
		"table name=t\nSELECT 1\n----\n":                   "defined already",
		"table name=../u\nSELECT 1\n----\n":                "letters, digits and underscores",
		"table name=u columns=(a int)\n1,2\n----\n":        "wrong number of fields",
		"table name=u columns=(a int)\nx\n----\n":          "CAST_INVALID_INPUT",
		"run stream=t" + query:                             "must name a table in files",
		"cost name=c\nShuffle=1\n----\n":                   "one of BroadcastExchange",
		"generate name=u zipf=high\n----\n":                "zipf=high",
		"sizes join=Inner\n200x1MB\n----\n":                "two lines",
		"sizes\n99999999999x1MB\n----\n":                   "blocks",
		"run\nSELECT spark_partition_id() FROM (SELECT DISTINCT id % 9 FROM range(9))\n----\n": "AQE on and AQE off give different rows",
	} {
		text = sample + "\n" + text
		report, after, err := runText(t, Suite{Rewrite: true}, text)
		require.Error(t, err, text)
		assert.Contains(t, report, "case:11: ")
		assert.Contains(t, report, want)
		assert.Equal(t, text, after)
	}
}

func TestAFolderWithoutCasesFails(t *testing.T) {
	_, _, err := runText(t, Suite{}, "# Nothing yet.\n")
	assert.ErrorContains(t, err, "there is no case")
}

func TestTheManualsExamplesRun(t *testing.T) {
	manual, err := os.ReadFile("../../docs/goldens.md")
	require.NoError(t, err)
	examples := 0
	for i, block := range strings.Split(string(manual), "```") {
		if i%2 == 1 && strings.Contains(block, separator) {
			examples++
			assert.NotEqual(t, block, rewritten(t, block))
		}
	}
	assert.Equal(t, 3, examples)
}

// altered is the local engine posing as another, with settings of its own.
type altered struct {
	backend.Local
	forced map[string]string
}

func (altered) Name() string { return "other" }

func (a altered) Open(ctx context.Context, settings map[string]string) (backend.Session, error) {
	if a.forced == nil {
		return nil, backend.ErrUnsupported
	}
	return a.Local.Open(ctx, backend.Merge(settings, a.forced))
}

func TestAnotherEngineIsComparedByShape(t *testing.T) {
	golden := rewritten(t, sample)
	for want, forced := range map[string]map[string]string{
		"1 passed":                           {},
		"0 passed, 0 failed, 1 skipped":      nil,
		"the initial plan has another shape": {"spark.sql.shuffle.partitions": "7"},
		"the final plan has another shape":   {"spark.sql.adaptive.coalescePartitions.enabled": "false"},
	} {
		report, _, _ := runText(t, Suite{Config: Config{Other: altered{forced: forced}}}, golden)
		assert.Contains(t, report, want)
	}
}

func TestAnExportedCaseGivesItsRowsFromItsParquet(t *testing.T) {
	dir := t.TempDir()
	report, _, err := runText(t, Suite{ExportDir: dir}, rewritten(t, sample))
	require.NoError(t, err, report)
	folders, err := filepath.Glob(filepath.Join(dir, "*", "line-7"))
	require.NoError(t, err)
	require.Len(t, folders, 1)
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(folders[0], name))
		require.NoError(t, err)
		return content
	}
	var exported struct {
		Settings    map[string]string
		FinalShapes []string `json:"final_shapes"`
		Result      struct{ Rows [][]*string }
	}
	require.NoError(t, json.Unmarshal(read("case.json"), &exported))
	assert.Contains(t, exported.FinalShapes[0], "AQEShuffleRead coalesced")
	assert.Contains(t, string(read("setup.sql")), "CREATE TEMP VIEW `t`")

	session, err := backend.Setup{Settings: exported.Settings, Dirs: []string{filepath.Join(folders[0], "data")}}.Open(t.Context(), backend.Local{})
	require.NoError(t, err)
	got, err := backend.Last(t.Context(), session, string(read("query.sql")), backend.Options{})
	require.NoError(t, err)
	want := backend.Result{Columns: got.Columns, Rows: slices.Values(exported.Result.Rows)}
	assert.Equal(t, want.Answer(), got.Answer())
	assert.NoError(t, session.Close())
}

// FuzzDirectives checks that no text crashes the reader, and that a rewrite loses no directive.
func FuzzDirectives(f *testing.F) {
	f.Add(sample)
	f.Add("generate name=g rows=9 gathered \\\n hot-share=0.5\n----\n\nset preset=max\na.b = c\n----\n----\nx\n\n----\n----\n")
	f.Add("subtest a\nsizes join=Inner maps=2\n3x1MB 1+2\n4x0\n----\nold\n\nsubtest end\n")
	f.Fuzz(func(t *testing.T, text string) {
		before, fault := parseFile(text)
		if fault != nil {
			return
		}
		outputs := make([]string, len(before.entries))
		for i, e := range before.entries {
			_, _ = e.compile()
			outputs[i] = strings.Repeat("new\n", i%3)
		}
		after, fault := parseFile(before.withOutputs(outputs))
		require.Nil(t, fault)
		require.Len(t, after.entries, len(before.entries))
		for i, e := range after.entries {
			require.Equal(t, before.entries[i].Directive, e.Directive)
			require.Equal(t, outputs[i], e.expected)
		}
	})
}
