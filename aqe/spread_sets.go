package aqe

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

// largeSet is the number of values from which one group's set can hold up a stage.
const largeSet = 100_000

// spreadSets plans collect_set(x) as collect_list(DISTINCT x), whose duplicates are removed after a shuffle on the keys and x.
// A hot key's hashing is then spread over all tasks, and its own task only joins lists.
func (l *loop) spreadSets(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Aggregate](n)
	if !ok {
		return n
	}
	var sets []*expr.Expr // and DISTINCT calls: the planner takes only one list of such arguments
	for _, named := range op.List {
		named.Walk(func(e *expr.Expr) {
			if isSet(e) || e.Kind == expr.Aggregate && e.Distinct {
				sets = append(sets, e)
			}
		})
	}
	if !slices.ContainsFunc(sets, isSet) {
		return n
	}
	value := sets[slices.IndexFunc(sets, isSet)].Args[0]
	differs := func(call *expr.Expr) bool {
		return call.Filter != nil || len(call.Args) != 1 || !call.Args[0].Same(value)
	}
	values := l.rows.Of(n.Child()).Distinct(value)
	// DISTINCT takes -0.0 for 0.0, and a set does not.
	if slices.ContainsFunc(sets, differs) || value.Type.IsFloating() || value.Type.Kind == types.Array || !expr.Deterministic(value) || values < largeSet {
		return n
	}
	l.log(fired(spreadSets, nil, "%s may have %s, so its duplicates are removed by all tasks before any one collects a group", plan.ExprText(value), count(int64(values), "value")).
		flip(settings{conf.SpreadSets.Key: "false"}))
	return n.MapExprs(func(whole *expr.Expr) *expr.Expr {
		return whole.Rewrite(func(e *expr.Expr) *expr.Expr {
			if !isSet(e) {
				return e
			}
			list := *e
			list.Name, list.Distinct = "collect_list", true
			return &list
		})
	})
}

func isSet(e *expr.Expr) bool { return e.Kind == expr.Aggregate && e.Name == "collect_set" }
