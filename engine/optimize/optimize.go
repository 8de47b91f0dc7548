// Package optimize rewrites a logical plan as Spark's optimizer does, rule for rule and in the same
// order, wherever that decides the plan's shape, the columns that reach a shuffle or a size estimate.
//
// A rule takes a tree and returns one that gives the same rows under the same column ids; it returns
// the tree itself when it has nothing to do. rules.go lists the rules in order. The exported ones
// are those that adaptive execution runs again between stages.
package optimize

import (
	"reflect"
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
)

// maxPasses bounds a repeated batch, like spark.sql.optimizer.maxIterations. The plan is valid after any pass.
const maxPasses = 100

// Plan returns the optimized form of an analyzed plan. No hint node, set operation, correlated
// subquery, IN subquery or EXISTS is left in it.
func Plan(root *plan.Node, settings *conf.Settings, ids *expr.IDs) (*plan.Node, error) {
	o := &optimizer{
		settings: settings, env: expr.NewEnv(settings), ids: ids,
		excluded:   conf.ExcludedRules.Get(settings),
		simplified: map[plan.Op]bool{}, known: map[*plan.Node]*constraints{}, derived: map[*expr.Expr]bool{},
		optimized: map[*plan.Subquery]*plan.Subquery{}, joined: map[*plan.Subquery]bool{}, shared: map[*int]*plan.Node{},
	}
	root = o.query(root)
	if o.err != nil {
		return nil, o.err
	}
	return root, nil
}

// optimizer holds what the rules share for one query. A rule that meets an error keeps it here and
// returns any valid tree; no further rule runs.
type optimizer struct {
	settings *conf.Settings
	env      expr.Env
	ids      *expr.IDs
	excluded []string
	err      error

	simplified map[plan.Op]bool                  // operators whose expressions are as simple as they get
	known      map[*plan.Node]*constraints       // what holds for each node's rows
	derived    map[*expr.Expr]bool               // join predicates whose implications have been pushed down
	optimized  map[*plan.Subquery]*plan.Subquery // each uncorrelated subquery's optimized form
	joined     map[*plan.Subquery]bool           // subqueries whose plan stands in the tree
	shared     map[*int]*plan.Node               // the form of each plan.Shared, by its count of uses
}

// rule is a rewrite under the name of Spark's class for it.
type rule struct {
	// name is empty for a rule that cannot be excluded, because planning depends on it.
	name  string
	apply func(*optimizer, *plan.Node) *plan.Node
}

type batch struct {
	repeat bool // until a pass changes nothing
	rules  []rule
}

func once(rules ...rule) batch     { return batch{false, rules} }
func repeated(rules ...rule) batch { return batch{true, rules} }

// up and down make a rule of a rewrite of one node, applied to inputs first or last.
func up(name string, step func(*optimizer, *plan.Node) *plan.Node) rule {
	return rule{name, func(o *optimizer, root *plan.Node) *plan.Node {
		return root.RewriteUp(func(n *plan.Node) *plan.Node { return step(o, n) })
	}}
}

func down(name string, step func(*optimizer, *plan.Node) *plan.Node) rule {
	return rule{name, func(o *optimizer, root *plan.Node) *plan.Node {
		return root.RewriteDown(func(n *plan.Node) *plan.Node { return step(o, n) })
	}}
}

// pure adapts a rewrite that needs nothing from the optimizer.
func pure(step func(*plan.Node) *plan.Node) func(*optimizer, *plan.Node) *plan.Node {
	return func(_ *optimizer, n *plan.Node) *plan.Node { return step(n) }
}

// query optimizes a plan that runs by itself.
func (o *optimizer) query(root *plan.Node) *plan.Node {
	return o.run(o.run(root, mainBatches), finalBatches)
}

func (o *optimizer) run(root *plan.Node, batches []batch) *plan.Node {
	for _, b := range batches {
		for range maxPasses {
			before := root
			for _, r := range b.rules {
				if o.err == nil && o.enabled(r.name) {
					root = r.apply(o, root)
				}
			}
			if !b.repeat || sameTree(before, root) {
				break
			}
		}
	}
	return root
}

func (o *optimizer) enabled(name string) bool {
	return len(o.excluded) == 0 || name == "" || !slices.Contains(o.excluded, "org.apache.spark.sql.catalyst.optimizer."+name)
}

// sameTree compares structure, because some rules undo each other within a pass: column pruning puts
// back the projection that pushdown has just lifted.
func sameTree(a, b *plan.Node) bool {
	return a == b || slices.EqualFunc(a.Children, b.Children, sameTree) && (a.Op == b.Op || reflect.DeepEqual(a.Op, b.Op))
}

func (o *optimizer) fail(err error) {
	if o.err == nil {
		o.err = err
	}
}

func (o *optimizer) call(name string, args ...*expr.Expr) *expr.Expr {
	call, err := expr.Resolve(o.env, name, args...)
	if err != nil {
		o.fail(err)
		return expr.NewNull(types.Of(types.Null))
	}
	return call
}

func (o *optimizer) alias(e *expr.Expr, name string) *expr.Expr { return e.As(o.ids.Next(), name) }
