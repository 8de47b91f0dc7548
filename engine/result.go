package engine

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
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
	// emptyCaches holds the lazy caches that were still to be filled when the query began.
	emptyCaches map[string]*plan.Cache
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
	all := slices.Concat(r.partitions...)
	batches, workers := make([]arrow.RecordBatch, len(all)), min(len(all), runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(all); i += workers {
				batches[i] = source.ToArrow(r.fields, all[i])
			}
		})
	}
	group.Wait()
	return batches
}

// Rows yields each row with its values written as CAST(... AS STRING) writes them. A nil value is NULL.
func (r *Result) Rows() iter.Seq[[]*string] {
	return func(yield func([]*string) bool) {
		for _, part := range r.Parts() {
			for row := range part {
				texts, kept := make([]string, len(row)), make([]*string, len(row))
				for i, cell := range row {
					if cell != nil {
						texts[i], kept[i] = *cell, &texts[i]
					}
				}
				if !yield(kept) {
					return
				}
			}
		}
	}
}

// Parts is Rows for a large result, in stretches that several goroutines may read at once.
// A part reuses its row and the row's pointers, though not the strings that they lead to.
func (r *Result) Parts() (parts []iter.Seq[[]*string]) {
	for _, batch := range slices.Concat(r.partitions...) {
		parts = append(parts, r.rowsOf(batch))
	}
	return parts
}

func (r *Result) rowsOf(batch *vector.Batch) iter.Seq[[]*string] {
	return func(yield func([]*string) bool) {
		const chunkBytes, cellBytes = 32 << 10, 64
		texts, cells := make([]string, len(r.fields)), make([]*string, len(r.fields))
		var chunk []byte
		for row := range batch.Rows {
			for c, column := range batch.Columns {
				var text []byte
				switch cells[c] = &texts[c]; {
				case column.IsNull(row):
					cells[c] = nil
				case column.Type.IsBytes():
					text = column.BytesAt(row)
				default:
					if cap(chunk) < cellBytes {
						chunk = make([]byte, 0, min(chunkBytes, cellBytes*batch.Rows*len(cells)))
					}
					text = expr.AppendText(chunk, r.env, column, row)
					chunk = text[len(text):]
				}
				texts[c] = unsafe.String(unsafe.SliceData(text), len(text)) // neither is ever written again
			}
			if !yield(cells) {
				return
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
	defer types.CatchPanic(&err)
	if r.run == nil {
		return record, errors.New("only a query can be replayed")
	}
	settings, _, err := r.run.Settings.WithAll(changes)
	if err != nil {
		return record, err
	}
	return r.run.Replay(ctx, settings)
}
