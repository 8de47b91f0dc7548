package exec

import (
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/exec/sorting"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/shuffle"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
	"github.com/aqebench/aqebench/results"
)

const exchange = "Exchange"

func (b *builder) runShuffle(n *plan.Node, op *plan.Shuffle) (*plan.StageResult, error) {
	input, keys, err := b.buildKeyed(n.Child(), n.Output, op.Partitioning.Keys)
	if err != nil {
		return nil, err
	}
	reducers, partitioner := max(op.Partitioning.Count, 1), func(int) shuffle.Partitioner { return shuffle.Single }
	switch kind := op.Partitioning.Kind; {
	case reducers == 1:
	case kind == plan.Hash:
		partitioner = func(int) shuffle.Partitioner { return shuffle.ByHash(keyColumns(keys), reducers) }
	case kind == plan.RoundRobin:
		partitioner = func(m int) shuffle.Partitioner { return shuffle.RoundRobin(m, reducers) }
		if conf.SparkSizes.Get(b.Settings) && conf.SortBeforeRepartition.Get(b.Settings) {
			input = b.sortedByRowHash(input)
		}
	case kind == plan.ByOrder:
		var bounds *vector.Batch
		if input, bounds, err = b.findBounds(input, keys, reducers); err != nil {
			return nil, err
		}
		reducers, partitioner = bounds.Rows+1, func(int) shuffle.Partitioner { return keys.Locator(bounds) }
	}
	output := shuffle.New(b.queryAccount(exchange), b.Settings, expr.Types(n.Output), input.partitions, reducers)
	if err := b.write(output, input, partitioner); err != nil {
		output.Release()
		return nil, err
	}
	rows, dataSize := output.Finish()
	return &plan.StageResult{Rows: rows, DataSize: dataSize, Blocks: output, Data: output}, nil
}

func keyColumns(keys sorting.Keys) []int {
	columns := make([]int, len(keys))
	for i, key := range keys {
		columns[i] = key.Column
	}
	return columns
}

// write runs the map tasks.
func (b *builder) write(output *shuffle.Shuffle, input *pipeline, partitioner func(m int) shuffle.Partitioner) error {
	return b.runTasks(input.partitions, func(t *task) error {
		writer := output.NewWriter(t.index, partitioner(t.index), t.account(exchange))
		if err := t.drain(input, t.index, writer.Write); err != nil {
			return err
		}
		totals, err := writer.Close()
		t.figures.RowsWritten, t.figures.BytesWritten, t.figures.BytesSpilled = totals.Rows, totals.Bytes, totals.Spilled
		return err
	})
}

// hold runs a pipeline and keeps its partitions, until the stage ends, as the maps of a shuffle with one reducer.
func (b *builder) hold(operator string, input *pipeline) (*shuffle.Shuffle, error) {
	unmeasured, err := b.Settings.With(conf.SparkSizes.Key, "false")
	if err != nil {
		return nil, err
	}
	held, first := shuffle.New(b.stageAccount(operator), unmeasured, expr.Types(input.columns), input.partitions, 1), len(b.tasks)
	if err := b.write(held, input, func(int) shuffle.Partitioner { return shuffle.Single }); err != nil {
		return nil, err
	}
	for i := first; i < len(b.tasks); i++ { // none of it is the stage's output
		b.tasks[i].RowsWritten, b.tasks[i].BytesWritten = 0, 0
	}
	held.Finish()
	return held, nil
}

// concatenated runs a pipeline's partitions side by side, and returns them as a single one.
func (b *builder) concatenated(operator string, input *pipeline) (*pipeline, error) {
	if input.partitions == 1 {
		return input, nil
	}
	held, err := b.hold(operator, input)
	if err != nil {
		return nil, err
	}
	return b.readBlocks(held, blockRanges{{0, 1, 0, held.Maps()}}, allPositions(input.columns), input.columns), nil
}

// sortedByRowHash gives the order in which Spark deals out rows round-robin.
func (b *builder) sortedByRowHash(input *pipeline) *pipeline {
	width, hashType := len(input.columns), types.Of(types.Int)
	hashed := input.then(append(input.columns[:width:width], expr.NewColumn(0, "hash", hashType, false)), func(_ *task, reader vector.Reader) (vector.Reader, error) {
		var hashes vector.Buffer
		var out vector.Batch
		return &stepReader{reader, func(batch *vector.Batch) (*vector.Batch, error) {
			shuffle.RowHashes(batch, hashes.Reset(hashType, batch.Rows).Slots)
			out.Rows, out.Columns = batch.Rows, append(append(out.Columns[:0], batch.Columns...), &hashes.Vector)
			return &out, nil
		}}, nil
	})
	return b.sorted(hashed, sorting.Keys{{Column: width}}, width, sorting.Limit{})
}

// blockRanges says what each task reads of a shuffle.
type blockRanges []results.BlockRange

// buildShuffleRead reads a shuffle stage as op says, or a reducer to a task if op is nil.
func (b *builder) buildShuffleRead(stage *plan.Stage, op *plan.ShuffleRead, need expr.ColumnSet) *pipeline {
	input := stage.Result.Data.(*shuffle.Shuffle)
	var ranges blockRanges
	if op == nil {
		for reducer := range input.BytesByReducer() {
			ranges = append(ranges, results.BlockRange{reducer, reducer + 1, 0, input.Maps()})
		}
	} else {
		for _, read := range op.Tasks {
			ranges = append(ranges, read.Blocks)
		}
	}
	p := b.readBlocks(input, ranges, positionsIn(stage.Columns, need), need.Keep(stage.Columns))
	open := p.open
	p.open = func(t *task, partition int) (vector.Reader, error) {
		rows, bytes := input.Size(ranges[partition])
		t.figures.RowsRead, t.figures.BytesRead = t.figures.RowsRead+rows, t.figures.BytesRead+bytes
		return open(t, partition)
	}
	return p
}

func (b *builder) readBlocks(input *shuffle.Shuffle, ranges blockRanges, positions []int, columns []*expr.Expr) *pipeline {
	return &pipeline{
		partitions: len(ranges), columns: columns,
		open: func(t *task, partition int) (vector.Reader, error) {
			reader := input.NewReader(ranges[partition], positions, b.batchRows, t.account(exchange))
			return &stepReader{reader, func(batch *vector.Batch) (*vector.Batch, error) { return batch, t.ctx.Err() }}, nil
		},
		rows: func(partition int) int64 {
			rows, _ := input.Size(ranges[partition])
			return rows
		},
	}
}

func allPositions(columns []*expr.Expr) []int { return positionsIn(columns, expr.Defined(columns)) }
