package expr

import (
	"bytes"
	"math"

	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// inRange is the call that fuseRanges makes of two comparisons. Its arguments are a column and two literals.
const inRange = "in_range"

var mirrored = map[string]string{Equal: Equal, Less: Greater, LessEqual: GreaterEqual, Greater: Less, GreaterEqual: LessEqual}

// Mirrored returns the comparison that means the same with its operands swapped, or "" for a name that is no comparison.
func Mirrored(name string) string {
	if name == NullSafeEqual {
		return name
	}
	return mirrored[name]
}

// orient returns a comparison with any literal on the right, and without casts that leave the slots as they are.
func orient(call *Expr) (name string, a, b *Expr) {
	name, a, b = call.Name, call.Args[0], call.Args[1]
	if a.Kind == Literal {
		name, a, b = mirrored[name], b, a
	}
	return name, withoutRelabel(a), withoutRelabel(b)
}

func withoutRelabel(e *Expr) *Expr {
	for e.Is(Cast) && isRelabel(e.Args[0].Type, e.Type) {
		e = e.Args[0]
	}
	return e
}

// bounds returns the range of the integers x for which "x name limit" holds. It is empty if low > high.
func bounds(name string, limit int64) (low, high int64) {
	switch {
	case name == Equal:
		return limit, limit
	case name == LessEqual:
		return math.MinInt64, limit
	case name == GreaterEqual:
		return limit, math.MaxInt64
	case name == Less && limit > math.MinInt64:
		return math.MinInt64, limit - 1
	case name == Greater && limit < math.MaxInt64:
		return limit + 1, math.MaxInt64
	}
	return 1, 0
}

// ordersAsSlot reports whether the values of e order as their slots do.
func ordersAsSlot(e *Expr) bool {
	if e.Kind == Literal && e.Type.IsWide() {
		return e.Value.High == e.Value.Int>>63
	}
	t := e.Type
	return !t.IsBytes() && !t.IsFloating() && !t.IsWide() && t.Kind != types.Array
}

// fuseRanges replaces the comparisons of one column with constants by one range test, in the place of the first.
// It drops the column's IS NOT NULL, which the range test implies.
func fuseRanges(conds []*Expr) []*Expr {
	ranges := map[ID]*Expr{}
	var fused []*Expr
	for _, cond := range conds {
		if cond.Kind != Call || mirrored[cond.Name] == "" {
			fused = append(fused, cond)
			continue
		}
		name, x, limit := orient(cond)
		if x.Kind != Column || !isValue(limit) || !ordersAsSlot(x) || !ordersAsSlot(limit) {
			fused = append(fused, cond)
			continue
		}
		low, high := bounds(name, limit.Value.Int)
		if ranges[x.ID] == nil {
			ranges[x.ID] = NewPredicate(inRange, x, newBigint(low), newBigint(high))
			fused = append(fused, ranges[x.ID])
		}
		args := ranges[x.ID].Args
		args[1], args[2] = newBigint(max(low, args[1].Value.Int)), newBigint(min(high, args[2].Value.Int))
	}
	kept := fused[:0]
	for _, cond := range fused {
		if !cond.Is(IsNotNull) || cond.Args[0].Kind != Column || ranges[cond.Args[0].ID] == nil {
			kept = append(kept, cond)
		}
	}
	return kept
}

func newBigint(n int64) *Expr { return NewInteger(types.BigInt, n) }

func selectBetween(out, sel []int32, values []int64, low, high int64) []int32 {
	if low > high {
		return out[:0]
	}
	return simd.SelectRange(out, sel, values, low, uint64(high-low))
}

func rangeTest(x *step, low, high int64) *test {
	return &test{operands: []*step{x}, run: func(out, sel []int32) []int32 { return selectBetween(out, sel, x.Slots, low, high) }}
}

func comparisonTest(p *program, call *Expr) *test {
	name, left, right := orient(call)
	a := p.operand(left)
	switch {
	case isValue(right) && ordersAsSlot(left) && ordersAsSlot(right):
		low, high := bounds(name, right.Value.Int)
		return rangeTest(a, low, high)
	case isValue(right) && name == Equal && left.Type.IsBytes():
		return matchTest(a, &likePattern{prefix: right.Value.Str, exact: true})
	}
	b := p.operand(right)
	c := &comparer{name: name, a: a, b: b}
	return &test{operands: []*step{a, b}, run: c.run}
}

// comparer compares two columns of any type.
type comparer struct {
	name         string
	a, b         *step
	aKeys, bKeys []int64
	all          rowNumbers
}

func (c *comparer) run(out, sel []int32) []int32 {
	a, b := c.a.Slots, c.b.Slots
	switch t := c.a.Type; {
	case t.IsFloating():
		c.aKeys, c.bKeys = floatKeys(c.aKeys, a), floatKeys(c.bKeys, b)
		a, b = c.aKeys, c.bKeys
	case t.IsBytes() || t.Kind == types.Array || c.a.Highs != nil || c.b.Highs != nil:
		low, high := bounds(c.name, 0)
		return selectBetween(out, sel, c.signs(sel), low, high)
	}
	switch c.name {
	case Less, GreaterEqual:
		return simd.SelectLess(out, sel, a, b, c.name == GreaterEqual)
	case Greater, LessEqual:
		return simd.SelectLess(out, sel, b, a, c.name == LessEqual)
	}
	c.aKeys = vector.Resize(c.aKeys, len(a))
	simd.Subtract(c.aKeys, a, b)
	return simd.SelectRange(out, sel, c.aKeys, 0, 0)
}

// signs returns, for each selected row, how a compares with b.
func (c *comparer) signs(sel []int32) []int64 {
	c.aKeys, sel = vector.Resize(c.aKeys, c.a.Len()), c.all.or(sel, c.a.Len())
	if c.a.Type.IsBytes() {
		for _, row := range sel {
			c.aKeys[row] = int64(bytes.Compare(c.a.BytesAt(int(row)), c.b.BytesAt(int(row))))
		}
		return c.aKeys
	}
	for _, row := range sel {
		c.aKeys[row] = int64(vector.Compare(c.a.Vector, int(row), c.b.Vector, int(row)))
	}
	return c.aKeys
}

func floatKeys(keys, slots []int64) []int64 {
	keys = vector.Resize(keys, len(slots))
	for i, slot := range slots {
		keys[i] = vector.DoubleKey(slot)
	}
	return keys
}

// inTest handles a list of constants without NULL.
func inTest(p *program, call *Expr) *test {
	items := call.Args[1:]
	for _, item := range items {
		if !isValue(item) || item.Type.Kind == types.Array {
			return nil
		}
	}
	x := p.operand(withoutRelabel(call.Args[0]))
	switch t := items[0].Type; {
	case t.IsBytes():
		return matchTest(x, newStringSet(items))
	case t.IsFloating():
		return setTest(x, items, func(v types.Value) int64 { return vector.DoubleKey(v.Int) }, func(row int) int64 { return vector.DoubleKey(x.Slots[row]) })
	case t.IsWide():
		return setTest(x, items, func(v types.Value) decimal.Int { return decimal.Int{Hi: v.High, Lo: uint64(v.Int)} },
			func(row int) decimal.Int { return x.Decimal(row) })
	}
	if t := bitmapTest(x, items); t != nil {
		return t
	}
	return setTest(x, items, func(v types.Value) int64 { return v.Int }, func(row int) int64 { return x.Slots[row] })
}

func setTest[K comparable](x *step, items []*Expr, itemKey func(types.Value) K, rowKey func(row int) K) *test {
	set := make(map[K]bool, len(items))
	for _, item := range items {
		set[itemKey(item.Value)] = true
	}
	var all rowNumbers
	return &test{operands: []*step{x}, run: func(out, sel []int32) []int32 {
		kept := 0
		for _, row := range all.or(sel, x.Len()) {
			out[kept] = row
			kept += simd.Count(set[rowKey(int(row))])
		}
		return out[:kept]
	}}
}

// bitmapTest handles integers that lie close together, and returns nil for others.
func bitmapTest(x *step, items []*Expr) *test {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for _, item := range items {
		low, high = min(low, item.Value.Int), max(high, item.Value.Int)
	}
	span := uint64(high - low)
	if span > uint64(1<<16+1024*len(items)) {
		return nil
	}
	bitmap := make([]uint64, (span+1)/64+1) // bit span+1 stands for all that is out of range
	for _, item := range items {
		bit := uint64(item.Value.Int - low)
		bitmap[bit/64] |= 1 << (bit % 64)
	}
	var all rowNumbers
	return &test{operands: []*step{x}, run: func(out, sel []int32) []int32 {
		kept, slots := 0, x.Slots
		for _, row := range all.or(sel, len(slots)) {
			bit := min(uint64(slots[row]-low), span+1)
			out[kept] = row
			kept += int(bitmap[bit/64] >> (bit % 64) & 1)
		}
		return out[:kept]
	}}
}

// stringSet is the list of an IN. Its sketch of the items' lengths and ends turns most other strings away without hashing.
type stringSet struct {
	sketch [1024]bool
	items  map[string]bool
}

func sketchOf(s string) int {
	if s == "" {
		return 0
	}
	return (len(s)*131 + int(s[0])*11 + int(s[len(s)-1])) % len(stringSet{}.sketch)
}

func newStringSet(items []*Expr) *stringSet {
	set := &stringSet{items: make(map[string]bool, len(items))}
	for _, item := range items {
		set.sketch[sketchOf(item.Value.Str)], set.items[item.Value.Str] = true, true
	}
	return set
}

func (set *stringSet) keep(out, sel []int32, x *vector.Vector) int {
	kept, spans, text := 0, x.Spans(), asString(x.Bytes)
	for _, row := range sel {
		s := spanOf(text, spans[row])
		out[kept] = row
		kept += simd.Count(set.sketch[sketchOf(s)] && set.items[s])
	}
	return kept
}
