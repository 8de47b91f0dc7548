package window

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

const (
	fanOutBits = 2
	fanOut     = 1 << fanOutBits
	// shortFrame is the length up to which a frame is added row by row, which also rounds floats as Spark does.
	shortFrame = 32
)

// tree is a segment tree, with which any frame costs a logarithmic number of steps.
// Level 0 is the block's rows, and each node above is the aggregate's state for fanOut nodes below it.
type tree struct {
	*reader
	column *column
	// levels holds those above 0, each built when it is first needed.
	levels []*memory.Rows

	nodes, groups []int32
	buffers       []vector.Buffer
	taken         []*vector.Vector
}

// fill leaves the state of each frame in the accumulator. It feeds a frame's parts from left to right, for functions that care:
// up the tree along the frame's start, and down again along its end.
func (t *tree) fill(frames []stretch) error {
	whole := t.column.Frame.Start.Kind == plan.UnboundedPreceding && t.column.Frame.End.Kind == plan.UnboundedFollowing
	rest, shortest := slices.Clone(frames), int32(shortFrame)
	var heads, tails [][]stretch
	for higher := true; higher; shortest = 2 * fanOut {
		head, tail := make([]stretch, len(rest)), make([]stretch, len(rest))
		higher = false
		for i, s := range rest {
			if whole || s.end-s.start <= shortest {
				head[i], rest[i] = s, stretch{}
				continue
			}
			rest[i], higher = stretch{(s.start + fanOut - 1) / fanOut, s.end / fanOut}, true
			head[i], tail[i] = stretch{s.start, rest[i].start * fanOut}, stretch{rest[i].end * fanOut, s.end}
		}
		heads, tails = append(heads, head), append(tails, tail)
	}
	for len(t.levels) < len(heads)-1 {
		if err := t.addLevel(); err != nil {
			return err
		}
	}
	t.column.accumulator.Reset(len(frames))
	for level, head := range heads {
		if err := t.feed(level, head); err != nil {
			return err
		}
	}
	for level, tail := range slices.Backward(tails) {
		if err := t.feed(level, tail); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) addLevel() error {
	var columns []types.Type
	for _, field := range expr.BufferFields(t.column.Call) {
		columns = append(columns, field.Type)
	}
	level, below, count := memory.NewRows(t.account, columns), len(t.levels), t.block.Rows/fanOut
	if below > 0 {
		count = t.levels[below-1].Rows / fanOut
	}
	t.levels = append(t.levels, level)
	children, rowsEach, ends := make([]stretch, 0, framesAtOnce), 1<<(fanOutBits*len(t.levels)), t.partitionStarts
	for level.Rows < count {
		children = children[:0]
		for node := level.Rows; node < min(count, level.Rows+framesAtOnce); node++ {
			for int(ends[0]) <= node*rowsEach {
				ends = ends[1:]
			}
			var own stretch // no frame takes a node that spans partitions, and its sum might overflow
			if (node+1)*rowsEach <= int(ends[0]) {
				own = stretch{int32(node * fanOut), int32((node + 1) * fanOut)}
			}
			children = append(children, own)
		}
		t.column.accumulator.Reset(len(children))
		if err := t.feed(below, children); err != nil {
			return err
		}
		states, err := t.column.accumulator.Buffers(0, len(children))
		if err != nil {
			return err
		}
		if err := level.Append(&vector.Batch{Columns: states, Rows: len(children)}); err != nil {
			return err
		}
	}
	return t.account.Admit(0)
}

// feed gives group i of the accumulator the nodes parts[i] of a level.
func (t *tree) feed(level int, parts []stretch) error {
	for group, part := range parts {
		for node := part.start; node < part.end; node++ {
			if t.nodes, t.groups = append(t.nodes, node), append(t.groups, int32(group)); len(t.nodes) < feedRows {
				continue
			}
			if err := t.flush(level); err != nil {
				return err
			}
		}
	}
	return t.flush(level)
}

func (t *tree) flush(level int) error {
	nodes, groups := t.nodes, t.groups
	if t.nodes, t.groups = nodes[:0], groups[:0]; len(nodes) == 0 || t.ctx.Err() != nil {
		return t.ctx.Err()
	}
	give := t.column.accumulator.Add
	if t.taken = t.taken[:0]; level > 0 {
		t.taken, give = append(t.taken, t.levels[level-1].Columns...), t.column.accumulator.Merge
	} else {
		for _, position := range t.column.Args {
			t.taken = append(t.taken, t.block.Columns[position])
		}
	}
	if len(t.buffers) < len(t.taken) {
		t.buffers = make([]vector.Buffer, len(t.taken))
	}
	for i, source := range t.taken {
		t.taken[i] = t.buffers[i].Take(source, nodes)
	}
	return give(t.taken, groups)
}

func (t *tree) release() {
	for _, level := range t.levels {
		level.Release()
	}
}
