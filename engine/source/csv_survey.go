package source

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source/internal/csv"
	"github.com/aqebench/aqebench/engine/source/internal/text"
	"github.com/aqebench/aqebench/engine/types"
)

// fileSurvey is what was seen of one file, or of a part.
type fileSurvey struct {
	csv.Survey
	layout *csv.Layout
	// rows is an estimate for the whole file.
	rows    int64
	warning string
	err     error
}

// aboutRows is the key of the csvStorage.warnings that hold whichever columns are read.
const aboutRows = -1

// Warnings says what is in doubt about the rows of a CSV table, and about the given fields.
func Warnings(t plan.Table, fields []int) (warnings []string) {
	table, ok := t.(*fileTable)
	if !ok || table.format != "csv" {
		return nil
	}
	s := table.storage.(*csvStorage)
	for _, field := range fields {
		if field < len(s.positions) {
			warnings = append(warnings, s.warnings[s.positions[field]]...)
		}
	}
	return append(warnings, s.warnings[aboutRows]...)
}

func (o CSVOptions) infers() bool { return o.Schema == nil && !o.NoInference }

// survey looks at all rows, or at samples, and decides how to read them.
func (s *csvStorage) survey(t *fileTable, all bool) error {
	files, share := t.someFiles()
	if all {
		files, share = t.everyFile(), 1
	}
	surveys := make([]fileSurvey, len(files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range files {
		group.Go(func() error {
			f, survey := &t.files[files[i]], &surveys[i]
			survey.Spellings = s.spellings
			survey.rows, survey.err = withFile(f, func(handle *os.File) (int64, error) { return survey.read(handle, f, t.options.CSV, all, len(files)) })
			return nil // the first file's error counts, not the fastest's
		})
	}
	_ = group.Wait()
	s.names, s.rows, s.bytes, s.multiline, s.surveyed, s.warnings = nil, 0, t.bytes, false, all, map[int][]string{}
	var columns []text.Column
	var repeat text.Example
	semicolons := false
	for i, survey := range surveys {
		if survey.err != nil {
			return survey.err
		}
		if s.names == nil {
			s.names, s.header = survey.layout.Names, survey.layout.Header
			for range s.names {
				columns = append(columns, text.NewColumn(s.spellings))
			}
		}
		f := &t.files[files[i]]
		positions, err := s.match(survey.layout.Names, f, t.options.CSV)
		if err != nil {
			return readError(f.path, err)
		}
		for column, position := range positions {
			if position >= 0 && column < len(columns) {
				columns[column].Merge(&survey.Columns[position], files[i])
			}
		}
		if survey.warning != "" {
			s.warnings[aboutRows] = append(s.warnings[aboutRows], f.path+": "+survey.warning)
		}
		if repeat.Offset == 0 {
			repeat = text.Example{File: files[i], Offset: survey.RepeatAt}
		}
		s.rows, s.multiline, semicolons = s.rows+survey.rows, s.multiline || survey.Multiline, semicolons || survey.Semicolons
	}
	s.rows = int64(float64(s.rows) / share)
	s.chooseReadings(columns, t.options.CSV, semicolons)
	if s.dropRepeats = s.headerIsNoData(); t.options.CSV.infers() {
		s.describeDoubts(t, repeat)
	}
	return nil
}

// read returns the file's rows, or an estimate of them.
func (s *fileSurvey) read(handle *os.File, f *file, opts CSVOptions, all bool, files int) (rows int64, err error) {
	content, layout, err := readLayout(handle, f, opts)
	if err != nil {
		return 0, err
	}
	s.layout = layout
	limit, size, places := int64(sampleBytes), f.size, int64(samplePlaces/files)
	if all {
		limit = math.MaxInt64
	}
	whole, err := s.Add(content, layout, csv.WholeFile, limit)
	for place := int64(1); place <= places && !whole && err == nil && !content.Gzipped && !s.Multiline; place++ {
		end := size * place / places
		_, err = s.Add(content, layout, csv.Range{Start: max(0, end-sampleBytes), End: end}, math.MaxInt64)
	}
	if err == nil && opts.infers() {
		s.warning, err = s.CheckRows(content, layout, size <= fullSurveyBytes)
	}
	if whole || err != nil {
		return s.Rows, err
	}
	if content.Gzipped {
		const usualRatio = 3
		size *= usualRatio
	}
	return int64(float64(s.Rows) * float64(size) / float64(s.Bytes)), nil
}

func (s *csvStorage) chooseReadings(columns []text.Column, opts CSVOptions, semicolons bool) {
	// Spreadsheets separate by semicolons where the comma is the decimal mark.
	setting := text.Setting{CommasLikely: semicolons, CommasSure: opts.DecimalMark == ','}
	if opts.NoInference {
		setting.Listed = types.Of(types.String)
	}
	read := func(i int, setting text.Setting) text.Reading {
		if opts.Schema != nil {
			setting.Listed = opts.Schema[i].Type
		}
		return columns[i].Reading(setting)
	}
	s.readings = make([]text.Reading, len(columns))
	for i := range columns {
		s.readings[i] = read(i, setting)
	}
	// Beside a column that has decimal commas, 1.200 is no fraction. Text is not made a number on such evidence.
	setting.CommasSure = slices.ContainsFunc(s.readings, text.Reading.HasDecimalCommas)
	for i, r := range s.readings {
		if setting.CommasSure && r.Type.IsNumeric() && r.Unsettled {
			s.readings[i] = read(i, setting)
		}
	}
}

// headerIsNoData reports whether some column could not hold its own name.
func (s *csvStorage) headerIsNoData() bool {
	for i, name := range s.header {
		initial, _ := utf8.DecodeRuneInString(name)
		if _, fits := text.Parse(s.readings[i].Type, []byte(name), time.UTC); !fits && unicode.IsLetter(initial) {
			return true
		}
	}
	return false
}

func (s *csvStorage) describeDoubts(t *fileTable, repeat text.Example) {
	warn := func(key int, e text.Example, message string) {
		f := &t.files[e.File]
		line, _ := withFile(f, func(handle *os.File) (int, error) { // a scan will report any fault
			content, layout, err := readLayout(handle, f, t.options.CSV)
			if err != nil {
				return 0, err
			}
			return content.Line(layout, e.Offset), nil
		})
		s.warnings[key] = append(s.warnings[key], fmt.Sprintf("%s: line %d: %s", f.path, line, message))
	}
	for i, r := range s.readings {
		if r.Example.Text != "" {
			warn(i, r.Example, fmt.Sprintf("%.60q %s, so column %s is read as a %v; %s", r.Example.Text, r.Doubt, s.names[i], r.Type, r.Fix))
		}
	}
	if repeat.Offset > 0 && !s.dropRepeats {
		warn(aboutRows, repeat, "the row repeats the header, but is read as data; delete it, or if it is data list the columns' types in CREATE TEMP VIEW")
	}
}
