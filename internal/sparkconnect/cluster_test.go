package sparkconnect

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results/plantext"
)

// TestCluster runs on real Spark, which must share this machine's files.
func TestCluster(t *testing.T) {
	remote := os.Getenv("AQEBENCH_SPARK_REMOTE")
	if remote == "" {
		t.Skip(`AQEBENCH_SPARK_REMOTE names no Spark; start one with: eval "$(ci/local-spark.sh start)"`)
	}
	address, err := ParseAddress(remote)
	require.NoError(t, err)
	spark, err := Connect(t.Context(), Options{Remote: address, UI: os.Getenv("AQEBENCH_SPARK_UI")})
	require.NoError(t, err)
	defer func() { assert.NoError(t, spark.Close()) }()
	settings := backend.Merge(spark.Settings(), map[string]string{
		"spark.default.parallelism": "3", "spark.sql.shuffle.partitions": "10", "spark.sql.autoBroadcastJoinThreshold": "-1",
		"spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": "64KB", "spark.sql.adaptive.advisoryPartitionSizeInBytes": "64KB",
	})
	session, err := spark.Open(t.Context(), settings)
	require.NoError(t, err)
	defer func() { assert.NoError(t, session.Close()) }()
	local, err := backend.Local{}.Open(t.Context(), settings)
	require.NoError(t, err)
	defer func() { assert.NoError(t, local.Close()) }()

	agree := func(t *testing.T, script string) (theirs *backend.Result) {
		theirs, err := backend.Last(t.Context(), session, script, backend.Options{})
		require.NoError(t, err)
		ours, err := backend.Last(t.Context(), local, script, backend.Options{})
		require.NoError(t, err)
		assert.Equal(t, ours.Columns, theirs.Columns)
		assert.Equal(t, rowsOf(ours), rowsOf(theirs))
		assert.Equal(t, plantext.Shape(ours.Query.FinalPlan), plantext.Shape(theirs.Query.FinalPlan))
		assert.Equal(t, ours.Query.Figures().Tasks, theirs.Query.Figures().Tasks)
		return theirs
	}

	t.Run("skewed join", func(t *testing.T) {
		result := agree(t, `select count(*) n, sum(length(pad)) total
			from (select if(id % 10 < 8, 7, id % 1000) k, md5(cast(id as string)) pad from range(60000)) join range(1000) on k = id`)
		assert.Contains(t, result.Query.FiredRules(), "OptimizeSkewedJoin")
		assert.Positive(t, result.Query.Figures().Largest.Duration)
	})
	t.Run("a cache ends with its session", func(t *testing.T) {
		const query = "select id from range(77) where id % 7 = 3"
		other, err := spark.Open(t.Context(), settings)
		require.NoError(t, err)
		cached, err := backend.Last(t.Context(), other, "cache table sevens as "+query+"; "+query, backend.Options{})
		require.NoError(t, errors.Join(err, other.Close()))
		assert.Contains(t, cached.Query.FinalPlan, "InMemoryRelation")
		assert.NotContains(t, agree(t, query).Query.FinalPlan, "InMemoryRelation")
	})
	t.Run("types", func(t *testing.T) {
		agree(t, `select 1.50 a, 1e10 b, date '2020-02-29' c, timestamp '2020-02-29 01:02:03.5' d, null e, array(1, null) f, interval 2 hours g, true h from range(1)`)
	})
	t.Run("folder of tables", func(t *testing.T) {
		dir := filepath.Join(t.TempDir(), "it's [odd]")
		require.NoError(t, os.Mkdir(dir, 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "my table.csv"), []byte("k;v\n1;\"a\"\"b\"\n"), 0o644))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "broken.parquet"), []byte("no Parquet"), 0o644))
		require.NoError(t, session.RegisterDir(t.Context(), dir))
		require.NoError(t, local.RegisterDir(t.Context(), dir))
		agree(t, "select * from `my table`")
		_, err := backend.Last(t.Context(), session, "select * from broken", backend.Options{})
		assert.ErrorContains(t, err, "table broken: ")
	})
	t.Run("error", func(t *testing.T) {
		_, err := backend.Last(t.Context(), session, "select 1 / id from range(1)", backend.Options{})
		assert.ErrorContains(t, err, "[DIVIDE_BY_ZERO]")
	})
	t.Run("cancelling frees the cluster", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		_, err := backend.Last(ctx, session, "select max(hash(id)) from range(0, 100000000000000, 1, 64)", backend.Options{})
		require.ErrorIs(t, err, context.DeadlineExceeded)

		// That query would hold every slot for days.
		ctx, cancel = context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		_, err = backend.Last(ctx, session, "select count(*) from range(10)", backend.Options{})
		assert.NoError(t, err)
	})
}
