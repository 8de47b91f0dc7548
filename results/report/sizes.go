package report

import (
	"maps"
	"slices"

	"github.com/aqebench/aqebench/results"
)

// splitRules cut a partition into slices.
var splitRules = []string{results.OptimizeSkewedJoin, results.OptimizeSkewInRebalancePartitions}

// shuffleView is a shuffle's partition sizes as written, and then after each rule that changed them.
type shuffleView struct {
	results.Stage
	Panels []sizesPanel
}

// sizesPanel is the partitions after some rules, or as written if there are none.
type sizesPanel struct {
	Rules           []string
	Count           int
	Largest, Median int64
	Chart           int
}

// sizesChart has a bar for each partition.
type sizesChart struct {
	Kind       string           `json:"kind"`
	Sizes      []int64          `json:"sizes"`
	Thresholds map[string]int64 `json:"thresholds"`
	After      bool             `json:"after"`
}

func (p *page) newShuffleView(stage results.Stage, decisions []results.Decision) shuffleView {
	view := shuffleView{Stage: stage}
	add := func(sizes []int64, rules []string, thresholds map[string]int64) {
		if len(sizes) > 0 {
			view.Panels = append(view.Panels, sizesPanel{
				Rules: rules, Count: len(sizes), Largest: slices.Max(sizes), Median: results.Median(slices.Clone(sizes)),
				Chart: p.addChart(sizesChart{Kind: "sizes", Sizes: sizes, Thresholds: thresholds, After: len(rules) > 0}),
			})
		}
	}
	// verdicts gathers what some rules made of this stage.
	verdicts := func(wanted func(rule string) bool) (fired []string, thresholds map[string]int64) {
		thresholds = map[string]int64{}
		for _, decision := range decisions {
			if !wanted(decision.Rule) || !slices.Contains(decision.Stages, stage.StageRef) {
				continue
			}
			maps.Copy(thresholds, decision.Thresholds)
			if decision.Fired && !slices.Contains(fired, decision.Rule) {
				fired = append(fired, decision.Rule)
			}
		}
		return fired, thresholds
	}
	fired, thresholds := verdicts(func(string) bool { return true })
	splits, splitThresholds := verdicts(func(rule string) bool { return slices.Contains(splitRules, rule) })
	if len(splits) > 0 && slices.Contains(fired, results.CoalesceShufflePartitions) && len(stage.Shuffle.Read) == len(stage.Shuffle.BytesByRead) {
		add(stage.Shuffle.BytesByPartition, nil, splitThresholds)
		add(beforeCoalescing(stage.Shuffle), splits, splitThresholds)
		fired, thresholds = verdicts(func(rule string) bool { return rule == results.CoalesceShufflePartitions })
	} else {
		add(stage.Shuffle.BytesByPartition, nil, thresholds)
	}
	if len(fired) == 0 {
		fired = []string{"adaptive execution"}
	}
	add(stage.Shuffle.BytesByRead, fired, thresholds)
	return view
}

// beforeCoalescing is the sizes between splitting and coalescing: a partition that several tasks read
// is their slices, or their copies of it, and any other is as it was written.
func beforeCoalescing(shuffle *results.Shuffle) (sizes []int64) {
	readsFrom := map[int][]int64{}
	for i, read := range shuffle.Read {
		readsFrom[read[0]] = append(readsFrom[read[0]], shuffle.BytesByRead[i])
	}
	for partition, size := range shuffle.BytesByPartition {
		if reads := readsFrom[partition]; len(reads) > 1 {
			sizes = append(sizes, reads...)
		} else {
			sizes = append(sizes, size)
		}
	}
	return sizes
}
