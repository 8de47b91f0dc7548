package aqe

import (
	"slices"

	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/planner"
	"github.com/aqebench/aqebench/results"
)

// hintJoins is Spark's DynamicJoinSelection. It only adds hints, from the partition sizes of a join's inputs;
// the planner then chooses.
func hintJoins(root *plan.Node, s *conf.Settings) *plan.Node {
	return root.RewriteDown(func(n *plan.Node) *plan.Node {
		join, ok := plan.As[*plan.Join](n)
		if !ok {
			return n
		}
		hinted := *join
		for side, hint := range join.Hints {
			if hint == plan.NoHint && measuredInput(n, plan.Side(side)) != nil {
				hinted.Hints[side] = hintFor(n, plan.Side(side), s)
			}
		}
		if hinted.Hints == join.Hints {
			return n
		}
		if keys, _ := plan.EquiKeys(n); len(keys[plan.Left]) == 0 {
			return n
		}
		return n.WithOp(&hinted)
	})
}

func hintFor(join *plan.Node, side plan.Side, s *conf.Settings) plan.JoinHint {
	demote, hash := sparseInput(join, side, s) != nil, fitsHashTables(measuredInput(join, side), s)
	switch {
	case demote && hash:
		return plan.ShuffleHashHint
	case demote:
		return plan.NoBroadcastHashHint
	case hash:
		return plan.PreferShuffleHashHint
	}
	return plan.NoHint
}

// sparseInput returns the stage whose empty partitions speak against broadcasting a side, or nil.
// A shuffled join skips a partition at once when the input whose rows it must keep is empty there.
func sparseInput(join *plan.Node, side plan.Side, s *conf.Settings) *plan.Stage {
	sparse := func(stage *plan.Stage) bool {
		return stage != nil && partition.Sparse(bytesOf(stage), conf.NonEmptyRatio.Get(s))
	}
	t := join.Op.(*plan.Join).Type
	keepsOther := t == plan.LeftOuter || t == plan.RightOuter || t == plan.LeftAnti
	own, other := measuredInput(join, side), measuredInput(join, side.Other())
	switch {
	case !planner.CanBroadcast(t, side):
	case sparse(own) && !keepsOther:
		return own
	case !sparse(own) && sparse(other) && keepsOther:
		return other
	}
	return nil
}

func fitsHashTables(stage *plan.Stage, s *conf.Settings) bool {
	limit := conf.ShuffledHashSize.Get(s)
	return s.AdvisorySize() <= limit && slices.Max(bytesOf(stage)) <= limit
}

// measuredInput returns the finished shuffle stage that is directly a logical join's input, or nil.
func measuredInput(join *plan.Node, side plan.Side) *plan.Stage {
	if stage := plan.StageOf(join.Children[side]); hasStatistics(stage) {
		return stage
	}
	return nil
}

// hasStatistics reports whether a stage is a shuffle that has ended, and had map tasks.
func hasStatistics(s *plan.Stage) bool {
	return s != nil && s.Kind == results.ShuffleStage && s.Result != nil && s.Result.Blocks.Maps() > 0
}

func bytesOf(s *plan.Stage) []int64 { return s.Result.Blocks.BytesByReducer() }

func shuffleOf(s *plan.Stage) *plan.Shuffle { return s.Plan.Op.(*plan.Shuffle) }
