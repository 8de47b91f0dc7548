package mergejoin

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/vector"
)

// gatherer makes a batch from pairs of row numbers.
type gatherer struct {
	columns []*expr.Expr
	// A column comes from its position on one side, or from neither if it is the flag of an existence join.
	streamed, held []int
	buffers        []vector.Buffer
	present        []int32
	out            vector.Batch
}

func newGatherer(columns, streamed, held []*expr.Expr) *gatherer {
	g := &gatherer{columns: columns, buffers: make([]vector.Buffer, len(columns))}
	for i, column := range columns {
		g.streamed, g.held = append(g.streamed, expr.Position(streamed, column.ID)), append(g.held, expr.Position(held, column.ID))
		g.out.Columns = append(g.out.Columns, &g.buffers[i].Vector)
	}
	return g
}

func (g *gatherer) gather(streamed, held *vector.Batch, rows pairs, streamedOptional, heldOptional bool) *vector.Batch {
	g.out.Rows = len(rows.streamed)
	for i, column := range g.columns {
		switch buffer := &g.buffers[i]; {
		case g.streamed[i] >= 0:
			g.take(buffer, streamed.Columns[g.streamed[i]], rows.streamed, streamedOptional)
		case g.held[i] >= 0:
			g.take(buffer, held.Columns[g.held[i]], rows.held, heldOptional)
		default:
			flags := buffer.Reset(column.Type, g.out.Rows).Slots
			for row, verdict := range rows.held {
				flags[row] = int64(verdict - none)
			}
		}
	}
	return &g.out
}

func (g *gatherer) take(buffer *vector.Buffer, src *vector.Vector, rows []int32, optional bool) {
	if optional {
		g.present = buffer.TakeOrNull(src, rows, g.present)
	} else {
		buffer.Take(src, rows)
	}
}
