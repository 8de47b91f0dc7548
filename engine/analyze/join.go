package analyze

import (
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
)

var joinTypes = [...]plan.JoinType{
	sql.InnerJoin: plan.Inner, sql.CrossJoin: plan.Cross, sql.LeftJoin: plan.LeftOuter, sql.RightJoin: plan.RightOuter,
	sql.FullJoin: plan.FullOuter, sql.SemiJoin: plan.LeftSemi, sql.AntiJoin: plan.LeftAnti,
}

func (a *analyzer) join(j *sql.Join, c context, hints map[string]plan.JoinHint) relation {
	left := a.relation(j.Left, c, hints)
	if j.Lateral {
		return a.lateralJoin(j, left, c)
	}
	right := a.relation(j.Right, c, hints)
	if j.Natural || j.Using != nil {
		return a.joinUsing(j, left, right)
	}
	var cond *expr.Expr
	if j.On != nil {
		cond = a.scope(joined(plan.Inner, nil, left, right), c, "ON").condition(j.On, "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE")
	}
	return joined(joinTypes[j.Kind], cond, left, right)
}

func joined(t plan.JoinType, cond *expr.Expr, left, right relation) relation {
	node := plan.New(&plan.Join{Type: t, Cond: cond}, left.node, right.node)
	return relation{node, slices.Concat(left.origins, right.origins)[:len(node.Output)]}
}

// joinUsing analyzes a USING or NATURAL join. Each shared column comes first, once.
func (a *analyzer) joinUsing(j *sql.Join, left, right relation) relation {
	names := j.Using
	if j.Natural {
		for _, column := range left.columns("") {
			if len(right.find("", column.Name)) > 0 {
				names = append(names, column.Name)
			}
		}
	}
	var pairs [][2]int // positions in the join's output
	var conds []*expr.Expr
	for _, name := range names {
		l, r := a.usingColumn(j.Pos, left, name, plan.Left), a.usingColumn(j.Pos, right, name, plan.Right)
		if a.err != nil {
			return oneRow()
		}
		if pair := [2]int{l, len(left.origins) + r}; !slices.Contains(pairs, pair) {
			pairs = append(pairs, pair)
			conds = append(conds, a.resolve(j.Pos, expr.Equal, left.node.Output[l], right.node.Output[r]))
		}
	}
	both := joined(joinTypes[j.Kind], expr.AllOf(conds), left, right)
	columns := both.node.Output
	var list []*expr.Expr
	var origins []origin
	moved := make([]bool, len(columns))
	for _, pair := range pairs {
		shown := pair[plan.Left]
		if j.Kind == sql.RightJoin {
			shown = pair[plan.Right]
		}
		if j.Kind == sql.FullJoin {
			either := a.resolve(j.Pos, expr.Coalesce, columns[pair[0]], columns[pair[1]])
			list, origins = append(list, a.alias(either, columns[shown].Name)), append(origins, origin{})
		} else {
			list, origins, moved[shown] = append(list, columns[shown]), append(origins, both.origins[shown]), true
		}
		for _, at := range pair {
			if at < len(columns) {
				both.origins[at].hidden = true
			}
		}
	}
	for at, column := range columns {
		if !moved[at] {
			list, origins = append(list, column), append(origins, both.origins[at])
		}
	}
	return relation{project(both.node, list), origins}
}

func (a *analyzer) usingColumn(pos sql.Pos, r relation, name string, side plan.Side) int {
	found := r.find("", name)
	switch len(found) {
	case 0:
		a.failf(pos, "UNRESOLVED_USING_COLUMN_FOR_JOIN", "The %v side of the join has no column %s.%s", side, quoted(name), suggest(name, r.names()))
	case 1:
		return found[0]
	default:
		a.failf(pos, "AMBIGUOUS_REFERENCE", "The %v side of the join has %d columns named %s.", side, len(found), quoted(name))
	}
	return 0
}

// lateralJoin analyzes a join to LATERAL explode(...), which is a lateral view by another spelling.
func (a *analyzer) lateralJoin(j *sql.Join, left relation, c context) relation {
	view, right := &sql.LateralView{Pos: j.Pos, Outer: j.Kind == sql.LeftJoin}, j.Right
	if aliased, ok := right.(*sql.Aliased); ok {
		view.Name, view.Columns, right = strings.ToLower(aliased.Name), aliased.Columns, aliased.Input
	}
	function, ok := right.(*sql.TableFunction)
	inner := j.Kind == sql.InnerJoin || j.Kind == sql.CrossJoin
	if !ok || j.Natural || j.Using != nil || !inner && (!view.Outer || j.On != nil) {
		a.unsupported(j.Pos, "A LATERAL join, other than an inner one to explode or posexplode,")
		return oneRow()
	}
	view.Call = function.Call
	result := a.lateralView(view, left, c)
	if j.On == nil {
		return result
	}
	return result.under(&plan.Filter{Cond: a.scope(result, c, "ON").condition(j.On, "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE")})
}
