package tablefile

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// A row group ends at whichever limit it meets first. The byte limit bounds memory for wide rows.
const (
	groupRows  = 122_880
	groupBytes = 32 << 20
)

// IsFullGroup reports whether a row group should end.
func IsFullGroup(rows, bytes int) bool { return rows >= groupRows || bytes >= groupBytes }

// File is a Snappy Parquet file that is written a row group at a time. It is valid only once Close has returned nil.
type File struct {
	handle  *os.File
	out     *bufio.Writer
	parquet *file.Writer
	// err is the first fault, after which nothing more is written.
	err error
}

// CreateFile starts a file at path.
func CreateFile(path string, columns schema.FieldList, options ...parquet.WriterProperty) (*File, error) {
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, columns, -1)
	if err != nil {
		return nil, err
	}
	handle, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	f := &File{handle: handle, out: bufio.NewWriterSize(handle, 1<<18)}
	properties := parquet.NewWriterProperties(append(options, parquet.WithCompression(compress.Codecs.Snappy))...)
	if f.parquet, err = file.NewParquetWriterWithError(f.out, root, file.WithWriterProps(properties)); err != nil {
		return nil, errors.Join(err, handle.Close())
	}
	return f, nil
}

// WriteGroup adds a row group, for each of whose columns it calls write.
func (f *File) WriteGroup(write func(position int, column file.ColumnChunkWriter) error) error {
	f.try(func() error {
		group, err := f.parquet.AppendRowGroupChecked()
		if err != nil {
			return err
		}
		for position := range f.parquet.NumColumns() {
			column, err := group.NextColumn()
			if err != nil {
				return err
			}
			if err := write(position, column); err != nil {
				return err
			}
		}
		return group.Close()
	})
	return f.err
}

// Close returns once the file is on disk. It also returns any error that WriteGroup did.
func (f *File) Close() error {
	for _, step := range []func() error{f.parquet.Close, f.out.Flush, f.handle.Sync} {
		f.try(step)
	}
	closed := f.handle.Close()
	f.try(func() error { return closed })
	return f.err
}

func (f *File) try(step func() error) {
	if f.err != nil {
		return
	}
	if err := step(); err != nil {
		f.err = fmt.Errorf("cannot write %s: %w", f.handle.Name(), err)
	}
}
