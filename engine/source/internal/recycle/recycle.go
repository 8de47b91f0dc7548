// Package recycle passes large slices from one task to the next, so that reading allocates nothing once it is under way.
package recycle

import (
	"math/bits"
	"sync"
	"unsafe"
)

// Slack is the number of bytes past a slice's end that belong to it, and that a kernel may overwrite.
const Slack = 256

const smallestClass = 12

// pools holds pointers to blocks of 1<<class bytes, by class.
var pools [bits.UintSize]sync.Pool

// Element is a type that holds no pointers.
type Element interface {
	~bool | ~byte | ~int32 | ~uint32 | ~int64
}

// Resize gives *s, which is nil or has come from here, n elements of any content, and returns it.
func Resize[T Element](s *[]T, n int) []T {
	width := int(unsafe.Sizeof(*new(T)))
	if n*width+Slack > cap(*s)*width {
		Release(s)
		class := max(smallestClass, bits.Len(uint(n*width+Slack-1)))
		block, ok := pools[class].Get().(*byte)
		if !ok {
			block = unsafe.SliceData(make([]byte, 1<<class))
		}
		*s = unsafe.Slice((*T)(unsafe.Pointer(block)), 1<<class/width)
	}
	*s = (*s)[:n]
	return *s
}

// Release gives up the memory of *s, which is nil or has come from Resize.
func Release[T Element](s *[]T) {
	if *s != nil {
		class := bits.Len(uint(cap(*s))*uint(unsafe.Sizeof(*new(T)))) - 1
		pools[class].Put((*byte)(unsafe.Pointer(unsafe.SliceData(*s))))
		*s = nil
	}
}
