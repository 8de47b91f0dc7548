package results

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each folder in testdata was written by a release, and is never written again.
func TestReleasedRecordsOpenWhole(t *testing.T) {
	dirs, err := filepath.Glob("testdata/format*")
	require.NoError(t, err)
	require.Len(t, dirs, FormatVersion)
	for _, dir := range dirs {
		run, err := Read(dir)
		require.NoError(t, err)
		stored, err := os.ReadFile(filepath.Join(dir, RecordFile))
		require.NoError(t, err)
		kept, err := json.Marshal(run)
		require.NoError(t, err)
		assert.JSONEq(t, string(stored), string(kept), dir)

		summary, err := ReadSummary(dir)
		require.NoError(t, err)
		assert.Equal(t, run.Summary(), summary, dir)
	}
}
