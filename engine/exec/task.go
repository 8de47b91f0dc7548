package exec

import (
	"context"
	"runtime/pprof"
	"sync"
	"time"

	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
	"github.com/aqebench/aqebench/results"
)

// task is one goroutine's work on one partition.
type task struct {
	ctx   context.Context
	index int
	// partition is the one whose operator is being opened. Below a union or a coalesce it is not index.
	partition int
	// figures is the task's record. Leaves add what they read, and the root what it writes.
	figures  results.Task
	budget   *memory.Budget
	accounts []*memory.Account
}

// account opens an account that is closed when the task ends, however it ends.
func (t *task) account(operator string) *memory.Account {
	a := t.budget.Account(operator)
	t.accounts = append(t.accounts, a)
	return a
}

func (t *task) close() {
	for _, a := range t.accounts {
		t.figures.BytesSpilled += a.Spilled()
		a.Close()
	}
}

// drain opens a partition and hands each of its batches to use.
func (t *task) drain(p *pipeline, partition int, use func(*vector.Batch) error) error {
	reader, err := p.open(t, partition)
	if err != nil {
		return err
	}
	defer reader.Close()
	return forEach(t.ctx, reader, use)
}

func forEach(ctx context.Context, reader vector.Reader, use func(*vector.Batch) error) error {
	for ctx.Err() == nil {
		batch, err := reader.Next()
		if batch == nil || err != nil {
			return err
		}
		if err := use(batch); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// runTasks runs count tasks, in order, waits for them and adds them to the stage's record. No task may call it.
//
// A task that fails cancels those after it, but not those before, so that the error is the same on every run.
func (b *builder) runTasks(count int, work func(*task) error) error {
	if count == 0 {
		return b.ctx.Err()
	}
	figures := make([]results.Task, count)
	group := taskGroup{failed: count, running: map[int]context.CancelFunc{}}
	j := &job{stage: b.stage, count: count, run: func(index, slot int) bool {
		ctx, cancel := context.WithCancel(b.ctx)
		defer cancel()
		if !group.start(index, cancel) {
			return false
		}
		pprof.SetGoroutineLabels(ctx)
		t, start := &task{ctx: ctx, index: index, budget: b.Memory}, time.Now()
		err := guarded(func() error { return work(t) })
		t.close()
		t.figures.Start, t.figures.Duration, t.figures.Slot = start.Sub(b.Start), time.Since(start), slot
		figures[index] = t.figures
		group.end(index, err)
		return err == nil
	}}
	b.Threads.submit(j)
	stop := context.AfterFunc(b.ctx, func() { b.Threads.abandon(j) })
	j.pending.Wait()
	stop()
	b.tasks = append(b.tasks, figures...)
	if err := b.ctx.Err(); err != nil {
		return err
	}
	return group.err
}

// taskGroup keeps the error of the lowest task that failed.
type taskGroup struct {
	mu      sync.Mutex
	running map[int]context.CancelFunc
	failed  int
	err     error
}

func (g *taskGroup) start(index int, cancel context.CancelFunc) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.running[index] = cancel
	return index < g.failed
}

func (g *taskGroup) end(index int, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.running, index)
	if err == nil || index > g.failed {
		return
	}
	g.failed, g.err = index, err
	for other, cancel := range g.running {
		if other > index {
			cancel()
		}
	}
}

// guarded turns a panic in work into an error.
func guarded(work func() error) (err error) {
	defer types.CatchPanic(&err)
	return work()
}
