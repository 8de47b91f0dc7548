package inspect

import (
	"fmt"
	"slices"

	"github.com/aqebench/aqebench/engine/conf"
)

// checkSettings reports the settings that work against AQE in this query, unless a finding about their effect changes them already.
func (a *analysis) checkSettings() {
	has := func(test func(*operator) bool) bool { return slices.ContainsFunc(a.operators, test) }
	if !has(func(op *operator) bool { return op.Name == "Exchange" }) {
		return
	}
	if !a.settings.AdaptiveEnabled() {
		a.reportSetting("AQE is off", a.adaptiveOff())
		return
	}
	if !conf.Coalesce.Get(a.settings) {
		a.reportSetting("coalescing is off", reason{
			cause: "coalescing_off", text: "each partition becomes a task, however small", settings: setting(conf.Coalesce.Key, "true"),
		})
	}
	if !has(isShuffledJoin) {
		return
	}
	threshold, advisory := conf.SkewThreshold.Get(a.settings), a.settings.AdvisorySize()
	if !conf.SkewJoin.Get(a.settings) {
		a.reportSetting("skew handling is off", reason{
			cause: "skew_join_off", text: "no partition of a join is split, however large", settings: setting(conf.SkewJoin.Key, "true"),
		})
	} else if threshold < advisory && threshold > 0 {
		a.reportSetting("the skew threshold is below the advisory size", reason{
			cause:    "threshold_below_advisory",
			text:     fmt.Sprintf("a partition counts as skewed above %s, but slices aim at %s, so none under that is split", size(threshold), size(advisory)),
			settings: setting(conf.AdvisoryPartitionSize.Key, conf.SizeSetting(threshold)),
		})
	}
}

func (a *analysis) reportSetting(summary string, r reason) {
	for key := range r.settings {
		if slices.ContainsFunc(a.findings, func(f Finding) bool { return f.Settings[key] != "" }) {
			return
		}
	}
	f := a.newFinding(Setting, nil, "%s", summary)
	f.add(r)
	a.report(f)
}
