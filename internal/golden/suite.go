package golden

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/replace"
	"github.com/aqebench/aqebench/internal/textfile"
)

// Suite runs golden files outside go test.
type Suite struct {
	Config
	// Rewrite replaces outputs that differ, in each file that has no other failure.
	Rewrite bool
	// ExportDir, if set, must be new or empty. It gets a folder for each case.
	ExportDir string
	// Out gets a line for each file, each failure with its place, and a summary.
	Out io.Writer

	passed, failed, skipped, rewritten int
}

// Run runs the files at the paths, and those in and below the folders. It goes on after a failure.
func (s *Suite) Run(ctx context.Context, paths []string) error {
	files, err := findFiles(paths)
	if err != nil {
		return err
	}
	if entries, _ := os.ReadDir(s.ExportDir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; export into a new folder", s.ExportDir)
	}
	for _, path := range files {
		before := s.failed
		if err := s.runFile(ctx, path); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			s.fail(err)
		}
		verdict := "ok  "
		if s.failed > before {
			verdict = "FAIL"
		}
		fmt.Fprintln(s.Out, verdict, path)
	}
	fmt.Fprintf(s.Out, "%d passed, %d failed, %d skipped, %d rewritten\n", s.passed, s.failed, s.skipped, s.rewritten)
	switch {
	case s.failed > 0:
		return errors.New("the goldens failed")
	case s.passed+s.skipped+s.rewritten == 0:
		return fmt.Errorf("there is no case in %s", strings.Join(paths, ", "))
	}
	return nil
}

// findFiles leaves out, within folders, hidden files, editors' backups and Markdown.
func findFiles(paths []string) (files []string, err error) {
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, root)
			continue
		}
		err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || path == "." {
				return err
			}
			name := entry.Name()
			ignored := name[0] == '.' || name[0] == '#' || strings.HasSuffix(name, "~") || strings.EqualFold(filepath.Ext(name), ".md")
			if ignored && entry.IsDir() {
				return fs.SkipDir
			} else if !ignored && !entry.IsDir() {
				files = append(files, filepath.Join(root, path))
			}
			return nil
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", root, err)
		}
	}
	return files, nil
}

func (s *Suite) fail(err error) {
	s.failed++
	fmt.Fprintln(s.Out, strings.TrimRight(err.Error(), "\n"))
}

// load reads a file and checks every directive, so that a slip near its end costs no time.
func load(path string) (*file, []step, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, nil, err
	}
	f, fault := parseFile(text)
	if fault != nil {
		return nil, nil, fmt.Errorf("%s:%w", path, fault)
	}
	steps := make([]step, len(f.entries))
	for i, e := range f.entries {
		if steps[i], err = e.compile(); err != nil {
			return nil, nil, fmt.Errorf("%s:%d: %w", path, e.line, err)
		}
		if !e.isCase() && e.expected != "" {
			return nil, nil, fmt.Errorf("%s:%d: %s has no output, so a blank line must follow its %s line", path, e.line, e.Name, separator)
		}
	}
	return f, steps, nil
}

func (d Directive) isCase() bool { return d.Name == "run" || d.Name == "sizes" }

func (s *Suite) runFile(ctx context.Context, path string) (err error) {
	f, steps, err := load(path)
	if err != nil {
		return err
	}
	in, err := NewInterpreter(s.Config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	outputs := make([]string, len(steps))
	failedBefore, stale := s.failed, 0
	for i, e := range f.entries {
		if s.ExportDir != "" {
			in.exportDir = filepath.Join(s.ExportDir, exportName(path), fmt.Sprint("line-", e.line))
		}
		outputs[i], err = in.perform(ctx, steps[i])
		place := fmt.Sprintf("%s:%d", path, e.line)
		skipped := errors.Is(err, backend.ErrUnsupported) && e.isCase()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && !e.isCase():
			return fmt.Errorf("%s: %w", place, err) // The cases below depend on it.
		case err != nil && !skipped:
			s.fail(fmt.Errorf("%s: %w", place, err))
			if outputs[i] != "" && e.expected != "" {
				fmt.Fprint(s.Out, diff("expected", e.expected, "actual", outputs[i]))
			}
		case outputs[i] != e.expected && s.Rewrite:
			stale++
		case outputs[i] != e.expected:
			s.fail(fmt.Errorf("%s: the output differs; --rewrite accepts it\n%s", place, diff("expected", e.expected, "actual", outputs[i])))
		case skipped:
			s.skipped++
			fmt.Fprintf(s.Out, "%s: skipped: %v\n", place, err)
		case e.isCase():
			s.passed++
		}
	}
	if stale == 0 {
		return nil
	}
	if s.failed > failedBefore {
		fmt.Fprintf(s.Out, "%s: not rewritten, because of the failures above\n", path)
		return nil
	}
	if err := replace.File(path, []byte(f.withOutputs(outputs))); err != nil {
		return err
	}
	s.rewritten += stale
	return nil
}

// exportName is a file's path as one folder name, so that files of one name in two folders stay apart.
func exportName(path string) string {
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' || r == ':' })
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "." || part == ".." }), "-")
}

func diff(aName, a, bName, b string) string { return udiff.Unified(aName, bName, tidy(a), tidy(b)) }
