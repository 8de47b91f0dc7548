// Package golden runs plan tests written in the format of github.com/cockroachdb/datadriven.
//
// A file is a list of directives. Some define tables and settings; the others are cases, whose output,
// such as a query's initial and final plans, must match what the file holds. docs/goldens.md describes each.
// Interpreter runs directives and knows nothing of package testing, so go test and the command share it.
package golden

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/internal/backend"
)

// defaults make every size, and so every plan, the same on any machine and on Spark.
var defaults = map[string]string{"spark.default.parallelism": "4", "spark.shuffle.compress": "false"}

// Config says where cases run.
type Config struct {
	// Local is the engine whose output the files hold.
	Local backend.Engine
	// Other, if set, also runs each case, and must give the same rows and plans of the same shape.
	Other backend.Engine
	// Settings are the user's. They override the defaults, but not a file's own.
	Settings map[string]string
	// TempDir is where tables' files go, and must be readable by Other. The default is the system's.
	TempDir string
}

// Interpreter runs the directives of one file, in order.
type Interpreter struct {
	config      Config
	dir         string
	settings    map[string]string
	definitions []definition
	// exportDir, if set, is where the next case is exported to.
	exportDir string
}

// definition is a table, held as a view or in files, or else statements to run before each case.
type definition struct {
	// name is empty for statements.
	name string
	sql  string
	// path is empty unless the table is in files.
	path         string
	declaredSize int64
}

// NewInterpreter returns an interpreter with no tables, which the caller closes.
func NewInterpreter(config Config) (*Interpreter, error) {
	dir, err := os.MkdirTemp(config.TempDir, "aqebench-golden-")
	if err != nil {
		return nil, err
	}
	dir, err = filepath.Abs(dir)
	return &Interpreter{config: config, dir: dir}, err
}

// Close removes the tables' files.
func (in *Interpreter) Close() error { return os.RemoveAll(in.dir) }

// Execute runs a directive and returns its output. An error is a failure that no rewrite may accept.
func (in *Interpreter) Execute(ctx context.Context, d Directive) (string, error) {
	s, err := d.compile()
	if err != nil {
		return "", err
	}
	return in.perform(ctx, s)
}

func (in *Interpreter) perform(ctx context.Context, s step) (string, error) {
	output, err := s(ctx, in)
	return tidy(strings.ReplaceAll(output, in.dir+string(filepath.Separator), "")), err
}

// settingsWith returns the settings in force, with a case's own on top.
func (in *Interpreter) settingsWith(own map[string]string) map[string]string {
	return backend.Merge(defaults, in.config.Settings, in.settings, own)
}

func (in *Interpreter) pathOf(table string) string { return filepath.Join(in.dir, table) }

func (in *Interpreter) checkNew(table string) error {
	if slices.ContainsFunc(in.definitions, func(d definition) bool { return strings.EqualFold(d.name, table) }) {
		return fmt.Errorf("the table %s is defined already", table)
	}
	return nil
}

// needed returns the definitions that a script may depend on, in their order.
func (in *Interpreter) needed(script string) []definition {
	words := map[string]bool{}
	note := func(sql string) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(sql), func(r rune) bool { return !isNameRune(r) }) {
			words[word] = true
		}
	}
	note(script)
	var needed []definition
	for _, d := range slices.Backward(in.definitions) {
		if d.name == "" || words[strings.ToLower(d.name)] {
			needed = append(needed, d)
			note(d.sql)
		}
	}
	slices.Reverse(needed)
	return needed
}

// query returns the last of a script's results, or nil if it has none.
func (in *Interpreter) query(ctx context.Context, engine backend.Engine, settings map[string]string, script string, opts backend.Options) (*backend.Result, error) {
	all, err := in.queries(ctx, engine, settings, script, opts)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	return all[len(all)-1], nil
}

// queries runs a script in a session of its own, so that no case can disturb another.
func (in *Interpreter) queries(ctx context.Context, engine backend.Engine, settings map[string]string, script string, opts backend.Options) (all []*backend.Result, err error) {
	session, err := engine.Open(ctx, settings)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	for _, d := range in.needed(script) {
		if d.path != "" {
			err = session.Register(ctx, backend.Table{Name: d.name, Path: d.path, DeclaredSize: d.declaredSize})
		} else {
			_, err = backend.Last(ctx, session, d.sql, backend.Options{})
		}
		if err != nil {
			return nil, err
		}
	}
	for result, err := range session.Run(ctx, script, opts) {
		if err != nil {
			return nil, err
		}
		all = append(all, result)
	}
	return all, nil
}

// local runs a script on the local engine, under the settings in force.
func (in *Interpreter) local(ctx context.Context, script string) (*backend.Result, error) {
	return in.query(ctx, in.config.Local, in.settingsWith(nil), script, backend.Options{})
}
