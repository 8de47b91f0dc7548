package plan

import (
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
)

// DistinctKeys returns sets of columns on which a logical node's rows are known to be distinct.
func (e *Estimator) DistinctKeys(n *Node) []expr.ColumnSet {
	keys, known := e.keys[n]
	if !known {
		keys = e.distinctKeys(n)
		e.keys[n] = keys
	}
	return keys
}

func (e *Estimator) distinctKeys(n *Node) []expr.ColumnSet {
	switch op := n.Op.(type) {
	case *Aggregate:
		if len(op.Keys) == 0 {
			return []expr.ColumnSet{{}}
		}
		keys := e.projectedKeys(n.Child(), op.List)
		if own, ok := outputsOf(op.Keys, op.List); ok {
			keys = append(keys, own)
		}
		return keys
	case *Project:
		return e.projectedKeys(n.Child(), op.List)
	case *GlobalLimit:
		if op.N == 0 || op.N == 1 {
			keys := make([]expr.ColumnSet, len(n.Output))
			for i, column := range n.Output {
				keys[i].Add(column.ID)
			}
			return keys
		}
		return e.DistinctKeys(n.Child())
	case *Filter, *Sort, *LocalLimit, *Repartition, *Window, *Hint, *RuntimeFilter:
		return e.DistinctKeys(n.Child())
	case *Join:
		return e.joinKeys(n, op)
	}
	return nil
}

// joinKeys keeps a side's keys when the other side can match each of its rows at most once.
func (e *Estimator) joinKeys(n *Node, op *Join) []expr.ColumnSet {
	if op.Type == LeftSemi || op.Type == LeftAnti || op.Type == Existence {
		return e.DistinctKeys(n.Child())
	}
	keys, _ := EquiKeys(n)
	var kept []expr.ColumnSet
	for side, outer := range [2]JoinType{LeftOuter, RightOuter} {
		other := Side(side).Other()
		if len(keys[other]) > 0 && (op.Type == Inner || op.Type == outer) && e.distinctOn(n.Children[other], keys[other]) {
			kept = append(kept, e.DistinctKeys(n.Children[side])...)
		}
	}
	return kept
}

func (e *Estimator) distinctOn(n *Node, keys []*expr.Expr) bool {
	var columns expr.ColumnSet
	for _, key := range keys {
		if key.Kind == expr.Column {
			columns.Add(key.ID)
		}
	}
	return slices.ContainsFunc(e.DistinctKeys(n), func(set expr.ColumnSet) bool { return set.SubsetOf(columns) })
}

func (e *Estimator) projectedKeys(child *Node, list []*expr.Expr) []expr.ColumnSet {
	var kept []expr.ColumnSet
	for _, set := range e.DistinctKeys(child) {
		if projected, ok := outputsOf(set.Keep(child.Output), list); ok {
			kept = append(kept, projected)
		}
	}
	return kept
}

// outputsOf returns the columns of list that carry keys, if all of them are there.
func outputsOf(keys, list []*expr.Expr) (expr.ColumnSet, bool) {
	var set expr.ColumnSet
	for _, key := range keys {
		at := slices.IndexFunc(list, func(named *expr.Expr) bool { return named.Unaliased().Same(key) })
		if at < 0 {
			return set, false
		}
		set.Add(list[at].ID)
	}
	return set, true
}
