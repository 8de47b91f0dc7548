// Package sparklog reads the event logs of Spark 3 and 4 as a stream of SQL executions.
// It holds only the executions that are running at the point that it has reached.
package sparklog

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/aqebench/aqebench/internal/sparkrun"
)

// maxEventSize is the longest line that is read. The plans of the largest real queries take a few tens of megabytes.
const maxEventSize = 128 << 20

// Application is what a log says about the application as a whole.
type Application struct {
	Name    string `json:"name"`
	ID      string `json:"id"`
	Version string `json:"spark_version"`
	// Start is in milliseconds since 1970.
	Start int64 `json:"start_ms"`
	// Ended is false for a log that was cut off or is still being written.
	Ended bool `json:"ended"`
	// Warnings say what could not be read.
	Warnings []string `json:"warnings,omitempty"`
}

// Read reads the file or rolling folder at path, and calls visit with each SQL execution that ran a task:
// as it ends, or at the end of the log if it never does. The application that visit sees is as far as it is known.
func Read(ctx context.Context, path string, visit func(*Application, *sparkrun.Execution)) (*Application, error) {
	files, warnings, err := logFiles(path)
	if err != nil {
		return nil, err
	}
	l := newListener(visit)
	l.app.Warnings = warnings
	for _, name := range files {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		err = l.readFile(ctx, name, file)
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if l.events == 0 {
		return nil, fmt.Errorf("%s holds no event; a Spark event log has one JSON object a line, each with an \"Event\" field", path)
	}
	l.finish()
	return &l.app, nil
}

// readFile feeds one file's events to the listener. Damage is a warning, since what was read before it still stands.
func (l *listener) readFile(ctx context.Context, name string, file io.Reader) error {
	text, err := decompress(file)
	if err != nil {
		return err
	}
	defer func() { _ = text.Close() }()

	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 1<<20), maxEventSize)
	number, damaged := 0, 0
	var firstDamage string
	for lines.Scan() {
		if err := ctx.Err(); err != nil {
			return err
		}
		number++
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		if err := l.handle(line); err != nil {
			if damaged++; damaged == 1 {
				firstDamage = fmt.Sprintf("line %d", number)
			}
			// A title or two may stand above the events, but this is some other kind of file.
			if l.events == 0 && damaged > 20 {
				return errors.New("this is not a Spark event log, which has one JSON object a line, each with an \"Event\" field")
			}
		}
	}
	switch {
	case damaged == 1:
		l.warn("%s: %s is not a whole event and was skipped", name, firstDamage)
	case damaged > 1:
		l.warn("%s: %d lines are not whole events and were skipped, the first being %s", name, damaged, firstDamage)
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than the limit of %d MB for one event", number+1, maxEventSize>>20)
	case err != nil && l.events == 0:
		return err
	case err != nil:
		l.warn("%s cannot be read past line %d: %v", name, number, err)
	}
	return nil
}

func (l *listener) warn(format string, args ...any) {
	l.app.Warnings = append(l.app.Warnings, fmt.Sprintf(format, args...))
}
