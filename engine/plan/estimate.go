package plan

import (
	"math"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
)

// Stats is the planner's idea of a logical node's output.
type Stats struct {
	// Size is in bytes. It is a whole number, held as a float because products of sizes outgrow 64 bits.
	Size float64
	// Rows is negative when it is not known.
	Rows float64
	// Runtime says that the figures were measured.
	Runtime bool
}

const unknownRows = -1

// Estimator gives Spark's size estimates, as they are with the cost-based optimizer off.
// It remembers its answers, so it must not outlive the end of a stage.
type Estimator struct {
	compression float64
	stats       map[*Node]Stats
	keys        map[*Node][]expr.ColumnSet
}

// NewEstimator returns an Estimator.
func NewEstimator(settings *conf.Settings) *Estimator {
	return &Estimator{conf.FileCompressionFactor.Get(settings), map[*Node]Stats{}, map[*Node][]expr.ColumnSet{}}
}

// Estimate returns the statistics of a logical node.
func (e *Estimator) Estimate(n *Node) Stats {
	stats, known := e.stats[n]
	if !known {
		stats = e.estimate(n)
		e.stats[n] = stats
	}
	return stats
}

func (e *Estimator) estimate(n *Node) Stats {
	switch op := n.Op.(type) {
	case *Scan:
		if cache, ok := op.Table.(*Cache); ok {
			return cacheStats(cache)
		}
		return sized(math.Trunc(float64(op.Table.Size()) * e.compression))
	case *Range:
		return Stats{Size: 8 * float64(op.Len()), Rows: float64(op.Len())}
	case *Values:
		return sized(rowWidth(n) * float64(op.Rows.Rows))
	case *OneRow:
		return sized(1)
	case *Empty:
		return Stats{}
	case *StageLeaf:
		return e.leafStats(op)
	case *Sort, *Repartition, *Hint, *Shared, *RuntimeFilter:
		return e.Estimate(n.Child())
	case *LocalLimit:
		if op.N == 0 {
			return Stats{Size: 1}
		}
		return e.Estimate(n.Child())
	case *GlobalLimit:
		return e.limitStats(n, op)
	case *Aggregate:
		if len(op.Keys) == 0 {
			return Stats{Size: rowWidth(n), Rows: 1}
		}
		return e.rescaled(n)
	case *Project, *Filter, *Window:
		return e.rescaled(n)
	case *Expand:
		return sized(e.rescaled(n).Size * float64(len(op.Projections)))
	case *Union:
		return sized(e.fold(n, 0, func(sum, size float64) float64 { return sum + size }))
	case *Join:
		return e.joinStats(n, op)
	}
	return e.product(n)
}

func sized(size float64) Stats { return Stats{Size: size, Rows: unknownRows} }

func cacheStats(cache *Cache) Stats {
	if rows := cache.Filled(); rows != nil {
		return Stats{Size: float64(rows.Size), Rows: float64(rows.Rows)}
	}
	return sized(float64(cache.Estimate))
}

func rowWidth(n *Node) float64 {
	width := int64(8)
	for _, column := range n.Output {
		width += column.Type.DefaultSize()
	}
	return float64(width)
}

// rescaled assumes that every input row survives, which is why a filter never makes a side look small.
func (e *Estimator) rescaled(n *Node) Stats {
	return sized(max(1, math.Trunc(e.Estimate(n.Child()).Size*rowWidth(n)/rowWidth(n.Child()))))
}

func (e *Estimator) fold(n *Node, total float64, add func(total, size float64) float64) float64 {
	for _, child := range n.Children {
		total = add(total, e.Estimate(child).Size)
	}
	return total
}

func (e *Estimator) product(n *Node) Stats {
	return sized(e.fold(n, 1, func(product, size float64) float64 { return product * max(size, 1) }))
}

func (e *Estimator) limitStats(n *Node, op *GlobalLimit) Stats {
	input, rows := e.Estimate(n.Child()).Rows, float64(op.N)
	switch {
	case op.N == NoLimit:
		rows = max(0, input-float64(op.Offset))
	case input >= 0:
		rows = min(rows, input)
	}
	return Stats{Size: max(1, rows*rowWidth(n)), Rows: rows}
}

func (e *Estimator) joinStats(n *Node, op *Join) Stats {
	switch op.Type {
	case LeftSemi, LeftAnti:
		return e.Estimate(n.Child())
	case Inner, LeftOuter, RightOuter, FullOuter:
		keys, _ := EquiKeys(n)
		if len(keys[Left]) > 0 && (e.distinctOn(n.Children[Left], keys[Left]) || e.distinctOn(n.Children[Right], keys[Right])) {
			return sized(e.fold(n, 0, func(sum, size float64) float64 {
				if size <= 1 {
					return sum
				}
				return sum + size
			}))
		}
	}
	return e.product(n)
}

// leafStats sizes an aggregate by its partial phase's shuffle, not by its own output, as Spark does.
func (e *Estimator) leafStats(leaf *StageLeaf) Stats {
	stage := leaf.Finished()
	if stage == nil {
		return e.Estimate(leaf.Replaced)
	}
	result := stage.Result
	return Stats{Size: float64(result.DataSize), Rows: float64(leaf.rowsGiven(result)), Runtime: true}
}

func (o *StageLeaf) rowsGiven(result *StageResult) int64 {
	if agg, ok := As[*PhysicalAggregate](o.Physical); ok && len(agg.Keys) == 0 {
		return max(result.Rows, 1)
	}
	return result.Rows
}
