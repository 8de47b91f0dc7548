package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/aqebench/aqebench/results"
)

// resolution is how many bars fit side by side. Neighbours that together are narrower than one are drawn as one.
const resolution = 500

// timelineChart has a bar for each task, in the first lane that was free when it started.
type timelineChart struct {
	Kind   string          `json:"kind"`
	Lanes  int             `json:"lanes"`
	Stages []timelineStage `json:"stages"`
}

type timelineStage struct {
	Name string `json:"name"`
	Bars []bar  `json:"bars"`
}

// bar is one or more tasks. It is an array because a report holds many thousands.
type bar [6]float64

// The fields of a bar. Times are in milliseconds.
const (
	barLane = iota
	barStart
	barEnd
	barTasks
	barRows
	barBytes
)

func newTimeline(stages []results.Stage) timelineChart {
	type placed struct {
		results.Task
		stage int
	}
	chart := timelineChart{Kind: "timeline"}
	var tasks []placed
	var span time.Duration
	for _, stage := range stages {
		if len(stage.Tasks) == 0 {
			continue
		}
		name := stage.String() + " " + string(stage.Kind)
		if stage.Dropped {
			name += " (dropped)"
		}
		for _, task := range stage.Tasks {
			tasks, span = append(tasks, placed{task, len(chart.Stages)}), max(span, task.Start+task.Duration)
		}
		chart.Stages = append(chart.Stages, timelineStage{Name: name})
	}
	slices.SortStableFunc(tasks, func(a, b placed) int { return cmp.Compare(a.Start, b.Start) })

	// A lane knows its last bar, to extend it.
	type lane struct {
		free       time.Duration
		stage, bar int
	}
	var lanes []lane
	for _, task := range tasks {
		end := task.Start + task.Duration
		at := slices.IndexFunc(lanes, func(l lane) bool { return l.free <= task.Start })
		if at < 0 {
			at, lanes = len(lanes), append(lanes, lane{stage: -1})
		}
		l, stage := &lanes[at], &chart.Stages[task.stage]
		if l.stage != task.stage || milliseconds(end)-stage.Bars[l.bar][barStart] > milliseconds(span)/resolution {
			l.stage, l.bar = task.stage, len(stage.Bars)
			stage.Bars = append(stage.Bars, bar{barLane: float64(at), barStart: milliseconds(task.Start)})
		}
		b := &stage.Bars[l.bar]
		l.free, b[barEnd] = end, milliseconds(end)
		b[barTasks]++
		b[barRows] += float64(task.RowsRead)
		b[barBytes] += float64(task.BytesRead)
	}
	chart.Lanes = len(lanes)
	return chart
}
