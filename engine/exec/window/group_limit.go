package window

import (
	"github.com/aqebench/aqebench/engine/exec/sorting"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// GroupLimit finds, in a stream of sorted rows, those whose rank in their partition is within a limit.
// Like Spark's, for rank and dense_rank it also keeps the first row beyond, which counts in a shuffle's size. The filter above drops it.
type GroupLimit struct {
	partition, order sorting.Keys
	dense, byRow     bool
	limit            int64

	last            *vector.Batch // the row before the batch, once there is one
	rows, rank      int64
	fresh, overtake []bool
	kept            []int32
}

// NewGroupLimit returns a GroupLimit for one stream. The rank is row_number, rank or dense_rank.
func NewGroupLimit(columns []types.Type, partition, order sorting.Keys, rank string, limit int64) *GroupLimit {
	return &GroupLimit{
		partition: partition, order: order, dense: rank == "dense_rank", byRow: rank == "row_number", limit: limit,
		last: vector.NewBatch(columns),
	}
}

// Select returns the rows of the stream's next batch to keep.
func (g *GroupLimit) Select(b *vector.Batch) ([]int32, error) {
	g.fresh = g.changes(g.partition, b, g.fresh)
	if !g.byRow {
		g.overtake = g.changes(g.order, b, g.overtake)
	}
	g.kept = g.kept[:0]
	for row, fresh := range g.fresh {
		before := g.rank
		switch g.rows++; {
		case fresh:
			g.rows, g.rank = 1, 1
		case g.dense && g.overtake[row]:
			g.rank++
		case g.byRow || g.overtake[row]:
			g.rank = g.rows
		}
		if g.rank <= g.limit || !g.byRow && before <= g.limit {
			g.kept = append(g.kept, int32(row))
		}
	}
	g.last.Clear()
	return g.kept, g.last.AppendRows(b, []int32{int32(b.Rows - 1)})
}

// changes marks the rows whose keys differ from those of the row before.
func (g *GroupLimit) changes(keys sorting.Keys, b *vector.Batch, changed []bool) []bool {
	changed = vector.Resize(changed, b.Rows)
	clear(changed)
	changed[0] = g.last.Rows == 0 || keys.Compare(g.last, 0, b, 0) != 0
	keys.MarkChanges(b, changed)
	return changed
}
