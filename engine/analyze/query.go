package analyze

import (
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

// query analyzes a body with its WITH, ORDER BY and LIMIT. The result has no hidden columns.
func (a *analyzer) query(q *sql.Query, outside context) relation {
	c := a.defineCTEs(q.With, outside)
	var result relation
	switch body, isSelect := q.Body.(*sql.Select); {
	case isSelect:
		result = a.selectQuery(body, q, c)
	case q.OrderBy != nil || q.SortBy != nil || q.DistributeBy != nil:
		result = a.selectQuery(&sql.Select{Pos: q.Pos, From: q.Body, Items: []sql.SelectItem{{Expr: &sql.Star{Pos: q.Pos}}}}, q, c)
	default:
		result = newRelation(a.relation(q.Body, c, nil).visible(), "")
	}
	if q.Offset != nil {
		result = result.under(&plan.GlobalLimit{N: plan.NoLimit, Offset: a.rowCount(result, q.Offset, "OFFSET")})
	}
	if q.Limit != nil {
		n := a.rowCount(result, q.Limit, "LIMIT")
		result = result.under(&plan.LocalLimit{N: n}).under(&plan.GlobalLimit{N: n})
	}
	// An entry that nothing reads must still be valid.
	for common := c.ctes; common != outside.ctes; common = common.context.ctes {
		if common.uses == 0 {
			a.useCTE(common, c)
		}
	}
	return result
}

func (a *analyzer) rowCount(input relation, count sql.Expr, clause string) int64 {
	const invalid = "INVALID_LIMIT_LIKE_EXPRESSION."
	pos, e := count.Position(), a.scope(input, context{}, clause).expr(count)
	if !expr.Foldable(e) {
		e = a.failf(pos, invalid+"IS_UNFOLDABLE", "%s takes a constant.", clause)
	}
	value := a.evaluate(pos, e)
	switch {
	case e.Type.Kind != types.Int:
		a.failf(pos, invalid+"DATA_TYPE", "%s takes an int, not a %v.", clause, e.Type)
	case value.Null:
		a.failf(pos, invalid+"IS_NULL", "%s cannot be NULL.", clause)
	case value.Int < 0:
		a.failf(pos, invalid+"IS_NEGATIVE", "%s cannot be negative.", clause)
	}
	return value.Int
}

func (a *analyzer) setOperation(op *sql.SetOp, c context) relation {
	name := strings.ToUpper(op.Op)
	inputs := make([]*plan.Node, len(op.Inputs))
	lists := make([][]*expr.Expr, len(inputs))
	for i, input := range op.Inputs {
		inputs[i] = a.relation(input, c, nil).visible()
		if lists[i] = slices.Clone(inputs[i].Output); len(lists[i]) != len(lists[0]) {
			a.failf(input.Position(), "NUM_COLUMNS_MISMATCH", "The first input of %s has %d columns, and this one has %d.", name, len(lists[0]), len(lists[i]))
			return oneRow()
		}
	}
	column := make([]*expr.Expr, len(inputs))
	for at := range lists[0] {
		for i, list := range lists {
			column[i] = list[at]
		}
		t, ok := a.commonType(column)
		if !ok {
			a.failf(op.Pos, "INCOMPATIBLE_COLUMN_TYPE", "Column %d has no common type in the inputs of %s: %v.", at+1, name, expr.Types(column))
			return oneRow()
		}
		for _, list := range lists {
			list[at] = a.named(a.cast(op.Pos, list[at], t), list[at].Name)
		}
	}
	for i, list := range lists {
		inputs[i] = plan.Projected(inputs[i], list)
	}
	switch {
	case op.Op != "union":
		return newRelation(plan.New(&plan.SetOperation{Except: op.Op == "except", All: op.All}, inputs...), "")
	case op.All:
		return newRelation(plan.New(&plan.Union{}, inputs...), "")
	}
	return newRelation(plan.Distinct(plan.New(&plan.Union{}, inputs...)), "")
}
