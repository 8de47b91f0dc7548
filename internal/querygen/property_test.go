package querygen

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/golden"
	"github.com/aqebench/aqebench/results"
)

var (
	queries  = flag.Int("queries", 400, "how many generated queries to run, at least")
	seed     = flag.Int("seed", 1, "the seed of the generated queries, from 1")
	failures = flag.String("failures", "failures", "the folder for the golden file of each failure")
)

const (
	queriesPerCase = 20
	// patientRounds, of ten cases each, is how long a short run goes on while some rule has not fired.
	patientRounds = 10
)

// tally counts what the queries exercised.
type tally map[string]int

func (t tally) String() (text string) {
	for _, key := range slices.Sorted(maps.Keys(t)) {
		text += fmt.Sprintf("\n%8d %s", t[key], key)
	}
	return text
}

// unfired lists the rules that no query set off, but for those beyond Spark's that wait for more rows than a quick query has.
func (t tally) unfired() (names []string) {
	for _, rule := range aqe.Rules() {
		expected := !rule.BeyondSpark || slices.Contains([]string{"SmallSideFirst", "ReorderJoins", "RuntimeFilters", "HashJoins"}, rule.Name)
		if expected && t["runs in which "+rule.Name+" fired"] == 0 {
			names = append(names, rule.Name)
		}
	}
	return names
}

// failure is what went wrong with a query, and the configurations that show it.
type failure struct {
	error
	configs []Config
}

func TestRowsDependOnNoConfiguration(t *testing.T) {
	seen, failed := tally{}, -1
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // the heap is tiny, and collecting it would take a third of the time
	require.NoError(t, flag.Set("rapid.nofailfile", "true"))
	require.NoError(t, flag.Set("rapid.checks", "10"))
	for round := 0; !t.Failed() && (seen["queries"] < *queries || len(seen.unfired()) > 0 && round < patientRounds); round++ {
		require.NoError(t, flag.Set("rapid.seed", fmt.Sprint(*seed<<32+round<<8)))
		rapid.Check(t, func(rt *rapid.T) {
			dir, err := os.MkdirTemp("", "aqebench-querygen-")
			require.NoError(rt, err)
			defer func() { require.NoError(rt, os.RemoveAll(dir)) }()
			c := Cases(queriesPerCase).Draw(rt, "case")
			if failed >= 0 { // shrinking need not run the others again
				c.Queries = c.Queries[failed : failed+1]
			}
			s, err := store(t.Context(), c, dir)
			require.NoError(rt, err)
			for i, q := range s.Queries {
				if f := s.check(t.Context(), q, seen); f != nil {
					failed = max(failed, i)
					// Rapid runs the smallest case last, so that is the file which stays.
					path, err := save(fmt.Sprint("seed_", *seed), s.Golden(f.Error(), q, f.configs...))
					require.NoError(rt, err)
					rt.Fatalf("%v\nThe case is in %s", f.error, path)
				}
			}
		})
		t.Logf("%d queries so far", seen["queries"])
	}
	t.Log(seen)
	if t.Failed() {
		return
	}
	assert.Empty(t, seen.unfired(), "rules that never fired")
	assert.Positive(t, seen["runs that spilled"])
	assert.Greater(t, seen["queries with rows"], seen["queries"]/2)
}

func (s stored) check(ctx context.Context, q Query, seen tally) *failure {
	reference := Reference(s.ANSI)
	want, err := s.run(ctx, q, reference)
	if err != nil {
		return &failure{err, []Config{reference}}
	}
	if seen["queries"]++; len(want.rows) > 1 {
		seen["queries with rows"]++
	}
	for _, c := range q.Configs {
		if err := s.compare(ctx, q, c, want, seen); err != nil {
			c, err = simplest(c, err, func(c Config) error { return s.compare(ctx, q, c, want, tally{}) })
			return &failure{err, []Config{reference, c}}
		}
	}
	return nil
}

// compare checks a configuration's rows against the reference's, and its decisions against those with ample resources.
func (s stored) compare(ctx context.Context, q Query, c Config, want outcome, seen tally) error {
	got, err := s.run(ctx, q, c)
	if refusal, ok := errors.AsType[*types.Error](err); ok && refusal.Condition == memory.Exhausted && c.MemoryLimit > 0 {
		seen["runs refused for memory"]++
		return nil
	}
	if err != nil {
		return err
	}
	seen["runs"]++
	for _, rule := range got.record.FiredRules() {
		seen["runs in which "+rule+" fired"]++
	}
	if got.spilled() {
		seen["runs that spilled"]++
	}
	// Hash joins and partial aggregates beyond Spark's fit themselves to the memory that there is.
	fitted := c.MemoryLimit > 0 && (c.Settings[conf.HashJoins.Key] == "true" || c.Settings[conf.SparkSizes.Key] == "false")
	if err := same("rows", want.rows, got.rows); err != nil || c.Resources == ample || fitted {
		return err
	}
	if slices.ContainsFunc(got.record.Decisions, func(d results.Decision) bool { return strings.Contains(d.Reason, memory.Exhausted) }) {
		seen["runs refused for memory in a dropped stage"]++
		return nil
	}
	c.Resources = ample
	unhindered, err := s.run(ctx, q, c)
	if err != nil {
		return err
	}
	return same("decisions with other resources", unhindered.decisions(), got.decisions())
}

func (o outcome) spilled() bool {
	for _, stage := range o.record.Stages {
		for _, task := range stage.Tasks {
			if task.BytesSpilled > 0 {
				return true
			}
		}
	}
	return false
}

// decisions lists what the gate compares exactly.
func (o outcome) decisions() []string {
	all := strings.Split(o.record.FinalPlan, "\n")
	for _, stage := range o.record.Stages {
		if !stage.Dropped {
			all = append(all, fmt.Sprintf("%v: %d rows, %d bytes, %d tasks, %v", stage.StageRef, stage.Rows, stage.DataSize, len(stage.Tasks), stage.Shuffle))
		}
	}
	return append(all, o.record.FiredRules()...)
}

// simplest drops whatever of a configuration its failure does not need.
func simplest(c Config, failed error, try func(Config) error) (Config, error) {
	adopt := func(simpler Config) {
		if err := try(simpler); err != nil {
			c, failed = simpler, err
		}
	}
	adopt(Config{c.Settings, c.StageOrder, ample})
	adopt(Config{c.Settings, 0, c.Resources})
	for _, key := range slices.Sorted(maps.Keys(c.Settings)) {
		// Goldens have defaults of their own for these, and the query was written for one ANSI mode.
		if key != conf.ANSI.Key && key != conf.DefaultParallelism.Key && key != conf.ShuffleCompress.Key && key != conf.ShufflePartitions.Key {
			fewer := maps.Clone(c.Settings)
			delete(fewer, key)
			adopt(Config{fewer, c.StageOrder, c.Resources})
		}
	}
	return c, failed
}

func TestACaseIsAGoldenFile(t *testing.T) {
	c := Cases(1).Filter(func(c Case) bool { return len(c.Queries[0].SQL) < 300 }).Example(*seed)
	path := t.TempDir() + "/case"
	require.NoError(t, os.WriteFile(path, []byte(c.Golden("Why it\n\nfailed", c.Queries[0], Reference(c.ANSI), c.Queries[0].Configs[0])), 0o666))
	var out strings.Builder
	suite := golden.Suite{Config: golden.Config{Local: backend.Local{}}, Rewrite: true, Out: &out}
	require.NoError(t, suite.Run(t.Context(), []string{path}), &out)
	assert.Contains(t, out.String(), "2 rewritten")
}
