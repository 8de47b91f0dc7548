package terminal

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/results"
)

// Why writes each rule's decision under the stages that it looked at, with what would change it.
func (s Screen) Why(q *results.Query) string {
	if len(q.Decisions) == 0 {
		return "No adaptive rule looked at this query.\n"
	}
	decisions := slices.Clone(q.Decisions)
	slices.SortStableFunc(decisions, func(a, b results.Decision) int {
		return slices.CompareFunc(a.Stages, b.Stages, results.StageRef.Compare)
	})
	var out strings.Builder
	for i, d := range decisions {
		if i == 0 || !slices.Equal(d.Stages, decisions[i-1].Stages) {
			out.WriteString(s.paint(text.Bold, describeStages(q, d.Stages)) + "\n")
		}
		verdict := s.paint(text.FgYellow, "declined")
		if d.Fired {
			verdict = s.paint(text.FgGreen, "fired")
		}
		fmt.Fprintf(&out, "  %s %s: %s\n", d.Rule, verdict, d.Reason)
		if len(d.Flip) > 0 {
			fmt.Fprintf(&out, "    to flip it: %s\n", strings.Join(Settings(d.Flip), " "))
		}
		if d.Remedy != "" {
			fmt.Fprintf(&out, "    remedy: %s\n", d.Remedy)
		}
	}
	return out.String()
}

// Settings writes each setting as KEY=VALUE, in the order of the keys.
func Settings(settings map[string]string) []string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		pairs = append(pairs, key+"="+settings[key])
	}
	return pairs
}

func describeStages(q *results.Query, refs []results.StageRef) string {
	if len(refs) == 0 {
		return "the whole query"
	}
	parts := make([]string, len(refs))
	for i, ref := range refs {
		parts[i] = ref.String()
		if stage := q.Stage(ref); stage.Kind != "" && stage.Kind != results.ResultStage {
			parts[i] += fmt.Sprintf(" (%s, %d rows, %s)", stage.Kind, stage.Rows, conf.FormatSize(float64(stage.DataSize)))
		}
	}
	return strings.Join(parts, " and ")
}

// ConfFlags writes each setting as the flag that both spark-submit and aqebench take.
func ConfFlags(settings map[string]string) []string {
	flags := Settings(settings)
	for i, pair := range flags {
		flags[i] = "--conf " + pair
	}
	return flags
}
