package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCachesShareTheMemoryLimit(t *testing.T) {
	eachPreset(t, func(t *testing.T, preset string) {
		const bytes, query = 8 * 80_000, " AS SELECT id FROM range(80000)"
		session := tidySession(t, preset, 1<<20)
		for _, release := range []string{"UNCACHE TABLE a", "CLEAR CACHE", "DROP VIEW a", "CREATE OR REPLACE TEMP VIEW a AS SELECT 1"} {
			run(t, session, "CACHE TABLE a"+query)
			run(t, session, "CACHE TABLE a")
			assert.EqualValues(t, bytes, session.MemoryUsed())
			run(t, session, release)
			assert.Zero(t, session.MemoryUsed(), release)
			run(t, session, "DROP VIEW IF EXISTS a")
		}

		run(t, session, "CACHE TABLE a"+query)
		_, err := session.SQL(t.Context(), "CACHE TABLE b"+query)
		require.ErrorContains(t, err, "[UNABLE_TO_ACQUIRE_MEMORY] Table b cannot be cached")
		run(t, session, "CACHE LAZY TABLE b"+query)
		_, err = session.SQL(t.Context(), "SELECT count(*) FROM b")
		require.ErrorContains(t, err, "Table b cannot be cached")
		assert.EqualValues(t, bytes, session.MemoryUsed())
		_, rows := run(t, session, "SELECT count(DISTINCT id) FROM a")
		assert.Equal(t, []string{"80000"}, rows)

		run(t, session, "UNCACHE TABLE a")
		_, rows = run(t, session, "SELECT count(*) FROM b")
		assert.Equal(t, []string{"80000"}, rows)
		assert.EqualValues(t, bytes, session.MemoryUsed(), "b is left for Close to release")
	})
}
