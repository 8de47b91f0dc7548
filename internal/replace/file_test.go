package replace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func contents(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	all := map[string]string{}
	for _, entry := range entries {
		content, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // a folder has none
		all[entry.Name()] = string(content)
	}
	return all
}

func TestAFileKeepsItsModeAndItsLinks(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "f"), filepath.Join(dir, "link")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o640))
	require.NoError(t, os.Symlink(path, link))
	before, err := os.Stat(path)
	require.NoError(t, err)
	require.NoError(t, File(link, []byte("new")))
	after, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, before.Mode(), after.Mode())
	require.Equal(t, map[string]string{"f": "new", "link": "new"}, contents(t, dir))
}

func TestAnEmptyFileIsWrittenAndAMissingEntryRemoved(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	require.NoError(t, File(filepath.Join(dir, "empty"), nil))
	require.NoError(t, File(filepath.Join(dir, "stale"), []byte("old")))
	require.NoError(t, Files(dir, Entry{"stale", nil}, Entry{"absent", nil}))
	require.Equal(t, map[string]string{"empty": ""}, contents(t, dir))
}

func TestNothingChangesUnlessEveryFileCanBeWritten(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, File(filepath.Join(dir, "a"), []byte("old")))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "b"), 0o777))
	require.ErrorContains(t, Files(dir, Entry{"a", []byte("new")}, Entry{"b", []byte("new")}), "b: it is a folder, a pipe or a device")
	require.Equal(t, map[string]string{"a": "old", "b": ""}, contents(t, dir))
}

func TestALinkToAMissingFileIsWrittenThrough(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	require.NoError(t, File(link, []byte("page")))
	require.FileExists(t, target)
}
