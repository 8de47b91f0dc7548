package aggregate

import (
	"slices"

	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// minGarbage is how many bytes of replaced values are never worth clearing away.
const minGarbage = 64 << 10

// cells is a column of any type whose rows, NULL at first, can be overwritten in any order.
type cells struct {
	vector.Vector
	account *memory.Account
	// held is the accounted size of the bytes and elements, and live is what it was when all of those were in use.
	held, live int64
	err        error
}

func (b *builder) cells(t types.Type) *cells {
	return &cells{Vector: *vector.New(t), account: b.set.account}
}

func (c *cells) resize(groups int) {
	if groups == 0 {
		if c.Bytes = c.Bytes[:0]; c.Elems != nil {
			c.Elems.Clear()
		}
	}
	c.Slots, c.Nulls = resized(c.account, c.Slots, groups, 0), resized(c.account, c.Nulls, groups, true)
	if c.Type.IsWide() {
		c.Highs = resized(c.account, c.Highs, groups, 0)
	}
}

func (c *cells) set(g int32, src *vector.Vector, row int) {
	switch c.Nulls[g] = src.IsNull(row); {
	case c.Nulls[g]:
	case c.Type.IsBytes():
		value, span := src.BytesAt(row), &c.Spans()[g]
		if len(value) <= int(span.Len) {
			copy(c.Bytes[span.Start:], value)
		} else {
			span.Start, c.Bytes = uint32(len(c.Bytes)), append(c.Bytes, value...)
		}
		span.Len = uint32(len(value))
	case c.Elems != nil:
		span := src.Spans()[row]
		elems := src.Elems.Slice(int(span.Start), int(span.Start)+int(span.Len))
		c.Spans()[g] = vector.Span{Start: uint32(c.Elems.Len()), Len: span.Len}
		if err := c.Elems.Append(&elems); err != nil {
			c.err = err
		}
	default:
		if c.Slots[g] = src.Slots[row]; c.Highs != nil {
			c.Highs[g] = src.High(row)
		}
	}
}

// maxCellBytes leaves the spans of a batch room below the 4 GB that they can address.
const maxCellBytes = 3 << 30

// settle ends a batch: it clears away replaced values once they may be half of all, and accounts for the rest.
func (c *cells) settle() error {
	if c.err == nil && c.size() > 2*c.live+max(minGarbage, 8*int64(c.Len())) {
		compact := vector.New(c.Type)
		c.err = compact.Append(&c.Vector)
		copy(c.Slots, compact.Slots)
		c.Bytes, c.Elems = compact.Bytes, compact.Elems
		c.live = c.size()
	}
	c.account.Add(c.size() - c.held)
	if c.held = c.size(); c.held > maxCellBytes {
		return types.Errorf("COLUMN_TOO_LARGE", "one task cannot keep more than 3 GB of an aggregate's %v values; use more partitions", c.Type)
	}
	return c.err
}

func (c *cells) size() int64 { return int64(len(c.Bytes)) + memory.SizeOf(c.Elems) }

// view returns some groups' values, without NULL flags or high words that say nothing.
func (c *cells) view(from, to int) *vector.Vector {
	v := c.Slice(from, to)
	if !slices.Contains(v.Nulls, true) {
		v.Nulls = nil
	}
	for i, high := range v.Highs {
		if high != v.Slots[i]>>63 {
			return &v
		}
	}
	v.Highs = nil
	return &v
}
