package aqe

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/engine/types"
)

// Reading a table twice beats shuffling and sorting it only if it is large and its partitions are long.
const fewestJoinedRows, shortestJoinedPartition = 50_000, 16

// orderBlind lists the aggregates whose result does not depend on the order of their rows, rounding aside.
var orderBlind = []string{"count", "count_if", "sum", "avg", "min", "max", "stddev_samp", "stddev_pop", "var_samp", "var_pop", "percentile"}

// windowAsJoin computes aggregates over whole partitions by reading the table again, grouping it and joining the groups back.
// The rows then stay in the task that read them, however hot a partition is.
func (l *loop) windowAsJoin(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Window](n)
	if !ok || !isOverWholePartitions(op) {
		return n
	}
	input, used := n.Child(), expr.Used(slices.Concat(op.Partition, op.Functions)...)
	for (plan.Is[*plan.Window](input) || plan.Is[*plan.Project](input)) && used.SubsetOf(input.Child().Columns()) {
		input = input.Child()
	}
	scan, nullable := rereadable(input, op.Partition)
	if scan == nil {
		return n
	}
	var keys []*expr.Expr
	for _, key := range op.Partition {
		keys = append(keys, key.Unaliased().As(l.IDs.Next(), "partition"))
	}
	groups := plan.New(&plan.Aggregate{Keys: op.Partition, List: slices.Concat(keys, op.Functions)}, input).WithNewIDs(l.IDs)
	rows := l.rows.Of(input)
	if rows.Rows < fewestJoinedRows || l.rows.Of(groups).Rows*shortestJoinedPartition > rows.Rows {
		return n
	}
	var equal []*expr.Expr
	for i, key := range op.Partition {
		operator := expr.Equal
		if nullable[i] {
			operator = expr.NullSafeEqual
		}
		equal = append(equal, expr.NewPredicate(operator, key, groups.Output[i]))
	}
	list := slices.Clone(n.Child().Output)
	for i, function := range op.Functions {
		list = append(list, groups.Output[len(keys)+i].As(function.ID, function.Name))
	}
	l.log(fired(windowAsJoin, nil, "a window over whole partitions of %s reads %s again and joins the groups back", rowsOf(rows), scan.Table.Name()).
		flip(settings{conf.WindowAsJoin.Key: "false"}))
	return plan.New(&plan.Project{List: list}, plan.New(&plan.Join{Type: plan.Inner, Cond: expr.AllOf(equal)}, n.Child(), groups))
}

func isOverWholePartitions(op *plan.Window) bool {
	for i, function := range op.Functions {
		frame, call := op.Frames[i], function.Unaliased()
		if frame.Start.Kind != plan.UnboundedPreceding || frame.End.Kind != plan.UnboundedFollowing ||
			call.Kind != expr.Aggregate || !slices.Contains(orderBlind, call.Name) || isUnrepeatable(call) {
			return false
		}
	}
	// A join would tell -0.0 from 0.0.
	return !slices.ContainsFunc(op.Partition, func(key *expr.Expr) bool {
		return key.Type.IsFloating() || key.Type.Kind == types.Array || isUnrepeatable(key)
	})
}

func isUnrepeatable(e *expr.Expr) bool { return !expr.Deterministic(e) || e.Has(expr.Subquery) }

// rereadable returns the scan that n only filters and projects, or nil, and which of the keys may be NULL.
func rereadable(n *plan.Node, keys []*expr.Expr) (scan *plan.Scan, nullable []bool) {
	for ; !plan.Is[*plan.Scan](n); n = n.Child() {
		project, projects := plan.As[*plan.Project](n)
		if !projects && !plan.Is[*plan.Filter](n) || slices.ContainsFunc(n.Exprs(), isUnrepeatable) {
			return nil, nil
		}
		if projects {
			keys = expr.Map(keys, func(key *expr.Expr) *expr.Expr { return key.Substitute(project.List) })
		}
	}
	scan = n.Op.(*plan.Scan)
	for _, key := range keys {
		full := key.Kind == expr.Column && source.HasNoNulls(scan.Table, scan.Fields[expr.Position(scan.Columns, key.ID)])
		nullable = append(nullable, key.Nullable && !full)
	}
	return scan, nullable
}
