package source

import (
	"os"

	"github.com/aqebench/aqebench/engine/source/internal/window"
	"github.com/aqebench/aqebench/engine/vector"
)

// fileReader owns the file under a format's reader. It names the file in errors, and fails if the file changed meanwhile.
type fileReader struct {
	window.Reader
	file   *file
	handle *os.File
}

func (r *fileReader) Advance(most int) (int, error) {
	rows, err := r.Reader.Advance(most)
	if rows == 0 && err == nil {
		err = r.file.checkUnchanged(r.handle)
	}
	return rows, readError(r.file.path, err)
}

func (r *fileReader) Read(column int, selection []int32) (*vector.Vector, error) {
	v, err := r.Reader.Read(column, selection)
	return v, readError(r.file.path, err)
}

func (r *fileReader) Dictionary(column int) (*vector.Vector, error) {
	v, err := r.Reader.Dictionary(column)
	return v, readError(r.file.path, err)
}

func (r *fileReader) Codes(column int, selection []int32) ([]int32, error) {
	codes, err := r.Reader.Codes(column, selection)
	return codes, readError(r.file.path, err)
}

func (r *fileReader) Close() {
	r.Reader.Close()
	_ = r.handle.Close() // nothing was written
}
