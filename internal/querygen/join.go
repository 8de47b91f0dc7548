package querygen

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// maxRows bounds the estimated rows of a join, so that a query takes milliseconds.
	maxRows = 6000
	// maxPairs bounds the pairs of rows that a join may have to test.
	maxPairs = 60000
)

// from returns a FROM clause that joins up to detail+1 inputs.
func (b *block) from() relation {
	from := b.aliased(b.input())
	for range max(b.IntN(b.detail+2), min(len(b.inputs), 1)) {
		from = b.join(from, b.aliased(b.input()))
	}
	if b.percent(2*b.detail) && from.rows < maxRows {
		k, name := pick(b.dice, kinds), b.name("x")
		from.sql += fmt.Sprintf("\nLATERAL VIEW explode(array(%s, %s)) AS %s", b.value(from.columns, k, 0), b.operand(from.columns, k, 0), name)
		from.rows *= 2
		from.columns = append(from.columns.repeated(2), column{name, k, from.rows})
	}
	return from
}

// aliased names a relation for a FROM clause, and may hint how to join it.
func (b *block) aliased(r relation) relation {
	alias := b.name("r")
	if b.percent(4 * b.detail) {
		b.hints = append(b.hints, b.word("BROADCAST", "BROADCAST", "MERGE", "SHUFFLE_HASH", "SHUFFLE_HASH")+"("+alias+")")
	}
	return r.as(alias)
}

func (s scope) repeated(times float64) scope {
	s = slices.Clone(s)
	for i := range s {
		s[i].repeats *= max(times, 1)
	}
	return s
}

// link is a condition on two relations, and the most rows of the other that a row of each may match.
type link struct {
	sql               string
	perLeft, perRight float64
}

// equality links two relations by a column of each. Of a few pairs it takes the first that does not match too many rows.
func (b *block) equality(left, right relation) (found link, ok bool) {
	for range 6 {
		l := pick(b.dice, left.columns)
		candidates := right.columns.of(l.kind)
		if b.percent(15) {
			candidates = right.columns.comparableWith(l.kind)
		}
		if len(candidates) == 0 {
			continue
		}
		r := pick(b.dice, candidates)
		if b.percent(3*b.detail) && l.kind.isIntegral() {
			l = column{l.sql + " DIV 2", bigintKind, 3 * l.repeats}
		}
		found = link{l.sql + b.word(" = ", " = ", " = ", " = ", " = ", " = ", " <=> ") + r.sql, min(r.repeats, right.rows), min(l.repeats, left.rows)}
		if found.rows(left, right) <= maxRows {
			return found, true
		}
	}
	return found, false
}

// pruning links a table's folders to a filtered and broadcast side, which Spark needs before it prunes them.
func (b *block) pruning(left, right relation) (link, bool) {
	folder, keys := left.columns[1], right.columns.of(intKind)
	if len(keys) == 0 {
		return link{}, false
	}
	key := pick(b.dice, keys)
	if alias, _, _ := strings.Cut(key.sql, "."); strings.HasPrefix(alias, "r") {
		b.hints = append(b.hints, "BROADCAST("+alias+")")
	}
	l := link{fmt.Sprintf("%s = %s AND %s > %d", folder.sql, key.sql, pick(b.dice, keys).sql, b.IntN(2)), key.repeats, folder.repeats}
	return l, l.rows(left, right) <= maxRows
}

func (l link) rows(left, right relation) float64 {
	return min(left.rows*l.perLeft, right.rows*l.perRight)
}

// condition returns what joins two relations, or false if it found nothing that keeps the result small.
func (b *block) condition(left, right relation) (link, bool) {
	if left.inFolders && b.percent(70) {
		return b.pruning(left, right)
	}
	both := slices.Concat(left.columns, right.columns)
	l, ok := b.equality(left, right)
	if left.rows*right.rows <= maxRows && (!ok || b.percent(12)) {
		return link{b.word(b.predicate(both, b.depth()), b.inequality(left, right)), right.rows, left.rows}, true
	}
	if second, found := b.equality(left, right); found && b.percent(3*b.detail) {
		l.sql += " AND " + second.sql
	}
	if b.percent(6 * b.detail) {
		l.sql += " AND " + b.word(b.predicate(both, b.depth()), b.inequality(left, right))
	}
	return l, ok
}

func (b *block) inequality(left, right relation) string {
	l := pick(b.dice, left.columns)
	return l.sql + b.word(" < ", " >= ", " <> ") + b.value(right.columns, l.kind, 0)
}

// join returns left alone if the two cannot be joined cheaply.
func (b *block) join(left, right relation) relation {
	l, ok := b.condition(left, right)
	if !ok {
		return left
	}
	joinType := b.word("", "", "", "", "", "LEFT ", "LEFT ", "LEFT ", "RIGHT ", "RIGHT ", "FULL ", "LEFT SEMI ", "LEFT ANTI ")
	joined := relation{sql: left.sql + "\n" + joinType + "JOIN " + right.sql + " ON " + l.sql, columns: left.columns, rows: left.rows}
	if left.rows*right.rows <= maxRows/4 && b.percent(5) {
		joinType, l = "", link{"", right.rows, left.rows}
		joined.sql = left.sql + "\nCROSS JOIN " + right.sql
	}
	if strings.Contains(joinType, "SEMI") || strings.Contains(joinType, "ANTI") {
		return joined
	}
	joined.rows = l.rows(left, right)
	joined.columns = slices.Concat(left.columns.repeated(l.perLeft), right.columns.repeated(l.perRight))
	if joinType != "" {
		joined.rows = max(joined.rows, left.rows, right.rows)
	}
	return joined
}

// where returns a WHERE clause, or nothing.
func (b *block) where(from relation) string {
	var conditions []string
	if b.percent(12 * b.detail) {
		conditions = append(conditions, b.predicate(from.columns, b.depth()))
	}
	for b.percent(7*b.detail) && len(conditions) < 3 {
		conditions = append(conditions, b.subqueryPredicate(from))
	}
	if len(conditions) == 0 {
		return ""
	}
	return "\nWHERE " + strings.Join(conditions, " AND ")
}

// subqueryPredicate returns an EXISTS, an IN or a comparison with a scalar subquery.
func (b *block) subqueryPredicate(outer relation) string {
	inner := b.input().as(b.name("s"))
	c := pick(b.dice, inner.columns)
	not, small := b.word("", "NOT "), outer.rows*inner.rows <= maxPairs
	filter := b.word("", "", " WHERE "+b.predicate(inner.columns, b.depth()))
	correlation, correlated := b.condition(outer, inner)
	var sql string
	switch choice := b.IntN(8); {
	case choice < 2 && correlated:
		sql = fmt.Sprintf("%sEXISTS (SELECT 1 FROM %s WHERE %s)", not, inner.sql, correlation.sql)
	case choice == 2 && small:
		sql = fmt.Sprintf("%sEXISTS (SELECT 1 FROM %s%s)", not, inner.sql, filter)
	case choice == 3 && small:
		other := pick(b.dice, inner.columns)
		sql = fmt.Sprintf("(%s, %s) %sIN (SELECT %s, %s FROM %s%s)",
			b.value(outer.columns, c.kind, 0), b.value(outer.columns, other.kind, 0), not, c.sql, other.sql, inner.sql, filter)
	case choice < 6 && small:
		if correlated && b.percent(25) {
			filter = " WHERE " + correlation.sql
		}
		sql = fmt.Sprintf("%s %sIN (SELECT %s FROM %s%s)", b.value(outer.columns, c.kind, 0), not, c.sql, inner.sql, filter)
	default:
		scalar := b.scalarSubquery(outer, inner)
		return b.value(outer.columns, scalar.kind, 0) + " " + b.comparison() + " " + scalar.sql
	}
	if small && b.percent(20) {
		return "(" + sql + " OR " + b.predicate(outer.columns, 0) + ")"
	}
	return sql
}

func (b *block) scalarSubquery(outer, inner relation) column {
	c, filter := b.aggregate(inner.columns, "", ""), b.word("", " WHERE "+b.predicate(inner.columns, 0))
	if correlation, ok := b.equality(outer, inner); ok && b.percent(60) {
		filter = " WHERE " + correlation.sql
	}
	return column{"(SELECT " + c.sql + " FROM " + inner.sql + filter + ")", c.kind, outer.rows}
}
