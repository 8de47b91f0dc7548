package suite

import (
	"context"
	"fmt"
	"runtime"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/bench"
	"github.com/aqebench/aqebench/results"
)

// Sampler runs a suite's cases in whatever order the regression gate asks for them.
type Sampler struct {
	*bench.Runner
	engine backend.Engine
	suite  bench.Suite
	opts   bench.Options
}

// NewSampler opens no session until a case is asked for. The caller closes it.
func NewSampler(engine backend.Engine, suite bench.Suite, opts bench.Options) *Sampler {
	return &Sampler{bench.NewRunner(engine, opts.Settings), engine, suite, opts}
}

// Record runs the whole suite.
func (s *Sampler) Record(ctx context.Context) (*results.Run, error) {
	run, _, err := bench.Run(ctx, s.engine, s.suite, s.opts)
	return run, err
}

// Sample times one execution of the case with an ID.
//
// Unless threads were asked for, it confines the process to one. With more, idle threads spin and collect garbage,
// and tasks race for pooled buffers, so that CPU time and allocation depend on what else the machine is doing.
func (s *Sampler) Sample(ctx context.Context, id string) (results.Sample, error) {
	if s.opts.Threads == 0 && s.engine.Name() == results.LocalEngine {
		runtime.GOMAXPROCS(1)
	}
	for i, c := range s.suite.Cases {
		for _, v := range s.suite.Variants {
			if results.CaseID(c.Name, v.Name) == id {
				execution, err := s.Execute(ctx, &s.suite.Cases[i], v)
				return execution.Sample, err
			}
		}
	}
	return results.Sample{}, fmt.Errorf("suite %s has no case %s", s.suite.Name, id)
}
