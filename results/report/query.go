package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/results"
)

// caseView is the page of one query under one variant.
type caseView struct {
	*results.Case
	Anchor   string
	Siblings *queryView
	Figures  results.Figures
	Shuffles []shuffleView
	// Timeline is the chart's index, and Lanes the most tasks that ran at once.
	Timeline, Lanes int
	Hot             hotView
}

func (p *page) newCaseView(anchor string, run *results.Run, c *results.Case) *caseView {
	view := &caseView{
		Case: c, Anchor: anchor, Figures: c.Query.Figures(),
		Hot: newHotView(c.HotCPU, run.Dir, results.CPUProfileFile, focusOn(run, c)...),
	}
	stages := slices.SortedStableFunc(slices.Values(c.Query.Stages), func(a, b results.Stage) int { return a.Compare(b.StageRef) })
	for _, stage := range stages {
		if stage.Shuffle != nil && !stage.Dropped && len(stage.Shuffle.BytesByPartition)+len(stage.Shuffle.BytesByRead) > 1 {
			view.Shuffles = append(view.Shuffles, p.newShuffleView(stage, c.Query.Decisions))
		}
	}
	timeline := newTimeline(stages)
	view.Timeline, view.Lanes = p.addChart(timeline), timeline.Lanes
	return view
}

// Off is the same query with AQE off, for the page of the variant that has it on.
func (c *caseView) Off() *caseView {
	if c != c.Siblings.Main {
		return nil
	}
	return c.Siblings.Off
}

// plotted is the figures that the overview can draw. A nil case has none.
func (c *caseView) plotted() map[string]float64 {
	if c == nil {
		return nil
	}
	figures := map[string]float64{
		"wall": milliseconds(c.MedianWall()), "largest": milliseconds(c.Figures.Largest.Duration),
		"tasks": float64(c.Figures.Tasks), "bytes": float64(c.Figures.ShuffledBytes),
	}
	for _, slots := range results.SimulatedSlots {
		figures[fmt.Sprint("slots", slots)] = milliseconds(c.Query.Makespan(slots))
	}
	return figures
}

// narrowGuides holds a character for each of the three-character steps that indent a plan.
var narrowGuides = map[string]string{"   ": " ", ":  ": "│", ":- ": "├", "+- ": "└"}

// narrowTree redraws a plan line's indentation at a third of its width. Half a page has no room for a deep plan's.
func narrowTree(line string) string {
	const step = 3
	var guides strings.Builder
	for ; len(line) > step && narrowGuides[line[:step]] != ""; line = line[step:] {
		guides.WriteString(narrowGuides[line[:step]])
	}
	return guides.String() + line
}
