package ci

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aqebench/aqebench/results"
)

const (
	// markerFile tells a results branch from one that must never be rewritten.
	markerFile = ".aqebench-results"
	pushTries  = 10
)

// Branch is a results store kept in a branch of a remote.
//
// It holds a single commit, which each push replaces, so that a dropped profile leaves the repository.
// A push succeeds only if the branch is still what was fetched, so one writer never undoes another.
type Branch struct {
	repo         repo
	remote, name string
	// store is the local copy.
	store results.Store
}

// OpenBranch prepares to use a branch of a remote of the repository that holds dir. The branch need not exist.
func OpenBranch(ctx context.Context, dir, remote, name string, local results.Store) (*Branch, error) {
	r, err := openRepo(ctx, dir)
	if err != nil {
		return nil, err
	}
	local.Dir, err = filepath.Abs(local.Dir)
	return &Branch{repo: r, remote: remote, name: name, store: local}, err
}

func (b *Branch) ref() string { return "refs/heads/" + b.name }

// remoteTip is the commit that the branch is at, or empty if the remote has no such branch.
func (b *Branch) remoteTip(ctx context.Context) (string, error) {
	out, err := b.repo.git(ctx, "ls-remote", "--end-of-options", b.remote, b.ref())
	for line := range strings.Lines(out) {
		if tip, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); ref == b.ref() {
			return tip, nil
		}
	}
	return "", err
}

// Pull copies every record of the branch into the local store.
func (b *Branch) Pull(ctx context.Context) error {
	tip, err := b.pull(ctx, func(string) bool { return true })
	if err == nil && tip == "" {
		return fmt.Errorf("%s has no branch %s yet; aqebench ci record makes it", b.remote, b.name)
	}
	return err
}

// pull copies every summary, and the other files that are wanted, into the local store. It returns the branch's commit, if any.
func (b *Branch) pull(ctx context.Context, wanted func(path string) bool) (string, error) {
	const fetched = "refs/aqebench/results"
	if tip, err := b.remoteTip(ctx); tip == "" {
		return "", err
	}
	if _, err := b.repo.git(ctx, "fetch", "--quiet", "--no-tags", "--end-of-options", b.remote, "+"+b.ref()+":"+fetched); err != nil {
		return "", err
	}
	tip, err := b.repo.commit(ctx, fetched)
	if err != nil {
		return "", err
	}
	if _, err := b.repo.git(ctx, "cat-file", "-e", tip+":"+markerFile); err != nil {
		return "", fmt.Errorf("%s's branch %s is not a results branch: it has no %s; choose another name", b.remote, b.name, markerFile)
	}
	if err := b.store.Ignore(); err != nil {
		return "", err
	}
	return tip, b.repo.export(ctx, tip, b.store.Dir, func(file string) bool {
		return file != markerFile && (path.Base(file) == results.SummaryFile || wanted(file))
	})
}

// Push adds a run of the local store to the branch, and drops the profiles of all but the most recent commits.
func (b *Branch) Push(ctx context.Context, run *results.Run, keepProfiles int) error {
	for try := 1; ; try++ {
		tip, err := b.pull(ctx, func(string) bool { return false })
		if err != nil {
			return err
		}
		commit, err := b.commitWith(ctx, tip, run, keepProfiles)
		if err != nil {
			return err
		}
		_, refusal := b.repo.git(ctx, "push", "--quiet", "--no-verify", "--force-with-lease="+b.ref()+":"+tip,
			"--end-of-options", b.remote, commit+":"+b.ref())
		if refusal == nil {
			return nil
		}
		// A writer that holds the branch's lock has moved it by the end of this pause.
		time.Sleep(time.Duration(try) * (50*time.Millisecond + rand.N(100*time.Millisecond)))
		if now, err := b.remoteTip(ctx); err != nil || now == tip || try == pushTries {
			return fmt.Errorf("%s refused the push to %s, which needs write access and must allow force pushes; the record is kept in %s: %w",
				b.remote, b.name, run.Dir, refusal)
		}
	}
}

// commitWith makes a commit of the tip's files and the run's.
func (b *Branch) commitWith(ctx context.Context, tip string, run *results.Run, keepProfiles int) (string, error) {
	r, remove, err := b.repo.withScratchIndex(ctx, tip)
	if err != nil {
		return "", err
	}
	defer remove()
	dir, err := filepath.Abs(run.Dir)
	if err != nil {
		return "", err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	sources := map[string]string{markerFile: ""}
	for _, entry := range entries {
		sources[path.Join(storedAs(dir), entry.Name())] = filepath.Join(dir, entry.Name())
	}
	var additions []string
	for name, source := range sources {
		from := []string{"--", source}
		if source == "" {
			from = []string{"--stdin"}
		}
		blob, err := r.git(ctx, append([]string{"hash-object", "-w", "--no-filters"}, from...)...)
		if err != nil {
			return "", err
		}
		additions = append(additions, "100644 "+blob+"\t"+name)
	}
	if _, err := r.gitWithInput(ctx, additions, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	if err := b.dropOldProfiles(ctx, r, keepProfiles); err != nil {
		return "", err
	}
	tree, err := r.git(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	// A CI runner has no git identity.
	r.env = append(r.env, "GIT_AUTHOR_NAME=aqebench", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=aqebench", "GIT_COMMITTER_EMAIL=")
	return r.git(ctx, "commit-tree", "--no-gpg-sign", "-m", "Record "+run.Revision(), tree)
}

// storedAs is a run folder's path in a store: its commit's folder, then its own.
func storedAs(dir string) string {
	return path.Join(filepath.Base(filepath.Dir(dir)), filepath.Base(dir))
}

func (b *Branch) dropOldProfiles(ctx context.Context, index repo, keep int) error {
	files, err := index.indexedFiles(ctx)
	if err != nil {
		return err
	}
	profiles := slices.DeleteFunc(files, func(file string) bool { return path.Ext(file) != ".pprof" })
	var dirs []string
	for _, file := range profiles {
		dirs = append(dirs, filepath.Join(b.store.Dir, filepath.FromSlash(path.Dir(file))))
	}
	// A run whose summary cannot be read keeps its profiles.
	history, _ := results.History(slices.Compact(dirs))
	recent, old := map[string]bool{}, map[string]bool{}
	for _, summary := range slices.Backward(history) {
		if len(recent) < keep {
			recent[summary.Commit] = true
		}
		old[storedAs(summary.Dir)] = !recent[summary.Commit]
	}
	dropped := slices.DeleteFunc(profiles, func(file string) bool { return !old[path.Dir(file)] })
	_, err = index.gitWithInput(ctx, dropped, "update-index", "--force-remove", "-z", "--stdin")
	return err
}
