package join

import (
	"math"
	"math/bits"

	"github.com/aqebench/aqebench/engine/shuffle"
	"github.com/aqebench/aqebench/engine/vector"
)

const (
	// firstPage is the least that Spark's table for integer keys allocates for rows.
	firstPage = 1 << 20
	// memoryPage is what its other table allocates at a time. It depends on the JVM: this is for a 1 GB heap and two cores.
	memoryPage = 16 << 20
	// alwaysDense is a range of keys that Spark addresses directly however few they are.
	alwaysDense = 1024
)

// SparkSize returns the memory that Spark's broadcast hash table of the same rows and keys would report.
func (t *Table) SparkSize() int64 {
	rows, rowBytes := int64(t.rows.Rows), shuffle.DataSize(t.rows)
	if rows == 0 {
		return 0
	}
	span, packed := packedSpan(t.Keys)
	if !packed {
		records := rowBytes + shuffle.DataSize(&vector.Batch{Columns: t.Keys, Rows: t.rows.Rows}) + 16*rows
		return 16*max(64, powerOfTwo(rows*3/2+1)) + (records+memoryPage-1)/memoryPage*memoryPage
	}
	index := max(2*powerOfTwo(rows), powerOfTwo(4*int64(t.Index.Distinct)))
	if span < uint64(max(index, alwaysDense)) {
		index = int64(span) + 1
	}
	return max(firstPage, powerOfTwo(rowBytes+8*rows)) + 8*index
}

// powerOfTwo returns the least one that is at least n.
func powerOfTwo(n int64) int64 { return 1 << bits.Len64(uint64(max(n, 1)-1)) }

// packedSpan returns the distance from the least key to the greatest, if Spark packs the keys into one long.
func packedSpan(keys []*vector.Vector) (span uint64, packed bool) {
	var width int64
	for _, key := range keys {
		if width += key.Type.DefaultSize(); !key.Type.IsIntegral() || width > 8 {
			return 0, false
		}
	}
	lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
	for row, word := range keys[0].Slots {
		null := keys[0].IsNull(row)
		for _, key := range keys[1:] {
			shift := 8 * key.Type.DefaultSize()
			word, null = word<<shift|key.Slots[row]&(1<<shift-1), null || key.IsNull(row)
		}
		if !null {
			lo, hi = min(lo, word), max(hi, word)
		}
	}
	return uint64(hi - lo), true
}
