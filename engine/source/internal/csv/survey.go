package csv

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aqebench/aqebench/engine/source/internal/text"
	"github.com/aqebench/aqebench/engine/types"
)

// Survey is what some records say about a file. It passes over those that repeat the header.
type Survey struct {
	// Spellings are those that the columns may be in.
	Spellings   []*text.Spelling
	Columns     []text.Column
	Rows, Bytes int64
	// Multiline says that a field holds a newline, and Semicolons that they separate the fields.
	Multiline, Semicolons bool
	// RepeatAt is where the header first stands again, or 0.
	RepeatAt    int64
	first, last row
	sawEnd      bool
}

// row is a copy of a record, without the spaces around its fields.
type row struct {
	fields []string
	offset int64
}

// Add looks at the records of a Range, or at those in about its first limit bytes. Ranges must come in the file's order.
func (s *Survey) Add(file File, layout *Layout, span Range, limit int64) (whole bool, err error) {
	r, err := newRecords(file, layout.withoutRepeats(), span)
	if err != nil {
		return false, err
	}
	defer r.close()
	for len(s.Columns) < r.width {
		s.Columns = append(s.Columns, text.NewColumn(s.Spellings))
	}
	start, read := r.offset, int64(0)
	for rows := 1; rows > 0 && read < limit; read = r.offset + int64(r.at) - start {
		if rows, err = r.nextBlock(); err != nil {
			return false, err
		}
		for position := range s.Columns {
			column := &s.Columns[position]
			for i := position; i < len(r.fields) && !column.IsText(); i += r.width {
				if value := r.value(r.fields[i]); len(value) > 0 && string(value) != layout.null {
					column.Add(value, r.offset+int64(r.fields[i].start))
				}
			}
		}
		if rows > 0 && s.Rows == 0 {
			s.first = r.copyRow(0)
		}
		if s.Rows += int64(rows); rows > 0 {
			s.last = r.copyRow(rows - 1)
		}
	}
	s.Bytes, s.Multiline, s.Semicolons = s.Bytes+read, s.Multiline || r.multiline, layout.separator == ';'
	s.RepeatAt, s.sawEnd = cmp.Or(s.RepeatAt, r.repeatAt), r.done && r.atEnd
	return r.done, nil
}

func (l Layout) withoutRepeats() *Layout {
	l.DropRepeats = true
	return &l
}

func (r *records) copyRow(i int) row {
	record := r.fields[i*r.width:][:r.width]
	copied := row{make([]string, r.width), r.offset + int64(record[0].start)}
	for i, f := range record {
		copied.fields[i] = string(r.value(f))
	}
	return copied
}

var (
	totalLabel = regexp.MustCompile(`(?i)^(grand |sub-? ?)?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|итого|合计|合計) ?:?$`)
	noValue    = regexp.MustCompile(`(?i)^(|-+|\?|\\N|#?n/?a|null|none|unknown)$`)
)

// CheckRows looks for units below the header and a total at the end. Where it is sure of one, that is an error.
func (s *Survey) CheckRows(file File, layout *Layout, small bool) (warning string, err error) {
	about := func(r row, what string) string {
		return fmt.Sprintf("line %d: %.60q %s; delete the row, or if it is data list the columns' types in CREATE TEMP VIEW",
			file.Line(layout, r.offset), strings.Join(r.fields, string(layout.separator)), what)
	}
	if s.Rows < 2 {
		return "", nil
	}
	if layout.Header != nil && s.startsWithWords() {
		return "", types.Errorf(Malformed, "%s", about(s.first, "looks like units or a second header"))
	}
	labelled := slices.ContainsFunc(s.last.fields, totalLabel.MatchString)
	// Adding up takes a pass over the file, which a blank first field is too weak a reason for.
	if !s.sawEnd || !labelled && (s.last.fields[0] != "" || !small || s.Rows < 4) {
		return "", nil
	}
	switch sums := s.endsWithSum(file, layout); {
	case labelled && sums:
		return "", types.Errorf(Malformed, "%s", about(s.last, "is the total of the rows above"))
	case labelled || sums:
		return about(s.last, "may be a total, but is read as data"), nil
	}
	return "", nil
}

// startsWithWords reports whether the first row has a word, and no value, in the two or more columns that otherwise hold numbers or dates.
func (s *Survey) startsWithWords() bool {
	typed, words := 0, 0
	for i, field := range s.first.fields {
		switch column := &s.Columns[i]; {
		case !column.IsTyped():
			continue
		case noValue.MatchString(field):
		case column.IsOnlyStray(field):
			words++
		default:
			return false
		}
		typed++
	}
	return typed > 1 && words > 0
}

// endsWithSum reports whether a number in the last row is, but for rounding, the sum of those above it.
func (s *Survey) endsWithSum(file File, layout *Layout) bool {
	for position, field := range s.last.fields {
		if field == "" || !s.Columns[position].IsTyped() {
			continue
		}
		double := types.Of(types.Double)
		spelling := s.Columns[position].Reading(text.Setting{Listed: double}).Spelling
		sum, last := addUp(file, layout.withoutRepeats(), Wanted{Field: types.Field{Type: double}, Position: position, Spelling: spelling})
		if math.Abs(sum-2*last) < math.Abs(last)/1000 {
			return true
		}
	}
	return false
}

// addUp returns a column's sum and its last value, or zeros unless it holds only numbers.
func addUp(file File, layout *Layout, column Wanted) (sum, last float64) {
	r, err := NewReader(file, layout, WholeFile, []Wanted{column}, time.UTC)
	if err != nil {
		return 0, 0
	}
	defer r.Close()
	for {
		if rows, err := r.Advance(math.MaxInt32); rows == 0 || err != nil {
			return sum, last
		}
		values, err := r.Read(0, nil)
		if err != nil {
			return 0, 0
		}
		for _, last = range values.Floats() {
			sum += last
		}
	}
}
