package querygen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results"
)

// These turn a query that never ends into a failure that can be shrunk.
const (
	patience  = 2 * time.Minute
	maxStages = 600
)

// stored is a case whose tables have been made.
type stored struct {
	Case
	dir      string
	inMemory map[string]*engine.Result
}

func store(ctx context.Context, c Case, dir string) (stored, error) {
	session, err := engine.Open(engine.Options{Settings: map[string]string{conf.DefaultParallelism.Key: "4"}})
	if err != nil {
		return stored{}, err
	}
	inMemory := map[string]*engine.Result{}
	for _, table := range c.tablesOf(c.Queries...) {
		path := filepath.Join(dir, table.Name)
		switch table.Storage {
		case Arrow:
			inMemory[table.Name], err = session.SQL(ctx, table.SQL)
		case Parquet, Cached:
			_, err = session.SQL(ctx, backend.Overwrite(path, table.SQL))
		case Folders:
			for i := 0; i < table.Folders && err == nil; i++ {
				folder := fmt.Sprintf("%s=%d", FolderColumn, i)
				rows := fmt.Sprintf("SELECT /*+ COALESCE(1) */ * EXCEPT (%s) FROM (%s) WHERE %s", FolderColumn, table.SQL, folder)
				_, err = session.SQL(ctx, backend.Overwrite(filepath.Join(path, folder), rows))
			}
		}
		if err != nil {
			return stored{}, fmt.Errorf("%s: %w", table.SQL, err)
		}
	}
	return stored{c, dir, inMemory}, session.Close()
}

// setup returns the statements that define the tables which the queries name.
func (s stored) setup(queries ...Query) (statements []string) {
	for _, table := range s.tablesOf(queries...) {
		view := "CREATE OR REPLACE TEMP VIEW " + table.Name
		switch table.Storage {
		case View:
			statements = append(statements, view+" AS "+table.SQL)
		case Parquet, Folders, Cached:
			statements = append(statements, view+" USING parquet OPTIONS (path "+backend.QuoteString(filepath.Join(s.dir, table.Name))+")")
		}
		if table.Storage == Cached {
			statements = append(statements, "CACHE LAZY TABLE "+table.Name)
		}
	}
	return statements
}

// open returns a session with the tables that a query names.
func (s stored) open(ctx context.Context, q Query, c Config) (*engine.Session, error) {
	settings := backend.Merge(c.Settings, map[string]string{conf.BatchRows.Key: strconv.Itoa(c.BatchRows)})
	session, err := engine.Open(engine.Options{Settings: settings, Threads: c.Threads, MemoryLimit: c.MemoryLimit})
	for _, table := range s.tablesOf(q) {
		if rows := s.inMemory[table.Name]; rows != nil && err == nil {
			err = session.RegisterRecords(table.Name, rows.Schema(), rows.Batches())
		}
	}
	for _, statement := range s.setup(q) {
		if err == nil {
			_, err = session.SQL(ctx, statement)
		}
	}
	return session, err
}

type outcome struct {
	// rows has a line of types and then one for each row, sorted unless the query orders them.
	rows   []string
	record results.Query
}

// run runs a query in a new session, and checks the reads of each stage as it starts.
func (s stored) run(ctx context.Context, q Query, c Config) (outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	session, err := s.open(ctx, q, c)
	if err != nil {
		return outcome{}, err
	}
	var fault error
	stages := 0
	err = session.RegisterRule(aqe.CustomRule{Name: "CheckReads", Phase: aqe.NewStage, Apply: func(root *plan.Node, _ *conf.Settings) (*plan.Node, string) {
		if stages++; stages > maxStages {
			fault = errors.New("it never stops making stages")
		}
		if fault = cmp.Or(fault, checkReads(root)); fault != nil {
			cancel()
		}
		return root, ""
	}})
	if err != nil {
		return outcome{}, err
	}
	result, err := session.SQL(ctx, q.SQL, engine.WithPlanStyle(plan.StableStyle), func(o *aqe.Options) { o.Order = c.Order() })
	if err := errors.Join(cmp.Or(fault, err), session.Close()); err != nil {
		return outcome{}, err
	}
	var columnTypes []string
	for _, column := range result.Columns {
		columnTypes = append(columnTypes, column.Type)
	}
	return outcome{lines(columnTypes, result.Rows(), q.Ordered), result.Query}, nil
}

func lines(columnTypes []string, rows func(func([]*string) bool), ordered bool) []string {
	all := []string{strings.Join(columnTypes, " | ")}
	for row := range rows {
		texts := make([]string, len(row))
		for i, value := range row {
			switch {
			case value == nil:
				texts[i] = "NULL"
			case *value == "-0.0": // it equals 0.0, so either may stand for a group or win a tie
				texts[i] = "0.0"
			default:
				texts[i] = *value
			}
		}
		all = append(all, strings.Join(texts, " | "))
	}
	if !ordered {
		slices.Sort(all[1:])
	}
	return all
}

// same returns an error with the start of the difference between two lists of lines, if there is one.
func same(what string, want, got []string) error {
	if slices.Equal(want, got) {
		return nil
	}
	const shownLines = 40
	diff := strings.Split(udiff.Unified("first", "second", strings.Join(want, "\n")+"\n", strings.Join(got, "\n")+"\n"), "\n")
	return fmt.Errorf("different %s:\n%s", what, strings.Join(diff[:min(len(diff), shownLines)], "\n"))
}

// save writes a golden file among the failures, and returns its path.
func save(name, golden string) (string, error) {
	path, err := filepath.Abs(filepath.Join(*failures, name))
	if err != nil {
		return "", err
	}
	return path, cmp.Or(os.MkdirAll(*failures, 0o777), os.WriteFile(path, []byte(golden), 0o666))
}
