package exec

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Threads limits how many tasks run at once, over all the stages and queries that share it.
// It keeps no goroutine while there is no task.
type Threads struct {
	count  int
	stages atomic.Int64

	mu      sync.Mutex
	free    []int
	waiting []*job // earliest stage first
}

// job is tasks that have yet to start.
type job struct {
	stage       int64
	next, count int
	// run reports whether the job's later tasks are still wanted.
	run     func(index, slot int) bool
	pending sync.WaitGroup
}

// NewThreads returns a limit of count tasks, or one for each core if count is 0.
func NewThreads(count int) *Threads {
	if count <= 0 {
		count = runtime.GOMAXPROCS(0)
	}
	t := &Threads{count: count}
	for slot := count - 1; slot >= 0; slot-- {
		t.free = append(t.free, slot)
	}
	return t
}

// Count returns the limit.
func (t *Threads) Count() int { return t.count }

// submit queues a job of at least one task behind those of earlier stages.
func (t *Threads) submit(j *job) {
	j.pending.Add(j.count)
	t.mu.Lock()
	defer t.mu.Unlock()
	at := len(t.waiting)
	for at > 0 && t.waiting[at-1].stage > j.stage {
		at--
	}
	t.waiting = slices.Insert(t.waiting, at, j)
	for range min(j.count, len(t.free)) {
		last := len(t.free) - 1
		go t.work(t.free[last])
		t.free = t.free[:last]
	}
}

// abandon drops the tasks of a job that have not started.
func (t *Threads) abandon(j *job) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if at := slices.Index(t.waiting, j); at >= 0 {
		t.waiting = slices.Delete(t.waiting, at, at+1)
		j.pending.Add(j.next - j.count)
	}
}

func (t *Threads) work(slot int) {
	for {
		j, index := t.take(slot)
		if j == nil {
			return
		}
		if !j.run(index, slot) {
			t.abandon(j)
		}
		j.pending.Done()
	}
}

// take returns the next task to start, or frees the slot if there is none.
func (t *Threads) take(slot int) (*job, int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.waiting) == 0 {
		t.free = append(t.free, slot)
		return nil, 0
	}
	j := t.waiting[0]
	if j.next++; j.next == j.count {
		t.waiting = slices.Delete(t.waiting, 0, 1)
	}
	return j, j.next - 1
}
