package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryWayOfSavingGivesTheSameText(t *testing.T) {
	for _, saved := range []string{"é\nb\n", "\uFEFFé\r\nb\r\n", "é\rb\r", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\n\x00"} {
		text, err := Decode("f", strings.NewReader(saved))
		require.NoError(t, err)
		require.Equal(t, "é\nb\n", text)
	}
}

func TestOtherEncodingsAreRefusedAtTheirLine(t *testing.T) {
	_, err := Decode("f", strings.NewReader("a\n\xe9\n"))
	require.ErrorContains(t, err, "f:2: this is not UTF-8")
}

func TestReplaceKeepsTheModeAndLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "f")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o640))
	before, err := os.Stat(path)
	require.NoError(t, err)
	require.NoError(t, Replace(path, "new"))
	text, err := Read(path)
	require.NoError(t, err)
	require.Equal(t, "new", text)
	after, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, before.Mode(), after.Mode())
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, entries, 1)
}
