package analyze

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/sql"
)

const (
	unresolvedName = "UNRESOLVED_COLUMN.WITH_SUGGESTION"
	ambiguousName  = "AMBIGUOUS_REFERENCE"
)

// scope resolves the expressions of one clause.
type scope struct {
	*analyzer
	input   relation
	context context
	clause  string
	// selection is set in the clauses that may have aggregate and window functions.
	selection *selection
	aliases   aliasRule
	// enclosing is the aggregate or window call whose arguments are being resolved.
	enclosing *sql.Call
	// finished holds the aggregate calls resolved so far.
	finished map[*expr.Expr]bool
	// variables are the parameters of the lambdas around, outermost first.
	variables []*expr.Expr
}

// aliasRule says when a name in a clause means a column of the select list.
type aliasRule uint8

const (
	noAliases        aliasRule = iota
	lateralAliases             // the select list itself: if the input has no such column
	inputThenAliases           // GROUP BY: likewise
	keysThenAliases            // HAVING: unless it is grouped by, or inside an aggregate call
	aliasesFirst               // ORDER BY: unless it is inside an aggregate or window call
)

func (a *analyzer) scope(input relation, c context, clause string) *scope {
	return &scope{analyzer: a, input: input, context: c, clause: clause}
}

// find returns the positions of the columns that a name, with or without a table, could mean.
func (r relation) find(table, name string) []int {
	var found []int
	for i, column := range r.node.Output {
		if strings.EqualFold(column.Name, name) && r.origins[i].matches(table) {
			found = append(found, i)
		}
	}
	return found
}

func (r relation) names() []string {
	names := make([]string, len(r.origins))
	for i, column := range r.node.Output {
		names[i] = column.Name
	}
	return names
}

func (s *scope) name(name *sql.Name) *expr.Expr {
	if e := s.variable(name); e != nil {
		return e
	}
	if e := s.localName(name); e != nil {
		return e
	}
	if s.selection != nil && strings.EqualFold(quoted(name.Parts...), "`grouping__id`") {
		return s.call(&sql.Call{Pos: name.Pos, Name: "grouping_id"})
	}
	if outer := s.context.outer; outer != nil {
		if e := outer.scope.localName(name); e != nil {
			return outer.bind(e)
		}
	}
	if len(name.Parts) > 1 && len(s.input.find("", name.Parts[0])) > 0 && s.input.columns(name.Parts[0]) == nil {
		return s.failf(name.Pos, "INVALID_EXTRACT_BASE_FIELD_TYPE", "%s is a column without fields, not a table.", quoted(name.Parts[0]))
	}
	condition := unresolvedName
	if len(s.input.origins) == 0 {
		condition = "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION"
	}
	return s.failf(name.Pos, condition, "There is no column %s.%s", quoted(name.Parts...), suggest(name.Parts[len(name.Parts)-1], s.input.names()))
}

// localName resolves a name within this query, or returns nil.
func (s *scope) localName(name *sql.Name) *expr.Expr {
	if s.aliases == noAliases {
		return s.inputColumn(name)
	}
	b := s.selection
	if s.aliases == aliasesFirst && s.enclosing == nil {
		if item := b.item(name, ambiguousName); item != nil {
			return refOrNull(item)
		}
	}
	column := s.inputColumn(name)
	if column != nil && (s.aliases != keysThenAliases || s.enclosing != nil || expr.Used(b.grouping.keys...).Has(column.ID)) {
		return column
	}
	if s.aliases == lateralAliases {
		return s.lateralAlias(name)
	}
	if item := b.item(name, ambiguousName); item != nil {
		return b.definition(name.Pos, item)
	}
	return column
}

func refOrNull(item *expr.Expr) *expr.Expr {
	if item.Kind == expr.Literal { // the stand-in after an error
		return item
	}
	return item.Ref()
}

func (s *scope) lateralAlias(name *sql.Name) *expr.Expr {
	const unsupported = "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_"
	switch item := s.selection.item(name, "AMBIGUOUS_LATERAL_COLUMN_ALIAS"); {
	case item == nil:
		return nil
	case s.enclosing == nil:
		return refOrNull(item)
	case s.enclosing.Over != nil:
		return s.failf(name.Pos, unsupported+"WINDOW", "A window function cannot use the alias %s of its own select list.", quoted(name.Parts...))
	}
	return s.failf(name.Pos, unsupported+"AGGREGATE_FUNC", "An aggregate function cannot use the alias %s of its own select list.", quoted(name.Parts...))
}

func (s *scope) inputColumn(name *sql.Name) *expr.Expr {
	last := len(name.Parts) - 1
	found := s.input.find(strings.Join(name.Parts[:last], "."), name.Parts[last])
	switch len(found) {
	case 0:
		return nil
	case 1:
		return s.input.node.Output[found[0]]
	}
	meanings := make([]string, len(found))
	for i, at := range found {
		meanings[i] = quoted(s.input.origins[at].table, s.input.node.Output[at].Name)
	}
	return s.failf(name.Pos, ambiguousName, "%s could be any of %s.", quoted(name.Parts...), strings.Join(meanings, ", "))
}

func (s *scope) star(star *sql.Star) []*expr.Expr {
	columns := s.input.columns(strings.Join(star.Qualifier, "."))
	switch {
	case len(columns) > 0:
	case star.Qualifier == nil:
		s.failf(star.Pos, "INVALID_USAGE_OF_STAR_OR_REGEX", "* needs a FROM clause with columns.")
	default:
		s.failf(star.Pos, "CANNOT_RESOLVE_STAR_EXPAND", "There is no table %s in FROM.", quoted(star.Qualifier...))
	}
	for _, name := range star.Except {
		if star.Qualifier != nil && len(name.Parts) == 1 {
			name = &sql.Name{Pos: name.Pos, Parts: slices.Concat(star.Qualifier, name.Parts)}
		}
		at := expr.Index(columns, s.scope(s.input, context{}, s.clause).name(name))
		if at < 0 {
			s.failf(name.Pos, "EXCEPT_OVERLAPPING_COLUMNS", "%s is not among the columns left.", quoted(name.Parts...))
			break
		}
		columns = slices.Delete(columns, at, at+1)
	}
	if len(columns) == 0 {
		s.unsupported(star.Pos, "A star that leaves no column")
	}
	return columns
}

// quoted writes a dotted name in backquotes, leaving out empty parts.
func quoted(parts ...string) string {
	return "`" + strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), "`.`") + "`"
}

// suggest returns a sentence with the few candidates that are most like name.
func suggest(name string, candidates []string) string {
	const most, longest = 5, 100
	clip := func(text string) string { return strings.ToLower(text[:min(len(text), longest)]) }
	if len(candidates) == 0 {
		return ""
	}
	distance := map[string]int{}
	for _, candidate := range candidates {
		distance[candidate] = levenshtein.ComputeDistance(clip(name), clip(candidate))
	}
	candidates = slices.Compact(slices.SortedFunc(slices.Values(candidates), func(a, b string) int {
		return cmp.Or(cmp.Compare(distance[a], distance[b]), cmp.Compare(a, b))
	}))
	return " Did you mean one of `" + strings.Join(candidates[:min(most, len(candidates))], "`, `") + "`?"
}
