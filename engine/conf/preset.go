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
		SparkSizes.Key:    "false",
		ForceSkewJoin.Key: "true",
		// A task whose hash table fits the processor's cache is fastest, and tasks cost next to nothing here.
		AdvisoryPartitionSize.Key: "1MB",
		MinPartitionSize.Key:      "64KB",
	},
}

func init() {
	for _, on := range beyondSparkSwitches {
		presets["max"][on.Key] = "true"
	}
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
