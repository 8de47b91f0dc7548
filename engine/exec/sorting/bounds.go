package sorting

import (
	"math/bits"

	"github.com/aqebench/aqebench/engine/vector"
)

// prefixer gives a word for each row that settles most comparisons between batches.
type prefixer struct {
	rows  []int32
	words []uint64
}

func (p *prefixer) of(keys Keys, b *vector.Batch) []uint64 {
	if len(p.rows) < b.Rows {
		p.rows, p.words = rowNumbers(make([]int32, b.Rows)), make([]uint64, b.Rows)
	}
	if len(keys) > 0 {
		keys[0].Prefixes(p.words, b.Columns[keys[0].Column], p.rows[:b.Rows])
	}
	return p.words[:b.Rows]
}

// cutoff is a row that others must come before.
type cutoff struct {
	keys     Keys
	row      *vector.Batch
	prefix   uint64
	prefixer prefixer
	kept     []int32
}

func (c *cutoff) moveTo(b *vector.Batch, row int) error {
	c.row.Clear()
	if err := c.row.AppendRows(b, []int32{int32(row)}); err != nil {
		return err
	}
	c.prefix = c.prefixer.of(c.keys, c.row)[0]
	return nil
}

func (c *cutoff) before(b *vector.Batch) []int32 {
	kept, limit := c.kept[:0], c.prefix
	for row, prefix := range c.prefixer.of(c.keys, b) {
		if prefix <= limit && (prefix < limit || c.keys.Compare(b, row, c.row, 0) < 0) {
			kept = append(kept, int32(row))
		}
	}
	c.kept = kept
	return kept
}

// Locator returns a function that finds, for each row of a batch, how many of the sorted bounds come before it.
// The function is for one goroutine.
func (keys Keys) Locator(bounds *vector.Batch) func(b *vector.Batch, places []int32) {
	var rows prefixer
	// The search needs no branch in a table whose length is a power of two.
	table := make([]uint64, 1<<bits.Len(uint(bounds.Rows)))
	vector.Fill(table[copy(table, rows.of(keys, bounds)):], ^uint64(0))
	return func(b *vector.Batch, places []int32) {
		prefixes := rows.of(keys, b)
		places = places[:len(prefixes)]
		clear(places)
		for step := int32(len(table) / 2); step > 0; step /= 2 {
			for row, prefix := range prefixes {
				_, below := bits.Sub64(table[places[row]+step-1], prefix, 0)
				places[row] += step & -int32(below)
			}
		}
		for row, prefix := range prefixes {
			if at := int(places[row]); table[at] == prefix && at < bounds.Rows && keys.Compare(bounds, at, b, row) < 0 {
				if at++; table[at] == prefix {
					at += keys.countBefore(bounds, at, b, row, false)
				}
				places[row] = int32(at)
			}
		}
	}
}
