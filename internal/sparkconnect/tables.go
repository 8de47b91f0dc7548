package sparkconnect

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/spark-connect-go/spark/sql/functions"

	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/internal/backend"
)

// location is a path as the cluster is told it.
type location string

// locate takes a URI or an absolute path as it is, and a relative path as one on this machine.
func locate(name string) (location, error) {
	if strings.Contains(name, ":/") || strings.HasPrefix(name, "/") {
		return location(name), nil
	}
	absolute, err := filepath.Abs(name)
	return location(filepath.ToSlash(absolute)), err
}

// pattern escapes what Hadoop would take for a glob. * and ? stay wildcards, as on the local engine, unless a file here has them in its name.
func (l location) pattern() string {
	special := `\[]{}`
	if _, err := os.Stat(string(l)); err == nil {
		special += "*?"
	}
	var escaped strings.Builder
	for _, r := range string(l) {
		if strings.ContainsRune(special, r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

func (s *session) Register(ctx context.Context, table backend.Table) error {
	if table.DeclaredSize != 0 {
		return fmt.Errorf("a declared size for table %s is %w", table.Name, backend.ErrUnsupported)
	}
	place, err := locate(table.Path)
	if err != nil {
		return err
	}
	err = s.do(ctx, func(ctx context.Context) error {
		format := source.FormatOf(table.Path)
		err := s.createView(ctx, table.Name, place, cmp.Or(format, "parquet"))
		if err == nil || format != "" {
			return err
		}
		// A folder's name does not tell its format, and listing it first would cost every Parquet table a job.
		if files, _ := s.list(ctx, place); len(files) > 0 && source.FormatOf(files[0]) == "csv" {
			return s.createView(ctx, table.Name, place, "csv")
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("table %s: %w", table.Name, err)
	}
	return nil
}

// RegisterDir has the cluster list dir, which this machine may not be able to read.
func (s *session) RegisterDir(ctx context.Context, dir string) error {
	place, err := locate(dir)
	if err != nil {
		return err
	}
	return s.do(ctx, func(ctx context.Context) error {
		files, err := s.list(ctx, place)
		if err != nil {
			return err
		}
		formats := map[string]string{} // by file or sub-folder
		for _, file := range files {
			entry, _, inFolder := strings.Cut(file, "/")
			if format := source.FormatOf(file); format != "" {
				formats[entry] = format
			} else if inFolder {
				formats[entry] = cmp.Or(formats[entry], "parquet")
			}
		}
		if len(formats) == 0 {
			return fmt.Errorf("the cluster sees no Parquet or CSV table in %s", place)
		}
		for _, entry := range slices.Sorted(maps.Keys(formats)) {
			name := entry
			if source.FormatOf(entry) != "" {
				name, _, _ = strings.Cut(entry, ".")
			}
			if err := s.createView(ctx, name, location(strings.TrimRight(string(place), "/")+"/"+entry), formats[entry]); err != nil {
				return err
			}
		}
		return nil
	})
}

// createView sends the path and the name as fields of a request, so that neither is ever part of SQL.
func (s *session) createView(ctx context.Context, name string, place location, format string) error {
	reader := s.spark.Read().Format(format)
	if format == "csv" {
		reader = reader.Option("header", "true").Option("inferSchema", "true").Option("escape", `"`)
	}
	frame, err := reader.Load(place.pattern())
	if err != nil {
		return err
	}
	return frame.CreateOrReplaceTempView(ctx, backend.QuoteName(name))
}

// list returns the files at any depth in a folder, relative to it. Their content is not read.
func (s *session) list(ctx context.Context, dir location) ([]string, error) {
	frame, err := s.spark.Read().Format("binaryFile").Option("recursiveFileLookup", "true").Load(dir.pattern())
	if err != nil {
		return nil, err
	}
	if frame, err = frame.Select(ctx, functions.Col("path")); err != nil {
		return nil, err
	}
	table, err := frame.ToArrow(ctx)
	if err != nil || *table == nil {
		return nil, err
	}
	_, rows, err := readTable(ctx, frame, *table)
	if err != nil {
		return nil, err
	}
	// Spark gives whole URIs, with a scheme and host that dir may have left out or spelled otherwise.
	_, withoutScheme, hasScheme := strings.Cut(string(dir), ":/")
	if !hasScheme {
		withoutScheme = string(dir)
	}
	prefix := strings.TrimSuffix(path.Clean("/"+withoutScheme), "/") + "/"
	var files []string
	for row := range rows {
		if _, relative, ok := strings.Cut(*row[0], prefix); ok {
			files = append(files, relative)
		}
	}
	return files, nil
}
