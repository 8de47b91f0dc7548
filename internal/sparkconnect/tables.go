package sparkconnect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	sparksql "github.com/apache/spark-connect-go/spark/sql"
	"github.com/apache/spark-connect-go/spark/sql/functions"

	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/engine/types"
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
			name := source.TableName(entry)
			err := s.createView(ctx, name, location(strings.TrimRight(string(place), "/")+"/"+entry), formats[entry])
			// As on the local engine, a table that cannot be read spoils only its own queries.
			if refusal, refused := errors.AsType[*types.Error](s.channel.explain(ctx, err)); refused {
				s.unreadable[name] = refusal
			} else if err != nil {
				return err
			}
		}
		return nil
	})
}

// whyMissing replaces Spark's word that a table does not exist, if the table is one that it could not read.
func (s *session) whyMissing(err error) error {
	if failure, ok := errors.AsType[*types.Error](err); ok && failure.Condition == "TABLE_OR_VIEW_NOT_FOUND" {
		for name, refusal := range s.unreadable {
			if strings.Contains(strings.ToLower(failure.Message), "`"+name+"`") {
				return fmt.Errorf("table %s: %w", name, refusal)
			}
		}
	}
	return err
}

// createView sends the path and the name as fields of a request, so that neither is ever part of SQL.
func (s *session) createView(ctx context.Context, name string, place location, format string) error {
	frame, err := s.spark.Read().Format(format).Load(place.pattern())
	if format == "csv" {
		frame, err = s.loadCSV(ctx, place)
	}
	if err != nil {
		return err
	}
	return frame.CreateOrReplaceTempView(ctx, backend.QuoteName(name))
}

// loadCSV reads a file as the local engine would, with the separator that its first line has most of.
func (s *session) loadCSV(ctx context.Context, place location) (sparksql.DataFrame, error) {
	lines, err := s.spark.Read().Format("text").Load(place.pattern())
	if err != nil {
		return nil, err
	}
	first, err := firstColumn(ctx, lines.Limit(ctx, 1))
	if err != nil {
		return nil, err
	}
	header := quoted.ReplaceAllString(strings.Join(first, ""), "")
	separator := slices.MaxFunc([]string{",", ";", "\t", "|"}, func(a, b string) int { return strings.Count(header, a) - strings.Count(header, b) })
	hasHeader := !strings.Contains(strings.ToLower(path.Base(string(place)))+".", ".tbl.")
	return s.spark.Read().Format("csv").Option("sep", separator).Option("header", strconv.FormatBool(hasHeader)).
		Option("inferSchema", "true").Option("escape", `"`).Load(place.pattern())
}

var quoted = regexp.MustCompile(`"[^"]*"`)

// firstColumn returns a frame's first column, which has no NULL.
func firstColumn(ctx context.Context, frame sparksql.DataFrame) (texts []string, err error) {
	table, err := frame.ToArrow(ctx)
	if err != nil || *table == nil {
		return nil, err
	}
	_, rows, err := readTable(ctx, frame, *table)
	if err != nil {
		return nil, err
	}
	for row := range rows {
		texts = append(texts, *row[0])
	}
	return texts, nil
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
	uris, err := firstColumn(ctx, frame)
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
	for _, uri := range uris {
		if _, relative, ok := strings.Cut(uri, prefix); ok {
			files = append(files, relative)
		}
	}
	return files, nil
}
