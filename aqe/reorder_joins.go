package aqe

import (
	"math"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// maxReordered is the most inputs that are ordered together. A larger join keeps the order in which it was written.
const maxReordered = 24

// joinGraph is a tree of inner joins taken apart.
type joinGraph struct {
	inputs []*plan.Node
	// classes are sets of columns that the conditions make equal, so any two of a class can be joined.
	classes [][]*expr.Expr
	others  []*expr.Expr
	// written holds each join of the tree as a set of inputs.
	written []uint64
}

// joined is some of a graph's inputs, joined.
type joined struct {
	node   *plan.Node
	inputs uint64
	text   string
}

// reorderJoins orders each tree of inner joins greedily: of all pairs that share a key, the one with the fewest rows goes first.
func (l *loop) reorderJoins(n *plan.Node) *plan.Node {
	g := &joinGraph{}
	if !isReorderable(n) {
		return n.MapChildren(l.reorderJoins)
	}
	if g.collect(n); len(g.inputs) < 3 || len(g.inputs) > maxReordered {
		return mapInputs(n, l.reorderJoins)
	}
	swaps, parts := map[*plan.Node]*plan.Node{}, make([]joined, len(g.inputs))
	for i, input := range g.inputs {
		swaps[input] = l.reorderJoins(input)
		parts[i] = joined{swaps[input], 1 << i, inputName(input)}
	}
	same, pairs := true, map[uint64]*plan.Node{}
	for len(parts) > 1 {
		a, b := l.cheapestPair(g, parts, pairs)
		both := parts[a].inputs | parts[b].inputs
		merged := joined{pairs[both], both, "(" + parts[a].text + ", " + parts[b].text + ")"}
		parts = slices.Delete(parts, b, b+1)
		parts[a], same = merged, same && slices.Contains(g.written, both)
		if len(parts) > 1 {
			parts[a].node = keepColumns(merged.node, g.needed(merged, n))
		}
	}
	if same {
		return replaced(n, swaps)
	}
	l.log(fired(reorderJoins, nil, "joining %s is expected to give the fewest rows on the way", parts[0].text).flip(settings{conf.ReorderJoins.Key: "false"}))
	return plan.New(&plan.Project{List: n.Output}, parts[0].node)
}

// isReorderable reports whether n is an inner join, or only picks columns from one.
// A condition that can fail pins its join: in another order it could meet rows that an earlier join would have removed.
func isReorderable(n *plan.Node) bool {
	switch op := n.Op.(type) {
	case *plan.Project:
		return !slices.ContainsFunc(op.List, func(e *expr.Expr) bool { return e.Kind != expr.Column }) && isReorderable(n.Child())
	case *plan.Join:
		return op.Type.InnerLike() && !isUserHinted(op) && (op.Cond == nil || !expr.CanFail(op.Cond) && expr.Deterministic(op.Cond))
	}
	return false
}

func mapInputs(n *plan.Node, f func(*plan.Node) *plan.Node) *plan.Node {
	if !isReorderable(n) {
		return f(n)
	}
	return n.MapChildren(func(child *plan.Node) *plan.Node { return mapInputs(child, f) })
}

// collect adds a subtree and returns its inputs as a set.
func (g *joinGraph) collect(n *plan.Node) uint64 {
	if !isReorderable(n) {
		g.inputs = append(g.inputs, n)
		return 1 << (len(g.inputs) - 1)
	}
	join, ok := plan.As[*plan.Join](n)
	if !ok {
		return g.collect(n.Child())
	}
	inputs := g.collect(n.Children[plan.Left]) | g.collect(n.Children[plan.Right])
	g.written = append(g.written, inputs)
	for _, cond := range expr.Conjuncts(join.Cond) {
		if cond.Is(expr.Equal) && cond.Args[0].Kind == expr.Column && cond.Args[1].Kind == expr.Column && g.inputOf(cond.Args[0]) != g.inputOf(cond.Args[1]) {
			g.equate(cond.Args[0], cond.Args[1])
		} else {
			g.others = append(g.others, cond)
		}
	}
	return inputs
}

func (g *joinGraph) inputOf(column *expr.Expr) uint64 {
	return 1 << slices.IndexFunc(g.inputs, func(n *plan.Node) bool { return expr.Position(n.Output, column.ID) >= 0 })
}

// inputsOf returns the inputs that a condition reads. One that reads none goes with the first.
func (g *joinGraph) inputsOf(cond *expr.Expr) uint64 {
	var inputs uint64
	cond.Walk(func(e *expr.Expr) {
		if e.Kind == expr.Column {
			inputs |= g.inputOf(e)
		}
	})
	return max(inputs, 1)
}

func (g *joinGraph) equate(a, b *expr.Expr) {
	merged := []*expr.Expr{a, b}
	g.classes = slices.DeleteFunc(g.classes, func(class []*expr.Expr) bool {
		if expr.Index(class, a) < 0 && expr.Index(class, b) < 0 {
			return false
		}
		merged = slices.Concat(class, slices.DeleteFunc(merged, func(e *expr.Expr) bool { return expr.Index(class, e) >= 0 }))
		return true
	})
	g.classes = append(g.classes, merged)
}

// members returns the columns of a class in a part that no join has yet shown to be equal: one, if the part has joined on the class.
func (g *joinGraph) members(class []*expr.Expr, part joined) []*expr.Expr {
	var inside []*expr.Expr
	var inputs uint64
	for _, column := range class {
		if input := g.inputOf(column); input&part.inputs != 0 {
			inside, inputs = append(inside, column), inputs|input
		}
	}
	if inputs&(inputs-1) != 0 {
		return inside[:1]
	}
	return inside
}

// condition returns what must be tested when two parts are joined.
func (g *joinGraph) condition(a, b joined) *expr.Expr {
	var conditions []*expr.Expr
	for _, class := range g.classes {
		left, right := g.members(class, a), g.members(class, b)
		for i, x := range left {
			for j, y := range right {
				if i == 0 || j == 0 {
					conditions = append(conditions, expr.NewPredicate(expr.Equal, x, y))
				}
			}
		}
	}
	for _, cond := range g.others {
		if reads := g.inputsOf(cond); reads&^(a.inputs|b.inputs) == 0 && !a.hasTested(reads) && !b.hasTested(reads) {
			conditions = append(conditions, cond)
		}
	}
	return expr.AllOf(conditions)
}

// hasTested reports whether a join within the part has tested the conditions that read the given inputs.
func (j joined) hasTested(reads uint64) bool {
	return reads&^j.inputs == 0 && j.inputs&(j.inputs-1) != 0
}

// needed returns the columns of a part that later joins or the tree's root read.
func (g *joinGraph) needed(part joined, root *plan.Node) expr.ColumnSet {
	needed := root.Columns()
	for _, class := range g.classes {
		if slices.ContainsFunc(class, func(column *expr.Expr) bool { return g.inputOf(column)&part.inputs == 0 }) {
			needed.AddUsed(g.members(class, part)...)
		}
	}
	for _, cond := range g.others {
		if !part.hasTested(g.inputsOf(cond)) {
			needed.AddUsed(cond)
		}
	}
	return needed
}

func keepColumns(n *plan.Node, columns expr.ColumnSet) *plan.Node {
	if kept := columns.Keep(n.Output); len(kept) < len(n.Output) {
		return plan.New(&plan.Project{List: kept}, n)
	}
	return n
}

// cheapestPair returns the two parts to join next, in order. pairs remembers the joins that it has tried.
func (l *loop) cheapestPair(g *joinGraph, parts []joined, pairs map[uint64]*plan.Node) (a, b int) {
	best, bestLinked := math.Inf(1), false
	a, b = 0, 1
	for i, left := range parts {
		for j := i + 1; j < len(parts); j++ {
			both := left.inputs | parts[j].inputs
			if pairs[both] == nil {
				pairs[both] = plan.New(&plan.Join{Type: plan.Inner, Cond: g.condition(left, parts[j])}, left.node, parts[j].node)
			}
			linked := pairs[both].Op.(*plan.Join).Cond != nil
			if bestLinked && !linked {
				continue
			}
			if rows := l.rows.Of(pairs[both]).Rows; rows < best || linked && !bestLinked {
				a, b, best, bestLinked = i, j, rows, linked
			}
		}
	}
	return a, b
}

// inputName names a join's input by its tables.
func inputName(n *plan.Node) string {
	var names []string
	n.Walk(func(x *plan.Node) {
		switch op := x.Op.(type) {
		case *plan.Scan:
			names = append(names, op.Table.Name())
		case *plan.StageLeaf:
			names = append(names, name(stagesIn(op.Physical)[0]))
		case *plan.Range:
			names = append(names, "range")
		case *plan.Values:
			names = append(names, "values")
		}
	})
	return strings.Join(names, "+")
}
