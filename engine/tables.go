package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source"
)

// TableOption changes how a table is read or planned.
type TableOption func(*source.Options)

// DeclaredSize has the planner take the table to be of this many bytes, as stale statistics would.
func DeclaredSize(bytes int64) TableOption {
	return func(o *source.Options) { o.DeclaredSize = bytes }
}

// RegisterPath makes a table of a Parquet or CSV file, or a folder of them. It replaces any table or view of that name.
// Each query reads the files that are there when it starts.
func (s *Session) RegisterPath(name, path string, options ...TableOption) error {
	return s.register(name, options, func(o source.Options) (plan.Table, error) { return source.Open(name, path, o) })
}

// RegisterRecords makes a table of a copy of Arrow batches. It replaces any table or view of that name.
func (s *Session) RegisterRecords(name string, schema *arrow.Schema, batches []arrow.RecordBatch, options ...TableOption) error {
	return s.register(name, options, func(o source.Options) (plan.Table, error) { return source.FromArrow(name, schema, batches, o) })
}

func (s *Session) register(name string, options []TableOption, open func(source.Options) (plan.Table, error)) error {
	st, err := s.snapshot()
	if err != nil {
		return err
	}
	table, err := open(sourceOptions(st.settings, options))
	if err != nil {
		return err
	}
	return s.define(name, relation{table: func() (plan.Table, error) { return table, nil }})
}

func (s *Session) define(name string, r relation) error {
	return s.update(func(st *state) error {
		st.define(name, r)
		return nil
	})
}

func sourceOptions(settings *conf.Settings, options []TableOption) source.Options {
	o := source.Options{Zone: conf.TimeZone.Get(settings)}
	for _, option := range options {
		option(&o)
	}
	return o
}

// RegisterDir makes a table of each Parquet or CSV file and each sub-folder in dir, named after it.
// A table is opened when a query first names it, so one that cannot be read spoils only its own queries.
func (s *Session) RegisterDir(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	return s.update(func(st *state) error {
		paths, options := map[string]string{}, sourceOptions(st.settings, nil)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			info, err := os.Stat(path)
			if strings.ContainsAny(entry.Name()[:1], "._") || err != nil || !info.IsDir() && source.FormatOf(path) == "" {
				continue
			}
			name := source.TableName(entry.Name())
			open := func() (plan.Table, error) { return source.Open(name, path, options) }
			if other, taken := paths[name]; taken {
				open = func() (plan.Table, error) {
					return nil, fmt.Errorf("table %s could be %s or %s; register the one you mean by its path", name, other, path)
				}
			}
			paths[name] = path
			st.define(name, relation{table: sync.OnceValues(open)})
		}
		if len(paths) == 0 {
			return fmt.Errorf("%s holds no Parquet or CSV file and no folder", dir)
		}
		return nil
	})
}
