package golden

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cockroachdb/datadriven"
)

const separator = "----"

// entry is a directive in a file, and the place of its expected output.
type entry struct {
	Directive
	line     int
	expected string
	// The lines from outputStart up to outputEnd hold the expected output.
	outputStart, outputEnd int
}

// file is a golden file in datadriven's format. That package's reader is unexported and needs a testing.T.
// This one also refuses the slips, a missing separator or blank line, that there silently swallow a case.
type file struct {
	lines   []string
	entries []entry
}

// lineError is a fault at a line of a file.
type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return fmt.Sprintf("%d: %v", e.line, e.err) }
func (e *lineError) Unwrap() error { return e.err }

func parseFile(text string) (*file, *lineError) {
	f := &file{lines: strings.Split(strings.TrimSuffix(text, "\n"), "\n")}
	for next := 0; next < len(f.lines); {
		e := entry{line: next + 1}
		var err error
		if next, err = f.parseEntry(&e, next); err != nil {
			return nil, &lineError{e.line, err}
		}
		if e.Name != "" {
			f.entries = append(f.entries, e)
		}
	}
	return f, nil
}

// parseEntry reads the entry that starts at a line, if one does, and returns the line after it.
func (f *file) parseEntry(e *entry, at int) (next int, err error) {
	var head strings.Builder
	for continued := true; continued && at < len(f.lines); at++ {
		line := strings.TrimSpace(f.lines[at])
		if head.Len() == 0 && strings.HasPrefix(line, "#") {
			return at + 1, nil
		}
		line, continued = strings.CutSuffix(line, `\`)
		head.WriteString(strings.ReplaceAll(line, "\t", " ") + " ")
	}
	name, args, err := datadriven.ParseLine(head.String())
	if err != nil || name == "" || name == "subtest" {
		return at, err
	}
	e.Name, e.Args = name, args
	if err := checkDirectiveName(name); err != nil {
		return 0, err
	}
	end := f.find(at, separator)
	if end == len(f.lines) {
		return 0, fmt.Errorf("%s needs a line %s after its input", name, separator)
	}
	e.Input = strings.TrimSpace(strings.Join(f.lines[at:end], "\n"))
	return f.parseOutput(e, end+1)
}

func (f *file) parseOutput(e *entry, at int) (next int, err error) {
	e.outputStart = at
	if f.is(at, separator) {
		end := f.find(at+1, separator)
		for end < len(f.lines) && !f.is(end+1, separator) {
			end = f.find(end+1, separator)
		}
		if end == len(f.lines) {
			return 0, fmt.Errorf("output that opens with two lines %s must close with two", separator)
		}
		e.expected, e.outputEnd = tidy(strings.Join(f.lines[at+1:end], "\n")), end+2
		return e.outputEnd, nil
	}
	for e.outputEnd = at; e.outputEnd < len(f.lines) && !f.is(e.outputEnd, ""); e.outputEnd++ {
		if f.is(e.outputEnd, separator) {
			return 0, fmt.Errorf("the output runs into the directive that ends at line %d; put a blank line between them", e.outputEnd+1)
		}
	}
	e.expected = tidy(strings.Join(f.lines[at:e.outputEnd], "\n"))
	return e.outputEnd, nil
}

func (f *file) is(line int, text string) bool {
	return line < len(f.lines) && strings.TrimSpace(f.lines[line]) == text
}

// find returns the first line from a given one that is text, or the number of lines.
func (f *file) find(from int, text string) int {
	for from < len(f.lines) && !f.is(from, text) {
		from++
	}
	return from
}

// withOutputs returns the file's text with an output, as tidy leaves it, for each entry.
func (f *file) withOutputs(outputs []string) string {
	var text strings.Builder
	copyLines := func(lines []string) {
		for _, line := range lines {
			text.WriteString(line + "\n")
		}
	}
	copied := 0
	for i, e := range f.entries {
		copyLines(f.lines[copied:e.outputStart])
		text.WriteString(outputs[i])
		if copied = e.outputEnd; copied < len(f.lines) && !f.is(copied, "") {
			text.WriteString("\n")
		}
	}
	copyLines(f.lines[copied:])
	return text.String()
}

// tidy drops blank lines, which would end an output, and spaces at the ends of lines, which editors remove.
func tidy(output string) string {
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		if lines[i] = strings.TrimRight(line, " \t\r"); strings.TrimSpace(line) == "" {
			lines[i] = ""
		}
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	return strings.Join(append(lines, ""), "\n")
}
