package exec

import (
	"context"
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

// The operators in this file give several rows for one.

func (b *builder) buildExpand(n *plan.Node, op *plan.Expand, need expr.ColumnSet) (*pipeline, error) {
	lists := make([][]*expr.Expr, len(op.Projections))
	for i, projection := range op.Projections {
		for _, position := range positionsIn(op.Columns, need) {
			lists[i] = append(lists[i], projection[position])
		}
	}
	used := expr.Used(slices.Concat(lists...)...)
	input, err := b.buildExactly(n.Child(), used.Keep(n.Child().Output))
	if err != nil {
		return nil, err
	}
	return input.then(need.Keep(op.Columns), func(t *task, reader vector.Reader) (vector.Reader, error) {
		r := &expandReader{Reader: reader, batchRows: b.batchRows, block: memory.NewRows(t.account("Expand"), expr.Types(input.columns))}
		for _, list := range lists {
			projector, err := expr.NewProjector(b.envOf(t), list, input.columns)
			if err != nil {
				return nil, err
			}
			r.projectors = append(r.projectors, projector)
		}
		return r, nil
	}), nil
}

// expandRows is how many rows go through one projection before the next has its turn.
// It is not the batch size, which must not show in the order of rows.
const expandRows = 4096

type expandReader struct {
	vector.Reader
	projectors []*expr.Projector
	batchRows  int
	pending    *vector.Batch
	ended      bool
	block      *memory.Rows
	// The block's rows from next on have yet to go through this projector.
	projector, next int
}

func (r *expandReader) Next() (*vector.Batch, error) {
	if r.next == r.block.Rows {
		r.projector, r.next = r.projector+1, 0
	}
	if r.projector == len(r.projectors) || r.block.Rows == 0 {
		if err := r.fill(); r.block.Rows == 0 || err != nil {
			return nil, err
		}
	}
	from := r.next
	r.next = min(from+r.batchRows, r.block.Rows)
	return r.projectors[r.projector].Eval(r.block.Slice(from, r.next))
}

func (r *expandReader) Close() {
	r.Reader.Close()
	r.block.Release()
}

func (r *expandReader) fill() (err error) {
	r.block.Clear()
	r.projector, r.next = 0, 0
	for r.block.Rows < expandRows && !r.ended {
		if r.pending == nil || r.pending.Rows == 0 {
			r.pending, err = r.Reader.Next()
			if r.ended = r.pending == nil; r.ended || err != nil {
				return err
			}
		}
		count := min(r.pending.Rows, expandRows-r.block.Rows)
		if err := r.block.Append(r.pending.Slice(0, count)); err != nil {
			return err
		}
		r.pending = r.pending.Slice(count, r.pending.Rows)
	}
	return nil
}

func (b *builder) buildExplode(n *plan.Node, op *plan.Explode, need expr.ColumnSet) (*pipeline, error) {
	kept := need.Keep(op.Keep)
	input, err := b.buildExactly(n.Child(), append(slices.Clone(kept), op.Array))
	if err != nil {
		return nil, err
	}
	columns := append(kept, n.Output[len(op.Keep):]...)
	return input.then(columns, func(t *task, reader vector.Reader) (vector.Reader, error) {
		r := &explodeReader{Reader: reader, ctx: t.ctx, op: op, batchRows: b.batchRows, batch: &vector.Batch{}, buffers: make([]vector.Buffer, len(columns))}
		for i := range r.buffers {
			r.out.Columns = append(r.out.Columns, &r.buffers[i].Vector)
		}
		return r, nil
	}), nil
}

// explodeReader reads batches whose last column is the array.
type explodeReader struct {
	vector.Reader
	ctx       context.Context
	op        *plan.Explode
	batchRows int
	// The next element is at this position in this row of batch.
	batch         *vector.Batch
	row, position int
	// Each output row has an input row, and an element or else -1.
	rows, elements, scratch []int32
	buffers                 []vector.Buffer
	out                     vector.Batch
}

func (r *explodeReader) Next() (*vector.Batch, error) {
	for r.rows, r.elements = r.rows[:0], r.elements[:0]; len(r.rows) == 0; r.list() {
		if r.row == r.batch.Rows {
			batch, err := r.Reader.Next()
			if batch == nil || err != nil {
				return nil, err
			}
			r.batch, r.row = batch, 0
		}
	}
	kept := len(r.batch.Columns) - 1
	arrays := r.batch.Columns[kept]
	for i, column := range r.batch.Columns[:kept] {
		r.buffers[i].Take(column, r.rows)
	}
	if r.op.Position != nil {
		positions := &r.buffers[kept]
		positions.Reset(r.op.Position.Type, len(r.rows))
		for i, element := range r.elements {
			if positions.Slots[i] = int64(element) - int64(arrays.Spans()[r.rows[i]].Start); element < 0 {
				positions.AddNulls()[i] = true
			}
		}
	}
	r.scratch = r.buffers[len(r.buffers)-1].TakeOrNull(arrays.Elems, r.elements, r.scratch)
	r.out.Rows = len(r.rows)
	return &r.out, r.ctx.Err()
}

// list finds the next output rows in the current batch.
func (r *explodeReader) list() {
	arrays := r.batch.Columns[len(r.batch.Columns)-1]
	for r.row < r.batch.Rows && len(r.rows) < r.batchRows {
		span := arrays.Spans()[r.row]
		if arrays.IsNull(r.row) {
			span.Len = 0
		}
		if span.Len == 0 && r.op.Outer {
			r.rows, r.elements = append(r.rows, int32(r.row)), append(r.elements, -1)
		}
		for ; r.position < int(span.Len) && len(r.rows) < r.batchRows; r.position++ {
			r.rows, r.elements = append(r.rows, int32(r.row)), append(r.elements, int32(span.Start)+int32(r.position))
		}
		if r.position == int(span.Len) {
			r.row, r.position = r.row+1, 0
		}
	}
}
