package golden

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/internal/terminal"
	"github.com/aqebench/aqebench/results"
)

// expectations name the rules that must fire, and those that must not. No rewrite changes them.
type expectations struct{ fire, notFire []string }

func (a *arguments) expectations() expectations {
	return expectations{a.rules("expect"), a.rules("expect-not")}
}

// rules returns the names in key=(A, B) or key=A,B. A misspelt one would make expect-not check nothing.
func (a *arguments) rules(key string) []string {
	names := strings.FieldsFunc(strings.Join(a.list(key), ","), func(r rune) bool { return r == ',' })
	var known []string
	for _, rule := range aqe.Rules() {
		known = append(known, rule.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			a.failf("%s: there is no rule %s; choose from %s", key, name, strings.Join(known, ", "))
		}
	}
	return names
}

// why writes the decisions of the rules that the case names, so that it changes only with them, or else every decision.
func (e expectations) why(q results.Query) string {
	if named := slices.Concat(e.fire, e.notFire); len(named) > 0 {
		q.Decisions = slices.DeleteFunc(slices.Clone(q.Decisions), func(d results.Decision) bool { return !slices.Contains(named, d.Rule) })
	}
	return terminal.Section("Why", terminal.Screen{}.Why(&q))
}

func (e expectations) check(decisions []results.Decision) (failures error) {
	reasons := func(rule string, fired bool) (text string) {
		for _, d := range decisions {
			if d.Rule == rule && d.Fired == fired {
				text += "\n  " + d.Reason
				if len(d.Flip) > 0 {
					text += "\n    to flip it: " + strings.Join(terminal.Settings(d.Flip), " ")
				}
			}
		}
		return text
	}
	for _, rule := range e.fire {
		if reasons(rule, true) == "" {
			why := cmp.Or(reasons(rule, false), "\n  it made no decision on this plan")
			failures = errors.Join(failures, fmt.Errorf("expected %s to fire, but it did not%s", rule, why))
		}
	}
	for _, rule := range e.notFire {
		if why := reasons(rule, true); why != "" {
			failures = errors.Join(failures, fmt.Errorf("expected %s not to fire, but it did%s", rule, why))
		}
	}
	return failures
}
