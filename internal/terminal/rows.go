package terminal

import (
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results"
)

// Rows lays out a result's first rows, at most limit of them, as a table with their count below it.
func Rows(r *backend.Result, limit int) string {
	var rows [][]string
	total := 0
	for _, part := range partsOf(r) {
		for row := range part {
			if total++; total <= limit {
				rows = append(rows, Texts(row))
			}
		}
	}
	header := make([]string, len(r.Columns))
	for i, column := range r.Columns {
		header[i] = column.Name
	}
	// As in Spark's shell, a plan is shown as it is.
	if slices.Equal(header, []string{"plan"}) && total == 1 && len(rows) == 1 && strings.HasPrefix(rows[0][0], "== ") {
		return strings.TrimRight(rows[0][0], "\n") + "\n"
	}
	out := Table(header, rows, func(column int) bool { return isNumeric(r.Columns[column].Type) })
	switch {
	case total > limit:
		return out + fmt.Sprintf("the first %d of %d rows; --max-rows or --format csv shows more\n", limit, total)
	case total == 1:
		return out + "1 row\n"
	}
	return out + fmt.Sprintf("%d rows\n", total)
}

func partsOf(r *backend.Result) []iter.Seq[[]*string] {
	if r.Parts == nil {
		return []iter.Seq[[]*string]{r.Rows}
	}
	return r.Parts
}

// Texts returns a row's values, with the word NULL for those that are missing.
func Texts(row []*string) []string {
	texts := make([]string, len(row))
	for i, value := range row {
		if texts[i] = "NULL"; value != nil {
			texts[i] = *value
		}
	}
	return texts
}

func isNumeric(sqlType string) bool {
	return strings.HasPrefix(sqlType, "decimal") || slices.Contains([]string{"tinyint", "smallint", "int", "bigint", "float", "double"}, sqlType)
}

// WriteCSV writes the rows, if asked under a header. As in Spark, NULL is an empty field and an empty string is "",
// a difference that encoding/csv cannot write.
func WriteCSV(w io.Writer, r *backend.Result, withHeader bool) error {
	header := make([]*string, len(r.Columns))
	for i := range r.Columns {
		header[i] = &r.Columns[i].Name
	}
	if withHeader {
		if _, err := w.Write(appendCSV(nil, header)); err != nil {
			return err
		}
	}
	return writeRows(w, r, 0, appendCSV)
}

// writeRows encodes the result's parts side by side and writes them in order, less the very first skip bytes.
func writeRows(w io.Writer, r *backend.Result, skip int, appendRow func([]byte, []*string) []byte) error {
	parts := partsOf(r)
	ahead := make([]chan []byte, min(len(parts), 2*runtime.GOMAXPROCS(0)))
	start := func(part int, text []byte) {
		if part < len(parts) {
			go func() {
				for row := range parts[part] {
					text = appendRow(text, row)
				}
				ahead[part%len(ahead)] <- text
			}()
		}
	}
	for part := range ahead {
		ahead[part] = make(chan []byte, 1)
		start(part, nil)
	}
	for part := range parts {
		text := <-ahead[part%len(ahead)]
		skipped := min(skip, len(text))
		if _, err := w.Write(text[skipped:]); err != nil {
			return err
		}
		skip -= skipped
		start(part+len(ahead), text[:0])
	}
	return nil
}

// The bytes that a value cannot hold as they are.
const specialInCSV, specialInJSON = 1, 2

var specials = func() (kinds [256]uint8) {
	for c := range kinds {
		if strings.ContainsRune(",\"\r\n", rune(c)) {
			kinds[c] |= specialInCSV
		}
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			kinds[c] |= specialInJSON
		}
	}
	return kinds
}()

func specialsIn(text string) (kinds uint8) {
	for i := range len(text) {
		kinds |= specials[text[i]]
	}
	return kinds
}

func appendCSV(line []byte, row []*string) []byte {
	for i, value := range row {
		if i > 0 {
			line = append(line, ',')
		}
		switch {
		case value == nil:
		case *value == "" || specialsIn(*value)&specialInCSV != 0:
			line = append(append(append(line, '"'), strings.ReplaceAll(*value, `"`, `""`)...), '"')
		default:
			line = append(line, *value...)
		}
	}
	return append(line, '\n')
}

type jsonShuffle struct {
	*results.Shuffle
	Stage    int   `json:"stage"`
	Rows     int64 `json:"rows"`
	DataSize int64 `json:"data_size"`
}

// jsonResult is all of a result's JSON but its rows, which are streamed.
type jsonResult struct {
	Columns     []backend.Column   `json:"columns"`
	InitialPlan string             `json:"initial_plan"`
	FinalPlan   string             `json:"final_plan"`
	Shuffles    []jsonShuffle      `json:"shuffles"`
	Decisions   []results.Decision `json:"decisions,omitempty"`
	Steps       []results.Step     `json:"steps,omitempty"`
	FinalPlans  []string           `json:"final_plans,omitempty"`
	AllOrders   bool               `json:"all_stage_orders,omitempty"`
	WallNanos   int64              `json:"wall_ns"`
}

// WriteJSON writes a result, with its plans, shuffles and decisions, as one line.
func WriteJSON(w io.Writer, r *backend.Result) error {
	q := &r.Query
	record := jsonResult{r.Columns, q.InitialPlan, q.FinalPlan, []jsonShuffle{}, q.Decisions, q.Steps, r.FinalPlans, r.AllOrders, q.Wall.Nanoseconds()}
	for _, stage := range AdaptiveShuffles(q) {
		record.Shuffles = append(record.Shuffles, jsonShuffle{stage.Shuffle, stage.ID, stage.Rows, stage.DataSize})
	}
	head, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, `%s,"rows":[`, head[:len(head)-1]); err != nil {
		return err
	}
	floating := make([]bool, len(r.Columns))
	for i, column := range r.Columns {
		floating[i] = column.IsFloating()
	}
	if err := writeRows(w, r, len(","), func(line []byte, row []*string) []byte { return appendJSON(line, row, floating) }); err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, "]}")
	return err
}

// appendJSON starts with a comma. It leaves to encoding/json, which allocates, only the values that need escapes.
func appendJSON(line []byte, row []*string, floating []bool) []byte {
	line = append(line, ",["...)
	for i, value := range row {
		if i > 0 {
			line = append(line, ',')
		}
		switch {
		case value == nil:
			line = append(line, "null"...)
		case floating[i] && strings.Contains(*value, "E"):
			line = append(appendFloat(append(line, '"'), *value), '"')
		case specialsIn(*value)&specialInJSON != 0:
			encoded, _ := json.Marshal(*value) // A string always encodes.
			line = append(line, encoded...)
		default:
			line = append(append(append(line, '"'), *value...), '"')
		}
	}
	return append(line, ']')
}

// appendFloat turns Java's 1.0E7 into the text that PySpark's users see, which has an exponent only below 1e-4 and from 1e16.
func appendFloat(line []byte, java string) []byte {
	x, _ := strconv.ParseFloat(java, 64)
	switch size := math.Abs(x); {
	case size < 1e-4 || size >= 1e16:
		return strconv.AppendFloat(line, x, 'e', -1, 64)
	case x == math.Trunc(x):
		return strconv.AppendFloat(line, x, 'f', 1, 64)
	}
	return strconv.AppendFloat(line, x, 'f', -1, 64)
}

// AdaptiveShuffles returns the shuffle stages of the main query's final plan, in pre-order. Without AQE there are none.
func AdaptiveShuffles(q *results.Query) []results.Stage {
	if !strings.Contains(q.FinalPlan, "QueryStage") {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(q.Stages), func(s results.Stage) bool { return s.Shuffle == nil || s.Subquery != 0 || s.Dropped })
}
