package golden

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
)

// pricedNodes are the operators that a re-plan adds or removes, by their names in a plan.
var pricedNodes = map[string]func(*plan.Node) bool{
	"Exchange":                plan.Is[*plan.Shuffle],
	"BroadcastExchange":       plan.Is[*plan.Broadcast],
	"Sort":                    plan.Is[*plan.Sort],
	"TakeOrderedAndProject":   plan.Is[*plan.TopK],
	"SortMergeJoin":           joinsBy(plan.SortMerge),
	"ShuffledHashJoin":        joinsBy(plan.ShuffledHash),
	"BroadcastHashJoin":       joinsBy(plan.BroadcastHash),
	"BroadcastNestedLoopJoin": joinsBy(plan.NestedLoop),
	"CartesianProduct":        joinsBy(plan.Cartesian),
}

func joinsBy(method plan.JoinMethod) func(*plan.Node) bool {
	return func(n *plan.Node) bool {
		join, ok := plan.As[*plan.PhysicalJoin](n)
		return ok && join.Method == method
	}
}

// compileCost registers a cost evaluator that is a price list, for spark.sql.adaptive.customCostEvaluatorClass to select.
func compileCost(args *arguments, input string) step {
	name, prices := args.name("name", true), map[string]int64{}
	args.needInput(input, "lines of OPERATOR=PRICE")
	for operator, text := range args.pairs(input) {
		price, err := strconv.ParseInt(text, 10, 32)
		if err != nil || pricedNodes[operator] == nil {
			args.failf("%s=%s: give a whole number for one of %s", operator, text, strings.Join(slices.Sorted(maps.Keys(pricedNodes)), ", "))
		}
		prices[operator] = price
	}
	return func(context.Context, *Interpreter) (string, error) {
		aqe.RegisterCostEvaluator(name, func(physical *plan.Node, _ *conf.Settings) (cost int64) {
			physical.Walk(func(n *plan.Node) {
				for operator, price := range prices {
					if pricedNodes[operator](n) {
						cost += price
					}
				}
			})
			return cost
		})
		return "", nil
	}
}
