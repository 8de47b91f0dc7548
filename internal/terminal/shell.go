package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results"
)

// The formats of a Shell's results.
const (
	FormatTable = "table"
	FormatCSV   = "csv"
	FormatJSON  = "json"
)

// DefaultStageOrders bounds the search for other final plans. Each order costs a run of the query.
const DefaultStageOrders = 64

// Shell runs scripts and prints their results.
type Shell struct {
	Out, Err io.Writer
	Format   string
	// MaxRows limits FormatTable only.
	MaxRows int
	// These choose what is printed beside the rows. StageOrders is as in backend.Options.
	Why, Plan, SideBySide, Steps bool
	StageOrders                  int
	// Stream is as in backend.Options.
	Stream *backend.Stream

	// batches counts the micro-batches printed.
	batches int
}

// Run runs a script in a new session.
func (s *Shell) Run(ctx context.Context, engine backend.Engine, setup backend.Setup, script string) (err error) {
	session, err := setup.Open(ctx, engine)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	opts := backend.Options{HotKeys: s.Why, StageOrders: s.StageOrders, Stream: s.Stream}
	var steps []results.Step
	if s.Steps {
		var mu sync.Mutex // Subqueries re-plan at the same time.
		opts.OnStep = func(step results.Step) {
			mu.Lock()
			defer mu.Unlock()
			if steps = append(steps, step); s.Format != FormatJSON {
				fmt.Fprintln(s.notes(), Step(step))
			}
		}
	}
	for result, err := range session.Run(ctx, script, opts) {
		if err != nil {
			return err
		}
		result.Query.Steps, steps = steps, nil
		if s.Stream != nil && s.Format == FormatTable {
			fmt.Fprintf(s.Out, "== Batch %d ==\n", s.batches)
		}
		if err := s.print(ctx, *result); err != nil {
			return err
		}
		if s.Stream != nil {
			s.batches++
		}
	}
	if s.Stream != nil && s.batches == 0 {
		fmt.Fprintf(s.Err, "warning: %s has no files, so the query did not run\n", s.Stream.Dir)
	}
	return nil
}

// notes is where text other than rows goes, so that CSV and JSON stay readable by programs.
func (s *Shell) notes() io.Writer {
	if s.Format == FormatTable {
		return s.Out
	}
	return s.Err
}

func (s *Shell) print(ctx context.Context, r backend.Result) (err error) {
	r.Parts = slices.Clone(partsOf(&r))
	for i, part := range r.Parts {
		r.Parts[i] = func(yield func([]*string) bool) {
			if ctx.Err() == nil {
				part(yield)
			}
		}
	}
	switch {
	case len(r.Columns) == 0:
	case s.Format == FormatJSON:
		return errors.Join(WriteJSON(s.Out, &r), ctx.Err())
	case s.Format == FormatCSV:
		err = WriteCSV(s.Out, &r, s.batches == 0)
	default:
		_, err = io.WriteString(s.Out, Rows(&r, s.MaxRows))
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	_, err = io.WriteString(s.notes(), s.explain(&r))
	return err
}

func (s *Shell) explain(r *backend.Result) string {
	screen := ScreenOf(s.notes())
	parts := []string{""}
	if s.Plan {
		parts = append(parts, Section("Physical Plan", r.Plan))
	}
	if s.SideBySide {
		parts = append(parts, screen.SideBySide("== Initial Plan ==", r.Query.InitialPlan, "== Final Plan ==", r.Query.FinalPlan))
	}
	if s.StageOrders > 0 {
		parts = append(parts, FinalPlans(r.FinalPlans, r.AllOrders, s.StageOrders))
	}
	if s.Why {
		parts = append(parts, Section("Why", screen.Why(&r.Query)))
	}
	return strings.Join(parts, "\n")
}
