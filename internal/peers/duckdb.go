package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2"

	"github.com/aqebench/aqebench/tpch"
)

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// connectDuckDB makes a view of each table that wanted mentions, or of all. DuckDB's cache of file contents is off,
// so that it too reads the files for every query.
func connectDuckDB(ctx context.Context, o options, wanted string) (*sql.DB, error) {
	db, err := sql.Open("duckdb", fmt.Sprintf("?threads=%d", o.threads))
	if err != nil {
		return nil, err
	}
	statements := []string{"SET GLOBAL enable_external_file_cache = false"}
	for _, table := range tpch.Tables() {
		files, err := filepath.Glob(filepath.Join(o.data, table+".*"))
		if err != nil || len(files) != 1 {
			return nil, fmt.Errorf("%s must hold one file for table %s", o.data, table)
		}
		if wanted == "" || strings.Contains(wanted, table) {
			statements = append(statements, fmt.Sprintf("CREATE VIEW %s AS FROM %s", table, literal(files[0])))
		}
	}
	for _, statement := range statements {
		if _, err := db.ExecContext(ctx, statement); err != nil {
			return nil, err
		}
	}
	return db, nil
}

func openDuckDB(ctx context.Context, o options) (peer, error) {
	db, err := connectDuckDB(ctx, o, "")
	return peer{
		answer: func(ctx context.Context, query string) (summary, error) { return duckDBAnswer(ctx, db, query) },
		// Exec leaves the result in DuckDB's own memory, so the time has none of database/sql's cost for each row.
		time: timed(func(ctx context.Context, query string) error {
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
	db, err := connectDuckDB(ctx, o, o.once)
	if err == nil {
		_, err = db.ExecContext(ctx, "COPY ("+o.once+") TO '/dev/stdout' (FORMAT csv)")
	}
	return err
}

func copyTables(ctx context.Context, o options, dir string) error {
	if o.copyAs != "parquet" && o.copyAs != "csv" {
		return fmt.Errorf("-copy-as takes parquet or csv, not %q", o.copyAs)
	}
	db, err := connectDuckDB(ctx, o, "")
	for _, table := range tpch.Tables() {
		if err == nil {
			_, err = db.ExecContext(ctx, fmt.Sprintf("COPY %s TO %s", table, literal(filepath.Join(dir, table+"."+o.copyAs))))
		}
	}
	return err
}
