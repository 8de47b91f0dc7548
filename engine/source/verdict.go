package source

import (
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/source/internal/window"
	"github.com/aqebench/aqebench/engine/types"
)

// verdict says for which rows of a stretch a condition is true. AND is the least of two, and OR at least the greatest.
type verdict uint8

const (
	never verdict = iota
	perhaps
	always
)

// judge gives verdicts from summaries alone.
type judge struct {
	columns []*expr.Expr
	// summary returns that of a position in columns, or nil.
	summary func(position int) *window.Summary
}

func (j judge) predicate(p Predicate) verdict {
	if p.Bounds != nil {
		if lo, hi, ok := p.Bounds(); ok {
			column := j.columns[p.Columns[0]]
			if min(j.compare(column, expr.GreaterEqual, lo), j.compare(column, expr.LessEqual, hi)) == never {
				return never
			}
		}
	}
	if p.Implied != nil {
		return min(perhaps, j.condition(p.Implied()))
	}
	if p.Cond == nil {
		return perhaps
	}
	return j.condition(p.Cond)
}

func (j judge) condition(e *expr.Expr) verdict {
	if e.Kind != expr.Call {
		return perhaps
	}
	switch e.Name {
	case expr.And:
		return min(j.condition(e.Args[0]), j.condition(e.Args[1]))
	case expr.Or:
		return max(j.condition(e.Args[0]), j.condition(e.Args[1]))
	case expr.IsNull:
		return j.isNull(e.Args[0])
	case expr.IsNotNull:
		return always - j.isNull(e.Args[0])
	case expr.In:
		best := never
		for _, item := range e.Args[1:] {
			if best = j.comparison(e.Args[0], expr.Equal, item); best != never {
				break
			}
		}
		return best
	case expr.Like:
		return j.like(e)
	case expr.Equal, expr.Less, expr.LessEqual, expr.Greater, expr.GreaterEqual:
		if e.Args[0].Kind == expr.Literal {
			return j.comparison(e.Args[1], expr.Mirrored(e.Name), e.Args[0])
		}
		return j.comparison(e.Args[0], e.Name, e.Args[1])
	}
	return perhaps
}

// summaryOf looks through casts that keep a slot as it is.
func (j judge) summaryOf(e *expr.Expr) *window.Summary {
	if e.Is(expr.Cast) && keepsValue(e.Args[0].Type, e.Type) {
		e = e.Args[0]
	}
	if e.Kind != expr.Column {
		return nil
	}
	return j.summary(expr.Position(j.columns, e.ID))
}

func keepsValue(from, to types.Type) bool {
	if from.Kind == types.Decimal && to.Kind == types.Decimal {
		return from.Scale == to.Scale && from.Precision <= to.Precision
	}
	return from.Kind <= to.Kind && (from.IsIntegral() && to.IsIntegral() || from.IsFloating() && to.IsFloating())
}

func (j judge) isNull(e *expr.Expr) verdict {
	switch s := j.summaryOf(e); {
	case s != nil && s.NoNulls:
		return never
	case s != nil && s.OnlyNulls:
		return always
	}
	return perhaps
}

func (j judge) comparison(e *expr.Expr, operator string, other *expr.Expr) verdict {
	if other.Kind != expr.Literal || other.Type.Kind != e.Type.Kind || other.Type.Scale != e.Type.Scale {
		return perhaps
	}
	return j.compare(e, operator, other.Value)
}

func (j judge) compare(e *expr.Expr, operator string, value types.Value) verdict {
	s := j.summaryOf(e)
	switch {
	case s != nil && s.OnlyNulls:
		return never
	case s == nil || !s.HasRange || value.Null:
		return perhaps
	}
	least, most := types.Compare(e.Type, s.Min, value), types.Compare(e.Type, s.Max, value)
	var some, all bool
	switch operator {
	case expr.Equal:
		some, all = least <= 0 && most >= 0, least == 0 && most == 0
	case expr.Less:
		some, all = least < 0, most < 0
	case expr.LessEqual:
		some, all = least <= 0, most <= 0
	case expr.Greater:
		some, all = most > 0, least > 0
	case expr.GreaterEqual:
		some, all = most >= 0, least >= 0
	}
	switch {
	case !some:
		return never
	case all && s.NoNulls:
		return always
	}
	return perhaps
}

// like rules out a stretch in which no string starts as the pattern does.
func (j judge) like(e *expr.Expr) verdict {
	s := j.summaryOf(e.Args[0])
	if s == nil || !s.HasRange || len(e.Args) != 2 || e.Args[1].Kind != expr.Literal {
		return perhaps
	}
	prefix := e.Args[1].Value.Str
	if wildcard := strings.IndexAny(prefix, `%_\`); wildcard >= 0 {
		prefix = prefix[:wildcard]
	}
	if s.Max.Str < prefix || s.Min.Str > prefix && !strings.HasPrefix(s.Min.Str, prefix) {
		return never
	}
	return perhaps
}
