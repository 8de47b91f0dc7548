package aggregate

import (
	"slices"

	"github.com/aqebench/aqebench/engine/exec/grace"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// spill writes the groups to disk as buffers and starts afresh.
func (p *phase) spill() error {
	// A few groups that collect their values would only be read back whole.
	if p.groups.Len() < grace.Fanout || p.level > grace.MaxLevel {
		return p.account.Admit(0)
	}
	if p.splitter == nil {
		p.spillAccount = p.NewAccount()
		var err error
		if p.spillFile, err = p.spillAccount.NewFile(); err != nil {
			return err
		}
		_, columns := mergePhase(p.op)
		p.splitter = grace.NewSplitter(p.spillFile, expr.Types(columns[:len(columns)-1]), p.level)
	}
	return p.writeGroups()
}

func (p *phase) writeGroups() error {
	for p.given < p.calls.groups && p.ctx.Err() == nil {
		b, err := p.give(true)
		if err != nil {
			return err
		}
		if err := p.splitter.Write(b, b.Columns[:len(p.op.Keys)]); err != nil {
			return err
		}
	}
	return p.restart()
}

// mergeSpilled sets p.merged to the whole result, if anything was spilled.
func (p *phase) mergeSpilled() error {
	if p.splitter == nil {
		return nil
	}
	err := p.writeGroups()
	if err != nil {
		return err
	}
	op, columns := mergePhase(p.op)
	p.merged, err = grace.Interleave(p.spillFile, expr.Types(Columns(p.op)), p.BatchRows, func(partition int) (vector.Reader, error) {
		return newPhase(p.ctx, op, p.splitter.Runs[partition].Reader(), columns, p.Options, p.level+1)
	})
	return err
}

// mergePhase returns the phase that finishes op from its spilled groups, and the columns of those.
// Its last call finds where each group was first seen.
func mergePhase(op *plan.PhysicalAggregate) (*plan.PhysicalAggregate, []*expr.Expr) {
	var columns []*expr.Expr
	for _, key := range op.Keys {
		columns = appendColumn(columns, key.Type)
	}
	merge := &plan.PhysicalAggregate{Keys: slices.Clone(columns), Grouped: true}
	for _, call := range op.Calls {
		first := len(columns)
		columns = appendBuffers(columns, call.Func)
		if call.Buffers = columns[first:]; call.Mode.GivesResult() {
			call.Mode = plan.Final
		} else {
			call.Mode = plan.PartialMerge
		}
		merge.Calls = append(merge.Calls, call)
	}
	columns = appendColumn(columns, types.Of(types.BigInt))
	number := columns[len(columns)-1]
	earliest := &expr.Expr{Kind: expr.Aggregate, Name: "min", Type: number.Type, Args: []*expr.Expr{number}}
	merge.Calls = append(merge.Calls, plan.AggregateCall{Func: earliest, Mode: plan.Complete, Result: number})
	return merge, columns
}

// appendColumn adds a column to a layout that no plan shares, so that its position can be its id.
func appendColumn(columns []*expr.Expr, t types.Type) []*expr.Expr {
	return append(columns, expr.NewColumn(expr.ID(len(columns)), "", t, true))
}

func appendBuffers(columns []*expr.Expr, call *expr.Expr) []*expr.Expr {
	for _, field := range expr.BufferFields(call) {
		columns = appendColumn(columns, field.Type)
	}
	return columns
}
