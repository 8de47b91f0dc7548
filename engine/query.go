package engine

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine/analyze"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/exec"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/optimize"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/results"
)

// QueryOption changes what is reported of a query. None changes its plan or its rows.
type QueryOption func(*aqe.Options)

// WithSteps calls report, on the caller's goroutine, for each re-plan that differs from the current plan, and keeps those in the record.
func WithSteps(report func(results.Step)) QueryOption {
	return func(o *aqe.Options) { o.OnStep = report }
}

// WithHotKeys has decisions about skew name the keys at fault, which takes a pass over their partition.
func WithHotKeys() QueryOption { return func(o *aqe.Options) { o.HotKeys = true } }

// WithPlanStyle chooses how plans are written.
func WithPlanStyle(style plan.Style) QueryOption { return func(o *aqe.Options) { o.Style = style } }

// request is one statement on its way through the engine.
type request struct {
	session   *Session
	catalog   *catalog
	text      string
	statement sql.Statement
	options   aqe.Options
	start     time.Time
	// ran says that execution has begun, so an error is the data's and has no place in the text.
	ran bool
}

func (s *Session) newRequest(src sql.Source, options []QueryOption) (*request, error) {
	start := time.Now()
	st, err := s.snapshot()
	if err != nil {
		return nil, err
	}
	r := s.requestIn(st, options)
	r.start, r.text = start, strings.TrimSpace(src.Text)
	r.statement, err = sql.Parse(src)
	return r, err
}

func (s *Session) requestIn(st state, options []QueryOption) *request {
	r := &request{session: s, catalog: newCatalog(st), start: time.Now()}
	r.options = aqe.Options{Settings: st.settings, IDs: &expr.IDs{}, Env: expr.NewEnv(st.settings), Rules: st.rules}
	for _, option := range options {
		option(&r.options)
	}
	return r
}

// stamp completes a result's record.
func (r *request) stamp(result *Result) {
	result.Query.SQL, result.Query.Wall = r.text, time.Since(r.start)
}

func (r *request) query(ctx context.Context, q *sql.Query) (*Result, error) {
	empty := r.catalog.emptyCaches()
	analyzed, optimized, err := r.logicalPlans(q)
	if err != nil {
		return nil, err
	}
	result, err := r.run(ctx, optimized, analyzed.Output)
	if err == nil {
		result.emptyCaches = empty
	}
	return result, err
}

func (r *request) logicalPlans(q *sql.Query) (analyzed, optimized *plan.Node, err error) {
	if analyzed, err = analyze.Query(q, r.catalog, r.options.Settings, r.options.IDs); err != nil {
		return nil, nil, r.catalog.blame(err)
	}
	if r.options.Settings, err = settlePartitions(r.options.Settings, analyzed); err != nil {
		return nil, nil, err
	}
	if r.options.Settings, err = settleBuildSize(r.options.Settings, r.session.memory.Limit()); err != nil {
		return nil, nil, err
	}
	optimized, err = optimize.Plan(analyzed, r.options.Settings, r.options.IDs)
	return analyzed, optimized, err
}

// attempt runs an optimized plan once.
func (r *request) attempt(ctx context.Context, optimized *plan.Node, columns []*expr.Expr) (*Result, error) {
	query, err := aqe.Prepare(optimized, r.options)
	if err != nil {
		return nil, err
	}
	planning := time.Since(r.start)
	runner := exec.NewRunner(exec.Options{Settings: r.options.Settings, Env: r.options.Env, Threads: r.session.threads, Memory: r.session.memory, Start: r.start})
	defer runner.Close()
	r.ran = true
	output, err := query.Run(ctx, runner)
	for _, warning := range runner.Warnings() {
		r.session.warnOnce(warning)
	}
	if err != nil {
		return nil, err
	}
	result := newResult(columns, output.Partitions, r.options.Env)
	result.run, result.Query = query, query.Record()
	result.Query.Planning = planning
	return result, nil
}

// settlePartitions replaces a partition count of auto by one for each preshufflePartitionSizeInBytes of the query's inputs,
// rounded up to a multiple of twice the parallelism.
func settlePartitions(settings *conf.Settings, root *plan.Node) (*conf.Settings, error) {
	if conf.ShufflePartitions.Get(settings) != conf.AutoPartitions && !conf.AutoOptimizeShuffle.Get(settings) {
		return settings, nil
	}
	estimator, bytes := plan.NewEstimator(settings), 0.0
	eachLeaf(root, func(leaf *plan.Node) { bytes += estimator.Estimate(leaf).Size })
	wave := 2 * settings.Parallelism()
	waves := int(min(bytes/float64(conf.AutoPartitionSize.Get(settings))/float64(wave), conf.MaxPartitions)) + 1
	return settings.With(conf.ShufflePartitions.Key, strconv.Itoa(min(waves*wave, conf.MaxPartitions)))
}

// settleBuildSize keeps a shared hash table, which cannot spill, well within the memory limit.
func settleBuildSize(settings *conf.Settings, memoryLimit int64) (*conf.Settings, error) {
	if !conf.HashJoins.Get(settings) || conf.MaxBuildSize.Get(settings) <= memoryLimit/8 {
		return settings, nil
	}
	return settings.With(conf.MaxBuildSize.Key, conf.SizeSetting(memoryLimit/8))
}

// eachLeaf visits the leaves of a logical plan and of its subqueries.
func eachLeaf(root *plan.Node, visit func(*plan.Node)) {
	root.Walk(func(n *plan.Node) {
		if len(n.Children) == 0 {
			visit(n)
		}
		for _, e := range n.Subqueries() {
			eachLeaf(plan.SubqueryOf(e).Root, visit)
		}
	})
}
