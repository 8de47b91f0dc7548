// Package window computes window functions over rows that are sorted by partition and order.
//
// It works on a block of whole partitions at a time: first the bounds of every row's partition, peers and frame,
// as arrays, and then each function as one column.
package window

import (
	"context"

	"github.com/aqebench/aqebench/engine/exec/aggregate"
	"github.com/aqebench/aqebench/engine/exec/sorting"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Function is a call, and the input columns that hold its arguments and the moved keys of its frame's bounds.
type Function struct {
	Call             *expr.Expr
	Args             []int
	Frame            plan.Frame
	StartKey, EndKey int
}

// Options describes a window operator.
type Options struct {
	Columns []types.Type
	// Passed is how many of the first columns come out, before those of the functions.
	Passed           int
	Partition, Order sorting.Keys
	Functions        []Function
	Env              expr.Env
	BatchRows        int
}

// column is a function and its result for the block.
type column struct {
	Function
	result vector.Buffer
	// values holds what result's strings and arrays point into, when that is not the block.
	values      *vector.Vector
	accumulator *aggregate.Accumulator
}

type reader struct {
	Options
	ctx     context.Context
	account *memory.Account
	groups  *sorting.Groups
	columns []column

	// block has at least the columns that the functions read, which are in loaded if the rest are on disk.
	block  *vector.Batch
	loaded *memory.Rows
	next   int
	views  []vector.Vector
	out    vector.Batch

	changed []bool
	// Partition or peer group i is rows [starts[i], starts[i+1]).
	partitionStarts, peerStarts []int32
	frames                      frames
	picks, scratch              []int32
	before, present             []int32
}

// NewReader adds the functions' columns to the input's. Closing it closes the input and the account.
//
// A partition that is too large goes to disk, but what the functions read and give must fit in memory.
func NewReader(ctx context.Context, input vector.Reader, options Options, account *memory.Account) (vector.Reader, error) {
	r := &reader{
		Options: options, ctx: ctx, account: account, groups: sorting.NewGroups(input, options.Partition, options.Columns, account),
		columns: make([]column, len(options.Functions)), views: make([]vector.Vector, options.Passed+len(options.Functions)),
	}
	for i := range r.views {
		r.out.Columns = append(r.out.Columns, &r.views[i])
	}
	for i, f := range options.Functions {
		r.columns[i] = column{Function: f, values: vector.New(f.Call.Type)}
		if f.Call.Kind == expr.Aggregate {
			var err error
			if r.columns[i].accumulator, err = aggregate.NewAccumulator(options.Env, account, f.Call); err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

func (r *reader) Next() (*vector.Batch, error) {
	if r.next == r.groups.Len() {
		r.next = 0
		if err := r.groups.Advance(); r.groups.Len() == 0 || err != nil {
			return nil, err
		}
		if err := r.compute(); err != nil {
			return nil, err
		}
	}
	page, base, err := r.groups.Page(r.next)
	if err != nil {
		return nil, err
	}
	from, to := r.next, min(r.next+r.BatchRows, base+page.Rows)
	for i, passed := range page.Columns[:r.Passed] {
		r.views[i] = passed.Slice(from-base, to-base)
	}
	for i := range r.columns {
		r.views[r.Passed+i] = r.columns[i].result.Slice(from, to)
	}
	r.next, r.out.Rows = to, to-from
	return &r.out, r.ctx.Err()
}

func (r *reader) Close() { r.groups.Close() }

// workingBytes is about what the bounds take for each row.
const workingBytes = 16

func (r *reader) compute() error {
	rows := r.groups.Len()
	if r.block = r.groups.Head(); r.groups.OnDisk() {
		if err := r.load(); err != nil {
			return err
		}
	}
	if more := rows - cap(r.changed); more > 0 {
		resultBytes := int64(more * 8 * len(r.columns))
		if err := r.account.Admit(resultBytes + int64(more*workingBytes)); err != nil {
			return err
		}
		r.account.Add(resultBytes)
	}
	r.changed = memory.Resize(r.account, r.changed, rows)
	clear(r.changed)
	if !r.groups.OnDisk() {
		r.Partition.MarkChanges(r.block, r.changed)
	}
	r.partitionStarts, r.peerStarts, r.frames.of = r.startsOfRuns(r.partitionStarts), r.peerStarts[:0], nil
	for i := range r.columns {
		if err := r.ctx.Err(); err != nil {
			return err
		}
		if err := r.evaluate(&r.columns[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) evaluate(c *column) error {
	switch c.Call.Name {
	case "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile":
		r.rank(c)
	case "lag", "lead":
		return r.shift(c)
	case "first", "last", "nth_value":
		r.pickFromFrame(c)
	case "min", "max":
		r.extreme(c)
	case "count":
		r.count(c)
	default:
		return r.accumulate(c)
	}
	return nil
}

// load reads back the columns that the functions need of a partition on disk.
func (r *reader) load() error {
	needed := make([]bool, len(r.Columns))
	for _, key := range r.Order {
		needed[key.Column] = true
	}
	for _, f := range r.Functions {
		for _, position := range append([]int{f.StartKey, f.EndKey}, f.Args...) {
			if position >= 0 {
				needed[position] = true
			}
		}
	}
	if r.loaded == nil {
		r.loaded = memory.NewRows(r.account, keep(r.Columns, needed))
	}
	r.loaded.Release()
	if err := r.account.Admit(int64(8 * r.groups.Len() * len(r.loaded.Columns))); err != nil {
		return err
	}
	r.loaded.Reserve(r.groups.Len())
	for r.loaded.Rows < r.groups.Len() {
		page, _, err := r.groups.Page(r.loaded.Rows)
		if err != nil {
			return err
		}
		if err := r.loaded.Append(&vector.Batch{Columns: keep(page.Columns, needed), Rows: page.Rows}); err != nil {
			return err
		}
		if err := r.account.Admit(0); err != nil {
			return err
		}
	}
	r.block = &vector.Batch{Columns: make([]*vector.Vector, len(needed)), Rows: r.loaded.Rows}
	rest := r.loaded.Columns
	for i, wanted := range needed {
		if wanted {
			r.block.Columns[i], rest = rest[0], rest[1:]
		}
	}
	return nil
}

func keep[T any](all []T, wanted []bool) []T {
	var kept []T
	for i, element := range all {
		if wanted[i] {
			kept = append(kept, element)
		}
	}
	return kept
}

// ints returns s with an element for each row of the block, and one more.
func (r *reader) ints(s []int32) []int32 { return memory.Resize(r.account, s, r.block.Rows+1) }
