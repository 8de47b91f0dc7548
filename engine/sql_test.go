package engine_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine"
	"github.com/aqebench/aqebench/engine/types"
)

const optimizerPackage = "org.apache.spark.sql.catalyst.optimizer."

// answerSettings lead to different plans, none of which may change an answer.
var answerSettings = []map[string]string{
	{"spark.sql.shuffle.partitions": "3"},
	{"spark.sql.shuffle.partitions": "2", "spark.sql.adaptive.enabled": "false", "spark.sql.autoBroadcastJoinThreshold": "-1", "aqebench.batchRows": "7"},
	{"spark.sql.shuffle.partitions": "1", "spark.sql.optimizer.excludedRules": optimizerPackage + strings.Join([]string{
		"ColumnPruning", "CollapseProject", "ConvertToLocalRelation", "EliminateOuterJoin", "FoldablePropagation",
		"InferFiltersFromConstraints", "NullPropagation", "PushDownLeftSemiAntiJoin", "RemoveRedundantAggregates",
	}, ","+optimizerPackage)},
}

// TestSQLAnswers runs the files in testdata/sql, whose answers are those of Spark 4.1.2 unless a comment says otherwise.
// "exec" runs a script. "query" prints columns and rows, sorted unless it says "ordered"; or an error's condition.
func TestSQLAnswers(t *testing.T) {
	datadriven.Walk(t, "../testdata/sql", func(t *testing.T, path string) {
		var sessions []*engine.Session
		for _, settings := range answerSettings {
			session, err := engine.Open(engine.Options{Settings: settings})
			require.NoError(t, err)
			defer func() { require.NoError(t, session.Close()) }()
			sessions = append(sessions, session)
		}
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			require.Contains(t, []string{"exec", "query"}, d.Cmd, d.Pos)
			first := answer(t, sessions[0], d)
			for i, session := range sessions[1:] {
				assert.Equal(t, first, answer(t, session, d), "%s with %v", d.Pos, answerSettings[i+1])
			}
			return first
		})
	})
}

func answer(t *testing.T, session *engine.Session, d *datadriven.TestData) string {
	var lines []string
	for result, err := range session.Script(t.Context(), d.Input) {
		if failure, ok := errors.AsType[*types.Error](err); ok && d.Cmd == "query" {
			condition, _, _ := strings.Cut(failure.Condition, ".")
			return "error: " + condition
		}
		require.NoError(t, err, d.Pos)
		if d.Cmd == "exec" {
			continue
		}
		var header, rows []string
		for _, column := range result.Columns {
			header = append(header, column.Type)
		}
		for row := range result.Rows() {
			cells := slices.Repeat([]string{"NULL"}, len(row))
			for i, cell := range row {
				if cell != nil {
					cells[i] = cellText(*cell, header[i])
				}
			}
			rows = append(rows, "("+strings.Join(cells, ", ")+")")
		}
		if !d.HasArg("ordered") {
			slices.Sort(rows)
		}
		lines = append(lines, strings.Join(header, ", "))
		for some := range slices.Chunk(rows, max(1, 6/len(header))) {
			lines = append(lines, strings.Join(some, " "))
		}
	}
	return strings.Join(lines, "\n")
}

// cellText drops the last digits of a double, which depend on the processor and on the order of a sum.
func cellText(cell, columnType string) string {
	if f, err := strconv.ParseFloat(cell, 64); err == nil && columnType == "double" {
		return strconv.FormatFloat(f, 'g', 12, 64)
	}
	if quoted := strconv.Quote(cell); columnType == "string" && (quoted != `"`+cell+`"` || strings.TrimSpace(cell) != cell || cell == "") {
		return quoted
	}
	return cell
}

// repeatf joins n copies of format. In each, # stands for its number from 1, and @ for one less.
func repeatf(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("#", fmt.Sprint(i+1), "@", fmt.Sprint(i)).Replace(format)
	}
	return strings.Join(parts, separator)
}

func TestLargeStatements(t *testing.T) { eachPreset(t, testLargeStatements) }

func testLargeStatements(t *testing.T, preset string) {
	session := tidySession(t, preset, 0)
	for name, c := range map[string]struct{ query, want string }{
		"100 tables":           {"select count(*) from range(5) t0, " + repeatf(99, "range(5) t#", ", ") + " where " + repeatf(99, "t@.id = t#.id", " and "), "bigint\n(5)"},
		"100 outer joins":      {"select count(t99.id) from range(5) t0 " + repeatf(99, "left join range(3) t# on t0.id = t#.id", " "), "bigint\n(3)"},
		"10,000 items":         {"select count(*) from range(20000) where id in (" + repeatf(10_000, "#", ",") + ")", "bigint\n(10000)"},
		"2,000 ORs":            {"select count(*) from range(3000) where " + repeatf(2000, "id = #", " or "), "bigint\n(2000)"},
		"500 unions":           {"select sum(x) from (" + repeatf(500, "select # as x", " union all ") + ")", "bigint\n(125250)"},
		"doubling columns":     {"with t0 as (select id from range(2)), " + repeatf(60, "t# as (select id + id as id from t@)", ", ") + " select * from t60 where id > 0", "bigint\n(1152921504606846976)"},
		"doubling tables":      {"with t0 as (select 1), " + repeatf(60, "t# as (table t@ union all table t@)", ", ") + " table t60", "error: STATEMENT_TOO_LARGE"},
		"doubling operands":    {"select " + strings.Repeat("(", 60) + "true" + strings.Repeat(" between false and true)", 60), "error: STATEMENT_TOO_LARGE"},
		"nested nvl":           {"select " + strings.Repeat("nvl(", 60) + "nullif(id, 0)" + repeatf(60, " + 1, #)", "") + " from range(1)", "bigint\n(60)"},
		"nested random text":   {"select length(" + strings.Repeat("upper(concat(", 60) + "uuid()" + strings.Repeat(", 'a'))", 60) + ")", "int\n(96)"},
		"500 aggregates":       {"select greatest(" + repeatf(500, "sum(id + #)", ", ") + ") from range(2)", "bigint\n(1001)"},
		"long pattern":         {"select repeat('ab', 100000) like concat(repeat('%_', 500), '%c%'), 'a' rlike repeat('a', 100000)", "boolean, boolean\n(false, false)"},
		"nested brackets":      {"select to_timestamp('1', repeat('[', 1000000))", "error: UNSUPPORTED_FEATURE"},
		"squared array":        {"select transform(a, x -> transform(a, y -> 1)) from (select sequence(id, 20000) a from range(1))", "error: COLLECTION_SIZE_LIMIT_EXCEEDED"},
		"batch of long arrays": {"select transform(sequence(1L, 33000L), x -> id)[9] from range(7, 5000, 1, 1) limit 1", "bigint\n(7)"},
		"long sum":             {"select " + repeatf(5000, "#", " + "), "error: FAILED_TO_PARSE_TOO_COMPLEX"},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, answer(t, session, &datadriven.TestData{Cmd: "query", Input: c.query}))
		})
	}
}
