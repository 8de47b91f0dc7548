package analyze

import (
	"fmt"
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/plan"
	"github.com/aqebench/aqebench/engine/sql"
	"github.com/aqebench/aqebench/engine/types"
)

// grouping is a resolved GROUP BY clause.
type grouping struct {
	keys []*expr.Expr
	// sets says, for each grouping set, which keys are in it. It is nil for a plain GROUP BY.
	sets [][]bool
}

func (g *grouping) isKey(e *expr.Expr) bool { return expr.Index(g.keys, e) >= 0 }

func (g *grouping) add(key *expr.Expr) int {
	if !g.isKey(key) {
		g.keys = append(g.keys, key)
	}
	return expr.Index(g.keys, key)
}

// group resolves GROUP BY and HAVING, if the SELECT aggregates.
func (b *selection) group() {
	clause := b.syntax.GroupBy
	if clause == nil && b.syntax.Having == nil && !b.hasAggregates() {
		return
	}
	b.grouping = &grouping{}
	switch {
	case clause == nil:
	case clause.All:
		for i, item := range b.list {
			if e := b.definition(b.positions[i], item); !e.Has(expr.Aggregate) && !expr.Used(e).Intersects(b.late) {
				b.grouping.add(e)
			}
		}
	default:
		b.groupBy(clause)
	}
	if b.syntax.Having != nil {
		s := b.newScope("HAVING")
		s.aliases = keysThenAliases
		b.having = s.condition(b.syntax.Having, notBoolean)
		if expr.Used(b.having).Intersects(b.late) {
			b.failf(b.syntax.Having.Position(), "UNSUPPORTED_EXPR_FOR_OPERATOR", "HAVING cannot use a window function or a generator.")
		}
	}
}

func (b *selection) hasAggregates() bool {
	found := false
	check := func(e *expr.Expr) *expr.Expr {
		found = found || e.Has(expr.Aggregate)
		return e
	}
	expr.Map(b.list, check)
	for _, w := range b.windows {
		w.mapInputs(check)
	}
	for _, op := range b.generators {
		check(op.Array)
	}
	return found
}

func (b *selection) groupBy(clause *sql.GroupBy) {
	index := map[sql.Expr]int{}
	for _, syntax := range clause.Exprs {
		index[syntax] = b.grouping.add(b.groupingKey(syntax))
	}
	for _, set := range clause.Sets {
		members := make([]bool, len(b.grouping.keys))
		for _, syntax := range set {
			members[index[syntax]] = true
		}
		b.grouping.sets = append(b.grouping.sets, members)
	}
	if clause.Sets != nil && len(b.grouping.keys) > 64 {
		b.failf(clause.Pos, "GROUPING_SIZE_LIMIT_EXCEEDED", "Grouping sets may use at most 64 columns.")
	}
}

func (b *selection) groupingKey(syntax sql.Expr) *expr.Expr {
	pos, condition := syntax.Position(), "GROUP_BY_AGGREGATE"
	var key *expr.Expr
	if item := b.ordinal(syntax, "GROUP_BY_POS_OUT_OF_RANGE"); item != nil {
		key, condition = b.definition(pos, item), "GROUP_BY_POS_AGGREGATE"
	} else {
		s := b.newScope("GROUP BY")
		s.aliases = inputThenAliases
		key = s.expr(syntax)
	}
	switch {
	case key.Has(expr.Aggregate):
		return b.failf(pos, condition, "GROUP BY cannot use an aggregate function.")
	case expr.Used(key).Intersects(b.late):
		return b.failf(pos, "UNSUPPORTED_EXPR_FOR_OPERATOR", "GROUP BY cannot use a window function or a generator.")
	}
	return key
}

// aggregate returns the aggregation that computes list.
func (b *selection) aggregate(input *plan.Node, list []*expr.Expr) *plan.Node {
	g := b.grouping
	keys := g.keys
	if g.sets != nil {
		input, keys = b.expand(input)
	}
	list = expr.Map(list, func(item *expr.Expr) *expr.Expr {
		pos := b.syntax.Pos
		if at := expr.Position(b.items(), item.ID); at >= 0 {
			pos = b.positions[at]
		}
		grouped := item.Unaliased().Replace(func(e *expr.Expr) *expr.Expr {
			switch at := expr.Index(g.keys, e); {
			case at >= 0:
				return keys[at]
			case e.Kind == expr.Aggregate && isGroupingFunction(e.Name):
				return b.groupingFunction(pos, e, keys)
			case e.Kind == expr.Aggregate:
				return e
			case e.Kind == expr.Column && b.windows == nil && expr.Position(b.items(), item.ID) < 0:
				return b.failf(pos, unresolvedName, "After GROUP BY, column %s is left only inside an aggregate function.", quoted(e.Name))
			case e.Kind == expr.Column:
				return b.notGrouped(pos, e)
			}
			return nil
		})
		if grouped.Same(item.Unaliased()) {
			return item
		}
		return grouped.As(item.ID, item.Name)
	})
	return plan.New(&plan.Aggregate{Keys: keys, List: list}, input)
}

func (b *selection) notGrouped(pos sql.Pos, column *expr.Expr) *expr.Expr {
	condition := "MISSING_AGGREGATION"
	switch {
	case b.syntax.GroupBy != nil && b.syntax.GroupBy.All:
		condition = "UNRESOLVED_ALL_IN_GROUP_BY"
	case len(b.grouping.keys) == 0:
		condition = "MISSING_GROUP_BY"
	}
	return b.failf(pos, condition, "Column %s is neither in GROUP BY nor inside an aggregate function such as any_value.", quoted(column.Name))
}

// expand repeats each row once for each grouping set, with NULL for the keys outside the set.
// It returns the new keys: one for each old one, then the set's id, a bit for each key left out.
func (b *selection) expand(input *plan.Node) (*plan.Node, []*expr.Expr) {
	g := b.grouping
	var computed, keys []*expr.Expr
	for _, key := range g.keys {
		name := key.Name
		if key.Kind != expr.Column {
			name = "_groupingexpression"
		}
		computed, keys = append(computed, b.alias(key, name)), append(keys, b.newColumn(name, key.Type, true))
	}
	keys = append(keys, b.newColumn("spark_grouping_id", types.Of(types.BigInt), false))
	op := &plan.Expand{}
	seen := map[string]bool{}
	for _, members := range g.sets {
		row, id := slices.Clone(input.Output), int64(0)
		for i, key := range computed {
			if id <<= 1; members[i] {
				row = append(row, key.Ref())
			} else {
				row, id = append(row, expr.NewNull(key.Type)), id|1
			}
		}
		op.Projections = append(op.Projections, append(row, expr.NewInteger(types.BigInt, id)))
		seen[fmt.Sprint(members)] = true
	}
	if len(seen) < len(g.sets) { // a set that is listed twice gives its groups twice
		keys = append(keys, b.newColumn("_gen_grouping_pos", types.Of(types.Int), false))
		for i, row := range op.Projections {
			op.Projections[i] = append(row, expr.NewInteger(types.Int, int64(i)))
		}
	}
	op.Columns = slices.Concat(input.Output, keys)
	return plan.New(op, plan.Projected(input, slices.Concat(input.Output, computed))), keys
}

func isGroupingFunction(name string) bool { return name == "grouping" || name == "grouping_id" }

// groupingCall returns a stand-in for grouping or grouping_id, which travels like an aggregate call.
func groupingCall(name string, args []*expr.Expr) *expr.Expr {
	kind := types.BigInt
	if name == "grouping" {
		kind = types.TinyInt
	}
	return &expr.Expr{Kind: expr.Aggregate, Name: name, Type: types.Of(kind), Args: args}
}

func (b *selection) groupingFunction(pos sql.Pos, call *expr.Expr, keys []*expr.Expr) *expr.Expr {
	g := b.grouping
	if g.sets == nil {
		return b.failf(pos, "UNSUPPORTED_GROUPING_EXPRESSION", "%s needs GROUPING SETS, CUBE or ROLLUP.", call.Name)
	}
	id := keys[len(g.keys)]
	if call.Name == "grouping_id" {
		if len(call.Args) > 0 && !expr.SameList(call.Args, g.keys) {
			return b.failf(pos, "GROUPING_ID_COLUMN_MISMATCH", "grouping_id takes no arguments, or all the grouping columns in order.")
		}
		return id
	}
	if len(call.Args) != 1 || !g.isKey(call.Args[0]) {
		return b.failf(pos, "GROUPING_COLUMN_MISMATCH", "grouping takes one of the grouping columns.")
	}
	shifted := b.resolve(pos, "shiftright", id, expr.NewInteger(types.Int, int64(len(g.keys)-1-expr.Index(g.keys, call.Args[0]))))
	return b.cast(pos, b.resolve(pos, "&", shifted, expr.NewInteger(types.BigInt, 1)), call.Type)
}
