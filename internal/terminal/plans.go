package terminal

import (
	"fmt"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/aqebench/aqebench/results"
	"github.com/aqebench/aqebench/results/plantext"
)

// pipedWidth is the width of two plans side by side where there is no terminal to ask.
const pipedWidth = 200

// SideBySide lays two plans out under their titles, with - and + before the nodes that only one of them has.
func (s Screen) SideBySide(beforeTitle, before, afterTitle, after string) string {
	const mark, divider = 2, " | "
	width := pipedWidth
	if s.Width > 0 {
		width = s.Width
	}
	rows := append([]plantext.Row{{Before: plantext.Line{Text: beforeTitle}, After: plantext.Line{Text: afterTitle}}}, plantext.Align(before, after)...)
	room := max(width-len(divider)-2*mark, 20)
	left := 0
	for _, row := range rows {
		left = min(max(left, text.StringWidthWithoutEscSequences(row.Before.Text)), room/2)
	}
	var out strings.Builder
	for _, row := range rows {
		line := s.side(row.Before, "- ", text.FgRed, left) + divider + s.side(row.After, "+ ", text.FgGreen, room-left)
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return out.String()
}

func (s Screen) side(line plantext.Line, mark string, colour text.Color, width int) string {
	fitted := text.Snip(strings.ReplaceAll(line.Text, "\n", " "), width, "...")
	padding := strings.Repeat(" ", max(width-text.StringWidthWithoutEscSequences(fitted), 0))
	if !line.Changed {
		return "  " + fitted + padding
	}
	return s.paint(colour, mark+fitted) + padding
}

// Section writes a body under a heading in Spark's style.
func Section(title, body string) string {
	return "== " + title + " ==\n" + strings.TrimRight(body, "\n") + "\n"
}

// Step writes one re-plan.
func Step(step results.Step) string {
	verdict := "adopted"
	if !step.Adopted {
		verdict = "rejected by the cost test"
	}
	return Section(fmt.Sprintf("Re-plan after %v: %s", step.After, verdict), step.Plan)
}

// FinalPlans writes the distinct final plans that the orders tried, at most bound of them, reached.
func FinalPlans(plans []string, allOrders bool, bound int) string {
	tried := "every stage order"
	if !allOrders {
		tried = fmt.Sprintf("the first %d stage orders only", bound)
	}
	var out strings.Builder
	for i, plan := range plans {
		out.WriteString(Section(fmt.Sprintf("Final Plan %d of %d, over %s", i+1, len(plans), tried), plan))
	}
	return out.String()
}
