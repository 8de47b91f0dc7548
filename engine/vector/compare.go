package vector

import (
	"bytes"
	"cmp"

	"github.com/aqebench/aqebench/engine/types"
)

// Order is a way to order rows. The zero Order ascends, with NULLs first.
type Order struct{ Descending, NullsLast bool }

// Compare orders row i of a and row j of b by the zero Order.
func Compare(a *Vector, i int, b *Vector, j int) int { return Order{}.Compare(a, i, b, j) }

// Compare orders row i of a and row j of b as Spark does. NULL equals NULL, NaN equals NaN, and -0.0 equals 0.0.
func (o Order) Compare(a *Vector, i int, b *Vector, j int) int {
	if aNull, bNull := a.IsNull(i), b.IsNull(j); aNull || bNull {
		switch aNull {
		case bNull:
			return 0
		case o.NullsLast:
			return 1
		}
		return -1
	}
	if o.Descending {
		a, i, b, j = b, j, a, i
	}
	switch a.Type.Kind {
	case types.String, types.Binary:
		return bytes.Compare(a.BytesAt(i), b.BytesAt(j))
	case types.Float, types.Double:
		return cmp.Compare(DoubleKey(a.Slots[i]), DoubleKey(b.Slots[j]))
	case types.Array:
		return compareArrays(a.Elems, a.Spans()[i], b.Elems, b.Spans()[j])
	}
	if a.Highs != nil || b.Highs != nil {
		return a.Decimal(i).Cmp(b.Decimal(j))
	}
	return cmp.Compare(a.Slots[i], b.Slots[j])
}

func compareArrays(a *Vector, x Span, b *Vector, y Span) int {
	for k := range int(min(x.Len, y.Len)) {
		if order := Compare(a, int(x.Start)+k, b, int(y.Start)+k); order != 0 {
			return order
		}
	}
	return cmp.Compare(x.Len, y.Len)
}

// OrdersAsSlots reports whether the rows that are not NULL compare as their slots do.
func (v *Vector) OrdersAsSlots() bool {
	return v.Highs == nil && !v.Type.IsBytes() && !v.Type.IsFloating() && v.Type.Kind != types.Array
}
