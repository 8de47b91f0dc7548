package source

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source/internal/window"
	"github.com/aqebench/aqebench/engine/types"
)

// fileTable is a list of files of one format.
type fileTable struct {
	description
	path             string
	options          Options
	files            []file
	bytes            int64 // of all the files
	partitionColumns int
	storage          storage
	// footers holds, by file, those that have been read. Refresh starts without any, so each statement reads its own.
	footers []sharedFooter
	// latest is what Refresh last made of this table.
	latest *atomic.Pointer[fileTable]
}

// storage is a file format, with what it has learnt about one table's files.
type storage interface {
	splittable(*file) bool
	// begin starts a scan of some of t's fields.
	begin(t *fileTable, fields []int, mode scanMode) fileScan
	rowCount(t *fileTable) int64
}

// scanMode says how a scan cuts its files.
type scanMode struct {
	// even lets neighbouring pieces share a large row group.
	even bool
	// rowLimit, if positive, is the most rows that will be read from a piece.
	rowLimit int
}

// fileScan reads pieces. All the tasks of one scan share it.
type fileScan interface {
	open(handle *os.File, p piece, skip skipper) (window.Reader, error)
	// isEmpty may report false for a piece that has no rows, but not the opposite.
	isEmpty(piece) bool
}

// Open returns the table of the Parquet or CSV files that path names: a file, a folder or a pattern with * or ?.
// It keeps their schema and their list. Reading a file that has changed since is an error.
func Open(name, path string, opts Options) (plan.Table, error) {
	files, err := listFiles(path)
	if err != nil {
		return nil, err
	}
	t, err := openFiles(name, path, files, opts)
	if err != nil {
		return nil, err
	}
	t.latest = new(atomic.Pointer[fileTable])
	t.latest.Store(t)
	return t, nil
}

func openFiles(name, path string, files []file, opts Options) (*fileTable, error) {
	if len(files) == 0 && opts.CSV.Schema == nil {
		return nil, types.Errorf("UNABLE_TO_INFER_SCHEMA", "%s holds no data from which to learn the columns of table %s", path, name)
	}
	opts.Zone = cmp.Or(opts.Zone, time.UTC)
	partitionFields, err := discoverPartitions(files, opts.Zone)
	if err != nil {
		return nil, err
	}
	t := &fileTable{description: description{name: name}, path: path, options: opts, partitionColumns: len(partitionFields)}
	t.setFiles(files)
	inFolders := func(column string) bool {
		return slices.ContainsFunc(partitionFields, func(f types.Field) bool { return strings.EqualFold(f.Name, column) })
	}
	if t.format, err = chooseFormat(files, opts); err != nil {
		return nil, err
	}
	if t.format == "parquet" {
		t.storage, err = describeParquet(t, inFolders)
	} else {
		t.storage, err = describeCSV(t, inFolders)
	}
	if err != nil {
		return nil, err
	}
	t.fields = append(t.fields, partitionFields...)
	return t, nil
}

// FormatOf returns parquet or csv for the name of a file in that format, and otherwise "".
func FormatOf(path string) string {
	name := strings.ToLower(path)
	endsWith := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	}
	if endsWith(".parquet", ".parq", ".pq") {
		return "parquet"
	}
	if name = strings.TrimSuffix(name, ".gz"); endsWith(".csv", ".tsv", ".tbl") || strings.Contains(name, ".tbl.") {
		return "csv"
	}
	return ""
}

// TableName names the table in a file or folder. It drops the extensions of formats and codecs, as in sales.snappy.parquet or sales.csv.gz.
func TableName(file string) string {
	name := strings.ToLower(file)
	if FormatOf(name) == "" {
		return name
	}
	name = strings.TrimSuffix(name, ".gz")
	name = strings.TrimSuffix(name, filepath.Ext(name))
	for _, codec := range []string{".snappy", ".zstd", ".gz"} {
		name = strings.TrimSuffix(name, codec)
	}
	return name
}

func chooseFormat(files []file, opts Options) (string, error) {
	switch format := strings.ToLower(opts.Format); {
	case format == "parquet" && len(files) > 0 || format == "csv":
		return format, nil
	case format != "":
		return "", types.Errorf("DATA_SOURCE_NOT_FOUND", "the format %q is not supported; use parquet or csv", opts.Format)
	case len(files) == 0:
		return "csv", nil
	}
	format, example := "", ""
	for _, f := range files {
		if own := FormatOf(f.path); format == "" {
			format, example = own, f.path
		} else if own != "" && own != format {
			return "", types.Errorf("UNABLE_TO_INFER_SCHEMA", "one table cannot hold both %s and %s", example, f.path)
		}
	}
	if format != "" {
		return format, nil
	}
	return withFile(&files[0], func(handle *os.File) (string, error) {
		var magic [4]byte
		if _, err := handle.ReadAt(magic[:], 0); err == nil && string(magic[:]) == "PAR1" {
			return "parquet", nil
		}
		return "csv", nil
	})
}

// withFile opens f for the length of read, and names f in any error.
func withFile[T any](f *file, read func(*os.File) (T, error)) (result T, err error) {
	handle, err := f.open()
	if err == nil {
		defer handle.Close() //nolint:errcheck // Only read.
		result, err = read(handle)
	}
	return result, readError(f.path, err)
}

func (t *fileTable) PartitionColumns() int { return t.partitionColumns }

func (t *fileTable) setFiles(files []file) {
	t.files, t.footers = files, make([]sharedFooter, len(files))
	t.bytes = totalCost(t.whole(t.everyFile()), 0)
	t.size = t.options.sizeOr(t.bytes)
}

func (t *fileTable) whole(files []int32) []piece {
	pieces := make([]piece, len(files))
	for i, f := range files {
		pieces[i] = piece{file: f, end: t.files[f].size}
	}
	return pieces
}

func (t *fileTable) splittable(f int32) bool { return t.storage.splittable(&t.files[f]) }

func (t *fileTable) tasks(s *scan) ([][]part, error) {
	kept, err := t.prune(s)
	if err != nil {
		return nil, err
	}
	files, even := t.whole(kept), !conf.SparkSizes.Get(s.Settings)
	reading := t.storage.begin(t, s.stored, scanMode{even: even})
	var cut [][]piece
	if even {
		cut = evenTasks(files, t.splittable, evenTaskCount(totalCost(files, 0), s.Settings))
		if len(files) < len(cut) {
			cut = slices.DeleteFunc(cut, func(task []piece) bool { return len(task) == 1 && reading.isEmpty(task[0]) })
		}
	} else {
		cut = sparkTasks(files, t.splittable, s.Settings)
	}
	tasks := make([][]part, len(cut))
	for i, pieces := range cut {
		for _, p := range pieces {
			tasks[i] = append(tasks[i], t.part(reading, p))
		}
	}
	return tasks, nil
}

func (t *fileTable) sample(s *scan, places, rows int) (parts []part, err error) {
	kept, err := t.prune(s)
	if err != nil {
		return nil, err
	}
	reading := t.storage.begin(t, s.stored, scanMode{rowLimit: rows})
	for _, task := range evenTasks(t.whole(kept), t.splittable, places) {
		if first := slices.IndexFunc(task, func(p piece) bool { return !reading.isEmpty(p) }); first >= 0 {
			parts = append(parts, t.part(reading, task[first]))
		}
	}
	return parts, nil
}

func (t *fileTable) part(reading fileScan, p piece) part {
	f := &t.files[p.file]
	return part{folderValues: f.folderValues, open: func(skip skipper) (window.Reader, error) {
		handle, err := f.open()
		if err != nil {
			return nil, readError(f.path, err)
		}
		reader, err := reading.open(handle, p, skip)
		if err != nil {
			_ = handle.Close()
			return nil, readError(f.path, err)
		}
		return &fileReader{reader, f, handle}, nil
	}}
}

// Files returns the paths of a table's files, or nil if it is not made of files.
func Files(t plan.Table) []string {
	var paths []string
	if table, ok := t.(*fileTable); ok {
		for _, f := range table.files {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// WithFiles returns a table that has only the given ones of t's Files.
func WithFiles(t plan.Table, paths []string) plan.Table {
	table, ok := t.(*fileTable)
	if !ok {
		return t
	}
	wanted, narrowed := slices.Sorted(slices.Values(paths)), *table
	narrowed.setFiles(slices.DeleteFunc(slices.Clone(table.files), func(f file) bool {
		_, found := slices.BinarySearch(wanted, f.path)
		return !found
	}))
	return &narrowed
}

// Refresh returns t as its files are now, for one statement. It works out the schema again only if a file has come,
// gone or changed, or a scan has given an error that IsStaleSample.
func Refresh(t plan.Table) (plan.Table, error) {
	first, ok := t.(*fileTable)
	if !ok {
		return t, nil
	}
	table := first.latest.Load()
	files, err := listFiles(table.path)
	if err != nil {
		return nil, err
	}
	options := table.options
	if sampled, ok := table.storage.(*csvStorage); ok && sampled.mismatched.Load() {
		options.surveyAll = true
	} else if slices.EqualFunc(files, table.files, func(a, b file) bool {
		return a.path == b.path && a.size == b.size && a.modified.Equal(b.modified)
	}) {
		unread := *table
		unread.setFiles(table.files)
		return &unread, nil
	}
	if len(files) == 0 {
		return WithFiles(table, nil), nil
	}
	if table, err = openFiles(table.name, table.path, files, options); err != nil {
		return nil, err
	}
	table.latest = first.latest
	table.latest.Store(table)
	return table, nil
}
