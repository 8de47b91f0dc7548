package conf

import "slices"

const ours = "aqebench."

// Our own settings.
var (
	BatchRows  = define(ours+"batchRows", "4096", intBetween(1, 1<<16), "Rows that operators pass at a time. It changes no result and no decision.")
	SparkSizes = define(ours+"sparkSizes", "true", parseBool, "Cut, partition and measure exactly as Spark does. Off, scans have more and even tasks, and shuffles a cheaper hash and plain column sizes.")
)

// The switches of the rules that Spark lacks. The max preset turns them all on.
var (
	SmallSideFirst         = beyondSpark("smallSideFirst", "Run one stage at a time, the cheapest first, so that each is planned with all that the others found.")
	ReorderJoins           = beyondSpark("reorderJoins", "Order inner joins by estimated rows, and again as stages measure them.")
	RuntimeFilters         = beyondSpark("runtimeFilters", "Filter scans that have not started by the join keys of finished broadcasts.")
	HashJoins              = beyondSpark("hashJoins", "Hash the smaller side of every join, whatever its type, instead of sorting both.")
	MaxBuildSize           = define(ours+"hashJoins.maxBuildSize", "1GB", sizeFrom(0), "The largest estimated side that all tasks share; a larger one is shuffled. It is lowered to an eighth of the memory limit.")
	ChoosePartitions       = beyondSpark("choosePartitions", "Choose each shuffle's partition count from its estimated size.")
	SpreadJoins            = beyondSpark("spreadExplodingJoins", "Repartition the streamed side of a hash or nested-loop join that makes many pairs of few rows.")
	DropNullChecks         = beyondSpark("dropNullChecks", "Drop IS NOT NULL on columns whose Parquet footers count no NULL.")
	HashAggregates         = beyondSpark("hashAggregates", "Hash the groups of every aggregate, instead of sorting for a state of varying length.")
	AggregateBeforeExpand  = beyondSpark("aggregateBeforeExpand", "Aggregate the rows of a ROLLUP, CUBE or GROUPING SETS once, and copy only their groups.")
	LongerAggregates       = beyondSpark("longerAggregates", "Give a partial aggregate one task to a core when its groups would seldom repeat within a shorter one.")
	LongerAggregateRows    = define(ours+"longerAggregates.minRows", "100000", intBetween(1, 1<<30), "The fewest estimated rows of such a task.")
	AnswerFromFooters      = beyondSpark("answerFromFooters", "Take the counts, minima and maxima of a whole table from its Parquet footers where they are exact.")
	TopThreshold           = beyondSpark("topThreshold", "Have the scan under ORDER BY with LIMIT drop the rows and row groups that can no longer be among the first.")
	RangeJoins             = beyondSpark("rangeJoins", "Sort the broadcast side of a join that has only inequalities, and search it instead of trying every row.")
	SpreadSets             = beyondSpark("spreadLargeSets", "Plan collect_set of a column with many values as collect_list(DISTINCT ...), which shuffles on the value too.")
	LimitDistinct          = beyondSpark("limitDistinct", "Stop each task of a DISTINCT under a LIMIT once it has found enough rows.")
	KeyedDomains           = beyondSpark("keyedDomains", "Join a subquery that is correlated by an inequality to its outer values by its equalities too, instead of pairing all.")
	WindowAsJoin           = beyondSpark("windowAsJoin", "Compute a window's aggregates over long, whole partitions by grouping the table and joining the groups back.")
	SkipPartialAggregation = beyondSpark("skipPartialAggregation", "Pass rows through a partial aggregate that finds few repeats. It has no effect with aqebench.sparkSizes on.")
)

var beyondSparkSwitches []Setting[bool]

func beyondSpark(name, doc string) Setting[bool] {
	on := define(ours+name, "false", parseBool, doc)
	beyondSparkSwitches = append(beyondSparkSwitches, on)
	return on
}

// GoesBeyondSpark reports whether a rule that Spark lacks is on.
func (s *Settings) GoesBeyondSpark() bool {
	return slices.ContainsFunc(beyondSparkSwitches, func(on Setting[bool]) bool { return on.Get(s) })
}
