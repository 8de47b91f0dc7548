// Package expr holds expressions: their tree, the table of functions, and the kernels that evaluate them a batch at a time.
package expr

import (
	"slices"
	"sync/atomic"

	"github.com/aqebench/aqebench/engine/types"
)

// Kind says what an expression is.
type Kind uint8

// The kinds of expression.
const (
	Column    Kind = iota // a reference to the input column ID
	Literal               // Value
	Alias                 // Args[0], as the new column ID called Name
	Call                  // the scalar function or operator Name of Args
	Aggregate             // the aggregate function Name of Args, with Distinct, Filter and IgnoreNulls
	Window                // the ranking or offset function Name of Args, with IgnoreNulls; only in a window operator
	Outer                 // in a subquery, the value of its Args[ID]; gone after optimization
	Subquery              // the value of Plan, by Name: one of the Subquery constants
	Variable              // the parameter ID of a lambda around it
)

// The calls that planning looks into. Other comparisons and predicates are spelt with these: a != b is not(a = b).
const (
	And           = "and" // two arguments
	Or            = "or"  // two arguments
	Not           = "not"
	Equal         = "="
	NullSafeEqual = "<=>"
	Less          = "<"
	LessEqual     = "<="
	Greater       = ">"
	GreaterEqual  = ">="
	IsNull        = "isnull"
	IsNotNull     = "isnotnull"
	In            = "in"   // the value, then the list
	Case          = "case" // condition, result, condition, result, ..., and always a last ELSE
	Coalesce      = "coalesce"
	Cast          = "cast" // to the expression's Type
	Like          = "like" // value, pattern and perhaps an escape character
)

// The kinds of subquery. Only ScalarSubquery and PruningSubquery outlive optimization, and neither reaches a kernel.
const (
	ScalarSubquery = "scalar-subquery"
	ExistsSubquery = "exists"
	InSubquery     = "in-subquery" // Args are the values to look for
	// PruningSubquery tests a partition key, Args[0], against the keys of a join's other side.
	PruningSubquery = "dynamicpruning"
)

// Mode says what a call does when it overflows or meets invalid input.
type Mode uint8

// The modes.
const (
	ANSI   Mode = iota // fail the query
	Legacy             // wrap around or give NULL
	Try                // give NULL
)

// ID identifies a column within one query, whatever it is called and wherever it stands.
type ID int32

// IDs hands out a query's column ids.
type IDs struct{ last atomic.Int32 }

// Next returns an unused id.
func (ids *IDs) Next() ID { return ID(ids.last.Add(1)) }

// Plan is a subquery's plan. Package plan, which imports this one, implements it.
type Plan interface {
	// Number tells the subquery from the others of its query.
	Number() ID
}

// Expr is a typed expression. It never changes: a rewrite builds a new one.
type Expr struct {
	Kind     Kind
	Type     types.Type
	Nullable bool
	Name     string
	ID       ID
	Args     []*Expr
	Value    types.Value
	Mode     Mode

	Distinct    bool
	IgnoreNulls bool
	Filter      *Expr
	Plan        Plan
}

// Is reports whether e is a call of the named scalar function or operator.
func (e *Expr) Is(name string) bool { return e.Kind == Call && e.Name == name }

// Same reports whether e and other compute the same thing in the same way. Names and nullability do not count.
func (e *Expr) Same(other *Expr) bool {
	switch {
	case e == other:
		return true
	case e == nil || other == nil || e.Kind != other.Kind:
		return false
	case e.Kind == Column || e.Kind == Outer || e.Kind == Variable:
		return e.ID == other.ID
	case e.Kind == Alias:
		return e.ID == other.ID && e.Args[0].Same(other.Args[0])
	}
	return e.Name == other.Name && e.Type == other.Type && e.Mode == other.Mode && e.Plan == other.Plan &&
		e.Distinct == other.Distinct && e.IgnoreNulls == other.IgnoreNulls && e.Value.Same(other.Value) &&
		e.Filter.Same(other.Filter) && slices.EqualFunc(e.Args, other.Args, (*Expr).Same)
}

// Any reports whether e or an expression inside it passes test. It does not enter subqueries' plans. A nil e has none.
func (e *Expr) Any(test func(*Expr) bool) bool {
	if e == nil {
		return false
	}
	if test(e) {
		return true
	}
	for _, arg := range e.Args {
		if arg.Any(test) {
			return true
		}
	}
	return e.Filter.Any(test)
}

// Has reports whether e or an expression inside it is of the given kind.
func (e *Expr) Has(kind Kind) bool { return e.Any(func(x *Expr) bool { return x.Kind == kind }) }

// Walk visits e and every expression inside it, parents first.
func (e *Expr) Walk(visit func(*Expr)) {
	e.Any(func(x *Expr) bool {
		visit(x)
		return false
	})
}

// MapArgs returns e with f applied to its arguments and filter, or e itself if f changes none.
func (e *Expr) MapArgs(f func(*Expr) *Expr) *Expr {
	args, filter := Map(e.Args, f), e.Filter
	if filter != nil {
		filter = f(filter)
	}
	if filter == e.Filter && slices.Equal(args, e.Args) {
		return e
	}
	changed := *e
	changed.Args, changed.Filter = args, filter
	return &changed
}

// Rewrite applies f to every expression in e, innermost first. A nil e stays nil.
func (e *Expr) Rewrite(f func(*Expr) *Expr) *Expr {
	if e == nil {
		return nil
	}
	return f(e.MapArgs(func(arg *Expr) *Expr { return arg.Rewrite(f) }))
}

// Replace swaps the outermost expressions for which f returns something, and does not look inside them. A nil e stays nil.
func (e *Expr) Replace(f func(*Expr) *Expr) *Expr {
	if e == nil {
		return nil
	}
	if replacement := f(e); replacement != nil {
		return replacement
	}
	return e.MapArgs(func(arg *Expr) *Expr { return arg.Replace(f) })
}

// Map returns list with f applied to each element, or list itself if f changes none.
func Map[T comparable](list []T, f func(T) T) []T {
	for i, element := range list {
		if mapped := f(element); mapped != element {
			changed := slices.Clone(list)
			changed[i] = mapped
			for j := i + 1; j < len(list); j++ {
				changed[j] = f(list[j])
			}
			return changed
		}
	}
	return list
}

// Index returns the position in list of the first expression that is the same as e, or -1.
func Index(list []*Expr, e *Expr) int { return slices.IndexFunc(list, e.Same) }

// SameList reports whether two lists hold the same expressions in the same order.
func SameList(a, b []*Expr) bool { return slices.EqualFunc(a, b, (*Expr).Same) }
