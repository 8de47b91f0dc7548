package window

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// stretch is some neighbouring rows, or nodes of one level of a tree.
type stretch struct{ start, end int32 }

const (
	// framesAtOnce is how many frames an accumulator holds, and feedRows how many rows it takes at a time.
	framesAtOnce = 2048
	feedRows     = 4096
	// objectRows bounds the rows of the frames held at once, for a function that keeps them all.
	objectRows = 1 << 18
)

// accumulate computes any aggregate function. Rows that have the same frame share its value.
func (r *reader) accumulate(c *column) error {
	starts, ends := r.framesOf(&c.Function)
	fill, release := r.sums(c)
	if fill == nil {
		t := &tree{reader: r, column: c}
		fill, release = t.fill, t.release
	}
	defer release()
	c.values.Clear()
	picks, keepsRows := r.newPicks(), expr.KeepsObjectState(c.Call)
	frames := make([]stretch, 0, min(framesAtOnce, len(starts)))
	for row := 0; row < len(starts); {
		frames = frames[:0]
		for held := 0; row < len(starts); row++ {
			if frame := (stretch{starts[row], ends[row]}); len(frames) == 0 || frame != frames[len(frames)-1] {
				if len(frames) == framesAtOnce || keepsRows && held > objectRows {
					break
				}
				frames, held = append(frames, frame), held+int(frame.end-frame.start)
			}
			picks[row] = int32(c.values.Len() + len(frames) - 1)
		}
		if err := fill(frames); err != nil {
			return err
		}
		result, err := c.accumulator.Result(0, len(frames))
		if err != nil {
			return err
		}
		if err := c.values.Append(result); err != nil {
			return err
		}
		if err := r.account.Admit(memory.SizeOf(c.values)); err != nil {
			return err
		}
	}
	c.result.Take(c.values, picks)
	return r.ctx.Err()
}

// sums returns a way to give the accumulator each frame's state of a sum or a mean in constant time, if there is one:
// a difference of running totals that cannot overflow, or for floats, which would round otherwise, the running total itself.
func (r *reader) sums(c *column) (fill func([]stretch) error, release func()) {
	if c.Call.Name != "sum" && c.Call.Name != "avg" {
		return nil, nil
	}
	values := r.block.Columns[c.Args[0]]
	floating := values.Type.IsFloating()
	if values.Highs != nil || floating && c.Frame.Start.Kind != plan.UnboundedPreceding {
		return nil, nil
	}
	totals := memory.Alloc[int64](r.account, values.Len()+1)
	release = func() { memory.Free(r.account, totals) }
	floats := (&vector.Vector{Slots: totals}).Floats()
	if floating {
		r.runningFloats(floats, values)
	} else if !runningIntegers(totals, values) {
		release()
		return nil, nil
	}
	before, _ := r.countPresent(c.Args[0])
	fields := expr.BufferFields(c.Call)
	var sum, tally vector.Buffer
	var groups []int32
	return func(frames []stretch) error {
		for len(groups) < len(frames) {
			groups = append(groups, int32(len(groups)))
		}
		buffers := []*vector.Vector{sum.Reset(fields[0].Type, len(frames)), tally.Reset(fields[len(fields)-1].Type, len(frames))}
		asFloat := sum.Type.IsFloating()
		for i, f := range frames {
			switch tally.Slots[i] = int64(before[f.end] - before[f.start]); {
			case tally.Slots[i] == 0:
				if sum.Slots[i] = 0; len(fields) == 1 {
					sum.AddNulls()[i] = true
				}
			case floating:
				sum.Slots[i] = totals[f.end]
			case asFloat:
				sum.Floats()[i] = float64(totals[f.end] - totals[f.start])
			default:
				sum.Slots[i] = totals[f.end] - totals[f.start]
			}
		}
		if tally.Type.Kind == types.Boolean { // it says whether the frame is empty
			for i, count := range tally.Slots {
				tally.Slots[i] = 1 - min(count, 1)
			}
		}
		c.accumulator.Reset(len(frames))
		return c.accumulator.Merge(buffers[:len(fields)], groups[:len(frames)])
	}, release
}

// runningIntegers sets totals[i] to the sum of the rows before i, and reports whether all differences of those fit 64 bits.
func runningIntegers(totals []int64, values *vector.Vector) bool {
	var total, spread int64
	totals[0] = 0
	for row, value := range values.Slots {
		if !values.IsNull(row) {
			total += value
			spread |= (value ^ value>>63) | (total ^ total>>63)
		}
		totals[row+1] = total
	}
	return spread < 1<<62
}

// runningFloats sets totals[i+1] to the sum of row i and those before it in its partition.
func (r *reader) runningFloats(totals []float64, values *vector.Vector) {
	floats := values.Floats()
	for from, to := range runs(r.partitionStarts) {
		total := 0.0
		for row := from; row < to; row++ {
			if !values.IsNull(int(row)) {
				total += floats[row]
			}
			totals[row+1] = total
		}
	}
}
