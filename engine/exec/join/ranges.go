package join

import (
	"context"
	"slices"

	"github.com/aqebench/aqebench/engine/exec/sorting"
	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/memory"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// inequality is a conjunct that compares the two sides. Its key reads both as words such that it needs held >= streamed.
type inequality struct {
	held, streamed *expr.Expr
	key            sorting.Key
	// For each place in the order, the greatest held word up to it, and the complement of the greatest from it on. Both only rise.
	before, after []uint64
}

// ranges narrows a nested loop to a stretch of the held rows, which are in the order of the first inequality.
// That is exact for a band, and nearly so for intervals of like lengths. The condition still judges each pair.
type ranges struct {
	order        []int32
	inequalities []inequality
}

func (j *Join) inequalities() (all []inequality) {
	reads := func(e *expr.Expr, columns []*expr.Expr) bool {
		used := expr.Used(e)
		return !used.IsEmpty() && used.SubsetOf(expr.Defined(columns))
	}
	for _, cond := range expr.Conjuncts(j.Op.Cond) {
		less := cond.Is(expr.Less) || cond.Is(expr.LessEqual)
		if !less && !cond.Is(expr.Greater) && !cond.Is(expr.GreaterEqual) {
			continue
		}
		held, streamed := cond.Args[0], cond.Args[1]
		if !reads(held, j.Held) {
			held, streamed, less = streamed, held, !less
		}
		if reads(held, j.Held) && reads(streamed, j.Streamed) && held.Type.Scale == streamed.Type.Scale && held.Type.Kind != types.Array {
			all = append(all, inequality{held: held, streamed: streamed, key: sorting.Key{Descending: less}})
		}
	}
	return all
}

// Ranged returns the table of a nested loop, sorted for the join's inequalities if it has any. A row's matches then come in another order.
func (j *Join) Ranged(ctx context.Context, account *memory.Account, t *Table) *Table {
	if t.Index != nil || j.Op.Cond == nil || !expr.Deterministic(j.Op.Cond) {
		return t
	}
	r, rows := &ranges{inequalities: j.inequalities()}, t.rows.Rows
	if len(r.inequalities) == 0 || rows < fewestRanged || account.ShouldSpill(int64(rows)*int64(24*len(r.inequalities)+20)) {
		return t
	}
	var sides []*expr.Expr
	for _, in := range r.inequalities {
		sides = append(sides, in.held)
	}
	values, err := EvaluateKeys(ctx, j.Env, account, t.rows, j.Held, sides)
	if err != nil {
		return t // the condition reports it, if a pair gets that far
	}
	r.order = slices.DeleteFunc(sorting.Keys{{}}.Order(ctx, &vector.Batch{Columns: values, Rows: rows}, account), func(row int32) bool {
		return slices.ContainsFunc(values, func(v *vector.Vector) bool { return v.IsNull(int(row)) })
	})
	for i := range r.inequalities {
		in := &r.inequalities[i]
		in.before, in.after = memory.Alloc[uint64](account, len(r.order)), memory.Alloc[uint64](account, len(r.order))
		in.key.Prefixes(in.before, values[i], r.order)
		var greatest uint64
		for at, word := range slices.Backward(in.before) {
			greatest = max(greatest, word)
			in.after[at] = ^greatest
		}
		for at := 1; at < len(in.before); at++ {
			in.before[at] = max(in.before[at], in.before[at-1])
		}
	}
	ranged := *t
	ranged.ranges = r
	return &ranged
}

// fewestRanged is the size below which trying every held row is cheaper than a search.
const fewestRanged = 4

// narrower applies ranges for one task.
type narrower struct {
	*ranges
	sides *expr.Projector
	words []uint64
}

func (j *Join) newNarrower(r *ranges) (_ *narrower, err error) {
	var sides []*expr.Expr
	for _, in := range r.inequalities {
		sides = append(sides, in.streamed)
	}
	n := &narrower{ranges: r}
	n.sides, err = expr.NewProjector(j.Env, sides, j.Streamed)
	return n, err
}

// narrow is given matches that pair each row of b with the whole table.
func (n *narrower) narrow(b *vector.Batch, m *matches) {
	vector.Fill(m.to, int32(len(n.order)))
	if sides, err := n.sides.Eval(b); err == nil { // or else the condition reports it, if a pair gets that far
		n.words = vector.Resize(n.words, b.Rows)
		for i, in := range n.inequalities {
			in.key.Prefixes(n.words, sides.Columns[i], m.rows)
			for k, word := range n.words {
				from, to := m.from[k], m.to[k]
				if from += countBelow(in.before[from:to], word); sides.Columns[i].IsNull(k) {
					to = from
				} else if word > 0 {
					to = from + countBelow(in.after[from:to], ^word+1)
				}
				m.from[k], m.to[k] = from, to
			}
		}
	}
	count := 0
	for k, row := range m.rows {
		from, to := m.from[k], m.to[k]
		m.rows[count], m.from[count], m.to[count] = row, from, to
		count += simd.Count(from < to)
	}
	m.rows, m.from, m.to = m.rows[:count], m.from[:count], m.to[:count]
}

// countBelow returns how many of the rising words are below limit. It does not branch on them, the ends aside.
func countBelow(words []uint64, limit uint64) int32 {
	if len(words) == 0 || words[0] >= limit {
		return 0
	}
	if words[len(words)-1] < limit {
		return int32(len(words))
	}
	below := 0
	for size := len(words); size > 1; size -= size / 2 {
		below += size / 2 & -simd.Count(words[below+size/2] < limit)
	}
	return int32(below + 1)
}
