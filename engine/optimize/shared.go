package optimize

import "github.com/aqebench/aqebench/engine/plan"

// inlineSingleUse drops the mark from a WITH query that has no other use to agree with.
func inlineSingleUse(n *plan.Node) *plan.Node {
	if op, ok := plan.As[*plan.Shared](n); ok && *op.Uses == 1 {
		return n.Child()
	}
	return n
}

// shuffleShared ends a shared WITH query in a shuffle, unless it does so already.
func shuffleShared(n *plan.Node) *plan.Node {
	if !plan.Is[*plan.Shared](n) {
		return n
	}
	if op, ok := plan.As[*plan.Repartition](n.Child()); ok && op.Kind != plan.NoShuffle {
		return n.Child()
	}
	return n.WithOp(&plan.Repartition{Kind: plan.Rebalance})
}
