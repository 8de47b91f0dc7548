package backend

import (
	"context"
	"iter"

	"github.com/aqebench/aqebench/engine"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/results"
)

// Local is the engine in this module. Each session's own settings go on top of those in the options.
type Local engine.Options

// Name implements Engine.
func (Local) Name() string { return results.LocalEngine }

// Open implements Engine.
func (l Local) Open(_ context.Context, settings map[string]string) (Session, error) {
	l.Settings = Merge(l.Settings, settings)
	session, err := engine.Open(engine.Options(l))
	if err != nil {
		return nil, err
	}
	return localSession{session}, nil
}

// Close implements Engine.
func (Local) Close() error { return nil }

type localSession struct{ session *engine.Session }

func (s localSession) Register(_ context.Context, table Table) error {
	if table.DeclaredSize != 0 {
		return s.session.RegisterPath(table.Name, table.Path, engine.DeclaredSize(table.DeclaredSize))
	}
	return s.session.RegisterPath(table.Name, table.Path)
}

func (s localSession) RegisterDir(_ context.Context, dir string) error {
	return s.session.RegisterDir(dir)
}

func (s localSession) Close() error { return s.session.Close() }

func (s localSession) Run(ctx context.Context, script string, opts Options) iter.Seq2[*Result, error] {
	return func(yield func(*Result, error) bool) {
		var options []engine.QueryOption
		if opts.StablePlans {
			options = append(options, engine.WithPlanStyle(plan.StableStyle))
		}
		if opts.HotKeys {
			options = append(options, engine.WithHotKeys())
		}
		if opts.OnStep != nil {
			options = append(options, engine.WithSteps(opts.OnStep))
		}
		statements := s.session.Script(ctx, script, options...)
		if from := opts.Stream; from != nil {
			stream := engine.FolderStream(from.Name, from.Dir, engine.Trigger{MaxFiles: from.MaxFiles, Interval: from.Poll})
			statements = s.session.Stream(ctx, stream, script, options...)
		}
		for got, err := range statements {
			if err != nil {
				yield(nil, err)
				return
			}
			result := &Result{Rows: got.Rows(), Parts: got.Parts(), Query: got.Query, Plan: got.Plan(), Replay: got.Replay}
			for _, column := range got.Columns {
				result.Columns = append(result.Columns, Column{Name: column.Name, Type: column.Type})
			}
			if opts.StageOrders > 0 && len(got.Columns) == 0 {
				result.FinalPlans = []string{got.Query.FinalPlan} // A write is not run again.
			} else if opts.StageOrders > 0 {
				result.FinalPlans, result.AllOrders, err = s.session.FinalPlansOf(ctx, got, opts.StageOrders)
			}
			if !yield(result, err) || err != nil {
				return
			}
		}
	}
}
