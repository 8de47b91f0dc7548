package plantext

import "github.com/pmezard/go-difflib/difflib"

// Line is one side of a Row. Its Text is empty where only the other plan has a line.
type Line struct {
	Text string
	// Changed marks a node of the plan's shape that the other plan does not have.
	Changed bool
}

// Row is a line of each of two plans, to be shown side by side.
type Row struct {
	Before, After Line
}

// Align lays two plans side by side, with the nodes that they share on the same row and the others marked.
// It compares labels, so ids, code generation marks and the query stages that wrap an exchange are no change.
func Align(before, after string) []Row {
	left, right := newColumn(before), newColumn(after)
	var rows []Row
	leftDone, rightDone := 0, 0
	// The last block is empty and stands past the end of both sides, which flushes what follows the last match.
	for _, block := range difflib.NewMatcherWithJunk(left.labels, right.labels, false, nil).GetMatchingBlocks() {
		for i := range max(block.Size, 1) {
			leftAt, rightAt := left.lineOf[block.A+i], right.lineOf[block.B+i]
			rows = appendUnmatched(rows, left.lines[leftDone:leftAt], right.lines[rightDone:rightAt])
			if block.Size > 0 {
				rows = append(rows, Row{Line{Text: left.lines[leftAt].Text}, Line{Text: right.lines[rightAt].Text}})
			}
			leftDone, rightDone = leftAt+1, rightAt+1
		}
	}
	return rows
}

func appendUnmatched(rows []Row, left, right []Line) []Row {
	for i := range max(len(left), len(right)) {
		var row Row
		if i < len(left) {
			row.Before = left[i]
		}
		if i < len(right) {
			row.After = right[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// column is one plan of the two.
type column struct {
	// lines holds every line, marked as it would be if nothing matched it.
	lines []Line
	// labels holds the nodes that take part in the matching. lineOf gives each one's line, and then len(lines).
	labels []string
	lineOf []int
}

func newColumn(text string) *column {
	c := &column{}
	if root := Parse(text); root != nil {
		c.add(root, true)
	}
	c.lineOf = append(c.lineOf, len(c.lines))
	return c
}

func (c *column) add(n *Node, runs bool) {
	runs = runs && n.Name != initialSection
	if runs && !n.isScaffolding() {
		c.labels = append(c.labels, n.Label())
		c.lineOf = append(c.lineOf, len(c.lines))
	}
	c.lines = append(c.lines, Line{Text: n.Text, Changed: runs && n.shapes()})
	for _, child := range n.Children {
		c.add(child, runs && !n.isLeaf())
	}
}
