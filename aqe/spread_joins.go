package aqe

import (
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
)

const (
	// A join is worth spreading if it tests at least spreadPairs pairs, and spreadFanOut for each row that is read for it.
	spreadPairs  = 1 << 20
	spreadFanOut = 16
)

// spreadJoins deals out the streamed side of a join whose work lies in its pairs, since a side of a few
// thousand rows is one task. It waits until the other side is measured, which settles which side streams.
func (l *loop) spreadJoins(root *plan.Node, s *conf.Settings) *plan.Node {
	return root.RewriteUp(func(n *plan.Node) *plan.Node {
		join, ok := plan.As[*plan.Join](n)
		if !ok {
			return n
		}
		for side, held := range n.Children {
			streamed := n.Children[plan.Side(side).Other()]
			if join.Hints[side] != plan.HoldHint || !l.rows.Of(held).Measured || isSpread(streamed) || stopsAtFirstMatch(join, plan.Side(side)) {
				continue
			}
			if pairs := l.rows.Pairs(n); pairs >= max(spreadPairs, spreadFanOut*l.rows.Of(streamed).Work) {
				tasks := min(tasksPerCore*s.Parallelism(), conf.MaxPartitions)
				l.log(fired(spreadJoins, nil, "%s will make about %s, so %s share them", rowsOf(l.rows.Of(streamed)), count(int64(min(pairs, 1e18)), "pair"), count(tasks, "task")).
					flip(settings{conf.SpreadJoins.Key: "false"}))
				return replaced(n, map[*plan.Node]*plan.Node{streamed: plan.New(&plan.Repartition{Kind: plan.ByHash, Count: tasks}, streamed)})
			}
		}
		return n
	})
}

func isSpread(n *plan.Node) bool {
	if leaf, ok := plan.As[*plan.StageLeaf](n); ok {
		return isSpread(leaf.Replaced)
	}
	return plan.Is[*plan.Repartition](n)
}

func stopsAtFirstMatch(join *plan.Join, held plan.Side) bool {
	return held == plan.Right && (join.Type == plan.LeftSemi || join.Type == plan.LeftAnti || join.Type == plan.Existence)
}
