package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
