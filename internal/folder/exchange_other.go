//go:build !linux && !darwin

package folder

func exchange(_, _ string) bool { return false }
