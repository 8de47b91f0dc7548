package memory

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// preferHugePages saves page faults and address translations in a large buffer.
func preferHugePages(buffer []byte) {
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(buffer))) % hugePage)
	if whole := (len(buffer) - skip) / hugePage * hugePage; whole > 0 {
		_ = unix.Madvise(buffer[skip:skip+whole], unix.MADV_HUGEPAGE) // only advice
	}
}
