package golden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aqebench/aqebench/internal/backend"
	"github.com/aqebench/aqebench/results"
)

// stream returns what stream=TABLE and files-per-batch=N ask for, or nil.
func (a *arguments) stream() *backend.Stream {
	name, count := a.name("stream", false), a.text("files-per-batch")
	files, err := strconv.Atoi(cmp.Or(count, "1"))
	if err != nil || files < 1 || name == "" && count != "" {
		a.failf("files-per-batch takes a number above 0, and goes with stream=TABLE")
	}
	if name == "" {
		return nil
	}
	return &backend.Stream{Name: name, MaxFiles: files}
}

// prepareStream finds a stream's folder. Its files were written in parallel, so they get one time, and then arrive by name.
func (in *Interpreter) prepareStream(stream *backend.Stream) error {
	at := slices.IndexFunc(in.definitions, func(d definition) bool { return strings.EqualFold(d.name, stream.Name) })
	if at < 0 || in.definitions[at].path == "" {
		return fmt.Errorf("stream=%s must name a table in files, from generate or from table with the argument parquet", stream.Name)
	}
	stream.Dir = in.definitions[at].path
	now := time.Now()
	return filepath.WalkDir(stream.Dir, func(path string, _ fs.DirEntry, err error) error {
		return cmp.Or(err, os.Chtimes(path, now, now))
	})
}

// runStream shows each micro-batch as a case of its own. A rule counts as fired if it fired in any of them.
func (c *runCase) runStream(ctx context.Context, in *Interpreter, settings map[string]string) (string, error) {
	with, err := in.queries(ctx, in.config.Local, settings, c.sql, backend.Options{StablePlans: true, HotKeys: c.why, Stream: c.stream})
	if err != nil {
		return "", err
	}
	without, err := in.queries(ctx, in.config.Local, withoutAQE(settings), c.sql, backend.Options{Stream: c.stream})
	if err != nil {
		return "", fmt.Errorf("with AQE off: %w", err)
	}
	var output strings.Builder
	var decisions []results.Decision
	for i, batch := range with {
		text, err := c.describe(ctx, in, outcome{batch, batch})
		if err := errors.Join(err, sameRows("AQE on", batch, "AQE off", without[i])); err != nil {
			return "", fmt.Errorf("batch %d: %w", i, err)
		}
		fmt.Fprintf(&output, "== Batch %d ==\n%s", i, text)
		decisions = append(decisions, batch.Query.Decisions...)
	}
	if err = c.expect.check(decisions); err == nil && in.config.Other != nil {
		err = fmt.Errorf("a streaming case is %w", backend.ErrUnsupported)
	}
	return output.String(), err
}
