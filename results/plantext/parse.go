// Package plantext reads physical plans written in Spark's tree notation, by this engine, by Spark or by a Spark plug-in.
// It parses them into trees, reduces them to shapes that different engines can agree on, and marks what changed between two plans.
package plantext

import (
	"iter"
	"regexp"
	"strings"
)

// The names of the nodes that head the two halves of an AdaptiveSparkPlan.
const (
	finalSection   = "== Final Plan =="
	currentSection = "== Current Plan =="
	initialSection = "== Initial Plan =="
)

// Node is one line of a plan.
type Node struct {
	// Name is the operator, in Spark's spelling even where a plug-in printed its own.
	Name string
	// Args is the rest of the line, from the character after the name.
	Args string
	// Text is the whole line as it was given, tree drawing included.
	Text     string
	Children []*Node

	// column is where the node's own text begins, which is all that says whose child it is.
	column int
}

// planLine captures the tree drawing, its last connector, the name and the arguments.
// Between drawing and name may stand a code generation mark: *(2) in Spark, ^(2) in Gluten.
var planLine = regexp.MustCompile(`^([ :|]*([+:]- )?)(?:[*^]\(\d+\) |[*^!'] ?)?(== [\w ]+ ==|\w+)(.*)$`)

// Parse returns the root of the plan in text, or nil if it holds none.
// A line that is no node, such as the rest of a string literal with a line break in it, continues the node above.
func Parse(text string) *Node {
	var open []*Node
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		match := planLine.FindStringSubmatch(line)
		if len(open) == 0 {
			if match != nil && match[3] != "== Physical Plan ==" {
				open = append(open, newNode(match))
			}
			continue
		}
		last := open[len(open)-1]
		if match == nil || match[2] == "" && !last.isSection() && !strings.HasPrefix(match[3], "==") {
			if strings.TrimSpace(line) != "" {
				last.Args += " " + line
				last.Text += " " + line
			}
			continue
		}
		node := newNode(match)
		// A section's first node stands in the same column as its heading.
		for !last.isSection() && len(open) > 1 && open[len(open)-1].column >= node.column && !open[len(open)-1].awaits(node) {
			open = open[:len(open)-1]
		}
		parent := open[len(open)-1]
		parent.Children = append(parent.Children, node)
		open = append(open, node)
	}
	if len(open) == 0 {
		return nil
	}
	return open[0]
}

func newNode(match []string) *Node {
	return &Node{Name: sparkName(match[3]), Args: match[4], Text: match[0], column: len(match[1])}
}

func (n *Node) isSection() bool { return strings.HasPrefix(n.Name, "==") }

// awaits reports whether section is the next half of n. In a subquery Spark does not indent the headings below their plan.
func (n *Node) awaits(section *Node) bool {
	if n.Name != "AdaptiveSparkPlan" || !section.isSection() {
		return false
	}
	return len(n.Children) == 0 || len(n.Children) == 1 && n.Children[0].isSection()
}

// All yields n and everything below it, in the order of the text. A nil node yields nothing.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	if n == nil {
		return true
	}
	if !yield(n) {
		return false
	}
	for _, child := range n.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Split returns the two plans in what Spark prints for a query, without the AdaptiveSparkPlan line, headings or indentation.
// Text that holds a single plan gives that plan twice.
func Split(text string) (initial, final string) {
	root := Parse(text)
	if root == nil {
		return "", ""
	}
	if root.Name != "AdaptiveSparkPlan" || len(root.Children) == 0 {
		return root.subtree(), root.subtree()
	}
	if first := root.Children[0]; !first.isSection() {
		return first.subtree(), first.subtree()
	}
	for _, section := range root.Children {
		if len(section.Children) == 0 {
			continue
		}
		switch section.Name {
		case initialSection:
			initial = section.Children[0].subtree()
		case finalSection, currentSection:
			final = section.Children[0].subtree()
		}
	}
	return initial, final
}

// subtree prints n as the root of a plan.
func (n *Node) subtree() string {
	var lines []string
	for node := range n.All() {
		lines = append(lines, node.Text[min(n.column, node.column):])
	}
	return strings.Join(lines, "\n")
}
