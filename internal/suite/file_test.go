package suite

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/bench"
	"github.com/aqebench/aqebench/internal/replace"
)

func write(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		require.NoError(t, replace.File(filepath.Join(dir, name), []byte(content)))
	}
	return dir
}

func TestRead(t *testing.T) {
	dir := write(t, map[string]string{"q/a.sql": "SELECT 1", "q/b.sql": "\uFEFFSELECT\r\n2", "users.csv": "id", "shop.yaml": "\uFEFF" + `
data: uncommitted
tables: {users: users.csv, far: "s3a://bucket/far"}
settings: {k: 1, j: true}
aqe: on
queries:
  - file: q/*.sql
  - {name: c, sql: SELECT 3, settings: {k: 64MB}}
`})
	suite, err := Read(filepath.Join(dir, "shop.yaml"), "root")
	require.NoError(t, err)
	setup := func(k string) backend.Setup {
		return backend.Setup{
			Settings: map[string]string{"k": k, "j": "true"}, Dirs: []string{filepath.Join("root", "uncommitted")},
			Tables: []backend.Table{{Name: "far", Path: "s3a://bucket/far"}, {Name: "users", Path: filepath.Join(dir, "users.csv")}},
		}
	}
	assert.Equal(t, bench.Suite{Name: "shop", Variants: []bench.Variant{bench.AQE(true)}, Cases: []bench.Case{
		{Name: "a", SQL: "SELECT 1", Setup: setup("1")}, {Name: "b", SQL: "SELECT\n2", Setup: setup("1")}, {Name: "c", SQL: "SELECT 3", Setup: setup("64MB")},
	}}, suite)
}

func TestReadNamesTheCause(t *testing.T) {
	for content, cause := range map[string]string{
		"\n":                          "no queries",
		"SELECT 1":                    "a suite file is YAML",
		"name: a\nquerys: []":         "line 2: field querys",
		"name: a\n---\nname: b":       "one YAML document",
		"aqe: maybe":                  "on, off or",
		"queries: [{file: none.sql}]": "query 1: no file matches none.sql",
		"queries: [{sql: SELECT 1}]":  "needs a name",
		"queries: [{name: a, sql: x}, {name: a, sql: y}]": "query 2: there is already a query named a",
	} {
		path := filepath.Join(write(t, map[string]string{"s.yaml": content}), "s.yaml")
		_, err := Read(path, "")
		assert.ErrorContains(t, err, path)
		assert.ErrorContains(t, err, cause)
	}
}
