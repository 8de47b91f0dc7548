package planner

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/results"
)

// term is a key of a partitioning or ordering, under every name that it has: aliases and equal join keys give several.
type term struct {
	names                 []*expr.Expr
	descending, nullsLast bool
}

func termsOf(keys []plan.SortKey) []term {
	terms := make([]term, len(keys))
	for i, key := range keys {
		terms[i] = term{[]*expr.Expr{key.Expr}, key.Descending, key.NullsLast}
	}
	return terms
}

func (t term) is(e *expr.Expr) bool { return expr.Index(t.names, e) >= 0 }

func (t term) sorts(key plan.SortKey) bool {
	return t.is(key.Expr) && t.descending == key.Descending && t.nullsLast == key.NullsLast
}

// layout is a plan.Partitioning over terms.
type layout struct {
	kind      plan.PartitioningKind
	keys      []term
	count     int // 0 when it is not known
	coalesced []results.BlockRange
	ofRange   bool
}

func layoutOf(p plan.Partitioning) layout {
	return layout{kind: p.Kind, keys: termsOf(p.Keys), count: p.Count, coalesced: p.Coalesced}
}

// properties is what is known of how a physical node's rows lie.
type properties struct {
	// layouts all hold at once, as after a join on two columns. There is at least one.
	layouts []layout
	order   []term
}

func laidOut(kind plan.PartitioningKind, count int) properties {
	return properties{layouts: []layout{{kind: kind, count: count}}}
}

func (p properties) count() int { return p.layouts[0].count }

func (p properties) isSingle() bool { return len(p.layouts) == 1 && p.layouts[0].kind == plan.Single }

func (p properties) sortedBy(order []plan.SortKey) bool {
	return len(order) <= len(p.order) && slices.EqualFunc(p.order[:len(order)], order, term.sorts)
}

func (p properties) unordered() properties { return properties{layouts: p.layouts} }

// renamed replaces the names of every term. A layout that loses a key is lost; an ordering is kept up to such a key.
func (p properties) renamed(names func(*expr.Expr) []*expr.Expr) properties {
	rename := func(terms []term) []term {
		var kept []term
		for _, t := range terms {
			var all []*expr.Expr
			for _, name := range t.names {
				all = append(all, names(name)...)
			}
			if len(all) == 0 {
				break
			}
			kept = append(kept, term{all, t.descending, t.nullsLast})
		}
		return kept
	}
	var layouts []layout
	for _, l := range p.layouts {
		if keys := rename(l.keys); len(keys) == len(l.keys) {
			l.keys = keys
			layouts = append(layouts, l)
		}
	}
	if len(layouts) == 0 {
		layouts = []layout{{count: p.count()}}
	}
	return properties{layouts, rename(p.order)}
}

// through carries the properties through a list of columns and aliases.
func (p properties) through(list []*expr.Expr) properties {
	var names func(*expr.Expr) []*expr.Expr
	names = func(e *expr.Expr) []*expr.Expr {
		var all []*expr.Expr
		for _, named := range list {
			if named.Unaliased().Same(e) {
				all = append(all, named.Ref())
			}
		}
		if e.Kind == expr.Column {
			return all
		}
		complete := true
		rebuilt := e.MapArgs(func(arg *expr.Expr) *expr.Expr {
			inner := names(arg)
			if complete = complete && len(inner) > 0; !complete {
				return arg
			}
			return inner[0]
		})
		if complete {
			all = append(all, rebuilt)
		}
		return all
	}
	return p.renamed(names)
}

// as carries the properties from some columns to others in the same positions.
func (p properties) as(from, to []*expr.Expr) properties {
	list := make([]*expr.Expr, len(to))
	for i, column := range to {
		list[i] = from[i].As(column.ID, column.Name)
	}
	return p.through(list)
}

// inspector derives properties, remembering them for the nodes it has seen.
type inspector struct {
	settings *conf.Settings
	known    map[*plan.Node]properties
}

func newInspector(settings *conf.Settings) *inspector {
	return &inspector{settings, map[*plan.Node]properties{}}
}

func (in *inspector) of(n *plan.Node) properties {
	p, known := in.known[n]
	if !known {
		p = in.derive(n)
		in.known[n] = p
	}
	return p
}

func (in *inspector) derive(n *plan.Node) properties {
	switch op := n.Op.(type) {
	case *plan.Range:
		return rangeProperties(op)
	case *plan.Scan:
		return scanProperties(op)
	case *plan.Project:
		return in.of(n.Child()).through(op.List)
	case *plan.Filter, *plan.RuntimeFilter, *plan.LocalLimit, *plan.GlobalLimit, *plan.Window, *plan.WindowGroupLimit:
		return in.of(n.Child())
	case *plan.Explode:
		return in.of(n.Child()).unordered()
	case *plan.Sort:
		return properties{in.of(n.Child()).layouts, termsOf(op.Order)}
	case *plan.PhysicalAggregate:
		p := in.of(n.Child()).unordered()
		if op.Method == plan.SortAggregate {
			p.order = termsOf(plan.Ascending(expr.Refs(op.Keys)))
		}
		return p.through(op.List)
	case *plan.PhysicalJoin:
		return in.joinProperties(n, op)
	case *plan.TopK:
		return properties{laidOut(plan.Single, 1).layouts, termsOf(op.Order)}.through(op.List)
	case *plan.CollectLimit:
		return laidOut(plan.Single, 1)
	case *plan.Coalesce:
		if op.Count == 1 {
			return laidOut(plan.Single, 1)
		}
		return laidOut(plan.Unknown, op.Count)
	case *plan.Union:
		return in.unionProperties(n)
	case *plan.Shuffle:
		return properties{layouts: []layout{layoutOf(op.Partitioning)}}
	case *plan.Stage:
		return in.of(op.Plan).as(op.Plan.Output, op.Columns)
	case *plan.ShuffleRead:
		return in.readProperties(n, op)
	}
	return laidOut(plan.Unknown, 0)
}

func rangeProperties(op *plan.Range) properties {
	order := []term{{[]*expr.Expr{op.Column}, op.Step < 0, op.Step < 0}}
	switch {
	case op.Len() == 0:
		return properties{[]layout{{}}, order}
	case op.Slices == 1:
		return properties{[]layout{{kind: plan.Single, count: 1}}, order}
	}
	return properties{[]layout{{kind: plan.ByOrder, keys: order, count: op.Slices, ofRange: true}}, order}
}

func scanProperties(op *plan.Scan) properties {
	cache, ok := op.Table.(*plan.Cache)
	if !ok || cache.Filled() == nil {
		return laidOut(plan.Unknown, 0)
	}
	rows := cache.Filled()
	p := properties{order: termsOf(rows.Order)}
	for _, partitioning := range rows.Partitionings {
		p.layouts = append(p.layouts, layoutOf(partitioning))
	}
	from := make([]*expr.Expr, len(op.Fields))
	for i, field := range op.Fields {
		from[i] = rows.Columns[field]
	}
	return p.as(from, op.Columns)
}

func (in *inspector) joinProperties(n *plan.Node, op *plan.PhysicalJoin) properties {
	left, right := in.of(n.Children[plan.Left]), in.of(n.Children[plan.Right])
	streamed := in.of(n.Children[op.Build.Other()])
	streamsInOrder := CanBroadcast(op.Type, op.Build)
	switch {
	case op.Method == plan.Cartesian || op.Broadcasts() && !streamsInOrder:
		return laidOut(plan.Unknown, 0)
	case op.Method == plan.BroadcastHash && op.Type.InnerLike():
		return streamed.hashedOnEqual(op.Keys[op.Build.Other()], op.Keys[op.Build])
	case op.Broadcasts():
		return streamed
	}

	p, sorted := left, plan.Left
	switch {
	case op.Type == plan.FullOuter:
		return laidOut(plan.Unknown, left.count())
	case op.Type == plan.RightOuter:
		p, sorted = right, plan.Right
	case op.Type.InnerLike():
		p.layouts = slices.Concat(left.layouts, right.layouts)
	}
	switch {
	case op.Method == plan.ShuffledHash && streamsInOrder:
		p.order = streamed.order
	case op.Method == plan.ShuffledHash:
		p.order = nil
	case op.Type.InnerLike():
		p.order = keyOrder(left, op.Keys[plan.Left])
		for i, t := range keyOrder(right, op.Keys[plan.Right]) {
			p.order[i].names = slices.Concat(p.order[i].names, t.names)
		}
	default:
		p.order = keyOrder(p, op.Keys[sorted])
	}
	return p
}

// keyOrder is the order of a merge join's input on its keys, with whatever other names those have.
func keyOrder(input properties, keys []*expr.Expr) []term {
	order := plan.Ascending(keys)
	if input.sortedBy(order) {
		return slices.Clone(input.order[:len(keys)])
	}
	return termsOf(order)
}

// hashedOnEqual gives the keys of hash layouts the names of the keys that they equal. Spark does so for no other layout.
func (p properties) hashedOnEqual(keys, others []*expr.Expr) properties {
	equal := p.renamed(func(name *expr.Expr) []*expr.Expr {
		all := []*expr.Expr{name}
		for i, key := range keys {
			if key.Same(name) {
				all = append(all, others[i])
			}
		}
		return all
	})
	for i, l := range p.layouts {
		if l.kind != plan.Hash {
			equal.layouts[i] = l
		}
	}
	return properties{equal.layouts, p.order}
}

func sameReducers(a, b []results.BlockRange) bool {
	return slices.EqualFunc(a, b, func(x, y results.BlockRange) bool { return x[0] == y[0] && x[1] == y[1] })
}

func (in *inspector) readProperties(n *plan.Node, op *plan.ShuffleRead) properties {
	stage := n.Child().Op.(*plan.Stage)
	if op.Tasks[0].Kind == plan.PartOfMap && len(op.Tasks) == stage.Result.Blocks.Maps() {
		before := stage.Plan.Child()
		return in.of(before).unordered().as(before.Output, stage.Columns)
	}
	l := in.of(n.Child()).layouts[0]
	l.count = len(op.Tasks)
	for i, task := range op.Tasks {
		if task.Kind != plan.WholeReducers || i > 0 && task.Blocks[0] < op.Tasks[i-1].Blocks[1] {
			return laidOut(plan.Unknown, len(op.Tasks))
		}
		if l.kind == plan.Hash {
			l.coalesced = append(l.coalesced, task.Blocks)
		}
	}
	return properties{layouts: []layout{l}}
}

// Describe returns how a physical plan's rows are partitioned and ordered, for a cache to keep.
func Describe(n *plan.Node, settings *conf.Settings) ([]plan.Partitioning, []plan.SortKey) {
	keysOf := func(terms []term) []plan.SortKey {
		keys := make([]plan.SortKey, len(terms))
		for i, t := range terms {
			keys[i] = plan.SortKey{Expr: t.names[0], Descending: t.descending, NullsLast: t.nullsLast}
		}
		return keys
	}
	p := newInspector(settings).of(n)
	var all []plan.Partitioning
	for _, l := range p.layouts {
		all = append(all, plan.Partitioning{Kind: l.kind, Keys: keysOf(l.keys), Count: l.count, Coalesced: l.coalesced})
	}
	return all, keysOf(p.order)
}
