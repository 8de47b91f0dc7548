package exec

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/shuffle"
	"github.com/aqebench/aqebench/engine/vector"
)

// collect runs a node and keeps its rows.
func (b *builder) collect(n *plan.Node) (*plan.StageResult, error) {
	input, err := b.buildExactly(n, n.Output)
	if err != nil {
		return nil, err
	}
	partitions, err := b.collectPartitions(input, 0, input.partitions)
	return resultOf(partitions), err
}

func resultOf(partitions [][]*vector.Batch) *plan.StageResult {
	result := &plan.StageResult{Partitions: partitions}
	for _, batch := range slices.Concat(partitions...) {
		result.Rows += int64(batch.Rows)
		result.DataSize += shuffle.DataSize(batch)
	}
	return result
}

// collectPartitions copies partitions [first, end) to the heap.
func (b *builder) collectPartitions(input *pipeline, first, end int) ([][]*vector.Batch, error) {
	partitions, account := make([][]*vector.Batch, end-first), b.stageAccount("The query's result")
	return partitions, b.runTasks(len(partitions), func(t *task) error {
		var last *vector.Batch
		return t.drain(input, first+t.index, func(batch *vector.Batch) error {
			if last == nil || last.Rows+batch.Rows > b.batchRows {
				last = vector.NewBatch(expr.Types(input.columns))
				partitions[t.index] = append(partitions[t.index], last)
			}
			before := memory.SizeOf(last.Columns...)
			if err := last.Append(batch); err != nil {
				return err
			}
			t.figures.RowsWritten += int64(batch.Rows)
			account.Add(memory.SizeOf(last.Columns...) - before)
			return account.Admit(0)
		})
	})
}

const (
	// limitScaleUp is how many times more partitions each round of a CollectLimit has read by its end.
	limitScaleUp = 4
	// longOffset is the number of rows to skip from which they are kept where they can spill.
	longOffset = 1 << 16
)

// collectLimit reads one partition, then ever more at a time, until it has enough rows.
func (b *builder) collectLimit(n *plan.Node, op *plan.CollectLimit) (*plan.StageResult, error) {
	input, err := b.buildExactly(n.Child(), n.Output)
	if err != nil {
		return nil, err
	}
	if op.Offset > longOffset {
		whole, err := b.concatenated("CollectLimit", input.limited(op.N, 0))
		if err != nil {
			return nil, err
		}
		partitions, err := b.collectPartitions(whole.limited(op.N, op.Offset), 0, 1)
		return resultOf(partitions), err
	}
	var kept []*vector.Batch
	var seen int64
	for first, end := 0, 1; first < input.partitions && (op.N == plan.NoLimit || seen < op.N); first, end = end, end*limitScaleUp {
		wanted := op.N - seen
		if op.N == plan.NoLimit {
			wanted, end = plan.NoLimit, input.partitions
		}
		partitions, err := b.collectPartitions(input.limited(wanted, 0), first, min(end, input.partitions))
		if err != nil {
			return nil, err
		}
		for _, batch := range slices.Concat(partitions...) {
			if part := limitBatch(batch, seen, op.N, op.Offset); part.Rows > 0 {
				kept = append(kept, part)
			}
			seen += int64(batch.Rows)
		}
	}
	return resultOf([][]*vector.Batch{kept}), nil
}
