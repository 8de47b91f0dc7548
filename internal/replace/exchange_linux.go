package replace

import "golang.org/x/sys/unix"

// exchange swaps two folders in one step, so that a kill cannot fall between two renames. It reports whether it could.
func exchange(a, b string) bool {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE) == nil
}
