package golden

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/skewgen"
)

// maxFolders limits a partitioned table, each of whose folders costs a run of its query.
const maxFolders = 1000

func isNameRune(r rune) bool {
	return r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

// name returns an argument that names a table. Such a name is also safe as a folder's.
func (a *arguments) name(key string, required bool) string {
	name := a.text(key)
	if required && name == "" || strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) }) {
		a.failf("%s=NAME must be given, in letters, digits and underscores", key)
	}
	return name
}

func (a *arguments) declaredSize() int64 {
	text := a.text("size")
	if text == "" {
		return 0
	}
	size, err := conf.ParseSize(text)
	if err != nil || size <= 0 {
		a.failf("size=%s: give a size above 0, as in 64MB", text)
	}
	return size
}

func compileExec(args *arguments, input string) step {
	args.needInput(input, "the statements")
	return func(ctx context.Context, in *Interpreter) (string, error) {
		_, err := in.local(ctx, input)
		in.definitions = append(in.definitions, definition{sql: input})
		return "", err
	}
}

func compileGenerate(args *arguments, input string) step {
	args.needNoInput(input)
	name, size := args.name("name", true), args.declaredSize()
	var table skewgen.Table
	flags := table.Flags()
	table.Rows = 1000
	flags.VisitAll(func(flag *pflag.Flag) {
		values, given := args.take(flag.Name)
		if !given {
			return
		}
		value := strings.Join(values, ",")
		if len(values) == 0 {
			value = flag.NoOptDefVal
		}
		if err := flag.Value.Set(value); err != nil {
			args.failf("%s=%s: the value must be of type %s", flag.Name, value, flag.Value.Type())
		}
	})
	args.fail(table.Validate())
	return func(ctx context.Context, in *Interpreter) (string, error) {
		if err := in.checkNew(name); err != nil {
			return "", err
		}
		in.definitions = append(in.definitions, definition{name: name, path: in.pathOf(name), declaredSize: size})
		return "", table.Write(ctx, in.pathOf(name), skewgen.Options{})
	}
}

func compileTable(args *arguments, input string) step {
	name, size := args.name("name", true), args.declaredSize()
	columns, partitionBy := args.list("columns"), args.list("partition-by")
	inFiles := args.flag("parquet") || size > 0 || len(partitionBy) > 0
	query := strings.TrimRight(input, "; \n")
	if len(columns) > 0 {
		var err error
		query, err = inlineQuery(columns, input)
		args.fail(err)
	} else {
		args.needInput(input, "a query, or columns=(...) and rows,")
	}
	return func(ctx context.Context, in *Interpreter) (string, error) {
		if err := in.checkNew(name); err != nil {
			return "", err
		}
		d := definition{name: name, sql: "CREATE TEMP VIEW " + backend.QuoteName(name) + " AS " + query}
		var err error
		switch {
		case inFiles:
			d = definition{name: name, path: in.pathOf(name), declaredSize: size}
			err = in.writeTable(ctx, d.path, query, partitionBy)
		case len(columns) > 0:
			// A bad value is reported here, and not at the first case that reads it. Its place in our query would mislead.
			_, err = in.local(ctx, query)
			err = withoutPlace(err)
		default:
			_, err = in.local(ctx, d.sql)
		}
		in.definitions = append(in.definitions, d)
		return "", err
	}
}

// inlineQuery returns a query for rows in CSV. An empty value and the word NULL are NULL.
func inlineQuery(columns []string, input string) (string, error) {
	reader := csv.NewReader(strings.NewReader(tidy(input)))
	reader.FieldsPerRecord, reader.TrimLeadingSpace = len(columns), true
	rows, err := reader.ReadAll()
	if err != nil {
		return "", fmt.Errorf("the rows must be CSV with %d values each: %w", len(columns), err)
	}
	limit := ""
	if len(rows) == 0 {
		rows, limit = [][]string{make([]string, len(columns))}, " LIMIT 0"
	}
	casts, tuples := make([]string, len(columns)), make([]string, len(rows))
	for i, column := range columns {
		name, sqlType, ok := strings.Cut(column, " ")
		if !ok {
			return "", fmt.Errorf("the column %s needs a type, as in columns=(id bigint, name string)", name)
		}
		casts[i] = fmt.Sprintf("CAST(col%d AS %s) AS %s", i+1, sqlType, backend.QuoteName(name))
	}
	for i, row := range rows {
		for j, value := range row {
			if row[j] = "NULL"; value != "" && value != "NULL" {
				row[j] = backend.QuoteString(value)
			}
		}
		tuples[i] = "(" + strings.Join(row, ", ") + ")"
	}
	return "SELECT " + strings.Join(casts, ", ") + " FROM VALUES " + strings.Join(tuples, ", ") + limit, nil
}

// writeTable writes a query's rows into dir, or into a key=value folder of it for each value of the partition columns.
func (in *Interpreter) writeTable(ctx context.Context, dir, query string, partitionBy []string) error {
	if len(partitionBy) == 0 {
		_, err := in.local(ctx, backend.Overwrite(dir, query))
		return err
	}
	from := " FROM (" + query + "\n)"
	empty, err := in.local(ctx, "SELECT *"+from+" LIMIT 0")
	if err != nil {
		return err
	}
	var stored, keys []string
	for _, column := range empty.Columns {
		if !slices.ContainsFunc(partitionBy, func(key string) bool { return strings.EqualFold(key, column.Name) }) {
			stored = append(stored, backend.QuoteName(column.Name))
		}
	}
	for _, key := range partitionBy {
		keys = append(keys, "CAST("+backend.QuoteName(key)+" AS string)")
	}
	if len(stored) == 0 {
		return errors.New("partition-by must leave a column for the files to hold")
	}
	folders, err := in.local(ctx, "SELECT DISTINCT "+strings.Join(keys, ", ")+from)
	if err != nil {
		return err
	}
	if count := folders.Answer().Rows; count == 0 || count > maxFolders {
		return fmt.Errorf("partition-by gives %d folders; it must give from 1 to %d", count, maxFolders)
	}
	for values := range folders.Rows {
		folder, condition := partitionOf(partitionBy, keys, values)
		rows := "SELECT /*+ COALESCE(1) */ " + strings.Join(stored, ", ") + from + " WHERE " + condition
		if _, err := in.local(ctx, backend.Overwrite(filepath.Join(dir, folder), rows)); err != nil {
			return err
		}
	}
	return nil
}

// partitionOf returns the folder, named as Hive does, and the condition for the rows whose keys have these values.
func partitionOf(names, keys []string, values []*string) (folder, condition string) {
	escape := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
	tests := make([]string, len(keys))
	for i, value := range values {
		text, literal := "__HIVE_DEFAULT_PARTITION__", "NULL"
		if value != nil {
			text, literal = escape(*value), backend.QuoteString(*value)
		}
		folder, tests[i] = filepath.Join(folder, escape(names[i])+"="+text), keys[i]+" <=> "+literal
	}
	return folder, strings.Join(tests, " AND ")
}

func withoutPlace(err error) error {
	if placed, ok := errors.AsType[*types.Error](err); ok {
		return &types.Error{Condition: placed.Condition, Message: placed.Message}
	}
	return err
}
