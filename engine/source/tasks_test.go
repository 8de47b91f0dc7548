package source

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

var bigint = types.Of(types.BigInt)

// numbered returns rows whose columns are the row's number modulo each of the divisors.
func numbered(rows int, divisors ...int) *vector.Batch {
	b := &vector.Batch{Rows: rows}
	for _, divisor := range divisors {
		v := vector.New(bigint)
		for row := range rows {
			v.Slots = append(v.Slots, int64(row%divisor))
		}
		b.Columns = append(b.Columns, v)
	}
	return b
}

func writeRows(t testing.TB, path string, rows *vector.Batch, properties ...parquet.WriterProperty) string {
	return writeWithArrow(t, path, fieldsOf(rows), rows, properties...)
}

func compared(r Request, position int, operator string, n int64) Predicate {
	column := r.Scan.Columns[position]
	return Predicate{Cond: expr.NewPredicate(operator, column, expr.NewLiteral(column.Type, types.Value{Int: n}))}
}

func TestSparkTasks(t *testing.T) {
	const mb = 1 << 20
	for _, c := range []struct {
		megabytes []int64
		settings  map[string]string
		want      string
	}{
		{[]int64{1}, nil, "[[0:0-1]]"},
		{[]int64{100}, nil, "[[0:0-52] [0:52-100]]"},
		{[]int64{300}, nil, "[[0:0-128] [0:128-256] [0:256-300]]"},
		{[]int64{1, 3, 2, 2}, nil, "[[1:0-3 2:0-2] [3:0-2 0:0-1]]"},
		{[]int64{30}, map[string]string{conf.MaxFileSplit.Key: "10MB", conf.MaxFileTasks.Key: "2", conf.FileOpenCost.Key: "10MB"}, "[[0:0-10 0:10-20] [0:20-30]]"},
	} {
		settings, _, err := request(t, &arrowTable{}).Settings.WithAll(c.settings)
		require.NoError(t, err)
		var files []piece
		for i, size := range c.megabytes {
			files = append(files, piece{file: int32(i), end: size * mb})
		}
		var got [][]string
		for i, task := range sparkTasks(files, func(int32) bool { return true }, settings) {
			got = append(got, nil)
			for _, p := range task {
				got[i] = append(got[i], fmt.Sprintf("%d:%d-%d", p.file, p.start/mb, p.end/mb))
			}
		}
		assert.Equal(t, c.want, fmt.Sprint(got))
	}
}

func TestTasksCoverEachRowOnce(t *testing.T) {
	rows := numbered(600_000, math.MaxInt, 7)
	table := mustOpen(t, writeRows(t, filepath.Join(t.TempDir(), "t.parquet"), rows, parquet.WithMaxRowGroupLength(280_000), parquet.WithDataPageSize(50_000)))
	for tasks, settings := range map[int][]string{2: nil, 8: {"aqebench.sparkSizes", "false"}, 20: {"spark.sql.files.minPartitionNum", "20", "spark.sql.files.openCostInBytes", "10"}} {
		r := request(t, table, settings...)
		cut, err := Plan(r)
		require.NoError(t, err)
		assert.Contains(t, []int{tasks, tasks + 1}, cut.Len(), "the split size is rounded down, which can leave a sliver")
		got := mustCollect(t, r)
		assert.True(t, assert.ObjectsAreEqual(rows.Columns[0].Slots, got.Columns[0].Slots) && assert.ObjectsAreEqual(rows.Columns[1].Slots, got.Columns[1].Slots), settings)
	}
}

// counter passes every row and counts them.
type counter struct{ rows *int }

func (c counter) Select(b *vector.Batch, _ []int32) ([]int32, error) {
	*c.rows += b.Rows
	all := make([]int32, b.Rows)
	for i := range all {
		all[i] = int32(i)
	}
	return all, nil
}

func TestWorkThatAScanAvoids(t *testing.T) {
	for name, c := range map[string]struct {
		layout   layout
		position int
		lo, hi   int64
		tested   int
	}{
		"row groups outside the bounds": {layout{parquet.WithMaxRowGroupLength(1000), parquet.WithDictionaryDefault(false)}, 0, 4500, 4600, 1000},
		"pages outside the bounds": {
			layout{parquet.WithDictionaryDefault(false), parquet.WithPageIndexEnabled(true), parquet.WithBatchSize(100), parquet.WithDataPageSize(800)}, 0, 4500, 4599, 100,
		},
		"repeats of a dictionary's entries": {nil, 1, 0, 6, 7 + 1},
	} {
		r := request(t, mustOpen(t, writeRows(t, filepath.Join(t.TempDir(), "t.parquet"), numbered(10_000, math.MaxInt, 7), c.layout...)))
		tested := 0
		r.Predicates = []Predicate{{
			Columns: []int{c.position},
			Bounds:  func() (lo, hi types.Value, ok bool) { return types.Value{Int: c.lo}, types.Value{Int: c.hi}, true },
			New:     func() (Selector, error) { return counter{&tested}, nil },
		}}
		mustCollect(t, r)
		assert.Equal(t, c.tested, tested, name)
	}
}

func TestPredicateThatCanFailSeesOnlyRowsThatPassedThoseBefore(t *testing.T) {
	r := request(t, mustOpen(t, writeRows(t, filepath.Join(t.TempDir(), "t.parquet"), numbered(1000, 5))), "aqebench.batchRows", "10")
	quotient, err := expr.Resolve(r.Env, "div", expr.NewLiteral(bigint, types.Value{Int: 4}), r.Scan.Columns[0])
	require.NoError(t, err)
	isFour := Predicate{Cond: expr.NewPredicate(expr.Equal, quotient, expr.NewLiteral(bigint, types.Value{Int: 4}))}
	r.Predicates = []Predicate{compared(r, 0, expr.Greater, 0), isFour}
	assert.Equal(t, 200, mustCollect(t, r).Rows)
	r.Predicates = []Predicate{isFour}
	_, err = collect(t, r)
	assert.ErrorContains(t, err, "DIVIDE_BY_ZERO")
}

func TestFolders(t *testing.T) {
	dir := t.TempDir()
	narrow := vector.NewBatch([]types.Type{types.Of(types.Int)})
	narrow.Columns[0].Slots, narrow.Rows = []int64{-5}, 1
	writeRows(t, filepath.Join(dir, "day=2024-01-02", "n=1", "s=a%2Fb%3Dc", "part-0.parquet"), numbered(1, 9, 9))
	writeRows(t, filepath.Join(dir, "day=2024-01-02", "n=3000000000", "s=7", "part-0.parquet"), narrow)
	writeRows(t, filepath.Join(dir, "day=__HIVE_DEFAULT_PARTITION__", "n=2", "s=x+y", "part-0.parquet"), numbered(2, 9, 1))
	for name, content := range map[string]string{"_SUCCESS": "", "_metadata": "x", ".part-0.crc": "x", "_temporary/0/a.parquet": "x", "empty.parquet": ""} {
		writeFile(t, filepath.Join(dir, name), content)
	}
	table := mustOpen(t, dir)
	assert.Equal(t, "a bigint, b bigint, day date, n bigint, s string", schemaText(table))
	assert.Equal(t, 3, table.PartitionColumns())
	r := request(t, table)
	assert.ElementsMatch(t, []string{"0|0|2024-01-02|1|a/b=c", "-5|NULL|2024-01-02|3000000000|7", "0|0|NULL|2|x+y", "1|0|NULL|2|x+y"}, lines(mustCollect(t, r)))
	r.Scan.PartitionFilters, r.Output = []*expr.Expr{compared(r, 3, expr.Equal, 2).Cond}, []int{4}
	assert.Equal(t, []string{"x+y", "x+y"}, lines(mustCollect(t, r)))

	words := vector.NewBatch([]types.Type{types.Of(types.String)})
	words.Columns[0].AppendValue(types.Value{Str: "x"})
	words.Rows = 1
	added := writeRows(t, filepath.Join(dir, "day=2025-01-01", "n=1", "s=a", "part-0.parquet"), words)
	table, err := Refresh(table)
	require.NoError(t, err)
	assert.Len(t, Files(table), 4)
	_, err = collect(t, request(t, WithFiles(table, []string{added})))
	assert.ErrorContains(t, err, added+": column a is string there, but bigint in the table's first file")

	writeRows(t, filepath.Join(dir, "other=1", "part-0.parquet"), narrow)
	_, err = Open("t", dir, Options{})
	assert.ErrorContains(t, err, "CONFLICTING_PARTITION_COLUMN_NAMES")
}

func TestStatisticsAndSample(t *testing.T) {
	random, rows := rand.New(rand.NewPCG(1, 2)), numbered(200_000, math.MaxInt, 50, 1)
	for i := range rows.Columns[2].Slots {
		rows.Columns[2].Slots[i] = random.Int64N(1e9)
	}
	path := writeRows(t, filepath.Join(t.TempDir(), "t.parquet"), rows, append(layout{parquet.WithMaxRowGroupLength(50_000), parquet.WithDictionaryFor("c", false)}, layouts["dictionary"]...)...)
	table := mustOpen(t, path)
	assert.EqualValues(t, 200_000, RowCount(table))
	for field, want := range []ColumnStatistics{
		{Max: types.Value{Int: 199_999}, HasRange: true, Distinct: 200_000},
		{Max: types.Value{Int: 49}, HasRange: true, Distinct: 50},
	} {
		got, ok := ColumnStats(table, field)
		assert.True(t, ok)
		assert.Equal(t, want, got)
	}
	r := request(t, table)
	r.Predicates = []Predicate{compared(r, 2, expr.Less, 3e8)}
	kept, read, err := Sample(t.Context(), r, 2000)
	require.NoError(t, err)
	assert.EqualValues(t, 2000, read)
	assert.InDelta(t, 600, kept, 60)
}

func TestRange(t *testing.T) {
	for want, op := range map[string]plan.Range{
		"[[0 1 2] [3 4 5] [6 7 8 9]]": {End: 10, Step: 1, Slices: 3},
		"[[] [5] [2]]":                {Start: 5, End: -1, Step: -3, Slices: 3},
		"[[-9223372036854775808] [-1 9223372036854775806]]": {Start: math.MinInt64, End: math.MaxInt64, Step: math.MaxInt64, Slices: 2},
	} {
		got := make([][]int64, op.Slices)
		for slice := range got {
			reader := Range(&op, slice, 2)
			for b, _ := reader.Next(); b != nil; b, _ = reader.Next() {
				got[slice] = append(got[slice], b.Columns[0].Slots...)
			}
		}
		assert.Equal(t, want, fmt.Sprint(got))
	}
}

func TestArrowRoundTripAndCancellation(t *testing.T) {
	rows := randomRows(rand.New(rand.NewPCG(5, 6)), append(everyType, types.IntervalOf(types.Year, types.Month), types.IntervalOf(types.Day, types.Second)), 500)
	fields := fieldsOf(rows)
	whole := ToArrow(fields, rows)
	table, err := FromArrow("t", ArrowSchema(fields), []arrow.RecordBatch{whole.NewSlice(0, 123), whole.NewSlice(0, 0), whole.NewSlice(123, 500)}, Options{})
	require.NoError(t, err)
	requireSameRows(t, rows, mustCollect(t, request(t, table, "aqebench.batchRows", "50")))

	tasks, err := Plan(request(t, table))
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	reader, err := tasks.Open(ctx, 0)
	require.NoError(t, err)
	defer reader.Close()
	cancel()
	_, err = reader.Next()
	assert.ErrorIs(t, err, context.Canceled)
}
