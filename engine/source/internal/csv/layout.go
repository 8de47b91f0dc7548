package csv

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Layout is what a file's first lines say about it.
type Layout struct {
	dialect
	// Names are those of the columns: from the header, or _c0, _c1 and so on. A file with no rows has none.
	Names []string
	// Header holds the header's own words, unless there is none.
	Header []string
	// DropRepeats has a row that repeats the Header skipped, as where files have been joined.
	DropRepeats bool
	// null is Hints.Null.
	null string
	// dataStart is where the first record after the header starts.
	dataStart int64
	// padded says that the header has a space after each separator, as a typed file does. The rows' are then no data either.
	padded bool
}

// Hints fixes parts of a Layout.
type Hints struct {
	Separator byte
	NoHeader  bool
	// Null stands for NULL, as an empty field does.
	Null string
}

const (
	byteOrderMark  = "\xEF\xBB\xBF"
	recordsToJudge = 100
)

var separators = []byte{',', ';', '\t', '|'}

// ReadLayout works out a file's separator, line ends and escapes, and finds its header below any title.
func ReadLayout(file io.Reader, hints Hints) (*Layout, error) {
	var head []byte
	for size := int64(32 << 10); ; size *= 8 {
		more, err := io.ReadAll(io.LimitReader(file, size-int64(len(head))))
		if err != nil {
			return nil, err
		}
		head = append(head, more...)
		if bytes.HasPrefix(head, []byte("\xFF\xFE")) || bytes.HasPrefix(head, []byte("\xFE\xFF")) {
			return nil, errors.New("it is saved as UTF-16; save it as UTF-8")
		}
		whole := int64(len(head)) < size
		best := bestReading(head, whole, hints)
		if len(best.records) > 5 || whole || size > maxRecordBytes {
			return best.layout(hints)
		}
	}
}

// reading is a file's first records, less the empty ones, as one dialect gives them.
type reading struct {
	splitter
	offset  int32 // of data within the file
	records [][]field
	starts  []int32
	ends    []int32
	failed  bool
	// width is the most common number of fields, and agreeing the number of records that have it.
	width, agreeing int
}

func bestReading(head []byte, whole bool, hints Hints) *reading {
	d := dialect{newline: '\n'}
	if !bytes.Contains(head, []byte("\n")) && bytes.Contains(head, []byte("\r")) {
		d.newline = '\r'
	}
	if whole {
		head = append(head, d.newline)
	}
	head = head[:bytes.LastIndexByte(head, d.newline)+1]
	candidates := separators
	if hints.Separator != 0 {
		candidates = []byte{hints.Separator}
	}
	var best *reading
	for _, d.separator = range candidates {
		if best != nil && bytes.IndexByte(head, d.separator) < 0 {
			continue
		}
		d.backslash = false
		r := newReading(head, d)
		if d.backslash = true; r.failed {
			if other := newReading(head, d); !other.failed {
				r = other
			}
		}
		if best == nil || r.beats(best) {
			best = r
		}
	}
	return best
}

func newReading(head []byte, d dialect) *reading {
	data := bytes.TrimPrefix(head, []byte(byteOrderMark))
	r := &reading{splitter: splitter{dialect: d}, offset: int32(len(head) - len(data))}
	r.reset(slices.Clone(data))
	defer r.close()
	counts := map[int]int{}
	for result := complete; result == complete; {
		start := r.at
		var record []field
		record, result = r.record(nil)
		if r.failed = result == textAfterQuote; r.filled(record) == 0 || len(r.records) == recordsToJudge {
			continue
		}
		r.records, r.starts, r.ends = append(r.records, record), append(r.starts, start), append(r.ends, r.at)
		if counts[len(record)]++; counts[len(record)] >= r.agreeing {
			r.width, r.agreeing = len(record), counts[len(record)]
		}
	}
	return r
}

// beats reports whether r's separator is the likelier: it cuts more records into the same number of fields.
func (r *reading) beats(other *reading) bool {
	score := func(r *reading) []int {
		if r.width < 2 || 2*r.agreeing < len(r.records) {
			return nil
		}
		return []int{r.agreeing, r.width}
	}
	return slices.Compare(score(r), score(other)) > 0
}

// isTitle reports whether a record at the top is a caption or a comment.
func (r *reading) isTitle(i int) bool {
	record := r.records[i]
	if len(record) != r.width {
		return r.filled(record) == 1 && len(record) < r.width || 2*len(record) <= r.width || r.data[r.starts[i]] == '#'
	}
	// A spreadsheet pads a caption with separators.
	filled, fuller := r.filled(record), func(later []field) bool { return r.filled(later) > 1 }
	return r.filled(record[:1]) == 1 && (filled == 1 || filled == 2 && r.width > 4) && r.filled(record[filled:]) == 0 &&
		slices.ContainsFunc(r.records[i+1:], func(later []field) bool { return fuller(later) && r.filled(later) > filled })
}

func (r *reading) layout(hints Hints) (*Layout, error) {
	l := &Layout{dialect: r.dialect, dataStart: int64(r.offset), null: hints.Null}
	if len(r.records) == 0 {
		if int(r.at) < len(r.data) {
			return nil, errors.New("its first row has a quote that is not closed at the end of its field")
		}
		l.dataStart += int64(r.at)
		return l, nil
	}
	first := 0
	for !hints.NoHeader && first < len(r.records)-1 && r.isTitle(first) {
		first++
	}
	header := r.records[first]
	// A separator at the end of every line, as in dbgen's files, starts no column.
	for len(header) > 1 && !slices.ContainsFunc(r.records[first:], func(record []field) bool {
		return len(record) >= len(header) && r.filled(record[len(header)-1:]) > 0
	}) {
		header = header[:len(header)-1]
		if hints.NoHeader {
			break
		}
	}
	l.Names = make([]string, len(header))
	if !hints.NoHeader {
		l.dataStart += int64(r.ends[first])
		l.padded = !slices.ContainsFunc(header[1:], func(f field) bool { return f.end == f.start || r.data[f.start] != ' ' })
		for i, f := range header {
			if l.Names[i] = strings.TrimSpace(string(r.data[f.start:f.end])); !utf8.ValidString(l.Names[i]) || strings.Contains(l.Names[i], "\x00") {
				return nil, errors.New("its header " + notUTF8)
			}
		}
		l.Header = slices.Clone(l.Names)
	}
	nameColumns(l.Names)
	return l, nil
}

// nameColumns makes names unique as Spark does.
func nameColumns(names []string) {
	uses := map[string]int{}
	for _, name := range names {
		uses[strings.ToLower(name)]++
	}
	for i, name := range names {
		if name == "" {
			names[i] = "_c" + strconv.Itoa(i)
		} else if uses[strings.ToLower(name)] > 1 {
			names[i] += strconv.Itoa(i)
		}
	}
}
