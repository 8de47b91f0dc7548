package sparkconnect

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"

	sparksql "github.com/apache/spark-connect-go/spark/sql"
	"github.com/apache/spark-connect-go/spark/sql/utils"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/sparkrest"
	"github.com/aqebench/aqebench/internal/sparkrun"
	"github.com/aqebench/aqebench/results"
	"github.com/aqebench/aqebench/results/plantext"
)

type session struct {
	*Engine
	spark    sparksql.SparkSession
	requests requests
	settings map[string]string
	// opened holds the settings that the session began with, which RESET goes back to.
	opened map[string]string
	// unreadable holds why Spark refused each such table of a folder.
	unreadable map[string]error
	// lastExecution is the id of the last query that was found in the UI.
	lastExecution int64
	// cached tells of each temporary view, in lower case, whether the session cached it.
	cached map[string]bool
}

// Close frees the session's views and caches, which the server would otherwise keep for an hour.
func (s *session) Close() error {
	if s.requests.session == "" {
		return nil
	}
	ctx := context.Background()
	// A cache outlives its session, and an equal query of any other would read it.
	for view, cached := range s.cached {
		if cached {
			_, _ = s.spark.Sql(s.requests.watch(ctx), "UNCACHE TABLE IF EXISTS "+backend.QuoteName(view)) // the release reports a server at fault
		}
	}
	err := s.channel.tell(ctx, "ReleaseSession", s.requests.session, map[string]any{})
	// Spark 3.5 has no such call, and a server that is gone holds nothing.
	if code := status.Code(err); err == nil || code == codes.Unimplemented || code == codes.Unavailable {
		return nil
	}
	return s.channel.explain(ctx, err)
}

// do runs calls to the server. If ctx ends first it stops their jobs, which hanging up alone does not.
func (s *session) do(ctx context.Context, calls func(context.Context) error) error {
	s.requests.operations = nil
	err := calls(s.requests.watch(ctx))
	if err == nil {
		return nil
	}
	if ctx.Err() != nil && s.requests.session != "" {
		if err := s.channel.tell(ctx, "Interrupt", s.requests.session, map[string]any{"interrupt_type": "INTERRUPT_TYPE_ALL"}); err != nil {
			return fmt.Errorf("%w, but the job may still be running: %w", ctx.Err(), s.channel.explain(context.WithoutCancel(ctx), err))
		}
	}
	return s.channel.explain(ctx, err)
}

func (s *session) Run(ctx context.Context, script string, opts backend.Options) iter.Seq2[*backend.Result, error] {
	return func(yield func(*backend.Result, error) bool) {
		if opts.Stream != nil {
			yield(nil, fmt.Errorf("a streaming query is %w", backend.ErrUnsupported))
			return
		}
		if opts.StageOrders > 0 || opts.OnStep != nil {
			yield(nil, fmt.Errorf("choosing the order of stages, or following re-plans, is %w", backend.ErrUnsupported))
			return
		}
		for _, statement := range sql.Split(script) {
			var result *backend.Result
			err := s.do(ctx, func(ctx context.Context) (err error) {
				result, err = s.execute(ctx, statement)
				return err
			})
			if err != nil {
				yield(nil, s.whyMissing(placeInScript(err, statement.Start)))
				return
			}
			if result != nil && !yield(result, nil) {
				return
			}
		}
	}
}

// execute runs one statement. It returns no result for one that neither gives rows nor writes them.
func (s *session) execute(ctx context.Context, statement sql.Source) (*backend.Result, error) {
	// Spark knows more SQL than our parser, so what that refuses is still sent.
	parsed, _ := sql.Parse(statement)
	if set, ok := parsed.(*sql.Set); ok && set.HasValue {
		return nil, s.set(ctx, set.Key, set.Value)
	}

	started := time.Now()
	frame, err := s.spark.Sql(ctx, statement.Text)
	if err != nil {
		return nil, err
	}
	table, err := frame.ToArrow(ctx)
	if err != nil {
		return nil, err
	}
	wall := time.Since(started)
	s.noteCaches(parsed)

	result := &backend.Result{Rows: func(func([]*string) bool) {}}
	_, writes := parsed.(*sql.InsertDirectory)
	switch {
	case *table != nil && (*table).NumCols() > 0:
		if result.Columns, result.Rows, err = readTable(ctx, frame, *table); err != nil {
			return nil, err
		}
	case !writes && !strings.EqualFold(strings.Fields(statement.Text)[0], "insert"):
		if reset, ok := parsed.(*sql.Reset); ok {
			return nil, s.restore(ctx, reset.Key)
		}
		return nil, nil
	}
	if result.Query, result.Plan, err = s.describe(ctx, frame, len(result.Columns) == 0); err != nil {
		return nil, err
	}
	result.Query.SQL, result.Query.Wall = strings.TrimSpace(statement.Text), wall
	result.Query.Settings = sparkrun.SQLSettings(backend.Merge(s.startup, s.settings))
	for key, value := range result.Query.Settings {
		result.Query.Settings[key] = s.channel.hideToken(value)
	}
	return result, nil
}

// noteCaches follows the session's own views. The cache of a table in the catalog is meant to last.
func (s *session) noteCaches(statement sql.Statement) {
	switch statement := statement.(type) {
	case *sql.CreateView:
		s.cached[strings.ToLower(statement.Name)] = false
	case *sql.Cache:
		if _, own := s.cached[strings.ToLower(statement.Name)]; own || statement.Query != nil {
			s.cached[strings.ToLower(statement.Name)] = true
		}
	}
}

// describe returns the record of the statement that just ran, and its plan as Spark prints it.
func (s *session) describe(ctx context.Context, frame sparksql.DataFrame, wrote bool) (results.Query, string, error) {
	if s.ui != nil {
		query, plan, err := s.describeFromUI(ctx, frame, wrote)
		if err == nil || ctx.Err() != nil {
			return query, plan, err
		}
		if err = fmt.Errorf("the query ran, but its plan and tasks could not be read: %w", err); s.withoutUI == nil {
			return query, "", err
		}
		s.withoutUI(err)
	}
	return describePlanned(ctx, frame)
}

func (s *session) describeFromUI(ctx context.Context, frame sparksql.DataFrame, wrote bool) (results.Query, string, error) {
	statement := sparkrest.Statement{Session: s.requests.session, Operations: s.requests.operations, After: s.lastExecution}
	for deadline, first := time.Now().Add(s.ui.Patience), true; ; first = false {
		execution, plan, err := s.ui.Execution(ctx, statement)
		if err == nil {
			s.lastExecution = execution.ID
			return execution.Record(), withoutHeading(plan), nil
		}
		if !errors.Is(err, sparkrest.ErrNotYet) || time.Now().After(deadline) {
			return results.Query{}, "", err
		}
		if first && !wrote {
			// Spark answers from rows that it holds already without an execution, so the UI never hears of it.
			query, plan, err := describePlanned(ctx, frame)
			if root := plantext.Parse(plan); err != nil || root == nil || root.Name == "LocalTableScan" || root.Name == "CommandResult" {
				return query, plan, err
			}
		}
		if err := sparkrest.Pause(ctx); err != nil {
			return results.Query{}, "", err
		}
	}
}

// describePlanned gives what Connect itself tells: the plan before it ran.
func describePlanned(ctx context.Context, frame sparksql.DataFrame) (query results.Query, plan string, err error) {
	if plan, err = frame.Explain(ctx, utils.ExplainModeSimple); err != nil {
		return query, "", err
	}
	query.InitialPlan, query.FinalPlan = plantext.Split(plan)
	return query, withoutHeading(plan), nil
}

func withoutHeading(plan string) string {
	return strings.TrimSpace(strings.TrimPrefix(plan, "== Physical Plan =="))
}
