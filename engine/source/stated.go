package source

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source/internal/parquet"
	"github.com/aqebench/aqebench/engine/types"
)

// The functions in this file give what Parquet footers state, which, unlike an estimate, a result may depend on.

// RowGroup is what a footer says about one column of one row group.
type RowGroup = parquet.ChunkFacts

// allFooters returns those of a Parquet table, or false if any cannot be read, which a scan will then report.
func allFooters(t plan.Table) ([]*parquet.Footer, bool) {
	table, ok := t.(*fileTable)
	if !ok || table.format != "parquet" {
		return nil, false
	}
	footers := make([]*parquet.Footer, len(table.files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for f := range footers {
		group.Go(func() (err error) {
			footers[f], err = table.footer(int32(f))
			return err
		})
	}
	return footers, group.Wait() == nil
}

// StatedRows returns the number of a Parquet table's rows.
func StatedRows(t plan.Table) (rows int64, ok bool) {
	footers, ok := allFooters(t)
	for i := 0; ok && i < len(footers); i++ {
		rows += footers[i].Rows
	}
	return rows, ok
}

// RowGroups describes a field in each row group of a table. It returns nil unless every file is Parquet and has the column.
func RowGroups(t plan.Table, field int) (groups []RowGroup) {
	footers, ok := allFooters(t)
	if !ok || field >= len(t.Schema())-t.PartitionColumns() || t.(*fileTable).checkReadable([]int{field}) != nil {
		return nil
	}
	for _, footer := range footers {
		column, _ := findColumn(footer, t.Schema()[field])
		if column == nil {
			return nil
		}
		groups = append(groups, footer.Facts(column, nil)...)
	}
	return groups
}

// HasNoNulls reports whether Parquet footers show that a field has no NULL. It gives up on a table of many files.
func HasNoNulls(t plan.Table, field int) bool {
	if table, ok := t.(*fileTable); !ok || len(table.files) > maxFootersForEstimates {
		return false
	}
	groups := RowGroups(t, field)
	return groups != nil && !slices.ContainsFunc(groups, func(g RowGroup) bool { return !g.NoNulls })
}

// Stated returns a field's count, min or max, if the footers have it exactly.
func Stated(t plan.Table, field int, function string) (value types.Value, ok bool) {
	groups, kind := RowGroups(t, field), t.Schema()[field].Type
	var all ColumnStatistics
	var count int64
	for _, g := range groups {
		switch {
		case g.Rows == 0 || g.OnlyNulls:
		case function == "count" && g.Nulls >= 0 && kind.Kind != types.Array:
			count += g.Rows - g.Nulls
		case function == "min" && g.ExactMin || function == "max" && g.ExactMax:
			all.include(kind, g.Min, g.Max)
		default:
			return value, false
		}
	}
	switch {
	case function == "count":
		value.Int = count
	case !all.HasRange:
		value.Null = true
	case function == "min":
		value = all.Min
	default:
		value = all.Max
	}
	return value, groups != nil
}
