package exec

import (
	"context"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
	"github.com/aqebench/aqebench/results"
)

// pipeline is a plan node that is ready to run.
type pipeline struct {
	partitions int
	// columns are what its batches hold, in order.
	columns []*expr.Expr
	// open may be called from several tasks at once, and more than once for a partition.
	open func(t *task, partition int) (vector.Reader, error)
	// rows, if not nil, tells how many rows a partition has.
	rows func(partition int) int64
}

// then returns a pipeline that passes each of p's partitions through an operator. If wrap fails, then closes the input.
func (p *pipeline) then(columns []*expr.Expr, wrap func(t *task, input vector.Reader) (vector.Reader, error)) *pipeline {
	return &pipeline{partitions: p.partitions, columns: columns, open: func(t *task, partition int) (vector.Reader, error) {
		input, err := p.open(t, partition)
		if err != nil {
			return nil, err
		}
		t.partition = partition
		reader, err := wrap(t, input)
		if err != nil {
			input.Close()
			return nil, err
		}
		return reader, nil
	}}
}

// builder makes the pipelines of one stage. It works outside any task, so a node may call runTasks while it is built.
type builder struct {
	*Runner
	ctx      context.Context
	stage    int64
	tasks    []results.Task
	accounts []*memory.Account
	// thresholds holds what the top-N that is being built has for its scan.
	thresholds map[*plan.Scan]source.Predicate
}

// stageAccount opens an account for what a stage's tasks share. It is closed when the stage ends. No task may call it.
func (b *builder) stageAccount(operator string) *memory.Account {
	a := b.Memory.Account(operator)
	b.accounts = append(b.accounts, a)
	return a
}

func (b *builder) close() {
	for _, a := range b.accounts {
		a.Close()
	}
}

// build returns a pipeline that has at least those of n's columns that are in need, in any order.
func (b *builder) build(n *plan.Node, need expr.ColumnSet) (*pipeline, error) {
	p, err := b.buildOperator(n, need)
	if err == nil && p.partitions > conf.MaxPartitions {
		return nil, types.Errorf("TOO_MANY_TASKS", "a stage would have %d tasks, and the limit is %d; give its inputs fewer partitions", p.partitions, conf.MaxPartitions)
	}
	return p, err
}

func (b *builder) buildOperator(n *plan.Node, need expr.ColumnSet) (*pipeline, error) {
	if scan, filters := scanBelow(n); scan != nil {
		return b.buildScan(scan, filters, need)
	}
	switch op := n.Op.(type) {
	case *plan.Scan:
		return b.buildCacheScan(op, need), nil
	case *plan.Range:
		return b.buildRange(op), nil
	case *plan.Values:
		return b.buildValues(op, need), nil
	case *plan.OneRow:
		return b.heldRows([][]*vector.Batch{{{Rows: 1}}}, nil, nil), nil
	case *plan.Empty:
		return b.heldRows(nil, nil, op.Columns), nil
	case *plan.Stage:
		return b.buildStage(op, need)
	case *plan.ShuffleRead:
		return b.buildShuffleRead(n.Child().Op.(*plan.Stage), op, need), nil
	case *plan.Project:
		return b.buildExactly(n.Child(), need.Keep(op.List))
	case *plan.Filter:
		return b.buildFilter(n, op, need)
	case *plan.LocalLimit:
		return b.buildLimit(n, op.N, 0, need)
	case *plan.GlobalLimit:
		return b.buildLimit(n, op.N, op.Offset, need)
	case *plan.Union:
		return b.buildUnion(n, op, need)
	case *plan.Coalesce:
		return b.buildCoalesce(n, op, need)
	case *plan.Expand:
		return b.buildExpand(n, op, need)
	case *plan.Explode:
		return b.buildExplode(n, op, need)
	case *plan.Sort:
		return b.buildSort(n, op, need)
	case *plan.TopK:
		return b.buildTopK(n, op, need)
	case *plan.Window:
		return b.buildWindow(n, op, need)
	case *plan.WindowGroupLimit:
		return b.buildWindowGroupLimit(n, op, need)
	case *plan.PhysicalAggregate:
		return b.buildAggregate(n, op)
	case *plan.PhysicalJoin:
		if op.Method == plan.SortMerge {
			return b.buildMergeJoin(n, op, need)
		}
		return b.buildHashJoin(n, op, need)
	case *plan.RuntimeFilter:
		return b.buildRuntimeFilter(n, op, need)
	default:
		return nil, types.Errorf("INTERNAL_ERROR", "the executor cannot run a %T", op)
	}
}

func (b *builder) buildStage(stage *plan.Stage, need expr.ColumnSet) (*pipeline, error) {
	switch stage.Kind {
	case results.BroadcastStage:
		return b.buildBroadcastRead(stage.Result.Data.(*broadcast), stage.Columns, need), nil
	case results.CacheStage:
		scan := *stage.Plan.Op.(*plan.Scan)
		scan.Columns = stage.Columns
		return b.buildCacheScan(&scan, need), nil
	default:
		return b.buildShuffleRead(stage, nil, need), nil
	}
}

// buildExactly returns a pipeline whose columns are the given expressions of n's columns, and no others.
func (b *builder) buildExactly(n *plan.Node, list []*expr.Expr) (*pipeline, error) {
	input, err := b.build(n, expr.Used(list...))
	if err != nil {
		return nil, err
	}
	return b.project(input, list), nil
}

// needing returns the columns of need and those that the expressions, which may be nil, read.
func needing(n *plan.Node, need expr.ColumnSet, used ...*expr.Expr) expr.ColumnSet {
	all := expr.Defined(need.Keep(n.Output))
	all.AddUsed(used...)
	return all
}
