// Package replace gives a file or a folder new content all at once, or not at all. It imports nothing else of the project.
package replace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// abandonedAfter is the age at which a work folder is taken to be that of a killed process.
const abandonedAfter = 24 * time.Hour

// Resolve returns the absolute path, through any links, of a file or folder that may not exist yet.
func Resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return path, nil
	}
	return resolved, err
}

// Dir has write fill an empty folder, which then takes the place of dir. If write fails, dir stays as it was.
func Dir(dir string, write func(staging string) error) error {
	dir, err := Resolve(dir)
	if err != nil {
		return err
	}
	if cwd, err := Resolve("."); err == nil && cwd == dir {
		return fmt.Errorf("%s is the working directory, which cannot be replaced; name a folder inside it", dir)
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
	if exchange(staging, dir) {
		return nil
	}
	old := filepath.Join(work, "old")
	if err := os.Rename(dir, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(staging, dir); err != nil {
		_ = os.Rename(old, dir) // Fails only if there was nothing to put back.
		return err
	}
	return nil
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
