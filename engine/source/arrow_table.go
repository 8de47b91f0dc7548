package source

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source/internal/window"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// arrowTable holds a copy of the user's batches. It is sized and cut into tasks as Spark's local rows are.
type arrowTable struct {
	description
	batches []*vector.Batch
	rows    int
}

func (*arrowTable) PartitionColumns() int { return 0 }

// FromArrow returns a table that holds a copy of batches.
func FromArrow(name string, schema *arrow.Schema, batches []arrow.RecordBatch, opts Options) (plan.Table, error) {
	t := &arrowTable{description: description{name: name, format: "arrow"}}
	rowWidth := int64(8)
	for i, f := range schema.Fields() {
		if sqlType, ok := TypeOfArrow(f.Type); ok {
			t.fields = append(t.fields, types.Field{Name: f.Name, Type: sqlType, Nullable: f.Nullable})
		} else {
			t.addUnsupported(f.Name, f.Type.String())
		}
		rowWidth += t.fields[i].Type.DefaultSize()
	}
	for i, batch := range batches {
		if !sameColumnTypes(schema, batch.Schema()) {
			return nil, types.Errorf("SCHEMA_MISMATCH", "batch %d of table %s has %v, but the table has %v", i, name, batch.Schema(), schema)
		}
		if err := t.add(batch); err != nil {
			return nil, err
		}
	}
	t.size = opts.sizeOr(rowWidth * int64(t.rows))
	return t, nil
}

func sameColumnTypes(a, b *arrow.Schema) bool {
	same := a.NumFields() == b.NumFields()
	for i := 0; same && i < a.NumFields(); i++ {
		same = a.Field(i).Name == b.Field(i).Name && arrow.TypeEqual(a.Field(i).Type, b.Field(i).Type)
	}
	return same
}

func (t *arrowTable) add(source arrow.RecordBatch) error {
	batch := &vector.Batch{Columns: make([]*vector.Vector, len(t.fields)), Rows: int(source.NumRows())}
	for i, column := range source.Columns() {
		if _, refused := t.unsupported[i]; refused {
			continue
		}
		v, err := VectorOfArrow(t.fields[i].Type, column)
		if err != nil {
			return err
		}
		// Arrow does not enforce a field's nullability, and the optimizer relies on ours.
		t.fields[i].Nullable = t.fields[i].Nullable || v.Nulls != nil
		batch.Columns[i] = v
	}
	t.batches = append(t.batches, batch)
	t.rows += batch.Rows
	return nil
}

func (t *arrowTable) tasks(s *scan) ([][]part, error) {
	return t.slices(s, min(t.rows, s.Settings.LeafTasks())), nil
}

func (t *arrowTable) sample(s *scan, parts, _ int) ([]part, error) {
	var all []part
	for _, task := range t.slices(s, min(t.rows, parts)) {
		all = append(all, task...)
	}
	return all, nil
}

func (t *arrowTable) slices(s *scan, count int) [][]part {
	tasks := make([][]part, count)
	for i := range tasks {
		from, to := int(share(uint64(t.rows), i, count)), int(share(uint64(t.rows), i+1, count))
		tasks[i] = []part{{open: func(skipper) (window.Reader, error) {
			return &arrowReader{
				batches: t.batches, fields: s.stored, end: from, left: to - from,
				views: make([]vector.Vector, len(s.stored)), taken: make([]vector.Buffer, len(s.stored)),
			}, nil
		}}}
	}
	return tasks
}

type arrowReader struct {
	window.Unencoded
	batches    []*vector.Batch
	fields     []int
	start, end int // of the window, within the first of batches
	left       int
	views      []vector.Vector
	taken      []vector.Buffer
}

func (r *arrowReader) Advance(most int) (int, error) {
	if r.left == 0 {
		return 0, nil
	}
	for r.start = r.end; r.start >= r.batches[0].Rows; r.batches = r.batches[1:] {
		r.start -= r.batches[0].Rows
	}
	rows := min(most, r.left, r.batches[0].Rows-r.start)
	r.end, r.left = r.start+rows, r.left-rows
	return rows, nil
}

func (r *arrowReader) Read(column int, selection []int32) (*vector.Vector, error) {
	r.views[column] = r.batches[0].Columns[r.fields[column]].Slice(r.start, r.end)
	if selection == nil {
		return &r.views[column], nil
	}
	return r.taken[column].Take(&r.views[column], selection), nil
}

func (*arrowReader) Close() {}
