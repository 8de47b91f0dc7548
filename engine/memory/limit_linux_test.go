package memory_test

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/memory"
)

func TestTheDefaultLimitIsAtMostHalfOfTheMachineAndOfItsContainer(t *testing.T) {
	var machine syscall.Sysinfo_t
	require.NoError(t, syscall.Sysinfo(&machine))
	limit := memory.NewBudget(0, 1).Limit()
	assert.Positive(t, limit)
	assert.LessOrEqual(t, limit, int64(machine.Totalram)*int64(machine.Unit)/2)
	if text, err := os.ReadFile("/sys/fs/cgroup/memory.max"); err == nil {
		if container, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			assert.LessOrEqual(t, limit, container/2)
		}
	}
}
