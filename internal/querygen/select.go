package querygen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// relation is a table's name, a query in brackets or a FROM clause.
type relation struct {
	sql     string
	columns scope
	// rows is an estimate that errs on the high side.
	rows float64
	// inFolders marks a table that a join can prune.
	inFolders bool
}

func (r relation) as(alias string) relation {
	r.sql, r.columns = r.sql+" "+alias, slices.Clone(r.columns)
	for i := range r.columns {
		r.columns[i].sql = alias + "." + r.columns[i].sql
	}
	return r
}

// writer writes one statement.
type writer struct {
	tables []Table
	ansi   bool
	salt   uint64
	names  int
	// shared are the WITH entries so far. Reading one twice gives equal exchanges and subqueries.
	shared  []relation
	entries []string
}

func (w *writer) name(prefix string) string {
	w.names++
	return prefix + strconv.Itoa(w.names)
}

// block writes one part of an outline.
type block struct {
	*writer
	dice
	outline
	level int
	hints []string
}

func (w *writer) statement(o outline) (sql string, ordered bool) {
	top := &block{writer: w, dice: newDice(o.seed, w.salt), outline: outline{detail: o.detail, inputs: []outline{o}}}
	r := top.input()
	if sql = strings.TrimSuffix(strings.TrimPrefix(r.sql, "("), ")"); sql == r.sql {
		sql = "SELECT " + r.columns.String() + " FROM " + r.sql
	}
	if ordered = top.percent(8 * o.detail); ordered {
		sql = "SELECT " + r.columns.String() + " FROM " + r.sql + "\nORDER BY " + top.sortKeys(r.columns)
	}
	if len(w.entries) > 0 {
		sql = "WITH " + strings.Join(w.entries, ",\n") + "\n" + sql
	}
	return sql, ordered
}

// input returns the block's next input, and after the last one a table or a WITH entry.
func (b *block) input() relation {
	if len(b.inputs) == 0 {
		if len(b.shared) > 0 && b.percent(40) {
			return pick(b.dice, b.shared)
		}
		table := pick(b.dice, b.tables)
		return relation{table.Name, table.columns, table.rows, table.Storage == Folders}
	}
	inner := &block{writer: b.writer, outline: b.inputs[0], level: b.level + 1}
	inner.dice, b.inputs = newDice(inner.seed, b.salt<<2+uint64(inner.level)), b.inputs[1:]
	if inner.detail == 0 {
		return inner.input()
	}
	r := pick(inner.dice, []func() relation{
		inner.projection, inner.projection, inner.projection, inner.projection, inner.aggregation, inner.aggregation, inner.aggregation,
		inner.windows, inner.setOperation, inner.setOperation, inner.limit,
	})()
	if inner.level > 1 && inner.percent(5*inner.detail) {
		name := b.name("w")
		b.entries, r.sql = append(b.entries, name+" AS "+r.sql), name
		b.shared = append(b.shared, r)
	}
	return r
}

// selectFrom names the list's columns and wraps the whole in brackets.
func (b *block) selectFrom(distinct string, list scope, rest string, rows float64) relation {
	r := relation{rows: rows}
	items := commas(len(list), func(i int) string {
		r.columns = append(r.columns, column{b.name("c"), list[i].kind, min(list[i].repeats, rows)})
		return list[i].sql + " AS " + r.columns[i].sql
	})
	if b.percent(7 * b.detail) {
		count, key := strconv.Itoa(1+b.IntN(6)), pick(b.dice, r.columns).sql
		b.hints = append(b.hints, b.word("REBALANCE", "REBALANCE", "REBALANCE("+key+")", "REBALANCE("+key+")", "REPARTITION("+count+")", "REPARTITION("+key+")",
			"REPARTITION("+count+", "+key+")", "REPARTITION_BY_RANGE("+key+")", "COALESCE("+count+")"))
	}
	hints := ""
	if len(b.hints) > 0 {
		hints, b.hints = "/*+ "+strings.Join(b.hints, ", ")+" */ ", nil
	}
	r.sql = "(SELECT " + hints + distinct + items + "\nFROM " + rest + ")"
	return r
}

func (b *block) list(from relation) scope {
	list := b.some(from.columns, b.detail+2)
	for range b.IntN(b.detail) {
		list = append(list, b.derived(from))
	}
	return list
}

func (b *block) projection() relation {
	from := b.from()
	list, where := b.list(from), b.where(from)
	if b.percent(4 * b.detail) {
		list = append(list, b.scalarSubquery(from, b.input().as(b.name("s"))))
	}
	return b.selectFrom(b.word("", "", "", "", "DISTINCT "), list, from.sql+where, from.rows)
}

func (b *block) aggregation() relation {
	from := b.from()
	rest, rows := from.sql+b.where(from), 1.0
	var list scope
	if b.percent(85) {
		list, rows = b.some(from.columns, min(b.detail, 3)), from.rows
		keys := list.String()
		switch {
		case b.percent(4*b.detail) && rows < maxRows/4:
			keys, rows = b.word("ROLLUP", "CUBE")+"("+keys+")", rows*float64(len(list)+1)
			list = list.repeated(rows)
		case len(list) == 1:
			list[0].repeats = 1
		}
		rest += "\nGROUP BY " + keys
	}
	for range 1 + b.IntN(b.detail) {
		filter := ""
		if b.percent(4 * b.detail) {
			filter = " FILTER (WHERE " + b.predicate(from.columns, 0) + ")"
		}
		c := b.aggregate(from.columns, b.word("", "", "DISTINCT "), filter)
		c.repeats = rows
		list = append(list, c)
	}
	if b.percent(6 * b.detail) {
		rest += "\nHAVING count(*) " + b.comparison() + " " + strconv.Itoa(1+b.IntN(3))
	}
	return b.selectFrom("", list, rest, rows)
}

// windows numbers rows in at most one window, since two could pair equal rows' numbers in different ways.
func (b *block) windows() relation {
	from := b.from()
	passed := b.some(from.columns, b.detail+2)
	list, numbered := slices.Clone(passed), false
	for range 1 + b.IntN(b.detail) {
		partition := b.word("", "PARTITION BY "+b.some(passed, 2).String(), "PARTITION BY "+b.some(passed, 1).String())
		over := func(keys scope, frame string) string {
			return " OVER (" + strings.TrimSpace(partition+" ORDER BY "+b.sortKeys(keys)+frame) + ")"
		}
		var c column
		switch choice := b.IntN(6); {
		case choice < 3 && !numbered:
			c, numbered = b.positional(passed, func(frame string) string { return over(passed, frame) }), true
		case choice < 4:
			c = column{sql: b.word("rank()", "dense_rank()") + over(b.some(passed, 2), ""), kind: intKind}
		case choice == 4 && from.rows < maxRows/10:
			c = b.aggregate(passed, "", over(b.some(passed, 2), b.word("", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING")))
		default:
			c = b.aggregate(passed, "", " OVER ("+partition+")")
		}
		c.repeats = from.rows
		list = append(list, c)
	}
	r := b.selectFrom("", list, from.sql+b.where(from), from.rows)
	if last := r.columns[len(list)-1]; last.kind == intKind && b.percent(50) {
		r = b.selectFrom("", r.columns, fmt.Sprintf("%s\nWHERE %s %s %d", r.sql, last.sql, b.word("<=", "<", "="), 1+b.IntN(4)), r.rows)
	}
	return r
}

// positional returns a window function that depends on the order of all rows.
func (b *block) positional(s scope, over func(frame string) string) column {
	c := pick(b.dice, s)
	frame := " ROWS BETWEEN " + b.word("2 PRECEDING", "1 PRECEDING", "CURRENT ROW") + " AND " + b.word("CURRENT ROW", "1 FOLLOWING", "5 FOLLOWING")
	switch b.IntN(5) {
	case 0:
		return column{sql: fmt.Sprintf("%s(%s, %d)%s", b.word("lag", "lead"), c.sql, 1+b.IntN(3), over("")), kind: c.kind}
	case 1:
		return column{sql: b.word("first", "last") + "(" + c.sql + ")" + b.word("", " IGNORE NULLS") + over(frame), kind: c.kind}
	case 2:
		return b.aggregate(s, "", over(frame))
	}
	return column{sql: b.word("row_number()", "row_number()", "ntile(3)") + over(""), kind: intKind}
}

func (b *block) setOperation() relation {
	from := b.aliased(b.input())
	r := b.selectFrom("", b.some(from.columns, b.detail+1), from.sql+b.where(from), from.rows)
	for range 1 + b.IntN(b.detail)/2 {
		from = b.from()
		list := slices.Clone(r.columns)
		for i, c := range list {
			list[i].sql = b.value(from.columns, c.kind, b.depth()/2)
		}
		other := b.selectFrom("", list, from.sql+b.where(from), from.rows)
		operator := b.word("UNION ALL", "UNION ALL", "UNION ALL", "UNION", "UNION", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")
		if r.sql = "(" + r.sql + "\n" + operator + "\n" + other.sql + ")"; strings.HasPrefix(operator, "UNION") {
			r.rows += other.rows
			for i := range r.columns {
				r.columns[i].repeats += other.rows / 2
			}
		}
	}
	return r
}

func (b *block) limit() relation {
	from := b.from()
	r := b.selectFrom("", b.list(from), from.sql+b.where(from), from.rows)
	n := pick(b.dice, []int{0, 1, 1, 2, 5, 5, 20, 20, 20, 100, 100, 100000})
	limit := " LIMIT " + strconv.Itoa(n) + b.word("", "", "", " OFFSET 1", " OFFSET 7")
	if b.percent(20) {
		// Which rows pass an unordered limit is open, but not how many.
		return b.selectFrom("", scope{{"count(*)", bigintKind, 1}}, "(SELECT * FROM "+r.sql+limit+")", 1)
	}
	r.sql, r.rows = strings.TrimSuffix(r.sql, ")")+"\nORDER BY "+b.sortKeys(r.columns)+limit+")", min(r.rows, float64(n))
	return r
}
