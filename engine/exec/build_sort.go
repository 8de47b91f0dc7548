package exec

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/exec/mergejoin"
	"github.com/aqebench/aqebench/engine/exec/sorting"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

// withKeys returns list followed by those keys that it lacks, and where each key stands.
func withKeys(list []*expr.Expr, order []plan.SortKey) ([]*expr.Expr, sorting.Keys) {
	list, keys := list[:len(list):len(list)], make(sorting.Keys, len(order))
	for i, key := range order {
		at := expr.Index(list, key.Expr)
		if at < 0 {
			at, list = len(list), append(list, key.Expr)
		}
		keys[i] = sorting.Key{Column: at, Descending: key.Descending, NullsLast: key.NullsLast}
	}
	return list, keys
}

// buildKeyed returns a pipeline of the given columns of n, followed by any other keys.
func (b *builder) buildKeyed(n *plan.Node, columns []*expr.Expr, order []plan.SortKey) (*pipeline, sorting.Keys, error) {
	list, keys := withKeys(columns, order)
	input, err := b.buildExactly(n, list)
	return input, keys, err
}

func (b *builder) buildSort(n *plan.Node, op *plan.Sort, need expr.ColumnSet) (*pipeline, error) {
	columns := need.Keep(n.Output)
	child, counts := rangeByRange(n.Child(), op.Order)
	input, keys, err := b.buildKeyed(child, columns, op.Order)
	if err != nil {
		return nil, err
	}
	sorted := b.sorted(input, keys, len(columns), sorting.Limit{})
	if counts == nil {
		return sorted, nil
	}
	parts, partitions := sorted.parts(), make([][]part, len(counts))
	for i, count := range counts {
		partitions[i], parts = parts[:count], parts[count:]
	}
	return chained(sorted.columns, partitions), nil
}

// rangeByRange undoes the coalescing of a read of a range shuffle in the given order, and says how many reducers each task had.
// Sorting those one after another gives the same rows as sorting them together, but stays in the cache.
func rangeByRange(n *plan.Node, order []plan.SortKey) (*plan.Node, []int) {
	read, isRead := plan.As[*plan.ShuffleRead](n)
	if !isRead {
		return n, nil
	}
	ranges := n.Child().Op.(*plan.Stage).Plan.Op.(*plan.Shuffle).Partitioning
	if ranges.Kind != plan.ByOrder || !slices.EqualFunc(ranges.Keys, order, plan.SortKey.Same) {
		return n, nil
	}
	var each plan.ShuffleRead
	var counts []int
	for _, task := range read.Tasks {
		first, end := task.Blocks[0], task.Blocks[1]
		for reducer := first; reducer < end; reducer++ {
			task.Blocks[0], task.Blocks[1] = reducer, reducer+1
			each.Tasks = append(each.Tasks, task)
		}
		counts = append(counts, end-first)
	}
	return n.WithOp(&each), counts
}

// sorted orders each partition and gives its first columns. A limit keeps only so many rows.
func (b *builder) sorted(input *pipeline, keys sorting.Keys, columns int, limit sorting.Limit) *pipeline {
	p := &pipeline{partitions: input.partitions, columns: input.columns[:columns], open: func(t *task, partition int) (vector.Reader, error) {
		reader, err := input.open(t, partition)
		if err != nil {
			return nil, err
		}
		options := sorting.Options{Keys: keys, Columns: expr.Types(input.columns), Output: columns, Limit: limit, BatchRows: b.batchRows}
		if input.rows != nil {
			options.ExpectedRows = input.rows(partition)
		}
		return sorting.NewReader(t.ctx, reader, options, t.account("Sort")), nil
	}}
	if limit.Rows > 0 {
		return p.limited(limit.Rows, 0)
	}
	return p
}

func (b *builder) buildTopK(n *plan.Node, op *plan.TopK, need expr.ColumnSet) (*pipeline, error) {
	list := need.Keep(op.List)
	columns := expr.Used(list...).Keep(n.Child().Output)
	limit := sorting.Limit{Rows: max(op.N, 1)}
	var pushed *threshold
	if conf.TopThreshold.Get(b.Settings) {
		pushed = b.pushThreshold(n.Child(), op.Order, limit.Rows)
	}
	input, keys, err := b.buildKeyed(n.Child(), columns, op.Order)
	if err != nil {
		return nil, err
	}
	if pushed != nil {
		input, limit.Reached = pushed.bestFirst(input), pushed.tighten
	}
	if input.partitions != 1 {
		if input, err = b.concatenated("TakeOrderedAndProject", b.sorted(input, keys, len(input.columns), limit)); err != nil {
			return nil, err
		}
	}
	return b.project(b.sorted(input, keys, len(columns), limit).limited(op.N, op.Offset), list), nil
}

func (b *builder) buildMergeJoin(n *plan.Node, op *plan.PhysicalJoin, need expr.ColumnSet) (*pipeline, error) {
	var sides [2]*pipeline
	var keys [2]sorting.Keys
	used := needing(n, need, op.Cond)
	for side, child := range n.Children {
		var err error
		if sides[side], keys[side], err = b.buildKeyed(child, used.Keep(child.Output), plan.Ascending(op.Keys[side])); err != nil {
			return nil, err
		}
	}
	left, right := sides[plan.Left], sides[plan.Right]
	options := mergejoin.Options{Type: op.Type, Cond: op.Cond, Output: need.Keep(n.Output), Env: b.Env, BatchRows: b.batchRows}
	return &pipeline{partitions: max(left.partitions, right.partitions), columns: options.Output, open: func(t *task, partition int) (vector.Reader, error) {
		var inputs [2]mergejoin.Input
		for side, p := range sides {
			// A side that is known to be empty has no partitions. The chain opens any other when it is first read.
			reader := &chainReader{task: t}
			if partition < p.partitions {
				reader.parts = []part{{p, partition}}
			}
			inputs[side] = mergejoin.Input{Reader: reader, Columns: p.columns, Keys: keys[side]}
		}
		return mergejoin.NewReader(t.ctx, inputs[plan.Left], inputs[plan.Right], options, t.account("SortMergeJoin"))
	}}, nil
}
