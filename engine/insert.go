package engine

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/internal/replace"
)

// insert runs INSERT OVERWRITE DIRECTORY. The old files stay whole until every new one is written.
func (r *request) insert(ctx context.Context, statement *sql.InsertDirectory) (result *Result, err error) {
	if statement.Format != "parquet" {
		return nil, statement.Unsupported("Writing any format but Parquet")
	}
	for key, value := range statement.Options {
		if key != "compression" || !strings.EqualFold(value, "snappy") {
			return nil, statement.Unsupported("The option " + key + "=" + value)
		}
	}
	analyzed, optimized, err := r.logicalPlans(statement.Query)
	if err != nil {
		return nil, err
	}
	if err := checkTarget(statement, analyzed); err != nil {
		return nil, err
	}
	err = replace.Dir(statement.Path, func(staging string) error {
		if result, err = r.run(ctx, plan.New(&plan.Write{Dir: staging, Target: statement.Path}, r.namedAs(optimized, analyzed.Output)), nil); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(staging, "_SUCCESS"), nil, 0o666)
	})
	return result, err
}

// namedAs gives a plan's columns the names that the user wrote, if optimization has changed any.
func (r *request) namedAs(root *plan.Node, columns []*expr.Expr) *plan.Node {
	if slices.EqualFunc(root.Output, columns, func(a, b *expr.Expr) bool { return a.Name == b.Name }) {
		return root
	}
	list := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		list[i] = root.Output[i].As(r.options.IDs.Next(), column.Name)
	}
	return plan.New(&plan.Project{List: list}, root)
}

// checkTarget refuses a write that could not be read back, or that would destroy more than an earlier write's files.
func checkTarget(statement *sql.InsertDirectory, query *plan.Node) error {
	seen := map[string]bool{}
	for _, column := range query.Output {
		if seen[strings.ToLower(column.Name)] {
			return statement.Errorf("COLUMN_ALREADY_EXISTS", "The column `%s` stands twice; give one another name.", column.Name)
		}
		seen[strings.ToLower(column.Name)] = true
	}
	target, err := replace.Resolve(statement.Path)
	if err != nil {
		return err
	}
	if file := fileReadUnder(target, query); file != "" {
		return statement.Errorf("UNSUPPORTED_OVERWRITE.PATH", "The query reads %s, so it cannot overwrite %s; write to another folder.", file, statement.Path)
	}
	err = filepath.WalkDir(target, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if path == target || source.FormatOf(path) != "parquet" && entry.Name() != "_SUCCESS" && filepath.Ext(path) != ".crc" {
			return statement.Errorf("UNSUPPORTED_OVERWRITE.PATH", "Overwriting %s would delete %s, which is not part of a Parquet table; name a new or empty folder.", statement.Path, path)
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// fileReadUnder returns a file in dir that the query reads, or "".
func fileReadUnder(dir string, query *plan.Node) (found string) {
	eachLeaf(query, func(leaf *plan.Node) {
		scan, ok := plan.As[*plan.Scan](leaf)
		if !ok {
			return
		}
		for _, file := range source.Files(scan.Table) {
			if path, err := replace.Resolve(file); err == nil && strings.HasPrefix(path, dir+string(filepath.Separator)) {
				found = file
			}
		}
	})
	return found
}
