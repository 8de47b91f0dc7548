package source

import (
	"context"
	"fmt"
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source/internal/window"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Selector tests rows. An *expr.Selector is one.
type Selector interface {
	// Select returns the rows of sel (nil for all) that pass, in order. The batch has a place for each of Scan.Columns,
	// of which only the predicate's Columns are filled. Its rows may be those of a dictionary instead of the table's.
	Select(b *vector.Batch, sel []int32) ([]int32, error)
}

// Predicate is a test that a scan applies in full.
type Predicate struct {
	// Columns are the positions in Scan.Columns that the test reads. Cond's are used if it is nil.
	Columns []int
	// Cond is the test as an expression over Scan.Columns. A test without one must never fail.
	Cond *expr.Expr
	// Bounds, if set, encloses the values of Columns[0] that can pass, and says that NULL cannot.
	Bounds func() (lo, hi types.Value, ok bool)
	// Implied, if set, gives a condition that every row which can pass from now on meets.
	Implied func() *expr.Expr
	// New is called once a task. It may be nil if Cond is set.
	New func() (Selector, error)
}

// Request says what to read.
type Request struct {
	Scan       *plan.Scan
	Predicates []Predicate
	// Output holds the positions in Scan.Columns to deliver.
	Output   []int
	Settings *conf.Settings
	Env      expr.Env
}

// readable is a table that this package made.
type readable interface {
	plan.Table
	checkReadable(fields []int) error
	tasks(*scan) ([][]part, error)
	// sample returns at most the given number of parts, spread over the table, of each of which rows will be read.
	sample(s *scan, parts, rows int) ([]part, error)
}

// part is a run of rows that one window.Reader reads.
type part struct {
	open func(skipper) (window.Reader, error)
	// folderValues holds the table's partition columns.
	folderValues []types.Value
}

// skipper reports whether no row can pass in a stretch of rows with the given summaries.
type skipper = func(summary func(column int) *window.Summary) bool

// scan is a Request with the places of its columns worked out. Its tasks share it.
type scan struct {
	Request
	table readable
	// stored holds the fields that are read from the table's storage: the columns of a window.Reader.
	stored []int
	// places says where each of Scan.Columns comes from.
	places []place
	tests  []test
}

// place is a column of a window.Reader, or of a part's folderValues.
type place struct {
	index    int
	inFolder bool
}

func newScan(r Request) (*scan, error) {
	table, ok := r.Scan.Table.(readable)
	if !ok {
		return nil, fmt.Errorf("table %s of format %s is not stored data", r.Scan.Table.Name(), r.Scan.Table.Format())
	}
	s := &scan{Request: r, table: table, places: make([]place, len(r.Scan.Columns)), tests: groupTests(r)}
	used := slices.Clone(r.Output)
	for _, t := range s.tests {
		used = append(used, t.columns...)
	}
	slices.Sort(used)
	firstInFolder := len(table.Schema()) - table.PartitionColumns()
	for _, position := range slices.Compact(used) {
		if field := r.Scan.Fields[position]; field >= firstInFolder {
			s.places[position] = place{field - firstInFolder, true}
		} else {
			s.places[position] = place{len(s.stored), false}
			s.stored = append(s.stored, field)
		}
	}
	return s, table.checkReadable(s.stored)
}

// Tasks is a scan, cut into tasks. It holds nothing that needs closing.
type Tasks struct {
	scan  *scan
	parts [][]part
}

// Plan cuts a scan into Spark's map tasks, after its PartitionFilters. With conf.SparkSizes off it cuts more and even ones.
func Plan(r Request) (*Tasks, error) {
	s, err := newScan(r)
	if err != nil {
		return nil, err
	}
	parts, err := s.table.tasks(s)
	return &Tasks{s, parts}, err
}

// Len returns the number of tasks.
func (t *Tasks) Len() int { return len(t.parts) }

// Open returns the rows of a task. Tasks may run at the same time, and more than once.
func (t *Tasks) Open(ctx context.Context, task int) (vector.Reader, error) {
	s, err := newScanner(ctx, t.scan, t.parts[task])
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Sample applies the predicates to about the given number of rows, the same ones every time, and returns how many passed.
func Sample(ctx context.Context, r Request, rows int) (kept, read int64, err error) {
	const places = 4
	r.Output = nil
	s, err := newScan(r)
	if err != nil {
		return 0, 0, err
	}
	parts, err := s.table.sample(s, places, rows)
	if err != nil {
		return 0, 0, err
	}
	sampler, err := newScanner(ctx, s, parts)
	if err != nil {
		return 0, 0, err
	}
	defer sampler.Close()
	return sampler.sample(rows)
}
