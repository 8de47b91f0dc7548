package exec

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/source"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// threshold is the worst value of a top-N's first key that may still be among the first N.
// All tasks tighten it and their scans apply it, so when they hear of a change shows in the rows read, though never in the result.
type threshold struct {
	key  plan.SortKey // over the scan's columns
	cond atomic.Pointer[expr.Expr]
	// backward says that the table's last rows all beat its first, so that it is best read from the end.
	backward bool

	mu    sync.Mutex
	worst *types.Value
}

// pushThreshold has the scan under n apply a threshold. It returns nil unless only projections and filters stand between,
// and none of them can fail, since whether they see a bad row must not depend on timing.
func (b *builder) pushThreshold(n *plan.Node, order []plan.SortKey, limit int64) *threshold {
	isUnsafe := func(e *expr.Expr) bool { return expr.CanFail(e) || !expr.Deterministic(e) }
	key, filtered := order[0], false
	if slices.ContainsFunc(plan.KeyExprs(order), isUnsafe) {
		return nil
	}
	for ; !plan.Is[*plan.Scan](n); n = n.Child() {
		project, projects := plan.As[*plan.Project](n)
		if !projects && !plan.Is[*plan.Filter](n) || slices.ContainsFunc(n.Exprs(), isUnsafe) {
			return nil
		}
		if filtered = filtered || !projects; projects {
			key.Expr = key.Expr.Substitute(project.List)
		}
	}
	scan := n.Op.(*plan.Scan)
	if !key.Expr.Has(expr.Column) || key.Expr.Type.Kind == types.Array {
		return nil
	}
	t, positions := &threshold{key: key}, positionsIn(scan.Columns, expr.Used(key.Expr))
	t.cond.Store(expr.NewBool(true))
	var groups []source.RowGroup
	if key.Expr.Kind == expr.Column && len(scan.PartitionFilters) == 0 {
		groups = source.RowGroups(scan.Table, scan.Fields[positions[0]])
	}
	if len(groups) > 1 && groups[0].HasRange && groups[len(groups)-1].HasRange {
		first, last := groups[0], groups[len(groups)-1]
		if !key.Descending {
			first, last = last, first
		}
		t.backward = types.Compare(key.Expr.Type, first.Max, last.Min) < 0
	}
	if !filtered {
		for _, group := range groups {
			switch {
			case !group.HasRange || group.Nulls < 0 || group.Rows-group.Nulls < limit:
			case key.Descending:
				t.tighten(group.Min)
			default:
				t.tighten(group.Max)
			}
		}
	}
	b.thresholds = map[*plan.Scan]source.Predicate{scan: {
		Columns: positions, Implied: t.cond.Load,
		New: func() (source.Selector, error) {
			return &thresholdSelector{threshold: t, env: b.Env, columns: scan.Columns}, nil
		},
	}}
	return t
}

func (t *threshold) bestFirst(p *pipeline) *pipeline {
	if !t.backward {
		return p
	}
	return &pipeline{partitions: p.partitions, columns: p.columns, open: func(task *task, partition int) (vector.Reader, error) {
		return p.open(task, p.partitions-1-partition)
	}}
}

// tighten is told that N rows are no worse than value.
func (t *threshold) tighten(value types.Value) {
	column, operator, direction := t.key.Expr, expr.LessEqual, 1
	if t.key.Descending {
		operator, direction = expr.GreaterEqual, -1
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.worst != nil && (t.worst.Null || !value.Null && direction*types.Compare(column.Type, value, *t.worst) >= 0) || value.Null && t.key.NullsLast {
		return
	}
	var passing []*expr.Expr
	if !value.Null {
		passing = append(passing, expr.NewPredicate(operator, column, expr.NewLiteral(column.Type, value)))
	}
	if !t.key.NullsLast {
		passing = append(passing, expr.NewPredicate(expr.IsNull, column))
	}
	t.worst = &value
	t.cond.Store(expr.AnyOf(passing))
}

type thresholdSelector struct {
	*threshold
	env      expr.Env
	columns  []*expr.Expr
	compiled *expr.Expr
	selector *expr.Selector
}

func (s *thresholdSelector) Select(b *vector.Batch, sel []int32) (_ []int32, err error) {
	if cond := s.cond.Load(); cond != s.compiled {
		if s.selector, err = expr.NewSelector(s.env, cond, s.columns); err != nil {
			return nil, err
		}
		s.compiled = cond
	}
	return s.selector.Select(b, sel)
}
