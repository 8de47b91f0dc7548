package report

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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
}

// queryView is one query under all its variants.
type queryView struct {
	Name     string
	Variants []*caseView
	// Main is the variant with AQE on, or else the first. Off is the one with AQE off, if that is another.
	Main, Off *caseView
}

// timesChart has a bar for each query, in milliseconds, and a second where it also ran with AQE off.
type timesChart struct {
	Kind    string    `json:"kind"`
	Names   []string  `json:"names"`
	Anchors []string  `json:"anchors"`
	Main    []float64 `json:"main"`
	Off     []float64 `json:"off"`
	Paired  bool      `json:"paired"`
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
	chart := timesChart{Kind: "times"}
	for _, q := range view.Queries {
		var off time.Duration
		if q.Off != nil {
			off = q.Off.MedianWall()
			view.Compared++
			view.On, view.Off = view.On+q.Main.MedianWall(), view.Off+off
			view.TasksOn, view.TasksOff = view.TasksOn+q.Main.Figures.Tasks, view.TasksOff+q.Off.Figures.Tasks
		}
		chart.Names, chart.Anchors = append(chart.Names, q.Name), append(chart.Anchors, q.Main.Anchor)
		chart.Main, chart.Off = append(chart.Main, milliseconds(q.Main.MedianWall())), append(chart.Off, milliseconds(off))
	}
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

// Speedup is the time with AQE off over the time with it on.
func (q *queryView) Speedup() float64 { return ratio(q.Off.MedianWall(), q.Main.MedianWall()) }

// Speedup is the total time with AQE off over the total with it on.
func (r runView) Speedup() float64 { return ratio(r.Off, r.On) }

func ratio(a, b time.Duration) float64 { return float64(a) / float64(max(b, 1)) }

// milliseconds keeps microseconds, which is all that a chart can show.
func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// hotView is a table of hot functions, and the command that opens their profile if that still exists.
type hotView struct {
	Functions []results.HotFunction
	InBytes   bool
	Command   string
}

func newHotView(functions []results.HotFunction, dir, file string, flags ...string) hotView {
	view := hotView{Functions: functions, InBytes: file == results.AllocProfileFile}
	path := filepath.Join(dir, file)
	if _, err := os.Stat(path); err == nil && dir != "" {
		view.Command = "go tool pprof -http=localhost:0"
		for _, word := range append(flags, path) {
			view.Command += " " + shellWord(word)
		}
	}
	return view
}

// Amount prints a function's cost in its profile's unit.
func (h hotView) Amount(value int64) string {
	if h.InBytes {
		return results.FormatBytes(value)
	}
	return results.FormatDuration(time.Duration(value))
}

// focusOn is the flag that keeps a query's samples. To pprof a comma would separate two patterns.
func focusOn(name string) string {
	return "-tagfocus=" + results.QueryLabel + "=^" + strings.ReplaceAll(regexp.QuoteMeta(name), ",", `\x2c`) + "$"
}

var plainWord = regexp.MustCompile(`^[\w./=-]+$`)

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
