package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aqebench/aqebench/engine/types"
)

// maxFolderDepth ends a loop of symbolic links.
const maxFolderDepth = 32

// file is a data file as it was when it was listed.
type file struct {
	path     string
	size     int64
	modified time.Time
	// folders holds the names of the folders between the table's and the file.
	folders      []string
	folderValues []types.Value
}

// List returns the paths of the files that Open would make a table of.
func List(path string) ([]string, error) {
	files, err := listFiles(path)
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.path
	}
	return paths, err
}

// listFiles returns the data files that path names: a file, a folder or a pattern. They are in the order of their names.
func listFiles(path string) ([]file, error) {
	roots := []string{path}
	if _, err := os.Stat(path); err != nil {
		if roots, _ = filepath.Glob(path); len(roots) == 0 {
			if errors.Is(err, fs.ErrNotExist) {
				return nil, types.Errorf("PATH_NOT_FOUND", "there is no file or folder %s", path)
			}
			return nil, readError(path, err)
		}
	}
	var files []file
	for _, root := range roots {
		if root == path || !isHidden(filepath.Base(root)) {
			if err := collectFiles(&files, root, nil); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func collectFiles(files *[]file, path string, names []string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return readError(path, err)
	case info.Mode().IsRegular():
		if info.Size() > 0 {
			*files = append(*files, file{path: path, size: info.Size(), modified: info.ModTime(), folders: names[:max(0, len(names)-1)]})
		}
		return nil
	case !info.IsDir():
		return readError(path, errors.New("it is a pipe or a device; save its content to a file"))
	case len(names) > maxFolderDepth:
		return readError(path, errors.New("folders are nested too deeply"))
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return readError(path, err)
	}
	for _, entry := range entries {
		if name := entry.Name(); !isHidden(name) {
			if err := collectFiles(files, filepath.Join(path, name), append(names[:len(names):len(names)], name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// isHidden reports whether a name is one that writers give to markers, checksums and unfinished output.
func isHidden(name string) bool {
	return name[0] == '.' || name[0] == '_' && !strings.Contains(name, "=") || strings.HasSuffix(name, "._COPYING_")
}

var errChanged = errors.New("it has changed since the statement began; run the statement again")

func (f *file) open() (*os.File, error) {
	handle, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	if err := f.checkUnchanged(handle); err != nil {
		return nil, errors.Join(err, handle.Close())
	}
	return handle, nil
}

func (f *file) checkUnchanged(handle *os.File) error {
	info, err := handle.Stat()
	if err == nil && (info.Size() != f.size || !info.ModTime().Equal(f.modified)) {
		return errChanged
	}
	return err
}

// readError names the file in an error that was met while reading it.
func readError(path string, err error) error {
	if err == nil {
		return nil
	}
	condition, message := "FAILED_READ_FILE", err.Error()
	if known, ok := errors.AsType[*types.Error](err); ok {
		condition, message = known.Condition, known.Message
	} else if system, ok := errors.AsType[*fs.PathError](err); ok {
		message = system.Err.Error()
	}
	return types.Errorf(condition, "cannot read %s: %s", path, message)
}
