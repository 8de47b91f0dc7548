package source

import (
	"math/bits"

	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Range returns the rows of one of op's slices.
func Range(op *plan.Range, slice, batchRows int) vector.Reader {
	first, end := share(op.Len(), slice, op.Slices), share(op.Len(), slice+1, op.Slices)
	r := &rangeReader{next: op.Start + int64(first)*op.Step, step: op.Step, left: end - first, batchRows: uint64(batchRows)}
	r.batch.Columns = []*vector.Vector{&r.ids.Vector}
	return r
}

// share returns total × part / parts, which may not fit 64 bits on the way.
func share(total uint64, part, parts int) uint64 {
	high, low := bits.Mul64(total, uint64(part))
	quotient, _ := bits.Div64(high, low, uint64(parts))
	return quotient
}

type rangeReader struct {
	next, step      int64
	left, batchRows uint64
	ids             vector.Buffer
	batch           vector.Batch
}

func (r *rangeReader) Next() (*vector.Batch, error) {
	if r.left == 0 {
		return nil, nil
	}
	r.batch.Rows = int(min(r.left, r.batchRows))
	slots, id, step := r.ids.Reset(types.Of(types.BigInt), r.batch.Rows).Slots, r.next, r.step
	for i := range slots {
		slots[i] = id
		id += step
	}
	r.next, r.left = id, r.left-uint64(r.batch.Rows)
	return &r.batch, nil
}

func (*rangeReader) Close() {}
