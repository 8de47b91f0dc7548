package sql

// Expr is an expression. Operators and special forms that Spark defines by a function are a *Call.
type Expr interface {
	Position() Pos
	expr()
}

// Name is a column reference, with any qualifiers first.
type Name struct {
	Pos
	Parts []string
}

// Star is * or qualifier.*, less the columns in Except.
type Star struct {
	Pos
	Qualifier []string
	Except    []*Name
}

// Literal is a constant as it was written.
type Literal struct {
	Pos
	// Type is "null", "boolean", "string", "binary", "integer" (the narrowest of int, bigint and
	// decimal that holds it), or the type that a suffix or prefix names, such as "bigint" or "date".
	Type string
	Text string
}

// Interval is an interval literal: INTERVAL 1 DAY 2 HOURS, or INTERVAL '1 02' DAY TO HOUR.
type Interval struct {
	Pos
	Parts []IntervalPart
	To    string // the last field of the second form, which has one part
}

// IntervalPart is an amount and its unit, which is singular and in lower case.
type IntervalPart struct{ Amount, Unit string }

// Call applies a function or an operator.
type Call struct {
	Pos
	Name        string // in lower case; an operator is its symbol or keyword, as in "+" and "and"
	Args        []Expr
	Distinct    bool
	IgnoreNulls bool
	Filter      Expr
	WithinGroup []SortItem
	Over        *Window
}

// Lambda is x -> body or (x, y) -> body.
type Lambda struct {
	Pos
	Parameters []string
	Body       Expr
}

// Case is CASE [operand] WHEN ... THEN ... [ELSE ...] END.
type Case struct {
	Pos
	Operand     Expr
	Whens, Then []Expr
	Else        Expr
}

// Cast is CAST, TRY_CAST or the :: operator.
type Cast struct {
	Pos
	Input Expr
	Type  *TypeName
	Try   bool
}

// TypeName is a type as it was written.
type TypeName struct {
	Pos
	Text string // in lower case, as in "decimal(12,2)", "array<int>" and "interval day to hour"
}

// Tuple is a parenthesised list of two or more expressions.
type Tuple struct {
	Pos
	Items []Expr
}

// Subquery is a query that gives one value.
type Subquery struct {
	Pos
	Query *Query
}

// Exists tests whether a query has a row.
type Exists struct {
	Pos
	Query *Query
}

// InSubquery tests whether a value or a *Tuple is among a query's rows.
type InSubquery struct {
	Pos
	Value Expr
	Query *Query
}

// Window is what follows OVER: the Name of a WINDOW clause's entry, or a specification.
type Window struct {
	Pos
	Name        string // in lower case
	PartitionBy []Expr
	OrderBy     []SortItem
	Frame       *Frame
}

// Frame is the ROWS or RANGE part of a window.
type Frame struct {
	Pos
	Range        bool
	Lower, Upper Bound
}

// BoundKind says on which side of the current row a frame's bound lies.
type BoundKind uint8

// The kinds of bound.
const (
	CurrentRow BoundKind = iota
	Preceding
	Following
)

// Bound is one end of a frame.
type Bound struct {
	Kind   BoundKind
	Offset Expr // nil for UNBOUNDED and CURRENT ROW
}

func (*Name) expr()       {}
func (*Lambda) expr()     {}
func (*Star) expr()       {}
func (*Literal) expr()    {}
func (*Interval) expr()   {}
func (*Call) expr()       {}
func (*Case) expr()       {}
func (*Cast) expr()       {}
func (*Tuple) expr()      {}
func (*Subquery) expr()   {}
func (*Exists) expr()     {}
func (*InSubquery) expr() {}
