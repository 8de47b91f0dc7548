package join

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// picks is the rows that one side contributes to a batch.
type picks struct {
	// from is nil, or has no rows, if the side is NULL throughout.
	from *vector.Batch
	rows []int32
	// whole says that rows is every row of from once, so that nothing need be moved.
	whole bool
	// absent, if set, is true where the side is NULL, whatever row is named there.
	absent []bool
}

// gatherer builds batches of some of a join's columns.
type gatherer struct {
	columns []*expr.Expr
	// streamed and held give each column's position in that side, or -1. The Exists column is in neither.
	streamed, held []int
	buffers        []vector.Buffer
	out            vector.Batch
}

func (j *Join) newGatherer(columns []*expr.Expr) *gatherer {
	g := &gatherer{columns: columns, buffers: make([]vector.Buffer, len(columns))}
	g.out.Columns = make([]*vector.Vector, len(columns))
	for _, column := range columns {
		g.streamed = append(g.streamed, expr.Position(j.Streamed, column.ID))
		g.held = append(g.held, expr.Position(j.Held, column.ID))
	}
	return g
}

func (g *gatherer) gather(rows int, streamed, held picks, exists []bool) *vector.Batch {
	g.out.Rows = rows
	for c, column := range g.columns {
		switch buffer := &g.buffers[c]; {
		case g.streamed[c] >= 0:
			g.out.Columns[c] = streamed.take(buffer, g.streamed[c], column.Type, rows)
		case g.held[c] >= 0:
			g.out.Columns[c] = held.take(buffer, g.held[c], column.Type, rows)
		default:
			g.out.Columns[c] = buffer.Reset(column.Type, rows)
			for i, flag := range exists {
				buffer.Slots[i] = int64(simd.Count(flag))
			}
		}
	}
	return &g.out
}

func (p *picks) take(buffer *vector.Buffer, column int, t types.Type, rows int) *vector.Vector {
	switch {
	case p.from == nil || p.from.Rows == 0:
		return buffer.Repeat(vector.Constant(t, types.NullValue(), 1), 0, rows)
	case p.whole:
		return p.from.Columns[column]
	}
	v := buffer.Take(p.from.Columns[column], p.rows)
	if p.absent == nil {
		return v
	}
	if v.Nulls == nil {
		v.Nulls = p.absent
		return v
	}
	for i, absent := range p.absent {
		v.Nulls[i] = simd.Count(v.Nulls[i])|simd.Count(absent) != 0
	}
	return v
}
