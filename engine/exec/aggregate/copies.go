package aggregate

import (
	"context"
	"errors"
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

// errHungry is how a copy's input says that it has nothing until the next batch has been read.
var errHungry = errors.New("the batch has been used")

// expandedCopy is the phase for one projection of an Expand. It is its own phase's input.
type expandedCopy struct {
	phase         vector.Reader
	before, after *expr.Projector
	pending       *vector.Batch
	ended         bool
}

func (c *expandedCopy) Next() (*vector.Batch, error) {
	b := c.pending
	if c.pending = nil; b != nil {
		return c.before.Eval(b)
	}
	if c.ended {
		return nil, nil
	}
	return nil, errHungry
}

func (*expandedCopy) Close() {}

type expandedPhase struct {
	input  vector.Reader
	copies []*expandedCopy
	// turn is the copy that works on the current batch.
	turn int
}

// NewExpanded is New for a phase that is not Grouped and reads an Expand of input.
// Each copy gets a table of its own, without the keys that are constant in it, and decides for itself whether to skip.
func NewExpanded(ctx context.Context, op *plan.PhysicalAggregate, expand *plan.Expand, input vector.Reader, columns []*expr.Expr, o Options) (vector.Reader, error) {
	r := &expandedPhase{input: input}
	o.siblings = len(expand.Projections)
	for nth := range expand.Projections {
		own, list := *op, Columns(op)
		own.Keys = nil
		for i, key := range op.Keys {
			// One key stays, since a phase without any gives a row for an empty input.
			if value := expand.InCopy(nth, key); expr.Foldable(value) && (len(own.Keys) > 0 || i < len(op.Keys)-1) {
				list[i] = value
			} else {
				own.Keys = append(own.Keys, key)
			}
		}
		read, c := Used(&own).Keep(expand.Columns), &expandedCopy{}
		var errs [3]error
		c.before, errs[0] = expr.NewProjector(o.Env, expr.Map(read, func(column *expr.Expr) *expr.Expr { return expand.InCopy(nth, column) }), columns)
		c.phase, errs[1] = New(ctx, &own, c, read, o)
		c.after, errs[2] = expr.NewProjector(o.Env, list, Columns(&own))
		if err := errors.Join(errs[:]...); err != nil {
			return nil, err
		}
		r.copies = append(r.copies, c)
	}
	return r, nil
}

func (r *expandedPhase) Next() (*vector.Batch, error) {
	for len(r.copies) > 0 {
		if r.turn == len(r.copies) {
			b, err := r.input.Next()
			if err != nil {
				return nil, err
			}
			for _, c := range r.copies {
				c.pending, c.ended = b, b == nil
			}
			r.turn = 0
		}
		c := r.copies[r.turn]
		switch b, err := c.phase.Next(); {
		case errors.Is(err, errHungry):
			r.turn++
		case err != nil:
			return nil, err
		case b != nil:
			return c.after.Eval(b)
		default:
			c.phase.Close()
			r.copies = slices.Delete(r.copies, r.turn, r.turn+1)
		}
	}
	return nil, nil
}

func (r *expandedPhase) Close() {
	r.input.Close()
	for _, c := range r.copies {
		c.phase.Close()
	}
}
