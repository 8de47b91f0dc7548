// Package memory is the one budget that operators draw on, the buffers that they recycle,
// and the temporary files that take what does not fit.
//
// Allocating never fails. An operator that can spill asks ShouldSpill before it grows; one that cannot asks Admit.
package memory

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/types"
)

// Budget is the memory of the queries that share it. It is safe for concurrent use.
type Budget struct {
	limit, share int64
	used         atomic.Int64
	// pinned is the part of used that cannot spill. The rest gives way to it.
	pinned atomic.Int64
}

// NewBudget returns a budget of limit bytes for the given number of threads.
// A limit of 0 means DefaultLimit, and 0 threads means one for each core.
func NewBudget(limit int64, threads int) *Budget {
	if limit <= 0 {
		limit = DefaultLimit()
	}
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return &Budget{limit: limit, share: limit / int64(8*threads)}
}

// DefaultLimit is half the memory of the machine, or of its container if that is less. The rest is room for the garbage collector.
func DefaultLimit() int64 { return defaultLimit() }

var defaultLimit = sync.OnceValue(func() int64 {
	total, err := memlimit.FromSystem()
	if err != nil {
		total = 8 << 30
	}
	// A container may be allowed more than its machine has.
	if container, err := memlimit.FromCgroup(); err == nil {
		total = min(total, container)
	}
	return int64(total / 2)
})

// Limit returns the budget's size in bytes.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns the bytes that open accounts hold.
func (b *Budget) Used() int64 { return b.used.Load() }

// Account is one operator's part of a budget. It is safe for concurrent use.
type Account struct {
	budget                *Budget
	operator              string
	held, spilled, pinned atomic.Int64

	mu      sync.Mutex
	buffers map[unsafe.Pointer]sizeClass
	files   map[*File]struct{}
}

// Account opens an account. The operator's name appears in errors.
func (b *Budget) Account(operator string) *Account { return &Account{budget: b, operator: operator} }

// Add records memory that the operator got, or if bytes is negative gave up, other than through Alloc.
func (a *Account) Add(bytes int64) {
	a.held.Add(bytes)
	a.budget.used.Add(bytes)
}

// Held returns the bytes that the account holds.
func (a *Account) Held() int64 { return a.held.Load() }

// Spilled returns the bytes written to the account's files.
func (a *Account) Spilled() int64 { return a.spilled.Load() }

// Share returns the bytes that an operator may hold however full the budget is. Merges size their buffers by it.
func (a *Account) Share() int64 { return a.budget.share }

// ShouldSpill reports whether the operator should write what it holds to disk instead of taking more bytes.
func (a *Account) ShouldSpill(more int64) bool {
	return a.budget.Used()+more > a.budget.limit/5*3 && a.Held()+more > a.budget.share
}

// MayStore reports whether more bytes may stay in memory beyond their task, where nothing can spill them later.
func (a *Account) MayStore(more int64) bool { return a.budget.Used()+more <= a.budget.limit/3 }

// Exhausted is the condition of Admit's error.
const Exhausted = "UNABLE_TO_ACQUIRE_MEMORY"

// Admit declares that the operator cannot spill what it holds and more bytes, until it next calls Admit or closes the account.
// It returns an error that names the operator if all that cannot spill would exceed the limit.
func (a *Account) Admit(more int64) error {
	need := a.Held() + more
	total := a.budget.pinned.Add(need - a.pinned.Swap(need))
	if total <= a.budget.limit {
		return nil
	}
	return types.Errorf(Exhausted, "%s needs at least %s that it cannot spill, and other operators and caches hold %s of the limit of %s; raise --memory-limit",
		a.operator, conf.FormatSize(float64(need)), conf.FormatSize(float64(total-need)), conf.FormatSize(float64(a.budget.limit)))
}

// Close recycles the account's buffers, deletes its files and gives back all that it holds.
// The account is then as good as new, apart from Spilled.
func (a *Account) Close() {
	a.mu.Lock()
	buffers, files := a.buffers, a.files
	a.buffers, a.files = nil, nil
	a.mu.Unlock()
	a.budget.used.Add(-a.held.Swap(0))
	a.budget.pinned.Add(-a.pinned.Swap(0))
	for buffer, class := range buffers {
		recycled.put(buffer, class)
	}
	for file := range files {
		file.Close()
	}
}
