package engine

import (
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

// checkStateless refuses a query whose answer for one micro-batch of the stream would depend on the others.
func checkStateless(root *plan.Node, stream plan.Table) error {
	streams := func(n *plan.Node) (found bool) {
		eachLeaf(n, func(leaf *plan.Node) {
			scan, ok := plan.As[*plan.Scan](leaf)
			found = found || ok && scan.Table == stream
		})
		return found
	}
	if !streams(root) {
		return types.Errorf("STREAM_NOT_READ", "the query does not read the stream %s", stream.Name())
	}
	var operator string
	root.Find(func(n *plan.Node) bool {
		if streams(n) {
			operator = statefulOperator(n, streams)
		}
		return operator != ""
	})
	if operator != "" {
		return types.Errorf("STATEFUL_STREAMING_NOT_SUPPORTED",
			"%s needs state across micro-batches; only stateless streaming queries run here, since Spark gives the others no AQE", operator)
	}
	return nil
}

// statefulOperator names what n does if that needs state, given that it reads the stream.
func statefulOperator(n *plan.Node, streams func(*plan.Node) bool) string {
	for _, e := range n.Subqueries() {
		if streams(plan.SubqueryOf(e).Root) {
			return "a subquery over the stream"
		}
	}
	switch op := n.Op.(type) {
	case *plan.Aggregate:
		return "a streaming aggregate or DISTINCT"
	case *plan.GlobalLimit:
		return "a streaming LIMIT"
	case *plan.Window:
		return "a window function over the stream"
	case *plan.SetOperation:
		return "INTERSECT or EXCEPT with the stream"
	case *plan.Sort:
		if op.Global {
			return "ORDER BY over the stream"
		}
	case *plan.Union:
		for _, child := range n.Children {
			if !streams(child) {
				return "a union of the stream with a static table"
			}
		}
	case *plan.Join:
		left, right := streams(n.Children[plan.Left]), streams(n.Children[plan.Right])
		switch {
		case left && right:
			return "a stream-stream join"
		case op.Type == plan.FullOuter, left && op.Type == plan.RightOuter, right && op.Type != plan.RightOuter && !op.Type.InnerLike():
			return "a " + op.Type.String() + " join that keeps the static side's rows"
		}
	}
	return ""
}
