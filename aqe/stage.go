package aqe

import (
	"context"
	"fmt"
	"runtime/pprof"
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
	"github.com/aqebench/aqebench/results"
)

// stage is a plan.Stage and the work behind it.
type stage struct {
	*plan.Stage
	job     *job
	dropped bool
}

// job is one run of a plan. Equal stages, in the main query or its subqueries, share one.
type job struct {
	key    plan.Fingerprint
	first  *plan.Stage
	owner  *loop
	inputs []results.StageRef
	// users counts the stages that share the job and have not been dropped.
	users int

	cancel context.CancelFunc // nil until the job starts
	ran    *plan.Node         // the plan that the executor was given
	done   chan struct{}
	result *plan.StageResult
	err    error

	heard, released bool
}

// newStage freezes an exchange or a cache scan, after the rules have had their last word on what is below it.
func (l *loop) newStage(ctx context.Context, n *plan.Node) *plan.Node {
	op := &plan.Stage{Kind: results.CacheStage, Plan: n, Columns: n.Output, Original: n.Fingerprint()}
	decided := len(l.decisions)
	if plan.IsExchange(n) {
		op.Kind, op.Plan = results.ShuffleStage, n.WithChildren(l.optimizeStage(ctx, n.Child(), false))
		if plan.Is[*plan.Broadcast](n) {
			op.Kind = results.BroadcastStage
		}
	}
	key := op.Plan.Fingerprint()
	equal := l.jobs[key]
	switch {
	case equal == nil || op.Kind == results.CacheStage:
		l.jobs[key] = l.addStage(op, &job{key: key})
		l.explainPartitions(op)
	case conf.SparkSizes.Get(l.Settings) && !slices.Equal(cacheStageIDs(op.Plan), cacheStageIDs(equal.first.Plan)):
		l.addStage(op, &job{})
		l.log(declined(reuseExchange, refsOf(op, equal.first), "%s does the same work as %s, but each reads a cached table, and Spark takes no two such reads for equal", name(op), name(equal.first)).
			remedy("cache the shared result itself, or none of its inputs"))
	case conf.ReuseExchange.Get(l.Settings):
		l.decisions = l.decisions[:decided] // the equal stage's decisions stand for both
		l.nextID++                          // Spark spends an id on the stage that it then finds it has
		op.Reused, op.Plan = true, equal.first.Plan
		l.addStage(op, equal)
		l.log(fired(reuseExchange, refsOf(op, equal.first), "%s does the same work as %s and shares its output", name(op), name(equal.first)).
			flip(settings{conf.ReuseExchange.Key: "false"}))
	default:
		l.addStage(op, &job{})
		l.log(declined(reuseExchange, refsOf(op, equal.first), "%s does the same work as %s, but reuse is switched off", name(op), name(equal.first)).
			flip(settings{conf.ReuseExchange.Key: "true"}))
	}
	return plan.New(op).LinkedTo(logicalOf(n))
}

// cacheStageIDs lists the reads of cached tables that a plan depends on. Spark compares them by id.
func cacheStageIDs(n *plan.Node) (ids []int) {
	for _, s := range stagesIn(n) {
		if s.Kind == results.CacheStage {
			ids = append(ids, s.Ref.ID)
		} else {
			ids = append(ids, cacheStageIDs(s.Plan)...)
		}
	}
	return ids
}

func (l *loop) newResultStage(ctx context.Context, root *plan.Node) *plan.Node {
	op := &plan.Stage{Kind: results.ResultStage, Plan: l.optimizeStage(ctx, root, true), Columns: root.Output}
	l.addStage(op, &job{})
	return plan.New(op)
}

// logicalOf returns the logical node that an exchange's rows are the output of.
func logicalOf(n *plan.Node) *plan.Node {
	return n.Find(func(x *plan.Node) bool { return x.Logical != nil }).Logical
}

func (l *loop) addStage(op *plan.Stage, j *job) *job {
	op.Ref = results.StageRef{Subquery: l.number, ID: l.nextID}
	l.nextID++
	if j.first == nil {
		j.first, j.owner, j.done = op, l, make(chan struct{})
	}
	if j.users++; j.heard {
		op.Result = j.result
	}
	l.stages = append(l.stages, &stage{Stage: op, job: j})
	return j
}

// start starts stages, broadcasts first. Those with subqueries go last, since their subqueries run here and now:
// that keeps what a subquery finds in the shared cache of stages the same on every run.
// A cached table is filled here too, since planning sees its size and partitioning from that moment.
func (l *loop) start(ctx context.Context, stages []*stage) {
	rank := func(s *stage) int {
		switch {
		case s.Kind == results.CacheStage || s.Plan.Find(func(n *plan.Node) bool { return len(n.Subqueries()) > 0 }) != nil:
			return 2
		case s.Kind == results.BroadcastStage:
			return 0
		}
		return 1
	}
	for wave := range 3 {
		for _, s := range stages {
			if s.job.cancel == nil && rank(s) == wave {
				s.job.start(ctx)
			}
		}
	}
}

func (j *job) start(ctx context.Context) {
	q := j.owner.Query
	jobCtx, cancel := context.WithCancel(ctx)
	j.cancel = cancel
	j.inputs = refsOf(inputsOf(j.first.Plan)...)
	root, err := j.bindSubqueries(ctx)
	if err == nil && j.first.Kind == results.CacheStage {
		err = cacheOf(root).Fill(ctx)
	}
	if err != nil {
		j.err = err
		close(j.done)
		return
	}
	j.ran = planner.ZipUnions(root, q.Settings)
	// Waiting for the goroutine to begin keeps stages queued for threads in the order in which they are heard.
	begun := make(chan struct{})
	q.running.Go(func() {
		defer close(j.done)
		pprof.Do(jobCtx, pprof.Labels("stage", label(j.first.Ref)), func(ctx context.Context) {
			close(begun)
			j.result, j.err = j.execute(ctx)
		})
	})
	<-begun
}

func (j *job) execute(ctx context.Context) (*plan.StageResult, error) {
	if j.first.Kind != results.CacheStage {
		return j.owner.executor.Run(ctx, j.ran)
	}
	cached := cacheOf(j.ran).Filled()
	return &plan.StageResult{Rows: cached.Rows, DataSize: cached.Size}, nil
}

// inputsOf returns the stages whose rows a physical plan reads.
func inputsOf(root *plan.Node) []*plan.Stage {
	inputs := stagesIn(root)
	root.Walk(func(n *plan.Node) {
		if filter, ok := plan.As[*plan.RuntimeFilter](n); ok && !slices.Contains(inputs, filter.Source) {
			inputs = append(inputs, filter.Source)
		}
	})
	return inputs
}

// dropAbsent gives up the stages that an adopted plan no longer has, and cancels their work if nothing else waits for it.
func (l *loop) dropAbsent(before *plan.Node) {
	had, kept := stagesIn(before), stagesIn(l.physical)
	for _, s := range l.stages {
		if s.dropped || s.Result != nil || !slices.Contains(had, s.Stage) || slices.Contains(kept, s.Stage) {
			continue
		}
		s.dropped = true
		if s.job.users--; s.job.users == 0 {
			s.job.cancel()
			<-s.job.done
			l.release(s.job)
		}
	}
}

// releaseUnused frees the output of stages that nothing will read again.
// A subquery that has not run could still ask for any stage, so nothing is freed before the last one has.
func (l *loop) releaseUnused() {
	if l.number > 0 || slices.ContainsFunc(l.numbered, func(s *subquery) bool { return !s.settled }) {
		return
	}
	needed := inputsOf(l.physical)
	// A subquery may have heard of a job that this loop still waits for.
	kept := map[*plan.StageResult]bool{}
	for _, s := range l.stages {
		if s.Result == nil && !s.dropped {
			if needed = append(needed, inputsOf(s.Plan)...); s.job.heard {
				kept[s.job.result] = true
			}
		}
	}
	for _, op := range needed {
		kept[op.Result] = true
	}
	for _, s := range l.stages {
		if s.job.heard && !kept[s.job.result] {
			l.release(s.job)
		}
	}
}

func (q *Query) release(j *job) {
	if !j.released && j.err == nil && j.result.Data != nil {
		j.result.Data.Release()
	}
	if j.released = true; q.jobs[j.key] == j {
		delete(q.jobs, j.key)
	}
}

func label(ref results.StageRef) string {
	if ref.Subquery == 0 {
		return fmt.Sprint(ref.ID)
	}
	return fmt.Sprintf("%d.%d", ref.Subquery, ref.ID)
}

func name(s *plan.Stage) string { return s.Ref.String() }

// nextRef names the stage that is about to be made.
func (l *loop) nextRef() []results.StageRef {
	return []results.StageRef{{Subquery: l.number, ID: l.nextID}}
}
