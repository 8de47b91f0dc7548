package engine_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine"
)

// Kernels take shortcuts for a whole batch, such as a table of days or one check for ASCII. Each is compared with a form that takes none.
func TestShortcutsForABatchChangeNoValue(t *testing.T) {
	var sessions []*engine.Session
	for _, batchRows := range []string{"1", "500"} {
		session, err := engine.Open(engine.Options{Settings: map[string]string{"aqebench.batchRows": batchRows}})
		require.NoError(t, err)
		defer func() { require.NoError(t, session.Close()) }()
		sessions = append(sessions, session)
	}
	const rows = `(SELECT /*+ COALESCE(1) */ id, date_add(DATE '2023-12-01', CAST(id * 7 % 90 + id div 20 AS int)) AS d,
		substring(IF(id = 1999, 'É', 'Az@[` + "`" + `{ é'), id % 4, id % 5) AS s FROM range(2000) LIMIT 5000)`
	for shortcut, plain := range map[string]string{
		"date_format(d, 'yyyy MMM')":  "date_format(date_add(d, CAST(id * 0 AS int)), 'yyyy MMM')",
		"date_trunc('month', d)":      "date_trunc('month', date_add(d, CAST(id * 0 AS int)))",
		"nullif(day(d), 3)":           "nullif(day(date_add(d, CAST(id * 0 AS int))), 3)",
		"1 / (day(last_day(d)) - 28)": "1 / (day(last_day(date_add(d, CAST(id * 0 AS int)))) - 28)",
		"upper(s)":                    "translate(s, 'azé', 'AZÉ')",
		"lower(s)":                    "translate(s, 'AZÉ', 'azé')",
		"length(s)":                   "size(regexp_extract_all(s, '.', 0))",
		"greatest(id % 7, 3, id % 5)": "array_max(array(id % 7, 3, id % 5))",
		"least(id - 9.5D, 3 - id)":    "array_min(array(id - 9.5D, 3 - id))",
	} {
		for _, session := range sessions {
			query := fmt.Sprintf("SELECT count(*), count_if(%s <=> %s) FROM %s", shortcut, plain, rows)
			require.Equal(t, []string{"2000|2000"}, sortedRows(t, session, query), shortcut)
		}
	}
}
