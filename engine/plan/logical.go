package plan

import (
	"slices"
	"strings"

	"github.com/aqebench/aqebench/engine/expr"
)

// The operators in this file stand only in logical plans.

// Aggregate groups by Keys, which are plain expressions. Its List holds columns and aliases,
// which are built from the keys and from aggregate calls. DISTINCT is an Aggregate with no calls.
type Aggregate struct {
	Keys []*expr.Expr
	List []*expr.Expr
}

func (o *Aggregate) output([]*Node) []*expr.Expr { return expr.Refs(o.List) }
func (o *Aggregate) mapped(m *mapper) Op         { return &Aggregate{m.list(o.Keys), m.list(o.List)} }

// Distinct returns the rows of input without repeats.
func Distinct(input *Node) *Node {
	return New(&Aggregate{Keys: input.Output, List: input.Output}, input)
}

// JoinType says which rows a join gives.
type JoinType uint8

// The join types.
const (
	Inner JoinType = iota
	Cross
	LeftOuter
	RightOuter
	FullOuter
	LeftSemi
	LeftAnti
	LeftSingle // a left outer join that fails with SCALAR_SUBQUERY_TOO_MANY_ROWS if a row matches twice
	Existence  // every left row, and a column that says whether it matched
)

func (t JoinType) String() string {
	return [...]string{"Inner", "Cross", "LeftOuter", "RightOuter", "FullOuter", "LeftSemi", "LeftAnti", "LeftSingle", "ExistenceJoin"}[t]
}

// JoinTypeNamed is the reverse of String, in any letter case.
func JoinTypeNamed(name string) (JoinType, bool) {
	for t := range Existence + 1 {
		if strings.EqualFold(t.String(), name) {
			return t, true
		}
	}
	return Inner, false
}

// InnerLike reports whether t is Inner or Cross.
func (t JoinType) InnerLike() bool { return t == Inner || t == Cross }

// Side is an input of a join, and its index among the node's children.
type Side uint8

// The sides.
const (
	Left Side = iota
	Right
)

// Other returns the opposite side.
func (s Side) Other() Side { return 1 - s }

func (s Side) String() string { return [...]string{"left", "right"}[s] }

// JoinHint is a wish about how one side of a join is used.
type JoinHint uint8

// The hints. Users write the first four; AQE adds ShuffleHashHint and the rest.
const (
	NoHint JoinHint = iota
	BroadcastHint
	MergeHint
	ShuffleHashHint
	ReplicateHint
	NoBroadcastHashHint
	PreferShuffleHashHint
	HoldHint // collect the side's rows for all tasks to share, whatever the join's type
)

// Join joins two inputs on Cond, which is nil for none.
type Join struct {
	Type  JoinType
	Cond  *expr.Expr
	Hints [2]JoinHint
	// Exists is the added column of an Existence join.
	Exists *expr.Expr
}

func (o *Join) output(children []*Node) []*expr.Expr { return joinOutput(o.Type, o.Exists, children) }
func (o *Join) mapped(m *mapper) Op {
	return &Join{o.Type, m.one(o.Cond), o.Hints, m.definedOne(o.Exists)}
}

// LateralJoin is a join whose right input reads, through outer references, Args of each left row. The optimizer removes it.
type LateralJoin struct {
	Type JoinType
	Cond *expr.Expr
	Args []*expr.Expr
}

func (o *LateralJoin) output(children []*Node) []*expr.Expr { return joinOutput(o.Type, nil, children) }
func (o *LateralJoin) mapped(m *mapper) Op {
	return &LateralJoin{o.Type, m.one(o.Cond), m.list(o.Args)}
}

func joinOutput(t JoinType, exists *expr.Expr, children []*Node) []*expr.Expr {
	left, right := children[Left].Output, children[Right].Output
	nullable := func(e *expr.Expr) *expr.Expr { return e.WithNullable(true) }
	switch t {
	case LeftSemi, LeftAnti:
		return left
	case Existence:
		return append(slices.Clone(left), exists)
	case LeftOuter, LeftSingle:
		right = expr.Map(right, nullable)
	case RightOuter:
		left = expr.Map(left, nullable)
	case FullOuter:
		left, right = expr.Map(left, nullable), expr.Map(right, nullable)
	}
	return slices.Concat(left, right)
}

// EquiKeys splits a join's condition into pairs of keys that must be equal, one from each input, and the rest.
// A <=> gives two pairs, neither of which can be NULL.
func EquiKeys(join *Node) (keys [2][]*expr.Expr, rest *expr.Expr) {
	left, right := join.Children[Left].Columns(), join.Children[Right].Columns()
	var others []*expr.Expr
	for _, cond := range expr.Conjuncts(join.Op.(*Join).Cond) {
		if !cond.Is(expr.Equal) && !cond.Is(expr.NullSafeEqual) {
			others = append(others, cond)
			continue
		}
		pair := [2]*expr.Expr{cond.Args[0], cond.Args[1]}
		a, b := expr.Used(pair[0]), expr.Used(pair[1])
		if !a.SubsetOf(left) || !b.SubsetOf(right) {
			pair[0], pair[1], a, b = pair[1], pair[0], b, a
		}
		// Spark makes a key of a constant only for <=>.
		if cond.Is(expr.Equal) && (a.IsEmpty() || b.IsEmpty()) || !a.SubsetOf(left) || !b.SubsetOf(right) {
			others = append(others, cond)
			continue
		}
		for side, key := range pair {
			if cond.Is(expr.Equal) {
				keys[side] = append(keys[side], key)
			} else {
				keys[side] = append(keys[side], orZero(key), expr.NewPredicate(expr.IsNull, key))
			}
		}
	}
	return keys, expr.AllOf(others)
}

func orZero(e *expr.Expr) *expr.Expr {
	zero := &expr.Expr{Kind: expr.Literal, Type: e.Type}
	return &expr.Expr{Kind: expr.Call, Name: expr.Coalesce, Type: e.Type, Args: []*expr.Expr{e, zero}}
}

// RepartitionKind is the way in which a user asked for other partitions.
type RepartitionKind uint8

// The kinds of repartition.
const (
	ByHash    RepartitionKind = iota // REPARTITION and DISTRIBUTE BY; round-robin when there are no keys
	ByRange                          // REPARTITION_BY_RANGE
	Rebalance                        // REBALANCE
	NoShuffle                        // COALESCE
)

// Repartition moves rows between partitions. Only ByRange heeds its keys' direction.
type Repartition struct {
	passThrough
	Kind RepartitionKind
	Keys []SortKey
	// Count is 0 when the user gave none.
	Count int
	// Qualified says that a key is a column of a named table, view or subquery.
	Qualified bool
}

func (o *Repartition) mapped(m *mapper) Op {
	changed := *o
	changed.Keys = m.order(o.Keys)
	return &changed
}

// Hint carries a join hint up to the nearest join. The optimizer removes it.
type Hint struct {
	passThrough
	Hint JoinHint
}

func (o *Hint) mapped(*mapper) Op { return o }

// Shared marks one of several uses of a plan that must agree though two runs of it need not, as when it draws random values.
// The optimizer moves nothing through it, and then makes it a shuffle, so that equal uses run once.
type Shared struct {
	passThrough
	// Uses counts them. It is final once the query is analyzed.
	Uses *int
}

func (o *Shared) mapped(*mapper) Op { return o }

// IsCorrelated reports whether a part of a subquery reads a value of the query around it.
func IsCorrelated(root *Node) bool {
	return root.Find(func(n *Node) bool {
		return slices.ContainsFunc(n.Exprs(), func(e *expr.Expr) bool { return e.Has(expr.Outer) })
	}) != nil
}

// SetOperation is INTERSECT or EXCEPT of two inputs whose types agree. The optimizer removes it.
type SetOperation struct {
	passThrough
	Except, All bool
}

func (o *SetOperation) mapped(*mapper) Op { return o }
