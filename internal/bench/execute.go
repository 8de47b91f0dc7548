package bench

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/metrics"
	"runtime/pprof"
	"strings"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results"
)

// Execution is one run of one variant of a case.
type Execution struct {
	Query  results.Query
	Sample results.Sample
	Answer results.Answer
}

// Runner executes cases one at a time.
type Runner struct {
	engine   backend.Engine
	settings map[string]string
	// sessions holds one for each variant of the last setup, by name. Opening one on a cluster is slow.
	setup    backend.Setup
	sessions map[string]backend.Session
}

// NewRunner returns a runner in which the user's settings override a case's own.
func NewRunner(engine backend.Engine, settings map[string]string) *Runner {
	return &Runner{engine: engine, settings: settings, sessions: map[string]backend.Session{}}
}

// Close closes the runner's sessions. It opens new ones if it is used again.
func (r *Runner) Close() (err error) {
	for _, session := range r.sessions {
		err = errors.Join(err, session.Close())
	}
	clear(r.sessions)
	return err
}

// Execute runs a case once, under its pprof labels, and checks the answer if the case knows it.
// Opening the session and reading the rows are not part of the sample.
func (r *Runner) Execute(ctx context.Context, c *Case, v Variant) (e Execution, err error) {
	// A script may set or create things, so it can share a session with nothing, not even its own next execution.
	isScript := strings.Contains(strings.TrimRight(c.SQL, "; \t\n"), ";")
	if isScript || !reflect.DeepEqual(c.Setup, r.setup) {
		if err := r.Close(); err != nil {
			return e, err
		}
		r.setup = c.Setup
	}
	if isScript {
		defer func() { err = errors.Join(err, r.Close()) }()
	}
	session, open := r.sessions[v.Name]
	if !open {
		if session, err = c.Setup.Open(ctx, r.engine, r.settings, v.Settings); err != nil {
			return e, err
		}
		r.sessions[v.Name] = session
	}
	statement, written := c.SQL, ""
	if c.Check != "" {
		var scratch string
		if scratch, err = c.scratchFolder(); err != nil {
			return e, err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
		written = filepath.Join(scratch, "written")
		statement = backend.Overwrite(written, c.SQL)
	}
	var result *backend.Result
	pprof.Do(ctx, pprof.Labels(results.QueryLabel, c.Name, results.VariantLabel, v.Name), func(ctx context.Context) {
		result, e.Sample, err = r.measure(ctx, session, statement)
	})
	if err != nil {
		return e, err
	}
	e.Query = result.Query
	if c.Check != "" {
		e.Query.SQL = c.SQL // The folder's name would differ from run to run.
		if result, err = backend.ReadBack(ctx, r.engine, written, c.Check); err != nil {
			return e, err
		}
	}
	e.Answer = result.Answer()
	return e, c.check(result, e.Answer)
}

// scratchFolder makes a folder beside the case's first table, where a cluster that can read the table can write.
func (c *Case) scratchFolder() (string, error) {
	parent := ""
	if len(c.Setup.Tables) > 0 {
		parent = filepath.Dir(c.Setup.Tables[0].Path)
	}
	return os.MkdirTemp(parent, "scratch-")
}

func (r *Runner) measure(ctx context.Context, session backend.Session, statement string) (*backend.Result, results.Sample, error) {
	runtime.GC() // One execution should not pay for the garbage of the last.
	cpu, allocated := processCPU(), allocatedBytes()
	result, err := backend.Last(ctx, session, statement, backend.Options{})
	if err == nil && result == nil {
		err = errors.New("there is no query to measure")
	}
	if err != nil {
		return nil, results.Sample{}, err
	}
	sample := results.Sample{Wall: result.Query.Wall}
	if r.engine.Name() == results.LocalEngine {
		sample.CPU, sample.AllocBytes = processCPU()-cpu, allocatedBytes()-allocated
	}
	return result, sample, nil
}

func allocatedBytes() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
