package exec

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/exec/sorting"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/shuffle"
	"github.com/aqebench/aqebench/engine/vector"
)

const hotKeySamples = 10000

// HotKeys returns up to n of the most frequent keys in one reducer of a finished shuffle stage, as a sample shows them.
// The stage must not have been released. One that is not partitioned by keys has none.
func (r *Runner) HotKeys(ctx context.Context, stage *plan.Stage, reducer, n int) ([]plan.HotKey, error) {
	list := plan.KeyExprs(stage.Plan.Op.(*plan.Shuffle).Partitioning.Keys)
	if len(list) == 0 {
		return nil, nil
	}
	b, t := &builder{Runner: r, ctx: ctx}, &task{ctx: ctx, budget: r.Memory}
	defer t.close()
	data, used := stage.Result.Data.(*shuffle.Shuffle), expr.Used(list...)
	rows := b.readBlocks(data, blockRanges{{reducer, reducer + 1, 0, data.Maps()}}, positionsIn(stage.Plan.Output, used), used.Keep(stage.Plan.Output))
	samples, total := vector.NewBatch(expr.Types(list)), rows.rows(0)
	if err := t.drain(b.project(rows, list), 0, sampleInto(samples, total, min(total, hotKeySamples))); err != nil {
		return nil, err
	}
	keys := make(sorting.Keys, len(list))
	for i := range keys {
		keys[i].Column = i
	}
	type group struct{ row, count int }
	var groups []group
	for _, row := range keys.Order(ctx, samples, t.account(exchange)) {
		if len(groups) == 0 || keys.Compare(samples, int(row), samples, groups[len(groups)-1].row) != 0 {
			groups = append(groups, group{row: int(row)})
		}
		groups[len(groups)-1].count++
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(b.count, a.count) })
	var hot []plan.HotKey
	for _, g := range groups[:min(n, len(groups))] {
		hot = append(hot, plan.HotKey{Text: r.keyText(samples, g.row), Share: float64(g.count) / float64(samples.Rows)})
	}
	return hot, ctx.Err()
}

func (r *Runner) keyText(keys *vector.Batch, row int) string {
	texts := make([]string, len(keys.Columns))
	for i, column := range keys.Columns {
		if texts[i] = "NULL"; !column.IsNull(row) {
			texts[i] = expr.FormatValue(r.Env, column.Type, column.Value(row))
		}
	}
	if len(texts) == 1 {
		return texts[0]
	}
	return "(" + strings.Join(texts, ", ") + ")"
}
