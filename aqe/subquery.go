package aqe

import (
	"context"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
	"github.com/aqebench/aqebench/engine/types"
)

// subquery is a subquery's own adaptive plan. It runs when the first stage that needs it starts.
type subquery struct {
	// first is the subquery that this was made for; equal ones share it.
	first *plan.Subquery
	key   plan.Fingerprint
	loop  *loop
	// pruningSide is what an initial plan shows of a pruning subquery, whose own plan is chosen only when its scan starts.
	pruningSide *plan.Node
	// settled says that it has run, or never will.
	settled bool
	result  *plan.StageResult
	err     error
}

func (q *Query) prepareSubqueries(physical *plan.Node) {
	physical.Walk(func(n *plan.Node) {
		for _, e := range n.Subqueries() {
			q.subquery(plan.SubqueryOf(e))
		}
	})
}

// subquery returns the plan of a subquery, making it on first use.
func (q *Query) subquery(sub *plan.Subquery) *subquery {
	if known := q.subqueries[sub]; known != nil {
		return known
	}
	logical := sub.Root
	if len(sub.JoinKeys) > 0 {
		logical = q.distinctPruningKeys(sub)
	}
	s := &subquery{first: sub, key: logical.Fingerprint()}
	for _, other := range q.numbered {
		if other.key != s.key || len(sub.JoinKeys)+len(other.first.JoinKeys) > 0 {
			continue
		}
		if conf.ReuseSubquery.Get(q.Settings) {
			q.log(fired(reuseSubquery, nil, "subquery %d stands more than once and runs once", other.loop.number).flip(settings{conf.ReuseSubquery.Key: "false"}))
			q.subqueries[sub] = other
			return other
		}
		q.log(declined(reuseSubquery, nil, "subquery %d stands more than once, but reuse is switched off", other.loop.number).flip(settings{conf.ReuseSubquery.Key: "true"}))
	}
	q.subqueries[sub], q.numbered = s, append(q.numbered, s)
	s.loop = q.newLoop(len(q.numbered), logical, nil)
	if len(sub.JoinKeys) > 0 {
		s.pruningSide = q.planner.Prepare(q.planner.Plan(sub.Root), planner.Root{})
	}
	q.prepareSubqueries(s.loop.initial)
	return s
}

// value runs the subquery unless it has run, and returns what takes the place of e.
func (s *subquery) value(ctx context.Context, e *expr.Expr) (*expr.Expr, error) {
	if !s.settled {
		s.result, s.err = s.loop.run(ctx)
		s.settled = true
	}
	switch {
	case s.err != nil:
		return nil, s.err
	case e.Name == expr.PruningSubquery:
		return s.pruningFilter(e)
	}
	return s.scalar(e)
}

// bindSubqueries runs the subqueries of a job's plan, and returns the plan with their values in their place.
func (j *job) bindSubqueries(ctx context.Context) (*plan.Node, error) {
	var failure error
	bind := func(e *expr.Expr) *expr.Expr {
		if e.Kind != expr.Subquery || failure != nil {
			return e
		}
		s := j.owner.subquery(plan.SubqueryOf(e))
		var value *expr.Expr
		if value, failure = s.value(ctx, e); failure != nil { // the log is read only if the query succeeds all the same
			s.loop.log(declined(adaptiveExecution, nil, "subquery %d is left out: it failed, and a re-plan dropped the stage that needed it: %v", s.loop.number, failure))
			return e
		}
		j.inputs = append(j.inputs, s.loop.final.Op.(*plan.Stage).Ref)
		return value
	}
	bound := j.first.Plan.RewriteUp(func(n *plan.Node) *plan.Node {
		return n.MapExprs(func(whole *expr.Expr) *expr.Expr { return whole.Rewrite(bind) })
	})
	return bound, failure
}

func (s *subquery) scalar(e *expr.Expr) (*expr.Expr, error) {
	value, rows := types.NullValue(), 0
	for _, batches := range s.result.Partitions {
		for _, batch := range batches {
			if rows += batch.Rows; batch.Rows > 0 {
				value = batch.Columns[plan.SubqueryOf(e).Column].Value(0)
			}
		}
	}
	if rows > 1 {
		return nil, types.Errorf("SCALAR_SUBQUERY_TOO_MANY_ROWS", "a subquery that is used as a value gave %d rows", rows)
	}
	return expr.NewLiteral(e.Type, value), nil
}
