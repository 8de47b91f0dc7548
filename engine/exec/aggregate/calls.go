package aggregate

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

// state is something that is kept for each group.
type state interface {
	// resize adds empty groups up to the given number, or with 0 drops all.
	resize(groups int)
	// add takes in rows, each into its group.
	add(args []*vector.Vector, groups []int32) error
}

// function reads one call's outcome for the groups [from, to) out of its states. The vectors last until the next use of either.
type function struct {
	buffers func(from, to int) ([]*vector.Vector, error)
	result  func(from, to int) (*vector.Vector, error)
}

// setting is what all the calls of a set share.
type setting struct {
	expr.Env
	account *memory.Account
	// mayBeEmpty says that a group need not have a row.
	mayBeEmpty bool
	sparkSizes bool
}

// callSet computes several calls for numbered groups. A batch flows through a feed for each FILTER,
// then through a gate for each way of skipping rows, such as for NULLs, and into the states, which so see only rows that count.
type callSet struct {
	setting
	functions []function
	feeds     []*feed
	groups    int
	// rows counts each group's rows for every gate that has not yet stopped one. It is nil if none wants a count.
	rows *counter
}

func newCallSet(s setting, calls []plan.AggregateCall, input []*expr.Expr) (*callSet, error) {
	set := &callSet{setting: s}
	for _, call := range calls {
		b := builder{set: set, call: call.Func, args: call.Buffers, merging: true, final: call.Mode.GivesResult()}
		var filter *expr.Expr
		if call.Mode.ReadsRows() {
			b.args, b.merging, filter = call.Func.Args, false, call.Func.Filter
		}
		b.feed = set.feedFor(filter)
		f, err := b.function()
		if err != nil {
			return nil, err
		}
		set.functions = append(set.functions, f)
	}
	for _, f := range set.feeds {
		if err := f.compile(s.Env, input); err != nil {
			return nil, err
		}
	}
	return set, nil
}

func (s *callSet) feedFor(filter *expr.Expr) *feed {
	for _, f := range s.feeds {
		if f.filter.Same(filter) {
			return f
		}
	}
	s.feeds = append(s.feeds, &feed{filter: filter})
	return s.feeds[len(s.feeds)-1]
}

func (s *callSet) reset() { s.grow(0) }

func (s *callSet) grow(groups int) {
	s.groups = groups
	if s.rows != nil {
		s.rows.resize(groups)
	}
	for _, f := range s.feeds {
		for _, g := range f.gates {
			g.resize(groups)
		}
	}
}

// add takes in a batch whose rows belong to the given groups, of which there are now count.
func (s *callSet) add(b *vector.Batch, groups []int32, count int) error {
	known := s.groups
	if count > known {
		s.grow(count)
	}
	for _, f := range s.feeds {
		args, kept, err := f.evaluate(b, groups)
		if err != nil {
			return err
		}
		for _, g := range f.gates {
			rows, passed := g.pass(args, kept)
			if len(passed) < len(groups) && g.tallied && g.own == nil {
				g.own = s.countsSoFar(known)
			}
			if err := g.deliver(args, rows, passed); err != nil {
				return err
			}
		}
	}
	if s.rows != nil {
		s.rows.count(groups)
	}
	return nil
}

// countsSoFar starts the count of a gate that has let every row through until now, when there were known groups.
func (s *callSet) countsSoFar(known int) *counter {
	c := &counter{account: s.account}
	if c.resize(s.groups); s.rows != nil {
		copy(c.counts, s.rows.counts)
	} else {
		vector.Fill(c.counts[:known], 1) // only whether it is zero matters
	}
	return c
}

// feed evaluates the arguments of the calls that have one FILTER, for only the rows that meet it.
type feed struct {
	filter *expr.Expr
	args   expr.Numbering
	gates  []*gate

	selector  *expr.Selector
	projector *expr.Projector
	used      []int
	buffers   []vector.Buffer
	selected  vector.Batch
	groups    []int32
}

func (f *feed) positions(args []*expr.Expr) []int {
	positions := make([]int, len(args))
	for i, arg := range args {
		positions[i], _ = f.args.Add(arg)
	}
	return positions
}

func (f *feed) compile(env expr.Env, input []*expr.Expr) (err error) {
	if f.filter != nil {
		if f.selector, err = expr.NewSelector(env, f.filter, input); err != nil {
			return err
		}
		used := expr.Used(f.args.List...).Keep(input)
		f.buffers = make([]vector.Buffer, len(used))
		for i, column := range used {
			f.used = append(f.used, expr.Position(input, column.ID))
			f.selected.Columns = append(f.selected.Columns, &f.buffers[i].Vector)
		}
		input = used
	}
	f.projector, err = expr.NewProjector(env, f.args.List, input)
	return err
}

func (f *feed) evaluate(b *vector.Batch, groups []int32) ([]*vector.Vector, []int32, error) {
	if f.selector != nil {
		rows, err := f.selector.Select(b, nil)
		if err != nil {
			return nil, nil, err
		}
		for i, at := range f.used {
			f.buffers[i].Take(b.Columns[at], rows)
		}
		f.groups, f.selected.Rows = vector.Resize(f.groups, len(rows)), len(rows)
		vector.Gather(f.groups, groups, rows)
		b, groups = &f.selected, f.groups
	}
	args, err := f.projector.Eval(b)
	if err != nil {
		return nil, nil, err
	}
	return args.Columns, groups, nil
}

// test is what a gate asks of its columns.
type test uint8

const (
	notNull test = iota
	isTrue       // of one column
	isFalse      // of one column
)

// gate lets through to its states the rows that pass a test.
type gate struct {
	test    test
	columns []int
	inlets  []*inlet

	// tallied says that some function asks how many rows have passed, or whether any has.
	// As long as all have, the set answers for the gate and own is nil.
	tallied bool
	own     *counter

	rows, groups []int32
	stopped      []bool
}

// inlet is a state and the columns that it reads. States of the same kind, columns and gate are one.
type inlet struct {
	kind    string
	columns []int
	state   state
	args    []*vector.Vector
	buffers []vector.Buffer
}

func (g *gate) resize(groups int) {
	if g.own != nil {
		g.own.resize(groups)
	}
	for _, in := range g.inlets {
		in.state.resize(groups)
	}
}

// pass returns the rows that pass, or nil if all do, and their groups.
func (g *gate) pass(args []*vector.Vector, groups []int32) (rows, passed []int32) {
	stopped := g.findStopped(args)
	if !slices.Contains(stopped, true) {
		return nil, groups
	}
	g.rows, g.groups = vector.Resize(g.rows, len(groups)), vector.Resize(g.groups, len(groups))
	rows, passed = g.rows, g.groups
	count := 0
	for i, stop := range stopped {
		rows[count], passed[count] = int32(i), groups[i]
		count += 1 - simd.Count(stop)
	}
	return rows[:count], passed[:count]
}

func (g *gate) findStopped(args []*vector.Vector) (stopped []bool) {
	if g.test != notNull {
		flags := args[g.columns[0]]
		var all int64
		stop := int64(simd.Count(g.test == isFalse))
		for _, flag := range flags.Slots {
			all |= flag ^ stop ^ 1
		}
		if all == 0 && flags.Nulls == nil {
			return nil
		}
		g.stopped = vector.Resize(g.stopped, flags.Len())
		for i, flag := range flags.Slots {
			g.stopped[i] = flag == stop
		}
		stopped = g.stopped
	}
	for _, c := range g.columns {
		switch nulls := args[c].Nulls; {
		case stopped == nil:
			stopped = nulls
		case nulls != nil:
			g.stopped = vector.Resize(g.stopped, len(nulls))
			for i, null := range nulls {
				g.stopped[i] = simd.Count(stopped[i])|simd.Count(null) != 0
			}
			stopped = g.stopped
		}
	}
	return stopped
}

func (g *gate) deliver(args []*vector.Vector, rows, groups []int32) error {
	if len(groups) == 0 {
		return nil
	}
	if g.own != nil {
		g.own.count(groups)
	}
	for _, in := range g.inlets {
		for i, c := range in.columns {
			if in.args[i] = args[c]; rows != nil {
				in.args[i] = in.buffers[i].Take(args[c], rows)
			}
		}
		if err := in.state.add(in.args, groups); err != nil {
			return err
		}
	}
	return nil
}

// resized returns a state's array with so many groups, the new ones holding empty.
func resized[T comparable](a *memory.Account, s []T, groups int, empty T) []T {
	if groups <= len(s) {
		return s[:groups]
	}
	known := len(s)
	s = memory.Grow(a, s, groups-known)[:groups]
	if empty == *new(T) {
		clear(s[known:])
	} else {
		vector.Fill(s[known:], empty)
	}
	return s
}
