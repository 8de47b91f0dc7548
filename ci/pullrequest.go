package ci

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aqebench/aqebench/results"
)

// CheckPullRequest compares HEAD with its merge base on a branch of the remote.
// The base is run, unless the gate is exact only and the results branch has its record of the named suite.
// That record also stands in for a base that no longer builds or runs.
func (g *Gate) CheckPullRequest(ctx context.Context, history *Branch, target, suite string) (*Comparison, error) {
	head, err := history.repo.commit(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	base, err := history.mergeBase(ctx, target)
	if err != nil {
		return nil, err
	}
	var notes []string
	recorded, err := history.record(ctx, base, suite)
	if err != nil {
		notes = append(notes, fmt.Sprintf("The record of the merge base cannot be used: %v", err))
	}
	before, after := &side{name: revisionName("merge base", base), commit: base}, &side{name: revisionName("HEAD", head), commit: head}
	useRecord := func() { before.run, before.facts = recorded, factsOf(recorded) }
	if g.ExactOnly && recorded != nil {
		useRecord()
	} else if g.ExactOnly {
		notes = append(notes, "The merge base has no record, so it was run.")
	}
	c, err := g.compare(ctx, before, after, func(err error) error {
		switch {
		case recorded != nil:
			useRecord()
			notes = append(notes, fmt.Sprintf("The merge base could not be run, so its record was used: %v", err))
		case errors.Is(err, errNoSuite):
			notes = append(notes, fmt.Sprintf("There is nothing to compare with yet: %v.", err))
		default:
			return err
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.Notes = append(notes, c.Notes...)
	return c, nil
}

// deepening is how many more commits each try fetches into a shallow clone, before the last fetches them all.
var deepening = []string{"--deepen=64", "--deepen=1024", "--unshallow"}

// mergeBase finds where HEAD left the remote's branch.
func (b *Branch) mergeBase(ctx context.Context, target string) (string, error) {
	const ref = "refs/aqebench/target"
	head, err := b.repo.commit(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	for _, deepen := range deepening {
		shallow, err := b.repo.git(ctx, "rev-parse", "--is-shallow-repository")
		if err != nil {
			return "", err
		}
		args := []string{"fetch", "--quiet", "--no-tags", "--end-of-options", b.remote, "+refs/heads/" + target + ":" + ref}
		if shallow == "true" {
			args = append([]string{"fetch", deepen}, append(args[1:], head)...)
		}
		if _, err := b.repo.git(ctx, args...); err != nil {
			return "", err
		}
		if base, err := b.repo.git(ctx, "merge-base", head, ref); err == nil {
			return base, nil
		}
		if shallow != "true" {
			break
		}
	}
	return "", fmt.Errorf("HEAD and %s's branch %s have no commit in common", b.remote, target)
}

// record fetches a commit's newest run of a suite, along with the history. It returns nil when there is none.
func (b *Branch) record(ctx context.Context, commit, suite string) (*results.Run, error) {
	if _, err := b.pull(ctx, func(path string) bool { return strings.HasPrefix(path, commit+"/") }); err != nil {
		return nil, err
	}
	return b.store.Latest(commit, suite)
}
