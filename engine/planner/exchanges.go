package planner

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// Root is what a query's result must keep through every re-plan.
type Root struct {
	Required Requirement
	// KeepRepartitions forbids removing a user's repartition that seems to change nothing.
	KeepRepartitions bool
}

// Prepare makes a physical plan ready to run: it adds exchanges and sorts where they are needed, and drops those that are not.
func (p *Planner) Prepare(physical *plan.Node, root Root) *plan.Node {
	e := &exchanger{newInspector(p.settings), plan.NewEstimator(p.settings)}
	physical = physical.RewriteUp(func(n *plan.Node) *plan.Node {
		if !root.KeepRepartitions && e.repeatsPartitioning(n) {
			return n.Child()
		}
		return e.ensure(e.reorderKeys(n))
	})
	if !e.distributed(physical, root.Required) {
		origin := plan.RepartitionByCol
		if root.Required.count != 0 {
			origin = plan.RepartitionByNum
		}
		physical = plan.New(&plan.Shuffle{Partitioning: e.partitioning(root.Required), Origin: origin}, physical)
	}
	return physical.RewriteUp(func(n *plan.Node) *plan.Node { return e.dropRedundant(restoreOrder(n)) })
}

// exchanger is Spark's EnsureRequirements.
type exchanger struct {
	*inspector
	estimator *plan.Estimator
}

func (e *exchanger) repeatsPartitioning(n *plan.Node) bool {
	shuffle, ok := plan.As[*plan.Shuffle](n)
	return ok && isUserHash(shuffle) && slices.ContainsFunc(e.of(n.Child()).layouts, func(l layout) bool {
		return l.kind == plan.Hash && l.coalesced == nil && l.count == shuffle.Partitioning.Count && l.isOnAll(shuffle.Partitioning.Keys)
	})
}

// reorderKeys puts a join's keys in the order in which an input is hashed already.
func (e *exchanger) reorderKeys(n *plan.Node) *plan.Node {
	join, ok := plan.As[*plan.PhysicalJoin](n)
	if !ok || join.Broadcasts() || len(join.Keys[plan.Left]) < 2 {
		return n
	}
	for side, child := range n.Children {
		keys := plan.Ascending(join.Keys[side])
		for _, l := range e.of(child).layouts {
			if l.kind != plan.Hash || l.coalesced != nil || len(l.keys) != len(keys) {
				continue
			}
			reordered := *join
			reordered.Keys = [2][]*expr.Expr{}
			var taken []int
			for _, t := range l.keys {
				if free := slices.DeleteFunc(t.positions(keys), func(at int) bool { return slices.Contains(taken, at) }); len(free) > 0 {
					taken = append(taken, free[0])
					reordered.Keys[plan.Left] = append(reordered.Keys[plan.Left], join.Keys[plan.Left][free[0]])
					reordered.Keys[plan.Right] = append(reordered.Keys[plan.Right], join.Keys[plan.Right][free[0]])
				}
			}
			if len(taken) == len(keys) {
				return n.WithOp(&reordered)
			}
		}
	}
	return n
}

func (e *exchanger) ensure(n *plan.Node) *plan.Node {
	needs, children := requirements(n), slices.Clone(n.Children)
	for i, need := range needs {
		switch {
		case e.distributed(children[i], need):
		case need.kind == broadcast:
			children[i] = plan.New(&plan.Broadcast{Keys: plan.KeyExprs(need.keys), NullAware: need.nullAware}, children[i])
		default:
			children[i] = plan.New(&plan.Shuffle{Partitioning: e.partitioning(need), Origin: plan.EnsureRequirements}, children[i])
		}
	}
	if isShuffledJoin(needs) && (!e.isSmallSingle(children[0]) || !e.isSmallSingle(children[1])) {
		e.coPartition(children, needs)
	}
	for i, need := range needs {
		if len(need.order) > 0 && !e.of(children[i]).sortedBy(need.order) {
			children[i] = plan.New(&plan.Sort{Order: need.order}, children[i])
		}
	}
	return n.WithChildren(children...)
}

func (e *exchanger) partitioning(need Requirement) plan.Partitioning {
	switch {
	case need.kind == together:
		return plan.Partitioning{Kind: plan.Single, Count: 1}
	case need.kind == ordered:
		return plan.Partitioning{Kind: plan.ByOrder, Keys: need.keys, Count: e.settings.StartingPartitions()}
	case need.count != 0:
		return plan.Partitioning{Kind: plan.Hash, Keys: need.keys, Count: need.count}
	}
	return plan.Partitioning{Kind: plan.Hash, Keys: need.keys, Count: e.settings.StartingPartitions()}
}

func (e *exchanger) isSmallSingle(n *plan.Node) bool {
	return e.of(n).isSingle() &&
		(n.Logical == nil || e.estimator.Estimate(n.Logical).Size <= float64(conf.MaxSinglePartitionSize.Get(e.settings)))
}

// coPartition shuffles whichever of a join's inputs does not match the one most worth keeping.
func (e *exchanger) coPartition(children []*plan.Node, needs []Requirement) {
	inputs := []joinInput{e.joinInput(children[0], needs[0]), e.joinInput(children[1], needs[1])}
	best := e.bestInput(children, inputs)
	for i, child := range children {
		if best >= 0 && inputs[best].coPartitioned(inputs[i]) {
			continue
		}
		shuffle := &plan.Shuffle{Partitioning: e.partitioning(needs[i]), Origin: plan.EnsureRequirements}
		if best >= 0 {
			model := inputs[best].layouts[0]
			shuffle.Partitioning = plan.Partitioning{Kind: plan.Hash, Count: model.count}
			for _, t := range model.keys {
				shuffle.Partitioning.Keys = append(shuffle.Partitioning.Keys, needs[i].keys[t.positions(inputs[best].keys)[0]])
			}
		}
		replaced, ok := plan.As[*plan.Shuffle](child)
		if !ok {
			children[i] = plan.New(shuffle, child)
			continue
		}
		shuffle.Origin, children[i] = replaced.Origin, plan.New(shuffle, child.Child())
		// Spark forgets that this was a user's repartition, so each re-plan adds that again and only the cost test refuses it.
		if conf.HashJoins.Get(e.settings) && child.Logical != nil {
			children[i] = children[i].LinkedTo(child.Logical)
		}
	}
}

// bestInput returns the input whose partitioning the other should take, or -1 if neither will do.
// One that needs no new shuffle wins, then the one with more partitions.
func (e *exchanger) bestInput(children []*plan.Node, inputs []joinInput) int {
	var settled, shuffled []int
	for i, input := range inputs {
		unfit := slices.ContainsFunc(input.layouts, func(l layout) bool {
			return l.kind != plan.Hash || l.coalesced != nil || conf.CoPartitionOnAllKeys.Get(e.settings) && !l.isOnAll(input.keys)
		})
		switch {
		case unfit:
		case !plan.Is[*plan.Shuffle](children[i]):
			settled = append(settled, i)
		case input.layouts[0].count >= conf.ShufflePartitions.Get(e.settings):
			shuffled = append(shuffled, i)
		}
	}
	if len(settled) == 0 {
		settled = shuffled
	}
	if len(settled) == 0 {
		return -1
	}
	return slices.MaxFunc(settled, func(a, b int) int { return inputs[a].layouts[0].count - inputs[b].layouts[0].count })
}

// restoreOrder sorts again under a limit whose sorted input has been through a shuffle, as Spark must.
func restoreOrder(n *plan.Node) *plan.Node {
	if !plan.Is[*plan.GlobalLimit](n) {
		return n
	}
	below := n.Child()
	if stage, ok := plan.As[*plan.Stage](below); ok && !stage.Reused {
		below = stage.Plan
	}
	if shuffle, ok := plan.As[*plan.Shuffle](below); !ok || shuffle.Partitioning.Kind != plan.Single {
		return n
	}
	for below = below.Child(); plan.Is[*plan.LocalLimit](below) || plan.Is[*plan.Filter](below) || plan.Is[*plan.Project](below); {
		below = below.Child()
	}
	sort, ok := plan.As[*plan.Sort](below)
	if !ok || !sort.Global || !expr.Used(plan.KeyExprs(sort.Order)...).SubsetOf(n.Columns()) {
		return n
	}
	return n.WithChildren(plan.New(&plan.Sort{Order: sort.Order}, n.Child()))
}

func (e *exchanger) dropRedundant(n *plan.Node) *plan.Node {
	switch op := n.Op.(type) {
	case *plan.Sort:
		if conf.RemoveRedundantSorts.Get(e.settings) && e.of(n.Child()).sortedBy(op.Order) && e.distributed(n.Child(), requirements(n)[0]) {
			return n.Child()
		}
	case *plan.WindowGroupLimit:
		if partial, ok := plan.As[*plan.WindowGroupLimit](n.Child()); ok && op.Final && !partial.Final {
			return n.WithChildren(n.Child().Child())
		}
	}
	return n
}
