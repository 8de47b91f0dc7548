package querygen

import (
	"maps"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine/conf"
)

// Config is a way to run a query. None may change its rows.
type Config struct {
	// Settings include the preset's.
	Settings map[string]string
	// StageOrder, if not 0, seeds the order in which the planner hears of stages.
	StageOrder uint64
	Resources
}

// Resources may not even change a decision.
type Resources struct {
	Threads, BatchRows int
	// MemoryLimit is 0 for the machine's.
	MemoryLimit int64
}

var ample = Resources{Threads: 1, BatchRows: 4096}

// Reference is the plainest way to run a query: without AQE or broadcasts, in one partition.
func Reference(ansi bool) Config {
	return Config{Resources: ample, Settings: map[string]string{
		conf.ANSI.Key: strconv.FormatBool(ansi), conf.Adaptive.Key: "false", conf.BroadcastSize.Key: "-1",
		conf.ShufflePartitions.Key: "1", conf.DefaultParallelism.Key: "1", conf.ShuffleCompress.Key: "false",
	}}
}

// Order returns the order of stages, afresh for one run.
func (c Config) Order() aqe.Order {
	if c.StageOrder == 0 {
		return nil
	}
	d := newDice(c.StageOrder, 0)
	return func(_ string, pending int) []int { return d.Perm(pending)[:1+d.IntN(pending)*d.IntN(2)] }
}

// knob is a setting, how often in a hundred it is set, and its values. Sizes are as small as the tables are.
type knob struct {
	key     string
	percent int
	values  string
}

var sparkKnobs = []knob{
	{conf.ShufflePartitions.Key, 100, "2 3 4 5 5 7 8"},
	{conf.BroadcastSize.Key, 85, "-1 -1 -1 -1 200 3k"},
	{conf.AdaptiveBroadcastSize.Key, 60, "-1 100 1k 8k 1m"},
	{conf.AdvisoryPartitionSize.Key, 85, "1 100 300 1k 8k"},
	{conf.MinPartitionSize.Key, 80, "1 1 200 2k"},
	{conf.SkewThreshold.Key, 80, "0 0 100 1k"},
	{conf.SkewFactor.Key, 80, "0 0.5 1 1 2"},
	{conf.ForceSkewJoin.Key, 40, "true"},
	{conf.ShuffledHashSize.Key, 20, "1k 8k 64m"},
	{conf.NonEmptyRatio.Key, 20, "0 0.5 1"},
	{conf.ParallelismFirst.Key, 25, "false"},
	{conf.InitialPartitionNum.Key, 8, "6 11"},
	{conf.Coalesce.Key, 12, "false"},
	{conf.LocalRead.Key, 20, "false"},
	{conf.OptimizeFinalStage.Key, 5, "false"},
	{conf.ForceAdaptive.Key, 5, "true"},
	{conf.PreferSortMerge.Key, 10, "false"},
	{conf.ReuseExchange.Key, 8, "false"},
	{conf.ReuseSubquery.Key, 8, "false"},
	{conf.NullAwareAntiJoin.Key, 10, "false"},
	{conf.CoPartitionOnAllKeys.Key, 10, "false"},
	{conf.DistributeOnAllKeys.Key, 8, "true"},
	{conf.PruneFromBroadcastOnly.Key, 15, "false"},
	{conf.TopKThreshold.Key, 10, "0 3"},
}

// splittingKnobs split every join that can be split, which takes too many settings at once to come about by chance.
var splittingKnobs = []knob{
	{conf.BroadcastSize.Key, 100, "-1"},
	{conf.AdaptiveBroadcastSize.Key, 100, "-1"},
	{conf.AdvisoryPartitionSize.Key, 100, "1 1 100"},
	{conf.SkewThreshold.Key, 100, "0"},
	{conf.SkewFactor.Key, 100, "0 0.5 1"},
}

var otherKnobs = []knob{
	{conf.ShufflePartitions.Key, 10, "1 1 16 16 37 200 auto auto"},
	{conf.DefaultParallelism.Key, 50, "1 2 3 7 7"},
	{conf.Adaptive.Key, 8, "false"},
	{conf.ShuffleCompress.Key, 30, "true"},
	{conf.LossyStatusPartitions.Key, 8, "1"},
	{conf.MaxFileSplit.Key, 10, "700 4k"},
	{conf.MaxSinglePartitionSize.Key, 8, "0"},
	{conf.UnionPartitioning.Key, 8, "false"},
	{conf.RemoveRedundantSorts.Key, 5, "false"},
	{conf.PropagateConstraints.Key, 8, "false"},
	{conf.CacheMayRepartition.Key, 20, "true"},
	{conf.WindowGroupLimitRank.Key, 10, "-1"},
	{conf.MaxBuildSize.Key, 35, "0 300 4k"},
	{conf.LongerAggregateRows.Key, 50, "1 10"},
	{conf.ExcludedRules.Key, 15, strings.Join(optimizerRules(), " ")},
}

// optimizerRules names rewrites whose absence must not change a row.
func optimizerRules() []string {
	rules := strings.Fields(`PushDownPredicates LimitPushDown CollapseProject ConvertToLocalRelation PropagateEmptyRelation ReorderJoin EliminateOuterJoin
		PushDownLeftSemiAntiJoin PushLeftSemiLeftAntiThroughJoin FoldablePropagation RemoveRedundantAggregates InferFiltersFromConstraints
		PushExtraPredicateThroughJoin EliminateSorts OptimizeOneRowPlan MergeScalarSubqueries ColumnPruning`)
	for i, rule := range rules {
		rules[i] = "org.apache.spark.sql.catalyst.optimizer." + rule
	}
	return rules
}

func (c Config) turn(d dice, knobs []knob) {
	for _, k := range knobs {
		if d.percent(k.percent) {
			c.Settings[k.key] = pick(d, strings.Fields(k.values))
		}
	}
}

func sparkConfig(d dice, ansi bool) Config {
	c := Config{Resources: ample, Settings: map[string]string{
		conf.ANSI.Key: strconv.FormatBool(ansi), conf.DefaultParallelism.Key: "4", conf.ShuffleCompress.Key: "false",
	}}
	if c.turn(d, sparkKnobs); d.percent(40) {
		c.turn(d, splittingKnobs)
	}
	return c
}

func anyConfig(d dice, ansi bool, presetName string) Config {
	c := sparkConfig(d, ansi)
	preset, err := conf.Preset(presetName)
	if err != nil {
		panic(err) // the names are those of presets
	}
	own := preset.Changed()
	maps.Copy(own, c.Settings)
	c.Settings = own
	c.turn(d, otherKnobs)
	if d.percent(20) {
		for _, setting := range conf.Describe() {
			if strings.HasPrefix(setting.Key, "aqebench.") && (setting.Default == "true" || setting.Default == "false") {
				c.turn(d, []knob{{setting.Key, 35, "true false"}})
			}
		}
	}
	if d.percent(40) {
		c.StageOrder = d.Uint64()
	}
	if d.percent(35) {
		c.Resources = Resources{1 + d.IntN(4), pick(d, []int{1, 3, 16, 16, 100, 100, 4096}), pick(d, []int64{0, 32 << 10, 64 << 10, 64 << 10, 256 << 10})}
	}
	return c
}
