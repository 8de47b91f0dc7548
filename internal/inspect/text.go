package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/internal/sparkrun"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results"
)

// Only narrows the report to the given executions. It returns an error if the log has no such one.
func (r *Report) Only(ids []int64) error {
	for _, id := range ids {
		if !slices.ContainsFunc(r.Queries, func(q Query) bool { return q.ExecutionID == id }) {
			return fmt.Errorf("the log has no query with execution id %d that ran a task", id)
		}
	}
	r.Queries = slices.DeleteFunc(r.Queries, func(q Query) bool { return !slices.Contains(ids, q.ExecutionID) })
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool { return !slices.Contains(ids, f.ExecutionID) })
	return nil
}

// Text writes the report for people: each query's plans and decisions, and last, where the eye lands, the findings.
func (r *Report) Text(screen terminal.Screen) string {
	var out strings.Builder
	for _, q := range r.Queries {
		heading := fmt.Sprintf("Query %d: %s, %v, %d tasks", q.ExecutionID, q.Status, sparkrun.Millis(q.WallMillis), q.Tasks)
		out.WriteString(terminal.Section(heading, terminal.Printable(strings.TrimSpace(sparkrun.FirstLine(q.Description)+"\n"+q.Failure))))
		out.WriteString(screen.SideBySide("Initial plan", terminal.Printable(q.InitialPlan), "Final plan", terminal.Printable(q.FinalPlan)))
		out.WriteString(terminal.Printable(describeDecisions(q.Decisions)) + "\n")
	}

	app := r.Application
	state := ""
	if !app.Ended {
		state = "; the log stops before the application's end"
	}
	summary := fmt.Sprintf("%s (%s) on Spark %s: %d queries, %d findings%s\n", app.Name, app.ID, app.Version, len(r.Queries), len(r.Findings), state)
	out.WriteString(terminal.Printable(terminal.Section("Findings, by time lost", summary) + describeFindings(r.Findings)))
	return out.String()
}

func describeDecisions(decisions []results.Decision) string {
	if len(decisions) == 0 {
		return "AQE changed nothing.\n"
	}
	var out strings.Builder
	for _, d := range decisions {
		verdict := "declined"
		if d.Fired {
			verdict = "fired"
		}
		for _, ref := range d.Stages {
			verdict += ", " + ref.String()
		}
		fmt.Fprintf(&out, "%s %s: %s\n", d.Rule, verdict, d.Reason)
	}
	return out.String()
}

func describeFindings(findings []Finding) string {
	// A setting usually holds for the whole application, and is told once.
	sharing := map[string]int{}
	for _, f := range findings {
		if f.Kind == Setting {
			sharing[f.Reasons[0]]++
		}
	}
	var out strings.Builder
	rank := 0
	for _, f := range findings {
		place := fmt.Sprintf("query %d", f.ExecutionID)
		if f.Kind == Setting {
			count := sharing[f.Reasons[0]]
			if sharing[f.Reasons[0]] = 0; count == 0 {
				continue
			} else if count > 1 {
				place += fmt.Sprintf(" and %d more", count-1)
			}
		} else {
			place += fmt.Sprintf(", Spark stage %d, about %v lost", *f.StageID, sparkrun.Millis(f.LostMillis))
		}
		rank++
		fmt.Fprintf(&out, "\n%d. %s (%s)\n", rank, f.Summary, place)
		f.describe(&out)
	}
	return out.String()
}

func (f *Finding) describe(out *strings.Builder) {
	lines := func(label string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				fmt.Fprintf(out, "   %-9s %s\n", label, text)
				label = ""
			}
		}
	}
	lines("why:", f.Reasons...)
	if t := f.Task; t != nil {
		took := "took"
		if !t.Finished {
			took = "did not finish in"
		}
		lines("task:", fmt.Sprintf("partition %d %s %v (median %v); read %s, %d rows; spilled %s to disk; peak memory %s; GC %v",
			t.Partition, took, sparkrun.Millis(t.Millis), sparkrun.Millis(t.MedianMillis), size(t.BytesRead), t.RowsRead,
			size(t.DiskSpilled), size(t.PeakMemory), sparkrun.Millis(t.GCMillis)))
	}
	lines("change:", terminal.ConfFlags(f.Settings)...)
	lines("remedy:", f.Remedy)
	lines("inferred:", f.Inferred...)
	if len(f.Rerun) > 0 {
		lines("measure:", "rerun once with "+strings.Join(terminal.ConfFlags(f.Rerun), " "))
	}
}
