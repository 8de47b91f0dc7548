package skewgen

import (
	"fmt"
	"maps"
	"math"
	"strings"

	"github.com/aqebench/aqebench/engine/conf"
)

// The range of workload sizes, in rows of the large table. Below it a shuffle is mostly framing, which hides skew.
const (
	minWorkloadRows = 100_000
	maxWorkloadRows = 10_000_000_000
)

// fullSizeRows is the workload size at which Spark's own thresholds apply unscaled.
const fullSizeRows = 128 << 20

// Workload is a query, and the data and settings under which it shows one thing about adaptive execution.
type Workload struct {
	Name, Description string
	Tables            map[string]Table
	SQL               string
	// Check is empty for a query. Otherwise the rows of SQL are to be written to files,
	// and Check sums them up from the table "written".
	Check string
	// Settings go on top of ScaledSettings.
	Settings map[string]string
}

// ScaledSettings returns the settings for workloads of a size. Spark's 256MB threshold splits nothing on small data,
// so its four sizes are all scaled by one factor. No plan under these settings depends on the machine.
func ScaledSettings(rows int64) map[string]string {
	scaled := func(megabytes int64) string { return conf.SizeSetting(max(megabytes<<20*rows/fullSizeRows, 1)) }
	return map[string]string{
		"spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": scaled(256),
		"spark.sql.adaptive.advisoryPartitionSizeInBytes":             scaled(64),
		"spark.sql.autoBroadcastJoinThreshold":                        scaled(10),
		"spark.sql.adaptive.coalescePartitions.minPartitionSize":      scaled(1),
		"spark.sql.adaptive.coalescePartitions.parallelismFirst":      "false",
		// Together these make one map task of each file, whatever its size.
		"spark.sql.files.maxPartitionBytes": "1TB",
		"spark.sql.files.openCostInBytes":   "1TB",
	}
}

// Workloads returns the named workloads, or all if no name is given, with about rows rows in the large table.
func Workloads(rows int64, names ...string) ([]Workload, error) {
	if rows < minWorkloadRows || rows > maxWorkloadRows {
		return nil, fmt.Errorf("rows is %d; it must be from %d to %d", rows, minWorkloadRows, int64(maxWorkloadRows))
	}
	all := newShop(rows).workloads()
	if len(names) == 0 {
		return all, nil
	}
	byName := map[string]Workload{}
	var known []string
	for _, w := range all {
		byName[w.Name], known = w, append(known, w.Name)
	}
	chosen := make([]Workload, len(names))
	for i, name := range names {
		var ok bool
		if chosen[i], ok = byName[name]; !ok {
			return nil, fmt.Errorf("there is no workload %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
	return chosen, nil
}

// shop is the schema of the workloads: each of the sales names one of the items by its id.
type shop struct{ sales, items Table }

func newShop(rows int64) shop {
	return shop{
		sales: Table{Rows: rows, Keys: rows / 10, KeyName: "item", Width: 16, Files: 16, Seed: 1},
		items: Table{Rows: rows / 10, Files: 4, Seed: 2},
	}
}

// with returns the tables, with the skew of another table's keys in sales.
func (s shop) with(skew Table) map[string]Table {
	s.sales.Zipf, s.sales.HotShare, s.sales.Gathered, s.sales.NullShare = skew.Zipf, skew.HotShare, skew.Gathered, skew.NullShare
	return map[string]Table{"sales": s.sales, "items": s.items}
}

// The totals keep answers small, need every row of the join, and ask for no partitioning that a split would break.
const (
	totals    = "count(*), sum(s.value * i.value), sum(length(s.payload))"
	joinTotal = "SELECT " + totals + " FROM sales s JOIN items i ON s.item = i.id"
	// fewItems keeps the hot item, and one in a hundred of the others.
	fewItems  = " WHERE i.value < 10 OR i.id = 0"
	pairTotal = "SELECT count(*), sum(a.value * b.value) FROM a JOIN b ON a.key = b.key"
)

func (s shop) workloads() []Workload {
	hot, uniform := s.with(Table{HotShare: 0.8}), s.with(Table{})
	all := []Workload{{Name: "hot-key", Description: "one item in 80% of sales", Tables: hot, SQL: joinTotal}}
	for _, z := range []float64{0.8, 1.2, 1.6, 2} {
		all = append(all, Workload{
			Name: fmt.Sprint("zipf-", z), Description: fmt.Sprint("items sell by Zipf's law, with exponent ", z),
			Tables: s.with(Table{Zipf: z}), SQL: joinTotal,
		})
	}
	return append(all, []Workload{
		s.bothHot(),
		{
			Name: "null-keys", Description: "an outer join in which 60% of the keys are NULL", Tables: s.with(Table{NullShare: 0.6}),
			SQL: "SELECT " + totals + " FROM sales s LEFT JOIN items i ON s.item = i.id",
		}, {
			Name: "hot-wrong-side", Description: "the hot key is on the side of an outer join that cannot split", Tables: hot,
			SQL: "SELECT " + totals + " FROM items i LEFT JOIN sales s ON s.item = i.id",
		}, {
			Name: "hot-one-map", Description: "the hot key comes from one map task, whose block cannot be cut",
			Tables: s.with(Table{HotShare: 0.8, Gathered: true}), SQL: joinTotal,
		}, {
			Name: "hot-aggregate", Description: "a hot GROUP BY key, with a state that partial aggregation cannot shrink", Tables: hot,
			SQL: "SELECT count(*), max(n) FROM (SELECT item, size(collect_set(id)) AS n FROM sales GROUP BY item)",
		}, {
			Name: "hot-aggregate-salted", Description: "the same aggregation, salted by hand", Tables: hot,
			SQL: "SELECT count(*), max(n) FROM (SELECT item, sum(n) AS n FROM " +
				"(SELECT item, size(collect_set(id)) AS n FROM sales GROUP BY item, id % 64) GROUP BY item)",
		}, {
			Name: "hot-window", Description: "a hot PARTITION BY key", Tables: hot,
			SQL: "SELECT sum(n * value) FROM (SELECT value, row_number() OVER (PARTITION BY item ORDER BY id) AS n FROM sales)",
		},
		s.exploding(),
		{
			Name: "broadcast-no-local-read", Description: "a hot key under a runtime broadcast, with local reads off", Tables: hot,
			SQL: joinTotal + fewItems, Settings: map[string]string{"spark.sql.adaptive.localShuffleReader.enabled": "false"},
		}, {
			Name: "many-partitions", Description: "a hot key among over 2,000 partitions, where averaged block sizes hide it", Tables: hot,
			SQL: joinTotal, Settings: map[string]string{"spark.sql.shuffle.partitions": "2500"},
		}, {
			Name: "rebalanced-write", Description: "a write, rebalanced by the hot key", Tables: hot,
			SQL: "SELECT /*+ REBALANCE(item) */ * FROM sales", Check: "SELECT count(*), sum(item), sum(value) FROM written",
		}, {
			Name: "tiny-partitions", Description: "a small aggregation over 2,000 partitions", Tables: uniform,
			SQL:      "SELECT count(*), max(n) FROM (SELECT item, count(*) AS n FROM sales WHERE value < 10 GROUP BY item)",
			Settings: map[string]string{"spark.sql.shuffle.partitions": "2000"},
		}, {
			Name: "small-side-hinted", Description: "a filter makes one side small, and a hint broadcasts it", Tables: uniform,
			SQL: strings.Replace(joinTotal, "SELECT", "SELECT /*+ BROADCAST(i) */", 1) + fewItems,
		}, {
			Name: "small-side-runtime", Description: "the same join, left for AQE to broadcast", Tables: uniform, SQL: joinTotal + fewItems,
		}, {
			Name: "small-side-merge", Description: "the same join, held to sort-merge by a hint", Tables: uniform,
			SQL: strings.Replace(joinTotal, "SELECT", "SELECT /*+ MERGE(i) */", 1) + fewItems,
		}, {
			Name: "empty-side", Description: "a filter leaves one side empty", Tables: uniform,
			SQL: "SELECT " + totals + " FROM items i JOIN sales s ON s.item = i.id WHERE i.value % 2 = 2",
		}, {
			Name: "uniform", Description: "the control: no skew, so nothing may split", Tables: uniform, SQL: joinTotal,
		},
	}...)
}

// bothHot is small, since its output is the product of the two sides' hot rows. So it has thresholds of its own.
func (s shop) bothHot() Workload {
	hotRows := int64(math.Sqrt(4 * float64(s.sales.Rows)))
	a := Table{Rows: 2 * hotRows, HotShare: 0.5, Files: 8, Seed: 3}
	b := a
	b.Seed = 4
	settings := ScaledSettings(hotRows)
	maps.DeleteFunc(settings, func(key, value string) bool { return ScaledSettings(s.sales.Rows)[key] == value })
	return Workload{
		Name: "both-hot", Description: "the same key is hot on both sides", Tables: map[string]Table{"a": a, "b": b},
		SQL: pairTotal, Settings: settings,
	}
}

func (s shop) exploding() Workload {
	a := Table{Rows: s.sales.Rows / 20, Keys: s.sales.Rows / 2000, Files: 8, Seed: 5}
	b := a
	b.Seed = 6
	return Workload{
		Name: "exploding-join", Description: "each row matches a hundred, so small partitions are much work",
		Tables: map[string]Table{"a": a, "b": b}, SQL: pairTotal,
	}
}
