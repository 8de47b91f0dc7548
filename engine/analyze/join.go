package analyze

import (
	"slices"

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
		return a.lateralJoin(j, left, c, hints)
	}
	right := a.relation(j.Right, c, hints)
	if j.Natural || j.Using != nil {
		return a.joinUsing(j, left, right)
	}
	return a.joinOn(j, left, right, c)
}

func (a *analyzer) joinOn(j *sql.Join, left, right relation, c context) relation {
	var cond *expr.Expr
	if j.On != nil {
		cond = a.scope(joined(plan.Inner, nil, left, right), c, "ON").condition(j.On, "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE")
		if !expr.Deterministic(cond) {
			a.failf(j.On.Position(), "INVALID_NON_DETERMINISTIC_EXPRESSIONS", "ON cannot draw random values; compute them in a subquery.")
		}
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
	return relation{plan.Projected(both.node, list), origins}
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

// lateralJoin analyzes a join whose right side may read the columns of its left.
func (a *analyzer) lateralJoin(j *sql.Join, left relation, c context, hints map[string]plan.JoinHint) relation {
	if j.Natural || j.Using != nil || j.Kind > sql.LeftJoin {
		a.failf(j.Pos, "INVALID_LATERAL_JOIN_TYPE", "A LATERAL join is inner, cross or left, and has neither USING nor NATURAL.")
		return oneRow()
	}
	if view := asLateralView(j); view != nil {
		return a.lateralView(view, left, c)
	}
	link := &correlation{scope: a.scope(left, c, "LATERAL")}
	right := a.relation(j.Right, context{ctes: c.ctes, outer: link}, hints)
	result := a.joinOn(j, left, right, c)
	if op := result.node.Op.(*plan.Join); len(link.args) > 0 {
		result.node = result.node.WithOp(&plan.LateralJoin{Type: op.Type, Cond: op.Cond, Args: link.args})
	}
	return result
}

// asLateralView returns the lateral view that a join to LATERAL explode(...) is another spelling of, or nil.
func asLateralView(j *sql.Join) *sql.LateralView {
	view, right := &sql.LateralView{Pos: j.Pos, Outer: j.Kind == sql.LeftJoin}, j.Right
	if aliased, ok := right.(*sql.Aliased); ok {
		view.Name, view.Columns, right = aliased.Name, aliased.Columns, aliased.Input
	}
	function, ok := right.(*sql.TableFunction)
	if !ok || !isGenerator(function.Call) || j.On != nil {
		return nil
	}
	view.Call = function.Call
	return view
}
