package source

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

type layout = []parquet.WriterProperty

func encodingFor(encoding parquet.Encoding, columns string) layout {
	properties := layout{parquet.WithDictionaryDefault(false)}
	for _, name := range columns {
		properties = append(properties, parquet.WithEncodingFor(string(name), encoding))
	}
	return properties
}

// layouts are ways of storing columns of everyType.
var layouts = map[string]layout{
	"dictionary":       {parquet.WithCompression(compress.Codecs.Snappy)},
	"plain":            {parquet.WithDictionaryDefault(false), parquet.WithCompression(compress.Codecs.Snappy)},
	"dictionary fills": {parquet.WithDictionaryPageSizeLimit(300), parquet.WithCompression(compress.Codecs.Zstd)},
	"version 2":        {parquet.WithDataPageVersion(parquet.DataPageV2), parquet.WithCompression(compress.Codecs.Snappy)},
	"page index":       {parquet.WithPageIndexEnabled(true), parquet.WithCompression(compress.Codecs.Lz4Raw)},
	"no statistics":    {parquet.WithStats(false), parquet.WithCompression(compress.Codecs.Gzip)},
	"integer decimals": {parquet.WithStoreDecimalAsInteger(true), parquet.WithCompression(compress.Codecs.Brotli), parquet.WithCompressionLevel(1)},
	"delta integers":   encodingFor(parquet.Encodings.DeltaBinaryPacked, "bcdenop"),
	"delta lengths":    encodingFor(parquet.Encodings.DeltaLengthByteArray, "lm"),
	"delta strings":    encodingFor(parquet.Encodings.DeltaByteArray, "lm"),
	"split bytes":      encodingFor(parquet.Encodings.ByteStreamSplit, "deghjk"),
	"boolean runs":     encodingFor(parquet.Encodings.RLE, "a"),
}

func writeLayout(t testing.TB, rows *vector.Batch, properties layout) string {
	small := layout{parquet.WithMaxRowGroupLength(int64(rows.Rows * 2 / 5)), parquet.WithDataPageSize(1500), parquet.WithBatchSize(97)}
	return writeWithArrow(t, filepath.Join(t.TempDir(), "t.parquet"), fieldsOf(rows), rows, slices.Concat(small, properties)...)
}

func randomCondition(random *rand.Rand, rows *vector.Batch, columns []*expr.Expr) *expr.Expr {
	position := random.IntN(len(columns) - 2)
	column := columns[position]
	literal := func() *expr.Expr {
		return expr.NewLiteral(column.Type, rows.Columns[position].Value(random.IntN(rows.Rows)))
	}
	switch choice := random.IntN(11); choice {
	case 0, 1:
		return expr.NewPredicate([]string{expr.IsNull, expr.IsNotNull}[choice], column)
	case 2, 3:
		return expr.NewPredicate([]string{expr.And, expr.Or}[choice-2], randomCondition(random, rows, columns), randomCondition(random, rows, columns))
	case 4:
		return expr.NewPredicate(expr.In, column, literal(), literal())
	case 5:
		return expr.NewPredicate(expr.Less, literal(), column)
	default:
		return expr.NewPredicate([]string{expr.Equal, expr.Less, expr.LessEqual, expr.Greater, expr.GreaterEqual}[choice-6], column, literal())
	}
}

func TestParquetGivesTheRowsThatPass(t *testing.T) {
	for name, properties := range layouts {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(len(name)), uint64(name[0])))
			rows := randomRows(random, everyType, 2000)
			table := mustOpen(t, writeLayout(t, rows, properties))
			requireSameRows(t, rows, mustCollect(t, request(t, table)))
			for range 25 {
				r := request(t, table, "aqebench.batchRows", []string{"7", "100", "4096"}[random.IntN(3)])
				var conditions []*expr.Expr
				for range 1 + random.IntN(3) {
					conditions = append(conditions, randomCondition(random, rows, r.Scan.Columns))
					r.Predicates = append(r.Predicates, Predicate{Cond: conditions[len(conditions)-1]})
				}
				selector, err := expr.NewSelector(r.Env, expr.AllOf(conditions), r.Scan.Columns)
				require.NoError(t, err)
				passing, err := selector.Select(rows, nil)
				require.NoError(t, err)
				want := vector.NewBatch(everyType)
				require.NoError(t, want.AppendRows(rows, passing))
				t.Log(expr.AllOf(conditions))
				requireSameRows(t, want, mustCollect(t, r))
			}
		})
	}
}

func TestWrittenParquetReadsBackHereAndInArrow(t *testing.T) {
	rows := randomRows(rand.New(rand.NewPCG(1, 2)), everyType, 1000)
	path := filepath.Join(t.TempDir(), "t.parquet")
	w, err := CreateParquet(path, fieldsOf(rows))
	require.NoError(t, err)
	require.NoError(t, w.Write(rows.Slice(0, 400)))
	require.NoError(t, w.Write(rows.Slice(400, 1000)))
	require.NoError(t, w.Close())
	requireSameRows(t, rows, mustCollect(t, request(t, mustOpen(t, path))))

	handle, err := os.Open(path)
	require.NoError(t, err)
	defer handle.Close() //nolint:errcheck // Only read.
	viaArrow, err := pqarrow.ReadTable(t.Context(), handle, nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	require.NoError(t, err)
	batches := array.NewTableReader(viaArrow, 0)
	require.True(t, batches.Next())
	table, err := FromArrow("t", viaArrow.Schema(), []arrow.RecordBatch{batches.RecordBatch()}, Options{})
	require.NoError(t, err)
	requireSameRows(t, rows, mustCollect(t, request(t, table)))

	_, err = CreateParquet(path, []types.Field{{Name: "a"}, {Name: "A"}})
	assert.ErrorContains(t, err, "COLUMN_ALREADY_EXISTS")
}

func TestForeignTypes(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "u8", Type: arrow.PrimitiveTypes.Uint8},
		{Name: "u32", Type: arrow.PrimitiveTypes.Uint32},
		{Name: "u64", Type: arrow.PrimitiveTypes.Uint64},
		{Name: "pair", Type: arrow.StructOf(arrow.Field{Name: "x", Type: arrow.PrimitiveTypes.Int32}, arrow.Field{Name: "y", Type: arrow.PrimitiveTypes.Int32})},
		{Name: "ms", Type: arrow.FixedWidthTypes.Timestamp_ms},
		{Name: "ns", Type: arrow.FixedWidthTypes.Timestamp_ns},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[
		{"u8": 255, "u32": 4294967295, "u64": 9223372036854775808, "pair": {"x": 1, "y": 2}, "ms": "2020-01-02 03:04:05.678Z", "ns": "1969-12-31 23:59:59.999999999Z"},
		{"u8": 0, "u32": 1, "u64": 2, "pair": {"x": 1, "y": 2}, "ms": "1960-01-01 00:00:00Z", "ns": "2000-01-01 00:00:00.000001Z"}]`))
	require.NoError(t, err)
	tables := map[string]Request{}
	for name, int96 := range map[string]bool{"int64": false, "int96": true} {
		var out strings.Builder
		w, err := pqarrow.NewFileWriter(schema, &out, nil, pqarrow.NewArrowWriterProperties(pqarrow.WithDeprecatedInt96Timestamps(int96)))
		require.NoError(t, err)
		require.NoError(t, w.Write(batch))
		require.NoError(t, w.Close())
		tables[name] = request(t, mustOpen(t, writeFile(t, filepath.Join(t.TempDir(), "no-extension"), out.String())))
	}
	inMemory, err := FromArrow("t", schema, []arrow.RecordBatch{batch}, Options{})
	require.NoError(t, err)
	tables["arrow"] = request(t, inMemory)
	for name, r := range tables {
		_, err := Plan(r)
		assert.ErrorContains(t, err, "column pair of table t has the type struct", name)
		r.Output = []int{0, 1, 2, 4, 5}
		r.Predicates = []Predicate{{Cond: expr.NewPredicate(expr.Greater, r.Scan.Columns[1], expr.NewLiteral(types.Of(types.BigInt), types.Value{}))}}
		assert.Equal(t, []string{
			"255|4294967295|9223372036854775808|2020-01-02 03:04:05.678|1969-12-31 23:59:59.999999",
			"0|1|2|1960-01-01 00:00:00|2000-01-01 00:00:00.000001",
		}, lines(mustCollect(t, r)), name)
	}
}

func TestDamagedParquetIsAnErrorThatNamesTheFile(t *testing.T) {
	path := writeLayout(t, randomRows(rand.New(rand.NewPCG(3, 4)), everyType[:5], 300), layouts["dictionary"])
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	table := mustOpen(t, path)

	writeFile(t, path, string(content[:len(content)/2]))
	_, err = collect(t, request(t, table))
	assert.ErrorContains(t, err, path+": it has changed since the statement began")
	_, err = Open("t", path, Options{})
	assert.ErrorContains(t, err, path+": the file is cut off")

	writeFile(t, path, "a,b\n1,2\n")
	_, err = Open("t", path, Options{})
	assert.ErrorContains(t, err, path+": it is not a Parquet file")

	writeFile(t, path, magicAndZeros(content, 40))
	_, err = collect(t, request(t, mustOpen(t, path)))
	assert.ErrorContains(t, err, path+": column a, row group 0: the file is damaged")
}

func magicAndZeros(content []byte, zeros int) string {
	return string(slices.Concat(content[:4], make([]byte, zeros), content[4+zeros:]))
}
