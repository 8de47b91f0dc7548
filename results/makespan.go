package results

import (
	"container/heap"
	"slices"
	"time"
)

// SimulatedSlots are the sizes of cluster for which makespans are shown.
var SimulatedSlots = [...]int{16, 64, 256}

// Makespan simulates how long the query's measured tasks would take on a number of slots.
// A stage starts when its inputs have ended, and stages share the slots first come, first served, as in Spark.
// Planning, scheduling delay and network time are not simulated, and dropped stages are left out.
func (q *Query) Makespan(slots int) time.Duration {
	waiting := slices.DeleteFunc(slices.Clone(q.Stages), func(s Stage) bool { return s.Dropped })
	ends := map[StageRef]time.Duration{}
	for _, stage := range waiting {
		ends[stage.StageRef] = notEnded
	}
	free := make(slotHeap, max(slots, 1))
	var makespan time.Duration
	for len(waiting) > 0 {
		next, ready := firstReady(waiting, ends)
		end := ready
		for _, task := range waiting[next].Tasks {
			free[0] = max(free[0], ready) + task.cost()
			end = max(end, free[0])
			heap.Fix(&free, 0)
		}
		ends[waiting[next].StageRef], makespan = end, max(makespan, end)
		waiting = slices.Delete(waiting, next, next+1)
	}
	return makespan
}

const notEnded = time.Duration(1<<63 - 1)

// firstReady picks the stage whose inputs end soonest, and among equals the lowest id.
func firstReady(waiting []Stage, ends map[StageRef]time.Duration) (next int, ready time.Duration) {
	ready = notEnded
	for i, stage := range waiting {
		var at time.Duration
		for _, input := range stage.Inputs {
			at = max(at, ends[input])
		}
		if at < ready || at == ready && stage.ID < waiting[next].ID {
			next, ready = i, at
		}
	}
	if ready == notEnded { // a damaged record, whose stages wait for each other
		ready = 0
	}
	return next, ready
}

// slotHeap holds the time at which each slot comes free. Its size never changes.
type slotHeap []time.Duration

func (h slotHeap) Len() int           { return len(h) }
func (h slotHeap) Less(i, j int) bool { return h[i] < h[j] }
func (h slotHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (slotHeap) Push(any)             {}
func (slotHeap) Pop() any             { return nil }
