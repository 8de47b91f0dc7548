package plan

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
)

// The operators in this file stand in logical and physical plans alike.

// Project computes a list of columns and aliases.
type Project struct{ List []*expr.Expr }

func (o *Project) output([]*Node) []*expr.Expr { return expr.Refs(o.List) }
func (o *Project) mapped(m *mapper) Op         { return &Project{m.list(o.List)} }

// Projected returns a list of columns and aliases of input, with no new node if they are what it has.
func Projected(input *Node, list []*expr.Expr) *Node {
	if expr.SameList(list, input.Output) {
		return input
	}
	return New(&Project{List: list}, input)
}

// Filter keeps the rows for which Cond is true.
type Filter struct {
	passThrough
	Cond *expr.Expr
}

func (o *Filter) mapped(m *mapper) Op { return &Filter{Cond: m.one(o.Cond)} }

// SortKey is one term of an ordering.
type SortKey struct {
	Expr       *expr.Expr
	Descending bool
	NullsLast  bool
}

// Same reports whether k and other order rows in the same way.
func (k SortKey) Same(other SortKey) bool {
	return k.Descending == other.Descending && k.NullsLast == other.NullsLast && k.Expr.Same(other.Expr)
}

// Ascending orders by each expression in turn, NULLs first.
func Ascending(keys []*expr.Expr) []SortKey {
	order := make([]SortKey, len(keys))
	for i, key := range keys {
		order[i].Expr = key
	}
	return order
}

// KeyExprs returns what an ordering sorts by.
func KeyExprs(order []SortKey) []*expr.Expr {
	keys := make([]*expr.Expr, len(order))
	for i, key := range order {
		keys[i] = key.Expr
	}
	return keys
}

// Sort orders each partition, keeping equal rows in their order. A Global one has the planner partition its input by range.
type Sort struct {
	passThrough
	Order  []SortKey
	Global bool
	// Qualified says that a key is a column of a named table, view or subquery.
	Qualified bool
}

func (o *Sort) mapped(m *mapper) Op {
	return &Sort{Order: m.order(o.Order), Global: o.Global, Qualified: o.Qualified}
}

// LocalLimit keeps the first N rows of each partition.
type LocalLimit struct {
	passThrough
	N int64
}

func (o *LocalLimit) mapped(*mapper) Op { return o }

// NoLimit is the N of a limit that only skips rows.
const NoLimit = -1

// GlobalLimit keeps the first N rows of a single partition, then drops the first Offset of those.
// A logical one has either an N, and then stands on a LocalLimit, or an Offset.
type GlobalLimit struct {
	passThrough
	N, Offset int64
}

func (o *GlobalLimit) mapped(*mapper) Op { return o }

// Union is UNION ALL of inputs whose types agree. Its columns have the ids of its first input's.
type Union struct {
	// Zip merges the inputs' partitions by index instead of laying them end to end. It is set only in a plan handed over to run.
	Zip bool
}

func (*Union) output(children []*Node) []*expr.Expr {
	columns := slices.Clone(children[0].Output)
	for i, column := range columns {
		columns[i] = column.WithNullable(slices.ContainsFunc(children, func(c *Node) bool { return c.Output[i].Nullable }))
	}
	return columns
}
func (o *Union) mapped(*mapper) Op { return o }

// Expand gives, for each input row, one row from each projection.
type Expand struct {
	Projections [][]*expr.Expr
	Columns     []*expr.Expr
}

// InCopy returns an expression over the output as one over the input, for the rows of one projection.
func (o *Expand) InCopy(nth int, e *expr.Expr) *expr.Expr {
	return e.Unaliased().Replace(func(part *expr.Expr) *expr.Expr {
		if part.Kind != expr.Column {
			return nil
		}
		return o.Projections[nth][expr.Position(o.Columns, part.ID)].Unaliased()
	})
}

func (o *Expand) output([]*Node) []*expr.Expr { return o.Columns }
func (o *Expand) mapped(m *mapper) Op {
	projections := make([][]*expr.Expr, len(o.Projections))
	for i, list := range o.Projections {
		projections[i] = m.list(list)
	}
	return &Expand{projections, m.defined(o.Columns)}
}

// Explode gives a row for each element of an array: Spark's Generate. Its output is Keep, Position if any, then Element.
type Explode struct {
	Array *expr.Expr
	// Keep holds the input columns to pass on.
	Keep              []*expr.Expr
	Position, Element *expr.Expr
	// Outer gives one row of NULLs for a NULL or empty array.
	Outer bool
}

func (o *Explode) output([]*Node) []*expr.Expr {
	if o.Position != nil {
		return append(slices.Clone(o.Keep), o.Position, o.Element)
	}
	return append(slices.Clone(o.Keep), o.Element)
}
func (o *Explode) mapped(m *mapper) Op {
	return &Explode{m.one(o.Array), m.list(o.Keep), m.definedOne(o.Position), m.definedOne(o.Element), o.Outer}
}

// BoundKind says where a window frame starts or ends.
type BoundKind uint8

// The kinds of bound, in order.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Bound is one end of a window frame.
type Bound struct {
	Kind BoundKind
	// Rows is the distance of a Preceding or Following bound in a ROWS frame.
	Rows int64
	// Key is such a bound in a RANGE frame: the row's sort key moved by the distance, in the key's own type.
	Key *expr.Expr
}

// Frame is the rows around each row that a window function sees.
type Frame struct {
	Range      bool
	Start, End Bound
}

// Window adds columns to its input's. A physical one reads rows sorted by Partition, ascending, then Order.
type Window struct {
	// Functions holds aliases, each directly of an Aggregate or Window expression; Frames holds the frame of each.
	Functions []*expr.Expr
	Frames    []Frame
	Partition []*expr.Expr
	Order     []SortKey
}

func (o *Window) output(children []*Node) []*expr.Expr {
	return slices.Concat(children[0].Output, expr.Refs(o.Functions))
}
func (o *Window) mapped(m *mapper) Op {
	frames := expr.Map(o.Frames, func(f Frame) Frame {
		f.Start.Key, f.End.Key = m.one(f.Start.Key), m.one(f.End.Key)
		return f
	})
	return &Window{m.list(o.Functions), frames, m.list(o.Partition), m.order(o.Order)}
}

// WindowGroupLimit keeps the rows of each window partition whose Rank (row_number, rank or dense_rank) is at most Limit.
// A physical one reads rows sorted as a Window does; one runs before the shuffle and a Final one after.
type WindowGroupLimit struct {
	passThrough
	Partition []*expr.Expr
	Order     []SortKey
	Rank      string
	Limit     int64
	Final     bool
}

func (o *WindowGroupLimit) mapped(m *mapper) Op {
	changed := *o
	changed.Partition, changed.Order = m.list(o.Partition), m.order(o.Order)
	return &changed
}

// Write has each task write its rows to a Parquet file in Dir, which exists and is empty. It gives no rows.
// As in Spark, a task with no rows writes nothing, except the first, whose file keeps the schema.
type Write struct {
	Dir string
	// Target is the folder that the user named, which Dir replaces once all is written.
	Target string
}

func (*Write) output([]*Node) []*expr.Expr { return nil }
func (o *Write) mapped(*mapper) Op         { return o }
