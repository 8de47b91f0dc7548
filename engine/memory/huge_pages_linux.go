package memory

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// preferHugePages saves page faults and address translations in the stretch of the heap around a large buffer.
func preferHugePages(buffer []byte) {
	address := uintptr(unsafe.Pointer(unsafe.SliceData(buffer)))
	start, end := address&^(hugePage-1), (address+uintptr(len(buffer))+hugePage-1)&^(hugePage-1)
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_HUGEPAGE) // only advice
}
