// Package sorting puts rows in order, in memory or through runs on disk, and finds its way in rows that are in order.
package sorting

import (
	"sort"

	"github.com/aqebench/aqebench/engine/vector"
)

// Key is one term of an ordering: a column of a batch, and a direction.
type Key struct {
	Column                int
	Descending, NullsLast bool
}

// Keys is an ordering.
type Keys []Key

// Compare orders row i of a and row j of b, which have their keys in the same columns.
func (keys Keys) Compare(a *vector.Batch, i int, b *vector.Batch, j int) int {
	for _, key := range keys {
		if order := key.Compare(a.Columns[key.Column], i, b.Columns[key.Column], j); order != 0 {
			return order
		}
	}
	return 0
}

// Compare orders row i of a and row j of b. NULLs are equal.
func (key Key) Compare(a *vector.Vector, i int, b *vector.Vector, j int) int {
	return vector.Order{Descending: key.Descending, NullsLast: key.NullsLast}.Compare(a, i, b, j)
}

// Plain reports whether a column has no NULLs and its slots, as integers, order its rows.
func Plain(v *vector.Vector) bool { return v.Nulls == nil && v.OrdersAsSlots() }

// countBefore returns how many of the sorted rows, from row from on, come before row j of b, or also equal it.
func (keys Keys) countBefore(sorted *vector.Batch, from int, b *vector.Batch, j int, orEqual bool) int {
	return sort.Search(sorted.Rows-from, func(i int) bool {
		order := keys.Compare(sorted, from+i, b, j)
		return order > 0 || order == 0 && !orEqual
	})
}

// MarkChanges sets changed[i] for each row i after the first whose keys differ from those of the row before it.
// It clears no flag.
func (keys Keys) MarkChanges(b *vector.Batch, changed []bool) {
	for _, key := range keys {
		v := b.Columns[key.Column]
		if Plain(v) {
			slots := v.Slots[:len(changed)]
			for i := 1; i < len(slots); i++ {
				differs := slots[i] != slots[i-1]
				changed[i] = changed[i] || differs
			}
			continue
		}
		for i := 1; i < len(changed); i++ {
			changed[i] = changed[i] || key.Compare(v, i, v, i-1) != 0
		}
	}
}
