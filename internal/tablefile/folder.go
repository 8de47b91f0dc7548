package tablefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/aqebench/aqebench/internal/replace"
)

// manifestName starts with an underscore so that Spark and the engine do not take it for data.
const manifestName = "_generated.json"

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
	if err := replaceable(dir); err != nil {
		return err
	}
	err := replace.Dir(dir, func(staging string) error {
		if err := write(staging); err != nil {
			return err
		}
		if Holds(dir, recipe) {
			return fs.ErrExist // Another process was faster, and may be reading its files by now.
		}
		if err := replaceable(dir); err != nil {
			return err
		}
		return writeManifest(staging, recipe)
	})
	if Holds(dir, recipe) {
		return nil
	}
	return err
}

// replaceable fails if replacing dir would lose anything but generated files.
func replaceable(dir string) error {
	sizes, err := fileSizes(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	generated := readManifest(dir).Sizes
	for name := range sizes {
		if _, ok := generated[name]; !ok {
			return fmt.Errorf("%s holds %s, which was not generated; name a new or empty folder", dir, name)
		}
	}
	return nil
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
