package planner

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

type distributionKind uint8

const (
	anywhere  distributionKind = iota
	together                   // one partition
	clustered                  // rows with equal keys share a partition
	ordered                    // partitions follow one another in the keys' order
	broadcast
)

// Requirement is what an operator needs of an input. The zero Requirement is none.
type Requirement struct {
	kind distributionKind
	keys []plan.SortKey
	// count, if not 0, is the number of partitions that a user asked for.
	count     int
	nullAware bool
	order     []plan.SortKey
	qualified bool
}

func clusteredOn(keys []*expr.Expr) Requirement {
	if len(keys) == 0 {
		return Requirement{kind: together}
	}
	return Requirement{kind: clustered, keys: plan.Ascending(keys)}
}

func (r Requirement) sortedBy(order ...[]plan.SortKey) Requirement {
	r.order = slices.Concat(order...)
	return r
}

// requirements returns what n needs of each input.
func requirements(n *plan.Node) []Requirement {
	needs := make([]Requirement, len(n.Children))
	switch op := n.Op.(type) {
	case *plan.PhysicalJoin:
		for side, keys := range op.Keys {
			if !op.Skew && (op.Method == plan.SortMerge || op.Method == plan.ShuffledHash) {
				needs[side] = clusteredOn(keys)
			}
			if op.Method == plan.SortMerge {
				needs[side].order = plan.Ascending(keys)
			}
		}
		if op.Held {
			needs[op.Build].kind = broadcast
		} else if op.Broadcasts() {
			needs[op.Build] = Requirement{kind: broadcast, keys: plan.Ascending(op.Keys[op.Build]), nullAware: op.NullAware}
		}
	case *plan.PhysicalAggregate:
		if op.Grouped {
			needs[0] = clusteredOn(op.Keys)
		}
		if op.Method == plan.SortAggregate {
			needs[0].order = plan.Ascending(expr.Map(op.Keys, (*expr.Expr).Unaliased))
		}
	case *plan.Window:
		needs[0] = clusteredOn(op.Partition).sortedBy(plan.Ascending(op.Partition), op.Order)
	case *plan.WindowGroupLimit:
		if op.Final {
			needs[0] = clusteredOn(op.Partition)
		}
		needs[0] = needs[0].sortedBy(plan.Ascending(op.Partition), op.Order)
	case *plan.Sort:
		if op.Global {
			needs[0] = Requirement{kind: ordered, keys: op.Order, qualified: op.Qualified}
		}
	case *plan.GlobalLimit:
		needs[0].kind = together
	}
	return needs
}

// distributed reports whether n's partitions meet the requirement.
func (in *inspector) distributed(n *plan.Node, need Requirement) bool {
	switch need.kind {
	case anywhere:
		return true
	case broadcast:
		if stage, ok := plan.As[*plan.Stage](n); ok {
			n = stage.Plan
		}
		op, ok := plan.As[*plan.Broadcast](n)
		return ok && (op.NullAware || !need.nullAware)
	}
	return slices.ContainsFunc(in.of(n).layouts, func(l layout) bool { return in.meets(l, need) })
}

func (in *inspector) meets(l layout, need Requirement) bool {
	switch {
	case need.count != 0 && need.count != l.count:
		return false
	case l.kind == plan.Single:
		return true
	case need.kind == together:
		return l.count == 1
	case need.kind == ordered && need.qualified && l.ofRange:
		return false // Spark compares the columns with their tables' names, and that of range() has none
	case need.kind == ordered:
		shared := min(len(l.keys), len(need.keys))
		return l.kind == plan.ByOrder && slices.EqualFunc(l.keys[:shared], need.keys[:shared], term.sorts)
	case l.kind != plan.Hash && l.kind != plan.ByOrder:
		return false
	case conf.DistributeOnAllKeys.Get(in.settings):
		return l.isOnAll(need.keys)
	}
	return !slices.ContainsFunc(l.keys, func(t term) bool { return len(t.positions(need.keys)) == 0 })
}

func (l layout) isOnAll(keys []plan.SortKey) bool {
	return slices.EqualFunc(l.keys, keys, func(t term, key plan.SortKey) bool { return t.is(key.Expr) })
}

func (t term) positions(keys []plan.SortKey) []int {
	var at []int
	for i, key := range keys {
		if t.is(key.Expr) {
			at = append(at, i)
		}
	}
	return at
}

// joinInput is one side of a shuffled join, with those of its layouts that cluster it on the join's keys.
type joinInput struct {
	keys    []plan.SortKey
	layouts []layout
}

func (in *inspector) joinInput(n *plan.Node, need Requirement) joinInput {
	layouts := slices.DeleteFunc(slices.Clone(in.of(n).layouts), func(l layout) bool { return !in.meets(l, need) })
	return joinInput{need.keys, layouts}
}

// coPartitioned reports whether rows with equal keys lie in the same partition on both sides.
func (a joinInput) coPartitioned(b joinInput) bool {
	samePosition := func(x, y term) bool {
		others := y.positions(b.keys)
		return slices.ContainsFunc(x.positions(a.keys), func(at int) bool { return slices.Contains(others, at) })
	}
	for _, x := range a.layouts {
		for _, y := range b.layouts {
			single := x.kind == plan.Single || y.kind == plan.Single
			hashed := x.kind == plan.Hash && y.kind == plan.Hash && sameReducers(x.coalesced, y.coalesced)
			if x.count == y.count && (single || hashed && slices.EqualFunc(x.keys, y.keys, samePosition)) {
				return true
			}
		}
	}
	return false
}

// Unmet returns the lowest node of a physical plan that does not get what it needs of its inputs;
// or root, if it does not meet the requirement given; or nil if the plan is sound.
func Unmet(root *plan.Node, required Requirement, settings *conf.Settings) *plan.Node {
	in := newInspector(settings)
	if unmet := in.unmet(root); unmet != nil || in.distributed(root, required) {
		return unmet
	}
	return root
}

func (in *inspector) unmet(n *plan.Node) *plan.Node {
	for _, child := range n.Children {
		if unmet := in.unmet(child); unmet != nil {
			return unmet
		}
	}
	needs := requirements(n)
	for i, child := range n.Children {
		if !in.distributed(child, needs[i]) || len(needs[i].order) > 0 && !in.of(child).sortedBy(needs[i].order) {
			return n
		}
	}
	if isShuffledJoin(needs) && !in.joinInput(n.Children[0], needs[0]).coPartitioned(in.joinInput(n.Children[1], needs[1])) {
		return n
	}
	return nil
}

func isShuffledJoin(needs []Requirement) bool {
	return len(needs) == 2 && needs[0].kind == clustered && needs[1].kind == clustered
}

// Promised returns the partitioning that a user's REPARTITION at the top of a physical plan promises its result.
// It is false if a projection hides that repartition's keys, in which case no user's repartition may be removed.
func Promised(n *plan.Node) (Requirement, bool) {
	switch op := n.Op.(type) {
	case *plan.Shuffle:
		if !isUserHash(op) {
			break
		}
		promise := Requirement{kind: clustered, keys: op.Partitioning.Keys}
		if op.Origin == plan.RepartitionByNum {
			promise.count = op.Partitioning.Count
		}
		return promise, true
	case *plan.Filter:
		return Promised(n.Child())
	case *plan.Sort:
		if !op.Global {
			return Promised(n.Child())
		}
	case *plan.Project:
		promise, ok := Promised(n.Child())
		if slices.ContainsFunc(promise.keys, func(key plan.SortKey) bool { return expr.Index(op.List, key.Expr) < 0 }) {
			return Requirement{}, false
		}
		return promise, ok
	}
	return Requirement{}, true
}

func isUserHash(op *plan.Shuffle) bool {
	return op.Partitioning.Kind == plan.Hash && (op.Origin == plan.RepartitionByCol || op.Origin == plan.RepartitionByNum)
}

// NeedsDistribution reports whether a physical node needs any input partitioned in some way.
func NeedsDistribution(n *plan.Node) bool {
	return slices.ContainsFunc(requirements(n), func(need Requirement) bool { return need.kind != anywhere })
}
