package querygen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/conf"
)

// tablesOf returns the tables that any of the queries names.
func (c Case) tablesOf(queries ...Query) []Table {
	return slices.DeleteFunc(slices.Clone(c.Tables), func(table Table) bool {
		return !slices.ContainsFunc(queries, func(q Query) bool { return strings.Contains(q.SQL, " "+table.Name) })
	})
}

// Golden writes a golden file that runs a query under each configuration, headed by a comment.
// Its outputs are empty, for aqebench golden --rewrite to fill in.
func (c Case) Golden(comment string, q Query, configs ...Config) string {
	var file strings.Builder
	for line := range strings.Lines(comment) {
		fmt.Fprintln(&file, strings.TrimSpace("# "+line))
	}
	directive := func(head, input string) {
		fmt.Fprintf(&file, "\n%s\n%s----\n", head, strings.TrimLeft(input+"\n", "\n"))
	}
	for _, table := range c.tablesOf(q) {
		head := "table name=" + table.Name
		if table.Storage == Folders {
			head += " partition-by=" + FolderColumn
		} else if table.Storage != View {
			head += " parquet"
		}
		directive(head, table.SQL)
		if table.Storage == Cached {
			directive("exec", "CACHE LAZY TABLE "+table.Name)
		}
	}
	for _, config := range configs {
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(config.Settings)) {
			lines = append(lines, key+"="+config.Settings[key])
		}
		run := "run rows"
		if config.Resources != ample {
			lines = append(lines, fmt.Sprintf("%s=%d", conf.BatchRows.Key, config.BatchRows))
			run = fmt.Sprintf("# With --threads %d --memory-limit %d\n%s", config.Threads, config.MemoryLimit, run)
		}
		if config.StageOrder != 0 {
			run += " stage-order=all"
		}
		directive("reset", "")
		directive("set", strings.Join(lines, "\n"))
		directive(run, q.SQL)
	}
	return file.String() + "\n"
}
