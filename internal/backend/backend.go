// Package backend is what the harness needs of an engine. Goldens, benchmarks and the sql command
// are written once against it, and so run on the local engine and on Spark alike.
package backend

import (
	"context"
	"errors"
	"iter"
	"maps"
	"strings"
	"time"

	"github.com/aqebench/aqebench/results"
)

// ErrUnsupported marks a setting, table or option that an engine cannot honour. A golden case that meets it is skipped.
var ErrUnsupported = errors.New("not supported on this engine")

// Engine opens sessions.
type Engine interface {
	// Name is what a run record calls the engine: results.LocalEngine for the one in this module.
	Name() string
	// Open starts a session that shares no table and no setting with any other.
	Open(ctx context.Context, settings map[string]string) (Session, error)
	Close() error
}

// Session runs statements, one at a time.
type Session interface {
	Register(ctx context.Context, table Table) error
	// RegisterDir makes a table of each Parquet or CSV file and each sub-folder in dir.
	RegisterDir(ctx context.Context, dir string) error
	// Run runs statements separated by semicolons, and stops at the first error.
	// It yields a result for each query and each write, and none for SET or CREATE.
	Run(ctx context.Context, script string, opts Options) iter.Seq2[*Result, error]
	Close() error
}

// Table is a Parquet or CSV file, or a folder of them, under a name.
type Table struct {
	Name, Path string
	// DeclaredSize, if not 0, is the size in bytes that the planner is told instead of the true one.
	DeclaredSize int64
}

// Options ask for more than rows and the usual record.
type Options struct {
	// StablePlans asks for plans without ids and with partition counts, as goldens hold them.
	StablePlans bool
	// OnStep, if set, is told of each re-plan as it happens.
	OnStep func(results.Step)
	// HotKeys asks that decisions name the hot keys, which costs time.
	HotKeys bool
	// StageOrders, if not 0, asks for Result.FinalPlans, from at most that many orders in which stages can end.
	StageOrders int
	// Stream, if set, makes the script's last statement a streaming query, with a result for each micro-batch.
	Stream *Stream
}

// Stream is a folder whose files arrive in micro-batches, under a table's name.
type Stream struct {
	Name, Dir string
	// MaxFiles, if positive, is the most files in one micro-batch.
	MaxFiles int
	// Poll is how often to look for new files. With 0 the stream ends when it has caught up.
	Poll time.Duration
}

// Column is a result's column. Type is Spark's name for it, such as decimal(12,2).
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// IsFloating reports whether the column is a float or a double.
func (c Column) IsFloating() bool { return c.Type == "double" || c.Type == "float" }

// Result is what one statement gave. A write has no columns.
type Result struct {
	Columns []Column
	// Rows yields each row as text, nil standing for NULL. It can be ranged over again, and may reuse a row's memory.
	Rows iter.Seq[[]*string]
	// Parts, if set, is Rows in stretches that several goroutines may read at once.
	Parts []iter.Seq[[]*string]
	Query results.Query
	// Plan is the plan as Spark prints it after the run, both final and initial.
	Plan string
	// FinalPlans are the distinct final plans that other orders reach. AllOrders says whether every order was tried.
	FinalPlans []string
	AllOrders  bool
	// Replay, which only the local engine sets, is engine.Result.Replay.
	Replay func(ctx context.Context, changes map[string]string) (results.Query, error)
}

// Setup is what a session holds before its first query.
type Setup struct {
	Settings map[string]string
	// Dirs are folders of tables, as RegisterDir takes them.
	Dirs   []string
	Tables []Table
}

// Open starts a session with this setup, and then the overrides in order.
func (s Setup) Open(ctx context.Context, engine Engine, overrides ...map[string]string) (Session, error) {
	session, err := engine.Open(ctx, Merge(s.Settings, Merge(overrides...)))
	if err != nil {
		return nil, err
	}
	if err := s.register(ctx, session); err != nil {
		return nil, errors.Join(err, session.Close())
	}
	return session, nil
}

func (s Setup) register(ctx context.Context, session Session) error {
	for _, dir := range s.Dirs {
		if err := session.RegisterDir(ctx, dir); err != nil {
			return err
		}
	}
	for _, table := range s.Tables {
		if err := session.Register(ctx, table); err != nil {
			return err
		}
	}
	return nil
}

// Merge returns a new map of settings, in which later layers win.
func Merge(layers ...map[string]string) map[string]string {
	merged := map[string]string{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

// Last runs a script and returns its last result, or nil if it has none.
func Last(ctx context.Context, session Session, script string, opts Options) (last *Result, err error) {
	for result, err := range session.Run(ctx, script, opts) {
		if err != nil {
			return nil, err
		}
		last = result
	}
	return last, nil
}

// QuoteName writes a table or column name as SQL.
func QuoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// QuoteString writes text as a SQL string literal. The dollar is escaped because Spark substitutes ${...} before it parses.
func QuoteString(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`, "${", `$\u007B`).Replace(text) + "'"
}

// Overwrite returns the statement that replaces dir with a query's rows, in Parquet.
func Overwrite(dir, query string) string {
	return "INSERT OVERWRITE DIRECTORY " + QuoteString(dir) + " USING parquet " + query
}

// ReadBack runs a query on the files at path, which it knows as the table "written".
func ReadBack(ctx context.Context, engine Engine, path, query string) (*Result, error) {
	session, err := Setup{Tables: []Table{{Name: "written", Path: path}}}.Open(ctx, engine)
	if err != nil {
		return nil, err
	}
	result, err := Last(ctx, session, query, Options{})
	return result, errors.Join(err, session.Close())
}
