package cardinality

import (
	"context"
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source"
)

const (
	// unknownSelectivity is the share of rows that a predicate is taken to keep when it cannot be tried on a sample.
	unknownSelectivity = 0.3
	sampleRows         = 4096
	guessedRowBytes    = 64
)

type tableColumn struct {
	table plan.Table
	field int
}

func (m *Model) scan(n *plan.Node, op *plan.Scan) Estimate {
	rows := float64(source.RowCount(op.Table))
	if rows < 0 {
		rows = float64(op.Table.Size()) / guessedRowBytes
	}
	e := Estimate{Rows: rows, Work: rows, columns: n.Output, domains: make([]float64, len(op.Fields))}
	for i, field := range op.Fields {
		column := tableColumn{op.Table, field}
		if m.tables[column] == 0 {
			m.tables[column] = max(rows, 1)
			if stats, ok := source.ColumnStats(op.Table, field); ok && stats.Distinct > 0 {
				m.tables[column] = float64(stats.Distinct)
			}
		}
		e.domains[i] = m.tables[column]
	}
	return e
}

// selectivity returns the share of rows that a filter keeps. Directly over a table, it tries the predicates on a sample.
func (m *Model) selectivity(n *plan.Node, op *plan.Filter, input Estimate) float64 {
	scan, overTable := plan.As[*plan.Scan](n.Child())
	overTable = overTable && scan.Table.Format() != "cache"
	var testable []*expr.Expr
	share := 1.0
	for _, cond := range expr.Conjuncts(op.Cond) {
		switch {
		case cond.Is(expr.IsNotNull) || cond.Name == expr.PruningSubquery:
		case overTable && !cond.Has(expr.Subquery) && expr.Deterministic(cond):
			testable = append(testable, cond)
		default:
			share *= guess(cond, input)
		}
	}
	if len(testable) == 0 {
		return share
	}
	key := n.Fingerprint()
	if m.sampled[key] == 0 {
		m.sampled[key] = m.sample(scan, testable, input)
	}
	return share * m.sampled[key]
}

func (m *Model) sample(whole *plan.Scan, conditions []*expr.Expr, input Estimate) float64 {
	used, scan := expr.Used(conditions...), &plan.Scan{Table: whole.Table}
	for i, column := range whole.Columns {
		if used.Has(column.ID) {
			scan.Columns, scan.Fields = append(scan.Columns, column), append(scan.Fields, whole.Fields[i])
		}
	}
	request, guessed := source.Request{Scan: scan, Settings: m.settings, Env: m.env}, 1.0
	for _, cond := range conditions {
		request.Predicates, guessed = append(request.Predicates, source.Predicate{Cond: cond}), guessed*guess(cond, input)
	}
	// A predicate that fails on the sample is left for the scan to report.
	kept, read, err := source.Sample(context.Background(), request, sampleRows)
	if err != nil || read == 0 {
		return guessed
	}
	return max(float64(kept), 0.5) / float64(read)
}

func guess(cond *expr.Expr, input Estimate) float64 {
	if (cond.Is(expr.Equal) || cond.Is(expr.In)) && !slices.ContainsFunc(cond.Args[1:], func(e *expr.Expr) bool { return e.Has(expr.Column) }) {
		return min(1, float64(len(cond.Args)-1)/input.Domain(cond.Args[0]))
	}
	return unknownSelectivity
}
