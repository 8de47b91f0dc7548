package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results"
)

// ErrWrongAnswer marks a case whose rows were wrong, or differed between executions.
var ErrWrongAnswer = errors.New("wrong answer")

// Options say how to run a suite.
type Options struct {
	// Runs is the number of timed executions of each variant, which follow one to warm up. With 0 that one is recorded, untimed.
	Runs int
	// Settings are the user's. They override a case's own.
	Settings map[string]string
	// Threads goes into the record; 0 means every core.
	Threads int
	// Profile asks for CPU and allocation profiles, which only the local engine gives.
	Profile bool
	// Progress, if set, is told how many cases are done.
	Progress func(done, total int64)
}

// Run runs a suite. The variants of a case take turns, so that a drift in the machine's speed favours none.
//
// The record is never nil, and holds the cases that finished with the right answer. A wrong answer leaves
// its case out and the others running; any other failure ends the run. The error names each such case.
func Run(ctx context.Context, engine backend.Engine, suite Suite, opts Options) (*results.Run, results.Profiles, error) {
	run := results.NewRun(ctx, suite.Name, engine.Name(), opts.Threads)
	if server, ok := engine.(interface{ Version() string }); ok {
		run.EngineVersion = server.Version()
	}
	if len(suite.Variants) == 0 {
		suite.Variants = []Variant{{}}
	}
	if !opts.Profile || engine.Name() != results.LocalEngine {
		return run, results.Profiles{}, runCases(ctx, engine, suite, opts, run)
	}
	profiler, err := results.StartProfiler()
	if err != nil {
		return run, results.Profiles{}, err
	}
	failures := runCases(ctx, engine, suite, opts, run)
	profiles, err := profiler.Stop()
	return run, profiles, errors.Join(failures, err)
}

func runCases(ctx context.Context, engine backend.Engine, suite Suite, opts Options, run *results.Run) (failures error) {
	r := NewRunner(engine, opts.Settings)
	progress := func(done int) {
		if opts.Progress != nil {
			opts.Progress(int64(done), int64(len(suite.Cases)))
		}
	}
	progress(0)
	for i := range suite.Cases {
		recorded, err := r.runCase(ctx, &suite.Cases[i], suite.Variants, opts.Runs)
		run.Cases, failures = append(run.Cases, recorded...), errors.Join(failures, err)
		if err != nil && !errors.Is(err, ErrWrongAnswer) {
			break
		}
		progress(i + 1)
	}
	return errors.Join(failures, r.Close())
}

// trial is one variant of a case, and its executions so far. The first is the warm-up.
type trial struct {
	Variant
	executions []Execution
}

func (r *Runner) runCase(ctx context.Context, c *Case, variants []Variant, runs int) ([]results.Case, error) {
	var trials []*trial
	executeOnce := func(t *trial) error {
		e, err := r.Execute(ctx, c, t.Variant)
		t.executions = append(t.executions, e)
		if first := trials[0]; err == nil && e.Answer != first.executions[0].Answer {
			err = fmt.Errorf("%w: %s, but %s at first with %s", ErrWrongAnswer, describe(e.Answer), describe(first.executions[0].Answer), first.Name)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", results.CaseID(c.Name, t.Name), err)
		}
		return nil
	}
	for _, v := range variants {
		if v.Without != "" && len(trials) > 0 && !slices.Contains(trials[0].executions[0].Query.FiredRules(), v.Without) {
			continue
		}
		trials = append(trials, &trial{Variant: v})
		if err := executeOnce(trials[len(trials)-1]); err != nil {
			return nil, err
		}
	}
	for round := range runs {
		for i := range trials {
			if err := executeOnce(trials[(round+i)%len(trials)]); err != nil {
				return nil, err
			}
		}
	}
	recorded := make([]results.Case, len(trials))
	for i, t := range trials {
		recorded[i] = t.record(c.Name)
	}
	return recorded, nil
}

// record keeps the plans and tasks of the execution with the median time.
func (t *trial) record(name string) results.Case {
	c := results.Case{Name: name, Variant: t.Name, Answer: t.executions[0].Answer}
	timed := slices.Clone(t.executions[1:])
	for _, e := range timed {
		c.Samples = append(c.Samples, e.Sample)
	}
	if len(timed) > 0 {
		slices.SortFunc(timed, func(a, b Execution) int { return cmp.Compare(a.Sample.Wall, b.Sample.Wall) })
		c.Observe(timed[(len(timed)-1)/2].Query)
	}
	for _, e := range t.executions {
		c.Observe(e.Query)
		c.Query.NoteFastest(&e.Query)
	}
	return c
}

func describe(a results.Answer) string {
	return fmt.Sprintf("%d rows with digest %s", a.Rows, a.Digest)
}

// check compares a result with the case's known answer, if it has one.
func (c *Case) check(result *backend.Result, answer results.Answer) error {
	switch {
	case c.Want != nil && answer != *c.Want:
		return fmt.Errorf("%w: %s, not %s", ErrWrongAnswer, describe(answer), describe(*c.Want))
	case c.WantRows == nil:
		return nil
	case answer.Rows != int64(len(c.WantRows)):
		return fmt.Errorf("%w: %d rows, not %d", ErrWrongAnswer, answer.Rows, len(c.WantRows))
	}
	i := 0
	for row := range result.Rows {
		if got := terminal.Texts(row); !slices.Equal(got, c.WantRows[i]) {
			return fmt.Errorf("%w: row %d is %q, not %q", ErrWrongAnswer, i+1, got, c.WantRows[i])
		}
		i++
	}
	return nil
}
