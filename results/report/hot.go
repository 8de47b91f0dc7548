package report

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/aqebench/aqebench/results"
)

// hotView is a table of hot functions, and the command that opens their profile if that still exists.
type hotView struct {
	Functions []results.HotFunction
	InBytes   bool
	Command   string
}

func newHotView(functions []results.HotFunction, dir, file string, flags ...string) hotView {
	view := hotView{Functions: functions, InBytes: file == results.AllocProfileFile}
	path := filepath.Join(dir, file)
	if _, err := os.Stat(path); err == nil && dir != "" {
		view.Command = "go tool pprof -http=localhost:0"
		for _, word := range append(flags, path) {
			view.Command += " " + shellWord(word)
		}
	}
	return view
}

// Amount prints a function's cost in its profile's unit.
func (h hotView) Amount(value int64) string {
	if h.InBytes {
		return results.FormatBytes(value)
	}
	return results.FormatDuration(time.Duration(value))
}

// Width is the length of a function's bar, beside that of the hottest.
func (h hotView) Width(f results.HotFunction) int64 {
	return 100 * f.Flat / max(h.Functions[0].Flat, 1)
}

// focusOn gives the flags that keep a case's samples. pprof takes one label to focus on, so the other variants are ignored by name.
func focusOn(run *results.Run, c *results.Case) []string {
	flags := []string{labelFlag("tagfocus", results.QueryLabel, c.Name)}
	var others []string
	for i := range run.Cases {
		if other := &run.Cases[i]; other.Name == c.Name && other.Variant != c.Variant {
			others = append(others, other.Variant)
		}
	}
	if len(others) > 0 {
		flags = append(flags, labelFlag("tagignore", results.VariantLabel, others...))
	}
	return flags
}

// labelFlag matches a label with any of some values. To pprof a comma separates two patterns.
func labelFlag(flag, label string, values ...string) string {
	patterns := make([]string, len(values))
	for i, value := range values {
		patterns[i] = "^" + strings.ReplaceAll(regexp.QuoteMeta(value), ",", `\x2c`) + "$"
	}
	return fmt.Sprintf("-%s=%s=%s", flag, label, strings.Join(patterns, ","))
}

var plainWord = regexp.MustCompile(`^[\w./=-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
