// Package exec runs the stages of a physical plan.
//
// A builder turns a stage's tree into a pipeline: a number of partitions and a way to open each as a vector.Reader.
// A task then pulls one partition through all the operators, on one goroutine, into the stage's output.
// The algorithms that need room live in sub-packages, which know nothing of stages or tasks.
package exec

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/plan"
)

// Options is what a query runs with.
type Options struct {
	Settings *conf.Settings
	Env      expr.Env
	Threads  *Threads
	Memory   *memory.Budget
	// Start is the moment from which tasks' start times count.
	Start time.Time
}

// Runner runs the stages of one query. It is safe for concurrent use.
type Runner struct {
	Options
	batchRows int

	mu       sync.Mutex
	accounts []*memory.Account
	warnings []string
}

// NewRunner returns a Runner, which the caller must close.
func NewRunner(options Options) *Runner {
	return &Runner{Options: options, batchRows: conf.BatchRows.Get(options.Settings)}
}

// Close releases the memory and files of every shuffle and broadcast. No Run may be in progress.
func (r *Runner) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range r.accounts {
		a.Close()
	}
	r.accounts = nil
}

// Warnings says what is in doubt about the data that stages have read.
func (r *Runner) Warnings() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(slices.Values(r.warnings))
}

func (r *Runner) warn(warnings []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.warnings = append(r.warnings, warnings...)
}

// queryAccount opens an account for what outlives its stage. It is closed with the Runner at the latest.
func (r *Runner) queryAccount(operator string) *memory.Account {
	a := r.Memory.Account(operator)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.accounts = append(r.accounts, a)
	return a
}

// Run runs a stage to its end. The root is a shuffle, a broadcast, or anything else, whose rows then come back in Partitions.
// Below it are no exchanges and no subqueries, only finished stages.
func (r *Runner) Run(ctx context.Context, root *plan.Node) (*plan.StageResult, error) {
	b := &builder{Runner: r, ctx: ctx, stage: r.Threads.stages.Add(1)}
	defer b.close()
	var result *plan.StageResult
	err := guarded(func() (err error) {
		switch op := root.Op.(type) {
		case *plan.Shuffle:
			result, err = b.runShuffle(root, op)
		case *plan.Write:
			result, err = b.runWrite(root, op)
		case *plan.Broadcast:
			result, err = b.runBroadcast(root, op)
		case *plan.CollectLimit:
			result, err = b.collectLimit(root, op)
		default:
			result, err = b.collect(root)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	result.Tasks = b.tasks
	return result, nil
}
