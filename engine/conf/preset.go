package conf

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// DefaultPreset decides as Spark does.
const DefaultPreset = "spark"

var presets = map[string]map[string]string{
	DefaultPreset: {},
	"databricks": {
		DatabricksAdaptive.Key:      "true",
		DatabricksBroadcastSize.Key: "30MB",
		DatabricksEmptyRelation.Key: "true",
	},
	"max": {
		SparkSizes.Key:             "false",
		SmallSideFirst.Key:         "true",
		ReorderJoins.Key:           "true",
		RuntimeFilters.Key:         "true",
		HashJoins.Key:              "true",
		ChoosePartitions.Key:       "true",
		SpreadJoins.Key:            "true",
		DropNullChecks.Key:         "true",
		HashAggregates.Key:         "true",
		AggregateBeforeExpand.Key:  "true",
		LongerAggregates.Key:       "true",
		AnswerFromFooters.Key:      "true",
		TopThreshold.Key:           "true",
		RangeJoins.Key:             "true",
		SpreadSets.Key:             "true",
		LimitDistinct.Key:          "true",
		KeyedDomains.Key:           "true",
		WindowAsJoin.Key:           "true",
		SkipPartialAggregation.Key: "true",
		ForceSkewJoin.Key:          "true",
		// A task whose hash table fits the processor's cache is fastest, and tasks cost next to nothing here.
		AdvisoryPartitionSize.Key: "1MB",
		MinPartitionSize.Key:      "64KB",
	},
}

// Presets lists the names of the presets.
func Presets() []string { return slices.Sorted(maps.Keys(presets)) }

// Preset returns a named set of settings. The empty name means DefaultPreset.
func Preset(name string) (*Settings, error) {
	texts, known := presets[strings.ToLower(name)]
	if !known && name != "" {
		return nil, fmt.Errorf("there is no preset %q; choose from %s", name, strings.Join(Presets(), ", "))
	}
	s, _, err := Defaults().WithAll(texts)
	return s, err
}
