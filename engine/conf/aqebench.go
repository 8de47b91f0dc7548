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
	SkipPartialAggregation = define(ours+"skipPartialAggregation", "false", parseBool, "Pass rows through a partial aggregate that finds few repeats. It has no effect with aqebench.sparkSizes on.")
)
