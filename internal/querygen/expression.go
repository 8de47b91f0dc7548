package querygen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// scope is the columns that an expression may read.
type scope []column

func (s scope) where(keep func(kind) bool) scope {
	return slices.DeleteFunc(slices.Clone(s), func(c column) bool { return !keep(c.kind) })
}

func (s scope) of(k kind) scope { return s.where(func(other kind) bool { return other == k }) }

// comparableWith returns the columns that can be compared with a kind, with no cast that could fail.
func (s scope) comparableWith(k kind) scope {
	return s.where(func(other kind) bool { return other == k || other.isExact() && k.isExact() })
}

func (s scope) String() string {
	return commas(len(s), func(i int) string { return s[i].sql })
}

func commas(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ", ")
}

// some returns from 1 to most different columns.
func (b *block) some(s scope, most int) scope {
	var chosen scope
	for _, i := range b.Perm(len(s))[:1+b.IntN(min(most, len(s)))] {
		chosen = append(chosen, s[i])
	}
	return chosen
}

func (b *block) literal(k kind) string {
	switch {
	case b.percent(4):
		return k.cast("NULL")
	case b.percent(15) || k == booleanKind:
		return k.cast("'" + pick(b.dice, edges[k]) + "'")
	}
	n := b.IntN(pick(b.dice, []int{3, 10, 40}))
	switch k {
	case intKind:
		return strconv.Itoa(n)
	case stringKind:
		return fmt.Sprintf("'k%d'", n)
	}
	return k.numbered(strconv.Itoa(n))
}

// depth is how deep the block's next expression may nest.
func (b *block) depth() int { return b.IntN(b.detail/2 + 1) }

// value returns an expression of the kind.
func (b *block) value(s scope, k kind, depth int) string {
	own := s.of(k)
	switch {
	case depth <= 0 && len(own) > 0:
		return pick(b.dice, own).sql
	case depth < 0 || depth == 0 && b.percent(30):
		return b.literal(k)
	case k == booleanKind:
		return "(" + b.predicate(s, depth-1) + ")"
	}
	operand := func() string { return b.operand(s, k, depth-1) }
	switch b.IntN(10) {
	case 0:
		return fmt.Sprintf("%s(%s, %s)", b.word("coalesce", "coalesce", "nullif", "least", "greatest"), b.value(s, k, depth-1), operand())
	case 1:
		return fmt.Sprintf("CASE WHEN %s THEN %s%s END", b.predicate(s, depth-1), operand(), b.word("", " ELSE "+operand()))
	}
	return b.function(s, k, depth-1)
}

func (b *block) operand(s scope, k kind, depth int) string {
	if b.percent(45) {
		return b.literal(k)
	}
	return b.value(s, k, depth)
}

// function returns a call or operator that only the kind has.
func (b *block) function(s scope, k kind, depth int) string {
	of := func(k kind) string { return b.value(s, k, depth) }
	switch k {
	case stringKind:
		return b.word(
			fmt.Sprintf("concat(%s, %s)", of(k), b.operand(s, k, depth)),
			fmt.Sprintf("substring(%s, %d, %d)", of(k), b.IntN(5)-2, b.IntN(4)),
			b.word("upper", "lower", "trim", "reverse")+"("+of(k)+")",
			k.cast(of(pick(b.dice, []kind{intKind, decimalKind, dateKind}))))
	case dateKind:
		return b.word("trunc("+of(k)+", 'month')", "last_day("+of(k)+")", k.numbered("("+of(intKind)+" % 50)"))
	case doubleKind:
		return b.word("(- "+of(k)+")", "abs("+of(k)+")", "("+of(k)+b.word(" + ", " * ")+b.operand(s, k, depth)+")", k.cast(of(intKind)))
	}
	switch b.IntN(6) {
	case 0:
		return k.tryCast(of(pick(b.dice, []kind{intKind, bigintKind, decimalKind, wideKind})))
	case 1:
		return k.tryCast(b.word("length("+of(stringKind)+")", "dayofmonth("+of(dateKind)+")"))
	case 2, 3:
		return k.tryCast(fmt.Sprintf("%s %% %d", of(k), 2+b.IntN(9)))
	}
	op := b.IntN(3)
	sql := fmt.Sprintf("%s(%s, %s)", []string{"try_add", "try_subtract", "try_multiply"}[op], of(k), b.operand(s, k, depth))
	if !b.ansi {
		sql = fmt.Sprintf("(%s %c %s)", of(k), "+-*"[op], b.operand(s, k, depth))
	}
	if k.isIntegral() {
		return sql
	}
	return k.tryCast(sql)
}

func (b *block) comparison() string {
	return b.word("=", "<", "<=", "<=", ">", ">=", ">=", "<>", "<>", "<>", "<=>")
}

func (b *block) predicate(s scope, depth int) string {
	if depth > 0 && b.percent(60) {
		return b.word("", "", "", "NOT ") + "(" + b.predicate(s, depth-1) + b.word(" AND ", " OR ", " OR ") + b.predicate(s, depth-1) + ")"
	}
	k := pick(b.dice, s).kind
	left, not := b.value(s, k, depth), b.word("", "NOT ")
	switch choice := b.IntN(10); {
	case choice == 0:
		return left + " IS " + not + "NULL"
	case choice == 1:
		return left + " " + not + "IN (" + commas(pick(b.dice, []int{1, 3, 12}), func(int) string { return b.literal(k) }) + ")"
	case choice == 2:
		return left + " " + not + "BETWEEN " + k.numbered("1") + " AND " + b.literal(k)
	case choice == 3 && k == stringKind:
		return left + " " + not + "LIKE " + b.word("'k1%'", "'%1'", "'%2%'", "'k_'", "'_'", "'k%1_'")
	case choice < 6:
		return left + " " + b.comparison() + " " + pick(b.dice, s.comparableWith(k)).sql
	}
	return left + " " + b.comparison() + " " + b.literal(k)
}

// derived returns a column of the scope, or an expression over it.
func (b *block) derived(from relation) column {
	if depth := b.depth(); depth > 0 {
		k := pick(b.dice, kinds)
		return column{b.value(from.columns, k, depth), k, from.rows}
	}
	return pick(b.dice, from.columns)
}

// sortKeys orders by all of the columns, in any direction.
func (b *block) sortKeys(s scope) string {
	order := b.Perm(len(s))
	return commas(len(s), func(i int) string {
		return s[order[i]].sql + b.word("", "", " DESC", " NULLS LAST", " DESC NULLS FIRST")
	})
}

// aggregate returns an aggregate. suffix is its FILTER or OVER clause.
func (b *block) aggregate(s scope, distinct, suffix string) column {
	c := pick(b.dice, s)
	arg := b.value(s, c.kind, b.depth())
	switch choice := b.IntN(10); {
	case choice < 2:
		return column{sql: "count(*)" + suffix, kind: bigintKind}
	case choice < 4:
		return column{sql: "count(" + distinct + arg + ")" + suffix, kind: bigintKind}
	case choice < 7 && (c.kind == intKind || c.kind == bigintKind && !b.ansi):
		return column{sql: "sum(" + distinct + arg + ")" + suffix, kind: bigintKind}
	case choice < 7 && c.kind.isExact():
		// Whether a sum of bigints overflows under ANSI depends on their order.
		if c.kind == bigintKind {
			arg = wideKind.cast(arg)
		}
		return column{sql: wideKind.tryCast(b.word("sum", "sum", "avg") + "(" + distinct + arg + ")" + suffix), kind: wideKind}
	case choice == 7 && c.kind == intKind:
		return column{sql: "avg(" + distinct + arg + ")" + suffix, kind: doubleKind} // exact, as the sum stays below 2^53
	case choice == 7 && c.kind == stringKind:
		return column{sql: "size(collect_set(" + arg + ")" + suffix + ")", kind: intKind}
	case choice < 8 && c.kind == booleanKind:
		return column{sql: b.word("bool_and", "bool_or") + "(" + arg + ")" + suffix, kind: booleanKind}
	}
	return column{sql: b.word("min", "max") + "(" + arg + ")" + suffix, kind: c.kind}
}
