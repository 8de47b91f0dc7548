package aqe

import (
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/results"
)

// The names of the rules, in decisions and in golden files.
const (
	adaptiveExecution    = "AdaptiveExecution"
	coalescePartitions   = results.CoalesceShufflePartitions
	switchToBroadcast    = results.SwitchToBroadcast
	switchToShuffledHash = results.SwitchToShuffledHash
	demoteBroadcast      = results.DemoteBroadcast
	localRead            = results.OptimizeShuffleWithLocalRead
	skewedJoin           = results.OptimizeSkewedJoin
	splitRebalance       = results.OptimizeSkewInRebalancePartitions
	propagateEmpty       = results.PropagateEmptyRelation
	eliminateLimits      = results.EliminateLimits
	oneRowPlan           = results.OptimizeOneRowPlan
	reuseExchange        = results.ReuseExchange
	reuseSubquery        = results.ReuseSubquery
	dynamicPruning       = results.DynamicPartitionPruning

	smallSideFirst   = "SmallSideFirst"
	reorderJoins     = "ReorderJoins"
	runtimeFilters   = "RuntimeFilters"
	hashJoins        = "HashJoins"
	choosePartitions = "ChoosePartitions"
	spreadJoins      = "SpreadExplodingJoins"
	dropNullChecks   = "DropNullChecks"

	hashAggregates        = "HashAggregates"
	aggregateBeforeExpand = "AggregateBeforeExpand"
	longerAggregates      = "LongerAggregates"
	windowAsJoin          = "WindowAsJoin"
	spreadSets            = "SpreadLargeSets"
	limitDistincts        = "LimitDistinct"
	answerFromFooters     = "AnswerFromFooters"
)

// Spark's names for the logical rules, as spark.sql.adaptive.optimizer.excludedRules takes them.
const (
	propagateEmptyClass  = "org.apache.spark.sql.execution.adaptive.AQEPropagateEmptyRelation"
	localRelationClass   = "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation"
	joinSelectionClass   = "org.apache.spark.sql.execution.adaptive.DynamicJoinSelection"
	eliminateLimitsClass = "org.apache.spark.sql.catalyst.optimizer.EliminateLimits"
	oneRowPlanClass      = "org.apache.spark.sql.catalyst.optimizer.OptimizeOneRowPlan"
)

// Rule describes a built-in rule.
type Rule struct {
	Name        string
	Description string
	// Off holds the settings that switch the rule off.
	Off map[string]string
	// BeyondSpark marks a rule that Spark lacks. It is off, except in the max preset.
	BeyondSpark bool
}

// Rules lists the built-in rules.
func Rules() []Rule {
	off := func(key string) settings { return settings{key: "false"} }
	excluded := func(class string) settings { return settings{conf.AdaptiveExcludedRules.Key: class} }
	return []Rule{
		{coalescePartitions, "Merges neighbouring small partitions of a shuffle into one task.", off(conf.Coalesce.Key), false},
		{switchToBroadcast, "Broadcasts a side of a join that measures smaller than it was estimated.", settings{conf.AdaptiveBroadcastSize.Key: "-1"}, false},
		{demoteBroadcast, "Keeps the shuffled join when a small side leaves most partitions empty.", settings{conf.NonEmptyRatio.Key: "0"}, false},
		{switchToShuffledHash, "Hashes a side whose partitions are all small, instead of sorting both.", settings{conf.ShuffledHashSize.Key: "0"}, false},
		{localRead, "Reads a shuffle by map task once nothing needs its partitioning.", off(conf.LocalRead.Key), false},
		{skewedJoin, "Splits a join's skewed partitions, and repeats the other side's for each slice.", off(conf.SkewJoin.Key), false},
		{splitRebalance, "Splits the partitions of a REBALANCE that exceed the advisory size.", off(conf.SplitRebalance.Key), false},
		{propagateEmpty, "Removes the operators that an empty stage makes pointless.", excluded(propagateEmptyClass), false},
		{eliminateLimits, "Removes a limit whose input is known to be within it.", excluded(eliminateLimitsClass), false},
		{oneRowPlan, "Removes sorts and DISTINCTs of at most one row.", excluded(oneRowPlanClass), false},
		{reuseExchange, "Runs equal exchanges once.", off(conf.ReuseExchange.Key), false},
		{reuseSubquery, "Runs equal subqueries once.", off(conf.ReuseSubquery.Key), false},
		{dynamicPruning, "Skips the key=value folders that a join's other side rules out.", off(conf.DynamicPruning.Key), false},
		{smallSideFirst, "Runs the cheapest stage before the others start, so that a large side is filtered or never shuffled.", off(conf.SmallSideFirst.Key), true},
		{reorderJoins, "Orders inner joins by their estimated rows, from footers and samples and then from measured stages.", off(conf.ReorderJoins.Key), true},
		{runtimeFilters, "Filters scans that have not started by the join keys of a finished side.", off(conf.RuntimeFilters.Key), true},
		{hashJoins, "Hashes the smaller side of a join of any type, and streams the other past it without a shuffle.", off(conf.HashJoins.Key), true},
		{choosePartitions, "Gives a shuffle as many partitions as its estimated size needs.", off(conf.ChoosePartitions.Key), true},
		{spreadJoins, "Deals out the few rows of a join that makes many pairs of each.", off(conf.SpreadJoins.Key), true},
		{dropNullChecks, "Drops IS NOT NULL where footers show no NULL, so that a subquery that is used twice runs once.", off(conf.DropNullChecks.Key), true},
		{hashAggregates, "Hashes the groups where Spark would sort the rows, as for the minimum of a string.", off(conf.HashAggregates.Key), true},
		{aggregateBeforeExpand, "Aggregates the rows of grouping sets once, and copies only their groups.", off(conf.AggregateBeforeExpand.Key), true},
		{longerAggregates, "Runs a partial aggregate in fewer tasks when that lets it merge many more rows.", off(conf.LongerAggregates.Key), true},
		{windowAsJoin, "Groups a table and joins the groups back, instead of sorting it for aggregates over whole partitions.", off(conf.WindowAsJoin.Key), true},
		{spreadSets, "Removes the duplicates of a large collect_set in all tasks, so that a hot key's own task only joins lists.", off(conf.SpreadSets.Key), true},
		{limitDistincts, "Stops each task of a DISTINCT under a LIMIT once it has found enough rows.", off(conf.LimitDistinct.Key), true},
		{answerFromFooters, "Takes a whole table's counts, minima and maxima from its Parquet footers.", off(conf.AnswerFromFooters.Key), true},
	}
}
