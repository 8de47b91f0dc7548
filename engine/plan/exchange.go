package plan

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/results"
)

// PartitioningKind is a way of assigning rows to partitions.
type PartitioningKind uint8

// The kinds.
const (
	Unknown PartitioningKind = iota
	Single
	Hash
	ByOrder
	RoundRobin
)

// String returns Spark's name for the kind.
func (k PartitioningKind) String() string {
	return [...]string{"UnknownPartitioning", "SinglePartition", "hashpartitioning", "rangepartitioning", "RoundRobinPartitioning"}[k]
}

// Partitioning says which rows are in which of Count partitions. Only ByOrder heeds its keys' direction.
type Partitioning struct {
	Kind  PartitioningKind
	Keys  []SortKey
	Count int
	// Coalesced holds the reducers of each partition, once AQE has merged those of a Hash.
	Coalesced []results.BlockRange
}

// Origin says why a shuffle exists, which limits what AQE may do to it.
type Origin string

// The origins.
const (
	EnsureRequirements Origin = "ENSURE_REQUIREMENTS"
	RepartitionByCol   Origin = "REPARTITION_BY_COL"
	RepartitionByNum   Origin = "REPARTITION_BY_NUM"
	RebalanceByNone    Origin = "REBALANCE_PARTITIONS_BY_NONE"
	RebalanceByCol     Origin = "REBALANCE_PARTITIONS_BY_COL"
)

// Shuffle sends each row to the partition that Partitioning gives it.
type Shuffle struct {
	passThrough
	Partitioning Partitioning
	Origin       Origin
	// Qualified is that of the Repartition that the shuffle was planned from.
	Qualified bool
}

func (o *Shuffle) mapped(m *mapper) Op {
	changed := *o
	changed.Partitioning.Keys = m.order(o.Partitioning.Keys)
	return &changed
}

// Broadcast collects its input for every task above to read.
type Broadcast struct {
	passThrough
	// Keys are those of the hash join that it feeds. Without any, the stage only holds the rows:
	// a hash join builds its table on first use, and any other operator reads them as an ordinary input.
	Keys      []*expr.Expr
	NullAware bool
}

func (o *Broadcast) mapped(m *mapper) Op {
	return &Broadcast{Keys: m.list(o.Keys), NullAware: o.NullAware}
}

// IsExchange reports whether n is a shuffle or a broadcast.
func IsExchange(n *Node) bool { return Is[*Shuffle](n) || Is[*Broadcast](n) }

// ShuffleRead is Spark's AQEShuffleRead: it reads the shuffle stage below it with a task for each of Tasks.
// Within a task, rows come map by map, and reducer by reducer within each map.
type ShuffleRead struct {
	passThrough
	Tasks []ReadTask
}

func (o *ShuffleRead) mapped(*mapper) Op { return o }

// ReadKind says why a task reads the blocks that it does.
type ReadKind uint8

// The kinds, which are Spark's partition specs.
const (
	WholeReducers ReadKind = iota // Coalesced
	PartOfReducer                 // PartialReducer
	PartOfMap                     // PartialMapper
	WholeMaps                     // CoalescedMapper
)

// ReadTask is one task's share of a shuffle.
type ReadTask struct {
	Kind   ReadKind
	Blocks results.BlockRange
}
