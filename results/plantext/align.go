package plantext

import "github.com/aymanbagabas/go-udiff/lcs"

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
	edits := lcs.DiffLines(left.labels, right.labels)
	for a, b := 0, 0; ; a, b = a+1, b+1 {
		for ; len(edits) > 0 && edits[0].Start == a; edits = edits[1:] {
			a, b = edits[0].End, edits[0].ReplEnd
		}
		leftAt, rightAt := left.lineOf[a], right.lineOf[b]
		if rows = appendUnmatched(rows, left.lines[leftDone:leftAt], right.lines[rightDone:rightAt]); a == len(left.labels) {
			return rows
		}
		rows = append(rows, Row{Line{Text: left.lines[leftAt].Text}, Line{Text: right.lines[rightAt].Text}})
		leftDone, rightDone = leftAt+1, rightAt+1
	}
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
