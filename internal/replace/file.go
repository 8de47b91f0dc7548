package replace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Entry is a file's new content. Files takes nil content to mean that the file must go.
type Entry struct {
	Name    string
	Content []byte
}

// File writes one file as Files does. It writes straight through to a pipe, a device or a link's missing target.
func File(path string, content []byte) error {
	if _, err := os.Lstat(path); err == nil {
		if target, err := os.Stat(path); err != nil || !target.Mode().IsRegular() {
			return os.WriteFile(path, content, 0o666)
		}
	}
	if content == nil {
		content = []byte{}
	}
	return Files(filepath.Dir(path), Entry{filepath.Base(path), content})
}

// Files puts entries into dir, in their order, and makes dir if need be. Nothing changes until all are safely on disk.
// A file that exists keeps its permissions, and the links to it.
func Files(dir string, entries ...Entry) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var steps []func() error
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name)
		if entry.Content == nil {
			steps = append(steps, func() error { return remove(path) })
			continue
		}
		path, err := Resolve(path)
		if err != nil {
			return err
		}
		staged := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text())
		defer os.Remove(staged) //nolint:errcheck // Gone already, unless the write failed.
		if err := stage(staged, path, entry.Content); err != nil {
			return fmt.Errorf("writing %s: %w", path, err)
		}
		steps = append(steps, func() error { return os.Rename(staged, path) })
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// stage writes the file that is to take the place of path.
func stage(staged, path string, content []byte) error {
	old, _ := os.Stat(path)
	if old != nil && !old.Mode().IsRegular() {
		return errors.New("it is a folder, a pipe or a device")
	}
	f, err := os.Create(staged)
	if err != nil {
		return err
	}
	if old != nil {
		err = f.Chmod(old.Mode())
	}
	if err == nil {
		_, err = f.Write(content)
	}
	return errors.Join(err, f.Sync(), f.Close())
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
