package aqe

import (
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
)

// planPruning settles the dynamic partition pruning filters of a stage that is about to start.
// A filter is free if the plan broadcasts the very rows that supply its keys. Otherwise it runs a query of its own, or is given up.
// A join that becomes a broadcast join later, after the scan has started, prunes nothing.
func (l *loop) planPruning(root *plan.Node) *plan.Node {
	return root.RewriteUp(func(n *plan.Node) *plan.Node {
		return n.MapExprs(func(whole *expr.Expr) *expr.Expr {
			return whole.Rewrite(func(e *expr.Expr) *expr.Expr {
				if e.Kind == expr.Subquery && e.Name == expr.PruningSubquery && !l.canPrune(e) {
					return expr.NewBool(true)
				}
				return e
			})
		})
	})
}

func (l *loop) canPrune(filter *expr.Expr) bool {
	sub := plan.SubqueryOf(filter)
	s := l.subquery(sub)
	if s.settled {
		return s.result != nil
	}
	shared := l.newLoop(s.loop.number, sub.Root, &plan.Broadcast{Keys: sub.JoinKeys})
	switch {
	case conf.ReuseExchange.Get(l.Settings) && broadcasts(l.physical, shared.initial):
		s.loop = shared
	case sub.BroadcastOnly:
		s.settled = true
		d := declined(dynamicPruning, nil, "the join on %s does not broadcast its other side when the scan starts, so there are no keys to prune by", plan.ExprText(filter.Args[0]))
		l.log(d.remedy("add a /*+ BROADCAST */ hint, or set " + conf.PruneFromBroadcastOnly.Key + "=false to run a query for the keys where that pays"))
		return false
	}
	return true
}

// broadcasts reports whether a physical plan has a hash join whose build side is the given exchange.
func broadcasts(physical, exchange *plan.Node) bool {
	return physical.Find(func(n *plan.Node) bool {
		join, ok := plan.As[*plan.PhysicalJoin](n)
		return ok && join.Method == plan.BroadcastHash && n.Children[join.Build].Fingerprint() == exchange.Fingerprint()
	}) != nil
}

func (q *Query) distinctPruningKeys(sub *plan.Subquery) *plan.Node {
	key := sub.JoinKeys[sub.KeyIndex]
	return plan.New(&plan.Aggregate{Keys: []*expr.Expr{key}, List: []*expr.Expr{key.As(q.IDs.Next(), "key")}}, sub.Root)
}

// pruningFilter turns the rows of a pruning subquery into an IN list of their keys.
func (s *subquery) pruningFilter(filter *expr.Expr) (*expr.Expr, error) {
	sub, output := plan.SubqueryOf(filter), s.loop.final.Output
	key := output[0]
	if s.loop.exchange != nil {
		key = sub.JoinKeys[sub.KeyIndex]
	}
	projector, err := expr.NewProjector(s.loop.Env, []*expr.Expr{key}, output)
	if err != nil {
		return nil, err
	}
	type distinct struct {
		low, high int64
		text      string
	}
	seen, args := map[distinct]bool{}, []*expr.Expr{filter.Args[0]}
	for _, batch := range slices.Concat(s.result.Partitions...) {
		keys, err := projector.Eval(batch)
		if err != nil {
			return nil, err
		}
		for row := range keys.Rows {
			if v := keys.Columns[0].Value(row); !v.Null && !seen[distinct{v.Int, v.High, v.Str}] {
				seen[distinct{v.Int, v.High, v.Str}], args = true, append(args, expr.NewLiteral(key.Type, v))
			}
		}
	}
	s.loop.log(fired(dynamicPruning, refsOf(s.loop.final.Op.(*plan.Stage)), "the join's other side has %s of %s, and the scan skips every other folder",
		count(len(seen), "value"), plan.ExprText(filter.Args[0])).flip(settings{conf.DynamicPruning.Key: "false"}))
	if len(seen) == 0 {
		return expr.NewBool(false), nil
	}
	return expr.NewPredicate(expr.In, args...), nil
}
