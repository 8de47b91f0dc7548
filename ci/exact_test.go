package ci

import (
	"fmt"
	"slices"
	"testing"

	"github.com/aqebench/aqebench/results"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func describe(before, after *results.Run) []string {
	changes, _ := compareExact(factsOf(before), factsOf(after), DefaultMargin)
	var lines []string
	for _, c := range changes {
		lines = append(lines, fmt.Sprintf("%s|%s|%s|%s", c.Verdict, c.Stage, c.Rule, c.What))
	}
	return lines
}

func TestExactGate(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*results.Case)
		want []string
	}{
		"new ids": {func(c *results.Case) { c.Query.FinalPlan = "SortMergeJoin(skew=true) [k#7], [k#8], Inner" }, nil},
		"a dropped stage": {func(c *results.Case) {
			c.Query.Stages = append(c.Query.Stages, results.Stage{Dropped: true, Tasks: make([]results.Task, 99)})
		}, nil},
		"another answer": {func(c *results.Case) { c.Answer.Digest = "bb" }, []string{"failed|||different answer: 1 rows (aa) became 1 rows (bb)"}},
		"tasks at the margin": {func(c *results.Case) { c.Query.Stages[1].Tasks = make([]results.Task, 22) },
			[]string{"noted|stage 0|OptimizeSkewedJoin|tasks: 20 → 22 (+10.0%)"}},
		"tasks past the margin": {func(c *results.Case) { c.Query.Stages[1].Tasks = make([]results.Task, 23) },
			[]string{"failed|stage 0|OptimizeSkewedJoin|tasks: 20 → 23 (+15.0%)"}},
		"more bytes": {func(c *results.Case) { c.Query.Stages[1].Shuffle.BytesByPartition[1] = 30000 },
			[]string{"failed|stage 0|OptimizeSkewedJoin|shuffled bytes: 97.7 KiB → 117 KiB (+20.0%)"}},
		"fewer bytes": {func(c *results.Case) { c.Query.Stages[1].Shuffle.BytesByPartition[1] = 0 },
			[]string{"noted|stage 0|OptimizeSkewedJoin|shuffled bytes: 97.7 KiB → 87.9 KiB (-10.0%)"}},
		"the rule moves to another stage": {func(c *results.Case) { c.Query.Decisions[0].Stages[0].ID = 1 },
			[]string{"failed|stage 0|OptimizeSkewedJoin|no longer fires"}},
		"one more stage": {func(c *results.Case) {
			c.Query.Stages = append(c.Query.Stages, results.Stage{StageRef: results.StageRef{ID: 2}, Tasks: make([]results.Task, 24)})
		}, []string{"failed|whole query, most in stage 2|OptimizeSkewedJoin|tasks: 24 → 48 (+100.0%)"}},
		"a setting":    {func(c *results.Case) { c.Query.Settings = map[string]string{"k": "v"} }, []string{"noted|||k: default → v"}},
		"another name": {func(c *results.Case) { c.Name = "cold" }, []string{"noted|||new case", "noted|||case no longer run"}},
		"lost splitting": {func(c *results.Case) { *c = joinRun(false).Cases[0] }, []string{
			"failed|stage 0|OptimizeSkewedJoin|no longer fires: it is switched off",
			"noted|||the final plan changed: +1 SortMergeJoin Inner, -1 SortMergeJoin skew=true Inner",
			"noted|stage 1||tasks: 4 → 2 (-50.0%)",
			"noted|stage 0|OptimizeSkewedJoin|partitions read: 4 → 2 (-50.0%)",
			"failed|stage 0|OptimizeSkewedJoin|largest partition read: 29.3 KiB → 87.9 KiB (+200.0%)",
		}},
	} {
		after := joinRun(true)
		c.edit(&after.Cases[0])
		assert.Equal(t, c.want, describe(joinRun(true), after), name)
	}
}

func TestSwappedSidesHaveNotGrown(t *testing.T) {
	before, after := joinRun(true), joinRun(true)
	small := results.Stage{
		StageRef: results.StageRef{ID: 2}, Kind: results.ShuffleStage, Tasks: make([]results.Task, 1), Shuffle: &results.Shuffle{BytesByPartition: []int64{5, 5}},
	}
	before.Cases[0].Query.Stages = append(before.Cases[0].Query.Stages, small)
	after.Cases[0].Query.Stages = slices.Insert(after.Cases[0].Query.Stages, 1, small)
	assert.Empty(t, describe(before, after))
	after.Cases[0].Query.Stages[1].Tasks = make([]results.Task, 3)
	assert.Equal(t, []string{"failed|stage 2||tasks: 1 → 3 (+200.0%)"}, describe(before, after))
}

func TestAnyOutcomeOfTheBasePasses(t *testing.T) {
	before, after := joinRun(true), joinRun(false)
	before.Engine, after.Engine = "spark", "spark"
	require.NotEmpty(t, describe(before, after))
	before.Cases[0].Observe(after.Cases[0].Query)
	assert.Empty(t, describe(before, after))
}

func TestAChangeThatManyCasesShareIsListedOnce(t *testing.T) {
	c := Comparison{}
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		c.Changes = append(c.Changes, Change{Verdict: Noted, Case: name, What: "k: 1 → 2"})
	}
	c.Changes[1].What = "new case"
	assert.Equal(t, [][]string{{"a and 3 more", "", "", "k: 1 → 2"}, {"b", "", "", "new case"}}, c.changeSection(Noted, "").rows)
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	c := Comparison{Changes: []Change{{Verdict: Failed, Case: "<img>|[a](b)\n# c"}}}
	assert.Contains(t, c.Markdown(), `| &lt;img>\|\[a\](b) \# c |`)
}

// The baseline and the record in this folder were written by a release, from one run.
func TestReleasedBaselineStillDescribesItsRun(t *testing.T) {
	const dir = "../results/testdata/format1"
	stored, err := readBaseline(dir)
	require.NoError(t, err)
	run, err := results.Read(dir)
	require.NoError(t, err)
	opened, err := yaml.Marshal(stored)
	require.NoError(t, err)
	fresh, err := yaml.Marshal(factsOf(run))
	require.NoError(t, err)
	assert.Equal(t, string(fresh), string(opened))
}
