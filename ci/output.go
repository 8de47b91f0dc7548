package ci

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aqebench/aqebench/results"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

const (
	// rowsShown keeps a section readable, and a job summary under GitHub's limit. JSON has every row.
	rowsShown = 60
	cellWidth = 72
)

// section is a part of the output, in either format.
type section struct {
	title  string
	header []string
	rows   [][]string
	// folded is closed at first, where the format allows.
	folded bool
}

// Table is the comparison for a terminal.
func (c *Comparison) Table() string {
	var out strings.Builder
	for _, s := range c.sections() {
		t := s.table(func(cell string) string { return cell })
		t.Style().Format.Header = text.FormatDefault
		var columns []table.ColumnConfig
		for i := range s.header {
			columns = append(columns, table.ColumnConfig{Number: i + 1, WidthMax: cellWidth, WidthMaxEnforcer: wrapLines})
		}
		t.SetColumnConfigs(columns)
		fmt.Fprintf(&out, "%s\n%s\n\n", s.title, t.Render())
	}
	for _, line := range append(c.remarks(), c.headline()) {
		out.WriteString(line + "\n")
	}
	return out.String()
}

// wrapLines wraps each line of a cell, where text.WrapSoft alone would run them together.
func wrapLines(cell string, width int) string {
	lines := strings.Split(cell, "\n")
	for i, line := range lines {
		lines[i] = text.WrapSoft(line, width)
	}
	return strings.Join(lines, "\n")
}

// Markdown is the comparison for a pull request or a job summary.
func (c *Comparison) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "### %s\n\n", escapeMarkdown(c.headline()))
	for _, line := range c.remarks() {
		out.WriteString(escapeMarkdown(line) + "\n\n")
	}
	for _, s := range c.sections() {
		layout := "#### %s\n\n%s\n\n"
		if s.folded {
			layout = "<details><summary>%s</summary>\n\n%s\n\n</details>\n\n"
		}
		fmt.Fprintf(&out, layout, s.title, s.table(escapeMarkdown).RenderMarkdown())
	}
	return out.String()
}

// escapeMarkdown keeps names and reasons text. The table escapes its own bars.
var escapeMarkdown = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "~", `\~`, "$", `\$`, "#", `\#`,
	"<", "&lt;", "&", "&amp;", "\n", " ", "\r", " ",
).Replace

func (s section) table(escape func(string) string) table.Writer {
	row := func(cells []string) (r table.Row) {
		for _, cell := range cells {
			r = append(r, escape(cell))
		}
		return r
	}
	t := table.NewWriter()
	t.AppendHeader(row(s.header))
	for _, cells := range s.rows[:min(len(s.rows), rowsShown)] {
		t.AppendRow(row(cells))
	}
	if more := len(s.rows) - rowsShown; more > 0 {
		t.AppendRow(table.Row{fmt.Sprintf("%d more in --format json", more)})
	}
	return t
}

func (c *Comparison) headline() string {
	if c.Passed && c.Cases == 0 {
		return fmt.Sprintf("PASS: %s, with nothing in %s to compare", c.New, c.Old)
	}
	if c.Passed {
		return fmt.Sprintf("PASS: %s against %s, %d cases", c.New, c.Old, c.Cases)
	}
	failed := map[string]bool{}
	for _, change := range c.Changes {
		if change.Verdict == Failed {
			failed[change.Case] = true
		}
	}
	for _, timing := range c.Timings {
		if timing.Verdict == Failed {
			failed[timing.Case] = true
		}
	}
	return fmt.Sprintf("FAIL: %s against %s, %d of %d cases regressed", c.New, c.Old, len(failed), c.Cases)
}

func (c *Comparison) remarks() []string {
	lines := slices.Clone(c.Notes)
	if c.Cases > 0 && len(c.Changes) == 0 {
		lines = append(lines, "Answers, plans, decisions, counts and sizes are the same.")
	}
	var means, noise []string
	for _, m := range metrics {
		if deviation, measured := c.Noise[m.name]; measured {
			noise = append(noise, fmt.Sprintf("%s %.1f%%", m.name, 100*deviation))
		}
		if growth, measured := c.Overall[m.name]; measured {
			means = append(means, m.name+" "+formatChange(growth))
		}
	}
	if len(means) > 0 {
		lines = append(lines, "Geometric mean over the cases: "+strings.Join(means, ", ")+".")
		if c.Interleaved {
			lines = append(lines, "Noise within a pair of runs: "+strings.Join(noise, ", ")+".")
		} else {
			lines = append(lines, "These timings were recorded at different times, so they never fail the gate. Compare two git revisions to gate on time.")
		}
	}
	if !c.Passed {
		lines = append(lines, "If this is intended, run aqebench compare again with --accept and commit the baseline that it writes.")
	}
	return lines
}

func (c *Comparison) sections() []section {
	timingsNoted := "Timings that differ"
	if c.Interleaved {
		timingsNoted = "Also look slower, but were not measured again"
	}
	all := []section{
		c.changeSection(Noted, "Other changes"),
		c.changeSection(Accepted, "Accepted by the new baseline"),
		c.timingSection(Noted, timingsNoted),
		c.timingSection(Accepted, "Slowdowns accepted by the new baseline"),
		c.changeSection(Failed, fmt.Sprintf("Exact gate: failures (margin %g%%)", 100*c.Margin)),
		c.timingSection(Failed, fmt.Sprintf("Time gate: confirmed regressions (least effect %g%%)", 100*c.LeastEffect)),
		growthSection("Functions whose CPU time grew", c.GrewCPU, cpuMetric),
		growthSection("Functions whose allocation grew", c.GrewAlloc, allocMetric),
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.rows) == 0 })
}

func (c *Comparison) changeSection(verdict Verdict, title string) section {
	s := section{title: title, header: []string{"Query", "Stage", "Rule", "Change"}, folded: verdict != Failed}
	// What befell a rule comes first: the changes in counts follow from it. Those of one stage share a row.
	for _, counts := range []bool{false, true} {
		rowOf := map[[2]string]int{}
		for _, change := range c.Changes {
			if change.Verdict != verdict || change.isCount != counts {
				continue
			}
			key := [2]string{change.Case, change.Stage}
			if at, listed := rowOf[key]; listed && counts {
				s.rows[at][3] += ";\n" + change.What
				continue
			}
			rowOf[key] = len(s.rows)
			s.rows = append(s.rows, []string{change.Case, change.Stage, strings.ReplaceAll(change.Rule, ", ", ",\n"), change.What})
		}
	}
	if verdict == Noted {
		s.rows = foldRepeats(s.rows)
	}
	return s
}

// foldRepeats gives one row to a change that many queries share, such as a setting.
func foldRepeats(rows [][]string) (folded [][]string) {
	const many = 4
	counts := map[[3]string]int{}
	for _, row := range rows {
		counts[[3]string(row[1:])]++
	}
	for _, row := range rows {
		change := [3]string(row[1:])
		if n := counts[change]; n >= many {
			row[0], counts[change] = fmt.Sprintf("%s and %d more", row[0], n-1), 0
		} else if n == 0 {
			continue
		}
		folded = append(folded, row)
	}
	return folded
}

func (c *Comparison) timingSection(verdict Verdict, title string) section {
	s := section{title: title, header: []string{"Query", "Metric", "Old", "New", "Change", "Samples"}, folded: verdict != Failed}
	for _, t := range c.Timings {
		if t.Verdict != verdict {
			continue
		}
		change := formatChange(t.Change)
		if t.AtLeast > 0 {
			change += " (at least " + formatChange(t.AtLeast) + ")"
		}
		s.rows = append(s.rows, []string{t.Case, t.Metric, formatAs(t.Metric, t.Old), formatAs(t.Metric, t.New), change, fmt.Sprint(t.Samples)})
	}
	return s
}

func growthSection(title string, functions []results.HotFunction, metric string) section {
	s := section{title: title, header: []string{"Function", "Growth", "Of the old total"}}
	for _, f := range functions {
		s.rows = append(s.rows, []string{f.ShortName(), "+" + formatAs(metric, float64(f.Flat)), formatChange(float64(f.Share))})
	}
	return s
}

func formatAs(metric string, value float64) string {
	if metric == allocMetric {
		return results.FormatBytes(int64(value))
	}
	return results.FormatDuration(time.Duration(value))
}
