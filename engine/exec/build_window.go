package exec

import (
	"slices"

	"github.com/aqebench/aqebench/engine/exec/window"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/vector"
)

func (b *builder) buildWindow(n *plan.Node, op *plan.Window, need expr.ColumnSet) (*pipeline, error) {
	passed := need.Keep(n.Child().Output)
	options := window.Options{Passed: len(passed), Env: b.Env, BatchRows: b.batchRows}
	list, keys := withKeys(passed, slices.Concat(plan.Ascending(op.Partition), op.Order))
	options.Partition, options.Order = keys[:len(op.Partition)], keys[len(op.Partition):]
	place := func(e *expr.Expr) int {
		if e != nil && expr.Index(list, e) < 0 {
			list = append(list, e)
		}
		return expr.Index(list, e)
	}
	for _, i := range positionsIn(op.Functions, need) {
		call, frame := op.Functions[i].Unaliased(), op.Frames[i]
		f := window.Function{Call: call, Frame: frame, StartKey: place(frame.Start.Key), EndKey: place(frame.End.Key)}
		for _, arg := range call.Args {
			f.Args = append(f.Args, place(arg))
		}
		options.Functions = append(options.Functions, f)
	}
	input, err := b.buildExactly(n.Child(), list)
	if err != nil {
		return nil, err
	}
	options.Columns = expr.Types(list)
	return input.then(need.Keep(n.Output), func(t *task, reader vector.Reader) (vector.Reader, error) {
		return window.NewReader(t.ctx, reader, options, t.account("Window"))
	}), nil
}

func (b *builder) buildWindowGroupLimit(n *plan.Node, op *plan.WindowGroupLimit, need expr.ColumnSet) (*pipeline, error) {
	input, keys, err := b.buildKeyed(n.Child(), need.Keep(n.Output), slices.Concat(plan.Ascending(op.Partition), op.Order))
	if err != nil {
		return nil, err
	}
	return input.filtered(need, func(*task) (selectRows, error) {
		return window.NewGroupLimit(expr.Types(input.columns), keys[:len(op.Partition)], keys[len(op.Partition):], op.Rank, op.Limit).Select, nil
	}), nil
}
