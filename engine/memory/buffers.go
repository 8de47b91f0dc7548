package memory

import (
	"math"
	"math/bits"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// Alloc returns n elements with any content, and perhaps more capacity. T must hold no pointers.
// The memory is recycled by Free or by closing the account, so nothing may use it after that.
func Alloc[T any](a *Account, n int) []T {
	if n == 0 {
		return nil
	}
	width := int(unsafe.Sizeof(*new(T)))
	buffer, class := recycled.get(classOf(n*width), a.budget.Used(), a.budget.limit)
	a.Add(int64(class.bytes()))
	a.mu.Lock()
	if a.buffers == nil {
		a.buffers = map[unsafe.Pointer]sizeClass{}
	}
	a.buffers[buffer] = class
	a.mu.Unlock()
	return unsafe.Slice((*T)(buffer), class.bytes()/width)[:n]
}

// AllocZeroed is Alloc with the n elements cleared.
func AllocZeroed[T any](a *Account, n int) []T {
	s := Alloc[T](a, n)
	clear(s)
	return s
}

// Free recycles a slice that starts where one from Alloc did. It ignores any other.
func Free[T any](a *Account, s []T) {
	if cap(s) == 0 {
		return
	}
	buffer := unsafe.Pointer(unsafe.SliceData(s))
	a.mu.Lock()
	class, owned := a.buffers[buffer]
	delete(a.buffers, buffer)
	a.mu.Unlock()
	if owned {
		a.Add(-int64(class.bytes()))
		recycled.put(buffer, class)
	}
}

// Grow returns s with room for more elements. If it has to move s, it at least doubles it and frees the old memory.
func Grow[T any](a *Account, s []T, more int) []T {
	if len(s)+more <= cap(s) {
		return s
	}
	grown := Alloc[T](a, max(len(s)+more, 2*cap(s)))[:len(s)]
	copy(grown, s)
	Free(a, s)
	return grown
}

// Resize returns n elements with any content, in s's memory if that is large enough. Otherwise it frees s.
func Resize[T any](a *Account, s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	Free(a, s)
	return Alloc[T](a, n)
}

// borrowed is the bytes that Borrow has given out.
var borrowed atomic.Int64

// Borrow returns at least n recycled bytes with any content, for a reader's working memory, which no budget counts.
func Borrow(n int) []byte {
	buffer, class := recycled.get(classOf(n), borrowed.Load(), math.MaxInt64)
	borrowed.Add(int64(class.bytes()))
	return unsafe.Slice((*byte)(buffer), class.bytes())
}

// Return recycles the whole of a slice from Borrow.
func Return(b []byte) {
	borrowed.Add(-int64(len(b)))
	recycled.put(unsafe.Pointer(unsafe.SliceData(b)), classOf(len(b)))
}

// sizeClass numbers the sizes of buffers, four to each doubling.
type sizeClass uint8

const (
	smallestBuffer = 256
	// Small queries never ask for a largeBuffer, and so never pay for clearing a huge page.
	largeBuffer = 256 << 10
)

func classOf(bytes int) sizeClass {
	last := uint(max(bytes, smallestBuffer) - 1)
	shift := bits.Len(last) - 3
	return sizeClass(4*shift + int(last>>shift) - 3)
}

func (c sizeClass) bytes() int { return (4 + int(c%4)) << (c / 4) }

// idleTime is how long a pool that nobody uses keeps its buffers.
const idleTime = 10 * time.Second

// pool keeps freed buffers. Unlike a sync.Pool it survives collections, so a query finds the pages of the last one mapped.
type pool struct {
	mu         sync.Mutex
	free       [256][]unsafe.Pointer
	idle, peak int64
	touched    bool
	timer      *time.Timer
}

// recycled serves every budget, since programs open and close sessions freely.
var recycled pool

// get returns a buffer of the class. While the budget has plenty of room, an idle one of up to twice the size will do for a large one.
func (p *pool) get(class sizeClass, used, limit int64) (unsafe.Pointer, sizeClass) {
	used += int64(class.bytes())
	largest := class
	if class.bytes() >= largeBuffer && used < limit/4 {
		largest += 4
	}
	p.mu.Lock()
	p.touched, p.peak = true, max(p.peak, used)
	for c := class; c <= largest; c++ {
		if buffer := p.pop(c); buffer != nil {
			p.mu.Unlock()
			return buffer, c
		}
	}
	// Buffers of sizes that nobody asks for must not pile up beside those in use.
	for c := len(p.free) - 1; c >= 0 && p.idle > 0 && used+p.idle > min(limit, 2*p.peak); {
		if p.pop(sizeClass(c)) == nil {
			c--
		}
	}
	p.mu.Unlock()
	fresh := make([]byte, class.bytes())
	if len(fresh) >= largeBuffer {
		preferHugePages(fresh)
	}
	return unsafe.Pointer(unsafe.SliceData(fresh)), class
}

func (p *pool) pop(class sizeClass) unsafe.Pointer {
	list := p.free[class]
	if len(list) == 0 {
		return nil
	}
	last := len(list) - 1
	buffer := list[last]
	list[last], p.free[class] = nil, list[:last]
	p.idle -= int64(class.bytes())
	return buffer
}

func (p *pool) put(buffer unsafe.Pointer, class sizeClass) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free[class] = append(p.free[class], buffer)
	p.idle += int64(class.bytes())
	if p.timer == nil {
		p.timer = time.AfterFunc(idleTime, p.expire)
	}
}

func (p *pool) expire() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.touched {
		p.touched = false
		p.timer.Reset(idleTime)
		return
	}
	clear(p.free[:])
	p.idle, p.peak, p.timer = 0, 0, nil
}
