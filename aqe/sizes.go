package aqe

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/aqebench/aqebench/aqe/partition"
	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/results"
)

// Blocks is a shuffle's sizes as the rules see them: for each reducer, its block from each map task.
type Blocks [][]int64

// Maps implements plan.BlockSizes.
func (b Blocks) Maps() int { return len(b[0]) }

// BytesByMap implements plan.BlockSizes.
func (b Blocks) BytesByMap(reducer int) []int64 { return b[reducer] }

// givenSizes adds up each reducer once.
type givenSizes struct {
	Blocks
	totals []int64
}

func (g givenSizes) BytesByReducer() []int64 { return g.totals }

// Scenario is one operator over shuffles of which only the sizes are known.
type Scenario struct {
	// Inputs holds one shuffle, under an aggregate or a rebalance, or the two of a join.
	Inputs    []Blocks
	Rebalance bool
	JoinType  plan.JoinType
	// Grouped puts an aggregate on the join's key above the join.
	Grouped bool
}

// Replay takes a scenario through the rules, with no data. The record's stages hold the reads.
// A shuffle's size as a broadcast is taken to be the sum of its blocks.
func Replay(ctx context.Context, scenario Scenario, s *conf.Settings) (results.Query, error) {
	if err := scenario.check(); err != nil {
		return results.Query{}, err
	}
	reducers := strconv.Itoa(len(scenario.Inputs[0]))
	s, _, err := s.WithAll(settings{conf.ShufflePartitions.Key: reducers, conf.InitialPartitionNum.Key: reducers})
	if err != nil {
		return results.Query{}, err
	}
	ids := &expr.IDs{}
	return replay(ctx, scenario.logical(ids), Options{Settings: s, IDs: ids, Env: expr.NewEnv(s), Style: plan.StableStyle}, scenarioExecutor{reducers: len(scenario.Inputs[0])})
}

func (sc Scenario) check() error {
	if len(sc.Inputs) == 0 || len(sc.Inputs) > 2 || sc.Rebalance && len(sc.Inputs) != 1 {
		return errors.New("a join takes two shuffles, and an aggregate or a rebalance takes one")
	}
	for _, input := range sc.Inputs {
		if len(input) == 0 || len(input) != len(sc.Inputs[0]) {
			return errors.New("each shuffle needs at least one partition, and those of a join need the same number")
		}
		if input.Maps() == 0 || slices.ContainsFunc(input, func(blocks []int64) bool { return len(blocks) != input.Maps() }) {
			return errors.New("each partition of a shuffle needs a block from each map task")
		}
	}
	return nil
}

func (sc Scenario) logical(ids *expr.IDs) *plan.Node {
	var scans []*plan.Node
	var keys []*expr.Expr
	for side, blocks := range sc.Inputs {
		key := expr.NewColumn(ids.Next(), "key", types.Of(types.BigInt), false)
		table := &sizedTable{plan.Side(side).String(), blocks}
		scans, keys = append(scans, plan.New(&plan.Scan{Table: table, Columns: []*expr.Expr{key}, Fields: []int{0}})), append(keys, key)
	}
	root := scans[0]
	switch {
	case sc.Rebalance:
		return plan.New(&plan.Repartition{Kind: plan.Rebalance, Keys: plan.Ascending(keys)}, root)
	case len(scans) == 2:
		if root = plan.New(&plan.Join{Type: sc.JoinType, Cond: expr.NewPredicate(expr.Equal, keys...)}, scans...); !sc.Grouped {
			return root
		}
	}
	if sc.JoinType == plan.RightOuter {
		keys = keys[len(keys)-1:]
	}
	return plan.New(&plan.Aggregate{Keys: keys[:1], List: keys[:1]}, root)
}

// scenarioExecutor answers with the sizes that a scenario's tables hold.
type scenarioExecutor struct {
	noKeys
	reducers int
}

func (e scenarioExecutor) Run(_ context.Context, root *plan.Node) (*plan.StageResult, error) {
	if !plan.Is[*plan.Shuffle](root) {
		return withoutData(root)
	}
	var blocks Blocks
	if scan := root.Find(plan.Is[*plan.Scan]); scan != nil {
		blocks = scan.Op.(*plan.Scan).Table.(*sizedTable).blocks
	} else {
		// Nothing is known of a shuffle above the join, so it gets a byte for each reducer.
		blocks = slices.Repeat(Blocks{{1}}, e.reducers)
	}
	sizes := givenSizes{Blocks: blocks}
	for _, reducer := range blocks {
		sizes.totals = append(sizes.totals, partition.Sum(reducer))
	}
	const rowBytes = 16
	total := partition.Sum(sizes.totals)
	return &plan.StageResult{Rows: (total + rowBytes - 1) / rowBytes, DataSize: total, Blocks: sizes}, nil
}

// sizedTable looks too large to broadcast until it has been measured.
type sizedTable struct {
	name   string
	blocks Blocks
}

func (t *sizedTable) Name() string { return t.name }
func (*sizedTable) Format() string { return "sizes" }
func (*sizedTable) Schema() []types.Field {
	return []types.Field{{Name: "key", Type: types.Of(types.BigInt)}}
}
func (*sizedTable) PartitionColumns() int { return 0 }
func (*sizedTable) Size() int64           { return math.MaxInt64 }
