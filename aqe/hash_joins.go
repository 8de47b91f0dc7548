package aqe

import (
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
	"github.com/aqebench/aqebench/results"
)

// chooseBuildSides hints each join to hash its smaller side: in one table that all tasks share if it fits, or else after a shuffle.
// Unlike Spark's, the shared table may be of a side whose unmatched rows the join must give. A user's hint stands.
func (l *loop) chooseBuildSides(root *plan.Node, s *conf.Settings) *plan.Node {
	return root.RewriteUp(func(n *plan.Node) *plan.Node {
		join, ok := plan.As[*plan.Join](n)
		if !ok || isUserHinted(join) {
			return n
		}
		hinted := *join
		hinted.Hints = [2]plan.JoinHint{}
		keys, _ := plan.EquiKeys(n)
		hashable, side := len(keys[plan.Left]) > 0, l.buildSide(n, join)
		switch fits := isHeld(n.Children[side]) || l.rows.Of(n.Children[side]).Bytes() <= float64(conf.MaxBuildSize.Get(s)); {
		case !hashable && join.Type == plan.LeftAnti:
			// NOT IN has a join of its own, which only the planner knows how to spot.
		case fits || !hashable:
			hinted.Hints[side] = plan.HoldHint
		case planner.CanHash(join.Type, side):
			hinted.Hints[side] = plan.PreferShuffleHashHint
		default:
			hinted.Hints[plan.Right] = plan.PreferShuffleHashHint
		}
		if hinted.Hints == join.Hints {
			return n
		}
		return n.WithOp(&hinted)
	})
}

func isUserHinted(join *plan.Join) bool {
	byUser := func(hint plan.JoinHint) bool { return hint >= plan.BroadcastHint && hint <= plan.ReplicateHint }
	return byUser(join.Hints[plan.Left]) || byUser(join.Hints[plan.Right])
}

// heldAdvantage is how much larger a side that is in memory already may be and still be the one to hash.
const heldAdvantage = 2

func (l *loop) buildSide(n *plan.Node, join *plan.Join) plan.Side {
	cost := func(side plan.Side) float64 {
		if bytes := l.rows.Of(n.Children[side]).Bytes(); !isHeld(n.Children[side]) {
			return bytes * heldAdvantage
		}
		return l.rows.Of(n.Children[side]).Bytes()
	}
	if join.Type != plan.LeftSingle && cost(plan.Left) < cost(plan.Right) {
		return plan.Left
	}
	return plan.Right
}

// isHeld reports whether a logical node is a broadcast stage.
func isHeld(n *plan.Node) bool {
	stage := plan.StageOf(n)
	return stage != nil && stage.Kind == results.BroadcastStage
}

func (l *loop) explainBuildSide(n *plan.Node, join *plan.PhysicalJoin) {
	if isUserHinted(n.Logical.Op.(*plan.Join)) || !join.Held && join.Method != plan.ShuffledHash {
		return
	}
	built, streamed := l.rows.Of(n.Logical.Children[join.Build]), l.rows.Of(n.Logical.Children[join.Build.Other()])
	where := "in one table that all tasks share"
	if !join.Held {
		where = "after a shuffle, being above " + conf.MaxBuildSize.Key
	}
	l.log(fired(hashJoins, refsOf(stagesIn(n.Children[join.Build])...), "the %v side of %s has %s against %s, and is hashed %s",
		join.Build, joinName(join), rowsOf(built), rowsOf(streamed), where).flip(settings{conf.HashJoins.Key: "false"}))
}
