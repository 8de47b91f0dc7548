//go:build !linux && !darwin

package replace

func exchange(_, _ string) bool { return false }
