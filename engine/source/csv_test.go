package source

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/types"
)

func gzipped(t *testing.T, content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const clean = "id,name,price\n1,\"a, \"\"b\"\"\",1.5\n2,,2\n3,5\" disk,\n"
	for name, content := range map[string]string{
		"clean.csv":          clean,
		"no last line.csv":   strings.TrimSuffix(clean, "\n"),
		"BOM.csv":            "\xEF\xBB\xBF" + clean,
		"CRLF.csv":           strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR.csv":             strings.ReplaceAll(clean, "\n", "\r"),
		"empty rows.csv":     "\n" + strings.ReplaceAll(clean, "\n", "\n\n,,\n  \n"),
		"title.csv":          "Stock list\nas of today\n\n" + clean,
		"padded title.csv":   "Stock list,,\n,,\n" + clean,
		"last separator.csv": strings.ReplaceAll(clean, "\n", ",\n"),
		"semicolons.csv":     "sep=;\nid;name;price\n1;\"a, \"\"b\"\"\";1.5\n2;;2\n3;5\" disk;\n",
		"decimal commas.csv": "id;name;price\n1;\"a, \"\"b\"\"\";1,5\n2;;2\n3;5\" disk;\n",
		"typed.csv":          "id, name, price\n1, \"a, \"\"b\"\"\", 1.5\n2, , 2\n3, 5\" disk, \n",
		"tabs.tsv":           "id\tname\tprice\n1\t\"a, \"\"b\"\"\"\t1.5\n2\t\t2\n3\t5\" disk\t\n",
		"backslashes.csv":    strings.ReplaceAll(clean, `""b""`, `\"b\"`),
		"spaces.csv":         "id , name, price\n 1, \"a, \"\"b\"\"\" , 1.5\n\"2\",\"\",2 \n3,5\" disk, \n",
		"packed.csv.gz":      gzipped(t, clean),
	} {
		table := mustOpen(t, writeFile(t, filepath.Join(t.TempDir(), name), content))
		assert.Equal(t, "id int, name string, price double", schemaText(table), name)
		assert.Equal(t, []string{`1|a, "b"|1.5`, "2|NULL|2.0", `3|5" disk|NULL`}, lines(mustCollect(t, request(t, table))), name)
	}
}

func TestCSVTypes(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "t.csv"), `a,b,c,d,e,f,,x,X
1,1,true,2024-02-29,2024-01-01,2023-02-29,,1e3,1
3000000000,123456789012345678901,FALSE,1900/3/1,2024-07-01T12:00:00.25+02:00,2023-02-28,,-Inf,0x10
`)
	zone, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	table, err := Open("t", path, Options{Zone: zone})
	require.NoError(t, err)
	assert.Equal(t, "a bigint, b decimal(21,0), c boolean, d date, e timestamp, f string, _c6 string, x7 double, X8 string", schemaText(table))
	assert.Equal(t, []string{
		"1|1|true|2024-02-29|2024-01-01 05:00:00|2023-02-29|NULL|1000.0|1",
		"3000000000|123456789012345678901|false|1900-03-01|2024-07-01 10:00:00.25|2023-02-28|NULL|-Infinity|0x10",
	}, lines(mustCollect(t, request(t, table))))
}

func TestDbgenFile(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "t.tbl"), "1|a, b|9.995|\n2|c, d|-1|\n")
	assert.Equal(t, "_c0 int, _c1 string, _c2 double", schemaText(mustOpen(t, path)))
	schema := []types.Field{{Name: "k", Type: types.Of(types.BigInt)}, {Name: "s", Type: types.Of(types.String)}, {Name: "p", Type: types.DecimalOf(15, 2)}}
	table, err := Open("t", path, Options{CSV: CSVOptions{Schema: schema}})
	require.NoError(t, err)
	assert.Equal(t, []string{"1|a, b|10.00", "2|c, d|-1.00"}, lines(mustCollect(t, request(t, table))))
}

func TestCSVErrorsNameFileAndLine(t *testing.T) {
	for content, want := range map[string]string{
		"a,b\n1,2\n3,4\n\n5\n":      "line 5: the row has 1 fields",
		"a,b\n1,2\n3,4\n5,6,7\n":    "line 4: the row has 3 fields",
		"a,b\n1,\"x\ny\"\n2,\"z\n":  "line 4: a quote is not closed",
		"a,b\n1,2\n3,\"x\"y\n":      "line 3: text follows a closing quote",
		"a,b\n1,2\n3,caf\xE9\n":     "line 3: is not UTF-8",
		"\xFF\xFEa\x00,\x00b\x00\n": "it is saved as UTF-16",
	} {
		path := writeFile(t, filepath.Join(t.TempDir(), "t.csv"), content)
		_, err := Open("t", path, Options{})
		assert.ErrorContains(t, err, path+": "+want)
	}
}

func TestCSVPiecesCoverEachRowOnce(t *testing.T) {
	var want []string
	for i := range 300 {
		want = append(want, fmt.Sprintf("%d|x%s", i, strings.Repeat("y", i%17)))
	}
	table := mustOpen(t, writeFile(t, filepath.Join(t.TempDir(), "t.csv"), "a|b\r\n"+strings.Join(want, "\r\n")))
	for _, split := range []string{"3", "16", "1000"} {
		assert.Equal(t, want, lines(mustCollect(t, request(t, table, "spark.sql.files.maxPartitionBytes", split))), split)
	}
}

func TestLateSurpriseInLargeCSVIsMendedByRefresh(t *testing.T) {
	filler := strings.Repeat("1,"+strings.Repeat("x", 61)+"\n", fullSurveyBytes/64)
	for surprise, want := range map[string]string{"1.5,x\n": "1.5|x", "2,\"x\n3,y\"\n": "2|x\n3,y"} {
		table := mustOpen(t, writeFile(t, filepath.Join(t.TempDir(), "t.csv"), "a,b\n"+filler+filler[:64*1000]+surprise+filler))
		_, err := collect(t, request(t, table))
		require.True(t, IsStaleSample(err), err)
		assert.ErrorContains(t, err, fmt.Sprintf("line %d:", fullSurveyBytes/64+1002))
		table, err = Refresh(table)
		require.NoError(t, err)
		rows := mustCollect(t, request(t, table))
		assert.Equal(t, 2*fullSurveyBytes/64+1001, rows.Rows)
		assert.Equal(t, []string{want}, lines(rows.Slice(fullSurveyBytes/64+1000, fullSurveyBytes/64+1001)))
	}
}

func TestCSVFilesAreMatchedByHeader(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "1.csv"), "a,b,c\n1,x,5\n")
	writeFile(t, filepath.Join(dir, "2.csv"), "B;A\ny;2.5\n")
	assert.Equal(t, []string{"1.0|x|5", "2.5|y|NULL"}, lines(mustCollect(t, request(t, mustOpen(t, dir)))))
}
