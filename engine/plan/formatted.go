package plan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
)

// Formatted returns a plan as EXPLAIN FORMATTED does: a tree of numbered names, then the details of each.
func (p Printer) Formatted(n *Node) string {
	var tree, details strings.Builder
	root, count := p.outline(n), 0
	var number func(*outline)
	number = func(o *outline) {
		for _, child := range append(o.inner, o.children...) {
			number(child)
		}
		if o.node == nil {
			return
		}
		count++
		o.number = count
		fmt.Fprintf(&details, "\n(%d) %s\n", count, o.name)
		for _, line := range p.describer().details(o.node, o.args) {
			details.WriteString(oneLine(line) + "\n")
		}
	}
	number(root)
	root.draw(&tree, "", "", func(o *outline) string {
		if o.node == nil {
			return o.line()
		}
		return fmt.Sprintf("%s (%d)", o.name, o.number)
	})
	return tree.String() + details.String()
}

// details returns a node's fields under Spark's labels. args is what follows its name in the plain tree.
func (d describer) details(n *Node, args string) []string {
	field := func(label string, list []*expr.Expr) string {
		return fmt.Sprintf("%s [%d]: %s", label, len(list), d.list(list))
	}
	columns := field("Output", n.Output)
	if len(n.Children) == 1 {
		columns = field("Input", n.Child().Output)
	}
	switch op := n.Op.(type) {
	case *Project:
		return []string{field("Output", op.List), columns}
	case *Filter:
		return []string{columns, "Condition : " + args}
	case *PhysicalAggregate:
		functions := fmt.Sprintf("Functions [%d]: [%s]", len(op.Calls), joined(op.Calls, d.call))
		return []string{columns, field("Keys", op.Keys), functions, field("Results", n.Output)}
	case *PhysicalJoin:
		lines := []string{"Join type: " + op.Type.String(), "Join condition: " + cmp.Or(strings.TrimPrefix(d.optional(op.Cond), ", "), "None")}
		if op.Method != SortMerge && op.Method != Cartesian {
			lines = append(lines, "Build side: "+pick(op.Build == Left, "left", "right"))
		}
		if len(op.Keys[Left]) == 0 {
			return lines
		}
		return append([]string{field("Left keys", op.Keys[Left]), field("Right keys", op.Keys[Right])}, lines...)
	}
	if args == "" {
		return []string{columns}
	}
	return []string{columns, "Arguments: " + args}
}
