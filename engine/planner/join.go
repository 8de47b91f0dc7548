package planner

import (
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// JoinSide is what join selection knows of one input. The reasons for a choice are read from it.
type JoinSide struct {
	Stats plan.Stats
	Hint  plan.JoinHint
	// Threshold is the largest size at which the side is broadcast, and ThresholdKey the setting that gave it.
	Threshold    int64
	ThresholdKey string
	// Broadcastable says that the join's type lets a hash join broadcast this side.
	Broadcastable bool
}

// Fits reports whether the side is small enough to broadcast.
func (s JoinSide) Fits() bool { return s.Stats.Size <= float64(s.Threshold) }

// JoinSides returns what join selection knows of a logical join's inputs.
func JoinSides(join *plan.Node, estimator *plan.Estimator, settings *conf.Settings) [2]JoinSide {
	op := join.Op.(*plan.Join)
	var sides [2]JoinSide
	for i, child := range join.Children {
		side := JoinSide{Stats: estimator.Estimate(child), Hint: op.Hints[i], Broadcastable: CanBroadcast(op.Type, plan.Side(i))}
		side.Threshold, side.ThresholdKey = conf.BroadcastSize.Get(settings), conf.BroadcastSize.Key
		for _, runtime := range []conf.Setting[int64]{conf.DatabricksBroadcastSize, conf.AdaptiveBroadcastSize} {
			if size, set := runtime.Lookup(settings); set && side.Stats.Runtime {
				side.Threshold, side.ThresholdKey = size, runtime.Key
			}
		}
		sides[i] = side
	}
	return sides
}

// CanBroadcast reports whether Spark's hash join of type t can broadcast a side: one whose unmatched rows it need not give.
func CanBroadcast(t plan.JoinType, side plan.Side) bool {
	if side == plan.Left {
		return t.InnerLike() || t == plan.RightOuter
	}
	return t != plan.RightOuter && t != plan.FullOuter
}

// CanHash reports whether Spark's shuffled hash join of type t can build a side.
func CanHash(t plan.JoinType, side plan.Side) bool {
	return side == plan.Right || t.InnerLike() || t == plan.LeftOuter || t == plan.RightOuter || t == plan.FullOuter
}

// CanSplit reports whether a shuffled join of type t can split a side's partition, and so see the other side's rows once for each slice.
func CanSplit(t plan.JoinType, side plan.Side) bool {
	if side == plan.Left {
		return t.InnerLike() || t == plan.LeftOuter || t == plan.LeftSemi || t == plan.LeftAnti
	}
	return t.InnerLike() || t == plan.RightOuter
}

// joinChooser tries Spark's join strategies in Spark's order.
type joinChooser struct {
	settings *conf.Settings
	logical  *plan.Join
	sides    [2]JoinSide
	chosen   plan.PhysicalJoin
}

func (p *Planner) join(n *plan.Node) *plan.Node {
	op := n.Op.(*plan.Join)
	c := &joinChooser{settings: p.settings, logical: op, sides: JoinSides(n, p.estimator, p.settings)}
	c.chosen = plan.PhysicalJoin{Type: op.Type, Exists: op.Exists}
	c.chosen.Keys, c.chosen.Cond = plan.EquiKeys(n)
	hashable := len(c.chosen.Keys[plan.Left]) > 0
	// A broadcast that has started is never undone.
	started := func(side plan.Side, hashed bool) bool {
		broadcast := startedBroadcast(n.Children[side])
		return broadcast != nil && hashed == (len(broadcast.Keys) > 0) && (!hashed || hashable && CanBroadcast(op.Type, side))
	}
	switch {
	case c.hinted(plan.HoldHint):
		c.hold(hashable)
	case c.hinted(plan.PreferShuffleHashHint) && conf.HashJoins.Get(p.settings):
		c.take(plan.ShuffledHash, c.sideHinted(plan.PreferShuffleHashHint))
	case started(plan.Left, true):
		c.take(plan.BroadcastHash, plan.Left)
	case started(plan.Right, true):
		c.take(plan.BroadcastHash, plan.Right)
	case !hashable && c.nullAwareAnti(n):
	case started(plan.Left, false) && (!hashable || !conf.HashJoins.Get(p.settings)):
		c.take(plan.NestedLoop, plan.Left)
	case started(plan.Right, false) && (!hashable || !conf.HashJoins.Get(p.settings)):
		c.take(plan.NestedLoop, plan.Right)
	case hashable:
		c.chooseWithKeys()
	default:
		c.chooseWithoutKeys()
	}
	return plan.New(&c.chosen, p.plan(n.Children[plan.Left]), p.plan(n.Children[plan.Right]))
}

// startedBroadcast returns the exchange of a logical node that is a broadcast stage, or else nil.
func startedBroadcast(n *plan.Node) *plan.Broadcast {
	if stage := plan.StageOf(n); stage != nil {
		broadcast, _ := plan.As[*plan.Broadcast](stage.Plan)
		return broadcast
	}
	return nil
}

func (c *joinChooser) take(method plan.JoinMethod, build plan.Side) bool {
	c.chosen.Method, c.chosen.Build = method, build
	if method == plan.NestedLoop || method == plan.Cartesian {
		c.chosen.Keys, c.chosen.Cond = [2][]*expr.Expr{}, c.logical.Cond
	}
	return true
}

func (c *joinChooser) hold(hashable bool) {
	method := plan.NestedLoop
	if hashable {
		method = plan.BroadcastHash
	}
	c.chosen.Held = c.take(method, c.sideHinted(plan.HoldHint))
}

func (c *joinChooser) sideHinted(hint plan.JoinHint) plan.Side {
	if c.sides[plan.Left].Hint == hint {
		return plan.Left
	}
	return plan.Right
}

func (c *joinChooser) chooseWithKeys() {
	t := c.logical.Type
	broadcast := func(wanted func(JoinSide) bool) bool {
		return c.build(plan.BroadcastHash, c.smaller(), func(s plan.Side) bool { return c.sides[s].Broadcastable && wanted(c.sides[s]) })
	}
	hash := func(wanted func(plan.Side) bool) bool {
		return c.build(plan.ShuffledHash, c.smaller(), func(s plan.Side) bool { return CanHash(t, s) && wanted(s) })
	}
	merge := func() bool { return t != plan.LeftSingle && c.take(plan.SortMerge, plan.Left) }
	_ = broadcast(func(s JoinSide) bool { return s.Hint == plan.BroadcastHint }) ||
		c.hinted(plan.MergeHint) && merge() ||
		hash(func(s plan.Side) bool { return c.sides[s].Hint == plan.ShuffleHashHint }) ||
		c.hinted(plan.ReplicateHint) && c.cartesian() ||
		broadcast(func(s JoinSide) bool { return s.Fits() && s.Hint != plan.NoBroadcastHashHint }) ||
		hash(func(s plan.Side) bool { return c.sides[s].Hint == plan.PreferShuffleHashHint || c.hashesBySize(s) }) ||
		merge() ||
		c.take(plan.NestedLoop, plan.Right)
}

func (c *joinChooser) chooseWithoutKeys() {
	t, preferred := c.logical.Type, plan.Right
	switch {
	case t.InnerLike() || t == plan.FullOuter:
		preferred = c.smaller()
	case t == plan.RightOuter:
		preferred = plan.Left
	}
	loop := func(wanted func(JoinSide) bool) bool {
		return c.build(plan.NestedLoop, preferred, func(s plan.Side) bool {
			return wanted(c.sides[s]) && (t != plan.LeftSingle || s == plan.Right)
		})
	}
	_ = loop(func(s JoinSide) bool { return s.Hint == plan.BroadcastHint }) ||
		c.hinted(plan.ReplicateHint) && c.cartesian() ||
		loop(JoinSide.Fits) ||
		c.cartesian() ||
		c.take(plan.NestedLoop, preferred)
}

// build takes the method if either side may be built, and the preferred side if both may.
func (c *joinChooser) build(method plan.JoinMethod, preferred plan.Side, may func(plan.Side) bool) bool {
	return may(preferred) && c.take(method, preferred) || may(preferred.Other()) && c.take(method, preferred.Other())
}

func (c *joinChooser) cartesian() bool {
	return c.logical.Type.InnerLike() && c.take(plan.Cartesian, plan.Left)
}

func (c *joinChooser) smaller() plan.Side {
	if c.sides[plan.Right].Stats.Size <= c.sides[plan.Left].Stats.Size {
		return plan.Right
	}
	return plan.Left
}

func (c *joinChooser) hinted(hint plan.JoinHint) bool {
	return c.sides[plan.Left].Hint == hint || c.sides[plan.Right].Hint == hint
}

func (c *joinChooser) hashesBySize(side plan.Side) bool {
	size := c.sides[side].Stats.Size
	return !conf.PreferSortMerge.Get(c.settings) &&
		size < float64(conf.BroadcastSize.Get(c.settings))*float64(c.settings.StartingPartitions()) &&
		size*float64(conf.ShuffledHashFactor.Get(c.settings)) <= c.sides[side.Other()].Stats.Size
}

// nullAwareAnti takes a broadcast hash join, whatever the size, for the condition of a NOT IN on one column:
// (a = b) OR isnull(a = b).
func (c *joinChooser) nullAwareAnti(n *plan.Node) bool {
	cond := c.logical.Cond
	if c.logical.Type != plan.LeftAnti || !conf.NullAwareAntiJoin.Get(c.settings) || cond == nil || !cond.Is(expr.Or) {
		return false
	}
	equal, unknown := cond.Args[0], cond.Args[1]
	if !equal.Is(expr.Equal) || !unknown.Is(expr.IsNull) || !unknown.Args[0].Same(equal) {
		return false
	}
	for left := range 2 {
		a, b := equal.Args[left], equal.Args[1-left]
		if expr.Used(a).SubsetOf(n.Children[plan.Left].Columns()) && expr.Used(b).SubsetOf(n.Children[plan.Right].Columns()) {
			c.chosen.Keys = [2][]*expr.Expr{{expr.NormalizeFloats(a)}, {expr.NormalizeFloats(b)}}
			c.chosen.Cond, c.chosen.NullAware = nil, true
			return c.take(plan.BroadcastHash, plan.Right)
		}
	}
	return false
}
