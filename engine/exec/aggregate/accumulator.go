package aggregate

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

// Accumulator computes one aggregate call for groups that its user numbers, such as a window's frames.
// The vectors that it returns last until its next use.
type Accumulator struct {
	// fresh holds the rows added since the last Merge, and merged, if it has any groups, all that came before.
	fresh, merged *callSet
	added         bool
	each          []int32
}

// NewAccumulator returns an Accumulator with no groups. The call's FILTER is left to the user.
func NewAccumulator(env expr.Env, account *memory.Account, call *expr.Expr) (*Accumulator, error) {
	var args []*expr.Expr
	for _, arg := range call.Args {
		args = appendColumn(args, arg.Type)
	}
	bound := *call
	bound.Filter, bound.Args = nil, make([]*expr.Expr, len(args))
	for i, arg := range call.Args {
		if bound.Args[i] = arg; arg.Kind != expr.Literal {
			bound.Args[i] = args[i]
		}
	}
	s, buffers := setting{Env: env, account: account, mayBeEmpty: true}, appendBuffers(nil, call)
	fresh, err := newCallSet(s, []plan.AggregateCall{{Func: &bound, Mode: plan.Complete}}, args)
	if err != nil {
		return nil, err
	}
	merged, err := newCallSet(s, []plan.AggregateCall{{Func: &bound, Mode: plan.Final, Buffers: buffers}}, buffers)
	return &Accumulator{fresh: fresh, merged: merged}, err
}

// Reset starts again with so many empty groups.
func (a *Accumulator) Reset(groups int) {
	a.merged.reset()
	a.fresh.reset()
	a.fresh.grow(groups)
	a.added = false
}

// Add takes in rows of the call's arguments, each into its group.
func (a *Accumulator) Add(args []*vector.Vector, groups []int32) error {
	a.added = true
	return a.fresh.add(&vector.Batch{Columns: args, Rows: len(groups)}, groups, a.fresh.groups)
}

// Merge takes in rows that Buffers gave, each into its group.
func (a *Accumulator) Merge(buffers []*vector.Vector, groups []int32) error {
	if err := a.mergeFresh(); err != nil {
		return err
	}
	return a.merged.add(&vector.Batch{Columns: buffers, Rows: len(groups)}, groups, a.fresh.groups)
}

func (a *Accumulator) mergeFresh() error {
	groups := a.fresh.groups
	if !a.added {
		return nil
	}
	buffers, err := a.fresh.functions[0].buffers(0, groups)
	if err != nil {
		return err
	}
	for len(a.each) < groups {
		a.each = append(a.each, int32(len(a.each)))
	}
	err = a.merged.add(&vector.Batch{Columns: buffers, Rows: groups}, a.each[:groups], groups)
	a.fresh.reset()
	a.fresh.grow(groups)
	a.added = false
	return err
}

func (a *Accumulator) whole() (function, error) {
	if a.merged.groups == 0 {
		return a.fresh.functions[0], nil
	}
	return a.merged.functions[0], a.mergeFresh()
}

// Buffers returns the state of the groups [from, to), laid out as expr.BufferFields says.
func (a *Accumulator) Buffers(from, to int) ([]*vector.Vector, error) {
	f, err := a.whole()
	if err != nil {
		return nil, err
	}
	return f.buffers(from, to)
}

// Result returns the call's value for the groups [from, to). More rows may be added afterwards.
func (a *Accumulator) Result(from, to int) (*vector.Vector, error) {
	f, err := a.whole()
	if err != nil {
		return nil, err
	}
	return f.result(from, to)
}
