package engine

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
	"github.com/aqebench/aqebench/results"
)

// Column is a result's column.
type Column struct {
	Name string
	// Type is Spark's name for it, such as decimal(12,2).
	Type string
}

// Result is a statement's rows, and the record of how they were made.
type Result struct {
	Columns []Column
	Query   results.Query

	fields     []types.Field
	partitions [][]*vector.Batch
	env        expr.Env
	run        *aqe.Query // nil for a statement that ran no plan
}

func newResult(columns []*expr.Expr, partitions [][]*vector.Batch, env expr.Env) *Result {
	r := &Result{fields: fieldsOf(columns), partitions: partitions, env: env}
	for _, column := range columns {
		r.Columns = append(r.Columns, Column{column.Name, column.Type.String()})
	}
	return r
}

func fieldsOf(columns []*expr.Expr) []types.Field {
	fields := make([]types.Field, len(columns))
	for i, column := range columns {
		fields[i] = types.Field{Name: column.Name, Type: column.Type, Nullable: column.Nullable}
	}
	return fields
}

func textResult(names []string, rows [][]string) *Result {
	columns := make([]*expr.Expr, len(names))
	for i, name := range names {
		columns[i] = expr.NewColumn(0, name, types.Of(types.String), false)
	}
	batch := vector.NewBatch(expr.Types(columns))
	for _, row := range rows {
		for i, text := range row {
			batch.Columns[i].AppendValue(types.Value{Str: text})
		}
	}
	batch.Rows = len(rows)
	return newResult(columns, [][]*vector.Batch{{batch}}, expr.Env{})
}

// NumRows returns the number of rows.
func (r *Result) NumRows() int64 {
	var rows int64
	for _, batch := range slices.Concat(r.partitions...) {
		rows += int64(batch.Rows)
	}
	return rows
}

// Schema returns the Arrow schema of Batches.
func (r *Result) Schema() *arrow.Schema { return source.ArrowSchema(r.fields) }

// Batches returns the rows in Arrow's format. The garbage collector owns their memory, so releasing them is optional.
func (r *Result) Batches() []arrow.RecordBatch {
	var batches []arrow.RecordBatch
	for _, batch := range slices.Concat(r.partitions...) {
		batches = append(batches, source.ToArrow(r.fields, batch))
	}
	return batches
}

// Rows yields each row with its values written as CAST(... AS STRING) writes them. A nil value is NULL.
func (r *Result) Rows() iter.Seq[[]*string] {
	return func(yield func([]*string) bool) {
		width := len(r.fields)
		for _, batch := range slices.Concat(r.partitions...) {
			texts, cells := make([]string, batch.Rows*width), make([]*string, batch.Rows*width)
			for c, column := range batch.Columns {
				for row := range batch.Rows {
					if at := row*width + c; !column.IsNull(row) {
						texts[at], cells[at] = expr.FormatValue(r.env, column.Type, column.Value(row)), &texts[at]
					}
				}
			}
			for row := range batch.Rows {
				if !yield(cells[row*width : (row+1)*width : (row+1)*width]) {
					return
				}
			}
		}
	}
}

// Plan returns the plan as Spark prints it after a run: with AQE, the final plan and then the initial one.
func (r *Result) Plan() string {
	if r.run == nil {
		return ""
	}
	root, printer := r.run.Explain()
	return printer.Text(root)
}

// Replay says what adaptive execution would decide with some settings changed, from the sizes that this run measured.
// It reads no data. It fails with aqe.ErrNotMeasured if the settings lead to a shuffle that this run did not have.
func (r *Result) Replay(ctx context.Context, changes map[string]string) (record results.Query, err error) {
	defer catchPanic(&err)
	if r.run == nil {
		return record, errors.New("only a query can be replayed")
	}
	settings, _, err := r.run.Settings.WithAll(changes)
	if err != nil {
		return record, err
	}
	return r.run.Replay(ctx, settings)
}
