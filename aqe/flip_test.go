package aqe_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine"
	"github.com/aqebench/aqebench/results"
)

const views = `
	CREATE TEMP VIEW hot AS SELECT id, CASE WHEN id % 5 = 0 THEN id % 200 ELSE 7 END AS k FROM range(0, 8000, 1, 8);
	CREATE TEMP VIEW lumpy AS SELECT id, CASE WHEN id % 5 = 0 THEN 7 ELSE id END AS k FROM range(0, 8000, 1, 8);
	CREATE TEMP VIEW oneTask AS SELECT id, CASE WHEN id < 1000 THEN 7 ELSE id END AS k FROM range(0, 2000, 1, 2);
	CREATE TEMP VIEW dim AS SELECT id % 1000 AS k, id AS w FROM range(0, 300, 1, 4);
	CREATE TEMP VIEW few AS SELECT id % 10 AS k FROM range(0, 3000, 1, 4) WHERE id = 7;
	CREATE TEMP VIEW none AS SELECT id % 10 AS k FROM range(0, 100, 1, 4) WHERE id % 10 > 20;`

const (
	hotJoin  = "SELECT sum(id + w) FROM hot JOIN dim USING (k)"
	selfJoin = "WITH g AS (SELECT k, count(*) c FROM hot GROUP BY k) SELECT sum(a.c * b.c) FROM g a JOIN g b USING (k)"
	twice    = "SELECT (SELECT max(w) FROM dim) + id FROM hot WHERE id < (SELECT max(w) FROM dim)"
	splits   = "skewJoin.skewedPartitionThresholdInBytes=8KB advisoryPartitionSizeInBytes=8KB "
)

func settingsOf(adaptive string) map[string]string {
	settings := map[string]string{
		"spark.default.parallelism": "4", "spark.shuffle.compress": "false",
		"spark.sql.shuffle.partitions": "8", "spark.sql.autoBroadcastJoinThreshold": "-1",
	}
	for pair := range strings.FieldsSeq(adaptive) {
		key, value, _ := strings.Cut(pair, "=")
		if !strings.HasPrefix(key, "spark.") {
			key = "spark.sql.adaptive." + key
		}
		settings[key] = value
	}
	return settings
}

func run(t *testing.T, settings map[string]string, query string) results.Query {
	session, err := engine.Open(engine.Options{Settings: settings})
	require.NoError(t, err)
	var record results.Query
	for result, err := range session.Script(t.Context(), views+query, engine.WithHotKeys()) {
		require.NoError(t, err)
		record = result.Query
	}
	return record
}

// Each case has one decision to explain. Its reason must be the true one, and its suggested settings must reverse it.
func TestSuggestedSettingsFlipTheDecision(t *testing.T) {
	for _, c := range []struct {
		rule     string
		fired    bool
		reason   string
		settings string
		query    string
	}{
		{"AdaptiveExecution", false, "switched off", "enabled=false", hotJoin},
		{"AdaptiveExecution", false, "no exchange", "", "SELECT id FROM hot"},

		{"CoalesceShufflePartitions", true, "8 partitions, 240.9 KiB in all, became 1", "", hotJoin},
		{"CoalesceShufflePartitions", false, "switched off", "coalescePartitions.enabled=false", hotJoin},
		{"CoalesceShufflePartitions", false, "no neighbours", "coalescePartitions.minPartitionSize=1b advisoryPartitionSizeInBytes=1KB", hotJoin},
		{"CoalesceShufflePartitions", false, "result stage", "applyFinalStageShuffleOptimizations=false", "SELECT k FROM hot GROUP BY k"},

		{"SwitchToBroadcast", true, "measures 7.0 KiB", "autoBroadcastJoinThreshold=8KB", hotJoin},
		{"SwitchToBroadcast", false, "above autoBroadcastJoinThreshold (6.0 KiB)", "autoBroadcastJoinThreshold=6KB", hotJoin},
		{"SwitchToBroadcast", false, "is -1", "", hotJoin},
		{"SwitchToBroadcast", false, "LeftOuter join cannot broadcast it", "autoBroadcastJoinThreshold=8KB", "SELECT sum(id) FROM dim LEFT JOIN hot USING (k)"},
		{"SwitchToBroadcast", false, "demoted", "autoBroadcastJoinThreshold=1KB", "SELECT sum(id) FROM hot JOIN few USING (k)"},
		{"DemoteBroadcast", true, "fills only 1 of 8", "autoBroadcastJoinThreshold=1KB", "SELECT sum(id) FROM hot JOIN few USING (k)"},
		{"SwitchToShuffledHash", false, "below the advisory size", "", hotJoin},
		{"SwitchToShuffledHash", true, "right side", "maxShuffledHashJoinLocalMapThreshold=64MB", hotJoin},
		{"OptimizeShuffleWithLocalRead", true, "read by map", "autoBroadcastJoinThreshold=8KB", hotJoin},
		{"OptimizeShuffleWithLocalRead", false, "switched off", "autoBroadcastJoinThreshold=8KB localShuffleReader.enabled=false", hotJoin},

		{"OptimizeSkewedJoin", true, "hot keys: 7 (", splits, hotJoin},
		{"OptimizeSkewedJoin", false, "not above skewedPartitionThresholdInBytes (256.0 MiB)", "", hotJoin},
		{"OptimizeSkewedJoin", false, "skewJoin.enabled is false", splits + "skewJoin.enabled=false", hotJoin},
		{"OptimizeSkewedJoin", false, "not above skewedPartitionFactor", splits, "SELECT sum(id + w) FROM lumpy JOIN dim USING (k)"},
		{"OptimizeSkewedJoin", false, "only one slice", "skewJoin.skewedPartitionThresholdInBytes=8KB", hotJoin},
		{"OptimizeSkewedJoin", false, "the aggregate above needs", splits, "SELECT k, sum(id + w) FROM hot JOIN dim USING (k) GROUP BY k"},
		{"OptimizeSkewInRebalancePartitions", true, "above the advisory", splits, "SELECT /*+ REBALANCE(k) */ * FROM hot"},
		{"OptimizeSkewInRebalancePartitions", false, "within the advisory", "", "SELECT /*+ REBALANCE(k) */ * FROM hot"},

		{"PropagateEmptyRelation", true, "has 0 rows", "", "SELECT id FROM hot JOIN none USING (k)"},
		{"PropagateEmptyRelation", false, "switched off", "spark.databricks.adaptive.emptyRelationPropagation.enabled=false", "SELECT id FROM hot JOIN none USING (k)"},
		{"EliminateLimits", true, "cannot be reached", "", "SELECT sum(c) FROM (SELECT count(*) c FROM hot GROUP BY k LIMIT 1000)"},
		{"OptimizeOneRowPlan", true, "has 1 row", "", "SELECT k, count(*) c FROM few GROUP BY k ORDER BY c"},
		{"ReuseExchange", true, "same work", "", selfJoin},
		{"ReuseExchange", false, "switched off", "spark.sql.exchange.reuse=false", selfJoin},
		{"ReuseSubquery", true, "runs once", "", twice},
		{"ReuseSubquery", false, "switched off", "spark.sql.execution.reuseSubquery=false", twice},
	} {
		t.Run(c.rule+"/"+c.reason, func(t *testing.T) {
			settings := settingsOf(c.settings)
			before := run(t, settings, c.query)
			at := slices.IndexFunc(before.Decisions, func(d results.Decision) bool {
				return d.Rule == c.rule && d.Fired == c.fired && strings.Contains(d.Reason, c.reason)
			})
			require.GreaterOrEqual(t, at, 0, "%+v", before.Decisions)
			require.NotEmpty(t, before.Decisions[at].Flip, before.Decisions[at].Reason)
			require.Equal(t, c.fired, hasFired(before, c.rule))

			maps.Copy(settings, before.Decisions[at].Flip)
			require.Equal(t, !c.fired, hasFired(run(t, settings, c.query), c.rule), "with %v", before.Decisions[at].Flip)
		})
	}
}

func hasFired(record results.Query, rule string) bool {
	if rule == "AdaptiveExecution" {
		return strings.Contains(record.FinalPlan, "ResultQueryStage")
	}
	return slices.Contains(record.FiredRules(), rule)
}

func TestWhereNoSettingHelpsThereIsARemedy(t *testing.T) {
	for _, c := range []struct{ reason, remedy, query string }{
		{"a FullOuter join cannot split its left side", "UNION ALL", "SELECT sum(id + w) FROM hot FULL JOIN dim USING (k)"},
		{"cannot split its right side", "hot keys apart", "SELECT sum(id + w) FROM dim LEFT JOIN hot USING (k)"},
		{"stays in one slice", "more map tasks", "SELECT sum(id + w) FROM oneTask JOIN dim USING (k)"},
		{"it comes almost wholly from one map task", "more map tasks", "SELECT sum(id + w) FROM (SELECT /*+ COALESCE(1) */ * FROM hot) JOIN dim USING (k)"},
		{"this one reads an aggregate", "REPARTITION", "SELECT sum(id + c) FROM hot JOIN (SELECT k, count(*) c FROM dim GROUP BY k) USING (k)"},
		{"no rule splits a window key", "PARTITION BY", "SELECT sum(r) FROM (SELECT rank() OVER (PARTITION BY k ORDER BY id) r FROM hot)"},
		{"no rule splits a GROUP BY key", "salt", "SELECT k, collect_list(id) FROM hot GROUP BY k"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			decisions := run(t, settingsOf(splits), c.query).Decisions
			at := slices.IndexFunc(decisions, func(d results.Decision) bool { return strings.Contains(d.Reason, c.reason) })
			require.GreaterOrEqual(t, at, 0, "%+v", decisions)
			require.Contains(t, decisions[at].Reason, "hot keys: 7 (")
			require.Contains(t, decisions[at].Remedy, c.remedy)
			require.True(t, decisions[at].Fired || len(decisions[at].Flip) == 0)
		})
	}
}
