package suite

import (
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/bench"
)

// operatorCases each spend most of their time in one operator, and read no file.
// In a whole query an operator is a small share, so that even a large slowdown of it is lost in the noise.
func operatorCases() []bench.Case {
	// A large factor and a prime scatter ids over a range too wide to address directly.
	const scattered = "id * 2654435761 % 1099511627791"
	cases := []bench.Case{{
		Name: "op-hash-join",
		SQL: `WITH keys AS (SELECT id, ` + scattered + ` AS k FROM range(0, 20000, 1, 1))
SELECT /*+ BROADCAST(a, b, c) */ count(*), max(c.id)
FROM (SELECT id % 16384 * 2654435761 % 1099511627791 AS k FROM range(0, 600000, 1, 4)) s
JOIN keys a ON s.k = a.k JOIN keys b ON a.k = b.k JOIN keys c ON b.k = c.k`,
	}, {
		Name: "op-merge-join",
		SQL: `WITH runs AS (SELECT nullif(id, 0) AS v, id DIV 256 AS k FROM range(0, 32768, 1, 4))
SELECT /*+ MERGE(a) */ count(a.v), count(b.v) FROM runs a JOIN runs b ON a.k = b.k`,
	}, {
		Name: "op-aggregate",
		SQL: `SELECT count(*), max(total) FROM (
SELECT sum(id) AS total FROM range(0, 2000000, 1, 4) GROUP BY id % 4096 * 2654435761)`,
	}, {
		Name: "op-sort",
		SQL:  `SELECT max(n * id) FROM (SELECT id, row_number() OVER (ORDER BY ` + scattered + `) AS n FROM range(0, 400000, 1, 4))`,
	}}
	for i := range cases {
		cases[i].Setup = backend.Setup{Settings: map[string]string{conf.ShufflePartitions.Key: "4"}}
	}
	return cases
}
