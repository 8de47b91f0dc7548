package sparkconnect

import (
	"context"
	"encoding/json"
	"iter"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	sparksql "github.com/apache/spark-connect-go/spark/sql"
	sparktypes "github.com/apache/spark-connect-go/spark/sql/types"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
	"github.com/aqebench/aqebench/internal/backend"
)

// chunk is a run of rows. A column is a vector where the engine has its type, and otherwise stays Arrow's.
type chunk struct {
	arrays  []arrow.Array
	vectors []*vector.Vector
}

// readTable gives Spark's rows the types and text that the local engine would.
func readTable(ctx context.Context, frame sparksql.DataFrame, table arrow.Table) ([]backend.Column, iter.Seq[[]*string], error) {
	columns := make([]backend.Column, table.NumCols())
	known := make([]*types.Type, table.NumCols())
	env := expr.Env{Zone: time.UTC}
	for i, field := range table.Schema().Fields() {
		columns[i] = backend.Column{Name: field.Name, Type: field.Type.String()}
		t, ok := source.TypeOfArrow(field.Type)
		if !ok {
			continue
		}
		if id := field.Type.ID(); id == arrow.DURATION || id == arrow.INTERVAL_MONTHS {
			var err error
			if t, err = intervalType(ctx, frame, i, t); err != nil {
				return nil, nil, err
			}
		}
		if stamp, ok := field.Type.(*arrow.TimestampType); ok && stamp.TimeZone != "" {
			settings, err := conf.Defaults().With(conf.TimeZone.Key, stamp.TimeZone)
			if err != nil {
				return nil, nil, err
			}
			env.Zone = conf.TimeZone.Get(settings)
		}
		columns[i].Type, known[i] = t.String(), &t
	}

	var chunks []chunk
	for reader := array.NewTableReader(table, 0); reader.Next(); {
		batch := reader.RecordBatch()
		batch.Retain()
		c := chunk{arrays: batch.Columns(), vectors: make([]*vector.Vector, len(columns))}
		for i, t := range known {
			if t == nil {
				continue
			}
			var err error
			if c.vectors[i], err = source.VectorOfArrow(*t, c.arrays[i]); err != nil {
				return nil, nil, err
			}
		}
		chunks = append(chunks, c)
	}
	return columns, func(yield func([]*string) bool) {
		for _, c := range chunks {
			if !c.rows(env, yield) {
				return
			}
		}
	}, nil
}

func (c chunk) rows(env expr.Env, yield func([]*string) bool) bool {
	texts, row := make([]string, len(c.arrays)), make([]*string, len(c.arrays))
	var buffer []byte
	for r := range c.arrays[0].Len() {
		for i, v := range c.vectors {
			switch row[i] = &texts[i]; {
			case v != nil && v.IsNull(r), v == nil && c.arrays[i].IsNull(r):
				row[i] = nil
			case v != nil:
				buffer = expr.AppendText(buffer[:0], env, v, r)
				texts[i] = string(buffer)
			default:
				texts[i] = c.arrays[i].ValueStr(r)
			}
		}
		if !yield(row) {
			return false
		}
	}
	return true
}

// intervalType asks for the units of an interval column, which Arrow does not carry.
// The library has no type for them either, and hands over Spark's message as it is.
func intervalType(ctx context.Context, frame sparksql.DataFrame, column int, widest types.Type) (types.Type, error) {
	schema, err := frame.Schema(ctx)
	if err != nil {
		return widest, err
	}
	unknown, _ := schema.Fields[column].DataType.(sparktypes.UnsupportedType)
	text, err := json.Marshal(unknown.TypeInfo)
	if err != nil {
		return widest, err
	}
	var byKind map[string]struct {
		Start types.Unit `json:"start_field"`
		End   types.Unit `json:"end_field"`
	}
	if err := json.Unmarshal(text, &byKind); err != nil {
		return widest, err
	}
	if units, ok := byKind["DayTimeInterval"]; ok {
		return types.IntervalOf(types.Day+units.Start, types.Day+units.End), nil
	}
	if units, ok := byKind["YearMonthInterval"]; ok {
		return types.IntervalOf(types.Year+units.Start, types.Year+units.End), nil
	}
	return widest, nil
}
