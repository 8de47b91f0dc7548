package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/internal/backend"
)

// faultVariable gives the test binary, started as the command, one of the faults below.
const faultVariable = "AQEBENCH_TEST_FAULT"

// Both faults strike at the first write that takes a file past roomPerFile, and so leave it half-written.
const (
	fullDisk    = "full disk"
	suddenDeath = "sudden death"
	noFault     = ""
	roomPerFile = 300
)

func init() {
	fault := os.Getenv(faultVariable)
	if fault != noFault {
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: roomPerFile, Max: roomPerFile})
	}
	if fault == suddenDeath {
		// Go ignores the signal that the limit sends. Its default action ends the process as kill -9 does, with no clean-up.
		var byDefault [4]uint64
		_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})
		_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGXFSZ), uintptr(unsafe.Pointer(&byDefault)), 0, 8, 0, 0)
	}
}

func process(ctx context.Context, fault, temp string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
	cmd.Env = append(os.Environ(), faultVariable+"="+fault, "TMPDIR="+temp)
	return cmd
}

// trusted returns the files in dir that a later run would read: all but hidden ones.
func trusted(t *testing.T, dir string) (content map[string]string, others []string) {
	content = map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if strings.HasPrefix(path, ".") || strings.HasPrefix(filepath.Base(path), ".") {
			others = append(others, path)
			return nil
		}
		bytes, err := os.ReadFile(filepath.Join(dir, path))
		content[path] = string(bytes)
		return err
	}))
	return content, others
}

func TestAFaultWhileWritingLosesNothing(t *testing.T) {
	// Each command first writes into dir with n as 1, and then tries to replace that with n as 2.
	for name, command := range map[string]func(t *testing.T, dir, n string) []string{
		"gen": func(_ *testing.T, dir, n string) []string {
			return []string{"gen", "skew", "--rows=1000", "--files=2", "--seed=" + n, "--out", filepath.Join(dir, "sales")}
		},
		"INSERT OVERWRITE": func(_ *testing.T, dir, n string) []string {
			return []string{"sql", "-e", backend.Overwrite(filepath.Join(dir, "out"), "select id * "+n+" as x from range(1000)")}
		},
		"record": func(t *testing.T, dir, n string) []string {
			return []string{"record", "--runs=1", "--out", dir, "--suite", tempFile(t, "suite.yaml", "queries: [{name: q, sql: select "+n+"}]")}
		},
		"golden --rewrite": func(t *testing.T, dir, n string) []string {
			if n == "1" {
				require.NoError(t, os.WriteFile(filepath.Join(dir, "case"), []byte("run\n"+groupedQuery+"\n----\n"), 0o666))
			}
			return []string{"golden", dir, "--rewrite", "--conf", "spark.sql.shuffle.partitions=1" + n}
		},
	} {
		for _, fault := range []string{fullDisk, suddenDeath} {
			t.Run(name+"/"+fault, func(t *testing.T) {
				dir := t.TempDir()
				succeed(t, command(t, dir, "1")...)
				before, _ := trusted(t, dir)

				cmd := process(t.Context(), fault, t.TempDir(), command(t, dir, "2")...)
				output, err := cmd.CombinedOutput()
				require.Error(t, err)
				after, leftovers := trusted(t, dir)
				assert.Equal(t, before, after)
				if fault == fullDisk {
					assert.Equal(t, exitFailure, cmd.ProcessState.ExitCode())
					assert.Contains(t, string(output), syscall.EFBIG.Error())
					assert.Empty(t, leftovers)
				} else {
					assert.Equal(t, syscall.SIGXFSZ, cmd.ProcessState.Sys().(syscall.WaitStatus).Signal(), string(output))
					assert.NotEmpty(t, leftovers, "it died before it began to write")
				}

				succeed(t, command(t, dir, "2")...)
				after, _ = trusted(t, dir)
				assert.NotEqual(t, before, after)
			})
		}
	}
}

const spillingQuery = "select max(n) from (select count(*) n from range(1000000000000000) group by id * 3)"

func TestAFullDiskFailsAQueryThatSpills(t *testing.T) {
	output, err := process(t.Context(), fullDisk, t.TempDir(), "sql", "--memory-limit=4MB", "-e", spillingQuery).CombinedOutput()
	require.Error(t, err)
	assert.Regexp(t, `\[SPILL_FAILED\] (HashAggregate|Exchange) could not spill`, string(output))
}

func TestASignalLeavesNoTemporaryFile(t *testing.T) {
	for signal, code := range map[os.Signal]int{os.Interrupt: exitFailure, os.Kill: -1} {
		temp := t.TempDir()
		cmd := process(t.Context(), noFault, temp, "sql", "--memory-limit=4MB", "--threads=1", "-e", spillingQuery)
		require.NoError(t, cmd.Start())
		require.Eventually(t, func() bool { return holdsFileIn(cmd.Process.Pid, temp) }, time.Minute, time.Millisecond)
		require.NoError(t, cmd.Process.Signal(signal))
		require.Error(t, cmd.Wait())
		assert.Equal(t, code, cmd.ProcessState.ExitCode())
		left, err := os.ReadDir(temp)
		require.NoError(t, err)
		assert.Empty(t, left)
	}
}

// holdsFileIn reports whether a process has spilled to a file in dir.
func holdsFileIn(pid int, dir string) bool {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	return slices.ContainsFunc(links, func(link string) bool {
		target, _ := os.Readlink(link)
		info, err := os.Stat(link)
		return filepath.Dir(target) == dir && err == nil && info.Size() > 0
	})
}
