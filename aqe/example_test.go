package aqe_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aqebench/aqebench/aqe"
	"github.com/aqebench/aqebench/engine"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
)

// The filter leaves the right side small, which only a measurement shows.
const filteredJoin = `SELECT count(*) FROM range(0, 20000, 1, 4) a
	LEFT JOIN (SELECT id FROM range(0, 20000, 1, 4) WHERE id % 100 = 0) b ON a.id % 1000 = b.id`

func printDecisions(session *engine.Session, rule string) {
	result, err := session.SQL(context.Background(), filteredJoin)
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range result.Query.Decisions {
		if d.Rule == rule {
			fmt.Println(d.Fired, d.Reason)
		}
	}
}

func ExampleRegisterCostEvaluator() {
	// A plan pays for each broadcast, so no re-plan that adds one is adopted.
	aqe.RegisterCostEvaluator("NoNewBroadcasts", func(physical *plan.Node, settings *conf.Settings) int64 {
		cost := aqe.SimpleCost(physical, settings)
		physical.Walk(func(n *plan.Node) {
			if plan.Is[*plan.Broadcast](n) {
				cost += 100
			}
		})
		return cost
	})
	session, err := engine.Open(engine.Options{Settings: map[string]string{
		"spark.sql.autoBroadcastJoinThreshold":        "10KB",
		"spark.sql.adaptive.customCostEvaluatorClass": "NoNewBroadcasts",
	}})
	if err != nil {
		log.Fatal(err)
	}
	printDecisions(session, "SwitchToBroadcast")
	// Output:
	// false the right side of the join on (id % 1000) measures 3.1 KiB, which is small enough, but NoNewBroadcasts prices the new plan at 101, above the current one's 1
}

func ExampleCustomRule() {
	session, err := engine.Open(engine.Options{Settings: map[string]string{"spark.sql.autoBroadcastJoinThreshold": "-1"}})
	if err != nil {
		log.Fatal(err)
	}
	// Broadcast by row count, where Spark goes by bytes.
	err = session.RegisterRule(aqe.CustomRule{Name: "BroadcastFewRows", Phase: aqe.Logical,
		Apply: func(root *plan.Node, _ *conf.Settings) (*plan.Node, string) {
			var reason string
			return root.RewriteUp(func(n *plan.Node) *plan.Node {
				join, ok := plan.As[*plan.Join](n)
				if !ok || join.Hints[plan.Right] == plan.BroadcastHint || plan.MaxRows(n.Children[plan.Right]) > 1000 {
					return n
				}
				hinted := *join
				hinted.Hints[plan.Right] = plan.BroadcastHint
				reason = fmt.Sprintf("the right side has %.0f rows", plan.MaxRows(n.Children[plan.Right]))
				return n.WithOp(&hinted)
			}), reason
		}})
	if err != nil {
		log.Fatal(err)
	}
	printDecisions(session, "BroadcastFewRows")
	// Output:
	// true the right side has 200 rows
}
