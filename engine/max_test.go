package engine_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine"
)

// openEvents returns a session with a table of four Parquet files. Its id rises, n, f and s have NULLs, and f has NaNs and both zeros.
func openEvents(t *testing.T, preset, dir string) *engine.Session {
	session, err := engine.Open(engine.Options{Preset: preset, Settings: map[string]string{
		"spark.default.parallelism": "2", "spark.sql.shuffle.partitions": "3", "aqebench.batchRows": "200", "aqebench.longerAggregates.minRows": "1",
	}})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, session.Close()) })
	sortedRows(t, session, fmt.Sprintf(`INSERT OVERWRITE DIRECTORY '%s' USING parquet
		SELECT id, id %% 5 AS k, id * 7919 %% 401 AS v, nullif(id * 31 %% 7, 3) AS n, CAST(id * 13 %% 999 / 7 AS decimal(9,2)) AS d, CAST(NULL AS int) AS nothing,
			CASE id %% 97 WHEN 0 THEN CAST('NaN' AS double) WHEN 1 THEN -0.0D WHEN 2 THEN NULL ELSE id * 17 %% 200 - 100D END AS f,
			CASE WHEN id %% 11 > 0 THEN concat('a long prefix ', id * 37 %% 300) END AS s
		FROM range(0, 6000, 1, 4)`, filepath.ToSlash(filepath.Join(dir, "events"))))
	require.NoError(t, session.RegisterDir(dir))
	return session
}

func sortedRows(t *testing.T, session *engine.Session, query string) (rows []string) {
	result, err := session.SQL(t.Context(), query)
	require.NoError(t, err, query)
	for row := range result.Rows() {
		texts := slices.Repeat([]string{"NULL"}, len(row))
		for i, cell := range row {
			if cell != nil {
				texts[i] = *cell
			}
		}
		rows = append(rows, strings.Join(texts, "|"))
	}
	slices.Sort(rows)
	return rows
}

func TestMaxGivesTheDefaultPresetsRows(t *testing.T) {
	queries := []string{
		"SELECT k, min(s), max(s), max(f), min(f) FROM events GROUP BY k",
		"SELECT k, n, s, count(*), sum(d), max(s), grouping_id() FROM events GROUP BY CUBE (k, n, s)",
		"SELECT k, n, count(DISTINCT v), sum(k) FILTER (WHERE v > 9), median(d) FROM events GROUP BY GROUPING SETS ((k), (n), (), (k))",
		"SELECT f, count(*) FROM events GROUP BY ROLLUP (f)",
		"SELECT k, count(*) FROM events WHERE v = id + 9000 GROUP BY ROLLUP (k)",
		"SELECT k, count(DISTINCT v), count(DISTINCT s, n), sum(DISTINCT d) FILTER (WHERE n > 1), count(*), max(s) FROM events GROUP BY k",
		"SELECT count(DISTINCT v), count(DISTINCT s), count(*), sum(d) FROM events WHERE v = id + 9000",
		"SELECT v, sum(d) FROM events GROUP BY v",
		"SELECT n, percentile(f, array(0, 0.3, 1)), median(d), median(v), percentile_disc(0.9) WITHIN GROUP (ORDER BY v), median(nothing) FROM events GROUP BY n",
		"SELECT count(*), count(n), count(nothing), min(id), max(d), min(s), max(s), min(f), max(f), max(nothing) FROM events",
		"SELECT count(*), count(DISTINCT v) FROM (SELECT DISTINCT v FROM events LIMIT 300)",
		"SELECT DISTINCT k, n FROM events LIMIT 35",
		"SELECT id, (SELECT count(*) FROM events b WHERE b.n = a.n AND b.f > a.f AND b.id < 900) FROM events a WHERE id < 200",
		"SELECT max(id) - min(v), count(*) FROM events",
		"SELECT id FROM events WHERE id = (SELECT max(id) FROM events)",
	}
	for _, key := range []string{"id", "n", "f", "s", "d", "nothing", "f * v"} {
		for _, order := range []string{"", "DESC", "NULLS LAST", "DESC NULLS FIRST"} {
			queries = append(queries,
				fmt.Sprintf("SELECT id, s FROM events ORDER BY %s %s, id DESC LIMIT 70", key, order),
				fmt.Sprintf("SELECT id, s FROM events WHERE k > 0 ORDER BY %s %s, v, id LIMIT 9 OFFSET 300", key, order))
		}
	}
	for _, on := range []string{"a.v BETWEEN b.v - 2 AND b.v + 1", "a.v >= b.n AND a.v < b.v", "a.f > b.f AND b.s <= a.s", "a.d < b.v AND a.id <> b.id"} {
		for _, every := range []int{7, 97} { // either side is the one held
			const from = "FROM (SELECT * FROM events WHERE id < 300) a %s JOIN (SELECT * FROM events WHERE id %% %d = 0) b ON %s"
			queries = append(queries,
				fmt.Sprintf("SELECT count(*), sum(a.id), sum(b.id), sum(a.id * b.id) "+from, "FULL", every, on),
				fmt.Sprintf("SELECT id "+from, "ANTI", every, on))
		}
	}
	spark, fastest := openEvents(t, "spark", t.TempDir()), openEvents(t, "max", t.TempDir())
	for _, query := range queries {
		require.Equal(t, sortedRows(t, spark, query), sortedRows(t, fastest, query), query)
	}
}

func TestAThresholdSkipsRowGroups(t *testing.T) {
	result, err := openEvents(t, "max", t.TempDir()).SQL(t.Context(), "SELECT * FROM events ORDER BY id DESC LIMIT 3")
	require.NoError(t, err)
	var read int64
	for _, task := range result.Query.Stages[0].Tasks {
		read += task.RowsRead
	}
	require.EqualValues(t, 1500, read, "only the last file")
}

func TestWindowsOverWholePartitionsKeepTheirRows(t *testing.T) {
	const query = `SELECT k, s, sum(total), sum(least), sum(peers), sum(place) FROM (
		SELECT k, s, sum(id) OVER () AS total, min(id + 1) OVER (PARTITION BY k, s) AS least, count(s) OVER (PARTITION BY id % 3) AS peers,
			rank() OVER (PARTITION BY k ORDER BY id) AS place
		FROM t WHERE id <> 7) GROUP BY k, s`
	var answers [][]string
	for _, preset := range []string{"spark", "max"} {
		dir := t.TempDir()
		session := openEvents(t, preset, dir)
		sortedRows(t, session, fmt.Sprintf("INSERT OVERWRITE DIRECTORY '%s' USING parquet SELECT id, id %% 4 AS k, CAST(nullif(id %% 3, 0) AS string) AS s FROM range(60000)",
			filepath.ToSlash(filepath.Join(dir, "t"))))
		require.NoError(t, session.RegisterDir(dir))
		answers = append(answers, sortedRows(t, session, query))
	}
	require.Equal(t, answers[0], answers[1])
}
