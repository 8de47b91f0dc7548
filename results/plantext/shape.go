package plantext

import (
	"regexp"
	"strings"
)

var (
	joinTraits     = regexp.MustCompile(`skew=true|\b(?:Inner|Cross|(?:Left|Right|Full)Outer|Left(?:Semi|Anti|Single)|ExistenceJoin|Build(?:Left|Right))\b`)
	partitioning   = regexp.MustCompile(`^ (\w+)`)
	partitionCount = regexp.MustCompile(`(\d+)\), [A-Z_]+`)
	readKinds      = regexp.MustCompile(`^(?: (?:local|coalesced|and|skewed)\b)*`)
)

// Shape reduces a plan to how it moves and combines data, one indented label a line:
// joins with their type and build side, exchanges, shuffle reads, sorts, aggregates, limits and scans.
// Expressions, ids, filters, projections and subqueries are left out, so two engines that decide alike give equal shapes.
// Of a text that holds both an initial and a final plan it takes the final one.
func Shape(text string) string {
	var lines []string
	var visit func(n *Node, depth int)
	visit = func(n *Node, depth int) {
		if n.Name == initialSection || strings.Contains(n.Name, "Subquery") {
			return
		}
		if n.shapes() {
			lines = append(lines, strings.Repeat("  ", depth)+n.Label())
			depth++
		}
		if n.isLeaf() {
			return
		}
		for _, child := range n.Children {
			visit(child, depth)
		}
	}
	if root := Parse(text); root != nil {
		visit(root, 0)
	}
	return strings.Join(lines, "\n")
}

// Label is what a node says about strategy, as in "SortMergeJoin skew=true Inner" or "Exchange hashpartitioning 200".
func (n *Node) Label() string {
	switch {
	case n.isScan():
		return "Scan"
	case strings.HasSuffix(n.Name, "Aggregate"):
		return "Aggregate"
	case strings.HasSuffix(n.Name, "Join"):
		return strings.Join(append([]string{n.Name}, joinTraits.FindAllString(n.Args, -1)...), " ")
	case n.Name == "Exchange":
		return "Exchange " + firstGroup(partitioning, n.Args, "unknown") + " " + firstGroup(partitionCount, n.Args, "1")
	case n.Name == "AQEShuffleRead":
		return n.Name + readKinds.FindString(n.Args)
	}
	return n.Name
}

func firstGroup(pattern *regexp.Regexp, text, otherwise string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return otherwise
}

// shapes reports whether n is part of a plan's shape.
func (n *Node) shapes() bool {
	// Spark puts a command above a write, and names the folder there.
	command := n.Name == "Execute" && len(n.Children) == 1 && n.Children[0].Name == "WriteFiles"
	return !n.isScaffolding() && !command && n.Name != "Project" && n.Name != "Filter"
}

// isScaffolding reports whether n only frames other nodes, and so comes and goes as a plan runs.
func (n *Node) isScaffolding() bool {
	switch n.Name {
	case "AdaptiveSparkPlan", "ColumnarToRow", "RowToColumnar", "InputAdapter", "WholeStageCodegen":
		return true
	}
	return n.isSection() || strings.HasSuffix(n.Name, "QueryStage")
}

func (n *Node) isScan() bool {
	switch n.Name {
	case "Scan", "FileScan", "BatchScan", "LocalTableScan", "InMemoryTableScan", "Range":
		return true
	}
	return false
}

// isLeaf reports whether what is printed below n only describes it, and does not run.
func (n *Node) isLeaf() bool { return n.isScan() || n.Name == "EmptyRelation" }
