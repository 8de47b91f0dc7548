package parquet

import (
	"fmt"
	"io"
	"math"

	"github.com/aqebench/aqebench/engine/source/internal/window"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Stretch is the rows [From, To) of a row group.
type Stretch struct {
	Group    int
	From, To int64
}

// Stretches returns the rows that belong to the bytes [start, end) of the file: the row groups whose middle lies there.
// With share, a large row group is instead divided among the ranges that it overlaps.
func (f *Footer) Stretches(start, end int64, share bool) []Stretch {
	const largeGroup = 256 << 10 // a smaller one may be a single page, which every sharer would decompress
	var stretches []Stretch
	for g, group := range f.groups {
		length := group.end - group.start
		rowAt := func(offset int64) int64 {
			switch {
			case offset <= group.start:
				return 0
			case share && group.rows > largeGroup && offset < group.end:
				return min(group.rows, int64(float64(offset-group.start)/float64(length)*float64(group.rows)))
			case offset > min(group.start+length/2, f.size-1):
				return group.rows
			}
			return 0
		}
		if from, to := rowAt(start), rowAt(end); from < to {
			stretches = append(stretches, Stretch{g, from, to})
		}
	}
	return stretches
}

// Wanted is a column to read, as a type whose slots are the same as its own. A nil Column is all NULL.
type Wanted struct {
	Column *Column
	Type   types.Type
}

// Request says what a Reader reads.
type Request struct {
	Columns   []Wanted
	Stretches []Stretch
	// Skip, if set, is asked before each row group.
	Skip func(summary func(column int) *window.Summary) bool
	// RowLimit, if positive, is the most rows that are expected to be read. It only saves work.
	RowLimit int
}

// columnReader follows the window through one column.
type columnReader interface {
	start(c *chunk, rows int64)
	// leave ends the window and returns the most rows that the next may have.
	leave() (room int, err error)
	enter(size int)
	read(selection []int32) (*vector.Vector, error)
	close()
}

// Reader is the window.Reader of a Parquet file.
type Reader struct {
	Request
	file    io.ReaderAt
	footer  *Footer
	columns []columnState
	group   int
	// skip counts the rows of the row group that come before the stretch, and left those of the stretch still to come.
	skip, left int64
	summarizer summarizer
}

type columnState struct {
	columnReader
	flat *flatReader // the same reader, if it is one

	// summaries are used in turn, so that the pointer changes with the content. They were last made for a group and a page.
	summaries   [2]window.Summary
	turn        int
	group, page int
	index       []statistics
}

// NewReader returns a reader that does not close file.
func NewReader(file io.ReaderAt, footer *Footer, request Request) *Reader {
	r := &Reader{Request: request, file: file, footer: footer, columns: make([]columnState, len(request.Columns))}
	for i, wanted := range request.Columns {
		c := &r.columns[i]
		c.group = -1
		chunks := chunkReader{pages: pageReader{file: file}}
		if wanted.Column != nil {
			chunks.column = new(*wanted.Column)
			chunks.column.Type = wanted.Type
		}
		switch {
		case wanted.Column == nil:
			c.columnReader = &missingReader{t: wanted.Type}
		case len(wanted.Column.listsAt) > 0:
			c.columnReader = &listReader{chunkReader: chunks}
		default:
			c.flat = &flatReader{chunkReader: chunks, rowLimit: request.RowLimit}
			c.columnReader = c.flat
		}
	}
	return r
}

// Advance implements window.Reader.
func (r *Reader) Advance(most int) (int, error) {
	for r.left == 0 {
		if len(r.Stretches) == 0 {
			return 0, nil
		}
		if err := r.startStretch(); err != nil {
			return 0, err
		}
	}
	for r.skip > 0 {
		if _, err := r.move(&r.skip, math.MaxInt32); err != nil {
			return 0, err
		}
	}
	return r.move(&r.left, most)
}

func (r *Reader) startStretch() error {
	next := r.Stretches[0]
	r.Stretches, r.group = r.Stretches[1:], next.Group
	if r.Skip != nil && r.Skip(r.groupSummary) {
		return nil
	}
	r.skip, r.left = next.From, next.To-next.From
	for i, wanted := range r.Columns {
		if wanted.Column != nil {
			chunk := r.footer.chunk(r.group, wanted.Column)
			if chunk.elsewhere {
				return fmt.Errorf("column %s is encrypted or stored in another file, which is not supported", wanted.Column.Name)
			}
			r.columns[i].start(chunk, r.footer.groups[r.group].rows)
		}
	}
	return nil
}

// move makes a window of the next rows, and takes them off *left.
func (r *Reader) move(left *int64, most int) (int, error) {
	size := int(min(*left, int64(most)))
	for i := range r.columns {
		room, err := r.columns[i].leave()
		if err != nil {
			return 0, r.place(i, err)
		}
		size = min(size, room)
	}
	for i := range r.columns {
		r.columns[i].enter(size)
	}
	*left -= int64(size)
	return size, nil
}

func (r *Reader) place(column int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("column %s, row group %d: %w", r.Columns[column].Column.Name, r.group, err)
}

// Read implements window.Reader.
func (r *Reader) Read(column int, selection []int32) (*vector.Vector, error) {
	v, err := r.columns[column].read(selection)
	return v, r.place(column, err)
}

// Dictionary implements window.Reader.
func (r *Reader) Dictionary(column int) (*vector.Vector, error) {
	flat := r.columns[column].flat
	if flat == nil || !flat.coded || flat.dictionaryHeader.kind != dictionaryPage && flat.column.physical != storedBoolean {
		return nil, nil
	}
	v, err := flat.entries()
	return v, r.place(column, err)
}

// Codes implements window.Reader.
func (r *Reader) Codes(column int, selection []int32) ([]int32, error) {
	codes, err := r.columns[column].flat.readCodes(selection)
	return codes, r.place(column, err)
}

func (r *Reader) groupSummary(column int) *window.Summary {
	c, s := r.Columns[column].Column, &noStatistics
	if c != nil {
		s = &r.footer.chunk(r.group, c).statistics
	}
	return new(r.summarizer.summarize(r.footer, c, s, r.footer.groups[r.group].rows))
}

// Summary implements window.Reader. It is that of the page where the file has one, and otherwise of the row group.
func (r *Reader) Summary(column int) *window.Summary {
	c := &r.columns[column]
	if c.flat == nil {
		return nil
	}
	if c.group == r.group && c.page == c.flat.pageNumber {
		return &c.summaries[c.turn]
	}
	chunk, header := r.footer.chunk(r.group, c.flat.column), &c.flat.header
	if c.group != r.group {
		c.index = readColumnIndex(r.file, r.footer, chunk, c.index)
	}
	c.group, c.page, c.turn = r.group, c.flat.pageNumber, 1-c.turn
	s, rows := header.statistics, header.values
	switch {
	case c.page < len(c.index):
		s = c.index[c.page]
		s.nulls = min(s.nulls, rows)
	case s.min == nil:
		s, rows = chunk.statistics, r.footer.groups[r.group].rows
	}
	if chunk.statistics.nulls == 0 {
		s.nulls = 0
	}
	c.summaries[c.turn] = r.summarizer.summarize(r.footer, c.flat.column, &s, rows)
	return &c.summaries[c.turn]
}

// Close implements window.Reader.
func (r *Reader) Close() {
	for i := range r.columns {
		r.columns[i].close()
	}
}

// missingReader stands for a column that the table has and the file lacks.
type missingReader struct {
	chunkReader
	t    types.Type
	size int
}

func (*missingReader) start(*chunk, int64) {}
func (*missingReader) leave() (int, error) { return math.MaxInt, nil }
func (r *missingReader) enter(size int)    { r.size = size }

func (r *missingReader) read(selection []int32) (*vector.Vector, error) {
	if selection != nil {
		return r.nulls(r.t, len(selection)), nil
	}
	return r.nulls(r.t, r.size), nil
}
