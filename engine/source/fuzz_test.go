package source

import (
	"bytes"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/source/internal/csv"
	"github.com/aqebench/aqebench/engine/source/internal/parquet"
	"github.com/aqebench/aqebench/engine/source/internal/text"
	"github.com/aqebench/aqebench/engine/source/internal/window"
	"github.com/aqebench/aqebench/engine/types"
)

// readUntilFault looks at every value of a reader's first windows. An error ends it; a panic fails the test.
func readUntilFault(t *testing.T, r window.Reader, columns int) {
	defer r.Close()
	for round := range 40 {
		size, err := r.Advance(16)
		if size == 0 || err != nil {
			return
		}
		selection := [][]int32{nil, {int32(size - 1)}}[round%2]
		for column := range columns {
			if r.Summary(column); (round+column)%5 == 0 {
				continue
			}
			v, err := r.Read(column, selection)
			if err != nil {
				return
			}
			for row := range v.Len() {
				v.Value(row)
			}
			if dictionary, _ := r.Dictionary(column); dictionary != nil {
				codes, _ := r.Codes(column, selection)
				for _, code := range codes {
					require.True(t, code >= 0 && int(code) <= dictionary.Len())
				}
			}
		}
	}
}

func smallParquetFiles(t testing.TB) (files [][]byte) {
	rows := randomRows(rand.New(rand.NewPCG(1, 2)), everyType, 30)
	for _, name := range slices.Sorted(maps.Keys(layouts)) {
		content, err := os.ReadFile(writeRows(t, filepath.Join(t.TempDir(), "t.parquet"), rows, layouts[name]...))
		require.NoError(t, err)
		files = append(files, content)
	}
	return files
}

func readEveryColumn(t *testing.T, content []byte) {
	file := bytes.NewReader(content)
	footer, err := parquet.ReadFooter(file, file.Size())
	if err != nil {
		return
	}
	for _, c := range footer.Columns {
		if c.Unsupported == "" {
			footer.Facts(&c, file)
			request := parquet.Request{Columns: []parquet.Wanted{{Column: &c, Type: c.Type}}, Stretches: footer.Stretches(0, file.Size(), false)}
			readUntilFault(t, parquet.NewReader(file, footer, request), 1)
		}
	}
}

func FuzzParquet(f *testing.F) {
	for _, content := range smallParquetFiles(f) {
		f.Add(content)
	}
	f.Fuzz(readEveryColumn)
}

func TestChangedBytesNeverPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, original := range smallParquetFiles(t) {
		for range 100 {
			content := slices.Clone(original)
			for range 1 + random.IntN(12) {
				at := random.IntN(len(content))
				content[at] = []byte{0, 0xFF, content[at] + 1, content[at] - 2, byte(random.Uint32())}[random.IntN(5)]
			}
			readEveryColumn(t, content)
		}
	}
}

func FuzzCSV(f *testing.F) {
	f.Add([]byte("Title\n\na,b,c\r\n1,\"x\"\"\ny\",2020-01-01 10:00:00.5+01:00\n2.5,\"\\\"z\",\n"), 0)
	f.Add([]byte("a;b;c\n1.234,5;29 Feb 2024 1:05 PM;($5)\na;b;c\nTotal;;1\n"), 0)
	f.Add([]byte("a;b\r1;true\r;\r"), 5)
	f.Fuzz(func(t *testing.T, content []byte, start int) {
		file := csv.File{ReaderAt: bytes.NewReader(content)}
		layout, err := csv.ReadLayout(io.NewSectionReader(file, 0, int64(len(content))), csv.Hints{NoHeader: start%2 == 1})
		spellings, _ := text.Customs{}.Spellings()
		survey := csv.Survey{Spellings: spellings}
		if err == nil {
			_, err = survey.Add(file, layout, csv.WholeFile, 1)
		}
		if err != nil || start < 0 || start > len(content) {
			return
		}
		_, _ = survey.CheckRows(file, layout, true)
		var wanted []csv.Wanted
		for i, column := range survey.Columns {
			reading := column.Reading(text.Setting{CommasLikely: true})
			wanted = append(wanted, csv.Wanted{Field: types.Field{Type: reading.Type}, Position: i, Spelling: reading.Spelling})
		}
		r, err := csv.NewReader(file, layout, csv.Range{Start: int64(start), End: int64(start) + 30}, wanted, time.UTC)
		require.NoError(t, err)
		readUntilFault(t, r, len(wanted))
	})
}
