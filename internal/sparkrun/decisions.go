package sparkrun

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/results"
)

// decisions reads off the two plans which rules fired. Spark keeps no log of those that declined.
func (e *Execution) decisions(refs map[*Operator]results.StageRef) []results.Decision {
	var decisions []results.Decision
	fired := func(rule string, at []*Operator, format string, args ...any) {
		decision := results.Decision{Rule: rule, Fired: true, Reason: fmt.Sprintf(format, args...)}
		for _, op := range at {
			decision.Stages = append(decision.Stages, stagesBelow(op, refs)...)
		}
		decisions = append(decisions, decision)
	}
	for op := range e.Root.All() {
		at := []*Operator{op}
		switch {
		case op.Name == "AQEShuffleRead":
			partitions, origin := 0, ""
			if exchange := op.Shuffle(); exchange != nil {
				_, partitions, origin = exchange.Partitioning()
			}
			change := fmt.Sprintf("the read is%s", op.Args)
			if tasks := op.Total("number of partitions"); tasks > 0 && partitions > 0 {
				change = fmt.Sprintf("%d partitions were read by %d tasks", partitions, tasks)
			}
			if op.Reads("coalesced") {
				fired(results.CoalesceShufflePartitions, at, "%s", change)
			}
			if op.Reads("local") {
				fired(results.OptimizeShuffleWithLocalRead, at, "%s", change)
			}
			if op.Reads("skewed") && strings.HasPrefix(origin, "REBALANCE") {
				fired(results.OptimizeSkewInRebalancePartitions, at, "%s", change)
			}
		case strings.HasSuffix(op.Name, "Join") && strings.Contains(op.Args, "skew=true"):
			fired(results.OptimizeSkewedJoin, at, "%s", describeSplit(op))
		case op.Name == "ReusedExchange":
			fired(results.ReuseExchange, at, "an equal exchange ran once")
		case op.Name == "ReusedSubquery":
			fired(results.ReuseSubquery, nil, "an equal subquery ran once")
		case strings.Contains(op.Name, "Scan") && slices.ContainsFunc(op.Subqueries, prunes):
			fired(results.DynamicPartitionPruning, nil, "a scan skipped the folders that the join's other side rules out")
		}
	}

	before, after := census(ParsePlan(e.InitialPlan)), census(e.Root)
	if n := after["broadcast join"] - before["broadcast join"]; n > 0 {
		fired(results.SwitchToBroadcast, nil, "measured sizes turned %d of the plan's joins into broadcast joins", n)
	}
	if n := after["ShuffledHashJoin"] - before["ShuffledHashJoin"]; n > 0 {
		fired(results.SwitchToShuffledHash, nil, "measured sizes turned %d of the plan's joins into shuffled hash joins", n)
	}
	if after["empty"] > before["empty"] || after["combiner"] < before["combiner"] && after["ReusedExchange"] == 0 {
		fired(results.PropagateEmptyRelation, nil, "a stage's row count made part of the plan needless")
	} else if after["limit"] < before["limit"] && after["ReusedExchange"] == 0 {
		fired(results.EliminateLimits, nil, "a stage had fewer rows than the limit above it")
	}
	return decisions
}

func prunes(subquery *Operator) bool { return strings.Contains(subquery.Args, "dynamicpruning") }

func describeSplit(join *Operator) string {
	var partitions, splits int64
	for _, side := range join.Children {
		for side.Name == "Sort" && len(side.Children) == 1 {
			side = side.Children[0]
		}
		partitions += side.Total("number of skewed partitions")
		splits += side.Total("number of skewed partition splits")
	}
	if splits == 0 {
		return join.Label() + " was split"
	}
	return fmt.Sprintf("%s: %d skewed partitions became %d slices", join.Label(), partitions, splits)
}

// stagesBelow returns the nearest stages at or under op.
func stagesBelow(op *Operator, refs map[*Operator]results.StageRef) []results.StageRef {
	if ref, ok := refs[op]; ok && strings.HasSuffix(op.Name, "Exchange") {
		return []results.StageRef{ref}
	}
	var found []results.StageRef
	for _, child := range op.Children {
		found = append(found, stagesBelow(child, refs)...)
	}
	return found
}

// census counts the main query's operators by name and by family.
// It leaves out subqueries, which an initial plan may show as they were at their end.
func census(root *Operator) map[string]int {
	counts := map[string]int{}
	var visit func(op *Operator)
	visit = func(op *Operator) {
		counts[op.Name]++
		switch {
		case strings.HasSuffix(op.Name, "Join"), op.Name == "CartesianProduct":
			counts["combiner"]++
			if strings.HasPrefix(op.Name, "Broadcast") {
				counts["broadcast join"]++
			}
		case op.Name == "Union":
			counts["combiner"] += len(op.Children) - 1
		case op.Name == "EmptyRelation", op.Name == "LocalTableScan" && strings.Contains(op.Args, "<empty>"):
			counts["empty"]++
		case strings.HasSuffix(op.Name, "Limit"), op.Name == "TakeOrderedAndProject":
			counts["limit"]++
		}
		for _, child := range op.Children {
			visit(child)
		}
	}
	if root != nil {
		visit(root)
	}
	return counts
}
