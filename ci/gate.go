package ci

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// The gate's defaults.
const (
	DefaultMargin      = 0.10
	DefaultLeastEffect = 0.05
	DefaultBaseline    = "results/baseline"
)

// Gate compares two runs or revisions.
type Gate struct {
	// Dir is the absolute path of the directory that other paths start from.
	Dir string
	// Executable is the aqebench that runs the suites of a repository other than aqebench's own.
	Executable string
	// Suite is a suite file, or empty for the built-in suite. Args are further flags for "aqebench record".
	Suite string
	Args  []string
	// Margin is the growth of a count or size, and LeastEffect that of a time or an allocation, that fails. Both are fractions.
	Margin, LeastEffect float64
	// ExactOnly leaves out the time gate.
	ExactOnly bool
	// Baseline is the folder of the committed baseline. Accept writes the new side to it.
	Baseline string
	Accept   bool
	// Log receives a line for each step.
	Log io.Writer
}

func (g *Gate) logf(format string, args ...any) { _, _ = fmt.Fprintf(g.Log, format+"\n", args...) }

// Compare applies the gates. Each argument is a run folder, a baseline or a git revision; an empty one is the working tree.
func (g *Gate) Compare(ctx context.Context, oldArg, newArg string) (*Comparison, error) {
	before, err := g.resolve(ctx, oldArg)
	if err != nil {
		if g.path(oldArg) != g.path(g.Baseline) {
			return nil, err
		}
		if !g.Accept {
			return nil, fmt.Errorf("%w; --accept writes a new baseline", err)
		}
		before = &side{name: oldArg} // the first baseline, or one in place of a damaged one
	}
	after, err := g.resolve(ctx, newArg)
	if err != nil {
		return nil, err
	}
	return g.compare(ctx, before, after, nil)
}

// compare runs the live sides and judges. If it is given, rescue may supply or excuse an old side that cannot be run.
func (g *Gate) compare(ctx context.Context, before, after *side, rescue func(error) error) (*Comparison, error) {
	scratch, err := os.MkdirTemp("", "aqebench-compare-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // a temporary folder
	defer func() { before.worker.stop(); after.worker.stop() }()
	for i, pair := range [][2]*side{{before, after}, {after, before}} {
		s := pair[0]
		if !s.isLive() || s.facts != nil {
			continue
		}
		// The folders' names are equally long, so that the two processes start from the same stack layout.
		err := g.start(ctx, s, pair[1], filepath.Join(scratch, strconv.Itoa(i)))
		if err != nil && s == before && rescue != nil && ctx.Err() == nil {
			s.worker.stop()
			s.worker, err = nil, rescue(err)
		}
		if err != nil {
			return nil, err
		}
	}
	c := &Comparison{Old: before.name, New: after.name, Margin: g.Margin, LeastEffect: g.LeastEffect, Changes: []Change{}, Timings: []Timing{}}
	if before.facts != nil {
		if err := g.judge(ctx, c, before, after); err != nil {
			return nil, err
		}
	}
	if err := g.excuse(ctx, c, before, after); err != nil {
		return nil, err
	}
	for _, s := range []*side{before, after} {
		if s.run != nil {
			c.Runs = append(c.Runs, s.run)
		}
	}
	c.Passed = failures(c.Changes) == 0 && !c.slower()
	return c, nil
}

func (g *Gate) judge(ctx context.Context, c *Comparison, before, after *side) error {
	changes, shared := compareExact(before.facts, after.facts, g.Margin)
	c.Changes, c.Cases = append(c.Changes, changes...), shared
	switch {
	// With --accept, a forgotten --suite would put the built-in suite in place of the user's baseline.
	case g.Suite == "" && after.isLive() && before.facts.Suite != after.facts.Suite:
		return fmt.Errorf("%s holds the suite %q, not the built-in one; name its file with --suite FILE", before.name, before.facts.Suite)
	case shared == 0 && !g.Accept:
		return fmt.Errorf("%s (suite %s) and %s (suite %s) have no case in common; --suite FILE says which suite to run", before.name, before.facts.Suite, after.name, after.facts.Suite)
	case shared == 0 || g.ExactOnly || before.run == nil || after.run == nil:
		return nil
	case before.worker == nil || after.worker == nil:
		c.Timings = append(c.Timings, compareRecorded(before.run, after.run, g.LeastEffect)...)
		c.Overall = geometricMeans(c.Timings)
		if len(c.Timings) > 0 && before.run.Machine != after.run.Machine {
			c.Notes = append(c.Notes, "The two runs come from different machines.")
		}
		return nil
	}
	return g.judgeTime(ctx, c, before, after)
}

func (g *Gate) judgeTime(ctx context.Context, c *Comparison, before, after *side) error {
	pairs := sharedCases(before.run, after.run)
	ids := make([]string, len(pairs))
	for i, pair := range pairs {
		ids[i] = pair[newSide].ID()
	}
	gate := &timeGate{sides: [2]sampler{before.worker, after.worker}, leastEffect: g.LeastEffect, logf: g.logf}
	trials, err := gate.run(ctx, ids)
	if err != nil {
		return err
	}
	c.Interleaved, c.Noise, c.Overall = true, gate.noise, gate.overall
	for i, t := range trials {
		c.Timings = append(c.Timings, gate.timings(t)...)
		for side, recorded := range pairs[i] {
			recorded.Samples = t.samples[side]
		}
	}
	slices.SortStableFunc(c.Timings, func(a, b Timing) int { return cmp.Compare(b.Change, a.Change) })
	// Another engine's work is not in our profiles.
	if !c.slower() || after.facts.races() {
		return nil
	}
	g.logf("profiling the cases that regressed")
	return c.explain(ctx, [2]*worker{before.worker, after.worker})
}

// excuse accepts failures: all of them when the user asks, or else those that the new side's baseline was updated for.
func (g *Gate) excuse(ctx context.Context, c *Comparison, before, after *side) error {
	if g.Accept {
		return g.accept(c, before, after)
	}
	if !before.isLive() || failures(c.Changes) == 0 && !c.slower() {
		return nil
	}
	now, err := g.committedBaseline(ctx, after)
	if err != nil || now == nil {
		return err
	}
	// An old baseline that cannot be read is as good as none: this change may be what mends it.
	was, err := g.committedBaseline(ctx, before)
	if err != nil || was == nil {
		was = &baseline{}
	}
	// A case is excused if its baseline changed, and the new side is what the baseline now expects.
	drift, _ := compareExact(now, after.facts, g.Margin)
	c.acceptChanges(func(change Change) bool {
		return now.differsFrom(was, change.Case) &&
			!slices.ContainsFunc(drift, func(d Change) bool { return d.Case == change.Case && d.Verdict == Failed })
	})
	if now.SlowdownAccepted.After(was.SlowdownAccepted) {
		c.acceptTimings()
	}
	return nil
}

func (g *Gate) accept(c *Comparison, before, after *side) error {
	dir := g.Baseline
	if before.run == nil && !before.isLive() {
		dir = before.name
		if filepath.Base(dir) == baselineFile {
			dir = filepath.Dir(dir)
		}
	}
	facts := *after.facts
	if c.slower() {
		facts.SlowdownAccepted = time.Now().UTC().Truncate(time.Second)
	} else if earlier, err := readBaseline(g.path(dir)); err == nil {
		facts.SlowdownAccepted = earlier.SlowdownAccepted
	}
	c.acceptChanges(func(Change) bool { return true })
	c.acceptTimings()
	c.Notes = append(c.Notes, fmt.Sprintf("Wrote %s. Commit it to accept these changes.", filepath.Join(dir, baselineFile)))
	return facts.write(g.path(dir))
}
