package plantext

import "strings"

// pluginNames maps a plug-in's operator to Spark's, once sparkName has taken off the plug-in's prefix and suffixes.
// Most operators need no row: CometSortMergeJoin and SortMergeJoinExecTransformer are SortMergeJoin by then.
var pluginNames = map[string]string{
	// Comet
	"HashJoin":                "ShuffledHashJoin",
	"ColumnarExchange":        "Exchange",
	"NativeScan":              "Scan",
	"NativeColumnarToRow":     "ColumnarToRow",
	"SparkColumnarToColumnar": "RowToColumnar",
	"SparkRowToColumnar":      "RowToColumnar",
	"SinkPlaceHolder":         "InputAdapter",
	// Gluten
	"ColumnarBroadcastExchange": "BroadcastExchange",
	"ColumnarSubqueryBroadcast": "SubqueryBroadcast",
	"ColumnarUnion":             "Union",
	"ColumnarCollectLimit":      "CollectLimit",
	"ColumnarRange":             "Range",
	"FileSourceScan":            "FileScan",
	"InputIterator":             "InputAdapter",
	"ResizeBatches":             "InputAdapter",
	"RowToVeloxColumnar":        "RowToColumnar",
	"Limit":                     "GlobalLimit",
}

// sparkName gives the name that Spark has for an operator of Comet or Gluten, and leaves Spark's own as they are.
func sparkName(name string) string {
	for _, prefix := range []string{"Comet", "Velox"} {
		name = strings.TrimPrefix(name, prefix)
	}
	for _, suffix := range []string{"Transformer", "Exec"} {
		name = strings.TrimSuffix(name, suffix)
	}
	if known, ok := pluginNames[name]; ok {
		return known
	}
	return name
}
