package expr

import (
	"slices"

	"github.com/aqebench/aqebench/engine/types"
)

// NewColumn returns a reference to a column.
func NewColumn(id ID, name string, t types.Type, nullable bool) *Expr {
	return &Expr{Kind: Column, ID: id, Name: name, Type: t, Nullable: nullable}
}

// NewLiteral returns a constant.
func NewLiteral(t types.Type, value types.Value) *Expr {
	return &Expr{Kind: Literal, Type: t, Value: value, Nullable: value.Null}
}

// NewInteger returns a constant of one of the integer types.
func NewInteger(kind types.Kind, n int64) *Expr {
	return NewLiteral(types.Of(kind), types.Value{Int: n})
}

// NewBool returns TRUE or FALSE.
func NewBool(b bool) *Expr { return NewLiteral(types.Of(types.Boolean), types.BoolValue(b)) }

// NewNull returns a NULL of type t.
func NewNull(t types.Type) *Expr { return NewLiteral(t, types.NullValue()) }

// As returns e as the new column id.
func (e *Expr) As(id ID, name string) *Expr {
	return &Expr{Kind: Alias, ID: id, Name: name, Type: e.Type, Nullable: e.Nullable, Args: []*Expr{e}}
}

// Unaliased returns what an alias computes, or else e.
func (e *Expr) Unaliased() *Expr {
	if e.Kind == Alias {
		return e.Args[0]
	}
	return e
}

// Ref returns a reference to the column that e, an alias or a column, stands for.
func (e *Expr) Ref() *Expr {
	if e.Kind == Column {
		return e
	}
	return NewColumn(e.ID, e.Name, e.Type, e.Unaliased().Nullable)
}

// Refs returns Ref of each element.
func Refs(named []*Expr) []*Expr { return Map(named, (*Expr).Ref) }

// WithNullable returns e marked as able, or unable, to be NULL.
func (e *Expr) WithNullable(nullable bool) *Expr {
	if e.Nullable == nullable {
		return e
	}
	changed := *e
	changed.Nullable = nullable
	return &changed
}

// Types returns the type of each element.
func Types(list []*Expr) []types.Type {
	all := make([]types.Type, len(list))
	for i, e := range list {
		all[i] = e.Type
	}
	return all
}

// IsBool reports whether e is the literal TRUE, or FALSE.
func (e *Expr) IsBool(b bool) bool {
	return e != nil && e.Kind == Literal && e.Type.Kind == types.Boolean && e.Value.Same(types.BoolValue(b))
}

// NewPredicate returns a logical operator, comparison, IN or NULL test of arguments whose types already agree.
func NewPredicate(name string, args ...*Expr) *Expr {
	nullable := name != IsNull && name != IsNotNull && name != NullSafeEqual &&
		slices.ContainsFunc(args, func(arg *Expr) bool { return arg.Nullable })
	return &Expr{Kind: Call, Name: name, Type: types.Of(types.Boolean), Nullable: nullable, Args: args}
}

// NewCase returns a CASE of conditions and results, and a last ELSE, whose types already agree.
func NewCase(args ...*Expr) *Expr {
	return RefreshNullable(&Expr{Kind: Call, Name: Case, Type: args[1].Type, Args: args})
}

// Conjuncts splits e at its ANDs. A nil e has none.
func Conjuncts(e *Expr) []*Expr { return operands(nil, e, And) }

// Disjuncts splits e at its ORs.
func Disjuncts(e *Expr) []*Expr { return operands(nil, e, Or) }

func operands(list []*Expr, e *Expr, operator string) []*Expr {
	switch {
	case e == nil:
		return list
	case e.Is(operator):
		return operands(operands(list, e.Args[0], operator), e.Args[1], operator)
	}
	return append(list, e)
}

// AllOf joins conditions with AND, from the left. It returns nil for none.
func AllOf(conditions []*Expr) *Expr { return chain(And, conditions) }

// AnyOf joins conditions with OR, from the left. It returns nil for none.
func AnyOf(conditions []*Expr) *Expr { return chain(Or, conditions) }

func chain(operator string, conditions []*Expr) *Expr {
	if len(conditions) == 0 {
		return nil
	}
	all := conditions[0]
	for _, next := range conditions[1:] {
		all = NewPredicate(operator, all, next)
	}
	return all
}

// Substitute returns e with each column that named defines replaced by its definition.
func (e *Expr) Substitute(named []*Expr) *Expr { return e.ReplaceColumns(Definitions(named)) }

// Definitions returns what each alias in named computes.
func Definitions(named []*Expr) map[ID]*Expr {
	definitions := map[ID]*Expr{}
	for _, item := range named {
		if item.Kind == Alias {
			definitions[item.ID] = item.Args[0]
		}
	}
	return definitions
}

// ReplaceColumns returns e with each column that by has replaced.
func (e *Expr) ReplaceColumns(by map[ID]*Expr) *Expr {
	if len(by) == 0 {
		return e
	}
	return e.Replace(func(x *Expr) *Expr {
		if x.Kind == Column {
			return by[x.ID]
		}
		return nil
	})
}

// Position returns where column id stands in a list of columns and aliases, or -1.
func Position(named []*Expr, id ID) int {
	return slices.IndexFunc(named, func(e *Expr) bool { return e.ID == id })
}

// NormalizeFloats returns e with -0.0 turned into 0.0 and every NaN into one, so that equal keys have equal bits.
// An expression of any other type is returned as it is.
func NormalizeFloats(e *Expr) *Expr {
	const name = "normalize_float"
	if !e.Type.IsFloating() || e.Is(name) {
		return e
	}
	return &Expr{Kind: Call, Name: name, Type: e.Type, Nullable: e.Nullable, Args: []*Expr{e}}
}
