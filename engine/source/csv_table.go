package source

import (
	"cmp"
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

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
	// guesses are for each of names, unless the user gave the types.
	guesses   []text.Guess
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
	content, hints := csv.File{ReaderAt: handle, Gzipped: isGzipped(f)}, csv.Hints{Separator: opts.Separator, NoHeader: hasNoHeader(f, opts)}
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
	s := &csvStorage{}
	guesses, err := s.survey(t, t.options.surveyAll || t.bytes <= fullSurveyBytes)
	unsure := t.options.CSV.Schema == nil && slices.ContainsFunc(guesses, func(g text.Guess) bool { return g.IsEmpty() })
	if !s.surveyed && (err != nil || unsure) && !t.options.surveyAll {
		guesses, err = s.survey(t, true)
	}
	if err != nil {
		return nil, err
	}
	fields := t.options.CSV.Schema
	if fields == nil {
		s.guesses = guesses
		for i, name := range s.names {
			fields = append(fields, types.Field{Name: name, Type: guesses[i].Type()})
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

// fileSurvey is what was seen of one file, or of a part.
type fileSurvey struct {
	csv.Survey
	names []string
	// rows is an estimate for the whole file, or -1.
	rows int64
	err  error
}

// survey looks at all rows, or at samples, and returns a guess for each of s.names.
func (s *csvStorage) survey(t *fileTable, all bool) ([]text.Guess, error) {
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
			survey.rows, survey.err = withFile(f, func(handle *os.File) (int64, error) { return survey.read(handle, f, t.options.CSV, all, len(files)) })
			return nil // the first file's error counts, not the fastest's
		})
	}
	_ = group.Wait()
	s.names, s.rows, s.bytes, s.multiline = nil, 0, t.bytes, false
	if all {
		s.surveyed = true
	}
	var guesses []text.Guess
	for i, survey := range surveys {
		if survey.err != nil {
			return nil, survey.err
		}
		if s.names == nil {
			s.names, guesses = survey.names, make([]text.Guess, len(survey.names))
		}
		f := &t.files[files[i]]
		positions, err := s.match(survey.names, f, t.options.CSV)
		if err != nil {
			return nil, readError(f.path, err)
		}
		for column, position := range positions {
			if position >= 0 && column < len(guesses) {
				guesses[column].Merge(survey.Guesses[position])
			}
		}
		s.rows, s.multiline = s.rows+survey.rows, s.multiline || survey.Multiline
	}
	s.rows = int64(float64(s.rows) / share)
	return guesses, nil
}

// read returns the file's rows, or an estimate of them.
func (s *fileSurvey) read(handle *os.File, f *file, opts CSVOptions, all bool, files int) (rows int64, err error) {
	content, layout, err := readLayout(handle, f, opts)
	if err != nil {
		return 0, err
	}
	s.names = layout.Names
	limit, size, places := int64(sampleBytes), f.size, int64(samplePlaces/files)
	if all {
		limit = math.MaxInt64
	}
	whole, err := s.Add(content, layout, csv.WholeFile, limit)
	if whole || err != nil {
		return s.Rows, err
	}
	if content.Gzipped {
		const usualRatio = 3
		size *= usualRatio
	}
	for place := int64(1); place <= places && !content.Gzipped && !s.Multiline; place++ {
		end := size * place / places
		if _, err := s.Add(content, layout, csv.Range{Start: max(0, end-sampleBytes), End: end}, math.MaxInt64); err != nil {
			return 0, err
		}
	}
	return int64(float64(s.Rows) * float64(size) / float64(s.Bytes)), nil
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
		wanted[i].DecimalComma = s.guesses != nil && s.guesses[s.positions[field]].HasDecimalCommas()
	}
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
