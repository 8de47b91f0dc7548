package source

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// request reads all of a table. settings holds keys and values in turn.
func request(t testing.TB, table plan.Table, settings ...string) Request {
	t.Helper()
	r := Request{Scan: &plan.Scan{Table: table}, Settings: conf.Defaults()}
	for pair := range slices.Chunk(append([]string{"spark.default.parallelism", "2"}, settings...), 2) {
		var err error
		r.Settings, err = r.Settings.With(pair[0], pair[1])
		require.NoError(t, err)
	}
	r.Env = expr.NewEnv(r.Settings)
	for i, f := range table.Schema() {
		r.Scan.Columns = append(r.Scan.Columns, expr.NewColumn(expr.ID(i+1), f.Name, f.Type, true))
		r.Scan.Fields, r.Output = append(r.Scan.Fields, i), append(r.Output, i)
	}
	return r
}

// forEachBatch runs the tasks in order.
func forEachBatch(t testing.TB, r Request, visit func(*vector.Batch)) error {
	tasks, err := Plan(r)
	for i := 0; err == nil && i < tasks.Len(); i++ {
		var reader vector.Reader
		if reader, err = tasks.Open(t.Context(), i); err != nil {
			break
		}
		var b *vector.Batch
		for b, err = reader.Next(); b != nil; b, err = reader.Next() {
			visit(b)
		}
		reader.Close()
	}
	return err
}

func collect(t testing.TB, r Request) (*vector.Batch, error) {
	var columnTypes []types.Type
	for _, position := range r.Output {
		columnTypes = append(columnTypes, r.Scan.Columns[position].Type)
	}
	all := vector.NewBatch(columnTypes)
	err := forEachBatch(t, r, func(b *vector.Batch) {
		require.Positive(t, b.Rows)
		for _, v := range b.Columns {
			require.Equal(t, b.Rows, v.Len())
			for row, code := range v.Codes {
				if entry := v.Dict.Value(int(code)); !v.IsNull(row) && !entry.Same(v.Value(row)) {
					require.Equal(t, entry, v.Value(row))
				}
			}
		}
		require.NoError(t, all.Append(b))
	})
	return all, err
}

func mustCollect(t testing.TB, r Request) *vector.Batch {
	t.Helper()
	all, err := collect(t, r)
	require.NoError(t, err)
	return all
}

func mustOpen(t testing.TB, path string) plan.Table {
	t.Helper()
	table, err := Open("t", path, Options{})
	require.NoError(t, err)
	return table
}

func requireSameRows(t testing.TB, want, got *vector.Batch) {
	t.Helper()
	require.Equal(t, want.Rows, got.Rows)
	for i, column := range want.Columns {
		require.Equal(t, column.Type, got.Columns[i].Type)
		for row := range want.Rows {
			if !column.Value(row).Same(got.Columns[i].Value(row)) {
				require.Equal(t, column.Value(row), got.Columns[i].Value(row), "row %d of column %d, a %v", row, i, column.Type)
			}
		}
	}
}

// lines returns each row as text, with | between its values.
func lines(b *vector.Batch) []string {
	env, all := expr.NewEnv(conf.Defaults()), []string{}
	for row := range b.Rows {
		var values []string
		for _, v := range b.Columns {
			if v.IsNull(row) {
				values = append(values, "NULL")
			} else {
				values = append(values, expr.FormatValue(env, v.Type, v.Value(row)))
			}
		}
		all = append(all, strings.Join(values, "|"))
	}
	return all
}

func schemaText(table plan.Table) string {
	var columns []string
	for _, f := range table.Schema() {
		columns = append(columns, f.Name+" "+f.Type.String())
	}
	return strings.Join(columns, ", ")
}

func fieldsOf(b *vector.Batch) []types.Field {
	fields := make([]types.Field, len(b.Columns))
	for i, v := range b.Columns {
		fields[i] = types.Field{Name: string(rune('a' + i)), Type: v.Type, Nullable: true}
	}
	return fields
}

func writeFile(t testing.TB, path, content string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// writeWithArrow writes Parquet through arrow-go alone.
func writeWithArrow(t testing.TB, path string, fields []types.Field, b *vector.Batch, properties ...parquet.WriterProperty) string {
	t.Helper()
	var out strings.Builder
	w, err := pqarrow.NewFileWriter(ArrowSchema(fields), &out, parquet.NewWriterProperties(properties...), pqarrow.DefaultWriterProps())
	require.NoError(t, err)
	require.NoError(t, w.Write(ToArrow(fields, b)))
	require.NoError(t, w.Close())
	return writeFile(t, path, out.String())
}

var everyType = []types.Type{
	types.Of(types.Boolean), types.Of(types.TinyInt), types.Of(types.SmallInt), types.Of(types.Int), types.Of(types.BigInt),
	types.DecimalOf(7, 2), types.DecimalOf(18, 3), types.DecimalOf(25, 1), types.DecimalOf(38, 10), types.Of(types.Float), types.Of(types.Double),
	types.Of(types.String), types.Of(types.Binary), types.Of(types.Date), types.Of(types.Timestamp), types.Of(types.TimestampNTZ),
	types.ArrayOf(types.Of(types.Int)), types.ArrayOf(types.ArrayOf(types.Of(types.String))),
}

// randomRows has stretches with no NULLs, some and only NULLs, and with few values, many and one.
func randomRows(random *rand.Rand, columnTypes []types.Type, rows int) *vector.Batch {
	b := vector.NewBatch(columnTypes)
	b.Rows = rows
	for _, v := range b.Columns {
		for v.Len() < rows {
			nullShare, variety := []float64{0, 0, 0.3, 1}[random.IntN(4)], []uint64{1, 5, 300, math.MaxUint64}[random.IntN(4)]
			for n := min(rows-v.Len(), 1+random.IntN(rows/3)); n > 0; n-- {
				if random.Float64() < nullShare {
					v.AppendValue(types.NullValue())
				} else {
					v.AppendValue(valueFromSeed(v.Type, random.Uint64N(variety)))
				}
			}
		}
	}
	return b
}

func valueFromSeed(t types.Type, seed uint64) types.Value {
	n := int64((seed + 1) * 0x9E3779B97F4A7C15)
	switch t.Kind {
	case types.Boolean:
		return types.BoolValue(n < 0)
	case types.Decimal:
		if t.IsWide() && seed%7 == 6 {
			return types.Value{High: n >> 50, Int: n}
		}
		return types.DecimalValue(n % int64(math.Pow10(min(int(t.Precision), 18))))
	case types.Float, types.Double:
		return types.FloatValue([]float64{float64(float32(n >> 45)), 0.5, float64(float32(math.NaN())), math.Inf(-1), float64(n >> 50)}[seed%5])
	case types.String, types.Binary:
		return types.Value{Str: strings.Repeat(string(rune('a'+seed%26))+string(rune('a'+seed/26%26)), int(seed%9))}
	case types.Array:
		elems := make([]types.Value, seed%4)
		for i := range elems {
			if elems[i] = valueFromSeed(t.Elem(), seed/3+uint64(i)); seed%5 == uint64(i) {
				elems[i] = types.NullValue()
			}
		}
		return types.Value{Elems: elems}
	case types.Timestamp, types.TimestampNTZ:
		return types.Value{Int: n >> 12}
	}
	return types.Value{Int: n >> (64 - 8*t.DefaultSize())}
}
