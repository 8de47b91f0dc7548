// Package source reads tables, from Parquet and CSV files or from Arrow batches, and writes Parquet.
//
// Plan cuts a scan into tasks. A task moves a window over its rows; it applies the predicates first,
// and decodes the other columns only for the rows that pass.
package source

import (
	"time"

	"github.com/aqebench/aqebench/engine/types"
)

// Options says how to read a table. The zero Options suits most files.
type Options struct {
	// Format is parquet or csv. If empty, the files' names and first bytes decide.
	Format string
	// DeclaredSize, if positive, is the size that the planner takes the table to have.
	DeclaredSize int64
	// Zone is that of timestamps in CSV files and folder names that give none. Nil means UTC.
	Zone *time.Location
	CSV  CSVOptions

	// surveyAll bases a CSV table on all its rows, however many.
	surveyAll bool
}

// CSVOptions overrides what is otherwise worked out from a CSV file's first lines.
type CSVOptions struct {
	// Separator stands between fields.
	Separator byte
	// NoHeader says that the first row is data.
	NoHeader bool
	// Schema gives the columns' names and types, in the file's order.
	Schema []types.Field
	// NoInference makes every column a string, unless there is a Schema.
	NoInference bool
	// Null is a text that stands for NULL, as an empty field does.
	Null string
	// DateFormat and TimestampFormat are datetime patterns of Spark's.
	DateFormat, TimestampFormat string
	// DecimalMark is a point or a comma.
	DecimalMark byte
}

// description is what tables of all formats have in common.
type description struct {
	name, format string
	fields       []types.Field
	size         int64
	// unsupported holds, by field, the type of each column that no query may read.
	unsupported map[int]string
}

func (d *description) Name() string          { return d.name }
func (d *description) Format() string        { return d.format }
func (d *description) Schema() []types.Field { return d.fields }
func (d *description) Size() int64           { return d.size }

// addUnsupported keeps a column's name in the schema, so that a query that reads it is refused by that name.
func (d *description) addUnsupported(name, storedType string) {
	if d.unsupported == nil {
		d.unsupported = map[int]string{}
	}
	d.unsupported[len(d.fields)] = storedType
	d.fields = append(d.fields, types.Field{Name: name, Type: types.Of(types.Binary), Nullable: true})
}

func (d *description) checkReadable(fields []int) error {
	for _, field := range fields {
		if storedType, refused := d.unsupported[field]; refused {
			return types.Errorf("UNSUPPORTED_DATATYPE", "column %s of table %s has the type %s, which is not supported; leave it out of the query",
				d.fields[field].Name, d.name, storedType)
		}
	}
	return nil
}

func (o Options) sizeOr(measured int64) int64 {
	if o.DeclaredSize > 0 {
		return o.DeclaredSize
	}
	return measured
}
