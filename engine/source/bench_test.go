package source

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	arrowparquet "github.com/apache/arrow-go/v18/parquet"
	parquetfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/source/internal/parquet"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// salesRows has a key, a day, a quantity, a price and a remark.
func salesRows(rows int) *vector.Batch {
	random, b := rand.New(rand.NewPCG(1, 2)), numbered(rows, math.MaxInt, 1, 1, 1)
	for column, limit := range []int64{2500, 50, 1e7} {
		for row := range rows {
			b.Columns[column+1].Slots[row] = random.Int64N(limit)
		}
	}
	remarks, words := vector.New(types.Of(types.String)), strings.Fields("some orders arrive late while other parcels wait quietly beside the door")
	for range rows {
		remarks.AppendValue(types.Value{Str: words[random.IntN(12)] + " " + words[random.IntN(12)] + " " + fmt.Sprint(random.IntN(1000))})
	}
	b.Columns = append(b.Columns, remarks)
	return b
}

func BenchmarkScan(b *testing.B) {
	rows, dir := salesRows(1<<20), b.TempDir()
	w, err := CreateParquet(filepath.Join(dir, "t.parquet"), fieldsOf(rows))
	require.NoError(b, err)
	for start := 0; start < rows.Rows; start += 4096 {
		require.NoError(b, w.Write(rows.Slice(start, start+4096)))
	}
	require.NoError(b, w.Close())
	writeFile(b, filepath.Join(dir, "t.csv"), "a|b|c|d|e\n"+strings.Join(lines(rows), "\n"))
	for _, format := range []string{"parquet", "csv"} {
		r := request(b, mustOpen(b, filepath.Join(dir, "t."+format)))
		for _, percent := range []int64{100, 50, 2} {
			r.Predicates = []Predicate{compared(r, 1, expr.Less, 25*percent)}
			b.Run(fmt.Sprintf("%s/pass=%d%%", format, percent), func(b *testing.B) {
				for b.ReportAllocs(); b.Loop(); {
					require.NoError(b, forEachBatch(b, r, func(*vector.Batch) {}))
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows.Rows), "ns/row")
			})
		}
	}
}

func BenchmarkFooter(b *testing.B) {
	rows := randomRows(rand.New(rand.NewPCG(1, 2)), everyType, 500)
	content, err := os.ReadFile(writeRows(b, filepath.Join(b.TempDir(), "t.parquet"), rows, arrowparquet.WithMaxRowGroupLength(10)))
	require.NoError(b, err)
	file := bytes.NewReader(content)
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			_, err = parquet.ReadFooter(file, file.Size())
		}
	})
	require.NoError(b, err)
	b.Run("arrow-go", func(b *testing.B) {
		for b.Loop() {
			_, err = parquetfile.NewParquetReader(file)
		}
	})
	require.NoError(b, err)
}
