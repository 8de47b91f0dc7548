// Package sorting puts rows in order, in memory or through runs on disk, and finds its way in rows that are in order.
package sorting

import (
	"bytes"
	"cmp"
	"sort"

	"github.com/aqebench/aqebench/engine/types"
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
	if aNull, bNull := a.IsNull(i), b.IsNull(j); aNull || bNull {
		switch aNull {
		case bNull:
			return 0
		case key.NullsLast:
			return 1
		}
		return -1
	}
	if key.Descending {
		a, i, b, j = b, j, a, i
	}
	switch a.Type.Kind {
	case types.String, types.Binary:
		return bytes.Compare(a.BytesAt(i), b.BytesAt(j))
	case types.Float, types.Double:
		return cmp.Compare(vector.DoubleKey(a.Slots[i]), vector.DoubleKey(b.Slots[j]))
	case types.Array:
		return compareArrays(a.Elems, a.Spans()[i], b.Elems, b.Spans()[j])
	}
	if a.Highs != nil || b.Highs != nil {
		return cmp.Or(cmp.Compare(a.High(i), b.High(j)), cmp.Compare(uint64(a.Slots[i]), uint64(b.Slots[j])))
	}
	return cmp.Compare(a.Slots[i], b.Slots[j])
}

func compareArrays(a *vector.Vector, x vector.Span, b *vector.Vector, y vector.Span) int {
	for k := range int(min(x.Len, y.Len)) {
		if order := (Key{}).Compare(a, int(x.Start)+k, b, int(y.Start)+k); order != 0 {
			return order
		}
	}
	return cmp.Compare(x.Len, y.Len)
}

// Plain reports whether a column has no NULLs and its slots, as integers, order its rows.
func Plain(v *vector.Vector) bool {
	return v.Nulls == nil && v.Highs == nil && !v.Type.IsBytes() && !v.Type.IsFloating() && v.Type.Kind != types.Array
}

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
