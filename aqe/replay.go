package aqe

import (
	"context"
	"errors"
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/results"
)

// ErrNotMeasured says that a replay needs a shuffle that the run did not have.
var ErrNotMeasured = errors.New("these settings need a shuffle that was not measured")

// Replay takes a query that has run through the rules again under other settings, with the sizes that it measured and no data.
// The record has no tasks. A shuffle keeps the map tasks that it had, even if its input would now be read by others.
func (q *Query) Replay(ctx context.Context, s *conf.Settings) (results.Query, error) {
	known := map[plan.Fingerprint]*plan.StageResult{}
	for _, l := range q.loops() {
		for _, stage := range l.stages {
			if stage.job.heard && stage.job.ran != nil {
				known[workOf(stage.job.ran)] = stage.job.result
			}
		}
	}
	return replay(ctx, q.logical, Options{Settings: s, IDs: q.IDs, Env: q.Env, Style: q.Style, Rules: q.Rules}, measurements{known: known})
}

func replay(ctx context.Context, logical *plan.Node, options Options, executor Executor) (results.Query, error) {
	q, err := Prepare(logical, options)
	if err != nil {
		return results.Query{}, err
	}
	if _, err := q.Run(ctx, executor); err != nil {
		return results.Query{}, err
	}
	return q.Record(), nil
}

// workOf identifies a stage's rows, however they are joined and spread over tasks.
func workOf(root *plan.Node) plan.Fingerprint {
	return root.RewriteUp(func(n *plan.Node) *plan.Node {
		switch op := n.Op.(type) {
		case *plan.ShuffleRead, *plan.Sort:
			return n.Child()
		case *plan.PhysicalJoin:
			plain := *op
			plain.Method, plain.Build, plain.Skew = plan.SortMerge, plan.Left, false
			return n.WithOp(&plain)
		case *plan.Stage:
			if !op.Reused && op.Kind != results.CacheStage {
				below := op.Plan.Child()
				return plan.New(&plan.Stage{Columns: op.Columns, Original: workBelow(below)})
			}
		}
		return n
	}).Fingerprint()
}

// workBelow looks through a broadcast of a shuffle, which holds the same rows.
func workBelow(n *plan.Node) plan.Fingerprint {
	if input, ok := shuffleInputOf(n); ok && !input.stage.Reused {
		return workBelow(input.stage.Plan.Child())
	}
	return workOf(n)
}

// measurements is an Executor that answers from an earlier run.
type measurements struct {
	noKeys
	known map[plan.Fingerprint]*plan.StageResult
}

func (m measurements) Run(_ context.Context, root *plan.Node) (*plan.StageResult, error) {
	if result := m.known[workOf(root)]; result != nil {
		sizes := *result
		sizes.Tasks, sizes.Data = nil, nil
		return &sizes, nil
	}
	return withoutData(root)
}

// noKeys completes an Executor that has no rows.
type noKeys struct{}

func (noKeys) HotKeys(context.Context, *plan.Stage, int, int) ([]plan.HotKey, error) {
	return nil, nil
}

// withoutData answers for the stages whose size follows from their input's: a result, and the broadcast of a shuffle.
func withoutData(root *plan.Node) (*plan.StageResult, error) {
	if !plan.IsExchange(root) {
		return &plan.StageResult{}, nil
	}
	if input, ok := shuffleInputOf(root.Child()); ok && plan.Is[*plan.Broadcast](root) {
		return &plan.StageResult{Rows: input.stage.Result.Rows, DataSize: input.stage.Result.DataSize}, nil
	}
	return nil, ErrNotMeasured
}

func (q *Query) loops() []*loop {
	loops := []*loop{q.main}
	for _, s := range q.numbered {
		loops = append(loops, s.loop)
	}
	return slices.DeleteFunc(loops, func(l *loop) bool { return l.final == nil })
}
