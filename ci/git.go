package ci

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aqebench/aqebench/results"
)

// repo is a git work tree. Nothing here touches its index, its branches or the files that it has checked out.
type repo struct {
	root string
	// env is added to the environment of git.
	env []string
}

func openRepo(ctx context.Context, dir string) (repo, error) {
	root, err := repo{root: dir}.git(ctx, "rev-parse", "--show-toplevel")
	return repo{root: filepath.FromSlash(root)}, err
}

func (r repo) git(ctx context.Context, args ...string) (string, error) {
	return r.gitWithInput(ctx, nil, args...)
}

// gitWithInput gives git a list of paths, each ended by a NUL.
func (r repo) gitWithInput(ctx context.Context, paths []string, args ...string) (string, error) {
	var stdin, stderr bytes.Buffer
	for _, path := range paths {
		stdin.WriteString(path + "\x00")
	}
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Env, command.Stdin, command.Stderr = r.root, append(os.Environ(), r.env...), &stdin, &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// commit resolves a revision to a commit's full id.
func (r repo) commit(ctx context.Context, revision string) (string, error) {
	return r.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
}

// withScratchIndex returns the repository with an index of its own that holds a commit's tree, or nothing if commit is empty.
func (r repo) withScratchIndex(ctx context.Context, commit string) (_ repo, remove func(), _ error) {
	dir, err := os.MkdirTemp("", "aqebench-index-")
	if err != nil {
		return r, nil, err
	}
	remove = func() { _ = os.RemoveAll(dir) }
	r.env = []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}
	if commit == "" {
		commit = "--empty"
	}
	if _, err := r.git(ctx, "read-tree", "--no-sparse-checkout", commit); err != nil {
		remove()
		return r, nil, err
	}
	return r, remove, nil
}

func (r repo) indexedFiles(ctx context.Context) ([]string, error) {
	out, err := r.git(ctx, "ls-files", "-z")
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}

// export writes those of a commit's files that are wanted into dir.
func (r repo) export(ctx context.Context, commit, dir string, wanted func(path string) bool) error {
	r, remove, err := r.withScratchIndex(ctx, commit)
	if err != nil {
		return err
	}
	defer remove()
	files, err := r.indexedFiles(ctx)
	if err != nil {
		return err
	}
	var paths []string
	for _, file := range files {
		if wanted(file) {
			paths = append(paths, file)
		}
	}
	_, err = r.gitWithInput(ctx, paths, "checkout-index", "--force", "--prefix="+filepath.ToSlash(dir)+"/", "-z", "--stdin")
	return err
}

// relative gives a path of the work tree, absolute or from dir, as seen from the root.
func (r repo) relative(dir, path string) (string, bool) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	// git reports the root with its links resolved.
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		if below, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(below) {
			path = filepath.Join(resolved, below)
		}
	}
	rel, err := filepath.Rel(r.root, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

// DefaultStore is the results store of the repository that holds dir, or of dir itself outside a repository.
func DefaultStore(ctx context.Context, dir string) results.Store {
	if r, err := openRepo(ctx, dir); err == nil {
		dir = r.root
	}
	return results.Store{Dir: filepath.Join(dir, ".aqebench", "results")}
}
