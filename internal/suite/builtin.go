// Package suite makes the suites that aqebench record runs: the built-in one, and users' own from a file.
package suite

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/aqebench/aqebench/internal/bench"
	"github.com/aqebench/aqebench/skewgen"
	"github.com/aqebench/aqebench/tpch"
)

// BuiltinName is the built-in suite's name in a record.
const BuiltinName = "standard"

// The sizes are a trade: the time gate runs every case some ten times, and a case must last long enough to be timed.
const (
	tpchScale = 0.05
	skewRows  = 1 << 17
)

// tpchSettings scale Spark's sizes with the data, so that the plans are those of scale 1 and not broadcasts throughout.
var tpchSettings = map[string]string{
	"spark.sql.autoBroadcastJoinThreshold":                   "512KB",
	"spark.sql.adaptive.coalescePartitions.minPartitionSize": "52KB",
	"spark.sql.files.openCostInBytes":                        "205KB",
}

// Builtin returns small TPC-H, the skew workloads and a case for each main operator, with AQE on and off.
// It generates the data that is missing from dir, or from the user's cache if dir is empty.
func Builtin(ctx context.Context, dir string, progress func(title string) func(done, total int64)) (bench.Suite, error) {
	suite := bench.Suite{Name: BuiltinName, Variants: []bench.Variant{bench.AQE(true), bench.AQE(false)}}
	tables, err := tpchTables(ctx, dir, progress)
	if err != nil {
		return suite, err
	}
	queries, err := tpch.Queries()
	if err != nil {
		return suite, err
	}
	for _, c := range bench.TPCHCases(tables, queries) {
		c.Setup.Settings = tpchSettings
		suite.Cases = append(suite.Cases, c)
	}
	workloads, err := skewgen.Workloads(skewRows)
	if err != nil {
		return suite, err
	}
	skewed, err := bench.SkewCases(ctx, dir, skewRows, workloads, skewgen.Options{Progress: progress("generating skewed tables")})
	suite.Cases = slices.Concat(suite.Cases, skewed, operatorCases())
	return suite, err
}

func tpchTables(ctx context.Context, dir string, progress func(string) func(done, total int64)) (string, error) {
	data := tpch.Data{Scale: tpchScale}
	generating := progress("generating " + data.Name())
	if dir == "" {
		return data.Cached(ctx, generating)
	}
	dir, err := filepath.Abs(filepath.Join(dir, data.Name()))
	if err != nil || data.IsIn(dir) {
		return dir, err
	}
	return dir, data.Write(ctx, dir, generating)
}
