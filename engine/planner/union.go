package planner

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
)

// unionProperties keeps a partitioning that is the only one of each input, and the same for all.
func (in *inspector) unionProperties(n *plan.Node) properties {
	unknown := laidOut(plan.Unknown, 0)
	if !conf.UnionPartitioning.Get(in.settings) {
		return unknown
	}
	first := in.of(n.Child()).unordered()
	for _, child := range n.Children {
		p := in.of(child).as(child.Output, n.Output)
		l, want := p.layouts[0], first.layouts[0]
		same := len(p.layouts) == 1 && l.kind == want.kind && l.count == want.count && sameReducers(l.coalesced, want.coalesced) &&
			slices.EqualFunc(l.keys, want.keys, func(a, b term) bool { return len(a.names) == 1 && b.is(a.names[0]) })
		if !same || l.kind != plan.Single && (l.kind != plan.Hash || losesQualifier(child)) {
			return unknown
		}
	}
	return first
}

// losesQualifier reports whether n is a user's repartition whose keys carry a table's name while its output columns no longer do.
// Spark compares a union's partitionings with those names included, so it finds such inputs to differ.
func losesQualifier(n *plan.Node) bool {
	switch op := n.Op.(type) {
	case *plan.Sort, *plan.Filter, *plan.ShuffleRead:
		return losesQualifier(n.Child())
	case *plan.Stage:
		return losesQualifier(op.Plan)
	case *plan.Shuffle:
		return op.Qualified
	}
	return false
}

// ZipUnions marks the unions that must merge their inputs by index, because they promise their inputs' partitioning.
func ZipUnions(root *plan.Node, settings *conf.Settings) *plan.Node {
	in := newInspector(settings)
	return root.RewriteUp(func(n *plan.Node) *plan.Node {
		if plan.Is[*plan.Union](n) && in.of(n).layouts[0].kind != plan.Unknown {
			return n.WithOp(&plan.Union{Zip: true})
		}
		return n
	})
}
