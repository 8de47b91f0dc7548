// Package tpch holds a workload derived from the TPC-H benchmark: its data, its 22 queries and their answers.
// Nothing measured with it is an audited TPC-H result, or comparable to one.
//
// The rows come from the dbgen of github.com/pingcap/go-tpc. The queries are those of the Transaction
// Processing Performance Council's specification, with its validation parameters, in Spark's dialect.
package tpch

import (
	"context"
	"fmt"
	"math"

	"github.com/aqebench/aqebench/internal/tablefile"
	"github.com/aqebench/aqebench/skewgen"
)

// The range of scales. Below it a part could not have four suppliers; above it dbgen's keys need wider random numbers.
const (
	minScale = 0.001
	maxScale = 10_000
)

// dataVersion changes whenever the same Data would give other files, so that cached ones are not reused.
const dataVersion = 1

// Data describes a data set.
type Data struct {
	// Scale is the scale factor: 1 has six million line items. Whole scales without skew are the standard data.
	Scale float64
	// Skew, if not 0, is the Zipf exponent of the foreign keys to customers, parts (and so suppliers) and nations.
	Skew float64
}

// Validate reports a field that is out of range.
func (d Data) Validate() error {
	if !(d.Scale >= minScale && d.Scale <= maxScale) {
		return fmt.Errorf("the scale factor is %v; it must be from %v to %v", d.Scale, minScale, maxScale)
	}
	if !(d.Skew >= 0 && d.Skew <= skewgen.MaxZipf) {
		return fmt.Errorf("the skew is %v; it must be from 0 to %v", d.Skew, skewgen.MaxZipf)
	}
	return nil
}

// Name identifies the data set, as in tpch-sf0.1-skew1.5.
func (d Data) Name() string {
	name := fmt.Sprintf("tpch-sf%v", d.Scale)
	if d.Skew > 0 {
		name += fmt.Sprintf("-skew%v", d.Skew)
	}
	return name
}

func (d Data) recipe() string { return fmt.Sprintf("%s version %d", d.Name(), dataVersion) }

// IsIn reports whether dir holds this data set, as Write left it.
func (d Data) IsIn(dir string) bool { return tablefile.Holds(dir, d.recipe()) }

// Write makes dir hold a file TABLE.parquet for each table, unless it already does.
// The files appear all at once or not at all. Progress may be nil.
func (d Data) Write(ctx context.Context, dir string, progress func(done, total int64)) error {
	if err := d.Validate(); err != nil {
		return err
	}
	return tablefile.Ensure(dir, d.recipe(), func(staging string) error {
		g := newGenerator(d, staging, progress)
		if err := g.advance(ctx, 0); err != nil {
			return err
		}
		return withDbgen(ctx, int64(math.Ceil(d.Scale)), func() error { return g.writeTables(ctx) })
	})
}

// Cached returns a folder in the user's cache that holds the data set, writing it on first use.
func (d Data) Cached(ctx context.Context, progress func(done, total int64)) (string, error) {
	dir, err := tablefile.CacheDir(d.Name())
	if err != nil {
		return "", err
	}
	return dir, d.Write(ctx, dir, progress)
}
