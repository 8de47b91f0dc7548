package aqe

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/results"
)

// settings are changes to try or to suggest.
type settings = map[string]string

// decision is a results.Decision under construction.
type decision results.Decision

func fired(rule string, stages []results.StageRef, format string, args ...any) decision {
	return decision{Rule: rule, Fired: true, Stages: stages, Reason: fmt.Sprintf(format, args...)}
}

func declined(rule string, stages []results.StageRef, format string, args ...any) decision {
	return decision{Rule: rule, Stages: stages, Reason: fmt.Sprintf(format, args...)}
}

func (d decision) flip(changes settings) decision {
	d.Flip = changes
	return d
}

func (d decision) remedy(text string) decision {
	d.Remedy = text
	return d
}

func (d decision) against(thresholds map[string]int64) decision {
	d.Thresholds = thresholds
	return d
}

// log adds decisions, except those that a re-plan merely repeats.
func (q *Query) log(decisions ...decision) {
	for _, d := range decisions {
		repeated := slices.ContainsFunc(q.decisions, func(old results.Decision) bool {
			return old.Rule == d.Rule && old.Reason == d.Reason && slices.Equal(old.Stages, d.Stages)
		})
		if !repeated {
			q.decisions = append(q.decisions, results.Decision(d))
		}
	}
}

// fewest returns those of the changes that are needed for works to hold, or nil if even all together are not enough.
// A suggestion is thus always one that has been tried.
func fewest(base *conf.Settings, changes settings, works func(*conf.Settings) bool) settings {
	holds := func(changes settings) bool {
		changed, _, err := base.WithAll(changes)
		return err == nil && works(changed)
	}
	maps.DeleteFunc(changes, func(key, value string) bool {
		current, _ := base.Text(key)
		return current == value
	})
	if len(changes) == 0 || !holds(changes) {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		without := maps.Clone(changes)
		if delete(without, key); len(without) > 0 && holds(without) {
			changes = without
		}
	}
	return changes
}

func size[T int64 | float64](bytes T) string { return conf.FormatSize(float64(bytes)) }

// roundingUnit is the unit in which a size near bytes is worth writing.
func roundingUnit(bytes int64) int64 {
	unit := int64(1)
	for unit <= math.MaxInt32 && bytes >= 10*1024*unit {
		unit *= 1024
	}
	return unit
}

// atLeast and atMost write a round size for a setting.
func atLeast(bytes int64) string {
	unit := roundingUnit(bytes)
	return conf.SizeSetting((bytes + unit - 1) / unit * unit)
}

func atMost(bytes int64) string {
	unit := roundingUnit(bytes)
	return conf.SizeSetting(max(1, bytes/unit*unit))
}

// short returns the last part of a setting's key.
func short(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

func count[T int | int64](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// needer names the operator that a rewrite would leave without the partitioning that it needs.
func needer(unmet *plan.Node) string {
	switch op := unmet.Op.(type) {
	case *plan.PhysicalAggregate:
		if op.Grouped {
			return "the aggregate above"
		}
	case *plan.PhysicalJoin:
		if !op.Skew && !op.Broadcasts() {
			return "the join above"
		}
	case *plan.Window, *plan.WindowGroupLimit:
		return "the window above"
	case *plan.Sort:
		if op.Global {
			return "the sort above"
		}
	}
	return "the query's REPARTITION"
}
