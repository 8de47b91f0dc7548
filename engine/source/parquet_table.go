package source

import (
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/aqebench/aqebench/engine/source/internal/parquet"
	"github.com/aqebench/aqebench/engine/source/internal/window"
	"github.com/aqebench/aqebench/engine/types"
)

type parquetStorage struct{}

// describeParquet takes the table's columns from its first file, as Spark does. All are nullable, as they are in Spark.
func describeParquet(t *fileTable, inFolders func(column string) bool) (storage, error) {
	footer, err := readFooter(&t.files[0])
	if err != nil {
		return nil, err
	}
	for _, c := range footer.Columns {
		switch {
		case inFolders(c.Name):
		case c.Unsupported != "":
			t.addUnsupported(c.Name, c.Unsupported)
		default:
			t.fields = append(t.fields, types.Field{Name: c.Name, Type: c.Type, Nullable: true})
		}
	}
	return parquetStorage{}, nil
}

func readFooter(f *file) (*parquet.Footer, error) {
	return withFile(f, func(handle *os.File) (*parquet.Footer, error) { return parquet.ReadFooter(handle, f.size) })
}

func (parquetStorage) splittable(*file) bool { return true }

func (parquetStorage) begin(t *fileTable, fields []int, mode scanMode) fileScan {
	return &parquetScan{table: t, fields: fields, mode: mode, footers: make([]sharedFooter, len(t.files))}
}

type parquetScan struct {
	table   *fileTable
	fields  []int
	mode    scanMode
	footers []sharedFooter
}

// sharedFooter is read by the first of a file's pieces to need it.
type sharedFooter struct {
	once   sync.Once
	footer *parquet.Footer
	err    error
}

func (s *parquetScan) footer(handle *os.File, file int32) (*parquet.Footer, error) {
	shared := &s.footers[file]
	shared.once.Do(func() { shared.footer, shared.err = parquet.ReadFooter(handle, s.table.files[file].size) })
	return shared.footer, shared.err
}

func (s *parquetScan) isEmpty(p piece) bool {
	footer, err := withFile(&s.table.files[p.file], func(handle *os.File) (*parquet.Footer, error) { return s.footer(handle, p.file) })
	return err == nil && len(footer.Stretches(p.start, p.end, s.mode.even)) == 0
}

func (s *parquetScan) open(handle *os.File, p piece, skip skipper) (window.Reader, error) {
	footer, err := s.footer(handle, p.file)
	if err != nil {
		return nil, err
	}
	request := parquet.Request{Stretches: footer.Stretches(p.start, p.end, s.mode.even), Skip: skip, RowLimit: s.mode.rowLimit}
	for _, field := range s.fields {
		column, err := findColumn(footer, s.table.fields[field])
		if err != nil {
			return nil, err
		}
		request.Columns = append(request.Columns, parquet.Wanted{Column: column, Type: s.table.fields[field].Type})
	}
	return parquet.NewReader(handle, footer, request), nil
}

// findColumn returns the column of a file that holds a table's field, or nil if it has none.
func findColumn(footer *parquet.Footer, field types.Field) (*parquet.Column, error) {
	at := slices.IndexFunc(footer.Columns, func(c parquet.Column) bool { return c.Name == field.Name })
	if at < 0 {
		at = slices.IndexFunc(footer.Columns, func(c parquet.Column) bool { return strings.EqualFold(c.Name, field.Name) })
	}
	if at < 0 {
		return nil, nil
	}
	column := &footer.Columns[at]
	storedType := column.Unsupported
	if storedType == "" {
		if column.Type == field.Type || keepsValue(column.Type, field.Type) {
			return column, nil
		}
		storedType = column.Type.String()
	}
	return nil, types.Errorf("FAILED_READ_FILE", "column %s is %s there, but %v in the table's first file", field.Name, storedType, field.Type)
}
