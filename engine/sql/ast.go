// Package sql turns text in Spark 4.1's dialect into a syntax tree. It knows no tables, columns or
// functions: package analyze gives the names their meaning.
//
// [Split] cuts a script into statements and [Parse] reads one of them. Every error is a
// *types.Error with Spark's condition name and a position counted from the script's start.
package sql

import (
	"fmt"

	"github.com/aqebench/aqebench/engine/types"
)

// Limits on one statement, far above real use.
const (
	// MaxStatementBytes is the longest statement accepted.
	MaxStatementBytes = 4 << 20
	// MaxDepth is how deeply expressions, subqueries, joins and views may nest.
	MaxDepth = 1000
)

// Pos is a place in a script. Both numbers start at 1, and columns count characters.
type Pos struct{ Line, Column int }

// Position returns p, so that every node that embeds a Pos can say where it is.
func (p Pos) Position() Pos { return p }

// Errorf returns an error with the given condition name, located at p.
func (p Pos) Errorf(condition, format string, args ...any) error {
	return &types.Error{Condition: condition, Message: fmt.Sprintf(format, args...), Line: p.Line, Column: p.Column}
}

// Unsupported returns the error that refuses, by name, a feature that Spark has and we lack.
func (p Pos) Unsupported(feature string) error {
	return p.Errorf("UNSUPPORTED_FEATURE", "%s is not supported.", feature)
}

// TooDeep returns the error for nesting beyond MaxDepth.
func (p Pos) TooDeep() error {
	return p.Errorf("FAILED_TO_PARSE_TOO_COMPLEX", "The statement nests more than %d levels deep.", MaxDepth)
}

// Statement is a *Query, *Explain, *Set, *Reset, *CreateView, *DropView, *Cache, *Uncache or *InsertDirectory.
type Statement interface {
	Position() Pos
	statement()
}

// Explain shows the plan of a *Query or an *InsertDirectory.
type Explain struct {
	Pos
	Mode      string // "", "formatted", "cost" or "extended"
	Statement Statement
}

// Set changes a setting. Without a value it shows one, and without a key, all that were changed.
type Set struct {
	Pos
	Key, Value string
	HasValue   bool
}

// Reset gives a setting its default again; without a key, every setting.
type Reset struct {
	Pos
	Key string
}

// CreateView names a query or, when Query is nil, the files that Format and Options describe.
type CreateView struct {
	Pos
	Name    string
	Replace bool
	Columns []ColumnDef // a query's columns have only names
	Query   *Query
	Format  string            // in lower case
	Options map[string]string // keys in lower case
}

// ColumnDef is one entry of a view's column list.
type ColumnDef struct {
	Name string
	Type *TypeName // nil when none is given
}

// DropView removes a view.
type DropView struct {
	Pos
	Name     string
	IfExists bool
}

// Cache keeps a table or view in memory. With a Query it first creates a view of that name.
type Cache struct {
	Pos
	Name  string
	Lazy  bool
	Query *Query
}

// Uncache releases a cached table; with no Name (CLEAR CACHE), all of them.
type Uncache struct {
	Pos
	Name     string
	IfExists bool
}

// InsertDirectory replaces the contents of a folder with a query's rows.
type InsertDirectory struct {
	Pos
	Path    string
	Format  string            // in lower case
	Options map[string]string // keys in lower case
	Query   *Query
}

func (*Query) statement()           {}
func (*Explain) statement()         {}
func (*Set) statement()             {}
func (*Reset) statement()           {}
func (*CreateView) statement()      {}
func (*DropView) statement()        {}
func (*Cache) statement()           {}
func (*Uncache) statement()         {}
func (*InsertDirectory) statement() {}

// Relation is anything that yields rows.
type Relation interface {
	Position() Pos
	relation()
}

// Query is a body with its common table expressions and the clauses that arrange its rows.
type Query struct {
	Pos
	With          []CTE
	Body          Relation
	OrderBy       []SortItem
	SortBy        []SortItem // CLUSTER BY fills this and DistributeBy
	DistributeBy  []Expr
	Limit, Offset Expr
}

// CTE is one entry of a WITH clause.
type CTE struct {
	Pos
	Name    string
	Columns []string
	Query   *Query
}

// SortItem is one key of an ordering.
type SortItem struct {
	Expr                   Expr
	Descending, NullsFirst bool
}

// Select is SELECT ... FROM ... WHERE ... GROUP BY ... HAVING ... WINDOW.
type Select struct {
	Pos
	Hints    []Hint
	Distinct bool
	Items    []SelectItem
	From     Relation // nil without FROM
	Where    Expr
	GroupBy  *GroupBy
	Having   Expr
	Windows  map[string]*Window // keys in lower case
}

// Hint is one entry of a /*+ ... */ comment.
type Hint struct {
	Pos
	Name string // in lower case
	Args []Expr
}

// SelectItem is an expression with its names: none, one, or one for each column of a generator.
type SelectItem struct {
	Expr    Expr
	Aliases []string
}

// GroupBy is a GROUP BY clause.
type GroupBy struct {
	Pos
	All   bool
	Exprs []Expr   // every grouping expression, in the order written
	Sets  [][]Expr // the grouping sets that ROLLUP, CUBE and GROUPING SETS spell out; nil without them
}

// SetOp is UNION, INTERSECT or EXCEPT.
type SetOp struct {
	Pos
	Op     string // "union", "intersect" or "except"
	All    bool
	Inputs []Relation // two, or more for a run of equal unions
}

// Values is an inline table.
type Values struct {
	Pos
	Rows [][]Expr
}

// Table names a table, view or common table expression; or, in two parts, a format and a path.
type Table struct {
	Pos
	Name []string
}

// TableFunction is a call in FROM, such as range(10).
type TableFunction struct {
	Pos
	Call *Call
}

// Aliased gives a relation a new name and, optionally, new column names.
type Aliased struct {
	Pos
	Input   Relation
	Name    string
	Columns []string
}

// JoinKind says which rows a join keeps.
type JoinKind uint8

// The kinds of join. A comma is an InnerJoin without a condition.
const (
	InnerJoin JoinKind = iota
	CrossJoin
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin
	AntiJoin
)

// Join combines two relations.
type Join struct {
	Pos
	Kind        JoinKind
	Left, Right Relation
	Natural     bool
	Lateral     bool // Right may read the columns of Left
	On          Expr
	Using       []string
}

// LateralView adds the columns of a generator to each row of Input.
type LateralView struct {
	Pos
	Input   Relation
	Outer   bool
	Call    *Call
	Name    string
	Columns []string
}

func (*Query) relation()         {}
func (*Select) relation()        {}
func (*SetOp) relation()         {}
func (*Values) relation()        {}
func (*Table) relation()         {}
func (*TableFunction) relation() {}
func (*Aliased) relation()       {}
func (*Join) relation()          {}
func (*LateralView) relation()   {}
