package conf

// Our own settings.
var (
	BatchRows  = define("aqebench.batchRows", "4096", intBetween(1, 1<<16), "Rows that operators pass at a time. It changes no result and no decision.")
	SparkSizes = define("aqebench.sparkSizes", "true", parseBool, "Partition and measure shuffles exactly as Spark does. Off, a cheaper hash and plain column sizes are used.")
)

// SkipPartialAggregation is a setting of the max preset.
var SkipPartialAggregation = define("aqebench.skipPartialAggregation", "false", parseBool, "Pass rows through a partial aggregate that finds few repeats. It has no effect with aqebench.sparkSizes on.")
