// Package recycle gives readers typed slices from package memory's pool, so that reading allocates nothing once it is under way.
package recycle

import (
	"unsafe"

	"github.com/aqebench/aqebench/engine/memory"
)

// Slack is the number of bytes past a slice's end that belong to it, and that a kernel may overwrite.
const Slack = 256

// Element is a type that holds no pointers.
type Element interface {
	~bool | ~byte | ~int32 | ~uint32 | ~int64
}

// Resize gives *s, which is nil or has come from here, n elements of any content, and returns it.
func Resize[T Element](s *[]T, n int) []T {
	width := int(unsafe.Sizeof(*new(T)))
	if n*width+Slack > cap(*s)*width {
		Release(s)
		block := memory.Borrow(n*width + Slack)
		*s = unsafe.Slice((*T)(unsafe.Pointer(&block[0])), len(block)/width)
	}
	*s = (*s)[:n]
	return *s
}

// Release gives up the memory of *s, which is nil or has come from Resize.
func Release[T Element](s *[]T) {
	if *s != nil {
		memory.Return(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(*s))), cap(*s)*int(unsafe.Sizeof(*new(T)))))
		*s = nil
	}
}
