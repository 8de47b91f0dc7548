package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine"
	"github.com/aqebench/aqebench/internal/backend"
)

// eachPreset runs a test under the default preset and the one most unlike it.
func eachPreset(t *testing.T, test func(t *testing.T, preset string)) {
	for _, preset := range []string{"spark", "max"} {
		t.Run(preset, func(t *testing.T) { test(t, preset) })
	}
}

// tidySession returns a session that must end the test with no memory held, no goroutine and no spill file.
func tidySession(t *testing.T, preset string, memoryLimit int64) *engine.Session {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	session, err := engine.Open(engine.Options{
		Preset: preset, Threads: 2, MemoryLimit: memoryLimit,
		Settings: map[string]string{"spark.sql.shuffle.partitions": "3", "spark.default.parallelism": "2"},
	})
	require.NoError(t, err)
	goroutines := runtime.NumGoroutine()
	t.Cleanup(func() {
		require.NoError(t, session.Close())
		assert.Zero(t, session.MemoryUsed())
		assert.Empty(t, spillFiles(temp))
		// A task's goroutine ends just after it has said that it is done.
		for deadline := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > goroutines; time.Sleep(time.Millisecond) {
			require.True(t, time.Now().Before(deadline), "a goroutine is left")
		}
	})
	return session
}

// spillFiles lists the files in dir, and on Linux those that are open but have lost their name.
func spillFiles(dir string) []string {
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	open, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range open {
		if target, _ := os.Readlink(link); filepath.Dir(target) == dir {
			files = append(files, target)
		}
	}
	return files
}

func run(t *testing.T, session *engine.Session, query string) (result *engine.Result, rows []string) {
	t.Helper()
	result, err := session.SQL(t.Context(), query)
	require.NoError(t, err)
	for row := range result.Rows() {
		for _, cell := range row {
			rows = append(rows, *cell)
		}
	}
	return result, rows
}

func spilled(result *engine.Result) (bytes int64) {
	for _, stage := range result.Query.Stages {
		for _, task := range stage.Tasks {
			bytes += task.BytesSpilled
		}
	}
	return bytes
}

const (
	wideRows   = "(select id, id * 7919 % 60000 as k, repeat(cast(id as string), 6) as s from range(60000))"
	tightLimit = 2 << 20
)

func TestSpillingChangesNoRowAndNoDecision(t *testing.T) {
	for name, query := range map[string]string{
		"shuffle":            "select sum(length(s)) from (select /*+ repartition(5, k) */ s, k from " + wideRows + ")",
		"sort":               "select s from " + wideRows + " order by s desc limit 3 offset 59000",
		"aggregate":          "select count(*), sum(n), max(s) from (select s, k, count(*) n from " + wideRows + " group by s, k)",
		"distinct":           "select count(distinct s), count(distinct k) from " + wideRows,
		"sort-merge join":    "select /*+ merge(a) */ count(*), max(a.s || b.s) from " + wideRows + " a full join " + wideRows + " b on a.k = b.id",
		"shuffled hash join": "select /*+ shuffle_hash(a) */ count(*), max(a.s || b.s) from " + wideRows + " a join " + wideRows + " b on a.k = b.id",
		"window":             "select sum(n * length(s)) from (select s, row_number() over (partition by k % 1000 order by s) n from " + wideRows + ")",
	} {
		t.Run(name, func(t *testing.T) {
			eachPreset(t, func(t *testing.T, preset string) {
				ample, want := run(t, tidySession(t, preset, 0), query)
				tight, got := run(t, tidySession(t, preset, tightLimit), query)
				assert.Equal(t, want, got)
				assert.Zero(t, spilled(ample))
				assert.Positive(t, spilled(tight))
				if preset == "spark" {
					assert.Equal(t, ample.Query.FinalPlan, tight.Query.FinalPlan)
					assert.Equal(t, ample.Query.Decisions, tight.Query.Decisions)
				}
			})
		})
	}
}

func TestWhatCannotSpillIsNamed(t *testing.T) {
	for operator, query := range map[string]string{
		"BroadcastExchange":   "select /*+ broadcast(b) */ max(s) from range(9) a join " + wideRows + " b on a.id = b.k",
		"ShuffledHashJoin":    "select /*+ shuffle_hash(b) */ max(s) from range(9) a join " + wideRows + " b on a.id = b.k div 60000",
		"ObjectHashAggregate": "select size(collect_list(s)) from " + wideRows,
		"Window":              "select max(m) from (select max(s) over (order by k rows between 9 preceding and 9 following) m from " + wideRows + ")",
		"The query's result":  "select * from " + wideRows,
	} {
		t.Run(operator, func(t *testing.T) {
			eachPreset(t, func(t *testing.T, preset string) {
				_, err := tidySession(t, preset, tightLimit).SQL(t.Context(), query)
				require.ErrorContains(t, err, "[UNABLE_TO_ACQUIRE_MEMORY] "+operator+" needs")
			})
		})
	}
}

func TestMaxRunsAgainWhenASideOutgrowsItsEstimate(t *testing.T) {
	const underestimated = "(select id, repeat(cast(id as string), 2000) as s from range(1000))"
	for name, c := range map[string]struct{ query, how string }{
		"many keys": {"select count(*) n, min(length(s)) m from range(100000) a join " + underestimated + " b using (id) where s > cast(a.id as string)", "with its joins shuffled"},
		"one key":   {"select count(*) n, min(length(s)) m from range(100000) a join " + underestimated + " b on a.id = b.id div 1000 where s > cast(a.id as string)", "as Spark plans it"},
	} {
		t.Run(name, func(t *testing.T) {
			sessions := []*engine.Session{tidySession(t, "spark", tightLimit), tidySession(t, "max", tightLimit)}
			for _, session := range sessions {
				require.NoError(t, session.Set("spark.sql.autoBroadcastJoinThreshold", "-1"))
				require.NoError(t, session.Set("aqebench.batchRows", "16"))
			}
			_, want := run(t, sessions[0], c.query)
			result, got := run(t, sessions[1], c.query)
			assert.Equal(t, want, got)
			assert.Contains(t, fmt.Sprint(result.Query.Decisions), "the query ran again "+c.how)

			dir := filepath.Join(t.TempDir(), "out")
			run(t, sessions[1], backend.Overwrite(dir, c.query))
			_, written := run(t, sessions[1], "select * from parquet."+backend.QuoteName(dir))
			assert.Equal(t, want, written)
		})
	}
}

func TestASpillThatFailsSaysWhereAndLeavesTheSessionUsable(t *testing.T) {
	session, missing := tidySession(t, "spark", tightLimit), filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missing)
	_, err := session.SQL(t.Context(), "select count(distinct s) from "+wideRows)
	require.ErrorContains(t, err, "could not spill to "+missing)
	_, rows := run(t, session, "select count(*) from range(5)")
	assert.Equal(t, []string{"5"}, rows)
}
