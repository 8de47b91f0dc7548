package source

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aqebench/aqebench/engine/types"
)

func openCSV(t *testing.T, content string, opts CSVOptions) (schema string, rows []string, warnings string) {
	table, err := Open("t", writeFile(t, filepath.Join(t.TempDir(), "t.csv"), content), Options{CSV: opts})
	require.NoError(t, err, content)
	return schemaText(table), lines(mustCollect(t, request(t, table))), strings.Join(Warnings(table, []int{0, 1, 2}), "\n")
}

func listed(kind types.Kind) []types.Field { return []types.Field{{Name: "v", Type: types.Of(kind)}} }

func TestSpellingsOfAColumn(t *testing.T) {
	semicolons := CSVOptions{Separator: ';'}
	for _, c := range []struct {
		values string
		opts   CSVOptions
		// want is the type and the values. If it is empty, they are strings as written.
		want, warning string
	}{
		{values: "29-Feb-2024|2-JAN-2024", want: "date 2024-02-29|2024-01-02"},
		{values: "Feb 29, 2024|2 January 2024", want: "date 2024-02-29|2024-01-02"},
		{values: "01/02/2024|29/02/2024", want: "date 2024-02-01|2024-02-29"},
		{values: "1/2/2024|2/29/2024", want: "date 2024-01-02|2024-02-29"},
		{values: "01.02.2024|29.02.2024", want: "date 2024-02-01|2024-02-29"},
		{values: "1/1/2023|1/1/2024", want: "date 2023-01-01|2024-01-01"},
		{values: "2/29/2024 1:05 PM|1/2/2024 12:00:01 am|1/3/2024", want: "timestamp 2024-02-29 13:05:00|2024-01-02 00:00:01|2024-01-03 00:00:00"},
		{values: "29.02.2024 13:05:00.25", want: "timestamp 2024-02-29 13:05:00.25"},
		{values: "2024/2/29|2024-03-01", opts: semicolons, want: "date 2024-02-29|2024-03-01"},
		{values: "1,234.50|7|−2", want: "double 1234.5|7.0|-2.0"},
		{values: "1,200|1,234,567", want: "int 1200|1234567"},
		{values: "1.200|1.234,5", want: "double 1200.0|1234.5"},
		{values: "1'234|3\u00A0000\u00A0000\u00A0000", want: "bigint 1234|3000000000"},
		{values: "1,000|-0,25", opts: semicolons, want: "double 1.0|-0.25"},
		{values: "1.234|2.500", want: "double 1.234|2.5"},

		{values: "1.2.3|1.10.0"},
		{values: "10.0.0.1|192.168.100.200"},
		{values: "1,2,3|12,34,567"},
		{values: "01/02/2024|03/04/2024", warning: `line 2: "01/02/2024" may have the day or the month first, so column v is read as a string; give CREATE TEMP VIEW the option dateFormat, such as 'd/M/yyyy'`},
		{values: "01.02.2024", warning: "such as 'dd.MM.yyyy'"},
		{values: "14.2.1000", warning: "a date or a version"},
		{values: "29-Feb-24", warning: "without its century"},
		{values: "13/1/2024|14/1/2024|1/15/2024", warning: `line 4: "1/15/2024" is unlike`},
		{values: "7|1,000|2,500", warning: `line 3: "1,000" may have a mark of thousands or of a fraction`},
		{values: "1.234|2.500", opts: semicolons, want: "double 1.234|2.5", warning: "the option locale"},
		{values: "1,2|3", warning: "or a list"},
		{values: "192.168.100.200", opts: semicolons, warning: "or an address"},
		{values: "$1,234.50|-$2", warning: `"$1,234.50" may be a number with a currency`},
		{values: "5%|12.5 %", warning: "list its type"},
		{values: "1|n/a|2|n/a|n/a", warning: `line 3: "n/a" is unlike the numbers`},

		{values: "01/02/2024", opts: CSVOptions{DateFormat: "MM/dd/yyyy"}, want: "date 2024-01-02"},
		{values: "2024-01-02", opts: CSVOptions{DateFormat: "yyyy-dd-MM"}, want: "date 2024-02-01"},
		{values: "20240229", opts: CSVOptions{DateFormat: "yyyyMMdd"}, want: "int 20240229"},
		{values: "20240229", opts: CSVOptions{DateFormat: "yyyyMMdd", Schema: listed(types.Date)}, want: "date 2024-02-29"},
		{values: "1/2/24 10h+02", opts: CSVOptions{TimestampFormat: "d/M/yy H'h'X"}, want: "timestamp 2024-02-01 08:00:00"},
		{values: "1,000", opts: CSVOptions{DecimalMark: '.'}, want: "int 1000"},
		{values: "1,250", opts: CSVOptions{DecimalMark: ','}, want: "double 1.25"},
		{values: "1.250", opts: CSVOptions{DecimalMark: ','}, want: "int 1250"},
		{values: "1,000", opts: CSVOptions{Schema: listed(types.Int)}, want: "int 1000"},
		{values: "$1,234.50|-$2|($3)|4-|5 %", opts: CSVOptions{Schema: listed(types.Double)}, want: "double 1234.5|-2.0|-3.0|-4.0|5.0"},
		{values: "1|n/a", opts: CSVOptions{Null: "n/a"}, want: "int 1|NULL"},
		{values: "1,234.50|v|Total", opts: CSVOptions{Schema: listed(types.String)}},
		{values: "29-Feb-2024|v", opts: CSVOptions{NoInference: true}},
	} {
		schema, rows, warnings := openCSV(t, "v\n\""+strings.ReplaceAll(c.values, "|", "\"\n\"")+"\"\n", c.opts)
		if c.want == "" {
			c.want = "string " + c.values
		}
		assert.Equal(t, "v "+c.want, schema+" "+strings.Join(rows, "|"))
		assert.Contains(t, warnings, c.warning, c.values)
		assert.Equal(t, c.warning == "", warnings == "", "%s: %s", c.values, warnings)
	}
}

func TestAListedTypeIsNoLicenceToGuess(t *testing.T) {
	for _, c := range []struct {
		kind        types.Kind
		value, want string
	}{
		{types.Date, "01/02/2024", "valid date; give CREATE TEMP VIEW the option dateFormat"},
		{types.Date, "24-01-13", "valid date; give CREATE TEMP VIEW the option dateFormat"},
		{types.Double, "1,000", "valid double; give CREATE TEMP VIEW the option locale"},
		{types.Int, "1.000", "valid int"},
	} {
		table, err := Open("t", writeFile(t, filepath.Join(t.TempDir(), "t.csv"), "v\n\""+c.value+"\"\n"), Options{CSV: CSVOptions{Schema: listed(c.kind)}})
		require.NoError(t, err)
		_, err = collect(t, request(t, table))
		assert.ErrorContains(t, err, `line 2: "`+c.value+`" in column v is not a `+c.want)
	}
}

func TestDecimalCommasInOneColumnSettleAnother(t *testing.T) {
	_, rows, warnings := openCSV(t, "a;b;c\n1,5;1.200;0.5\n", CSVOptions{})
	assert.Equal(t, []string{"1.5|1200|0.5"}, rows)
	assert.Empty(t, warnings)
}

func TestRowsThatAreNoData(t *testing.T) {
	const header, body = "item,kg,price\n", "a,1,2.5\nb,2,\"1,000.25\"\nc,4,3\n"
	for content, want := range map[string]string{
		header + ",kg,$\n" + body:            `line 2: ",kg,$" looks like units or a second header`,
		"Goods,,Money\n" + header + body:     `line 2: "item,kg,price" looks like units or a second header`,
		header + body + "Total,,\"1,006\"\n": `line 5: "Total,,1,006" is the total of the rows above`,
	} {
		_, err := Open("t", writeFile(t, filepath.Join(t.TempDir(), "t.csv"), content), Options{})
		assert.ErrorContains(t, err, "t.csv: "+want)
		_, rows, _ := openCSV(t, content, CSVOptions{NoInference: true})
		assert.Len(t, rows, 4)
	}
	for _, c := range []struct {
		content string
		rows    int
		warning string
	}{
		{header + body + header + body + "\xEF\xBB\xBF" + header + body, 9, ""},
		{header + body + "item,8,8\n", 4, ""},
		{header + body + ",9,9\n", 4, ""},
		{header + body + "Total,9,9\n", 4, `line 5: "Total,9,9" may be a total, but is read as data`},
		{header + body + ",7,\n", 4, `line 5: ",7," may be a total`},
		{header + "z,NA,NA\n" + body, 4, `line 2: "NA" is unlike`},
		{"a,b\nx,y\na,b\n", 2, "line 3: the row repeats the header, but is read as data"},
		{"1,2\n3,4\n1,2\n", 2, "line 3: the row repeats the header"},
	} {
		_, rows, warnings := openCSV(t, c.content, CSVOptions{})
		assert.Len(t, rows, c.rows, c.content)
		assert.Contains(t, warnings, c.warning)
		assert.Equal(t, c.warning == "", warnings == "", "%s: %s", c.content, warnings)
	}
}

func TestSamplesOfALargeCSVSettleNothingInDoubt(t *testing.T) {
	padding := "," + strings.Repeat("x", 1000) + "\n"
	const rows = fullSurveyBytes / 1000
	for _, usual := range []string{"1/2/2024", "1/1/2024"} {
		filler := strings.Repeat(usual+padding, rows)
		_, got, warnings := openCSV(t, "a,b\n"+filler+filler[:100*len(usual+padding)]+"1/13/2024,y\n"+filler, CSVOptions{})
		assert.Equal(t, "2024-01-13|y", got[rows+100])
		assert.Empty(t, warnings)
	}
	_, err := Open("t", writeFile(t, filepath.Join(t.TempDir(), "t.csv"), "a,b\n"+strings.Repeat("1"+padding, rows)+"2097,Total\n"), Options{})
	assert.ErrorContains(t, err, "line 2099")
}

func TestFilesThatSpellAColumnDifferently(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "1.csv"), "a\n1/13/2024\n")
	writeFile(t, filepath.Join(dir, "2.csv"), "a\n13/1/2024\n")
	table := mustOpen(t, dir)
	assert.Equal(t, "a string", schemaText(table))
	assert.Contains(t, Warnings(table, []int{0})[0], `1.csv: line 2: "1/13/2024" is not written like all the other values`)
}
