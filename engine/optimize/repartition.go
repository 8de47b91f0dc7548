package optimize

import (
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// collapseRepartition drops a repartition or sort whose arrangement the repartition above it destroys.
func collapseRepartition(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Repartition](n)
	if !ok {
		return n
	}
	switch below := n.Child().Op.(type) {
	case *plan.Sort:
		if op.Kind == plan.Rebalance || below.Global && len(op.Keys) > 0 {
			return n.WithChildren(n.Child().Child())
		}
	case *plan.Repartition:
		switch {
		case below.Kind == plan.Rebalance && op.Kind != plan.Rebalance:
		case op.Kind != plan.NoShuffle || below.Kind == plan.NoShuffle:
			return n.WithChildren(n.Child().Child())
		case below.Count > 0 && op.Count >= below.Count:
			return n.Child()
		}
	}
	return n
}

// dropConstantPartitioning says outright that constant keys send every row to one partition.
func dropConstantPartitioning(n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Repartition:
		if op.Kind != plan.Rebalance && op.Count == 0 && len(op.Keys) > 0 && all(n.Exprs(), expr.Foldable) {
			return n.WithOp(&plan.Repartition{Kind: op.Kind, Keys: op.Keys, Count: 1})
		}
	case *plan.Window:
		if constant, keys := split(op.Partition, expr.Foldable); len(constant) > 0 {
			window := *op
			window.Partition = keys
			return n.WithOp(&window)
		}
	}
	return n
}
