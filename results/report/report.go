// Package report draws run records as one HTML file that needs no network.
//
// Go lays out every table and plan through html/template. The page's script only switches views
// and draws the charts, with Chart.js, from the data that each chart's element names.
package report

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"slices"

	"github.com/aqebench/aqebench/results"
	"github.com/aqebench/aqebench/results/plantext"
)

//go:embed assets
var assets embed.FS

// runsInFull is how many runs are shown query by query. The others appear only in the history.
const runsInFull = 8

// Report is what a page shows.
type Report struct {
	// Runs are shown query by query. The page opens at the first.
	Runs []*results.Run
	// History holds the runs to plot across commits, oldest first.
	History []results.Summary
	// Problems name the records that could not be read.
	Problems []error
}

// Load reads run folders. It shows all in full if each was asked for by name and they are few, and otherwise the newest of each suite.
func Load(dirs []string, named bool) Report {
	var r Report
	r.History, r.Problems = results.History(dirs)
	shown := map[string]bool{}
	for _, summary := range slices.Backward(r.History) {
		if len(r.Runs) == runsInFull || shown[seriesName(&summary.Run)] && (!named || len(dirs) > runsInFull) {
			continue
		}
		run, err := results.Read(summary.Dir)
		if err == nil {
			r.Runs, shown[seriesName(run)] = append(r.Runs, run), true
		} else if named {
			r.Problems = append(r.Problems, err)
		}
	}
	return r
}

// seriesName is the same for runs that belong in one history.
func seriesName(run *results.Run) string { return fmt.Sprintf("%s on %s", run.Suite, run.Engine) }

// page is the template's data.
type page struct {
	Runs      []runView
	Histories []historyView
	Problems  []error
	// Charts holds the data of every chart. An element names its own by index.
	Charts []any
}

func (p *page) addChart(data any) int {
	p.Charts = append(p.Charts, data)
	return len(p.Charts) - 1
}

// HTML renders the report.
func (r Report) HTML() ([]byte, error) {
	p := &page{Problems: r.Problems}
	for i, run := range r.Runs {
		p.Runs = append(p.Runs, p.newRunView(fmt.Sprint("run", i), run))
	}
	p.addHistories(r.History)
	layout, err := template.New("page.html").Funcs(template.FuncMap{
		"duration": results.FormatDuration,
		"bytes":    results.FormatBytes,
		"align":    plantext.Align,
		"narrow":   narrowTree,
		"ratio":    ratio,
		"slots":    func() []int { return results.SimulatedSlots[:] },
		"percent":  func(share float32) string { return fmt.Sprintf("%.1f%%", 100*share) },
		"script":   asset[template.JS],
		"style":    asset[template.CSS],
	}).ParseFS(assets, "assets/*.html")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = layout.Execute(&out, p)
	return out.Bytes(), err
}

// asset returns one of our own files, which the template may trust.
func asset[T ~string](name string) (T, error) {
	content, err := assets.ReadFile("assets/" + name)
	return T(content), err
}
