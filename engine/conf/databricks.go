package conf

const databricks = "spark.databricks."

// Databricks' settings, as read from its documentation. They are unset outside the databricks preset.
var (
	DatabricksAdaptive      = define(databricks+"optimizer.adaptive.enabled", "", parseBool, "Databricks' master switch for AQE.")
	DatabricksBroadcastSize = define(databricks+"adaptive.autoBroadcastJoinThreshold", "", ParseSize, "The largest measured side to broadcast, unless spark.sql.adaptive.autoBroadcastJoinThreshold is set.")
	DatabricksEmptyRelation = define(databricks+"adaptive.emptyRelationPropagation.enabled", "", parseBool, "Simplify a plan around a stage that turns out empty.")
	AutoOptimizeShuffle     = define(databricks+"adaptive.autoOptimizeShuffle.enabled", "", parseBool, "The same as spark.sql.shuffle.partitions=auto.")
	AutoPartitionSize       = define(databricks+"adaptive.autoOptimizeShuffle.preshufflePartitionSizeInBytes", "128MB", sizeFrom(1), "Bytes of input for each shuffle partition when their count is auto.")
)
