package aqe

import (
	"fmt"
	"slices"

	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/results"
)

// Order chooses which of the pending stages, by index, the planner hears of before it plans again.
// state is equal whenever the query stands at the same point.
type Order func(state string, pending int) []int

func (l *loop) state() string {
	state := fmt.Sprint(l.number, l.logical.Fingerprint(), l.physical.Fingerprint(), l.main.physical.Fingerprint())
	for _, s := range stagesIn(l.physical) {
		state += fmt.Sprint(s.Result != nil)
	}
	for _, s := range l.numbered {
		if s.loop.final != nil {
			state += plan.Text(s.loop.final, plan.StableStyle)
		}
	}
	return state
}

// maxBatchedStages bounds the pending stages whose every subset is tried. Beyond it they are heard singly or all at once.
const maxBatchedStages = 5

// EachOrder calls run, which must run one query afresh, with one order after another, the default first.
// Spark's planner hears of stages as they end, one or several at a time, so its final plan is that of one of these orders.
// It stops after bound runs, and reports whether every order was covered.
func EachOrder(bound int, run func(Order) error) (complete bool, err error) {
	queue, seen := [][][]int{nil}, map[string]bool{}
	complete = true
	for ; len(queue) > 0 && bound > 0; bound-- {
		script := queue[0]
		queue = queue[1:]
		var taken [][]int
		err := run(func(state string, pending int) []int {
			choice := []int{0}
			if len(taken) < len(script) {
				if choice = script[len(taken)]; slices.Max(choice) >= pending {
					choice, complete = []int{0}, false // this run is not the one that the script was noted in: memory ran short, or a file changed
				}
			} else if !seen[state] {
				seen[state] = true
				complete = complete && pending <= maxBatchedStages
				for _, other := range batches(pending)[1:] {
					queue = append(queue, append(slices.Clone(taken), other))
				}
			}
			taken = append(taken, choice)
			return choice
		})
		if err != nil {
			return false, err
		}
	}
	return complete && len(queue) == 0, nil
}

// batches lists the sets of pending stages that can end together, {0} first.
func batches(pending int) [][]int {
	var all [][]int
	if pending > maxBatchedStages {
		every := make([]int, pending)
		for i := range every {
			every[i], all = i, append(all, []int{i})
		}
		return append(all, every)
	}
	for set := 1; set < 1<<pending; set++ {
		var batch []int
		for i := range pending {
			if set&(1<<i) != 0 {
				batch = append(batch, i)
			}
		}
		all = append(all, batch)
	}
	return all
}

// Outcome identifies the final plans of a query that has run, whatever ids their stages were given.
func (q *Query) Outcome() string {
	var bare func(*plan.Node) *plan.Node
	bare = func(n *plan.Node) *plan.Node {
		stage, ok := plan.As[*plan.Stage](n)
		if !ok {
			return n.MapChildren(bare)
		}
		anonymous := *stage
		anonymous.Ref, anonymous.Plan = results.StageRef{}, bare(stage.Plan)
		return plan.New(&anonymous)
	}
	printer := plan.Printer{Style: plan.StableStyle, Subquery: func(*plan.Subquery) (int, *plan.Node) { return 0, nil }}
	var outcome string
	for _, l := range q.loops() {
		outcome += printer.Text(bare(l.final))
	}
	return outcome
}
