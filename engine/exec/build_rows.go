package exec

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

// The operators in this file keep no rows from one batch to the next.

// stepReader passes each batch through a function, and skips those of which it leaves no rows.
type stepReader struct {
	vector.Reader
	step func(*vector.Batch) (*vector.Batch, error)
}

func (r *stepReader) Next() (*vector.Batch, error) {
	for {
		batch, err := r.Reader.Next()
		if batch == nil || err != nil {
			return nil, err
		}
		if batch, err = r.step(batch); err != nil {
			return nil, err
		}
		if batch.Rows > 0 {
			return batch, nil
		}
	}
}

func (b *builder) buildFilter(n *plan.Node, op *plan.Filter, need expr.ColumnSet) (*pipeline, error) {
	input, err := b.build(n.Child(), needing(n, need, op.Cond))
	if err != nil {
		return nil, err
	}
	return input.filtered(need, func(t *task) (selectRows, error) {
		selector, err := expr.NewSelector(b.envOf(t), op.Cond, input.columns)
		return func(batch *vector.Batch) ([]int32, error) { return selector.Select(batch, nil) }, err
	}), nil
}

// selectRows returns the rows of a batch to keep, in order.
type selectRows func(*vector.Batch) ([]int32, error)

// filtered returns the needed columns of the rows that each reader's own selector keeps.
func (p *pipeline) filtered(need expr.ColumnSet, newSelector func(*task) (selectRows, error)) *pipeline {
	positions := positionsIn(p.columns, need)
	return p.then(need.Keep(p.columns), func(t *task, reader vector.Reader) (vector.Reader, error) {
		selector, err := newSelector(t)
		buffers, out := make([]vector.Buffer, len(positions)), &vector.Batch{Columns: make([]*vector.Vector, len(positions))}
		return &stepReader{reader, func(batch *vector.Batch) (*vector.Batch, error) {
			rows, err := selector(batch)
			for i, position := range positions {
				if out.Columns[i] = batch.Columns[position]; len(rows) < batch.Rows {
					out.Columns[i] = buffers[i].Take(out.Columns[i], rows)
				}
			}
			out.Rows = len(rows)
			return out, err
		}}, err
	})
}

// limited keeps each partition's first n rows, or all if n is plan.NoLimit, less the first offset.
func (p *pipeline) limited(n, offset int64) *pipeline {
	return p.then(p.columns, func(_ *task, reader vector.Reader) (vector.Reader, error) {
		return &limitReader{Reader: reader, n: n, offset: offset}, nil
	})
}

type limitReader struct {
	vector.Reader
	n, offset, seen int64
}

func (r *limitReader) Next() (*vector.Batch, error) {
	for r.n == plan.NoLimit || r.seen < r.n {
		batch, err := r.Reader.Next()
		if batch == nil || err != nil {
			return nil, err
		}
		part := limitBatch(batch, r.seen, r.n, r.offset)
		if r.seen += int64(batch.Rows); part.Rows > 0 {
			return part, nil
		}
	}
	return nil, nil
}

// limitBatch returns what a limit leaves of a batch that comes after seen rows.
func limitBatch(batch *vector.Batch, seen, n, offset int64) *vector.Batch {
	to := int64(batch.Rows)
	if n != plan.NoLimit {
		to = max(0, min(to, n-seen))
	}
	return batch.Slice(int(min(to, max(0, offset-seen))), int(to))
}

func (b *builder) buildLimit(n *plan.Node, limit, offset int64, need expr.ColumnSet) (*pipeline, error) {
	input, err := b.build(n.Child(), need)
	if err != nil {
		return nil, err
	}
	return input.limited(limit, offset), nil
}

// part is one partition of a pipeline.
type part struct {
	*pipeline
	partition int
}

func (p *pipeline) parts() []part {
	parts := make([]part, p.partitions)
	for i := range parts {
		parts[i] = part{p, i}
	}
	return parts
}

// chained returns a pipeline each of whose partitions is several parts, one after another.
func chained(columns []*expr.Expr, partitions [][]part) *pipeline {
	return &pipeline{partitions: len(partitions), columns: columns, open: func(t *task, partition int) (vector.Reader, error) {
		return &chainReader{task: t, parts: partitions[partition]}, nil
	}}
}

type chainReader struct {
	task    *task
	parts   []part
	current vector.Reader
}

func (r *chainReader) Next() (*vector.Batch, error) {
	for r.current != nil || len(r.parts) > 0 {
		if r.current == nil {
			opened, err := r.parts[0].open(r.task, r.parts[0].partition)
			if err != nil {
				return nil, err
			}
			r.current, r.parts = opened, r.parts[1:]
		}
		if batch, err := r.current.Next(); batch != nil || err != nil {
			return batch, err
		}
		r.Close()
	}
	return nil, nil
}

func (r *chainReader) Close() {
	if r.current != nil {
		r.current.Close()
		r.current = nil
	}
}

func (b *builder) buildUnion(n *plan.Node, op *plan.Union, need expr.ColumnSet) (*pipeline, error) {
	var partitions [][]part
	for _, child := range n.Children {
		var columns []*expr.Expr
		for _, position := range positionsIn(n.Output, need) {
			columns = append(columns, child.Output[position])
		}
		input, err := b.buildExactly(child, columns)
		if err != nil {
			return nil, err
		}
		for i, p := range input.parts() {
			if op.Zip && i < len(partitions) {
				partitions[i] = append(partitions[i], p)
			} else {
				partitions = append(partitions, []part{p})
			}
		}
	}
	return chained(need.Keep(n.Output), partitions), nil
}

func (b *builder) buildCoalesce(n *plan.Node, op *plan.Coalesce, need expr.ColumnSet) (*pipeline, error) {
	input, err := b.build(n.Child(), need)
	if err != nil {
		return nil, err
	}
	parts, partitions := input.parts(), make([][]part, min(op.Count, input.partitions))
	if op.Count == 1 { // the plan above relies on a single partition, even an empty one
		partitions = make([][]part, 1)
	}
	for i := range partitions {
		partitions[i] = parts[i*len(parts)/len(partitions) : (i+1)*len(parts)/len(partitions)]
	}
	return chained(input.columns, partitions), nil
}
