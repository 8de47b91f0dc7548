package querygen

import (
	"fmt"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

// kind is a SQL type.
type kind string

const (
	intKind     kind = "int"
	bigintKind  kind = "bigint"
	decimalKind kind = "decimal(9,2)"
	wideKind    kind = "decimal(28,4)"
	doubleKind  kind = "double"
	stringKind  kind = "string"
	dateKind    kind = "date"
	booleanKind kind = "boolean"
)

var kinds = []kind{intKind, intKind, intKind, bigintKind, bigintKind, decimalKind, wideKind, doubleKind, stringKind, stringKind, dateKind, booleanKind}

func (k kind) isIntegral() bool { return k == intKind || k == bigintKind }
func (k kind) isExact() bool    { return k.isIntegral() || k == decimalKind || k == wideKind }

// edges are the values of each type at which engines go wrong, as text to cast.
var edges = map[kind][]string{
	intKind:     {"0", "1", "-1", "2", "2147483647", "-2147483648", "65536", "-7"},
	bigintKind:  {"0", "1", "-1", "3", "9223372036854775807", "-9223372036854775808", "4294967296", "2147483648"},
	decimalKind: {"0", "1", "-1", "0.01", "9999999.99", "-9999999.99", "2.5"},
	wideKind:    {"0", "1", "-0.0001", "999999999999999999999999.9999", "-999999999999999999999999.9999", "922337203685477.5808", "2.5"},
	doubleKind:  {"0.0", "-0.0", "1", "NaN", "Infinity", "-Infinity", "1.7976931348623157E308", "4.9E-324", "2.5"},
	stringKind:  {"", " ", "1", "k1", "K1", "k1 ", "é", "日本語", "😀", "a%_", "a long string that is equal to the next up to here: 1", "a long string that is equal to the next up to here: 2"},
	dateKind:    {"1970-01-01", "1969-12-31", "2020-02-29", "2020-01-02", "9999-12-31", "1600-01-01"},
	booleanKind: {"true", "false"},
}

func (k kind) cast(sql string) string { return "CAST(" + sql + " AS " + string(k) + ")" }

// tryCast gives NULL where a value does not fit.
func (k kind) tryCast(sql string) string { return "TRY_" + k.cast(sql) }

// numbered maps a small whole number to a value of the kind, so that columns of one kind have values in common.
func (k kind) numbered(n string) string {
	switch k {
	case decimalKind, wideKind, doubleKind:
		return k.cast(n + " * 0.5")
	case stringKind:
		return "concat('k', " + n + ")"
	case dateKind:
		return "date_add(DATE '2020-01-01', " + intKind.cast(n) + ")"
	case booleanKind:
		return "(" + n + " % 2 = 1)"
	}
	return k.cast(n)
}

// Storage says where a table's rows are.
type Storage int

// The kinds of storage. Each has size estimates and scans of its own.
const (
	View Storage = iota
	Parquet
	// Arrow is batches in memory. Golden files and Spark take Parquet in its place.
	Arrow
	// Folders is Parquet in a key=value folder for each value of FolderColumn.
	Folders
	// Cached is Parquet under CACHE LAZY TABLE.
	Cached
)

// FolderColumn is an int column that every table has, with the values from 0 up to its Folders.
const FolderColumn = "p"

// Table is a table, given as the query that makes its rows.
type Table struct {
	Name, SQL string
	Storage   Storage
	Folders   int

	rows    float64
	columns []column
}

// column is a value that a query can use.
type column struct {
	sql  string
	kind kind
	// repeats estimates how many rows have its most frequent value, which bounds what a join on it gives.
	repeats float64
}

// maxListedRows is the most rows that are written out as VALUES.
const maxListedRows = 30

func drawTable(t *rapid.T, name string, salt uint64) Table {
	d := newDice(rapid.Uint64().Draw(t, "seed"), salt)
	rows := pick(d, []int{0, 1, 4, 8, 12, 20, 20, 30, 30, 30, 40, 40, 60, 60, 60, 100, 100, 100, 200, 400})
	if d.percent(1) {
		rows = 5000 // more than a batch of the default size
	}
	rows = (rows*(1<<heads(t, 4)) + 3) / 4
	table := Table{Name: name, Storage: pick(d, []Storage{Parquet, Parquet, Parquet, Arrow, Arrow, Arrow, Arrow, Folders, Cached}), Folders: min(rows, 3), rows: float64(rows)}
	if table.Storage == Folders && rows == 0 {
		table.Storage = Parquet
	}
	list := []string{"id", intKind.cast("id % 3") + " AS " + FolderColumn}
	table.columns = []column{{"id", bigintKind, 1}, {FolderColumn, intKind, max(1, table.rows/3)}}
	for i, k := range []kind{intKind, intKind, stringKind, pick(d, kinds), pick(d, kinds), pick(d, kinds)} {
		sql, share := values(d, k, rows)
		c := column{string(rune('a' + i)), k, max(1, share*table.rows)}
		list, table.columns = append(list, sql+" AS "+c.sql), append(table.columns, c)
	}
	source := fmt.Sprintf("range(0, %d, 1, %d)", rows, 1+d.IntN(5))
	// Views are rare because planning their long expressions takes most of a query's time.
	if d.percent(7) {
		table.Storage = View
	}
	if table.Storage == View && rows > 0 && rows <= maxListedRows {
		ids := make([]string, rows)
		for i := range ids {
			ids[i] = "(" + strconv.Itoa(i) + "L)"
		}
		source = "VALUES " + strings.Join(ids, ", ") + " AS v(id)"
	}
	table.SQL = "SELECT " + strings.Join(list, ",\n  ") + "\nFROM " + source
	return table
}

// values returns a column as an expression of id, and the share of rows that have its most frequent value.
func values(d dice, k kind, rows int) (sql string, share float64) {
	// An optimizer may apply a view's expressions to any column that a join equates with id, so none may overflow.
	const id = "(id % 30000)"
	roll := func(sides int) string {
		return fmt.Sprintf("((%s + 17) * (%[1]s + %d) * 7919 %% 10007 %% %d)", id, d.IntN(1000), sides)
	}
	distinct := pick(d, []int{2, 5, 20, 20, 100, rows + 1, rows + 1})
	number := d.word(roll(distinct), fmt.Sprintf("(id %% %d)", distinct), fmt.Sprintf("(%s DIV %d)", id, rows/distinct+1))
	if d.percent(6) {
		number = "(" + number + " * 101)"
	}
	if sql, share = k.numbered(number), 1/float64(distinct); k == booleanKind {
		share = 1
	}
	override := func(percent int, value string) {
		sql, share = fmt.Sprintf("IF(%s < %d, %s, %s)", roll(100), percent, value, sql), max(share, float64(percent)/100)
	}
	if d.percent(35) {
		override(pick(d, []int{30, 60, 90}), k.numbered(strconv.Itoa(d.IntN(3))))
	}
	if d.percent(30) {
		edge := "CASE " + roll(len(edges[k]))
		for i, text := range edges[k] {
			edge += fmt.Sprintf(" WHEN %d THEN '%s'", i, text)
		}
		override(pick(d, []int{10, 50}), k.cast(edge+" END"))
	}
	if d.percent(50) {
		override(pick(d, []int{5, 5, 5, 5, 20, 20, 20, 20, 70, 100}), "NULL")
	}
	return sql, share
}
