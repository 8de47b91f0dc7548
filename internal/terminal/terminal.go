// Package terminal lays out rows, plans, decisions and progress for people to read.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Screen is what is known about where output goes. The zero value is a pipe or a file.
type Screen struct {
	// Width is in columns, and 0 where there is no limit.
	Width  int
	Colour bool
}

// ScreenOf returns the screen behind w.
func ScreenOf(w io.Writer) Screen {
	f, ok := w.(*os.File)
	if !ok {
		return Screen{}
	}
	width, _, err := term.GetSize(int(f.Fd()))
	if err != nil {
		return Screen{}
	}
	return Screen{Width: width, Colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (s Screen) paint(colour text.Color, line string) string {
	if !s.Colour {
		return line
	}
	return colour.Sprint(line)
}

// Table lays out rows under a header. The columns for which alignRight is true hold numbers.
func Table(header []string, rows [][]string, alignRight func(column int) bool) string {
	t := table.NewWriter()
	t.Style().Format.Header = text.FormatDefault
	t.AppendHeader(cells(header))
	for _, row := range rows {
		t.AppendRow(cells(row))
	}
	var configs []table.ColumnConfig
	for i := range header {
		if alignRight(i) {
			configs = append(configs, table.ColumnConfig{Number: i + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	t.SetColumnConfigs(configs)
	return t.Render() + "\n"
}

func cells(values []string) table.Row {
	row := make(table.Row, len(values))
	for i, value := range values {
		row[i] = Printable(value)
	}
	return row
}

// Printable replaces control characters, so that a value cannot drive the terminal.
func Printable(value string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, value)
}

// Duration writes a time in milliseconds, so that a column of them can be compared at a glance.
func Duration(d time.Duration) string {
	return fmt.Sprintf("%.1f ms", float64(d)/float64(time.Millisecond))
}

// Progress returns a function that shows how far some work is: as a bar on a terminal, and elsewhere as
// a line for each quarter. Nothing is shown until it is first called.
func Progress(w io.Writer, title string) func(done, total int64) {
	if ScreenOf(w).Width == 0 {
		shown := int64(-1)
		return func(done, total int64) {
			if quarter := 4 * done / max(total, 1); quarter != shown {
				shown = quarter
				fmt.Fprintf(w, "%s: %d%%\n", title, 25*quarter)
			}
		}
	}
	var bar *progressbar.ProgressBar
	return func(done, total int64) {
		if bar == nil {
			bar = progressbar.NewOptions64(max(total, 1), progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(title),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true))
		}
		_ = bar.Set64(done) // A bar that cannot be drawn is no reason to stop the work.
	}
}
