package bench

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results"
)

func ratio(a, b time.Duration) string { return fmt.Sprintf("%.2fx", float64(a)/float64(max(b, 1))) }

func find(run *results.Run, name, variant string) *results.Case {
	if i := slices.IndexFunc(run.Cases, func(c results.Case) bool { return c.Name == name && c.Variant == variant }); i >= 0 {
		return &run.Cases[i]
	}
	return nil
}

// onAndOff is one row of TimesTable. A time is 0 if its variant was not run.
type onAndOff struct {
	on, off       time.Duration
	before, after int
}

func (r onAndOff) cells(name, rules string) []string {
	row := []string{name, "-", "-", "-", strconv.Itoa(r.before), "-", rules}
	if r.on > 0 {
		row[1], row[5] = terminal.Duration(r.on), strconv.Itoa(r.after)
	}
	if r.off > 0 {
		row[2] = terminal.Duration(r.off)
	}
	if r.on > 0 && r.off > 0 {
		row[3] = ratio(r.off, r.on)
	}
	return row
}

// TimesTable has a row for each query: its median times with AQE on and off, its tasks and the rules that fired.
func TimesTable(run *results.Run) string {
	var rows [][]string
	var total onAndOff
	var replanning, wall time.Duration
	for i, c := range run.Cases {
		if i > 0 && c.Name == run.Cases[i-1].Name {
			continue
		}
		var row onAndOff
		var rules []string
		if on := find(run, c.Name, results.AQEOn); on != nil {
			figures := on.Query.Figures()
			row.on, row.before, row.after, rules = on.MedianWall(), figures.PlannedTasks, figures.Tasks, on.Query.FiredRules()
			replanning, wall = replanning+on.Query.Replanning, wall+on.Query.Wall
		}
		if off := find(run, c.Name, results.AQEOff); off != nil {
			row.off, row.before = off.MedianWall(), off.Query.Figures().Tasks
		}
		rows = append(rows, row.cells(c.Name, strings.Join(rules, ", ")))
		total = onAndOff{total.on + row.on, total.off + row.off, total.before + row.before, total.after + row.after}
	}
	header := []string{"Query", "AQE on", "AQE off", "Off/on", "Tasks before", "Tasks after", "Rules that fired"}
	table := terminal.Table(header, append(rows, total.cells("total", "")), func(column int) bool { return column >= 1 && column <= 5 })
	if replanning > 0 {
		table += fmt.Sprintf("Re-planning took %s, %.2f%% of the time with AQE on.\n", terminal.Duration(replanning), 100*float64(replanning)/float64(wall))
	}
	return table
}

// StragglersTable has a row for each workload with AQE on and off: its time, its largest task and its simulated makespans.
func StragglersTable(run *results.Run) string {
	header := []string{"Workload", "AQE", "Wall", "Tasks", "Largest task", "Most rows", "Largest/median"}
	for _, slots := range results.SimulatedSlots {
		header = append(header, fmt.Sprintf("%d slots*", slots))
	}
	var rows [][]string
	for _, c := range run.Cases {
		state, ok := strings.CutPrefix(c.Variant, "aqe=")
		if !ok {
			continue
		}
		f := c.Query.Figures()
		row := []string{
			c.Name, state, terminal.Duration(c.MedianWall()), strconv.Itoa(f.Tasks),
			terminal.Duration(f.Largest.Duration), strconv.FormatInt(f.LargestRows, 10), fmt.Sprintf("%.1fx", f.OverMedian),
		}
		for _, slots := range results.SimulatedSlots {
			row = append(row, terminal.Duration(c.Query.Makespan(slots)))
		}
		rows = append(rows, append(row, strings.Join(c.Query.FiredRules(), ", ")))
	}
	return terminal.Table(append(header, "Rules that fired"), rows, func(column int) bool { return column >= 2 && column < len(header) }) +
		"* Makespan simulated from each task's fastest measured time. Largest task and most rows are among the tasks that read a shuffle.\n"
}

// ablationSlots is the size of cluster at which ablations are simulated.
var ablationSlots = results.SimulatedSlots[1]

// earning is one row of AblationTable: times with a rule, and without it.
type earning struct {
	name                                         string
	with, without, makespanWith, makespanWithout time.Duration
}

func (e earning) cells(rule string) []string {
	return []string{
		rule, e.name, terminal.Duration(e.with), terminal.Duration(e.without), ratio(e.without, e.with),
		terminal.Duration(e.makespanWith), terminal.Duration(e.makespanWithout), ratio(e.makespanWithout, e.makespanWith),
	}
}

// AblationTable shows what each rule earns: how much longer the cases in which it fired took without it.
func AblationTable(run *results.Run) string {
	byRule := map[string][]earning{}
	for _, c := range run.Cases {
		rule, ok := strings.CutPrefix(c.Variant, results.WithoutPrefix)
		if with := find(run, c.Name, results.AQEOn); ok && with != nil {
			byRule[rule] = append(byRule[rule], earning{c.Name, with.MedianWall(), c.MedianWall(), with.Query.Makespan(ablationSlots), c.Query.Makespan(ablationSlots)})
		}
	}
	if len(byRule) == 0 {
		return "No rule that can be switched off fired.\n"
	}
	var rows [][]string
	for _, rule := range slices.Sorted(maps.Keys(byRule)) {
		var sum earning
		for _, e := range byRule[rule] {
			rows = append(rows, e.cells(rule))
			sum = earning{"total", sum.with + e.with, sum.without + e.without, sum.makespanWith + e.makespanWith, sum.makespanWithout + e.makespanWithout}
		}
		if len(byRule[rule]) > 1 {
			rows = append(rows, sum.cells(rule))
		}
	}
	header := []string{"Rule", "Case", "Wall with", "Wall without", "Earns", "Makespan with*", "Makespan without*", "Earns*"}
	return terminal.Table(header, rows, func(column int) bool { return column >= 2 }) +
		fmt.Sprintf("* Simulated at %d slots. Earns is without over with: below 1x the rule loses.\n", ablationSlots)
}
