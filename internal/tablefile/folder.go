package tablefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// manifestName starts with an underscore so that Spark and the engine do not take it for data.
const manifestName = "_generated.json"

// abandonedAfter is the age at which a staging folder is taken to be that of a killed process.
const abandonedAfter = 24 * time.Hour

// manifest says what a folder holds. It is written last, so only a finished folder has one.
type manifest struct {
	Recipe string           `json:"recipe"`
	Sizes  map[string]int64 `json:"sizes"`
}

// CacheDir returns the folder, in the user's cache, for the data set called name.
func CacheDir(name string) (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no folder to cache generated data in: %w", err)
	}
	return filepath.Join(root, "aqebench", name), nil
}

// Holds reports whether dir is a finished, untouched result of Ensure with this recipe.
func Holds(dir, recipe string) bool {
	sizes, err := fileSizes(dir)
	m := readManifest(dir)
	return err == nil && m.Recipe == recipe && maps.Equal(sizes, m.Sizes)
}

// Ensure makes dir hold the files that write puts in the folder it is given, unless it already does.
// The recipe must name everything that the files depend on. They appear all at once or not at all.
// An earlier result in dir is replaced; any other file there is a reason to refuse.
func Ensure(dir, recipe string, write func(staging string) error) error {
	if Holds(dir, recipe) {
		return nil
	}
	dir, err := replaceable(dir)
	if err != nil {
		return err
	}
	work, err := newWorkFolder(dir)
	if err != nil {
		return err
	}
	defer os.RemoveAll(work) //nolint:errcheck // A later run removes what is left.
	staging := filepath.Join(work, "new")
	if err := os.Mkdir(staging, 0o777); err != nil {
		return err
	}
	if err := write(staging); err != nil {
		return err
	}
	if err := writeManifest(staging, recipe); err != nil {
		return err
	}
	if Holds(dir, recipe) {
		return nil // Another process was faster, and may be reading its files by now.
	}
	if _, err := replaceable(dir); err != nil {
		return err
	}
	old := filepath.Join(work, "old")
	if err := os.Rename(dir, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(staging, dir); err != nil && !Holds(dir, recipe) {
		_ = os.Rename(old, dir) // Fails only if there was nothing to put back.
		return err
	}
	return nil
}

// replaceable returns the real path of dir, if replacing it would lose nothing but generated files.
func replaceable(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	sizes, err := fileSizes(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return dir, nil
	} else if err != nil {
		return "", err
	}
	generated := readManifest(dir).Sizes
	for name := range sizes {
		if _, ok := generated[name]; !ok {
			return "", fmt.Errorf("%s holds %s, which was not generated; name a new or empty folder", dir, name)
		}
	}
	if cwd, err := os.Getwd(); err == nil && cwd == dir {
		return "", fmt.Errorf("%s is the working directory, which cannot be replaced; name a folder inside it", dir)
	}
	return filepath.EvalSymlinks(dir)
}

// newWorkFolder makes a hidden sibling of dir, and removes those that killed processes left.
func newWorkFolder(dir string) (string, error) {
	parent, prefix := filepath.Dir(dir), "."+filepath.Base(dir)+".partial-"
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	siblings, err := os.ReadDir(parent)
	if err != nil {
		return "", err
	}
	for _, sibling := range siblings {
		if !strings.HasPrefix(sibling.Name(), prefix) {
			continue
		}
		if info, err := sibling.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(parent, sibling.Name())) // Only tidying.
		}
	}
	return os.MkdirTemp(parent, prefix)
}

// fileSizes lists the entries of dir, other than the manifest.
func fileSizes(dir string) (map[string]int64, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	sizes := map[string]int64{}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		sizes[entry.Name()] = info.Size()
	}
	delete(sizes, manifestName)
	return sizes, nil
}

// readManifest returns an empty manifest, which vouches for nothing, if dir has no readable one.
func readManifest(dir string) manifest {
	var m manifest
	if text, err := os.ReadFile(filepath.Join(dir, manifestName)); err != nil || json.Unmarshal(text, &m) != nil {
		return manifest{}
	}
	return m
}

func writeManifest(dir, recipe string) error {
	sizes, err := fileSizes(dir)
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(manifest{recipe, sizes}, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, manifestName), append(text, '\n'), 0o666)
}
