package querygen

import (
	"fmt"
	"slices"

	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/results"
)

// read is what each task takes of a shuffle.
type read struct {
	stage *plan.Stage
	tasks []results.BlockRange
}

// readOf looks through a sort for a read of a finished shuffle.
func readOf(n *plan.Node) (r read, ok bool) {
	if plan.Is[*plan.Sort](n) {
		n = n.Child()
	}
	op, adaptive := plan.As[*plan.ShuffleRead](n)
	if adaptive {
		n = n.Child()
	}
	if r.stage, ok = plan.As[*plan.Stage](n); !ok || r.stage.Kind != results.ShuffleStage {
		return r, false
	}
	if blocks := r.stage.Result.Blocks; !adaptive {
		for reducer := range blocks.BytesByReducer() {
			r.tasks = append(r.tasks, results.BlockRange{reducer, reducer + 1, 0, blocks.Maps()})
		}
		return r, true
	}
	for _, task := range op.Tasks {
		r.tasks = append(r.tasks, task.Blocks)
	}
	return r, true
}

// maps returns the map tasks that wrote anything for a reducer.
func (r read) maps(reducer int) (maps []int) {
	for m, bytes := range r.stage.Result.Blocks.BytesByMap(reducer) {
		if bytes > 0 {
			maps = append(maps, m)
		}
	}
	return maps
}

// readers returns the tasks that read a block.
func (r read) readers(reducer, m int) (tasks []int) {
	for i, t := range r.tasks {
		if t[0] <= reducer && reducer < t[1] && t[2] <= m && m < t[3] {
			tasks = append(tasks, i)
		}
	}
	return tasks
}

// checkReads checks a stage that is about to start: each block of each shuffle is read once, unless a join may see it again.
func checkReads(n *plan.Node) error {
	if join, ok := plan.As[*plan.PhysicalJoin](n); ok && (join.Method == plan.SortMerge || join.Method == plan.ShuffledHash) {
		left, isLeftRead := readOf(n.Children[plan.Left])
		if right, isRightRead := readOf(n.Children[plan.Right]); isLeftRead && isRightRead {
			return checkJoinReads(join.Type, left, right)
		}
	}
	if r, ok := readOf(n); ok {
		return r.checkEachBlock(false)
	}
	for _, child := range n.Children {
		if err := checkReads(child); err != nil {
			return err
		}
	}
	return nil
}

func (r read) checkEachBlock(mayRepeat bool) error {
	for reducer := range r.stage.Result.Blocks.BytesByReducer() {
		for _, m := range r.maps(reducer) {
			if times := len(r.readers(reducer, m)); times == 0 || times > 1 && !mayRepeat {
				return fmt.Errorf("%v: the block of map %d for reducer %d is read %d times by %v", r.stage.Ref, m, reducer, times, r.tasks)
			}
		}
	}
	return nil
}

// checkJoinReads checks that every two blocks of a reducer meet in exactly one task.
// A side may be read again only if the join gives none of its rows for what they do or do not match.
func checkJoinReads(t plan.JoinType, left, right read) error {
	if err := left.checkEachBlock(t.InnerLike() || t == plan.RightOuter); err != nil {
		return fmt.Errorf("the left of a %v join: %w", t, err)
	}
	if err := right.checkEachBlock(t != plan.RightOuter && t != plan.FullOuter); err != nil {
		return fmt.Errorf("the right of a %v join: %w", t, err)
	}
	for reducer := range min(len(left.stage.Result.Blocks.BytesByReducer()), len(right.stage.Result.Blocks.BytesByReducer())) {
		for _, l := range left.maps(reducer) {
			for _, r := range right.maps(reducer) {
				others := right.readers(reducer, r)
				shared := slices.DeleteFunc(left.readers(reducer, l), func(task int) bool { return !slices.Contains(others, task) })
				if len(shared) != 1 {
					return fmt.Errorf("a %v join: maps %d and %d of reducer %d meet in %d tasks of %v and %v", t, l, r, reducer, len(shared), left.tasks, right.tasks)
				}
			}
		}
	}
	return nil
}
