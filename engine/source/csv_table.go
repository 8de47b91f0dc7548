package source

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/aqebench/aqebench/engine/source/internal/csv"
	"github.com/aqebench/aqebench/engine/source/internal/text"
	"github.com/aqebench/aqebench/engine/source/internal/window"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

const staleSample = "CSV_SAMPLE_MISMATCH"

// IsStaleSample reports whether a scan met a row that the samples of a CSV table did not foretell.
// Refresh then gives a table that is based on every row, and the statement can be run again.
func IsStaleSample(err error) bool {
	fault, ok := errors.AsType[*types.Error](err)
	return ok && fault.Condition == staleSample
}

// A table of more bytes than fullSurveyBytes is at first judged by samples.
const (
	fullSurveyBytes = 2 << 20
	samplePlaces    = 16
	sampleBytes     = 48 << 10
)

type csvStorage struct {
	// names are those of the first file's columns, and positions says which of them each field is.
	names     []string
	positions []int
	// header is the first file's, and dropRepeats says that a row like it cannot be data.
	header      []string
	dropRepeats bool
	spellings   []*text.Spelling
	// readings are for each of names.
	readings []text.Reading
	// warnings holds those about a position of names, and at -1 those about rows.
	warnings  map[int][]string
	multiline bool
	rows      int64
	bytes     int64
	// surveyed is set once every row of every file has been looked at.
	surveyed bool
	// mismatched is set when a scan meets a row that the samples did not foretell.
	mismatched atomic.Bool
}

func isGzipped(f *file) bool { return strings.HasSuffix(strings.ToLower(f.path), ".gz") }

func readLayout(handle *os.File, f *file, opts CSVOptions) (csv.File, *csv.Layout, error) {
	content, hints := csv.File{ReaderAt: handle, Gzipped: isGzipped(f)}, csv.Hints{Separator: opts.Separator, NoHeader: hasNoHeader(f, opts), Null: opts.Null}
	if isDbgen(f) {
		hints.Separator = cmp.Or(hints.Separator, '|')
	}
	head, err := content.From(0)
	if err != nil {
		return content, nil, err
	}
	layout, err := csv.ReadLayout(head, hints)
	return content, layout, err
}

func isDbgen(f *file) bool {
	return strings.Contains(strings.ToLower(filepath.Base(f.path))+".", ".tbl.")
}

func hasNoHeader(f *file, opts CSVOptions) bool { return opts.NoHeader || isDbgen(f) }

// describeCSV takes the table's columns from its first file, and their types from the values in all.
func describeCSV(t *fileTable, inFolders func(column string) bool) (storage, error) {
	opts := t.options.CSV
	spellings, err := text.Customs{DateFormat: opts.DateFormat, TimestampFormat: opts.TimestampFormat, DecimalMark: opts.DecimalMark}.Spellings()
	if err != nil {
		return nil, types.Errorf("INVALID_DATETIME_PATTERN", "%v", err)
	}
	s := &csvStorage{spellings: spellings}
	err = s.survey(t, t.options.surveyAll || t.bytes <= fullSurveyBytes)
	if !s.surveyed && (err != nil || slices.ContainsFunc(s.readings, func(r text.Reading) bool { return r.Unsettled })) {
		err = s.survey(t, true)
	}
	if err != nil {
		return nil, err
	}
	fields := opts.Schema
	if fields == nil {
		for i, name := range s.names {
			fields = append(fields, types.Field{Name: name, Type: s.readings[i].Type})
		}
	}
	if len(fields) == 0 {
		return nil, types.Errorf("UNABLE_TO_INFER_SCHEMA", "%s has no rows from which to learn the columns of table %s", t.path, t.name)
	}
	for i, f := range fields {
		if f.Type.Kind == types.Null || f.Type.Kind >= types.YearMonthInterval {
			return nil, types.Errorf("UNSUPPORTED_DATATYPE", "column %s of table %s cannot be read from CSV as %v", f.Name, t.name, f.Type)
		}
		if f.Nullable = true; !inFolders(f.Name) {
			t.fields, s.positions = append(t.fields, f), append(s.positions, i)
		}
	}
	return s, nil
}

// match returns where each of the table's columns stands in a file with the given names, or -1.
func (s *csvStorage) match(names []string, f *file, opts CSVOptions) ([]int, error) {
	positions := make([]int, len(s.names))
	if opts.Schema != nil {
		positions = make([]int, len(opts.Schema))
	}
	byPosition, found := opts.Schema != nil || hasNoHeader(f, opts), 0
	for i := range positions {
		switch {
		case names == nil:
			positions[i] = -1
		case byPosition:
			positions[i] = i
		default:
			positions[i] = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, s.names[i]) })
		}
		if positions[i] >= 0 {
			found++
		}
	}
	switch {
	case names != nil && byPosition && len(names) != len(positions):
		return nil, types.Errorf(csv.Malformed, "it has %d columns, but the table has %d", len(names), len(positions))
	case names != nil && found == 0:
		return nil, types.Errorf(csv.Malformed, "its header has none of the table's columns, %s", strings.Join(s.names, ", "))
	}
	return positions, nil
}

func (s *csvStorage) splittable(f *file) bool { return !s.multiline && !isGzipped(f) }

func (s *csvStorage) rowCount(t *fileTable) int64 {
	if t.bytes != s.bytes { // some of the files
		return int64(float64(s.rows) * float64(t.bytes) / float64(s.bytes))
	}
	return s.rows
}

func (s *csvStorage) begin(t *fileTable, fields []int, _ scanMode) fileScan {
	return &csvScan{s, t, fields}
}

type csvScan struct {
	*csvStorage
	table  *fileTable
	fields []int
}

func (*csvScan) isEmpty(piece) bool { return false }

func (s *csvScan) open(handle *os.File, p piece, _ skipper) (window.Reader, error) {
	f, opts := &s.table.files[p.file], s.table.options
	content, layout, err := readLayout(handle, f, opts.CSV)
	if err != nil {
		return nil, err
	}
	positions, err := s.match(layout.Names, f, opts.CSV)
	if err != nil {
		return nil, err
	}
	wanted := make([]csv.Wanted, len(s.fields))
	for i, field := range s.fields {
		wanted[i] = csv.Wanted{Field: s.table.fields[field], Position: positions[s.positions[field]]}
		if position := s.positions[field]; position < len(s.readings) {
			if wanted[i].Spelling = s.readings[position].Spelling; s.readings[position].Fix != "" {
				wanted[i].Fix = "; " + s.readings[position].Fix
			}
		}
	}
	layout.DropRepeats = s.dropRepeats
	span := csv.Range{Start: p.start, End: p.end}
	if p.length() == f.size {
		span = csv.WholeFile
	}
	reader, err := csv.NewReader(content, layout, span, wanted, opts.Zone)
	switch {
	case err != nil:
		return nil, err
	case !s.surveyed:
		return sampledReader{reader, s.csvStorage}, nil
	}
	return reader, nil
}

// sampledReader reads a table that was judged by samples, so that a fault may lie in the judgement and not in the file.
type sampledReader struct {
	*csv.Reader
	storage *csvStorage
}

func (r sampledReader) Advance(most int) (int, error) {
	rows, err := r.Reader.Advance(most)
	return rows, r.doubt(err)
}

func (r sampledReader) Read(column int, selection []int32) (*vector.Vector, error) {
	v, err := r.Reader.Read(column, selection)
	return v, r.doubt(err)
}

func (r sampledReader) doubt(err error) error {
	fault, ok := errors.AsType[*types.Error](err)
	if !ok {
		return err
	}
	r.storage.mismatched.Store(true)
	return types.Errorf(staleSample, "%s", fault.Message)
}
