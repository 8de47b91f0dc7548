package golden

import (
	"context"
	"fmt"
	"slices"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results"
	"github.com/aqebench/aqebench/results/plantext"
)

// reference runs a case on the local engine in every stage order. Spark's stages race, so it may reach any of the final plans.
func (c *runCase) reference(ctx context.Context, in *Interpreter, settings map[string]string) (outcome, []string, error) {
	ours, err := c.execute(ctx, in, in.config.Local, settings, backend.Options{StageOrders: terminal.DefaultStageOrders}, ".reference")
	if err != nil {
		return ours, nil, err
	}
	shapes := []string{plantext.Shape(ours.Query.FinalPlan)}
	for _, plan := range ours.FinalPlans {
		if shape := plantext.Shape(plan); !slices.Contains(shapes, shape) {
			shapes = append(shapes, shape)
		}
	}
	return ours, shapes, nil
}

// compareWithOther checks that the other engine gives the same rows, and plans of the same shape.
func (c *runCase) compareWithOther(ctx context.Context, in *Interpreter, settings map[string]string) error {
	name := in.config.Other.Name()
	if isExplain(c.sql) {
		return fmt.Errorf("the text of EXPLAIN is %w", backend.ErrUnsupported)
	}
	theirs, err := c.execute(ctx, in, in.config.Other, settings, backend.Options{}, ".other")
	if err != nil {
		return fmt.Errorf("on %s: %w", name, err)
	}
	ours, finals, err := c.reference(ctx, in, settings)
	if err != nil {
		return err
	}
	if err := sameRows(results.LocalEngine, ours.answer, name, theirs.answer); err != nil {
		return err
	}
	if want, got := plantext.Shape(ours.Query.InitialPlan), plantext.Shape(theirs.Query.InitialPlan); want != got {
		return fmt.Errorf("the initial plan has another shape on %s:\n%s", name, diff(results.LocalEngine, want, name, got))
	}
	final := plantext.Shape(theirs.Query.FinalPlan)
	switch slices.Index(finals, final) {
	case -1:
		return fmt.Errorf("the final plan has another shape on %s:\n%s", name, diff(results.LocalEngine, finals[0], name, final))
	case 0:
		if err := c.expect.visibleInPlans().check(theirs.Query.Decisions); err != nil {
			return fmt.Errorf("on %s: %w", name, err)
		}
	}
	return nil // In another stage order, other rules may fire.
}

// visibleInPlans keeps the rules that leave a mark of their own in a final plan. The others show only in its shape.
func (e expectations) visibleInPlans() expectations {
	hidden := func(rule string) bool {
		return slices.Contains([]string{results.DemoteBroadcast, results.PropagateEmptyRelation, results.EliminateLimits, results.OptimizeOneRowPlan}, rule)
	}
	return expectations{slices.DeleteFunc(slices.Clone(e.fire), hidden), slices.DeleteFunc(slices.Clone(e.notFire), hidden)}
}
