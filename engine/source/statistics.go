package source

import (
	"math"
	"os"

	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source/internal/parquet"
	"github.com/aqebench/aqebench/engine/types"
)

// maxFootersForEstimates bounds the cost of statistics on a table of many files.
const maxFootersForEstimates = 8

// RowCount returns the number of a table's rows, or an estimate from some of its bytes. It returns -1 if it has neither.
func RowCount(t plan.Table) int64 {
	switch t := t.(type) {
	case *arrowTable:
		return int64(t.rows)
	case *fileTable:
		return t.storage.rowCount(t)
	case *plan.Cache:
		if cached := t.Filled(); cached != nil {
			return cached.Rows
		}
	}
	return -1
}

// someFiles returns a few files from all over the table, and the share of its bytes that they hold.
func (t *fileTable) someFiles() (files []int32, share float64) {
	count := min(len(t.files), maxFootersForEstimates)
	var bytes int64
	for i := range count {
		files = append(files, int32(i*len(t.files)/count))
		bytes += t.files[files[i]].size
	}
	if count == len(t.files) {
		return files, 1
	}
	return files, float64(bytes) / float64(t.bytes)
}

func (parquetStorage) rowCount(t *fileTable) (rows int64) {
	files, share := t.someFiles()
	for _, f := range files {
		footer, err := t.footer(f)
		if err != nil {
			return -1 // the scan will report it
		}
		rows += footer.Rows
	}
	return int64(float64(rows) / share)
}

// ColumnStatistics are estimates for planning. No result may depend on them.
type ColumnStatistics struct {
	// Min and Max are set if HasRange. A floating-point column's Max is NaN unless the files rule that out.
	Min, Max types.Value
	HasRange bool
	// Distinct is -1 if there is nothing to go by.
	Distinct int64
}

// ColumnStats returns what Parquet footers or folder names say about a field.
func ColumnStats(t plan.Table, field int) (ColumnStatistics, bool) {
	table, ok := t.(*fileTable)
	if !ok {
		return ColumnStatistics{}, false
	}
	if key := field - len(table.fields) + table.partitionColumns; key >= 0 {
		return table.folderStatistics(key, table.fields[field].Type), true
	}
	if table.format != "parquet" {
		return ColumnStatistics{}, false
	}
	files, share := table.someFiles()
	var chunks []parquet.ChunkFacts
	for _, f := range files {
		facts, err := withFile(&table.files[f], func(handle *os.File) ([]parquet.ChunkFacts, error) {
			footer, err := table.footerFrom(handle, f)
			if err != nil {
				return nil, err
			}
			column, err := findColumn(footer, table.fields[field])
			if column == nil {
				return nil, err
			}
			return footer.Facts(column, handle), nil
		})
		if err != nil {
			return ColumnStatistics{}, false
		}
		chunks = append(chunks, facts...)
	}
	return combineFacts(table.fields[field].Type, chunks, share), len(chunks) > 0
}

func (s *ColumnStatistics) include(t types.Type, least, most types.Value) {
	if !s.HasRange || types.Compare(t, least, s.Min) < 0 {
		s.Min = least
	}
	if !s.HasRange || types.Compare(t, most, s.Max) > 0 {
		s.Max = most
	}
	s.HasRange = true
}

func (t *fileTable) folderStatistics(key int, keyType types.Type) ColumnStatistics {
	type identity struct {
		number int64
		text   string
	}
	s, seen := ColumnStatistics{}, map[identity]bool{}
	for _, f := range t.files {
		if value := f.folderValues[key]; !value.Null {
			s.include(keyType, value, value)
			seen[identity{value.Int, value.Str}] = true
		}
	}
	s.Distinct = int64(len(seen))
	return s
}

func combineFacts(t types.Type, chunks []parquet.ChunkFacts, share float64) ColumnStatistics {
	var s ColumnStatistics
	var rows float64
	ranged := true
	for _, c := range chunks {
		if c.HasRange {
			s.include(t, c.Min, c.Max)
		}
		ranged = ranged && (c.HasRange || c.OnlyNulls)
		rows += float64(c.Rows)
	}
	s.HasRange = s.HasRange && ranged
	rows /= share
	distinct := distinctFromCounts(t, chunks, rows)
	if s.HasRange && (t.IsIntegral() || t.Kind == types.Date || t.Kind == types.Boolean || t.Kind == types.Decimal && !t.IsWide()) {
		distinct = min(distinct, float64(s.Max.Int)-float64(s.Min.Int)+1)
	}
	if s.Distinct = -1; !math.IsInf(distinct, 1) {
		s.Distinct = int64(max(1, min(distinct, rows)))
	}
	return s
}

// distinctFromCounts scales the row groups' distinct counts up to the table, or returns +Inf if there are none.
func distinctFromCounts(t types.Type, chunks []parquet.ChunkFacts, tableRows float64) float64 {
	var largest, distinct, rows float64
	ascending := len(chunks) > 1
	for i, c := range chunks {
		if c.Distinct > 0 {
			largest, distinct, rows = max(largest, float64(c.Distinct)), distinct+float64(c.Distinct), rows+float64(c.Rows)
		}
		if i > 0 {
			before := chunks[i-1]
			ascending = ascending && c.HasRange && before.HasRange && types.Compare(t, before.Max, c.Min) <= 0
		}
	}
	if rows == 0 {
		return math.Inf(1)
	}
	scaled := distinct * tableRows / rows
	if ascending { // row groups share no values
		return scaled
	}
	// Values that repeat often within a row group are the same in the next; those that hardly repeat are new.
	return largest + max(0, scaled-largest)*math.Pow(distinct/rows, 4)
}
