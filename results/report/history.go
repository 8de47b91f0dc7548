package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/aqebench/aqebench/results"
)

const (
	// commitsListed and stepsListed bound the table of steps. The chart marks them all.
	commitsListed = 200
	stepsListed   = 6
	allCases      = "All cases"
)

// historyView is one suite on one engine, across commits.
type historyView struct {
	Anchor, Name string
	Runs         int
	Chart        int
	Cases        []string
	// Commits holds those with a step, newest first.
	Commits []commitSteps
}

type commitSteps struct {
	results.Summary
	Steps []string
	More  int
}

// historyChart holds a series for each case, with a value for each run.
type historyChart struct {
	Kind      string    `json:"kind"`
	Revisions []string  `json:"revisions"`
	Subjects  []string  `json:"subjects"`
	Series    []*series `json:"series"`
}

// series is one case. A run that lacks it has -1.
type series struct {
	Wall  []float64 `json:"wall"`
	Tasks []int64   `json:"tasks"`
	Bytes []int64   `json:"bytes"`
	// Steps says, by run, what changed there.
	Steps map[int][]string `json:"steps"`

	name string
	// runs lists the runs that have the case, and points its figures in each.
	runs   []int
	points []results.Point
}

func (p *page) addHistories(history []results.Summary) {
	bySuite := map[string][]results.Summary{}
	for _, summary := range history {
		name := seriesName(&summary.Run)
		bySuite[name] = append(bySuite[name], summary)
	}
	for _, name := range slices.Sorted(maps.Keys(bySuite)) {
		if runs := bySuite[name]; len(runs) > 1 {
			p.Histories = append(p.Histories, p.newHistoryView(name, runs))
		}
	}
}

func (p *page) newHistoryView(name string, runs []results.Summary) historyView {
	view := historyView{Anchor: fmt.Sprint("history", len(p.Histories)), Name: name, Runs: len(runs)}
	chart := historyChart{Kind: "history", Series: collectSeries(runs)}
	for _, run := range runs {
		chart.Revisions = append(chart.Revisions, cmp.Or(run.Revision(), run.Started.Format("2006-01-02 15:04")))
		chart.Subjects = append(chart.Subjects, run.Subject)
	}
	markSteps(chart.Series, runs)
	steps := make([][]string, len(runs))
	for _, s := range chart.Series {
		view.Cases = append(view.Cases, s.name)
		for run, found := range s.Steps {
			for _, step := range found {
				steps[run] = append(steps[run], s.name+": "+step)
			}
		}
	}
	for run, found := range slices.Backward(steps) {
		if listed := min(len(found), stepsListed); listed > 0 && len(view.Commits) < commitsListed {
			view.Commits = append(view.Commits, commitSteps{runs[run], found[:listed], len(found) - listed})
			// The chart of the total marks every commit at which any case stepped.
			chart.Series[0].Steps[run] = found[:listed]
		}
	}
	view.Chart = p.addChart(chart)
	return view
}

// collectSeries gives the total of all cases, and then each case.
func collectSeries(runs []results.Summary) []*series {
	var all []*series
	byName := map[string]*series{}
	add := func(run int, point results.Point) {
		s := byName[point.Case]
		if s == nil {
			s = &series{
				name: point.Case, Steps: map[int][]string{},
				Wall: slices.Repeat([]float64{-1}, len(runs)), Tasks: slices.Repeat([]int64{-1}, len(runs)), Bytes: slices.Repeat([]int64{-1}, len(runs)),
			}
			all, byName[point.Case] = append(all, s), s
		}
		s.runs, s.points = append(s.runs, run), append(s.points, point)
		s.Wall[run], s.Tasks[run], s.Bytes[run] = milliseconds(point.Wall), int64(point.Tasks), point.ShuffledBytes
	}
	for i, run := range runs {
		total := results.Point{Case: allCases}
		for _, point := range run.Points {
			total.Wall, total.Tasks, total.ShuffledBytes = total.Wall+point.Wall, total.Tasks+point.Tasks, total.ShuffledBytes+point.ShuffledBytes
		}
		add(i, total)
		for _, point := range run.Points {
			add(i, point)
		}
	}
	return all
}
