package bench

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/internal/tablefile"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results"
	"github.com/aqebench/aqebench/skewgen"
	"github.com/aqebench/aqebench/tpch"
)

// TPCHCases returns the queries as cases on the tables in dir. If that is our own scale 1 data, they have their answers.
func TPCHCases(dir string, queries []tpch.Query) []Case {
	known, views := tpch.HasAnswers.IsIn(dir), dbgenViews(dir)
	cases := make([]Case, len(queries))
	for i, q := range queries {
		cases[i] = Case{Name: q.Name, SQL: views + q.SQL, Setup: backend.Setup{Dirs: []string{dir}}}
		if known && q.Answer.Digest != "" {
			cases[i].Want = &results.Answer{Rows: q.Answer.Count, Digest: q.Answer.Digest}
		} else if known {
			cases[i].WantRows = q.Answer.Rows
		}
	}
	return cases
}

// dbgenViews returns statements that name the columns of dbgen's own files in dir, which have no header.
func dbgenViews(dir string) (script string) {
	for _, table := range tpch.Tables() {
		path := filepath.Join(dir, table+".tbl")
		if _, err := os.Stat(path); err == nil {
			script += fmt.Sprintf("CREATE OR REPLACE TEMP VIEW %s (%s) USING csv OPTIONS (path %s, sep '|', header 'false');\n",
				table, tpch.Schema(table), backend.QuoteString(path))
		}
	}
	return script
}

// SkewCases returns workloads of a size as cases. It generates the tables that are missing from dir,
// or from the user's cache if dir is empty. Progress counts the rows of all the tables.
func SkewCases(ctx context.Context, dir string, rows int64, workloads []skewgen.Workload, opts skewgen.Options) (cases []Case, err error) {
	if dir == "" {
		dir, err = tablefile.CacheDir("skew")
	} else {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, err
	}
	tables := map[string]skewgen.Table{}
	for _, w := range workloads {
		c := Case{Name: w.Name, SQL: w.SQL, Check: w.Check}
		c.Setup.Settings = backend.Merge(skewgen.ScaledSettings(rows), w.Settings)
		for _, name := range slices.Sorted(maps.Keys(w.Tables)) {
			path := filepath.Join(dir, w.Tables[name].Name())
			tables[path] = w.Tables[name]
			c.Setup.Tables = append(c.Setup.Tables, backend.Table{Name: name, Path: path})
		}
		cases = append(cases, c)
	}
	return cases, writeTables(ctx, tables, opts)
}

func writeTables(ctx context.Context, byPath map[string]skewgen.Table, opts skewgen.Options) error {
	var before, total int64
	for path, table := range byPath {
		if table.IsIn(path) {
			delete(byPath, path)
		} else {
			total += table.Rows
		}
	}
	if progress := opts.Progress; progress != nil {
		opts.Progress = func(done, _ int64) { progress(before+done, total) }
	}
	for path, table := range byPath {
		if err := table.Write(ctx, path, opts); err != nil {
			return err
		}
		before += table.Rows
	}
	return nil
}

// WorkloadsTable describes workloads.
func WorkloadsTable(workloads []skewgen.Workload) string {
	rows := make([][]string, len(workloads))
	for i, w := range workloads {
		rows[i] = []string{w.Name, w.Description}
	}
	return terminal.Table([]string{"Workload", "What it shows"}, rows, func(int) bool { return false })
}

// Thresholds lists the settings under which workloads of a size run, given the user's own.
func Thresholds(rows int64, workloads []skewgen.Workload, user map[string]string) string {
	list := func(title string, settings map[string]string) string {
		settings = maps.Clone(settings)
		for key := range settings {
			settings[key] = cmp.Or(user[key], settings[key])
		}
		return title + ":\n  " + strings.Join(terminal.Settings(settings), "\n  ") + "\n"
	}
	text := list(fmt.Sprintf("Settings, scaled to %d rows", rows), skewgen.ScaledSettings(rows))
	for _, w := range workloads {
		if len(w.Settings) > 0 {
			text += list("For "+w.Name, w.Settings)
		}
	}
	return text
}
