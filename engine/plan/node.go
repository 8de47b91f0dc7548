// Package plan holds query plans and their text.
//
// Logical and physical plans are trees of the same Node. An operator that means the same in both,
// such as Filter, is one type. Nodes never change: a rule builds new ones and shares the rest,
// so the initial plan can always be printed, and an unchanged subtree is the same pointer.
// No node stands twice in one tree.
package plan

import (
	"slices"
	"sync/atomic"

	"github.com/aqebench/aqebench/engine/expr"
)

// Op is what a node does. Every Op is a pointer to a struct of this package.
type Op interface {
	output(children []*Node) []*expr.Expr
	// mapped returns a copy whose expressions have been through m.
	mapped(m *mapper) Op
}

// Node is an operator and its inputs.
type Node struct {
	Op       Op
	Children []*Node
	// Output holds the columns that the node produces, in order.
	Output []*expr.Expr
	// Logical is the logical node that a physical one was planned from. Exchanges and sorts that were added later have none.
	Logical *Node

	fingerprint atomic.Pointer[Fingerprint]
}

// New returns a node.
func New(op Op, children ...*Node) *Node {
	return &Node{Op: op, Children: children, Output: op.output(children)}
}

// As returns n's operator if it is a T.
func As[T Op](n *Node) (T, bool) {
	op, ok := n.Op.(T)
	return op, ok
}

// Is reports whether n's operator is a T.
func Is[T Op](n *Node) bool {
	_, ok := n.Op.(T)
	return ok
}

// Child returns the first input.
func (n *Node) Child() *Node { return n.Children[0] }

// Columns returns the ids of n's output.
func (n *Node) Columns() expr.ColumnSet { return expr.Defined(n.Output) }

// LinkedTo returns n as planned from the logical node.
func (n *Node) LinkedTo(logical *Node) *Node {
	return &Node{Op: n.Op, Children: n.Children, Output: n.Output, Logical: logical}
}

// WithOp returns n with another operator.
func (n *Node) WithOp(op Op) *Node {
	changed := New(op, n.Children...)
	changed.Logical = n.Logical
	return changed
}

// WithChildren returns n over other inputs, or n itself if they are the same.
func (n *Node) WithChildren(children ...*Node) *Node {
	if slices.Equal(children, n.Children) {
		return n
	}
	changed := New(n.Op, children...)
	changed.Logical = n.Logical
	return changed
}

// MapChildren returns n with f applied to each input.
func (n *Node) MapChildren(f func(*Node) *Node) *Node {
	return n.WithChildren(expr.Map(n.Children, f)...)
}

// RewriteUp applies f to every node, inputs first.
func (n *Node) RewriteUp(f func(*Node) *Node) *Node {
	return f(n.MapChildren(func(child *Node) *Node { return child.RewriteUp(f) }))
}

// RewriteDown applies f to n, then to the inputs of the result, and so on.
func (n *Node) RewriteDown(f func(*Node) *Node) *Node {
	return f(n).MapChildren(func(child *Node) *Node { return child.RewriteDown(f) })
}

// Find returns the first node in pre-order that passes test, or nil. It enters neither stages nor subqueries.
func (n *Node) Find(test func(*Node) bool) *Node {
	if test(n) {
		return n
	}
	for _, child := range n.Children {
		if found := child.Find(test); found != nil {
			return found
		}
	}
	return nil
}

// Walk visits the nodes that Find would.
func (n *Node) Walk(visit func(*Node)) {
	n.Find(func(x *Node) bool {
		visit(x)
		return false
	})
}

// MapExprs returns n with f applied to each whole expression of its operator, or n itself if f changes none.
// Where an expression defines an output column, f must return a column or an alias.
func (n *Node) MapExprs(f func(*expr.Expr) *expr.Expr) *Node { return n.mapWith(&mapper{use: f}) }

// Exprs returns the expressions that MapExprs visits.
func (n *Node) Exprs() []*expr.Expr {
	var all []*expr.Expr
	n.MapExprs(func(e *expr.Expr) *expr.Expr {
		all = append(all, e)
		return e
	})
	return all
}

// WithNewIDs returns a copy of the whole tree that can stand beside it.
func (n *Node) WithNewIDs(ids *expr.IDs) *Node {
	fresh := map[expr.ID]expr.ID{}
	return n.RenameColumns(func(id expr.ID) expr.ID {
		if fresh[id] == 0 {
			fresh[id] = ids.Next()
		}
		return fresh[id]
	})
}

// RenameColumns returns a copy of the whole tree, subqueries included, in which every column id has been through rename.
func (n *Node) RenameColumns(rename func(expr.ID) expr.ID) *Node {
	one := func(whole *expr.Expr) *expr.Expr {
		return whole.Rewrite(func(e *expr.Expr) *expr.Expr {
			changed := *e
			switch e.Kind {
			case expr.Column, expr.Alias:
				changed.ID = rename(e.ID)
			case expr.Subquery:
				sub := *SubqueryOf(e)
				sub.ID, sub.Root = rename(sub.ID), sub.Root.RenameColumns(rename)
				sub.JoinKeys = expr.Map(sub.JoinKeys, func(key *expr.Expr) *expr.Expr { return renameUses(key, rename) })
				changed.Plan = &sub
			default:
				return e
			}
			return &changed
		})
	}
	return n.RewriteUp(func(x *Node) *Node { return x.WithOp(x.Op.mapped(&mapper{use: one, define: one})) })
}

func renameUses(whole *expr.Expr, rename func(expr.ID) expr.ID) *expr.Expr {
	return whole.Rewrite(func(e *expr.Expr) *expr.Expr {
		if e.Kind != expr.Column {
			return e
		}
		return expr.NewColumn(rename(e.ID), e.Name, e.Type, e.Nullable)
	})
}

func (n *Node) mapWith(m *mapper) *Node {
	if op := n.Op.mapped(m); m.changed {
		return n.WithOp(op)
	}
	return n
}

// mapper carries a rewrite through an operator's fields.
type mapper struct {
	use     func(*expr.Expr) *expr.Expr
	define  func(*expr.Expr) *expr.Expr // for columns that an operator makes without an alias; nil leaves them
	changed bool
}

func (m *mapper) one(e *expr.Expr) *expr.Expr {
	if e == nil {
		return nil
	}
	mapped := m.use(e)
	m.changed = m.changed || mapped != e
	return mapped
}

func (m *mapper) list(list []*expr.Expr) []*expr.Expr { return expr.Map(list, m.one) }

func (m *mapper) order(keys []SortKey) []SortKey {
	return expr.Map(keys, func(key SortKey) SortKey {
		key.Expr = m.one(key.Expr)
		return key
	})
}

func (m *mapper) definedOne(column *expr.Expr) *expr.Expr {
	if m.define == nil || column == nil {
		return column
	}
	return m.define(column)
}

func (m *mapper) defined(columns []*expr.Expr) []*expr.Expr { return expr.Map(columns, m.definedOne) }

// passThrough is embedded by operators that keep their input's columns.
type passThrough struct{}

func (passThrough) output(children []*Node) []*expr.Expr { return children[0].Output }

// Subquery is the plan of a subquery expression.
type Subquery struct {
	ID   expr.ID
	Root *Node
	// Column is the position in Root's output of a scalar subquery's value. Subqueries that were merged share a Root.
	Column int

	// For dynamic partition pruning, Root is the join's other side, JoinKeys are that side's join keys,
	// and JoinKeys[KeyIndex] supplies the values to keep.
	JoinKeys []*expr.Expr
	KeyIndex int
	// BroadcastOnly gives up the pruning unless the join's own broadcast can supply the values.
	BroadcastOnly bool
}

// Number implements expr.Plan.
func (s *Subquery) Number() expr.ID { return s.ID }

// SubqueryOf returns the plan of a subquery expression.
func SubqueryOf(e *expr.Expr) *Subquery { return e.Plan.(*Subquery) }
