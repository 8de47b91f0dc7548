// Package parquet decodes Parquet files straight into vectors.
//
// A file is row groups, a row group has a chunk for each column, and a chunk is pages.
// A page's header is read when the window reaches it, and its content only when a row of it is asked for.
// Field numbers and codes are those of the format's parquet.thrift. The processor is taken to be little-endian.
package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Limits on what a file may declare.
const (
	maxFooterBytes = 256 << 20
	maxPageBytes   = 1000 << 20
)

const magic = "PAR1"

// Footer describes a file.
type Footer struct {
	Columns []Column
	Rows    int64
	groups  []rowGroup
	chunks  []chunk // row group by row group
	leaves  int
	size    int64
	// wrongDecimalOrder marks a writer whose statistics compare decimals as if they were strings.
	wrongDecimalOrder bool
}

type rowGroup struct {
	rows int64
	// start and end enclose its chunks.
	start, end int64
}

type chunk struct {
	start, size        int64
	values             int64
	indexAt, indexSize int64 // of the column index, which has each page's statistics
	statistics         statistics
	codec              codec
	hasDictionary      bool
	elsewhere          bool // in another file, or encrypted
}

// statistics are as a file stores them. A count is negative if it is missing.
type statistics struct {
	min, max        []byte
	nulls, distinct int64
	// signedOrder marks the older fields, which order any bytes as signed ones.
	signedOrder bool
	// minExact and maxExact say that a bound is itself a value, and loose that the writer has denied it of either.
	minExact, maxExact, loose bool
	noNaN                     bool
}

var noStatistics = statistics{nulls: -1, distinct: -1}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the file is damaged: "+format, args...)
}

// readAt fills b, and takes the file's end for damage.
func readAt(file io.ReaderAt, b []byte, offset int64) error {
	n, err := file.ReadAt(b, offset)
	if n == len(b) {
		return nil
	}
	if errors.Is(err, io.EOF) {
		return errors.New("the file is cut off")
	}
	return err
}

// ReadFooter reads the footer of a file of the given size.
func ReadFooter(file io.ReaderAt, size int64) (*Footer, error) {
	var head [4]byte
	var tail [8]byte
	if size >= int64(len(head)+len(tail)) {
		if err := readAt(file, tail[:], size-8); err != nil {
			return nil, err
		}
	}
	if string(tail[4:]) == "PARE" {
		return nil, errors.New("encrypted Parquet files are not supported")
	}
	if string(tail[4:]) != magic {
		if readAt(file, head[:], 0) == nil && string(head[:]) == magic {
			return nil, errors.New("the file is cut off: it starts as Parquet but has no footer")
		}
		return nil, errors.New("it is not a Parquet file")
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if length > size-12 || length > maxFooterBytes {
		return nil, damaged("its footer claims %d bytes", length)
	}
	data := make([]byte, length)
	if err := readAt(file, data, size-8-length); err != nil {
		return nil, err
	}
	f := &Footer{size: size}
	return f, f.parse(&thrift{data: data, pending: thriftStruct})
}

func (f *Footer) parse(t *thrift) error {
	var schema []element
	var notes map[string]string
	for id := range t.fields() {
		switch id {
		case 2:
			for range t.elements() {
				if schema = append(schema, parseElement(t)); schema[len(schema)-1].name == nil {
					t.fail()
				}
			}
		case 4:
			const typicalChunkBytes = 80
			f.chunks = make([]chunk, 0, (len(t.data)-t.at)/typicalChunkBytes)
			for range t.elements() {
				f.parseRowGroup(t)
			}
		case 5:
			notes = parseSparkNotes(t)
		case 6:
			f.wrongDecimalOrder = bytes.HasPrefix(t.bytes(), []byte("parquet-cpp version"))
		}
	}
	if t.failed {
		return damaged("its footer cannot be decoded")
	}
	if err := f.setColumns(schema); err != nil {
		return err
	}
	for i := range f.Columns {
		f.Columns[i].julian = usesJulianCalendar(&f.Columns[i], notes)
	}
	if len(f.chunks) != f.leaves*len(f.groups) {
		return damaged("its row groups do not have its schema's %d columns", f.leaves)
	}
	return nil
}

func (f *Footer) parseRowGroup(t *thrift) {
	group, first := rowGroup{start: f.size, rows: -1}, len(f.chunks)
	for id := range t.fields() {
		switch id {
		case 1:
			for range t.elements() {
				f.chunks = append(f.chunks, chunk{start: -1, statistics: noStatistics})
				c := &f.chunks[len(f.chunks)-1]
				if c.parse(t); c.elsewhere {
					continue
				}
				if c.start < 0 || c.size < 0 || c.size > f.size-c.start {
					t.fail()
				}
				group.start, group.end = min(group.start, c.start), max(group.end, c.start+c.size)
			}
		case 3:
			group.rows = t.int()
		}
	}
	if f.Rows += group.rows; group.rows < 0 || f.Rows < 0 || (len(f.chunks)-first)*len(f.groups) != first {
		t.fail()
	}
	if group.start > group.end {
		group.start = 0
	}
	f.groups = append(f.groups, group)
}

func (c *chunk) parse(t *thrift) {
	for id := range t.fields() {
		switch id {
		case 1:
			c.elsewhere = len(t.bytes()) > 0
		case 3:
			c.parseMetadata(t)
		case 6:
			c.indexAt = t.int()
		case 7:
			c.indexSize = t.int()
		case 8:
			c.elsewhere = true
		}
	}
}

func (c *chunk) parseMetadata(t *thrift) {
	var dictionaryAt int64
	for id := range t.fields() {
		switch id {
		case 4:
			c.codec = codec(t.int())
		case 5:
			c.values = t.int()
		case 7:
			c.size = t.int()
		case 9:
			c.start = t.int()
		case 11:
			dictionaryAt = t.int()
		case 12:
			c.statistics.parse(t)
		}
	}
	if dictionaryAt > 0 && (dictionaryAt < c.start || c.start == 0) {
		c.start, c.hasDictionary = dictionaryAt, true
	}
}

func (s *statistics) parse(t *thrift) {
	var oldMin, oldMax []byte
	for id := range t.fields() {
		switch id {
		case 1:
			oldMax = t.bytes()
		case 2:
			oldMin = t.bytes()
		case 3:
			s.nulls = t.int()
		case 4:
			s.distinct = t.int()
		case 5:
			s.max = t.bytes()
		case 6:
			s.min = t.bytes()
		case 7:
			s.maxExact = t.bool()
			s.loose = s.loose || !s.maxExact
		case 8:
			s.minExact = t.bool()
			s.loose = s.loose || !s.minExact
		case 9:
			s.noNaN = t.int() == 0
		}
	}
	if s.min == nil && s.max == nil {
		s.min, s.max, s.signedOrder = oldMin, oldMax, true
	}
}

func (f *Footer) chunk(group int, column *Column) *chunk {
	return &f.chunks[group*f.leaves+column.leaf]
}
