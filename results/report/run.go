package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aqebench/aqebench/results"
)

// runView is a run's overview, profiles and queries.
type runView struct {
	*results.Run
	Anchor  string
	Queries []*queryView
	// Compared counts the queries that ran with AQE on and off. On, Off and the tasks are their totals.
	Compared          int
	On, Off           time.Duration
	TasksOn, TasksOff int
	Chart             int
	CPU, Alloc        hotView
	Ablations         []ablation
}

// queryView is one query under all its variants.
type queryView struct {
	Name     string
	Variants []*caseView
	// Main is the variant with AQE on, or else the first. Off is the one with AQE off, if that is another.
	Main, Off *caseView
}

// overviewChart has a bar for each query, and a second where it also ran with AQE off.
type overviewChart struct {
	Kind    string   `json:"kind"`
	Names   []string `json:"names"`
	Anchors []string `json:"anchors"`
	// Main and Off hold each query's figures by name, with times in milliseconds.
	Main   []map[string]float64 `json:"main"`
	Off    []map[string]float64 `json:"off"`
	Paired bool                 `json:"paired"`
}

// ablation is a query with and without one rule.
type ablation struct {
	Rule          string
	With, Without *caseView
}

func (p *page) newRunView(anchor string, run *results.Run) runView {
	view := runView{
		Run: run, Anchor: anchor,
		CPU:   newHotView(run.HotCPU, run.Dir, results.CPUProfileFile),
		Alloc: newHotView(run.HotAlloc, run.Dir, results.AllocProfileFile, "-sample_index=alloc_space"),
	}
	byName := map[string]*queryView{}
	for i := range run.Cases {
		c := p.newCaseView(fmt.Sprint(anchor, "-", i), run, &run.Cases[i])
		if byName[c.Name] == nil {
			byName[c.Name] = &queryView{Name: c.Name, Main: c}
			view.Queries = append(view.Queries, byName[c.Name])
		}
		c.Siblings = byName[c.Name]
		c.Siblings.add(c)
	}
	chart := overviewChart{Kind: "overview", Names: []string{}, Main: []map[string]float64{}}
	for _, q := range view.Queries {
		if q.Off != nil {
			view.Compared++
			view.On, view.Off = view.On+q.Main.MedianWall(), view.Off+q.Off.MedianWall()
			view.TasksOn, view.TasksOff = view.TasksOn+q.Main.Figures.Tasks, view.TasksOff+q.Off.Figures.Tasks
		}
		chart.Names, chart.Anchors = append(chart.Names, q.Name), append(chart.Anchors, q.Main.Anchor)
		chart.Main, chart.Off = append(chart.Main, q.Main.plotted()), append(chart.Off, q.Off.plotted())
		for _, c := range q.Variants {
			if rule, ok := strings.CutPrefix(c.Variant, results.WithoutPrefix); ok {
				view.Ablations = append(view.Ablations, ablation{rule, q.Main, c})
			}
		}
	}
	slices.SortStableFunc(view.Ablations, func(a, b ablation) int { return strings.Compare(a.Rule, b.Rule) })
	chart.Paired = view.Compared > 0
	view.Chart = p.addChart(chart)
	return view
}

func (q *queryView) add(c *caseView) {
	q.Variants = append(q.Variants, c)
	if c.Variant == results.AQEOn {
		q.Main = c
	}
	for _, other := range q.Variants {
		if other.Variant == results.AQEOff && q.Main.Variant == results.AQEOn {
			q.Off = other
		}
	}
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(max(b, 1)) }

// milliseconds keeps microseconds, which is all that a chart can show.
func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
