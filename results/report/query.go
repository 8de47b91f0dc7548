package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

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

// shuffleView is a shuffle's partition sizes as written and, if a rule changed them, as read.
type shuffleView struct {
	results.Stage
	Rules         []string
	Thresholds    map[string]int64
	Before, After int
}

// sizesChart has a bar for each partition. Top is the largest size that it or its twin must show.
type sizesChart struct {
	Kind       string           `json:"kind"`
	Sizes      []int64          `json:"sizes"`
	Top        int64            `json:"top"`
	Thresholds map[string]int64 `json:"thresholds"`
	After      bool             `json:"after"`
}

func (p *page) newCaseView(anchor string, run *results.Run, c *results.Case) *caseView {
	view := &caseView{
		Case: c, Anchor: anchor, Figures: c.Query.Figures(),
		Hot: newHotView(c.HotCPU, run.Dir, results.CPUProfileFile, focusOn(c.Name)),
	}
	stages := slices.SortedStableFunc(slices.Values(c.Query.Stages), func(a, b results.Stage) int {
		return cmp.Or(cmp.Compare(a.Subquery, b.Subquery), cmp.Compare(a.ID, b.ID))
	})
	for _, stage := range stages {
		if stage.Shuffle != nil && !stage.Dropped && len(stage.Shuffle.BytesByPartition)+len(stage.Shuffle.BytesByRead) > 1 {
			view.Shuffles = append(view.Shuffles, p.newShuffleView(stage, c.Query.Decisions))
		}
	}
	timeline := newTimeline(stages)
	view.Timeline, view.Lanes = p.addChart(timeline), timeline.Lanes
	return view
}

// Makespans is the simulated time on each of a few numbers of slots.
func (c *caseView) Makespans() map[int]time.Duration {
	makespans := map[int]time.Duration{}
	for _, slots := range results.SimulatedSlots {
		makespans[slots] = c.Query.Makespan(slots)
	}
	return makespans
}

func (p *page) newShuffleView(stage results.Stage, decisions []results.Decision) shuffleView {
	view := shuffleView{Stage: stage, Thresholds: map[string]int64{}}
	for _, decision := range decisions {
		if !slices.Contains(decision.Stages, stage.StageRef) {
			continue
		}
		maps.Copy(view.Thresholds, decision.Thresholds)
		if decision.Fired && !slices.Contains(view.Rules, decision.Rule) {
			view.Rules = append(view.Rules, decision.Rule)
		}
	}
	written, read := stage.Shuffle.BytesByPartition, stage.Shuffle.BytesByRead
	top := slices.Max(slices.Concat(written, read))
	view.Before = p.addChart(sizesChart{Kind: "sizes", Sizes: written, Top: top, Thresholds: view.Thresholds})
	view.After = p.addChart(sizesChart{Kind: "sizes", Sizes: read, Top: top, Thresholds: view.Thresholds, After: true})
	return view
}
