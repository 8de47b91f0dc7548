package engine

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

// SQL runs one statement. For one that gives no rows, such as SET or CREATE, the Result has no Columns.
// Cancelling ctx stops the statement.
func (s *Session) SQL(ctx context.Context, statement string, options ...QueryOption) (*Result, error) {
	return s.statement(ctx, sql.Source{Text: statement}, options)
}

// Script runs statements separated by semicolons, one as each result is asked for, until one fails.
// It yields the results of queries, EXPLAIN and INSERT, and nothing for the rest.
func (s *Session) Script(ctx context.Context, script string, options ...QueryOption) iter.Seq2[*Result, error] {
	return func(yield func(*Result, error) bool) {
		for _, src := range sql.Split(script) {
			result, err := s.statement(ctx, src, options)
			if err == nil && len(result.Columns) == 0 && result.run == nil {
				continue
			}
			if !yield(result, err) || err != nil {
				return
			}
		}
	}
}

func (s *Session) statement(ctx context.Context, src sql.Source, options []QueryOption) (result *Result, err error) {
	defer types.CatchPanic(&err)
	r, err := s.newRequest(src, options)
	if err != nil {
		return nil, err
	}
	result, err = r.execute(ctx)
	// A large CSV table's types come from samples. If a row belies them, they are taken from all rows and the statement starts again.
	for tries := len(r.catalog.tables); tries > 0 && source.IsStaleSample(err); tries-- {
		tables := r.catalog.tables
		if r, err = s.newRequest(src, options); err == nil {
			err = r.catalog.pinRefreshed(tables)
		}
		if err != nil {
			return nil, err
		}
		result, err = r.execute(ctx)
	}
	if err != nil {
		if placed, bare := err.(*types.Error); bare && !r.ran { //nolint:errorlint // A wrapped error has a place of its own.
			err = placed.At(r.statement.Position().Line, r.statement.Position().Column)
		}
		return nil, err
	}
	r.stamp(result)
	return result, nil
}

func (r *request) execute(ctx context.Context) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	switch statement := r.statement.(type) {
	case *sql.Query:
		return r.query(ctx, statement)
	case *sql.Explain:
		return r.explain(statement)
	case *sql.InsertDirectory:
		return r.insert(ctx, statement)
	case *sql.Set:
		if !statement.HasValue {
			return showSettings(r.catalog.settings, statement.Key), nil
		}
		return &Result{}, r.session.Set(statement.Key, statement.Value)
	case *sql.Reset:
		return &Result{}, r.session.reset(statement.Key)
	case *sql.CreateView:
		return &Result{}, r.createView(statement)
	case *sql.DropView:
		return &Result{}, r.session.dropView(statement)
	case *sql.Cache:
		return &Result{}, r.cache(ctx, statement)
	case *sql.Uncache:
		return &Result{}, r.session.uncache(statement)
	}
	return nil, r.statement.Position().Unsupported("This statement")
}

func (s *Session) reset(key string) error {
	return s.update(func(st *state) error {
		if st.settings = st.settings.Without(key, s.opened); key == "" {
			st.settings = s.opened
		}
		return nil
	})
}

func showSettings(settings *conf.Settings, key string) *Result {
	keys := []string{key}
	if key == "" {
		keys = slices.Sorted(maps.Keys(settings.Changed()))
	}
	var rows [][]string
	for _, key := range keys {
		value, set := settings.Text(key)
		if !set {
			value = "<undefined>"
		}
		rows = append(rows, []string{key, value})
	}
	return textResult([]string{"key", "value"}, rows)
}
