package main

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/tpch"
)

// pages returns the text of the manual's pages, by their paths.
func pages(t *testing.T) map[string]string {
	texts := map[string]string{}
	for _, pattern := range []string{"../../*.md", "../../docs/*.md"} {
		paths, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			require.NoError(t, err)
			texts[path] = strings.ReplaceAll(string(content), "\r\n", "\n")
		}
	}
	return texts
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	for path, text := range pages(t) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)[#)]`).FindAllStringSubmatch(text, -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(path), link[1]))
			assert.NoError(t, err, path)
		}
	}
}

// TestTheCommandsShownRun runs each page's commands and each --help's examples, in a folder that has the files they name.
func TestTheCommandsShownRun(t *testing.T) {
	scripts := map[string]string{}
	for path, text := range pages(t) {
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(text, -1) {
			scripts[filepath.Base(path)] += block[1]
		}
	}
	var addExamples func(*cobra.Command)
	addExamples = func(cmd *cobra.Command) {
		for _, sub := range cmd.Commands() {
			assert.NotEmpty(t, sub.Example, "%s --help has no example", sub.CommandPath())
			addExamples(sub)
		}
		scripts[cmd.CommandPath()] = cmd.Example
	}
	addExamples(newRootCommand())
	eventLog, err := os.ReadFile("../../internal/inspect/testdata/spark-4.1.2.zstd")
	require.NoError(t, err)
	cache := t.TempDir()
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, cache)
	}
	done := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			commands := commandLines(t, scripts[name])
			for i, args := range commands {
				// A command that is shown twice runs again only if a later one may read what it writes.
				if line := strings.Join(args, " "); !done[line] || slices.Contains(args, "--out") && i < len(commands)-1 {
					done[line] = true
					runShown(t, args, string(eventLog))
				}
			}
		})
	}
}

// commandLines returns the arguments of each aqebench command in a shell script.
func commandLines(t *testing.T, script string) (commands [][]string) {
	pending := ""
	for line := range strings.Lines(strings.NewReplacer("go run ./cmd/aqebench", "aqebench", "\\\n", " ", " && ", "\n").Replace(script)) {
		pending += line
		words, err := shlex.Split(pending)
		if err != nil {
			continue // A quote is still open.
		}
		if pending = ""; len(words) > 1 && words[0] == "aqebench" {
			end := slices.IndexFunc(append(words, "|"), func(word string) bool { return word == "|" || strings.HasPrefix(word, ">") })
			commands = append(commands, words[1:end])
		}
	}
	require.Empty(t, pending)
	return commands
}

// runShown runs a command at the smallest size. One that needs Spark, git, a shell or minutes only has its arguments checked.
func runShown(t *testing.T, args []string, eventLog string) {
	root := newRootCommand()
	root.InitDefaultCompletionCmd()
	cmd, rest, err := root.Find(args)
	require.NoError(t, err, args)
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	require.NoError(t, cmd.ParseFlags(rest), args)
	paths := cmd.Flags().Args()
	require.NoError(t, cmd.ValidateArgs(paths), args)
	require.NoError(t, cmd.ValidateRequiredFlags(), args)
	require.NoError(t, cmd.ValidateFlagGroups(), args)
	flag := func(name string) string {
		if !cmd.Flags().Changed(name) {
			return ""
		}
		return strings.Trim(cmd.Flag(name).Value.String(), "[]")
	}
	inGit := args[0] == "ci" || args[0] == "compare" || args[0] == "record" && (flag("suite") == "" || flag("out") == "") || args[0] == "report" && len(paths) == 0
	if inGit || strings.Contains(flag("engine"), "spark") || flag("poll") != "" {
		return
	}

	table := []string{"gen", "skew", "--rows=100", "--keys=10", "--out"}
	const query = "select key, count(*) from sales group by key"
	for _, pair := range []string{flag("table"), flag("stream")} {
		_, path, _ := strings.Cut(pair, "=")
		makeMissing(t, path, table...)
	}
	if data := flag("data"); isMissing(data) && args[0] == "tpch" {
		cached, err := tpch.Data{Scale: 0.001}.Cached(t.Context(), nil) // generating costs a second at any scale
		require.NoError(t, err)
		require.NoError(t, os.CopyFS(data, os.DirFS(cached)))
	} else if data != "" && args[0] != "tpch" {
		makeMissing(t, filepath.Join(data, "sales"), table...)
	}
	writeMissing(t, flag("file"), query)
	writeMissing(t, flag("properties-file"), "spark.sql.shuffle.partitions 8")
	writeMissing(t, flag("suite"), "queries: [{name: one, sql: select 1}]")
	for _, path := range paths {
		switch args[0] {
		case "golden":
			writeMissing(t, filepath.Join(path, "case"), "run\n"+groupedQuery+"\n----\n")
			succeed(t, "golden", path, "--rewrite")
		case "inspect":
			writeMissing(t, strings.TrimPrefix(path, "/"), eventLog)
			args[slices.Index(args, path)] = strings.TrimPrefix(path, "/")
		case "report":
			makeMissing(t, path, "tpch", "--sf=0.001", "--queries=6", "--runs=1", "--out")
		}
	}
	smallest := map[string]string{"sf": "0.001", "rows": "100000", "runs": "1"}
	if flag("workloads") == "" {
		smallest["workloads"] = "hot-key"
	}
	for name, value := range smallest {
		if cmd.Flags().Lookup(name) != nil && (name != "sf" || flag("data") == "") {
			args = append(args, "--"+name+"="+value)
		}
	}
	code, stdout, stderr := aqebench(t.Context(), args...)
	assert.Zero(t, code, "%q\n%s%s", args, stdout, stderr)
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return path != "" && err != nil
}

// makeMissing runs a command whose last argument is to be path, unless an earlier one has made it.
func makeMissing(t *testing.T, path string, command ...string) {
	if isMissing(path) {
		succeed(t, append(slices.Clone(command), path)...)
	}
}

func writeMissing(t *testing.T, path, content string) {
	if isMissing(path) {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	}
}
