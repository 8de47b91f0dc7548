package golden

import (
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/internal/backend"
)

// TestPlans runs the project's goldens. With -rewrite it updates them.
func TestPlans(t *testing.T) {
	datadriven.Walk(t, "../../testdata/plans", func(t *testing.T, path string) {
		t.Parallel()
		_, _, err := load(path)
		require.NoError(t, err)
		in, err := NewInterpreter(Config{Local: backend.Local{}, TempDir: t.TempDir()})
		require.NoError(t, err)
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			output, err := in.Execute(t.Context(), Directive{Name: d.Cmd, Args: d.CmdArgs, Input: d.Input})
			require.NoError(t, err, d.Pos)
			return output
		})
	})
}
