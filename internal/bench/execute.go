package bench

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strings"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results"
)

// execution is one run of one variant of a case.
type execution struct {
	query  results.Query
	sample results.Sample
	answer results.Answer
}

func (r *runner) execute(ctx context.Context, c *Case, v Variant) (e execution, err error) {
	// A script may set or create things, so it can share a session with nothing, not even its own next execution.
	if strings.Contains(strings.TrimRight(c.SQL, "; \t\n"), ";") {
		if err := r.closeSessions(); err != nil {
			return e, err
		}
		defer func() { err = errors.Join(err, r.closeSessions()) }()
	}
	session, open := r.sessions[v.Name]
	if !open {
		if session, err = c.Setup.Open(ctx, r.engine, r.opts.Settings, v.Settings); err != nil {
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
		result, e.sample, err = r.measure(ctx, session, statement)
	})
	if err != nil {
		return e, err
	}
	e.query = result.Query
	if c.Check != "" {
		e.query.SQL = c.SQL // The folder's name would differ from run to run.
		if result, err = r.readBack(ctx, written, c.Check); err != nil {
			return e, err
		}
	}
	e.answer = result.Answer()
	return e, c.check(result, e.answer)
}

// scratchFolder makes a folder beside the case's first table, where a cluster that can read the table can write.
func (c *Case) scratchFolder() (string, error) {
	parent := ""
	if len(c.Setup.Tables) > 0 {
		parent = filepath.Dir(c.Setup.Tables[0].Path)
	}
	return os.MkdirTemp(parent, "scratch-")
}

func (r *runner) measure(ctx context.Context, session backend.Session, statement string) (*backend.Result, results.Sample, error) {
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

func (r *runner) readBack(ctx context.Context, dir, query string) (*backend.Result, error) {
	session, err := backend.Setup{Tables: []backend.Table{{Name: "written", Path: dir}}}.Open(ctx, r.engine)
	if err != nil {
		return nil, err
	}
	result, err := backend.Last(ctx, session, query, backend.Options{})
	return result, errors.Join(err, session.Close())
}
