package conf

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"time"

	"github.com/aqebench/aqebench/engine/internal/calendar"
)

// MaxPartitions is the most partitions that a shuffle, a range or a setting may ask for.
const MaxPartitions = 1 << 20

// AutoPartitions is the value of ShufflePartitions when it is set to auto.
const AutoPartitions = 0

const (
	sql      = "spark.sql."
	adaptive = sql + "adaptive."
	coalesce = adaptive + "coalescePartitions."
	pruning  = sql + "optimizer.dynamicPartitionPruning."
)

var (
	parseCount     = intBetween(1, MaxPartitions)
	parseThreshold = intBetween(-1, math.MaxInt32)
)

// Spark's adaptive settings.
var (
	Adaptive                = define(adaptive+"enabled", "true", parseBool, "Re-plan a query from the measured sizes of its stages.")
	ForceAdaptive           = define(adaptive+"forceApply", "false", parseBool, "Use AQE even for a plan with no exchange and no subquery.")
	AdaptiveStreaming       = define(adaptive+"streaming.stateless.enabled", "true", parseBool, "Use AQE for each micro-batch of a stream.")
	OptimizeFinalStage      = define(adaptive+"applyFinalStageShuffleOptimizations", "true", parseBool, "Coalesce, split and read locally in the result stage too.")
	advisoryPartitionSizeV2 = define(adaptive+"shuffle.targetPostShuffleInputSize", "64MB", sizeFrom(1), "The older name of advisoryPartitionSizeInBytes.")
	AdvisoryPartitionSize   = define(adaptive+"advisoryPartitionSizeInBytes", "", sizeFrom(1), "The size that coalescing and splitting aim for. Unset, it is targetPostShuffleInputSize: 64MB.")
	Coalesce                = define(coalesce+"enabled", "true", parseBool, "Merge neighbouring small partitions of a shuffle.")
	ParallelismFirst        = define(coalesce+"parallelismFirst", "true", parseBool, "Keep as many partitions as the default parallelism, even if they are below the advisory size.")
	MinPartitionSize        = define(coalesce+"minPartitionSize", "1MB", sizeFrom(1), "The smallest partition that coalescing leaves.")
	MinPartitionNum         = define(coalesce+"minPartitionNum", "", parseCount, "The fewest partitions that coalescing aims for. It overrides parallelismFirst.")
	InitialPartitionNum     = define(coalesce+"initialPartitionNum", "", parseCount, "Partitions of a shuffle before coalescing. Unset, it is spark.sql.shuffle.partitions.")
	SkewJoin                = define(adaptive+"skewJoin.enabled", "true", parseBool, "Split the skewed partitions of a join.")
	SkewFactor              = define(adaptive+"skewJoin.skewedPartitionFactor", "5.0", floatFrom(0), "A skewed partition is more than this many times the median.")
	SkewThreshold           = define(adaptive+"skewJoin.skewedPartitionThresholdInBytes", "256MB", ParseSize, "A skewed partition is also larger than this.")
	ForceSkewJoin           = define(adaptive+"forceOptimizeSkewedJoin", "false", parseBool, "Split a skewed join even if that costs another shuffle.")
	LocalRead               = define(adaptive+"localShuffleReader.enabled", "true", parseBool, "Read a shuffle by map task once its partitioning is no longer needed.")
	SplitRebalance          = define(adaptive+"optimizeSkewsInRebalancePartitions.enabled", "true", parseBool, "Split the partitions of a REBALANCE that exceed the advisory size.")
	RebalanceSmallFactor    = define(adaptive+"rebalancePartitionsSmallPartitionFactor", "0.2", floatFrom(0), "A slice below this share of the advisory size joins its neighbour.")
	AdaptiveBroadcastSize   = define(adaptive+"autoBroadcastJoinThreshold", "", ParseSize, "The largest measured side to broadcast; -1 for none. Unset, it is spark.sql.autoBroadcastJoinThreshold.")
	ShuffledHashSize        = define(adaptive+"maxShuffledHashJoinLocalMapThreshold", "0", ParseSize, "Prefer a shuffled hash join when this is at least the advisory size and no partition of a side exceeds it.")
	NonEmptyRatio           = define(adaptive+"nonEmptyPartitionRatioForBroadcastJoin", "0.2", floatFrom(0), "Do not broadcast a side that fills less than this share of its partitions.")
	AdaptiveExcludedRules   = define(adaptive+"optimizer.excludedRules", "", parseList, "Logical rules to skip when re-planning, by Spark's class names, separated by commas.")
	CostEvaluator           = define(adaptive+"customCostEvaluatorClass", "", parseText, "The name of a registered cost evaluator that judges each re-plan.")
)

// Spark's planning settings.
var (
	ShufflePartitions      = define(sql+"shuffle.partitions", "200", parsePartitions, "Partitions of a shuffle, or auto to choose from the size of the query's tables.")
	DefaultParallelism     = define("spark.default.parallelism", "", parseCount, "The cores that plans are made for. Unset, it is this machine's count.")
	LeafParallelism        = define(sql+"leafNodeDefaultParallelism", "", parseCount, "Tasks of range(), VALUES and file scans. Unset, it is the default parallelism.")
	BroadcastSize          = define(sql+"autoBroadcastJoinThreshold", "10MB", ParseSize, "The largest estimated side to broadcast; -1 for none.")
	MaxBroadcastSize       = define(sql+"maxBroadcastTableSize", "8GB", sizeFrom(1), "A broadcast of this size or more fails.")
	MaxSinglePartitionSize = define(sql+"maxSinglePartitionBytes", "128MB", ParseSize, "The largest single-partition sides that are joined without a shuffle.")
	PreferSortMerge        = define(sql+"join.preferSortMergeJoin", "true", parseBool, "Plan a sort-merge join even where a shuffled hash join would fit.")
	ShuffledHashFactor     = define(sql+"shuffledHashJoinFactor", "3", intBetween(1, math.MaxInt32), "How many times smaller than the other a side must be to be hashed.")
	NullAwareAntiJoin      = define(sql+"optimizeNullAwareAntiJoin", "true", parseBool, "Plan NOT IN on one column as a broadcast hash join.")
	CoPartitionOnAllKeys   = define(sql+"requireAllClusterKeysForCoPartition", "true", parseBool, "A join reuses a partitioning only if it is on all the join's keys.")
	DistributeOnAllKeys    = define(sql+"requireAllClusterKeysForDistribution", "false", parseBool, "Any operator reuses a partitioning only if it is on all its keys.")
	UnionPartitioning      = define(sql+"unionOutputPartitioning", "true", parseBool, "A union keeps a partitioning that all its inputs share.")
	ReuseExchange          = define(sql+"exchange.reuse", "true", parseBool, "Run equal exchanges once.")
	ReuseSubquery          = define(sql+"execution.reuseSubquery", "true", parseBool, "Run equal subqueries once.")
	RemoveRedundantSorts   = define(sql+"execution.removeRedundantSorts", "true", parseBool, "Drop a sort whose input is in order already.")
	SortBeforeRepartition  = define(sql+"execution.sortBeforeRepartition", "true", parseBool, "Sort a task's rows before dealing them out round-robin.")
	RangeSampleSize        = define(sql+"execution.rangeExchange.sampleSizePerPartition", "100", parseCount, "Rows sampled for each partition of a range shuffle.")
	TopKThreshold          = define(sql+"execution.topKSortFallbackThreshold", "2147483632", parseThreshold, "ORDER BY with a LIMIT below this keeps only the top rows.")
	MaxFileSplit           = define(sql+"files.maxPartitionBytes", "128MB", sizeFrom(1), "The most bytes of files that one task reads.")
	FileOpenCost           = define(sql+"files.openCostInBytes", "4MB", sizeFrom(0), "What opening a file counts as when files are packed into tasks.")
	MinFileTasks           = define(sql+"files.minPartitionNum", "", parseCount, "The fewest tasks that a file scan aims for. Unset, it is the leaf parallelism.")
	MaxFileTasks           = define(sql+"files.maxPartitionNum", "", parseCount, "The most tasks that a file scan aims for.")
	FileCompressionFactor  = define(sql+"sources.fileCompressionFactor", "1.0", floatFrom(0), "A file's estimated size is its length times this.")
	PropagateConstraints   = define(sql+"constraintPropagation.enabled", "true", parseBool, "Infer filters from join conditions and other filters.")
	ExcludedRules          = define(sql+"optimizer.excludedRules", "", parseList, "Static logical rules to skip, by Spark's class names, separated by commas.")
	CacheMayRepartition    = define(sql+"optimizer.canChangeCachedPlanOutputPartitioning", "false", parseBool, "Let AQE reshape the last stage of a cached query.")
	WindowGroupLimitRank   = define(sql+"optimizer.windowGroupLimitThreshold", "1000", parseThreshold, "The highest rank filter that is applied before a window's shuffle.")
	DynamicPruning         = define(pruning+"enabled", "true", parseBool, "Skip key=value folders that a join's other side rules out.")
	DynamicPruningRatio    = define(pruning+"fallbackFilterRatio", "0.5", floatFrom(0), "The share of a table that dynamic pruning is assumed to skip.")
	PruneFromBroadcastOnly = define(pruning+"reuseBroadcastOnly", "true", parseBool, "Prune only where the join's own broadcast supplies the keys.")
	ANSI                   = define(sql+"ansi.enabled", "true", parseBool, "Fail on overflow, division by zero and invalid casts instead of giving NULL or wrapping.")
	TimeZone               = define(sql+"session.timeZone", "UTC", parseZone, "The zone in which timestamps are read and shown.")
)

// Spark's shuffle settings. Spark fixes these at start-up; here any query may change them.
var (
	ShuffleCompress       = define("spark.shuffle.compress", "true", parseBool, "Count shuffle blocks at their LZ4-compressed size.")
	LossyStatusPartitions = define("spark.shuffle.minNumPartitionsToHighlyCompress", "2000", intBetween(1, math.MaxInt32), "Above this many partitions a map task reports the mean size of its blocks.")
	AccurateBlockSize     = define("spark.shuffle.accurateBlockThreshold", "100MB", sizeFrom(0), "Blocks of this size or more are reported by themselves even then.")
	AccurateBlockFactor   = define("spark.shuffle.accurateBlockSkewedFactor", "-1.0", floatFrom(-1), "If positive, so are blocks this many times the median.")
	MaxAccurateBlocks     = define("spark.shuffle.maxAccurateSkewedBlockNumber", "100", parseCount, "The most blocks that the factor singles out.")
)

// AdvisorySize returns the size that coalescing and splitting aim for.
func (s *Settings) AdvisorySize() int64 {
	return AdvisoryPartitionSize.GetOr(s, advisoryPartitionSizeV2.Get(s))
}

// Parallelism returns the number of cores that plans are made for.
func (s *Settings) Parallelism() int { return DefaultParallelism.GetOr(s, runtime.GOMAXPROCS(0)) }

// LeafTasks returns the number of tasks that a leaf aims for.
func (s *Settings) LeafTasks() int { return LeafParallelism.GetOr(s, s.Parallelism()) }

// AdaptiveEnabled reports whether AQE is on.
func (s *Settings) AdaptiveEnabled() bool {
	return Adaptive.Get(s) && DatabricksAdaptive.GetOr(s, true)
}

// StartingPartitions returns the partition count of a shuffle that names none.
func (s *Settings) StartingPartitions() int {
	if s.AdaptiveEnabled() && Coalesce.Get(s) {
		return InitialPartitionNum.GetOr(s, ShufflePartitions.Get(s))
	}
	return ShufflePartitions.Get(s)
}

func parsePartitions(text string) (int, error) {
	if strings.EqualFold(text, "auto") {
		return AutoPartitions, nil
	}
	return parseCount(text)
}

func parseZone(text string) (*time.Location, error) {
	zone, ok := calendar.LoadZone(text)
	if !ok {
		return nil, fmt.Errorf("%q is not a time zone; use a name such as Europe/Paris or an offset such as +01:00", text)
	}
	return zone, nil
}
