package engine

import (
	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
)

func (r *request) explain(statement *sql.Explain) (*Result, error) {
	query, _ := statement.Statement.(*sql.Query)
	insert, writes := statement.Statement.(*sql.InsertDirectory)
	if writes {
		query = insert.Query
	}
	analyzed, optimized, err := r.logicalPlans(query)
	if err != nil {
		return nil, err
	}
	if writes {
		optimized = plan.New(&plan.Write{Target: insert.Path}, optimized)
	}
	prepared, err := aqe.Prepare(optimized, r.options)
	if err != nil {
		return nil, err
	}

	root, printer := prepared.Explain()
	logical := plan.Printer{Style: r.options.Style}
	text := "== Physical Plan ==\n" + printer.Text(root)
	switch statement.Mode {
	case "formatted":
		text = "== Physical Plan ==\n" + printer.Formatted(root)
	case "cost":
		logical.Estimator = plan.NewEstimator(r.options.Settings)
		text = "== Optimized Logical Plan ==\n" + logical.Text(optimized) + "\n" + text
	case "extended":
		text = "== Analyzed Logical Plan ==\n" + logical.Text(analyzed) + "\n== Optimized Logical Plan ==\n" + logical.Text(optimized) + "\n" + text
	}
	return textResult([]string{"plan"}, [][]string{{text}}), nil
}
