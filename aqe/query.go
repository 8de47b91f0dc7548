// Package aqe re-plans a query while it runs, as Spark's Adaptive Query Execution does.
//
// It cuts the physical plan into stages at each exchange. Whenever a stage ends:
//
//	logical plan, with a leaf for each stage    replan.go
//	  -> logical rules: empty relations, join hints, limits
//	  -> the planner, which now sees measured sizes and may choose a broadcast
//	  -> skewed joins are split                 skewed_join.go
//	  -> the cost test adopts or drops the candidate
//
// When an exchange has nothing unfinished below it, it becomes a stage, and the read rules reshape its tasks:
// split_rebalance.go, coalesce.go and local_read.go, in that order.
//
// The rules that Spark lacks, all off by default, are listed in beyond_spark.go.
//
// Stages run concurrently, but the planner hears of their ends one at a time, lowest id first,
// so a query always takes the same decisions. Each rule logs that it fired, or why it declined.
// Rules build new nodes and never edit old ones.
package aqe

import (
	"context"
	"sync"
	"time"

	"github.com/aqebench/aqebench/aqe/cardinality"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
	"github.com/aqebench/aqebench/results"
)

// Executor runs stages. It may be called from several goroutines.
type Executor interface {
	// Run runs a plan whose leaves are tables and finished stages, and which has no exchange below its root.
	Run(ctx context.Context, root *plan.Node) (*plan.StageResult, error)
	// HotKeys returns up to n of the most frequent keys in one reducer of a finished shuffle.
	HotKeys(ctx context.Context, stage *plan.Stage, reducer, n int) ([]plan.HotKey, error)
}

// Options says how one query is planned and watched.
type Options struct {
	Settings *conf.Settings
	IDs      *expr.IDs
	Env      expr.Env
	Style    plan.Style
	Rules    []CustomRule
	// OnStep, if set, hears of each re-plan that differs from the current plan.
	OnStep func(results.Step)
	// HotKeys has decisions about skew name the keys at fault, which takes a pass over their partition.
	HotKeys bool
	// Order, if set, replaces the fixed order in which the planner hears of stages.
	Order Order
}

// Query is a query on its way from a logical plan to its rows. It runs once.
type Query struct {
	Options
	planner *planner.Planner
	cost    CostEvaluator
	// rows is set only if a rule beyond Spark's is on.
	rows    *cardinality.Model
	logical *plan.Node
	main    *loop

	subqueries map[*plan.Subquery]*subquery
	numbered   []*subquery

	executor Executor
	jobs     map[plan.Fingerprint]*job
	running  sync.WaitGroup

	decisions  []results.Decision
	steps      []results.Step
	replanning time.Duration
}

// Prepare makes the initial physical plan of an optimized logical one, and those of its subqueries.
func Prepare(logical *plan.Node, options Options) (*Query, error) {
	cost, err := costEvaluator(options.Settings)
	if err != nil {
		return nil, err
	}
	q := &Query{
		Options: options, planner: planner.New(options.Settings, options.IDs), cost: cost, logical: logical,
		subqueries: map[*plan.Subquery]*subquery{}, jobs: map[plan.Fingerprint]*job{},
	}
	if options.Settings.GoesBeyondSpark() {
		q.rows = cardinality.New(options.Settings, options.Env)
	}
	q.main = q.newLoop(0, logical, nil)
	q.prepareSubqueries(q.main.initial)
	return q, nil
}

// Run runs the query and returns its result stage's output. No goroutine of the query's outlives the call.
func (q *Query) Run(ctx context.Context, executor Executor) (*plan.StageResult, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer q.running.Wait()
	defer cancel()
	q.executor = executor
	return q.main.run(ctx)
}

// Result returns the physical plan of the result stage of a query that has run.
func (q *Query) Result() *plan.Node { return q.main.final.Op.(*plan.Stage).Plan }

// Explain returns the plan as Spark prints it, and the printer for it. Once the query has run it holds the final plan too.
func (q *Query) Explain() (*plan.Node, plan.Printer) {
	return q.main.shown(true), q.printer(true)
}

func (q *Query) printer(final bool) plan.Printer {
	return plan.Printer{
		Style: q.Style, Static: !q.main.adaptive, ReuseExchanges: conf.ReuseExchange.Get(q.Settings),
		Subquery: func(sub *plan.Subquery) (int, *plan.Node) {
			s := q.subquery(sub)
			if s.first != sub {
				return s.loop.number, nil
			}
			if !final && s.pruningSide != nil {
				return s.loop.number, s.pruningSide
			}
			return s.loop.number, s.loop.shown(final)
		},
	}
}

func (q *Query) timeReplanning(start time.Time) { q.replanning += time.Since(start) }
