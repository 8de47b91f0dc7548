package plan

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Table is stored data. Package source reads all but a Cache.
type Table interface {
	Name() string
	// Format is parquet, csv, arrow or cache.
	Format() string
	Schema() []types.Field
	// PartitionColumns is how many of the schema's last fields come from key=value folders.
	PartitionColumns() int
	// Size is the bytes that the planner takes the table to have: its files' length, unless the user declared another.
	Size() int64
}

// Scan reads a table. A logical scan has all the table's columns and no filters.
type Scan struct {
	Table   Table
	Columns []*expr.Expr
	// Fields holds each column's position in the table's schema.
	Fields []int
	// PartitionFilters read partition columns only, and the scan applies them in full.
	PartitionFilters []*expr.Expr
	// Streaming says that the table is a micro-batch.
	Streaming bool
}

func (o *Scan) output([]*Node) []*expr.Expr { return o.Columns }
func (o *Scan) mapped(m *mapper) Op {
	return &Scan{o.Table, m.defined(o.Columns), o.Fields, m.list(o.PartitionFilters), o.Streaming}
}

// IsStreaming reports whether a logical plan reads a micro-batch, in a stage or not.
func IsStreaming(logical *Node) bool {
	return logical.Find(func(n *Node) bool {
		if leaf, ok := As[*StageLeaf](n); ok {
			return IsStreaming(leaf.Replaced)
		}
		scan, ok := As[*Scan](n)
		return ok && scan.Streaming
	}) != nil
}

// Range is range(Start, End, Step, Slices).
type Range struct {
	Start, End, Step int64
	// Slices is 0 in a logical plan that names none.
	Slices int
	Column *expr.Expr
}

// Len returns the number of rows.
func (o *Range) Len() uint64 {
	switch {
	case o.Step > 0 && o.Start < o.End:
		return (uint64(o.End)-uint64(o.Start)-1)/uint64(o.Step) + 1
	case o.Step < 0 && o.Start > o.End:
		return (uint64(o.Start)-uint64(o.End)-1)/-uint64(o.Step) + 1
	}
	return 0
}

func (o *Range) output([]*Node) []*expr.Expr { return []*expr.Expr{o.Column} }
func (o *Range) mapped(m *mapper) Op {
	return &Range{o.Start, o.End, o.Step, o.Slices, m.definedOne(o.Column)}
}

// Values is rows held in the plan: Spark's LocalRelation. It runs as min(rows, leaf parallelism) tasks.
type Values struct {
	Columns []*expr.Expr
	Rows    *vector.Batch
}

// NoValues returns a relation that is known, before anything runs, to have no rows.
func NoValues(columns []*expr.Expr) *Node {
	return New(&Values{columns, vector.NewBatch(expr.Types(columns))})
}

func (o *Values) output([]*Node) []*expr.Expr { return o.Columns }
func (o *Values) mapped(m *mapper) Op         { return &Values{m.defined(o.Columns), o.Rows} }

// OneRow is the input of a SELECT without FROM: one task, one row, no columns.
type OneRow struct{}

func (*OneRow) output([]*Node) []*expr.Expr { return nil }
func (o *OneRow) mapped(*mapper) Op         { return o }

// Empty stands for a part of a plan that was found at run time to have no rows. It has no tasks.
type Empty struct{ Columns []*expr.Expr }

func (o *Empty) output([]*Node) []*expr.Expr { return o.Columns }
func (o *Empty) mapped(m *mapper) Op         { return &Empty{m.defined(o.Columns)} }
