package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestMain lets the gate, and the tests of faults, start this binary as the command.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		main()
	}
	os.Exit(m.Run())
}

const (
	shopSuite = `
data: data
aqe: on
settings:
  spark.sql.autoBroadcastJoinThreshold: -1
  spark.sql.adaptive.advisoryPartitionSizeInBytes: 16KB
  spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 32KB
queries:
  - file: "*.sql"
`
	splitJoin = "SELECT count(*), sum(length(s.payload)) FROM sales s LEFT JOIN range(1000) i ON s.key = i.id"
	// The same rows, from a join that cannot split the sales.
	unsplitJoin = "SELECT count(*), sum(length(s.payload)) FROM sales s FULL JOIN range(1000) i ON s.key = i.id WHERE s.id IS NOT NULL OR i.id < 0"
)

// enterShop makes a user's project of SQL, a suite file and data, and moves into it.
func enterShop(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "gen", "skew", "--rows=20000", "--keys=1000", "--hot-share=0.8", "--width=16", "--files=4", "--out=data/sales")
	for name, content := range map[string]string{"shop.yaml": shopSuite, "revenue.sql": splitJoin, ".gitignore": "data\n"} {
		require.NoError(t, os.WriteFile(name, []byte(content), 0o666))
	}
}

func git(t *testing.T, line string) {
	t.Helper()
	out, err := exec.Command("git", strings.Fields("-c user.name=test -c user.email=test@example.com "+line)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func TestARecordWithoutARuleFailsTheExactGate(t *testing.T) {
	enterShop(t)
	record := func(out string, flags ...string) {
		succeed(t, append([]string{"record", "--suite=shop.yaml", "--runs=1", "--out", out}, flags...)...)
	}
	record("base")
	record("elsewhere", "--threads=7")
	assert.Contains(t, succeed(t, "compare", "base", "elsewhere"), "counts and sizes are the same")
	for rule, key := range map[string]string{"OptimizeSkewedJoin": "skewJoin", "CoalesceShufflePartitions": "coalescePartitions"} {
		record("lost", "--conf=spark.sql.adaptive."+key+".enabled=false")
		code, stdout, _ := aqebench(t.Context(), "compare", "base", "lost", "--format=markdown")
		assert.Equal(t, exitFailure, code)
		assert.Contains(t, stdout, "| revenue/aqe=on | stage 0, stage 1 | "+rule+" | no longer fires")
	}
}

func TestTheWorkflowInARepositoryOfSQL(t *testing.T) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	enterShop(t)
	for _, line := range []string{
		"init -q -b main", "init -q --bare .git/remote", "remote add origin .git/remote", "add -A", "commit -q -m first", "push -q origin main",
	} {
		git(t, line)
	}
	page := filepath.Join(t.TempDir(), "report.html")
	succeed(t, "ci", "record", "--suite=shop.yaml", "--runs=1", "--report", page)
	assert.FileExists(t, page)
	store := t.TempDir()
	succeed(t, "ci", "pull", "--store", store)
	succeed(t, "report", store, "--out", page)

	require.NoError(t, os.WriteFile("revenue.sql", []byte(unsplitJoin), 0o666))
	git(t, "commit -q -a -m second")
	code, stdout, stderr := aqebench(t.Context(), "ci", "compare", "--base=main", "--suite=shop.yaml", "--exact")
	assert.Equal(t, exitFailure, code, stderr)
	assert.Contains(t, stdout, "OptimizeSkewedJoin | no longer fires")
	assert.NotContains(t, stdout, "different answer")

	succeed(t, "compare", "results/baseline", "--suite=shop.yaml", "--accept")
	git(t, "add -A")
	git(t, "commit -q -m accepted")
	assert.Contains(t, succeed(t, "ci", "compare", "--base=main", "--suite=shop.yaml", "--exact"), "Accepted by the new baseline")
}
