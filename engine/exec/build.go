package exec

import (
	"context"
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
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
}

// then returns a pipeline that passes each of p's partitions through an operator. If wrap fails, then closes the input.
func (p *pipeline) then(columns []*expr.Expr, wrap func(t *task, input vector.Reader) (vector.Reader, error)) *pipeline {
	return &pipeline{p.partitions, columns, func(t *task, partition int) (vector.Reader, error) {
		input, err := p.open(t, partition)
		if err != nil {
			return nil, err
		}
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
	switch op := n.Op.(type) {
	default:
		return nil, types.Errorf("INTERNAL_ERROR", "the executor cannot run a %T", op)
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

// project returns a pipeline that computes list from the input's columns.
func (b *builder) project(input *pipeline, list []*expr.Expr) *pipeline {
	if slices.EqualFunc(list, input.columns, (*expr.Expr).Same) {
		return input
	}
	return input.then(expr.Refs(list), func(_ *task, reader vector.Reader) (vector.Reader, error) {
		return reader, nil
	})
}
