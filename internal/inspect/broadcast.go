package inspect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
	"github.com/aqebench/aqebench/internal/sparkrun"
	"github.com/aqebench/aqebench/results"
)

// mostToBroadcast is the largest side for which a higher threshold is advised. Driver and executors each hold it as a hash table.
const mostToBroadcast = 256 << 20

// joinSide is one side of a shuffled join.
type joinSide struct {
	name   string
	inputs []*input
	// size is what the side's rows take, and planned what the planner went by, or 0 if it had only an estimate.
	size, planned int64
}

// checkBroadcast explains why a shuffled join did not broadcast its smaller side.
func (a *analysis) checkBroadcast(join *operator) {
	stage := stageOf(join)
	if stage == nil {
		return
	}
	sides := [2]joinSide{a.joinSide(join, 0, stage), a.joinSide(join, 1, stage)}
	index := 1
	if sides[0].size < sides[1].size {
		index = 0
	}
	small, big := sides[index], sides[1-index]
	if small.size == 0 {
		return
	}
	f := a.newFinding(UnswitchedJoin, stage, "%s was not broadcast: its %s side is %s against %s", join.Label(), small.name, size(small.size), size(big.size))
	f.add(a.obstaclesToBroadcast(join, index, small, big)...)

	// Every shuffled join has a smaller side. It is worth a finding only where it is much smaller, or all but fits.
	_, threshold := a.broadcastThreshold(small)
	ratio := big.size / small.size
	if small.size > max(mostToBroadcast, threshold) {
		f.Settings = nil
	} else if ratio >= 10 && small.size <= max(10*threshold, 100<<20) || ratio >= 3 && small.size <= 2*threshold || ratio >= 2 && small.size <= threshold {
		f.LostMillis = a.shuffleMillis(join, big)
		a.report(f)
	}
	a.decline(results.SwitchToBroadcast, f)
}

func (a *analysis) joinSide(join *operator, index int, stage *sparkrun.Stage) joinSide {
	side := joinSide{name: sideNames[index], inputs: a.inputs(join.Children[index], stage)}
	var shuffled, width int64
	for _, in := range side.inputs {
		shuffled += in.exchange.Total(sparkrun.DataSize)
		width += in.exchange.Total(sparkrun.DataSize) / max(in.exchange.Total(sparkrun.RecordsWritten), 1)
	}
	if len(side.inputs) == 1 && (side.inputs[0].through == nil || strings.HasSuffix(side.inputs[0].through.Name, "Aggregate")) {
		side.planned = shuffled
	}
	side.size = shuffled
	if len(side.inputs) > 0 && side.inputs[0].through != nil && a.Ended && a.Failure == "" {
		for op := join.Children[index]; !startsStage(op) && len(op.Children) > 0; op = op.Children[0] {
			if rows, counted := op.Metrics[sparkrun.OutputRows]; counted {
				side.size = rows.Value * width
				break
			}
		}
	}
	return side
}

// shuffleMillis is the part of the query's time that went into sorting both sides and writing the larger one's shuffle.
func (a *analysis) shuffleMillis(join *operator, big joinSide) int64 {
	spent := join.Children[0].Total(sparkrun.SortTime) + join.Children[1].Total(sparkrun.SortTime)
	for _, in := range big.inputs {
		spent += in.exchange.Total(sparkrun.WriteTime) / 1e6 // in nanoseconds
	}
	return spent / int64(max(a.Slots, 1))
}

// broadcastThreshold returns the setting that the side was held against. The adaptive one applies only to a measured size.
func (a *analysis) broadcastThreshold(side joinSide) (key string, threshold int64) {
	if threshold, set := conf.AdaptiveBroadcastSize.Lookup(a.settings); set && side.planned > 0 {
		return conf.AdaptiveBroadcastSize.Key, threshold
	}
	return conf.BroadcastSize.Key, conf.BroadcastSize.Get(a.settings)
}

func (a *analysis) obstaclesToBroadcast(join *operator, index int, small, big joinSide) []reason {
	kind := joinType(join)
	switch {
	case kind == plan.FullOuter:
		return []reason{{
			cause: "full_outer_join", text: "Spark broadcasts neither side of a full outer join, and no setting changes that",
			remedy: "rewrite it as an outer join that preserves the large side, UNION ALL the small side's unmatched rows; a SHUFFLE_HASH hint at least saves the sorts",
		}}
	case !planner.CanBroadcast(kind, plan.Side(index)):
		return []reason{{
			cause:  "side_cannot_broadcast",
			text:   fmt.Sprintf("a %s join preserves its %s side, so it can broadcast only the other, and no setting changes that", kind, small.name),
			remedy: "first cut the large side down with an inner or semi join to the small one, which can be broadcast, and join to that result",
		}}
	}

	var reasons []reason
	if !a.adaptive {
		reasons = append(reasons, a.adaptiveOff())
	}
	key, threshold := a.broadcastThreshold(small)
	if small.inputs[0].through != nil && (small.planned == 0 || small.planned > 2*small.size && small.planned > threshold) {
		return append(reasons, reason{
			cause: "size_overestimated", remedy: "give that side a BROADCAST hint",
			text: fmt.Sprintf("that side is the output of %s, and AQE measures only shuffles, so it went by the larger input below",
				small.inputs[0].through.Name),
			inferred: "the side's size, from its row count and the width of the rows below it",
		})
	}
	if small.planned > threshold {
		r := reason{cause: "over_broadcast_threshold", text: fmt.Sprintf("as uncompressed rows it is %s, over %s (%s)", size(small.planned), key, size(threshold))}
		if threshold < 0 {
			r.cause, r.text = "broadcast_off", fmt.Sprintf("broadcasting is switched off by %s=%d", key, threshold)
		}
		// Raising only the adaptive threshold is safer: no estimate is held against it.
		if _, chosen := a.Settings[key]; !chosen && a.release >= 302 {
			key = conf.AdaptiveBroadcastSize.Key
		}
		r.settings = setting(key, conf.SizeSetting(2*roundDown(small.planned+small.planned/8)))
		reasons = append(reasons, r)
	}

	watched := small
	if slices.Contains([]plan.JoinType{plan.LeftOuter, plan.RightOuter, plan.LeftAnti}, kind) {
		watched = big
	}
	demoted, sure := a.sparse(watched, big)
	hinted := joinHint.MatchString(a.Description) || join.Name == "ShuffledHashJoin" && strings.Contains(a.InitialPlan, "ShuffledHashJoin") && conf.PreferSortMerge.Get(a.settings)
	switch {
	case demoted && (sure || len(reasons) == 0 && !hinted):
		reasons = append(reasons, a.sparseReason(watched, sure))
	case len(reasons) == 0 || joinHint.MatchString(a.Description):
		r := reason{cause: "join_hint", text: "a MERGE or SHUFFLE_HASH hint holds the join to its strategy at every re-plan", remedy: "remove the hint, or make it BROADCAST"}
		if !hinted {
			r.text = "the side fits the threshold, so " + r.text
			r.inferred = "the hint, which a log does not show; if the query has none, the side fills few partitions, and " + conf.NonEmptyRatio.Key + "=0 lets it be broadcast"
		}
		reasons = append(reasons, r)
	}
	return reasons
}

var joinHint = regexp.MustCompile(`(?is)/\*\+[^*]*\b(MERGE|MERGEJOIN|SHUFFLE_MERGE|SHUFFLE_HASH)\s*\(`)

// sparse reports whether DynamicJoinSelection found too few of the side's partitions filled, and whether the log proves it.
func (a *analysis) sparse(side, reference joinSide) (sparse, sure bool) {
	excluded := slices.ContainsFunc(conf.AdaptiveExcludedRules.Get(a.settings), func(rule string) bool { return strings.HasSuffix(rule, ".DynamicJoinSelection") })
	if excluded || !a.adaptive || len(side.inputs) != 1 || side.inputs[0].through != nil {
		return false, true
	}
	in, ratio := side.inputs[0], conf.NonEmptyRatio.Get(a.settings)
	if in.read == nil && len(in.bytes) == in.partitions {
		return partition.Sparse(in.bytes, ratio), true
	}
	needed := ratio * float64(in.partitions)
	if float64(in.exchange.Total(sparkrun.RecordsWritten)) < needed {
		return true, true
	}
	return len(reference.inputs) == 1 && estimateKeys(in.rows, reference.inputs[0].rows) < needed, false
}

// estimateKeys guesses how many distinct keys rows holds. Hashing deals many keys out to tasks in the proportions of the reference,
// and few keys in lumps: the chi-squared distance between the two is about (tasks - 1) / keys.
func estimateKeys(rows, reference []int64) float64 {
	total, referenceTotal := float64(partition.Sum(rows)), float64(partition.Sum(reference))
	distance := 0.0
	for i := range rows {
		if expected := float64(reference[i]) / referenceTotal; expected > 0 {
			difference := float64(rows[i])/total - expected
			distance += difference * difference / expected
		}
	}
	if distance == 0 {
		return total
	}
	return float64(len(rows)-1) / distance
}

func (a *analysis) sparseReason(side joinSide, sure bool) reason {
	r := reason{
		cause: "sparse_side", settings: setting(conf.NonEmptyRatio.Key, "0"), remedy: "or give the small side a BROADCAST hint",
		text: fmt.Sprintf("the %s side fills less than %g of its %d partitions (nonEmptyPartitionRatioForBroadcastJoin), so AQE kept the shuffle",
			side.name, conf.NonEmptyRatio.Get(a.settings), side.inputs[0].partitions),
	}
	if !sure {
		r.inferred = "how many partitions the side fills, from how unevenly its rows fall into the tasks; a MERGE hint would have the same effect"
	}
	return r
}
