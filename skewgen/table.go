// Package skewgen generates tables whose keys are skewed in a chosen way, and defines the workloads
// that measure what adaptive execution does about them. The same description always gives the same files.
package skewgen

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/aqebench/aqebench/internal/tablefile"
)

// Limits on a Table, and on any Zipf exponent.
const (
	maxRows  = 1e12
	maxFiles = 99_999
	maxWidth = 1 << 20
	MaxZipf  = 10
)

// dataVersion changes whenever the same Table would give other rows, so that cached files are not reused.
const dataVersion = 1

// Table describes a table with the columns id (bigint, the row's number), the key, value (bigint, 0 to 999)
// and, if Width is not 0, payload (string). A row's key is NULL, hot, or drawn from the other keys.
type Table struct {
	Rows int64
	// Keys is the number of key values, which count from 0. The default is Rows.
	Keys int64
	// KeyName is the name of the key column. The default is "key".
	KeyName string
	// StringKeys makes the keys "k0", "k1" and so on, instead of bigints.
	StringKeys bool
	// Zipf is the exponent of the distribution of the keys that are not hot. 0 is uniform.
	Zipf float64
	// HotShare of the rows are divided evenly among the first HotKeys keys (default 1).
	HotShare float64
	HotKeys  int64
	// Gathered puts every hot row in the first file, instead of spreading them over all files.
	Gathered bool
	// NullShare of the rows have a NULL key.
	NullShare float64
	// Width is the length of payload, in random letters.
	Width int
	// Files is the number of Parquet files. The default is 1.
	Files int
	Seed  uint64
}

func (t Table) withDefaults() Table {
	t.Keys, t.Files, t.KeyName = cmp.Or(t.Keys, max(t.Rows, 1)), cmp.Or(t.Files, 1), cmp.Or(t.KeyName, "key")
	if t.HotShare > 0 {
		t.HotKeys = cmp.Or(t.HotKeys, 1)
	}
	return t
}

// Validate reports the first field that is out of range.
func (t Table) Validate() error {
	t = t.withDefaults()
	for _, field := range []struct {
		name             string
		value, low, high float64
	}{
		{"rows", float64(t.Rows), 0, maxRows},
		{"keys", float64(t.Keys), 1, maxRows},
		{"zipf", t.Zipf, 0, MaxZipf},
		{"hot-share", t.HotShare, 0, 1},
		{"hot-keys", float64(t.HotKeys), 0, float64(t.Keys)},
		{"null-share", t.NullShare, 0, 1},
		{"hot-share plus null-share", t.HotShare + t.NullShare, 0, 1},
		{"width", float64(t.Width), 0, maxWidth},
		{"files", float64(t.Files), 1, maxFiles},
	} {
		if !(field.value >= field.low && field.value <= field.high) {
			return fmt.Errorf("%s is %v; it must be from %.0f to %.0f", field.name, field.value, field.low, field.high)
		}
	}
	switch {
	case t.HotShare == 0 && (t.HotKeys > 0 || t.Gathered):
		return errors.New("hot-keys and gathered need a hot-share above 0")
	case t.HotKeys == t.Keys && t.HotShare+t.NullShare < 1:
		return fmt.Errorf("all %d keys are hot, which leaves none for the other rows", t.Keys)
	case slices.Contains([]string{"id", "value", "payload"}, strings.ToLower(t.KeyName)):
		return fmt.Errorf("the key cannot be called %s, which is another column", t.KeyName)
	}
	return nil
}

// Options say how to generate. They never change the files.
type Options struct {
	// Threads is the number of files written at once. The default is the number of cores.
	Threads int
	// Progress, if set, is told how many rows are done, by one goroutine at a time.
	Progress func(done, total int64)
}

func (t Table) recipe() string { return fmt.Sprintf("skewgen %d %+v", dataVersion, t.withDefaults()) }

// Write makes dir hold the table as Parquet files, which appear all at once or not at all.
func (t Table) Write(ctx context.Context, dir string, opts Options) error {
	if err := t.Validate(); err != nil {
		return err
	}
	t = t.withDefaults()
	var mu sync.Mutex
	var done int64
	advance := func(rows int64) {
		mu.Lock()
		defer mu.Unlock()
		if done += rows; opts.Progress != nil {
			opts.Progress(done, t.Rows)
		}
	}
	return tablefile.Ensure(dir, t.recipe(), func(staging string) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(cmp.Or(max(opts.Threads, 0), runtime.GOMAXPROCS(0)))
		for i := 0; i < t.Files && ctx.Err() == nil; i++ {
			group.Go(func() error { return t.writeFile(ctx, staging, i, advance) })
		}
		group.Go(ctx.Err)
		return group.Wait()
	})
}

// Name identifies the table's content, and so can name its folder in a cache.
func (t Table) Name() string {
	hash := sha256.Sum256([]byte(t.recipe()))
	return fmt.Sprintf("skew-%d-%x", t.Rows, hash[:6])
}

// IsIn reports whether dir holds the table, as Write left it.
func (t Table) IsIn(dir string) bool { return tablefile.Holds(dir, t.recipe()) }

func (t Table) columns() []tablefile.Column {
	key := tablefile.Column{Name: t.KeyName, Kind: tablefile.Bigint, Nullable: t.NullShare > 0}
	if t.StringKeys {
		key.Kind = tablefile.String
	}
	columns := []tablefile.Column{{Name: "id", Kind: tablefile.Bigint}, key, {Name: "value", Kind: tablefile.Bigint, Dictionary: true}}
	if t.Width > 0 {
		columns = append(columns, tablefile.Column{Name: "payload", Kind: tablefile.String})
	}
	return columns
}

// gatheredRows is the number of hot rows that open the table.
func (t Table) gatheredRows() int64 {
	if !t.Gathered {
		return 0
	}
	return int64(math.Round(t.HotShare * float64(t.Rows)))
}

// firstRow is where a file starts. The rows that are not gathered are divided evenly.
func (t Table) firstRow(file int) int64 {
	if file == 0 {
		return 0
	}
	return t.gatheredRows() + (t.Rows-t.gatheredRows())*int64(file)/int64(t.Files)
}

func (t Table) writeFile(ctx context.Context, dir string, file int, advance func(rows int64)) (err error) {
	w, err := tablefile.Create(filepath.Join(dir, fmt.Sprintf("part-%05d.parquet", file)), t.columns())
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, w.Close()) }()
	rows := rowWriter{Table: t, out: w, gathered: t.gatheredRows(), zipf: NewZipf(t.Keys-t.HotKeys, t.Zipf)}
	step := int64(1 + (4<<20)/(64+t.Width))
	for start, last := t.firstRow(file), t.firstRow(file+1); start < last; start += step {
		if err := ctx.Err(); err != nil {
			return err
		}
		end := min(start+step, last)
		for row := start; row < end; row++ {
			if err := rows.write(row); err != nil {
				return err
			}
		}
		advance(end - start)
	}
	return nil
}

// rowWriter makes the rows of one file.
type rowWriter struct {
	Table
	out      *tablefile.Writer
	gathered int64
	zipf     Zipf
	text     []byte
}

func (w *rowWriter) write(row int64) error {
	random := RandomFor(w.Seed, row)
	w.out.Number(row)
	switch key, null := w.key(row, &random); {
	case null:
		w.out.Null()
	case w.StringKeys:
		w.text = strconv.AppendInt(append(w.text[:0], 'k'), key, 10)
		tablefile.Text(w.out, w.text)
	default:
		w.out.Number(key)
	}
	w.out.Number(random.below(1000))
	if w.Width > 0 {
		w.text = w.text[:0]
		for len(w.text) < w.Width {
			for bits, i := random.next(), 0; i < 12; bits, i = bits/26, i+1 {
				w.text = append(w.text, 'a'+byte(bits%26))
			}
		}
		tablefile.Text(w.out, w.text[:w.Width])
	}
	return w.out.EndRow()
}

func (w *rowWriter) key(row int64, random *Random) (key int64, null bool) {
	// Hot rows take the start of [0, 1), and NULLs what follows.
	place := random.fraction()
	if w.Gathered {
		place = w.HotShare + float64(place*(1-w.HotShare))
	}
	switch {
	case row < w.gathered || place < w.HotShare:
		return random.below(w.HotKeys), false
	case place < w.HotShare+w.NullShare:
		return 0, true
	case w.Zipf > 0:
		return w.HotKeys + w.zipf.Rank(random), false
	}
	return w.HotKeys + random.below(w.Keys-w.HotKeys), false
}
