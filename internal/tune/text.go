package tune

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/internal/terminal"
)

// Text writes the advice for people. Each setting stands on a line of its own, ready to be copied.
func (a *Advice) Text() string {
	var out strings.Builder
	header, columns := []string{"Predicted", "Before", "After"}, []Forecast{a.Before, a.After}
	if len(a.Settings) == 0 {
		fmt.Fprintf(&out, "Leave it: no setting that was tried saves %.0f%% on %d slots.\n\n", 100*worthAdvice, a.Slots)
		header, columns = []string{"Predicted", "As it is"}, columns[:1]
	} else {
		out.WriteString(strings.Join(terminal.ConfFlags(a.Settings), "\n") + "\n\n")
	}

	rows := [][]string{{"Partitions (tasks that read a shuffle)"}, {"  by stage"}, {"Largest task reads"}, {"Largest task takes"}, {fmt.Sprintf("Makespan on %d slots", a.Slots)}}
	for _, f := range columns {
		for i, cell := range []string{strconv.Itoa(f.Partitions), f.byStage(), size(f.LargestBytes), terminal.Duration(f.Largest), terminal.Duration(f.Makespan)} {
			rows[i] = append(rows[i], cell)
		}
	}
	out.WriteString(terminal.Table(header, rows, func(column int) bool { return column > 0 }))

	if len(a.Effects) > 0 {
		rows = nil
		for _, e := range a.Effects {
			row := []string{e.Key, cmp.Or(e.Was, "unset"), a.Settings[e.Key], "not tried", "not tried"}
			if e.MakespanWithout > 0 {
				row[3], row[4] = size(e.LargestBytesWithout), terminal.Duration(e.MakespanWithout)
			}
			rows = append(rows, row)
		}
		out.WriteString(terminal.Table([]string{"Setting", "Was", "Now", "Largest task without it", "Makespan without it"}, rows, func(column int) bool { return column > 0 }))
	}
	for _, warning := range a.Warnings {
		fmt.Fprintf(&out, "Warning: %s.\n", warning)
	}
	for _, obstacle := range a.Obstacles {
		fmt.Fprintf(&out, "No setting helps here: %s\n", terminal.Printable(obstacle))
	}
	fmt.Fprintf(&out, "From %d runs and %d replays. Times are simulated at this engine's speed: compare them with each other, not with Spark's.\n", a.Runs, a.Replays)
	return out.String()
}

func (f Forecast) byStage() string {
	lines := make([]string, len(f.Stages))
	for i, s := range f.Stages {
		lines[i] = fmt.Sprintf("query %d %v: %d", s.Query, s.Stage, s.Partitions)
	}
	return strings.Join(lines, "\n")
}

func size(bytes int64) string { return conf.FormatSize(float64(bytes)) }
