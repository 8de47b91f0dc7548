package aqe

import (
	"cmp"
	"slices"

	"github.com/aqebench/aqebench/aqe/cardinality"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// worthFiltering is the largest share of rows that a filter may be expected to keep.
const worthFiltering = 0.6

// keySource is a key of a finished broadcast.
type keySource struct {
	cardinality.Source
	stage *plan.Stage
	key   *expr.Expr
}

// demand says that a join above will drop every row whose key is not among the source's.
type demand struct {
	key    *expr.Expr
	source *keySource
}

// addRuntimeFilters carries each join's demands down to the scans that supply its keys, and across other joins on the way.
// It drops the filters of an earlier re-plan, since a stage that ended since may filter better.
func (l *loop) addRuntimeFilters(n *plan.Node, demands []demand) *plan.Node {
	pass := func(rewrite func(*expr.Expr) *expr.Expr) *plan.Node {
		return n.WithChildren(l.addRuntimeFilters(n.Child(), translate(demands, rewrite)))
	}
	if len(demands) > 0 && slices.ContainsFunc(n.Exprs(), func(e *expr.Expr) bool { return !expr.Deterministic(e) }) {
		demands = nil // with fewer rows, each would draw another value
	}
	switch op := n.Op.(type) {
	case *plan.RuntimeFilter:
		return l.addRuntimeFilters(n.Child(), demands)
	case *plan.Scan:
		return l.filterScan(n, demands)
	case *plan.Filter:
		if plan.Is[*plan.Scan](n.Child()) {
			return l.filterScan(n, demands)
		}
		return pass(func(key *expr.Expr) *expr.Expr { return key })
	case *plan.Sort, *plan.Repartition:
		return pass(func(key *expr.Expr) *expr.Expr { return key })
	case *plan.Project:
		return pass(func(key *expr.Expr) *expr.Expr { return key.Substitute(op.List) })
	case *plan.Aggregate:
		// Dropping whole groups changes no other group.
		return pass(func(key *expr.Expr) *expr.Expr { return groupKey(key, op) })
	case *plan.Window:
		return pass(func(key *expr.Expr) *expr.Expr {
			if expr.Index(op.Partition, key) < 0 {
				return nil
			}
			return key
		})
	case *plan.Union:
		return n.MapChildren(func(child *plan.Node) *plan.Node {
			return l.addRuntimeFilters(child, translate(demands, func(key *expr.Expr) *expr.Expr { return byPosition(key, n.Output, child.Output) }))
		})
	case *plan.Join:
		return l.filterJoin(n, op, demands)
	}
	return n.MapChildren(func(child *plan.Node) *plan.Node { return l.addRuntimeFilters(child, nil) })
}

// translate rewrites the demands' keys for a node's input. It drops those that cannot be tested earlier without risk.
func translate(demands []demand, rewrite func(*expr.Expr) *expr.Expr) []demand {
	var kept []demand
	for _, d := range demands {
		if d.key = rewrite(d.key); d.key != nil && isSafeKey(d.key) {
			kept = append(kept, d)
		}
	}
	return kept
}

func isSafeKey(key *expr.Expr) bool {
	return key.Kind == expr.Column || key.Has(expr.Column) && !key.Has(expr.Subquery) && !expr.CanFail(key) && expr.Deterministic(key)
}

// groupKey rewrites an expression over an aggregate's output for its input, or returns nil if it depends on more than the keys.
func groupKey(key *expr.Expr, op *plan.Aggregate) *expr.Expr {
	if key = key.Substitute(op.List); len(op.Keys) == 0 || key.Has(expr.Aggregate) {
		return nil
	}
	return key
}

func byPosition(key *expr.Expr, from, to []*expr.Expr) *expr.Expr {
	return key.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Kind != expr.Column {
			return nil
		}
		return to[expr.Position(from, e.ID)]
	})
}

// needsMatch reports whether a join can do without the rows of a side that match nothing.
func needsMatch(t plan.JoinType, side plan.Side) bool {
	if side == plan.Left {
		return t.InnerLike() || t == plan.LeftSemi || t == plan.RightOuter
	}
	return t != plan.RightOuter && t != plan.FullOuter
}

// isPadded reports whether a join may give NULLs in place of a side's rows.
func isPadded(t plan.JoinType, side plan.Side) bool {
	return t == plan.FullOuter || side == plan.Left && t == plan.RightOuter || side == plan.Right && (t == plan.LeftOuter || t == plan.LeftSingle)
}

func (l *loop) filterJoin(n *plan.Node, op *plan.Join, demands []demand) *plan.Node {
	keys, _ := plan.EquiKeys(n)
	var inherited [2][]demand
	for side, child := range n.Children {
		columns := child.Columns()
		for _, d := range demands {
			if !isPadded(op.Type, plan.Side(side)) && expr.Used(d.key).SubsetOf(columns) {
				inherited[side] = append(inherited[side], d)
			}
		}
	}
	children := slices.Clone(n.Children)
	for _, side := range []plan.Side{plan.Left, plan.Right} {
		own := slices.Clone(inherited[side])
		for i, key := range keys[side] {
			if !needsMatch(op.Type, side) || !isSafeKey(key) {
				continue
			}
			otherKey := keys[side.Other()][i]
			source := l.sourceOf(n.Children[side.Other()], otherKey)
			for _, d := range inherited[side.Other()] {
				if d.key.Same(otherKey) {
					source = narrower(source, d.source)
				}
			}
			if source != nil {
				own = addDemand(own, demand{key, source})
			}
		}
		children[side] = l.addRuntimeFilters(children[side], own)
	}
	return n.WithChildren(children...)
}

// addDemand keeps one demand for each key: the narrowest.
func addDemand(demands []demand, d demand) []demand {
	at := slices.IndexFunc(demands, func(old demand) bool { return old.key.Same(d.key) })
	if at < 0 {
		return append(demands, d)
	}
	demands[at].source = narrower(demands[at].source, d.source)
	return demands
}

func narrower(a, b *keySource) *keySource {
	if a == nil || b != nil && b.Distinct < a.Distinct {
		return b
	}
	return a
}

// sourceOf returns the narrowest finished broadcast that holds every value, other than NULL, that key takes in n's output; or nil.
func (l *loop) sourceOf(n *plan.Node, key *expr.Expr) *keySource {
	if key == nil || !isSafeKey(key) {
		return nil
	}
	switch op := n.Op.(type) {
	case *plan.StageLeaf:
		if isHeld(n) && op.Direct().Result != nil {
			return &keySource{l.rows.SourceOf(n, key), op.Direct(), key}
		}
	case *plan.Filter, *plan.Sort, *plan.Repartition, *plan.LocalLimit, *plan.GlobalLimit:
		return l.sourceOf(n.Child(), key)
	case *plan.Project:
		return l.sourceOf(n.Child(), key.Substitute(op.List))
	case *plan.Aggregate:
		return l.sourceOf(n.Child(), groupKey(key, op))
	case *plan.Join:
		return l.joinSourceOf(n, op, key)
	}
	return nil
}

func (l *loop) joinSourceOf(n *plan.Node, op *plan.Join, key *expr.Expr) *keySource {
	keys, _ := plan.EquiKeys(n)
	for _, side := range []plan.Side{plan.Left, plan.Right} {
		// Over a padded side, an expression such as coalesce takes values that the side does not have.
		if !expr.Used(key).SubsetOf(n.Children[side].Columns()) || isPadded(op.Type, side) && key.Kind != expr.Column {
			continue
		}
		source := l.sourceOf(n.Children[side], key)
		if at := expr.Index(keys[side], key); at >= 0 && needsMatch(op.Type, side) {
			source = narrower(source, l.sourceOf(n.Children[side.Other()], keys[side.Other()][at]))
		}
		return source
	}
	return nil
}

// filterScan puts the demands that are worth testing over a scan and its own filter, the narrowest first.
func (l *loop) filterScan(n *plan.Node, demands []demand) *plan.Node {
	var filters []*plan.RuntimeFilter
	for _, d := range demands {
		input := l.rows.Of(n)
		keeps := d.source.Keeps(input.Domain(d.key))
		if keeps <= worthFiltering && float64(d.source.stage.Result.Rows) <= 2*input.Rows {
			filters = append(filters, &plan.RuntimeFilter{Keys: []*expr.Expr{d.key}, Source: d.source.stage, SourceKeys: []*expr.Expr{d.source.key}, Keeps: keeps})
		}
	}
	slices.SortStableFunc(filters, func(a, b *plan.RuntimeFilter) int { return cmp.Compare(a.Keeps, b.Keeps) })
	for _, filter := range filters {
		n = plan.New(filter, n)
	}
	return n
}

func explainRuntimeFilter(n *plan.Node, op *plan.RuntimeFilter) decision {
	table := n.Find(plan.Is[*plan.Scan])
	if table == nil {
		table = n.Find(plan.Is[*plan.Stage]).Op.(*plan.Stage).Plan
	}
	return fired(runtimeFilters, refsOf(op.Source), "its %s of %s should leave %.2g%% of %s, by %s", count(op.Source.Result.Rows, "row"),
		plan.ExprText(op.SourceKeys[0]), 100*op.Keeps, table.Op.(*plan.Scan).Table.Name(), plan.ExprText(op.Keys[0])).
		flip(settings{conf.RuntimeFilters.Key: "false"})
}
