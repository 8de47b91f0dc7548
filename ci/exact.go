package ci

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/results"
)

// sizeSlack is growth in bytes that never fails, since a margin means little on a shuffle of a few rows.
const sizeSlack = 1024

// measure is one of a stage's counts.
type measure struct {
	name   string
	of     func(stageFacts) int64
	isSize bool
	// peak marks a measure whose figure for a whole query is the greatest of its stages', not their sum.
	peak bool
}

var measures = []measure{
	{name: "tasks", of: func(s stageFacts) int64 { return s.Tasks }},
	{name: "partitions written", of: func(s stageFacts) int64 { return s.Partitions }},
	{name: "partitions read", of: func(s stageFacts) int64 { return s.Reads }},
	{name: "shuffled bytes", of: func(s stageFacts) int64 { return s.Bytes }, isSize: true},
	{name: "largest partition written", of: func(s stageFacts) int64 { return s.Largest }, isSize: true, peak: true},
	{name: "largest partition read", of: func(s stageFacts) int64 { return s.LargestRead }, isSize: true, peak: true},
}

// exactGate compares what is repeatable.
type exactGate struct {
	margin float64
	// races allows for an engine whose compressed sizes wobble, which can move a coalesced partition's edge.
	races bool
}

// compareExact lists every difference between two runs, and counts the cases that both have.
func compareExact(before, after *baseline, margin float64) (changes []Change, shared int) {
	gate := exactGate{margin: margin, races: before.races() || after.races()}
	unmatched := map[string]caseFacts{}
	for _, c := range before.Cases {
		unmatched[c.ID] = c
	}
	for _, c := range after.Cases {
		old, found := unmatched[c.ID]
		if !found {
			changes = append(changes, Change{Case: c.ID, Verdict: Noted, What: "new case"})
			continue
		}
		delete(unmatched, c.ID)
		shared++
		for _, change := range gate.compareCase(old, c) {
			change.Case = c.ID
			changes = append(changes, change)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(unmatched)) {
		changes = append(changes, Change{Case: id, Verdict: Noted, What: "case no longer run"})
	}
	return changes, shared
}

func (g exactGate) compareCase(before, after caseFacts) []Change {
	var changes []Change
	// A run read from an event log has no answers.
	if before.Digest != "" && after.Digest != "" && (before.Digest != after.Digest || before.Rows != after.Rows) {
		changes = append(changes, Change{Verdict: Failed, What: fmt.Sprintf(
			"different answer: %d rows (%.8s) became %d rows (%.8s)", before.Rows, before.Digest, after.Rows, after.Digest)})
	}
	if before.SQL != after.SQL {
		changes = append(changes, Change{Verdict: Noted, What: "the SQL changed"})
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before.Settings)), maps.Keys(after.Settings))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if was, now := before.Settings[key], after.Settings[key]; was != now {
			changes = append(changes, Change{Verdict: Noted, What: fmt.Sprintf("%s: %s → %s", key, cmp.Or(was, "default"), cmp.Or(now, "default"))})
		}
	}
	// Any outcome that the base reached is as good as another, so the closest pair decides.
	var pairs [][]Change
	for _, old := range before.Outcomes {
		for _, now := range after.Outcomes {
			pairs = append(pairs, g.compareOutcome(old, now))
		}
	}
	return append(changes, slices.MinFunc(pairs, func(a, b []Change) int {
		return cmp.Or(cmp.Compare(failures(a), failures(b)), cmp.Compare(len(a), len(b)))
	})...)
}

func failures(changes []Change) int {
	n := 0
	for _, change := range changes {
		if change.Verdict == Failed {
			n++
		}
	}
	return n
}

func (g exactGate) compareOutcome(before, after outcome) []Change {
	var paired bool
	before.Stages, paired = pairStages(before.Stages, after.Stages)
	changes := compareRules(before, after, paired)
	if before.Initial != after.Initial {
		changes = append(changes, Change{Verdict: Noted, What: "the initial plan changed"})
	}
	if before.Shape != after.Shape {
		changes = append(changes, Change{Verdict: Noted, What: "the final plan changed: " + shapeChange(before.Shape, after.Shape)})
	} else if before.Text != after.Text && !g.races {
		changes = append(changes, Change{Verdict: Noted, What: "the final plan changed in its details, not its shape"})
	}
	for _, m := range measures {
		if !paired {
			changes = append(changes, g.compareTotals(m, before.Stages, after.Stages)...)
			continue
		}
		for i, now := range after.Stages {
			old := before.Stages[i]
			changes = append(changes, g.compareCount(m, m.of(old), m.of(now), now.ref().String(), slices.Concat(old.Rules, now.Rules))...)
		}
	}
	return changes
}

// pairStages puts the old stages in the order of their new counterparts, or reports that some stage has none.
// Stages that write the same pair first, so that a join whose sides swapped has not grown. The others pair in plan order.
func pairStages(before, after []stageFacts) (_ []stageFacts, paired bool) {
	alike := func(a, b stageFacts) bool { return a.Kind == b.Kind && a.Subquery == b.Subquery }
	same := func(a, b stageFacts) bool { return alike(a, b) && a.Tasks == b.Tasks && a.Bytes == b.Bytes }
	if len(before) != len(after) {
		return before, false
	}
	ordered, unused, done := make([]stageFacts, len(after)), slices.Clone(before), make([]bool, len(after))
	for _, matches := range []func(a, b stageFacts) bool{same, alike} {
		for i, now := range after {
			if at := slices.IndexFunc(unused, func(old stageFacts) bool { return matches(old, now) }); at >= 0 && !done[i] {
				ordered[i], done[i] = unused[at], true
				unused = slices.Delete(unused, at, at+1)
			}
		}
	}
	if len(unused) > 0 {
		return before, false
	}
	return ordered, true
}

// compareRules fails a rule that has stopped firing: anywhere in the query, or, where stages are paired, on one of them.
func compareRules(before, after outcome, paired bool) []Change {
	var changes []Change
	for _, rule := range before.Rules {
		gone := !slices.Contains(after.Rules, rule)
		var lost []string
		for i, stage := range before.Stages {
			if slices.Contains(stage.Rules, rule) && (gone || paired && !slices.Contains(after.Stages[i].Rules, rule)) {
				lost = append(lost, stage.ref().String())
			}
		}
		if gone || len(lost) > 0 {
			changes = append(changes, Change{Verdict: Failed, Stage: strings.Join(lost, ", "), Rule: rule, What: "no longer fires" + after.whyNot(rule, lost)})
		}
	}
	for _, rule := range after.Rules {
		if !slices.Contains(before.Rules, rule) {
			changes = append(changes, Change{Verdict: Noted, Rule: rule, What: "now fires"})
		}
	}
	return changes
}

// whyNot gives the rule's last reason for declining, on one of the named stages if it looked at any.
func (o outcome) whyNot(rule string, stages []string) string {
	reason := ""
	for _, decision := range slices.Backward(o.declined) {
		if decision.Rule != rule {
			continue
		}
		reason = cmp.Or(reason, ": "+decision.Reason)
		for _, ref := range decision.Stages {
			if slices.Contains(stages, ref.String()) {
				return ": " + decision.Reason
			}
		}
	}
	return reason
}

// compareTotals compares whole queries whose stages do not pair up, and names the new stage that counts most.
func (g exactGate) compareTotals(m measure, before, after []stageFacts) []Change {
	total := func(stages []stageFacts) (sum int64, top stageFacts) {
		for _, stage := range stages {
			sum += m.of(stage)
			if m.of(stage) > m.of(top) {
				top = stage
			}
		}
		if m.peak {
			return m.of(top), top
		}
		return sum, top
	}
	was, oldTop := total(before)
	now, top := total(after)
	return g.compareCount(m, was, now, "whole query, most in "+top.ref().String(), slices.Concat(oldTop.Rules, top.Rules))
}

func (g exactGate) compareCount(m measure, was, now int64, stage string, rules []string) []Change {
	allowed, format := int64(g.margin*float64(was)), func(n int64) string { return strconv.FormatInt(n, 10) }
	if m.isSize {
		allowed, format = max(allowed, sizeSlack), results.FormatBytes
	} else if g.races {
		allowed = max(allowed, 1)
	}
	if was == now || g.races && m.isSize && max(now-was, was-now) <= allowed {
		return nil
	}
	slices.Sort(rules)
	change := Change{
		Verdict: Noted, isCount: true, Stage: stage, Rule: strings.Join(slices.Compact(rules), ", "),
		What: fmt.Sprintf("%s: %s → %s", m.name, format(was), format(now)),
	}
	if was > 0 {
		change.What += " (" + formatChange(float64(now)/float64(was)-1) + ")"
	}
	if now-was > allowed {
		change.Verdict = Failed
	}
	return []Change{change}
}

// shapeChange lists the nodes that only one of two shapes has.
func shapeChange(before, after string) string {
	net := map[string]int{}
	for sign, shape := range map[int]string{-1: before, 1: after} {
		for line := range strings.Lines(shape) {
			net[strings.TrimSpace(line)] += sign
		}
	}
	var parts []string
	for _, label := range slices.Sorted(maps.Keys(net)) {
		if net[label] != 0 {
			parts = append(parts, fmt.Sprintf("%+d %s", net[label], label))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "the same operators in another order")
}

func formatChange(growth float64) string {
	if growth >= 9 {
		return fmt.Sprintf("%.0fx", growth+1)
	}
	return fmt.Sprintf("%+.1f%%", 100*growth)
}
