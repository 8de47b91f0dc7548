package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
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
	r := runner{engine: engine, suite: suite, opts: opts, sessions: map[string]backend.Session{}}
	if len(r.suite.Variants) == 0 {
		r.suite.Variants = []Variant{{}}
	}
	if !opts.Profile || engine.Name() != results.LocalEngine {
		return run, results.Profiles{}, r.runCases(ctx, run)
	}
	profiles, err := profiled(func() error { return r.runCases(ctx, run) })
	return run, profiles, err
}

type runner struct {
	engine backend.Engine
	suite  Suite
	opts   Options
	// sessions holds one for each variant of the current setup. Opening one on a cluster is slow.
	sessions map[string]backend.Session
}

func (r *runner) runCases(ctx context.Context, run *results.Run) (failures error) {
	defer func() { failures = errors.Join(failures, r.closeSessions()) }()
	cases := r.suite.Cases
	progress := func(done int) {
		if r.opts.Progress != nil {
			r.opts.Progress(int64(done), int64(len(cases)))
		}
	}
	progress(0)
	for i := range cases {
		if i > 0 && !reflect.DeepEqual(cases[i].Setup, cases[i-1].Setup) {
			failures = errors.Join(failures, r.closeSessions())
		}
		recorded, err := r.runCase(ctx, &cases[i])
		run.Cases, failures = append(run.Cases, recorded...), errors.Join(failures, err)
		if err != nil && !errors.Is(err, ErrWrongAnswer) {
			break
		}
		progress(i + 1)
	}
	return failures
}

func (r *runner) closeSessions() (err error) {
	for _, session := range r.sessions {
		err = errors.Join(err, session.Close())
	}
	clear(r.sessions)
	return err
}

// trial is one variant of a case, and its executions so far. The first is the warm-up.
type trial struct {
	Variant
	executions []execution
}

func (r *runner) runCase(ctx context.Context, c *Case) ([]results.Case, error) {
	var trials []*trial
	executeOnce := func(t *trial) error {
		e, err := r.execute(ctx, c, t.Variant)
		t.executions = append(t.executions, e)
		if first := trials[0]; err == nil && e.answer != first.executions[0].answer {
			err = fmt.Errorf("%w: %s, but %s at first with %s", ErrWrongAnswer, describe(e.answer), describe(first.executions[0].answer), first.Name)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", (&results.Case{Name: c.Name, Variant: t.Name}).ID(), err)
		}
		return nil
	}
	for _, v := range r.suite.Variants {
		if v.Without != "" && len(trials) > 0 && !slices.Contains(trials[0].executions[0].query.FiredRules(), v.Without) {
			continue
		}
		trials = append(trials, &trial{Variant: v})
		if err := executeOnce(trials[len(trials)-1]); err != nil {
			return nil, err
		}
	}
	for round := range r.opts.Runs {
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
	c := results.Case{Name: name, Variant: t.Name, Answer: t.executions[0].answer}
	timed := slices.Clone(t.executions[1:])
	for _, e := range timed {
		c.Samples = append(c.Samples, e.sample)
	}
	if len(timed) > 0 {
		slices.SortFunc(timed, func(a, b execution) int { return cmp.Compare(a.sample.Wall, b.sample.Wall) })
		c.Observe(timed[(len(timed)-1)/2].query)
	}
	for _, e := range t.executions {
		c.Observe(e.query)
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
