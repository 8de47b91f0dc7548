package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2"
)

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// tableFiles returns the Parquet and CSV files of a folder, by the name of their table.
func tableFiles(dir string) (map[string]string, error) {
	entries, err := os.ReadDir(dir)
	files := map[string]string{}
	for _, entry := range entries {
		if ending := filepath.Ext(entry.Name()); ending == ".parquet" || ending == ".csv" {
			files[strings.TrimSuffix(entry.Name(), ending)] = filepath.Join(dir, entry.Name())
		}
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no .parquet or .csv file", dir)
	}
	return files, err
}

// connectDuckDB makes a view of each table. DuckDB keeps its defaults, except that its cache of file contents is off,
// so that it too reads the files for every query.
func connectDuckDB(ctx context.Context, o options) (*sql.DB, error) {
	files, err := tableFiles(o.data)
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("duckdb", fmt.Sprintf("?threads=%d&enable_external_file_cache=false", o.threads))
	if err != nil {
		return nil, err
	}
	for table, file := range files {
		if o.once != "" && !strings.Contains(o.once, table) {
			continue
		}
		from := "FROM " + literal(file)
		// aqebench learns a CSV table's columns once in a session, so DuckDB's view gets the result of its one look as well.
		if filepath.Ext(file) == ".csv" {
			if err := db.QueryRowContext(ctx, "SELECT Prompt FROM sniff_csv(?)", file).Scan(&from); err != nil {
				return nil, err
			}
		}
		if _, err := db.ExecContext(ctx, fmt.Sprintf("CREATE VIEW %q AS %s", table, from)); err != nil {
			return nil, err
		}
	}
	return db, nil
}

func openDuckDB(ctx context.Context, o options) (peer, error) {
	db, err := connectDuckDB(ctx, o)
	return peer{
		answer: func(ctx context.Context, query string) (summary, error) { return duckDBAnswer(ctx, db, query) },
		// Exec leaves the result in DuckDB's own memory, so the time has none of database/sql's cost for each row.
		time: o.timed(func(ctx context.Context, query string) error {
			_, err := db.ExecContext(ctx, query)
			return err
		}),
	}, err
}

func duckDBAnswer(ctx context.Context, db *sql.DB, query string) (summary, error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return summary{}, err
	}
	columns, err := rows.Columns()
	values, targets, texts := make([]any, len(columns)), make([]any, len(columns)), make([]*string, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	s := summarize(func(yield func([]*string) bool) {
		for err == nil && rows.Next() {
			err = rows.Scan(targets...)
			for i, value := range values {
				texts[i] = cellText(value)
			}
			if !yield(texts) {
				return
			}
		}
	})
	return s, errors.Join(err, rows.Err(), rows.Close())
}

func printFromDuckDB(ctx context.Context, o options) error {
	db, err := connectDuckDB(ctx, o)
	if err == nil {
		_, err = db.ExecContext(ctx, "COPY ("+o.once+") TO '/dev/stdout' (FORMAT csv)")
	}
	return err
}

func copyTables(ctx context.Context, o options, dir string) error {
	if o.copyAs != "parquet" && o.copyAs != "csv" {
		return fmt.Errorf("-copy-as takes parquet or csv, not %q", o.copyAs)
	}
	files, err := tableFiles(o.data)
	if err != nil {
		return err
	}
	db, err := connectDuckDB(ctx, o)
	for table := range files {
		if err == nil {
			_, err = db.ExecContext(ctx, fmt.Sprintf("COPY %q TO %s", table, literal(filepath.Join(dir, table+"."+o.copyAs))))
		}
	}
	return err
}
