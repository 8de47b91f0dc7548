package conf

const ours = "aqebench."

// Our own settings.
var (
	BatchRows  = define(ours+"batchRows", "4096", intBetween(1, 1<<16), "Rows that operators pass at a time. It changes no result and no decision.")
	SparkSizes = define(ours+"sparkSizes", "true", parseBool, "Cut, partition and measure exactly as Spark does. Off, scans have more and even tasks, and shuffles a cheaper hash and plain column sizes.")
)

// The switches of the rules that Spark lacks. The max preset turns them all on.
var (
	SmallSideFirst         = define(ours+"smallSideFirst", "false", parseBool, "Run one stage at a time, the cheapest first, so that each is planned with all that the others found.")
	ReorderJoins           = define(ours+"reorderJoins", "false", parseBool, "Order inner joins by estimated rows, and again as stages measure them.")
	RuntimeFilters         = define(ours+"runtimeFilters", "false", parseBool, "Filter scans that have not started by the join keys of finished broadcasts.")
	HashJoins              = define(ours+"hashJoins", "false", parseBool, "Hash the smaller side of every join, whatever its type, instead of sorting both.")
	MaxBuildSize           = define(ours+"hashJoins.maxBuildSize", "1GB", sizeFrom(0), "The largest estimated side that all tasks share; a larger one is shuffled. It is lowered to an eighth of the memory limit.")
	ChoosePartitions       = define(ours+"choosePartitions", "false", parseBool, "Choose each shuffle's partition count from its estimated size.")
	SpreadJoins            = define(ours+"spreadExplodingJoins", "false", parseBool, "Repartition the streamed side of a hash or nested-loop join that makes many pairs of few rows.")
	DropNullChecks         = define(ours+"dropNullChecks", "false", parseBool, "Drop IS NOT NULL on columns whose Parquet footers count no NULL.")
	HashAggregates         = define(ours+"hashAggregates", "false", parseBool, "Hash the groups of every aggregate, instead of sorting for a state of varying length.")
	AggregateBeforeExpand  = define(ours+"aggregateBeforeExpand", "false", parseBool, "Aggregate the rows of a ROLLUP, CUBE or GROUPING SETS once, and copy only their groups.")
	LongerAggregates       = define(ours+"longerAggregates", "false", parseBool, "Give a partial aggregate one task to a core when its groups would seldom repeat within a shorter one.")
	LongerAggregateRows    = define(ours+"longerAggregates.minRows", "100000", intBetween(1, 1<<30), "The fewest estimated rows of such a task.")
	AnswerFromFooters      = define(ours+"answerFromFooters", "false", parseBool, "Take the counts, minima and maxima of a whole table from its Parquet footers where they are exact.")
	TopThreshold           = define(ours+"topThreshold", "false", parseBool, "Have the scan under ORDER BY with LIMIT drop the rows and row groups that can no longer be among the first.")
	RangeJoins             = define(ours+"rangeJoins", "false", parseBool, "Sort the broadcast side of a join that has only inequalities, and search it instead of trying every row.")
	SpreadSets             = define(ours+"spreadLargeSets", "false", parseBool, "Plan collect_set of a column with many values as collect_list(DISTINCT ...), which shuffles on the value too.")
	LimitDistinct          = define(ours+"limitDistinct", "false", parseBool, "Stop each task of a DISTINCT under a LIMIT once it has found enough rows.")
	KeyedDomains           = define(ours+"keyedDomains", "false", parseBool, "Join a subquery that is correlated by an inequality to its outer values by its equalities too, instead of pairing all.")
	WindowAsJoin           = define(ours+"windowAsJoin", "false", parseBool, "Compute a window's aggregates over long, whole partitions by grouping the table and joining the groups back.")
	SkipPartialAggregation = define(ours+"skipPartialAggregation", "false", parseBool, "Pass rows through a partial aggregate that finds few repeats. It has no effect with aqebench.sparkSizes on.")
)
