package terminal

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results"
)

// Rows lays out a result's first rows, at most limit of them, as a table with their count below it.
func Rows(r *backend.Result, limit int) string {
	var rows [][]string
	total := 0
	for row := range r.Rows {
		if total++; total <= limit {
			rows = append(rows, Texts(row))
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
	out := bufio.NewWriterSize(w, 1<<16)
	header := make([]*string, len(r.Columns))
	for i := range r.Columns {
		header[i] = &r.Columns[i].Name
	}
	var line []byte
	if withHeader {
		line = appendCSV(nil, header)
	}
	for row := range r.Rows {
		if _, err := out.Write(line); err != nil {
			return err
		}
		line = appendCSV(line[:0], row)
	}
	_, _ = out.Write(line) // Flush reports its error.
	return out.Flush()
}

func appendCSV(line []byte, row []*string) []byte {
	for i, value := range row {
		if i > 0 {
			line = append(line, ',')
		}
		switch {
		case value == nil:
		case *value == "" || strings.ContainsAny(*value, ",\"\r\n"):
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
	out := bufio.NewWriterSize(w, 1<<16)
	fmt.Fprintf(out, `%s,"rows":[`, head[:len(head)-1])
	var line []byte
	for row := range r.Rows {
		line = appendJSON(line, row)
		if _, err := out.Write(line); err != nil {
			return err
		}
		line = append(line[:0], ',')
	}
	fmt.Fprintln(out, "]}")
	return out.Flush()
}

// appendJSON leaves to encoding/json, which allocates, only the values that need escapes.
func appendJSON(line []byte, row []*string) []byte {
	line = append(line, '[')
	for i, value := range row {
		if i > 0 {
			line = append(line, ',')
		}
		switch {
		case value == nil:
			line = append(line, "null"...)
		case strings.ContainsFunc(*value, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }):
			encoded, _ := json.Marshal(*value) // A string always encodes.
			line = append(line, encoded...)
		default:
			line = append(append(append(line, '"'), *value...), '"')
		}
	}
	return append(line, ']')
}

// AdaptiveShuffles returns the shuffle stages of the main query's final plan, in pre-order. Without AQE there are none.
func AdaptiveShuffles(q *results.Query) []results.Stage {
	if !strings.Contains(q.FinalPlan, "QueryStage") {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(q.Stages), func(s results.Stage) bool { return s.Shuffle == nil || s.Subquery != 0 || s.Dropped })
}
