package replace

import "golang.org/x/sys/unix"

func exchange(a, b string) bool { return unix.RenamexNp(a, b, unix.RENAME_SWAP) == nil }
