package plan

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/vector"
	"github.com/aqebench/aqebench/results"
)

// Stage is a leaf of a physical plan that stands for a part which has started to run.
type Stage struct {
	Ref  results.StageRef
	Kind results.StageKind
	// Plan is what runs: its root is the Shuffle, the Broadcast, the cache's Scan or the query's own root.
	Plan *Node
	// Columns match Plan's output by position.
	Columns []*expr.Expr
	// Original identifies the exchange as it stood before the rules reshaped the reads below it.
	Original Fingerprint
	// Reused says that the stage shares the output of an equal one, whose Plan it holds.
	Reused bool
	// Result is nil until the planner hears that the stage has ended. It is the only part of a plan that ever changes.
	Result *StageResult
}

func (o *Stage) output([]*Node) []*expr.Expr { return o.Columns }
func (o *Stage) mapped(*mapper) Op           { return o }

// Adaptive is Spark's AdaptiveSparkPlan: a leaf that holds a query's plans, for show. Final is nil until the query has run.
type Adaptive struct{ Initial, Final *Node }

func (o *Adaptive) output([]*Node) []*expr.Expr { return o.Initial.Output }
func (o *Adaptive) mapped(*mapper) Op           { return o }

// StageResult is what a finished stage produced.
type StageResult struct {
	// Rows and DataSize are Spark's runtime statistics.
	Rows, DataSize int64
	Tasks          []results.Task
	// Blocks is set for a shuffle.
	Blocks BlockSizes
	// HasNullKey is set for a null-aware broadcast that met one.
	HasNullKey bool
	// Data holds the rows of a shuffle or a broadcast, in a form that only the executor knows.
	Data StageData
	// Partitions holds the rows of any other stage. The batches own their memory.
	Partitions [][]*vector.Batch
}

// StageData is a stage's rows.
type StageData interface {
	// Release gives back the memory and files. Nothing may read the stage afterwards.
	Release()
}

// BlockSizes is a shuffle's block sizes as Spark would report them: framed, compressed and rounded.
type BlockSizes interface {
	// Maps is the number of map tasks. With none, Spark has no statistics for the shuffle.
	Maps() int
	// BytesByReducer has an entry for each reducer, even with no maps. A range shuffle may have fewer reducers than it asked for.
	BytesByReducer() []int64
	// BytesByMap has an entry for each map task.
	BytesByMap(reducer int) []int64
}

// StageLeaf is Spark's LogicalQueryStage: a leaf of a logical plan that stands for a part which is already planned around a stage.
type StageLeaf struct {
	// Replaced is the logical subtree.
	Replaced *Node
	// Physical is its plan: the stage itself, or operators over it, such as a final aggregate.
	Physical *Node
}

func (o *StageLeaf) output([]*Node) []*expr.Expr { return o.Replaced.Output }
func (o *StageLeaf) mapped(*mapper) Op           { return o }

// Direct returns the stage if the leaf is nothing more than that, or else nil.
func (o *StageLeaf) Direct() *Stage {
	stage, _ := As[*Stage](o.Physical)
	return stage
}

// StageOf returns the stage that a logical node is nothing more than, or nil.
func StageOf(n *Node) *Stage {
	if leaf, ok := As[*StageLeaf](n); ok {
		return leaf.Direct()
	}
	return nil
}

// Finished returns the leaf's first stage if that has ended, or else nil.
func (o *StageLeaf) Finished() *Stage {
	if first := o.Physical.Find(Is[*Stage]); first != nil && first.Op.(*Stage).Result != nil {
		return first.Op.(*Stage)
	}
	return nil
}

// KnownRows returns a row count that tells whether the leaf is empty: that of a finished stage
// which is the leaf itself or directly under its aggregate with keys.
func (o *StageLeaf) KnownRows() (rows int64, known bool) {
	stage := o.Direct()
	if agg, ok := As[*PhysicalAggregate](o.Physical); ok && len(agg.Keys) > 0 {
		stage, _ = As[*Stage](o.Physical.Child())
	}
	if stage == nil || stage.Result == nil {
		return 0, false
	}
	return stage.Result.Rows, true
}

// HotKey is a frequent key of a shuffle's reducer.
type HotKey struct {
	// Text is the value as SQL would cast it, or NULL. Several keys are in brackets, separated by commas.
	Text string
	// Share is the part of the reducer's rows that have the key.
	Share float64
}
