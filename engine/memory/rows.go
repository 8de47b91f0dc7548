package memory

import (
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Rows is a batch that grows in an account's recycled buffers. Appending may move it, which ends the life of any view of it.
type Rows struct {
	vector.Batch
	account *Account
	// other is the accounted size of what lives on the heap: NULL flags, high words and array elements.
	other int64
}

// NewRows returns a batch of no rows.
func NewRows(a *Account, columns []types.Type) *Rows {
	return &Rows{Batch: *vector.NewBatch(columns), account: a}
}

// Reserve makes room for more rows, so that appending them moves no slots.
func (r *Rows) Reserve(rows int) {
	for _, column := range r.Columns {
		column.Slots = Grow(r.account, column.Slots, rows)
	}
}

// Growth estimates how many more bytes the rows would need at once to take in src.
func (r *Rows) Growth(src *vector.Batch) int64 {
	growth := 0
	for _, column := range r.Columns {
		if column.Len()+src.Rows > cap(column.Slots) {
			growth += 8 * max(src.Rows, cap(column.Slots))
		}
		if rows := column.Len(); rows > 0 && len(column.Bytes)/rows*(rows+2*src.Rows) > cap(column.Bytes) {
			growth += 2 * cap(column.Bytes)
		}
	}
	return int64(growth)
}

// Append copies all of src's rows to the end.
func (r *Rows) Append(src *vector.Batch) error {
	r.Reserve(src.Rows)
	for i, column := range r.Columns {
		if column.Type.IsBytes() {
			total := 0
			for _, span := range src.Columns[i].Spans() {
				total += int(span.Len)
			}
			r.reserveBytes(column, total)
		}
	}
	return r.settle(r.Batch.Append(src))
}

// AppendRows copies the given rows of src to the end.
func (r *Rows) AppendRows(src *vector.Batch, rows []int32) error {
	r.Reserve(len(rows))
	for i, column := range r.Columns {
		if column.Type.IsBytes() {
			total, spans := 0, src.Columns[i].Spans()
			for _, row := range rows {
				total += int(spans[row].Len)
			}
			r.reserveBytes(column, total)
		}
	}
	return r.settle(r.Batch.AppendRows(src, rows))
}

// copySlack is the room that package vector wants after the bytes that it copies.
const copySlack = 64

func (r *Rows) reserveBytes(column *vector.Vector, bytes int) {
	if rows := column.Len(); rows > 0 && len(column.Bytes)+bytes+copySlack > cap(column.Bytes) {
		// Rows that were reserved are likely to be as long as those so far.
		bytes = max(bytes, (len(column.Bytes)/rows+1)*(cap(column.Slots)-rows))
	}
	column.Bytes = Grow(r.account, column.Bytes, bytes+copySlack)
}

func (r *Rows) settle(err error) error {
	var other int64
	for _, column := range r.Columns {
		other += int64(cap(column.Nulls)+8*cap(column.Highs)) + SizeOf(column.Elems)
	}
	if other != r.other {
		r.account.Add(other - r.other)
		r.other = other
	}
	return err
}

// Release drops the rows and recycles their memory.
func (r *Rows) Release() {
	for _, column := range r.Columns {
		Free(r.account, column.Slots)
		Free(r.account, column.Bytes)
		*column = *vector.New(column.Type)
	}
	r.account.Add(-r.other)
	r.Rows, r.other = 0, 0
}

// SizeOf returns the bytes that vectors which own their memory take. A nil vector takes none.
func SizeOf(vectors ...*vector.Vector) int64 {
	var size int64
	for _, v := range vectors {
		if v != nil {
			size += int64(8*len(v.Slots)+len(v.Nulls)+8*len(v.Highs)+len(v.Bytes)) + SizeOf(v.Elems)
		}
	}
	return size
}
