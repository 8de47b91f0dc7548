// Package planner turns a logical plan into a physical one as Spark does: it chooses a method for each join
// and aggregate, then adds the exchanges and sorts that those need.
//
// Adaptive execution has no planner of its own. It calls this one again, on a logical plan whose finished parts
// are leaves with measured sizes.
package planner

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// Planner plans one query, as often as it is asked.
type Planner struct {
	settings *conf.Settings
	ids      *expr.IDs
	// calls keeps each aggregate's columns the same from one plan to the next.
	calls     map[*expr.Expr]plan.AggregateCall
	estimator *plan.Estimator
}

// New returns a Planner that takes new column ids from ids.
func New(settings *conf.Settings, ids *expr.IDs) *Planner {
	return &Planner{settings: settings, ids: ids, calls: map[*expr.Expr]plan.AggregateCall{}}
}

// With returns a planner for the same query under other settings.
func (p *Planner) With(settings *conf.Settings) *Planner {
	return &Planner{settings: settings, ids: p.ids, calls: p.calls}
}

// Plan chooses the operators for an optimized logical plan. The result cannot run until it has been through Prepare.
func (p *Planner) Plan(root *plan.Node) *plan.Node {
	p.estimator = plan.NewEstimator(p.settings)
	if collect := p.rootLimit(root); collect != nil {
		return collect.LinkedTo(root)
	}
	return p.plan(root)
}

func (p *Planner) plan(n *plan.Node) *plan.Node {
	if scan := planScan(n); scan != nil {
		return scan
	}
	var physical *plan.Node
	switch op := n.Op.(type) {
	case *plan.StageLeaf:
		return op.Physical.RewriteUp(func(inner *plan.Node) *plan.Node { return inner.LinkedTo(n) })
	case *plan.Range:
		sliced := *op
		if op.Slices == 0 {
			sliced.Slices = p.settings.LeafTasks()
		}
		physical = plan.New(&sliced)
	case *plan.Join:
		physical = p.join(n)
	case *plan.Aggregate:
		physical = p.aggregate(n, op)
	case *plan.Repartition:
		physical = plan.New(p.repartition(op), p.plan(n.Child()))
	case *plan.GlobalLimit:
		physical = p.limit(n)
	case *plan.WindowGroupLimit:
		partial, final := *op, *op
		partial.Final, final.Final = false, true
		physical = plan.New(&final, plan.New(&partial, p.plan(n.Child())).LinkedTo(n))
	default:
		physical = plan.New(op, expr.Map(n.Children, p.plan)...)
	}
	return physical.LinkedTo(n)
}

func (p *Planner) repartition(op *plan.Repartition) plan.Op {
	if op.Kind == plan.NoShuffle {
		return &plan.Coalesce{Count: op.Count}
	}
	shuffle := &plan.Shuffle{Partitioning: plan.Partitioning{Kind: plan.Hash, Keys: op.Keys, Count: op.Count}, Qualified: op.Qualified}
	if op.Count == 0 {
		shuffle.Partitioning.Count = p.settings.StartingPartitions()
	}
	switch {
	case shuffle.Partitioning.Count == 1 && (op.Kind != plan.Rebalance || len(op.Keys) == 0):
		shuffle.Partitioning = plan.Partitioning{Kind: plan.Single, Count: 1}
	case len(op.Keys) == 0:
		shuffle.Partitioning.Kind = plan.RoundRobin
	case op.Kind == plan.ByRange:
		shuffle.Partitioning.Kind = plan.ByOrder
	}
	switch {
	case len(op.Keys) == 0 && (op.Kind == plan.Rebalance || op.Count == 0):
		shuffle.Origin = plan.RebalanceByNone
	case op.Kind == plan.Rebalance:
		shuffle.Origin = plan.RebalanceByCol
	case op.Count == 0:
		shuffle.Origin = plan.RepartitionByCol
	default:
		shuffle.Origin = plan.RepartitionByNum
	}
	return shuffle
}

// planScan plans a projection and filters directly over a table as one unit that reads only the columns it needs.
// It returns nil for any other node.
func planScan(top *plan.Node) *plan.Node {
	n, list := top, top.Output
	if project, ok := plan.As[*plan.Project](n); ok {
		n, list = n.Child(), project.List
	}
	var runtime []plan.Op
	var used expr.ColumnSet
	for ; plan.Is[*plan.RuntimeFilter](n); n = n.Child() {
		runtime = append(runtime, n.Op)
		used.AddUsed(n.Exprs()...)
	}
	var conditions []*expr.Expr
	for plan.Is[*plan.Filter](n) && expr.Deterministic(n.Op.(*plan.Filter).Cond) {
		conditions = append(expr.Conjuncts(n.Op.(*plan.Filter).Cond), conditions...)
		n = n.Child()
	}
	whole, ok := plan.As[*plan.Scan](n)
	if !ok {
		return nil
	}

	used.AddUsed(slices.Concat(list, conditions)...)
	scan := &plan.Scan{Table: whole.Table}
	var folders expr.ColumnSet
	for i, column := range whole.Columns {
		if whole.Fields[i] >= len(whole.Table.Schema())-whole.Table.PartitionColumns() {
			folders.Add(column.ID)
		}
		if used.Has(column.ID) {
			scan.Columns, scan.Fields = append(scan.Columns, column), append(scan.Fields, whole.Fields[i])
		}
	}
	var rowFilters []*expr.Expr
	for _, cond := range conditions {
		if reads := expr.Used(cond); !reads.IsEmpty() && reads.SubsetOf(folders) {
			scan.PartitionFilters = append(scan.PartitionFilters, cond)
		} else {
			rowFilters = append(rowFilters, cond)
		}
	}

	physical := plan.New(scan).LinkedTo(top)
	if len(rowFilters) > 0 {
		physical = plan.New(&plan.Filter{Cond: expr.AllOf(rowFilters)}, physical).LinkedTo(top)
	}
	for _, filter := range slices.Backward(runtime) {
		physical = plan.New(filter, physical).LinkedTo(top)
	}
	if !expr.SameList(list, scan.Columns) {
		physical = plan.New(&plan.Project{List: list}, physical).LinkedTo(top)
	}
	return physical
}
