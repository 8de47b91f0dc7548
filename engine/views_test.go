package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine"
	"github.com/aqebench/aqebench/internal/backend"
)

func TestAViewOfACSVFileFollowsItsOptions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sales.txt")
	require.NoError(t, os.WriteFile(path, []byte("1;2.5\n2;4\n"), 0o666))
	session := tidySession(t, "spark", 0)
	create := func(header string) string {
		return fmt.Sprintf("CREATE TEMP VIEW sales (id bigint, price decimal(9,2)) USING csv OPTIONS (path %s, sep ';', header '%s')",
			backend.QuoteString(path), header)
	}
	_, err := session.SQL(t.Context(), create("banana"))
	require.ErrorContains(t, err, "header=banana")
	run(t, session, create("FALSE"))
	_, rows := run(t, session, "SELECT sum(id), sum(price) FROM sales")
	assert.Equal(t, []string{"3", "6.50"}, rows)
}

func TestAQueryIsWarnedOfTheDoubtfulColumnsThatItReads(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sales.csv")
	require.NoError(t, os.WriteFile(path, []byte("id,day,amount\n1,01/02/2024,\"1,250\"\n2,-,-\n"), 0o666))
	var warnings []string
	session, err := engine.Open(engine.Options{Warn: func(message string) { warnings = append(warnings, message) }})
	require.NoError(t, err)
	query := func(columns, options string) []string {
		run(t, session, fmt.Sprintf("CREATE OR REPLACE TEMP VIEW sales USING csv OPTIONS (path %s, nullValue '-', %s)", backend.QuoteString(path), options))
		_, rows := run(t, session, "SELECT "+columns+" FROM sales WHERE id = 1")
		return rows
	}
	assert.Equal(t, []string{"2024-02-01", "1.25"}, query("day, amount", "dateFormat 'dd/MM/yyyy', locale 'de-DE'"))
	assert.Equal(t, []string{"1250"}, query("amount", "locale 'en-US'"))
	assert.Equal(t, []string{"01/02/2024", "1,250"}, query("day, amount", "inferSchema 'false'"))
	assert.Empty(t, warnings)
	assert.Equal(t, []string{"01/02/2024"}, query("day", "inferSchema 'true'"))
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], path+`: line 2: "01/02/2024" may have the day or the month first`)
}
