package results

// The names in a Decision of the rules that Spark has, whichever engine ran them.
const (
	CoalesceShufflePartitions         = "CoalesceShufflePartitions"
	SwitchToBroadcast                 = "SwitchToBroadcast"
	SwitchToShuffledHash              = "SwitchToShuffledHash"
	DemoteBroadcast                   = "DemoteBroadcast"
	OptimizeShuffleWithLocalRead      = "OptimizeShuffleWithLocalRead"
	OptimizeSkewedJoin                = "OptimizeSkewedJoin"
	OptimizeSkewInRebalancePartitions = "OptimizeSkewInRebalancePartitions"
	PropagateEmptyRelation            = "PropagateEmptyRelation"
	EliminateLimits                   = "EliminateLimits"
	OptimizeOneRowPlan                = "OptimizeOneRowPlan"
	ReuseExchange                     = "ReuseExchange"
	ReuseSubquery                     = "ReuseSubquery"
	DynamicPartitionPruning           = "DynamicPartitionPruning"
)
