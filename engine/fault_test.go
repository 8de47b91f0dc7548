package engine_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
	"github.com/aqebench/aqebench/internal/backend"
)

const endless = "range(1000000000000000)"

// endlessStatements each spend hours in another loop.
var endlessStatements = map[string]string{
	"filter":              "select id from " + endless + " where id % 7 > 7",
	"spilling aggregate":  "select max(n) from (select count(*) n from " + endless + " group by id * 3)",
	"spilling sort":       "select id from " + endless + " order by id % 1000, id",
	"spilling join":       "select /*+ shuffle_hash(a) */ count(*) from " + endless + " a join " + endless + " b on a.id = b.id * 2",
	"nested loop":         "select count(*) from " + endless + " a join range(100000) b on a.id * b.id < 0",
	"hot key, hashed":     "select count(*) from " + endless + " a left semi join range(50000) b on a.id % 2 = b.id % 2 and a.id + b.id < 0",
	"hot key, merged":     "select /*+ merge(a) */ count(*) from range(400000) a join range(400000) b on a.id div 400000 = b.id div 400000 and a.id + b.id < 0",
	"subquery":            "select (select sum(id % 3) from " + endless + ")",
	"cache":               "cache table t as select sum(id % 3) from " + endless,
	"backtracking regexp": "select count(*) from " + endless + " where concat(repeat('a', 12), id) rlike '(a|aa)*(a*)*\\\\1b'",
}

// cancelled runs a statement, cancels it after a while, and returns how long it then took to stop.
func cancelled(t testing.TB, run func(context.Context) error, after time.Duration) time.Duration {
	ctx, cancel := context.WithTimeout(t.Context(), after)
	defer cancel()
	deadline, _ := ctx.Deadline()
	require.ErrorIs(t, run(ctx), context.DeadlineExceeded)
	return time.Since(deadline)
}

func TestCancellationEndsAnEndlessStatementAndLeavesNothing(t *testing.T) {
	for name, statement := range endlessStatements {
		t.Run(name, func(t *testing.T) {
			eachPreset(t, func(t *testing.T, preset string) {
				session := tidySession(t, preset, 8<<20)
				cancelled(t, func(ctx context.Context) error {
					_, err := session.SQL(ctx, statement)
					return err
				}, 40*time.Millisecond)
			})
		})
	}
}

func BenchmarkCancellation(b *testing.B) {
	for name, statement := range endlessStatements {
		b.Run(name, func(b *testing.B) {
			session, err := backend.Local{MemoryLimit: 256 << 20}.Open(b.Context(), nil)
			require.NoError(b, err)
			var longest time.Duration
			for b.Loop() {
				longest = max(longest, cancelled(b, func(ctx context.Context) error {
					_, err := backend.Last(ctx, session, statement, backend.Options{})
					return err
				}, time.Second))
			}
			b.ReportMetric(longest.Seconds()*1000, "ms-to-stop")
		})
	}
}

func TestACancelledWriteKeepsTheOldFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	session := tidySession(t, "spark", 0)
	run(t, session, backend.Overwrite(dir, "select 7 as id"))
	cancelled(t, func(ctx context.Context) error {
		_, err := session.SQL(ctx, backend.Overwrite(dir, "select id from "+endless))
		return err
	}, 40*time.Millisecond)
	_, rows := run(t, session, "select * from parquet."+backend.QuoteName(dir))
	assert.Equal(t, []string{"7"}, rows)
	siblings, err := os.ReadDir(filepath.Dir(dir))
	require.NoError(t, err)
	assert.Len(t, siblings, 1)
}

func TestAPanicIsItsStatementsError(t *testing.T) {
	for where, sabotage := range map[string]func(*plan.Node) *plan.Node{
		"aqe.(*loop).run": func(*plan.Node) *plan.Node { panic("in a rule") },
		"exec.(*Threads).work": func(n *plan.Node) *plan.Node {
			if values, ok := plan.As[*plan.Values](n); ok {
				return n.WithOp(&plan.Scan{Columns: values.Columns, Fields: []int{0}, Table: &plan.Cache{Filled: func() *plan.CachedRows {
					return &plan.CachedRows{Partitions: [][]*vector.Batch{{nil}}}
				}}})
			}
			return n
		},
	} {
		session := tidySession(t, "spark", 0)
		require.NoError(t, session.RegisterRule(aqe.CustomRule{Name: "Sabotage", Phase: aqe.NewStage, Apply: func(root *plan.Node, _ *conf.Settings) (*plan.Node, string) {
			return root.RewriteUp(sabotage), ""
		}}))
		_, err := session.SQL(t.Context(), "select /*+ merge(v) */ count(*) from (values 'a', 'b') v(s) join "+endless+" on cast(id as string) = s")
		require.ErrorContains(t, err, "[INTERNAL_ERROR]")
		assert.ErrorContains(t, err, where)
		_, rows := run(t, session, "select 1")
		assert.Equal(t, []string{"1"}, rows)
	}
}

func TestASessionServesSeveralGoroutines(t *testing.T) {
	eachPreset(t, func(t *testing.T, preset string) {
		session := tidySession(t, preset, 16<<20)
		run(t, session, "cache lazy table shared as select id, id % 10 as k from range(1000)")
		var workers sync.WaitGroup
		for worker := 1; worker <= 8; worker++ {
			script := strings.ReplaceAll(`set spark.sql.shuffle.partitions=#;
				create or replace temp view v# as select id from range(#);
				select count(*) from shared join v# on k = v#.id where shared.id < (select count(*) from shared);
				drop view v#`, "#", strconv.Itoa(worker))
			workers.Go(func() {
				for range 5 {
					for result, err := range session.Script(t.Context(), script) {
						if assert.NoError(t, err) {
							for row := range result.Rows() {
								assert.Equal(t, fmt.Sprint(100*worker), *row[0])
							}
						}
					}
				}
			})
		}
		workers.Wait()
	})
}

func TestTwentyThousandPartitions(t *testing.T) {
	eachPreset(t, func(t *testing.T, preset string) {
		session := tidySession(t, preset, 0)
		require.NoError(t, session.Set(conf.ShufflePartitions.Key, "20000"))
		require.NoError(t, session.Set(conf.BroadcastSize.Key, "-1"))
		for _, query := range []string{
			"select count(*) from (select a.id from range(30000) a join range(40000) b using (id) group by a.id)",
			"select count(*) from (select /*+ repartition(20000) */ id from range(30000))",
			"select count(distinct id) from range(0, 30000, 1, 20000)",
			"select max(id) + 1 from (select id from range(30000) order by id desc offset 0)",
		} {
			_, rows := run(t, session, query)
			assert.Equal(t, []string{"30000"}, rows, query)
		}
	})
}

func TestTooManyPartitionsAreRefused(t *testing.T) {
	session := tidySession(t, "spark", 0)
	for _, statement := range []string{
		"set spark.sql.shuffle.partitions=2000000",
		"set spark.default.parallelism=2000000",
		"select * from range(0, 10, 1, 2000000)",
		"select /*+ repartition(2000000) */ * from range(10)",
		"select /*+ rebalance(2000000, id) */ * from range(10)",
		"select /*+ shuffle_replicate_nl(a) */ count(*) from range(0, 100000, 1, 100000) a, range(0, 100000, 1, 100000) b",
	} {
		_, err := session.SQL(t.Context(), statement)
		assert.ErrorContains(t, err, strconv.Itoa(conf.MaxPartitions), statement)
	}
}

func TestTheFailedSubqueryOfADroppedStageIsOnlyReported(t *testing.T) {
	result, err := tidySession(t, "spark", 8<<20).SQL(t.Context(), `
		select /*+ merge(a) */ a.id from range(9) a
		join (select id from range(9) where id > (select id from range(2))) b on a.id + 0 = b.id + 0
		where a.id % 2 = 2`)
	require.NoError(t, err)
	assert.Zero(t, result.NumRows())
	assert.Contains(t, fmt.Sprint(result.Query.Decisions), "subquery 1 is left out: it failed, and a re-plan dropped the stage that needed it: [SCALAR_SUBQUERY_TOO_MANY_ROWS]")
}
