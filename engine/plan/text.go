package plan

import (
	"fmt"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/results"
)

// Style is a way of writing plans.
type Style uint8

// The styles.
const (
	SparkStyle  Style = iota // with column ids, as Spark writes plans
	StableStyle              // without ids, and with the partition count of each adaptive read: for golden files
)

// Printer writes plans as trees.
type Printer struct {
	Style Style
	// Subquery returns the number of a subquery and the plan to show for it, or a nil plan for one that reuses another.
	// If it is nil, subqueries show their logical plans.
	Subquery func(*Subquery) (number int, root *Node)
	// Static writes a plan that ran without AQE: no stages, and ReusedExchange for an exchange that equals an earlier one.
	Static, ReuseExchanges bool
	// Estimator, if set, adds its statistics to each line of a logical plan.
	Estimator *Estimator
}

// Text returns a plan as a tree, a line for each node.
func Text(n *Node, style Style) string { return Printer{Style: style}.Text(n) }

// Text returns a plan as a tree, a line for each node.
func (p Printer) Text(n *Node) string {
	var out strings.Builder
	p.outline(n).draw(&out, "", "", (*outline).line)
	return out.String()
}

// outline is a node as it is shown.
type outline struct {
	node       *Node // nil for a heading
	name, args string
	number     int
	inner      []*outline // subqueries
	children   []*outline
	heading    bool // its one child starts in its own column
}

func (o *outline) line() string {
	hugs := strings.HasPrefix(o.args, "(keys=") || strings.HasPrefix(o.args, "(limit=") || strings.HasPrefix(o.args, "(skew=")
	if o.args == "" || hugs {
		return o.name + oneLine(o.args)
	}
	return o.name + " " + oneLine(o.args)
}

// oneLine keeps a user's literal or name from breaking the tree.
func oneLine(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\n", `\n`), "\r", `\r`)
}

func (o *outline) draw(out *strings.Builder, lead, indent string, line func(*outline) string) {
	out.WriteString(lead + line(o) + "\n")
	if o.heading {
		o.children[0].draw(out, indent, indent, line)
		return
	}
	drawAll(out, o.inner, indent+pick(len(o.children) == 0, "   ", ":  "), line)
	drawAll(out, o.children, indent, line)
}

func drawAll(out *strings.Builder, all []*outline, indent string, line func(*outline) string) {
	for i, o := range all {
		last := i == len(all)-1 || o.heading
		o.draw(out, indent+pick(last, "+- ", ":- "), indent+pick(last, "   ", ":  "), line)
	}
}

func (p Printer) describer() describer {
	d := describer{counts: p.Style == StableStyle}
	d.special = func(e *expr.Expr) string {
		switch {
		case e.Kind == expr.Subquery:
			number, _ := p.subquery(SubqueryOf(e))
			if len(e.Args) == 0 {
				return fmt.Sprintf("%s %d", e.Name, number)
			}
			return fmt.Sprintf("%s(%s IN subquery %d)", e.Name, joined(e.Args, d.expr), number)
		case p.Style == SparkStyle:
			return ""
		case e.Kind == expr.Column:
			return e.Name
		case e.Kind == expr.Alias:
			return d.expr(e.Args[0]) + " AS " + e.Name
		}
		return ""
	}
	return d
}

func (p Printer) subquery(sub *Subquery) (int, *Node) {
	if p.Subquery == nil {
		return int(sub.ID), sub.Root
	}
	return p.Subquery(sub)
}

func (p Printer) outline(root *Node) *outline {
	return (&outliner{p, p.describer(), map[Fingerprint]bool{}}).outline(root)
}

type outliner struct {
	Printer
	describer describer
	exchanges map[Fingerprint]bool
}

func (p *outliner) outline(n *Node) *outline {
	if stage, ok := As[*Stage](n); ok && p.Static {
		return p.stagePlan(stage)
	}
	if p.Static && p.ReuseExchanges && IsExchange(n) {
		if p.exchanges[n.Fingerprint()] {
			return p.reused(n.Output, n)
		}
		p.exchanges[n.Fingerprint()] = true
	}
	o := &outline{node: n}
	o.name, o.args = p.describer.line(n)
	if p.Estimator != nil {
		o.args = strings.TrimPrefix(o.args+", "+p.Estimator.Estimate(n).String(), ", ")
	}
	for _, e := range n.Subqueries() {
		o.inner = append(o.inner, p.subqueryOutline(e))
	}
	switch op := n.Op.(type) {
	case *Stage:
		o.children = []*outline{p.stagePlan(op)}
	case *Adaptive:
		o.children = p.adaptive(op)
	}
	for _, child := range n.Children {
		o.children = append(o.children, p.outline(child))
	}
	return o
}

func (p *outliner) stagePlan(stage *Stage) *outline {
	if stage.Reused && stage.Kind != results.CacheStage {
		return p.reused(stage.Columns, stage.Plan)
	}
	return p.outline(stage.Plan)
}

func (p *outliner) reused(columns []*expr.Expr, exchange *Node) *outline {
	name, args := p.describer.line(exchange)
	return &outline{node: New(&Empty{columns}), name: "ReusedExchange", args: p.describer.list(columns) + ", " + name + " " + args}
}

func (p *outliner) adaptive(op *Adaptive) []*outline {
	if op.Final == nil {
		return []*outline{p.outline(op.Initial)}
	}
	return []*outline{
		{name: "== Final Plan ==", heading: true, children: []*outline{p.outline(op.Final)}},
		{name: "== Initial Plan ==", heading: true, children: []*outline{p.outline(op.Initial)}},
	}
}

func (p *outliner) subqueryOutline(e *expr.Expr) *outline {
	number, root := p.subquery(SubqueryOf(e))
	if root == nil {
		return &outline{name: "ReusedSubquery", args: fmt.Sprint(number)}
	}
	return &outline{name: "Subquery", args: fmt.Sprint(number), children: []*outline{p.outline(root)}}
}

// Subqueries returns the subquery expressions of n's own operator.
func (n *Node) Subqueries() []*expr.Expr {
	var all []*expr.Expr
	n.MapExprs(func(whole *expr.Expr) *expr.Expr {
		whole.Walk(func(e *expr.Expr) {
			if e.Kind == expr.Subquery && expr.Index(all, e) < 0 {
				all = append(all, e)
			}
		})
		return whole
	})
	return all
}

// ExprText writes an expression without column ids.
func ExprText(e *expr.Expr) string { return Printer{Style: StableStyle}.describer().expr(e) }
