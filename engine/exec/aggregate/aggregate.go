// Package aggregate computes aggregate functions, for groups and for window frames.
//
// A hash table numbers the groups. Each function is put together from states, such as a sum or a count,
// which are arrays indexed by group. Functions that need the same state of the same rows share it.
// Between phases a function travels as the buffer columns that Spark would use.
package aggregate

import (
	"context"

	"github.com/aqebench/aqebench/engine/exec/grace"
	"github.com/aqebench/aqebench/engine/exec/hashtable"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

// Options is what one task's aggregation runs with.
type Options struct {
	Env       expr.Env
	BatchRows int
	// SparkSizes makes a phase that is not Grouped give just what Spark's would: each group once.
	SparkSizes bool
	// MaySkip lets any other phase that is not Grouped stop looking for groups when it finds too few repeats.
	MaySkip bool
	// NewAccount opens an account that lasts at most as long as the task.
	NewAccount func() *memory.Account

	// siblings is how many phases share the memory of one.
	siblings int
}

const (
	// flushBytes is the size at which a phase that may repeat groups gives those that it has, so that they stay in cache.
	// While rows keep coming back to its older groups, it goes on up to mostFlushBytes.
	flushBytes, mostFlushBytes = 16 << 20, 128 << 20
	// mostGroups keeps the numbers of groups within 32 bits, however much memory there is.
	mostGroups = 1 << 30
	// A phase is not worth its hashing if it has more than skipEarlyShare groups for each of its first skipAfter rows,
	// which means over a million in all, or more than skipShare when it is full.
	skipAfter                 = 100_000
	skipEarlyShare, skipShare = 0.95, 0.8
)

// Columns returns what the batches of New hold: the keys, and then each call's result or buffers. The operator's List is built from them.
func Columns(op *plan.PhysicalAggregate) []*expr.Expr {
	columns := append([]*expr.Expr(nil), expr.Refs(op.Keys)...)
	for _, call := range op.Calls {
		if call.Mode.GivesResult() {
			columns = append(columns, call.Result)
		} else {
			columns = append(columns, call.Buffers...)
		}
	}
	return columns
}

// Used returns the input columns that a phase reads.
func Used(op *plan.PhysicalAggregate) expr.ColumnSet {
	used := expr.Used(op.Keys...)
	for _, call := range op.Calls {
		if call.Mode.ReadsRows() {
			used.AddUsed(call.Func)
		} else {
			used.AddUsed(call.Buffers...)
		}
	}
	return used
}

// New returns a phase of an aggregation over input, whose batches hold the given columns.
// Groups come out in the order in which they were first seen, so sorted input gives sorted output.
func New(ctx context.Context, op *plan.PhysicalAggregate, input vector.Reader, columns []*expr.Expr, o Options) (vector.Reader, error) {
	return newPhase(ctx, op, input, columns, o, 0)
}

type phase struct {
	Options
	ctx     context.Context
	op      *plan.PhysicalAggregate
	input   vector.Reader
	columns []*expr.Expr
	keys    *expr.Projector

	// account holds groups and calls, and nothing else.
	account *memory.Account
	groups  *hashtable.Groups
	calls   *callSet
	// rows is how many have gone into groups, and given is how many of groups have come out.
	rows, given           int
	full, ended, skipping bool
	ids                   []int32
	out                   vector.Batch

	level        int
	spillAccount *memory.Account
	spillFile    *memory.File
	splitter     *grace.Splitter
	merged       vector.Reader
}

func newPhase(ctx context.Context, op *plan.PhysicalAggregate, input vector.Reader, columns []*expr.Expr, o Options, level int) (*phase, error) {
	p := &phase{Options: o, ctx: ctx, op: op, input: input, columns: columns, level: level, account: o.NewAccount()}
	var err error
	if p.keys, err = expr.NewProjector(o.Env, op.Keys, columns); err != nil {
		return nil, err
	}
	return p, p.restart()
}

// restart gives back all memory and begins with no groups.
func (p *phase) restart() (err error) {
	p.account.Close()
	p.rows, p.given, p.full = 0, 0, false
	global := len(p.op.Keys) == 0
	p.calls, err = newCallSet(setting{Env: p.Env, account: p.account, mayBeEmpty: global, sparkSizes: p.SparkSizes}, p.op.Calls, p.columns)
	if !global {
		p.groups = hashtable.NewGroups(p.account, expr.Types(p.op.Keys))
	} else if err == nil {
		p.calls.grow(1)
	}
	return err
}

func (p *phase) Next() (*vector.Batch, error) {
	for {
		var err error
		switch {
		case p.ctx.Err() != nil:
			return nil, p.ctx.Err()
		case p.merged != nil:
			return p.merged.Next()
		case (p.full || p.ended) && p.given < p.calls.groups:
			return p.give(false)
		case p.ended:
			return nil, nil
		case p.full:
			err = p.restart()
		case p.skipping:
			return p.passOn()
		default:
			err = p.consume()
		}
		if err != nil {
			return nil, err
		}
	}
}

// consume adds one batch of the input to the groups.
func (p *phase) consume() error {
	b, err := p.input.Next()
	if err != nil {
		return err
	}
	if b == nil {
		p.ended = true
		p.closeInput()
		return p.mergeSpilled()
	}
	if p.groups == nil {
		if len(p.ids) < b.Rows {
			p.ids = make([]int32, b.Rows)
		}
		if err := p.calls.add(b, p.ids[:b.Rows], 1); err != nil {
			return err
		}
		return p.account.Admit(0)
	}
	keys, err := p.keys.Eval(b)
	if err != nil {
		return err
	}
	ids, err := p.groups.Assign(keys.Columns)
	if err != nil {
		return err
	}
	if err := p.calls.add(b, ids, p.groups.Len()); err != nil {
		return err
	}
	if p.rows += b.Rows; p.op.Limit > 0 && int64(p.groups.Len()) >= p.op.Limit {
		p.ended, p.calls.groups = true, int(p.op.Limit) // any more would depend on the batch size
		p.closeInput()
		return p.mergeSpilled()
	}
	return p.makeRoom(ids)
}

func (p *phase) makeRoom(ids []int32) error {
	held := p.account.Held()
	if p.op.Grouped || p.SparkSizes {
		if p.account.ShouldSpill(held) || p.groups.Len() > mostGroups { // arrays grow by doubling
			return p.spill()
		}
		return nil
	}
	p.full = held > min(mostFlushBytes, p.account.Share()/int64(max(p.siblings, 1))) || held > flushBytes && !revisits(ids, p.groups.Len())
	share := float64(p.groups.Len()) / float64(p.rows)
	if p.MaySkip && (p.full && share > skipShare || p.rows >= skipAfter && share > skipEarlyShare) {
		p.full, p.skipping = true, true
	}
	return nil
}

// revisits reports whether a fair part of a batch belongs to the older half of the groups.
func revisits(ids []int32, groups int) bool {
	old := 0
	for _, id := range ids {
		old += simd.Count(int(id) < groups/2)
	}
	return old >= len(ids)/8
}

// give returns the next groups. With asBuffers, every call gives its buffers whatever its mode.
func (p *phase) give(asBuffers bool) (*vector.Batch, error) {
	from, to := p.given, min(p.given+p.BatchRows, p.calls.groups)
	p.given = to
	var keys []*vector.Vector
	if p.groups != nil {
		keys = p.groups.Keys().Slice(from, to).Columns
	}
	return p.assemble(keys, from, to, asBuffers)
}

func (p *phase) assemble(keys []*vector.Vector, from, to int, asBuffers bool) (*vector.Batch, error) {
	p.out.Columns, p.out.Rows = append(p.out.Columns[:0], keys...), to-from
	for i, f := range p.calls.functions {
		if p.op.Calls[i].Mode.GivesResult() && !asBuffers {
			result, err := f.result(from, to)
			if err != nil {
				return nil, err
			}
			p.out.Columns = append(p.out.Columns, result)
			continue
		}
		buffers, err := f.buffers(from, to)
		if err != nil {
			return nil, err
		}
		p.out.Columns = append(p.out.Columns, buffers...)
	}
	return &p.out, nil
}

// passOn makes a group of each row of the next batch.
func (p *phase) passOn() (*vector.Batch, error) {
	b, err := p.input.Next()
	if b == nil || err != nil {
		return nil, err
	}
	keys, err := p.keys.Eval(b)
	if err != nil {
		return nil, err
	}
	for len(p.ids) < b.Rows {
		p.ids = append(p.ids, int32(len(p.ids)))
	}
	p.calls.reset()
	if err := p.calls.add(b, p.ids[:b.Rows], b.Rows); err != nil {
		return nil, err
	}
	return p.assemble(keys.Columns, 0, b.Rows, false)
}

func (p *phase) closeInput() {
	if p.input != nil {
		p.input.Close()
		p.input = nil
	}
}

func (p *phase) Close() {
	p.closeInput()
	p.account.Close()
	if p.spillAccount != nil {
		p.spillAccount.Close()
	}
}
