package optimize

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

// insertPartitionPruning filters a side of a join, whose key comes from key=value folders, by the keys
// that the other side turns out to have. Pushdown then takes the filter to the scan.
func (o *optimizer) insertPartitionPruning(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Join](n)
	if !ok || op.Type == plan.Cross || op.Type == plan.LeftAnti || op.Type == plan.Existence || !conf.DynamicPruning.Get(o.settings) {
		return n
	}
	keys, _ := plan.EquiKeys(n)
	sides := slices.Clone(n.Children)
	for i := range keys[plan.Left] {
		for _, side := range []plan.Side{plan.Left, plan.Right} {
			key, other := keys[side][i], n.Children[side.Other()]
			scan := partitionedScan(key, n.Children[side])
			if scan == nil || !dropsUnmatched(op.Type, side) || other.Find(isSelectiveFilter) == nil {
				continue
			}
			if pays := o.pruningPays(scan, other); pays || conf.ReuseExchange.Get(o.settings) {
				sub := &plan.Subquery{
					ID: o.ids.Next(), Root: other, JoinKeys: keys[side.Other()], KeyIndex: i,
					BroadcastOnly: !pays || conf.PruneFromBroadcastOnly.Get(o.settings),
				}
				test := &expr.Expr{Kind: expr.Subquery, Name: expr.PruningSubquery, Type: types.Of(types.Boolean), Args: []*expr.Expr{key}, Plan: sub}
				sides[side] = filter([]*expr.Expr{test}, sides[side])
			}
			break
		}
	}
	return n.WithChildren(sides...)
}

// partitionedScan returns the scan below n whose partition columns alone make up key, or nil.
func partitionedScan(key *expr.Expr, n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Scan:
		folders := op.Columns[len(op.Columns)-op.Table.PartitionColumns():]
		if key.Has(expr.Column) && readsOnly(expr.Defined(folders))(key) {
			return n
		}
	case *plan.Project:
		key = key.Substitute(op.List)
	case *plan.Aggregate:
		key = key.Substitute(op.List)
	}
	for _, child := range n.Children {
		if readsOnly(child.Columns())(key) {
			return partitionedScan(key, child)
		}
	}
	return nil
}

func isSelectiveFilter(n *plan.Node) bool {
	op, ok := plan.As[*plan.Filter](n)
	return ok && isSelective(op.Cond)
}

var textMatches = []string{expr.Like, "ilike", "rlike", "startswith", "endswith", "contains"}

func isSelective(cond *expr.Expr) bool {
	switch {
	case cond.Is(expr.And), cond.Is(expr.Not):
		return slices.ContainsFunc(cond.Args, isSelective)
	case cond.Is(expr.Or):
		return all(cond.Args, isSelective)
	}
	return isComparison(cond) || cond.Is(expr.In) || slices.ContainsFunc(textMatches, cond.Is)
}

// pruningPays reports whether the files that pruning may skip outweigh reading the other side once more.
func (o *optimizer) pruningPays(scan, other *plan.Node) bool {
	sizes, cost := plan.NewEstimator(o.settings), 0.0
	other.Walk(func(n *plan.Node) {
		if len(n.Children) == 0 {
			cost += sizes.Estimate(n).Size
		}
	})
	return conf.DynamicPruningRatio.Get(o.settings)*sizes.Estimate(scan).Size > cost
}

// dropStrandedPruning removes the pruning filters that did not reach a scan, where they would only repeat the join's work.
func dropStrandedPruning(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Filter](n)
	if !ok {
		return n
	}
	stranded, kept := split(expr.Conjuncts(op.Cond), func(cond *expr.Expr) bool {
		return cond.Kind == expr.Subquery && cond.Name == expr.PruningSubquery &&
			(!plan.Is[*plan.Scan](n.Child()) || partitionedScan(cond.Args[0], n.Child()) == nil)
	})
	if len(stranded) == 0 {
		return n
	}
	return filter(kept, n.Child())
}
