// Package cardinality estimates the rows of a logical plan from file footers, samples and finished stages.
// Spark's own estimates, in package plan, know only bytes and assume that no filter removes anything.
package cardinality

import (
	"math"
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/results"
)

// Estimate describes a node's output.
type Estimate struct {
	Rows float64
	// Measured says that Rows is a finished stage's count.
	Measured bool
	// Work is the rows that must still be read to produce the output.
	Work float64
	// Filtered says that some predicate below has thinned the rows out.
	Filtered bool

	columns []*expr.Expr
	// domains holds, for each column, how many values its rows are drawn from.
	// A filter on other columns leaves it alone, so that two filtered sides of a join count as independent.
	domains []float64
}

// Bytes returns the memory that the rows would take in a hash table.
func (e Estimate) Bytes() float64 {
	const perRow, perColumn, perText = 16, 8, 24
	width := float64(perRow)
	for _, column := range e.columns {
		if width += perColumn; column.Type.IsBytes() {
			width += perText
		}
	}
	return e.Rows * width
}

// Domain returns how many values an expression over the output is drawn from.
func (e Estimate) Domain(key *expr.Expr) float64 {
	if key.Kind == expr.Column {
		if at := expr.Position(e.columns, key.ID); at >= 0 {
			return e.domains[at]
		}
	}
	if len(key.Args) == 0 && key.Kind != expr.Aggregate {
		return 1
	}
	if key.Kind == expr.Aggregate || key.Kind == expr.Window {
		return math.Max(e.Rows, 1)
	}
	domain := 1.0
	for _, arg := range key.Args {
		domain = max(domain, e.Domain(arg))
	}
	return domain
}

// Distinct returns how many values of an expression the rows hold.
func (e Estimate) Distinct(key *expr.Expr) float64 { return max(1, min(e.Rows, e.Domain(key))) }

// Model makes estimates for one query. It remembers them, and the samples behind them.
type Model struct {
	settings *conf.Settings
	env      expr.Env
	known    map[*plan.Node]Estimate
	sampled  map[plan.Fingerprint]float64
	tables   map[tableColumn]float64
}

// New returns a Model.
func New(settings *conf.Settings, env expr.Env) *Model {
	return &Model{settings, env, map[*plan.Node]Estimate{}, map[plan.Fingerprint]float64{}, map[tableColumn]float64{}}
}

// Forget drops the estimates, though not the samples, because a stage has ended.
func (m *Model) Forget() { clear(m.known) }

// Of returns the estimate for a logical node.
func (m *Model) Of(n *plan.Node) Estimate {
	e, known := m.known[n]
	if !known {
		e = m.estimate(n)
		m.known[n] = e
	}
	return e
}

func (m *Model) estimate(n *plan.Node) Estimate {
	switch op := n.Op.(type) {
	case *plan.Scan:
		return m.scan(n, op)
	case *plan.StageLeaf:
		return m.leaf(op)
	case *plan.Join:
		return m.join(n, op)
	case *plan.Union:
		return m.union(n)
	}
	if len(n.Children) == 0 {
		rows := plan.MaxRows(n)
		return Estimate{Rows: rows, Work: rows, columns: n.Output, domains: slices.Repeat([]float64{max(rows, 1)}, len(n.Output))}
	}

	input := m.Of(n.Child())
	e, list := input, n.Output
	switch op := n.Op.(type) {
	case *plan.Project:
		list = expr.Map(op.List, (*expr.Expr).Unaliased)
	case *plan.Filter:
		kept := m.selectivity(n, op, input)
		e.Rows, e.Measured, e.Filtered = input.Rows*kept, false, input.Filtered || kept < 1
		return e
	case *plan.RuntimeFilter:
		return m.runtimeFilter(op, input)
	case *plan.Aggregate:
		groups := 1.0
		for _, key := range op.Keys {
			groups *= input.Distinct(key)
		}
		e.Rows, e.Measured, list = min(groups, max(input.Rows, 1)), false, expr.Map(op.List, (*expr.Expr).Unaliased)
	case *plan.Expand:
		e.Rows, e.Measured, list = input.Rows*float64(len(op.Projections)), false, op.Projections[0]
	case *plan.Explode:
		const elementsPerArray = 4
		e.Rows, e.Measured = input.Rows*elementsPerArray, false
	case *plan.GlobalLimit:
		e.Rows, e.Measured, e.Filtered = min(input.Rows, plan.MaxRows(n)), false, true
	}
	e.columns, e.domains = n.Output, make([]float64, len(list))
	for i, column := range list {
		if e.domains[i] = input.Domain(column); column.Kind == expr.Column && expr.Position(input.columns, column.ID) < 0 {
			e.domains[i] = max(e.Rows, 1) // a window function or an exploded element
		}
	}
	return e
}

// leaf narrows each domain to the values that a finished stage holds:
// whatever joins the stage later is filtered down to those, or was expected to lose little.
func (m *Model) leaf(op *plan.StageLeaf) Estimate {
	e := m.Of(op.Replaced)
	stage := op.Finished()
	if stage == nil {
		return e
	}
	rows := float64(stage.Result.Rows)
	e.Work = rows
	if op.Direct() == nil {
		e.Rows = min(e.Rows, rows)
		return e
	}
	e.Rows, e.Measured = rows, true
	if stage.Kind == results.BroadcastStage {
		e.domains = slices.Clone(e.domains)
		for i, domain := range e.domains {
			e.domains[i] = max(1, min(domain, rows))
		}
	}
	return e
}

// Source is a column of a finished broadcast, as a filter on another.
type Source struct {
	// Distinct is how many values it holds, out of Domain.
	Distinct, Domain float64
}

// SourceOf describes a key of a leaf that is a finished stage.
func (m *Model) SourceOf(leaf *plan.Node, key *expr.Expr) Source {
	return Source{m.Of(leaf).Distinct(key), m.Of(leaf.Op.(*plan.StageLeaf).Replaced).Domain(key)}
}

// Keeps returns the share of rows that the source keeps, if their key is drawn from domain values.
func (s Source) Keeps(domain float64) float64 { return min(1, s.Distinct/max(domain, s.Domain)) }

func (m *Model) runtimeFilter(op *plan.RuntimeFilter, input Estimate) Estimate {
	e := input
	e.Rows, e.Measured, e.Filtered = input.Rows*op.Keeps, false, true
	if at := expr.Position(input.columns, op.Keys[0].ID); op.Keys[0].Kind == expr.Column && at >= 0 {
		e.domains = slices.Clone(input.domains)
		e.domains[at] = max(1, e.domains[at]*op.Keeps)
	}
	return e
}

func (m *Model) union(n *plan.Node) Estimate {
	e := Estimate{columns: n.Output, domains: make([]float64, len(n.Output))}
	for _, child := range n.Children {
		input := m.Of(child)
		e.Rows, e.Work, e.Filtered = e.Rows+input.Rows, e.Work+input.Work, e.Filtered || input.Filtered
		for i, domain := range input.domains {
			e.domains[i] = max(e.domains[i], domain)
		}
	}
	return e
}

// Pairs returns how many pairs of a join's input rows agree in their keys.
func (m *Model) Pairs(join *plan.Node) float64 {
	left, right := m.Of(join.Children[plan.Left]), m.Of(join.Children[plan.Right])
	keys, _ := plan.EquiKeys(join)
	widest, product := 1.0, 1.0
	for i, key := range keys[plan.Left] {
		a, b := left.Domain(key), right.Domain(keys[plan.Right][i])
		widest, product = max(widest, a, b), product*max(a, b)
	}
	// Several keys together seldom have more values than the smaller side has rows.
	return left.Rows * right.Rows / min(product, max(widest, min(left.Rows, right.Rows)))
}

func (m *Model) join(n *plan.Node, op *plan.Join) Estimate {
	left, right := m.Of(n.Children[plan.Left]), m.Of(n.Children[plan.Right])
	e := Estimate{Work: left.Work + right.Work, Filtered: left.Filtered || right.Filtered, columns: n.Output}
	e.domains = slices.Concat(left.domains, right.domains, []float64{2})[:len(n.Output)]

	pairs := m.Pairs(n)
	if _, rest := plan.EquiKeys(n); rest != nil {
		pairs *= unknownSelectivity
	}
	switch op.Type {
	case plan.Inner, plan.Cross:
		e.Rows = pairs
	case plan.LeftSemi:
		e.Rows = min(left.Rows, pairs)
	case plan.LeftOuter:
		e.Rows = max(left.Rows, pairs)
	case plan.RightOuter:
		e.Rows = max(right.Rows, pairs)
	case plan.FullOuter:
		e.Rows = max(left.Rows+right.Rows, pairs)
	case plan.LeftAnti:
		e.Rows = max(left.Rows*unknownSelectivity, left.Rows-pairs)
	default:
		e.Rows = left.Rows
	}
	return e
}
