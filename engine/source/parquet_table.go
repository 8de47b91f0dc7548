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
	footer, err := t.footer(0)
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

// sharedFooter is read by whoever needs it first.
type sharedFooter struct {
	once   sync.Once
	footer *parquet.Footer
	err    error
}

// footerFrom returns a file's footer, which it reads through an open handle if need be.
func (t *fileTable) footerFrom(handle *os.File, file int32) (*parquet.Footer, error) {
	shared := &t.footers[file]
	shared.once.Do(func() { shared.footer, shared.err = parquet.ReadFooter(handle, t.files[file].size) })
	return shared.footer, shared.err
}

func (t *fileTable) footer(file int32) (*parquet.Footer, error) {
	return withFile(&t.files[file], func(handle *os.File) (*parquet.Footer, error) { return t.footerFrom(handle, file) })
}

func (parquetStorage) splittable(*file) bool { return true }

func (parquetStorage) begin(t *fileTable, fields []int, mode scanMode) fileScan {
	return &parquetScan{t, fields, mode}
}

type parquetScan struct {
	table  *fileTable
	fields []int
	mode   scanMode
}

func (s *parquetScan) isEmpty(p piece) bool {
	footer, err := s.table.footer(p.file)
	return err == nil && len(footer.Stretches(p.start, p.end, s.mode.even)) == 0
}

func (s *parquetScan) open(handle *os.File, p piece, skip skipper) (window.Reader, error) {
	footer, err := s.table.footerFrom(handle, p.file)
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
