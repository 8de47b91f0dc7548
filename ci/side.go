package ci

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/aqebench/aqebench/results"
)

const (
	workTreeName = "the working tree"
	commandPath  = "./cmd/aqebench"
)

// errNoSuite says that a revision does not have the suite file.
var errNoSuite = errors.New("no suite file")

// side is OLD or NEW: a run folder, a baseline, a git revision or the working tree.
type side struct {
	name  string
	facts *baseline
	// run is nil for a baseline.
	run *results.Run
	// commit is set for a revision.
	commit string
	// tree holds the files of a revision or the working tree, once it has been prepared.
	tree   string
	worker *worker
}

// isLive reports whether the side is run now, as opposed to read from a folder.
func (s *side) isLive() bool { return s.commit != "" || s.name == workTreeName }

// resolve finds what an argument names. A folder comes before a revision of the same name.
func (g *Gate) resolve(ctx context.Context, arg string) (*side, error) {
	if arg == "" {
		return &side{name: workTreeName}, nil
	}
	dir := g.path(arg)
	if name := filepath.Base(dir); name == results.RecordFile || name == baselineFile {
		dir = filepath.Dir(dir)
	}
	run, err := results.Read(dir)
	if err == nil {
		return &side{name: arg, run: run, facts: factsOf(run)}, nil
	} else if exists(filepath.Join(dir, results.RecordFile)) {
		return nil, err
	}
	if exists(filepath.Join(dir, baselineFile)) {
		facts, err := readBaseline(dir)
		return &side{name: arg, facts: facts}, err
	}
	if r, err := openRepo(ctx, g.Dir); err == nil {
		if commit, err := r.commit(ctx, arg); err == nil {
			return &side{name: revisionName(arg, commit), commit: commit}, nil
		}
	}
	return nil, fmt.Errorf("%s is not a run folder (with a %s), a baseline (with a %s) or a git revision", arg, results.RecordFile, baselineFile)
}

func revisionName(arg, commit string) string {
	if len(arg) <= len(commit) && arg == commit[:len(arg)] {
		return commit[:10]
	}
	return fmt.Sprintf("%s (%.10s)", arg, commit)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// path resolves a path that the user gave.
func (g *Gate) path(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(g.Dir, path)
}

// start checks a live side out into scratch, builds it if it is aqebench itself, and runs its suite once.
// Twin is the other side: one that has been started at the same commit lends its files and its build.
func (g *Gate) start(ctx context.Context, s, twin *side, scratch string) error {
	if s.commit != "" && s.commit == twin.commit && twin.worker != nil {
		s.tree, s.worker = twin.tree, &worker{name: s.name, argv: twin.worker.argv, dir: g.Dir}
	} else if err := g.prepare(ctx, s, twin.isLive(), scratch); err != nil {
		return err
	}
	g.logf("running the suite of %s", s.name)
	run, err := s.worker.record(ctx)
	if err != nil {
		return err
	}
	s.run, s.facts = run, factsOf(run)
	if s.commit != "" { // the worker saw the working directory's commit
		return run.SetCommit(ctx, g.Dir, s.commit)
	}
	return nil
}

func (g *Gate) prepare(ctx context.Context, s *side, twinIsLive bool, scratch string) error {
	s.worker = &worker{name: s.name, dir: g.Dir, argv: slices.Concat([]string{g.Executable, "record", "--serve"}, g.Args)}
	r, err := openRepo(ctx, g.Dir)
	if s.commit == "" && !twinIsLive && (err != nil || !isOwnSource(r.root)) {
		s.worker.argv = append(s.worker.argv, "--suite="+g.Suite)
		return nil
	}
	if err != nil {
		return err
	}
	s.tree = r.root
	if s.commit != "" {
		s.tree = filepath.Join(scratch, "tree")
		if err := r.export(ctx, s.commit, s.tree, func(string) bool { return true }); err != nil {
			return err
		}
	}
	if g.Suite != "" {
		suite := g.path(g.Suite)
		if rel, inside := r.relative(g.Dir, g.Suite); inside {
			suite = filepath.Join(s.tree, rel)
		}
		if !exists(suite) {
			return fmt.Errorf("%s has %w %s", s.name, errNoSuite, g.Suite)
		}
		s.worker.argv = append(s.worker.argv, "--suite="+suite, "--data-root="+filepath.Dir(g.path(g.Suite)))
	}
	if isOwnSource(s.tree) {
		g.logf("building %s", s.name)
		s.worker.argv[0], err = build(ctx, s.tree, scratch)
		if err != nil {
			return fmt.Errorf("building %s: %w", s.name, err)
		}
	} else if g.Suite == "" {
		return fmt.Errorf("%s is not aqebench's source, so there is nothing to compare but its queries: name them with --suite FILE", s.name)
	}
	return nil
}

// isOwnSource reports whether a tree is aqebench itself. The running executable may be older than such a tree, so it is built.
func isOwnSource(tree string) bool {
	return exists(filepath.Join(tree, "go.mod")) && exists(filepath.Join(tree, commandPath))
}

// build compiles a tree's command into dir.
func build(ctx context.Context, tree, dir string) (string, error) {
	binary := filepath.Join(dir, "aqebench")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	// Without its paths, a package that two revisions share is compiled once, wherever they are checked out.
	// With every function at the start of a cache line, a change to one does not move the loops of the others across lines.
	command := exec.CommandContext(ctx, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-w -funcalign=64", "-o", binary, commandPath)
	command.Dir = tree
	if out, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return binary, nil
}

// committedBaseline reads the baseline among a live side's files. It returns nil when there is none.
func (g *Gate) committedBaseline(ctx context.Context, s *side) (*baseline, error) {
	if !s.isLive() {
		return nil, nil
	}
	r, err := openRepo(ctx, g.Dir)
	if err != nil {
		return nil, err
	}
	rel, inside := r.relative(g.Dir, g.Baseline)
	if !inside {
		return nil, nil
	}
	tree := r.root
	if s.commit != "" {
		if tree, err = os.MkdirTemp("", "aqebench-baseline-"); err != nil {
			return nil, err
		}
		defer os.RemoveAll(tree) //nolint:errcheck // a temporary folder
		file := filepath.ToSlash(filepath.Join(rel, baselineFile))
		if err := r.export(ctx, s.commit, tree, func(path string) bool { return path == file }); err != nil {
			return nil, err
		}
	}
	b, err := readBaseline(filepath.Join(tree, rel))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return b, err
}
