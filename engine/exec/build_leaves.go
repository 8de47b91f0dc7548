package exec

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/engine/vector"
)

// leaf returns a pipeline whose readers stop when their task is cancelled, and count their rows as read.
func leaf(partitions int, columns []*expr.Expr, open func(t *task, partition int) (vector.Reader, error)) *pipeline {
	p := &pipeline{partitions: partitions, columns: columns, open: open}
	return p.then(columns, func(t *task, input vector.Reader) (vector.Reader, error) {
		return &stepReader{input, func(batch *vector.Batch) (*vector.Batch, error) {
			t.figures.RowsRead += int64(batch.Rows)
			return batch, t.ctx.Err()
		}}, nil
	})
}

// positionsIn returns where the needed columns stand.
func positionsIn(columns []*expr.Expr, need expr.ColumnSet) []int {
	var positions []int
	for i, column := range columns {
		if need.Has(column.ID) {
			positions = append(positions, i)
		}
	}
	return positions
}

// scanBelow returns the scan of files or Arrow batches that n is, or that n only filters, and the filters from the lowest up.
func scanBelow(n *plan.Node) (*plan.Scan, []*plan.Node) {
	switch op := n.Op.(type) {
	case *plan.Scan:
		if _, cached := op.Table.(*plan.Cache); !cached {
			return op, nil
		}
	case *plan.Filter:
		if scan, filters := scanBelow(n.Child()); scan != nil && expr.Deterministic(op.Cond) {
			return scan, append(filters, n)
		}
	case *plan.RuntimeFilter:
		if scan, filters := scanBelow(n.Child()); scan != nil {
			return scan, append(filters, n)
		}
	}
	return nil, nil
}

// buildScan hands the filters to the scan, which then decodes other columns only for the rows that pass.
func (b *builder) buildScan(scan *plan.Scan, filters []*plan.Node, need expr.ColumnSet) (*pipeline, error) {
	b.warn(source.Warnings(scan.Table, scan.Fields))
	request := source.Request{Scan: scan, Output: positionsIn(scan.Columns, need), Settings: b.Settings, Env: b.Env}
	for _, filter := range filters {
		switch op := filter.Op.(type) {
		case *plan.Filter:
			for _, cond := range expr.Conjuncts(op.Cond) {
				request.Predicates = append(request.Predicates, source.Predicate{Cond: cond})
			}
		case *plan.RuntimeFilter:
			predicate, err := b.runtimePredicate(op, scan.Columns)
			if err != nil {
				return nil, err
			}
			request.Predicates = append(request.Predicates, predicate)
		}
	}
	if threshold, pushed := b.thresholds[scan]; pushed {
		request.Predicates, b.thresholds = append(request.Predicates, threshold), nil
	}
	tasks, err := source.Plan(request)
	if err != nil {
		return nil, err
	}
	return leaf(tasks.Len(), need.Keep(scan.Columns), func(t *task, partition int) (vector.Reader, error) {
		return tasks.Open(t.ctx, partition)
	}), nil
}

func (b *builder) buildCacheScan(op *plan.Scan, need expr.ColumnSet) *pipeline {
	fields := positionsIn(op.Columns, need)
	for i, position := range fields {
		fields[i] = op.Fields[position]
	}
	return b.heldRows(op.Table.(*plan.Cache).Filled().Partitions, fields, need.Keep(op.Columns))
}

func (b *builder) buildRange(op *plan.Range) *pipeline {
	partitions := op.Slices
	if op.Len() == 0 {
		partitions = 0
	}
	return leaf(partitions, []*expr.Expr{op.Column}, func(_ *task, slice int) (vector.Reader, error) {
		return source.Range(op, slice, b.batchRows), nil
	})
}

func (b *builder) buildValues(op *plan.Values, need expr.ColumnSet) *pipeline {
	rows := op.Rows.Rows
	partitions := make([][]*vector.Batch, min(rows, b.Settings.LeafTasks()))
	for i := range partitions {
		partitions[i] = []*vector.Batch{op.Rows.Slice(i*rows/len(partitions), (i+1)*rows/len(partitions))}
	}
	return b.heldRows(partitions, positionsIn(op.Columns, need), need.Keep(op.Columns))
}

// heldRows returns a pipeline that gives the columns at some positions of batches in memory.
func (b *builder) heldRows(partitions [][]*vector.Batch, positions []int, columns []*expr.Expr) *pipeline {
	return leaf(len(partitions), columns, func(_ *task, partition int) (vector.Reader, error) {
		return &heldReader{batches: partitions[partition], positions: positions, batchRows: b.batchRows}, nil
	})
}

type heldReader struct {
	batches         []*vector.Batch
	positions       []int
	next, batchRows int
	picked          vector.Batch
}

func (r *heldReader) Next() (*vector.Batch, error) {
	for len(r.batches) > 0 && r.next == r.batches[0].Rows {
		r.batches, r.next = r.batches[1:], 0
	}
	if len(r.batches) == 0 {
		return nil, nil
	}
	r.picked.Columns = r.picked.Columns[:0]
	for _, position := range r.positions {
		r.picked.Columns = append(r.picked.Columns, r.batches[0].Columns[position])
	}
	from := r.next
	r.next = min(from+r.batchRows, r.batches[0].Rows)
	return r.picked.Slice(from, r.next), nil
}

func (*heldReader) Close() {}
