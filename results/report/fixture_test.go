package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/aqebench/aqebench/results"
)

const hostile = `</script><img src="missing.png" onerror="window.injected = true"><!--`

// skewedRun is a join with a hot partition, with AQE on and off. Every text that a user controls is hostile.
func skewedRun() *results.Run {
	run := &results.Run{Suite: hostile, Engine: results.LocalEngine, Subject: hostile, HotCPU: []results.HotFunction{{Name: hostile, Flat: 1e7, Share: 1}}}
	for _, variant := range []string{results.AQEOn, results.AQEOff} {
		shuffle := &results.Shuffle{Partitioning: "hashpartitioning", MapTasks: 1, BytesByPartition: []int64{9000, 1000}}
		q := results.Query{
			SQL: "SELECT '" + hostile + "'", InitialPlan: "SortMergeJoin [a], [b], Inner\n+- Filter " + hostile, Wall: 9 * time.Millisecond,
			Stages: []results.Stage{
				{StageRef: results.StageRef{ID: 1}, Kind: results.ResultStage, Tasks: []results.Task{{Start: 4e6, Duration: 5e6}, {Start: 4e6, Duration: 1e6}}},
				{Kind: results.ShuffleStage, Shuffle: shuffle, Tasks: []results.Task{{Duration: 4e6}}},
			},
		}
		q.FinalPlan = q.InitialPlan
		if variant == results.AQEOn {
			shuffle.BytesByRead = []int64{3000, 3000, 3000, 1000}
			q.FinalPlan = "SortMergeJoin(skew=true) [a], [b], Inner\n+- Filter " + hostile
			q.Decisions = []results.Decision{{
				Rule: "OptimizeSkewedJoin", Fired: true, Stages: []results.StageRef{{}}, Reason: hostile,
				Flip: map[string]string{hostile: hostile}, Thresholds: map[string]int64{hostile: 5000},
			}}
		}
		run.Cases = append(run.Cases, results.Case{Name: hostile, Variant: variant, Query: q, HotCPU: run.HotCPU})
	}
	return run
}

// longHistory has 1,000 commits of 90 cases with 10% noise. The first case slows by half at commit 400, and gains tasks at 700.
func longHistory() []results.Summary {
	random := rand.New(rand.NewPCG(1, 1))
	history := make([]results.Summary, 1000)
	for i := range history {
		history[i].Run = results.Run{Suite: "long", Engine: results.LocalEngine, Commit: fmt.Sprint("commit", i), Subject: hostile}
		for c := range 90 {
			point := results.Point{Case: fmt.Sprint("q", c), Wall: time.Duration(4e7 * math.Exp(0.1*random.NormFloat64())), Tasks: 10, ShuffledBytes: 1 << 20}
			if c == 0 && i >= 400 {
				point.Wall += point.Wall / 2
			}
			if c == 0 && i >= 700 {
				point.Tasks = 200
			}
			history[i].Points = append(history[i].Points, point)
		}
	}
	return history
}
