package exec

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func (b *builder) runWrite(n *plan.Node, op *plan.Write) (*plan.StageResult, error) {
	input, err := b.buildExactly(n.Child(), n.Child().Output)
	if err != nil {
		return nil, err
	}
	if input.partitions == 0 {
		input = chained(input.columns, make([][]part, 1))
	}
	var fields []types.Field
	for _, column := range n.Child().Output {
		fields = append(fields, types.Field{Name: column.Name, Type: column.Type, Nullable: column.Nullable})
	}
	return &plan.StageResult{}, b.runTasks(input.partitions, func(t *task) (err error) {
		var file *source.ParquetWriter
		create := func() (err error) {
			if file == nil {
				file, err = source.CreateParquet(filepath.Join(op.Dir, fmt.Sprintf("part-%05d.snappy.parquet", t.index)), fields)
			}
			return err
		}
		defer func() {
			if file != nil {
				err = cmp.Or(err, file.Close())
			}
		}()
		err = t.drain(input, t.index, func(batch *vector.Batch) error {
			if err := create(); err != nil {
				return err
			}
			t.figures.RowsWritten += int64(batch.Rows)
			return file.Write(batch)
		})
		if err == nil && t.index == 0 {
			err = create()
		}
		return err
	})
}
