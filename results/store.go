package results

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/aqebench/aqebench/internal/replace"
)

// Store is a folder of runs, laid out as COMMIT/TIME-RANDOM/. No two writers share a file, so it needs no lock.
type Store struct {
	Dir string
}

// Add writes the run under its commit, and sets its Dir.
func (s Store) Add(run *Run, profiles Profiles) error {
	commit := cmp.Or(run.Commit, "no-commit")
	if run.Dirty {
		commit += "-dirty"
	}
	name := run.Started.UTC().Format("20060102T150405Z") + "-" + strings.ToLower(rand.Text()[:8])
	run.Dir = filepath.Join(s.Dir, commit, name)
	if err := Write(run.Dir, run, profiles); err != nil {
		return err
	}
	return s.Ignore()
}

// Ignore keeps git from listing the store, which usually lies in a work tree.
func (s Store) Ignore() error {
	path := filepath.Join(s.Dir, ".gitignore")
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	return replace.File(path, []byte("*\n"))
}

// Folders lists every run folder in the store. A store that does not exist yet has none.
func (s Store) Folders() ([]string, error) {
	if _, err := os.Stat(s.Dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	files, err := fs.Glob(os.DirFS(s.Dir), "*/*/*.json")
	var dirs []string
	for _, file := range files {
		if name := filepath.Base(file); name == RecordFile || name == SummaryFile {
			dirs = append(dirs, filepath.Join(s.Dir, filepath.Dir(file)))
		}
	}
	return slices.Compact(dirs), err
}

// Latest loads the newest run of a suite that was recorded at a commit from a clean tree. It returns nil when there is none.
func (s Store) Latest(commit, suite string) (*Run, error) {
	entries, err := os.ReadDir(filepath.Join(s.Dir, commit))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var problems []error
	for _, entry := range slices.Backward(entries) {
		run, err := Read(filepath.Join(s.Dir, commit, entry.Name()))
		if err == nil && run.Suite == suite {
			return run, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
	}
	return nil, errors.Join(problems...)
}

// History summarises run folders, oldest commit first. Each folder that cannot be read is left out and gives a problem.
func History(dirs []string) (history []Summary, problems []error) {
	summaries, errs := make([]Summary, len(dirs)), make([]error, len(dirs))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, dir := range dirs {
		readers.Go(func() error {
			summaries[i], errs[i] = ReadSummary(dir)
			return nil
		})
	}
	_ = readers.Wait() // the errors are in errs
	for i, err := range errs {
		if err != nil {
			problems = append(problems, fmt.Errorf("left out: %w", err))
		} else {
			history = append(history, summaries[i])
		}
	}
	slices.SortStableFunc(history, func(a, b Summary) int {
		return cmp.Or(cmp.Or(a.Committed, a.Started).Compare(cmp.Or(b.Committed, b.Started)), a.Started.Compare(b.Started))
	})
	return history, problems
}
