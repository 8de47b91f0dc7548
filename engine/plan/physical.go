package plan

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
)

// The operators in this file stand only in physical plans.

// JoinMethod is a join algorithm.
type JoinMethod uint8

// The methods.
const (
	SortMerge     JoinMethod = iota // both inputs partitioned alike and sorted ascending on the keys
	ShuffledHash                    // both inputs partitioned alike; each task hashes its Build side
	BroadcastHash                   // the Build side is a broadcast
	NestedLoop                      // the Build side is a broadcast; no keys
	Cartesian                       // a task for each pair of partitions, the left as the outer loop; no keys
)

func (m JoinMethod) String() string {
	return [...]string{"SortMergeJoin", "ShuffledHashJoin", "BroadcastHashJoin", "BroadcastNestedLoopJoin", "CartesianProduct"}[m]
}

// PhysicalJoin is a join with its method chosen. A NULL key matches nothing. Paired keys have the same type.
//
// A join that broadcasts a side whose unmatched or matched rows it must give, such as the left of a LeftOuter or LeftSemi,
// gives those in one more task after the streamed side's.
type PhysicalJoin struct {
	Method JoinMethod
	Type   JoinType
	Keys   [2][]*expr.Expr
	// Cond is what a pair of rows must meet beside the keys, or nil.
	Cond   *expr.Expr
	Build  Side
	Exists *expr.Expr
	// NullAware marks a BroadcastHash LeftAnti on one key as NOT IN: a NULL on the right leaves no rows,
	// and a NULL on the left passes only when the right is empty.
	NullAware bool
	// Held marks a join whose broadcast only holds the rows, so that a re-plan is free to use them in another way.
	Held bool
	// Skew marks a join whose inputs have been split.
	Skew bool
}

// Broadcasts reports whether the join's Build side is a broadcast.
func (o *PhysicalJoin) Broadcasts() bool { return o.Method == BroadcastHash || o.Method == NestedLoop }

func (o *PhysicalJoin) output(children []*Node) []*expr.Expr {
	return joinOutput(o.Type, o.Exists, children)
}
func (o *PhysicalJoin) mapped(m *mapper) Op {
	changed := *o
	changed.Keys = [2][]*expr.Expr{m.list(o.Keys[Left]), m.list(o.Keys[Right])}
	changed.Cond, changed.Exists = m.one(o.Cond), m.definedOne(o.Exists)
	return &changed
}

// AggregateMode says what an aggregate call reads and gives.
type AggregateMode uint8

// The modes.
const (
	Partial      AggregateMode = iota // rows in, buffers out
	PartialMerge                      // buffers in, buffers out
	Final                             // buffers in, result out
	Complete                          // rows in, result out
)

// ReadsRows reports whether the call reads its arguments rather than buffers.
func (m AggregateMode) ReadsRows() bool { return m == Partial || m == Complete }

// GivesResult reports whether the call gives its result rather than buffers.
func (m AggregateMode) GivesResult() bool { return m == Final || m == Complete }

// AggregateCall is one function of a physical aggregate.
type AggregateCall struct {
	// Func is an Aggregate expression. Its Distinct is only for show: an aggregate below has removed the duplicates.
	// Its arguments and filter are evaluated only in the modes that read rows.
	Func *expr.Expr
	Mode AggregateMode
	// Buffers are the columns, laid out as Spark's, that carry the function's state from one phase to the next.
	Buffers []*expr.Expr
	Result  *expr.Expr
}

// AggregateMethod is the name that Spark gives an aggregate operator.
type AggregateMethod string

// The methods. A SortAggregate reads rows sorted on its keys and gives its groups in that order.
const (
	HashAggregate       AggregateMethod = "HashAggregate"
	ObjectHashAggregate AggregateMethod = "ObjectHashAggregate"
	SortAggregate       AggregateMethod = "SortAggregate"
)

// PhysicalAggregate is one phase of an aggregation. Without keys, each task gives one row even for no input.
type PhysicalAggregate struct {
	Method AggregateMethod
	// Keys holds columns and aliases.
	Keys  []*expr.Expr
	Calls []AggregateCall
	// List, the output, holds columns and aliases built from the keys' columns and the calls' Result or Buffers.
	List []*expr.Expr
	// Grouped says that the phase must give each group once, so it needs all rows of a group in one task.
	// Any other phase may give a group several times, since a later one merges them.
	Grouped bool
	// Limit, if positive, lets a phase without calls end once it has found so many groups.
	Limit int64
}

func (o *PhysicalAggregate) output([]*Node) []*expr.Expr { return expr.Refs(o.List) }
func (o *PhysicalAggregate) mapped(m *mapper) Op {
	changed := *o
	changed.Keys, changed.List, changed.Calls = m.list(o.Keys), m.list(o.List), slices.Clone(o.Calls)
	for i, call := range o.Calls {
		changed.Calls[i] = AggregateCall{m.one(call.Func), call.Mode, m.defined(call.Buffers), m.definedOne(call.Result)}
	}
	return &changed
}

// TopK is Spark's TakeOrderedAndProject. Each input partition finds its first N rows in a task of its own;
// one partition then holds the first N of those, less the first Offset, as List.
type TopK struct {
	N, Offset int64
	Order     []SortKey
	List      []*expr.Expr
}

func (o *TopK) output([]*Node) []*expr.Expr { return expr.Refs(o.List) }
func (o *TopK) mapped(m *mapper) Op         { return &TopK{o.N, o.Offset, m.order(o.Order), m.list(o.List)} }

// CollectLimit is a GlobalLimit at the root that reads its input's partitions in order and stops when it has enough.
type CollectLimit struct {
	passThrough
	N, Offset int64
}

func (o *CollectLimit) mapped(*mapper) Op { return o }

// Coalesce joins neighbouring partitions, without a shuffle, until there are at most Count.
type Coalesce struct {
	passThrough
	Count int
}

func (o *Coalesce) mapped(*mapper) Op { return o }

// RuntimeFilter drops rows whose Keys equal no row's SourceKeys in a finished broadcast stage.
// It may keep any of them, since a join above drops the rest.
type RuntimeFilter struct {
	passThrough
	Keys       []*expr.Expr
	Source     *Stage
	SourceKeys []*expr.Expr
	// Keeps is the share of rows that it is expected to keep.
	Keeps float64
}

func (o *RuntimeFilter) mapped(m *mapper) Op {
	changed := *o
	changed.Keys = m.list(o.Keys)
	return &changed
}
