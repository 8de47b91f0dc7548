package exec

import (
	"math"
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/vector"
)

// envOf returns the environment of the operator that a task is opening.
func (b *builder) envOf(t *task) expr.Env {
	env := b.Env
	env.Partition = t.partition
	return env
}

// project returns a pipeline that computes list from the input's columns.
func (b *builder) project(input *pipeline, list []*expr.Expr) *pipeline {
	if expr.SameList(list, input.columns) {
		return input
	}
	projected := input.then(expr.Refs(list), func(t *task, reader vector.Reader) (vector.Reader, error) {
		projector, err := expr.NewProjector(b.envOf(t), list, input.columns)
		if err != nil {
			return nil, err
		}
		return &projectReader{Reader: reader, list: list, projector: projector, most: math.MaxInt}, nil
	})
	projected.rows = input.rows
	return projected
}

// projectReader works on whole batches, or on parts of them once their results have been too large.
type projectReader struct {
	vector.Reader
	list      []*expr.Expr
	projector *expr.Projector
	most      int
	pending   *vector.Batch
}

// shrinkBy is how many times fewer rows are tried after too many.
const shrinkBy = 16

func (r *projectReader) Next() (_ *vector.Batch, err error) {
	if r.pending == nil {
		if r.pending, err = r.Reader.Next(); r.pending == nil || err != nil {
			return nil, err
		}
	}
	for {
		part, rest := r.pending, (*vector.Batch)(nil)
		if part.Rows > r.most {
			part, rest = part.Slice(0, r.most), part.Slice(r.most, part.Rows)
		}
		out, err := r.projector.Eval(part)
		if err == nil || part.Rows == 1 || !expr.IsTooLarge(err) || r.draws() {
			r.pending = rest
			return out, err
		}
		r.most = max(1, part.Rows/shrinkBy)
	}
}

// draws reports whether a second try would give other values.
func (r *projectReader) draws() bool {
	return slices.ContainsFunc(r.list, func(e *expr.Expr) bool { return !expr.Deterministic(e) })
}
