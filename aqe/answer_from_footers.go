package aqe

import (
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// answerFromFooters replaces the counts, minima and maxima of a whole table by what its Parquet footers state exactly.
// Any other call of the same aggregate still reads its own columns.
func (l *loop) answerFromFooters(n *plan.Node) *plan.Node {
	op, ok := plan.As[*plan.Aggregate](n)
	if !ok || len(op.Keys) > 0 {
		return n
	}
	input, columns := n.Child(), n.Child().Output
	if project, ok := plan.As[*plan.Project](input); ok {
		input, columns = input.Child(), project.List
	}
	scan, ok := plan.As[*plan.Scan](input)
	if !ok {
		return n
	}
	answered, left := 0, 0
	list := expr.Map(op.List, func(item *expr.Expr) *expr.Expr {
		return item.Replace(func(e *expr.Expr) *expr.Expr {
			if e.Kind != expr.Aggregate {
				return nil
			}
			if value, known := statedValue(e.Substitute(columns), scan); known {
				answered++
				return expr.NewLiteral(e.Type, value)
			}
			left++
			return e
		})
	})
	if answered == 0 {
		return n
	}
	l.log(fired(answerFromFooters, nil, "the footers of %s answer %s", scan.Table.Name(), count(answered, "aggregate")).
		flip(settings{conf.AnswerFromFooters.Key: "false"}))
	if left == 0 {
		return plan.New(&plan.Project{List: list}, plan.New(&plan.Values{Rows: &vector.Batch{Rows: 1}}))
	}
	used := expr.Used(list...).Keep(columns)
	return plan.New(&plan.Aggregate{List: list}, plan.New(&plan.Project{List: used}, input))
}

func statedValue(call *expr.Expr, scan *plan.Scan) (value types.Value, known bool) {
	if call.Distinct || call.Filter != nil || len(call.Args) != 1 {
		return value, false
	}
	arg := call.Args[0]
	if call.Name == "count" && arg.Kind == expr.Literal && !arg.Value.Null {
		rows, exact := source.StatedRows(scan.Table)
		return types.Value{Int: rows}, exact
	}
	if arg.Kind != expr.Column || call.Name != "count" && call.Name != "min" && call.Name != "max" {
		return value, false
	}
	return source.Stated(scan.Table, scan.Fields[expr.Position(scan.Columns, arg.ID)], call.Name)
}
