package expr

import (
	"slices"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// Selector finds the rows for which a condition is true. It serves one task at a time.
type Selector struct{ keep filter }

// NewSelector returns a Selector of cond over batches whose columns are input.
func NewSelector(env Env, cond *Expr, input []*Expr) (*Selector, error) {
	c := &compilation{Env: env, input: input}
	s := &Selector{c.filter(cond)}
	return s, c.err
}

// Select returns those rows of sel, or of all b if sel is nil, for which the condition is true. It reads only the columns
// that the condition uses. The result is never nil. It lasts until the next call, and until then the caller may overwrite it.
func (s *Selector) Select(b *vector.Batch, sel []int32) ([]int32, error) {
	if in := (rows{b, sel}); in.count() > 0 {
		return s.keep(in)
	}
	return []int32{}, nil
}

// filter returns, in memory of its own, the numbers of those rows that pass. It is given at least one.
type filter func(in rows) ([]int32, error)

func (c *compilation) filter(cond *Expr) filter {
	var keep filter
	switch cond = cond.Unaliased(); {
	case cond.Is(And):
		keep = c.allFilter(fuseRanges(Conjuncts(cond)))
	case cond.Is(Or):
		keep = c.anyFilter(Disjuncts(cond))
	default:
		keep = c.testFilter(cond)
	}
	if column := onlyColumn(cond); column != nil && column.Type.IsBytes() && !cond.Is(IsNotNull) && !CanFail(cond) && Deterministic(cond) {
		return (&dictionaryFilter{plain: keep, position: c.position(column)}).keep
	}
	return keep
}

func (c *compilation) filters(conds []*Expr) []filter {
	filters := make([]filter, len(conds))
	for i, cond := range conds {
		filters[i] = c.filter(cond)
	}
	return filters
}

func (c *compilation) allFilter(conds []*Expr) filter {
	filters := c.filters(conds)
	return func(in rows) (kept []int32, err error) {
		for _, keep := range filters {
			if kept, err = keep(in); len(kept) == 0 {
				break
			}
			if len(kept) < in.batch.Rows { // otherwise whole columns are faster to test
				in.sel = kept
			}
		}
		return kept, err
	}
}

// anyFilter gives each condition only the rows that the ones before it left.
func (c *compilation) anyFilter(conds []*Expr) filter {
	filters := c.filters(conds)
	var rest, passed complement
	return func(in rows) ([]int32, error) {
		left := in
		for _, keep := range filters {
			kept, err := keep(left)
			if err != nil {
				return nil, err
			}
			if left.sel = rest.of(kept, left.sel, in.batch.Rows); len(left.sel) == 0 {
				break
			}
		}
		return passed.of(left.sel, in.sel, in.batch.Rows), nil
	}
}

// testFilter handles a condition without AND or OR at its top.
func (c *compilation) testFilter(cond *Expr) filter {
	p := c.newProgram()
	negated := cond.Is(Not)
	if negated {
		cond = cond.Args[0]
	}
	t := p.testOf(cond)
	if t == nil {
		t = rangeTest(p.operand(cond), 1, 1)
	}
	// Columns are tested where they lie. Anything else is first computed for the selected rows alone.
	inPlace := !slices.ContainsFunc(p.steps, func(s *step) bool { return s.expr.Kind == Call })
	var out []int32
	var others complement
	return func(in rows) ([]int32, error) {
		computed, sel := in, []int32(nil)
		if inPlace {
			computed.sel, sel = nil, in.sel
		}
		if err := p.run(computed); err != nil {
			return nil, err
		}
		out = vector.Resize(out, in.count())
		kept := t.run(out, sel)
		if negated {
			kept = others.of(kept, sel, computed.count())
		}
		for _, operand := range t.operands {
			if operand.Nulls != nil {
				kept = simd.SelectFlags(kept, kept, operand.Nulls, false)
			}
		}
		if computed.sel != nil {
			vector.Gather(kept, in.sel, kept)
		}
		return kept, nil
	}
}

// test is a predicate in the form that picks rows.
type test struct {
	// run writes to out the rows of sel (nil is all) that pass. What it says of a row with a NULL operand does not count.
	run func(out, sel []int32) []int32
	// operands are those whose NULL makes the predicate NULL.
	operands []*step
}

// testMaker prepares the test of a call for one task. It may return nil, before asking for any operand,
// to leave the call to its kernel.
type testMaker func(p *program, call *Expr) *test

func (p *program) testOf(e *Expr) *test {
	if f := entryOf(e); f != nil && f.test != nil {
		return f.test(p, e)
	}
	return nil
}

// kernel turns a test into a column of booleans.
func (t *test) kernel() kernel {
	var buffer vector.Buffer
	var passed []int32
	return func(in rows) (*vector.Vector, error) {
		out := buffer.Reset(booleanType, in.count())
		clear(out.Slots)
		passed = vector.Resize(passed, in.count())
		for _, row := range t.run(passed, nil) {
			out.Slots[row] = 1
		}
		inheritNulls(&buffer, t.operands...)
		return out, nil
	}
}

// inheritNulls makes each row NULL in which an operand is.
func inheritNulls(out *vector.Buffer, operands ...*step) {
	for _, operand := range operands {
		if out.Nulls == nil {
			out.Nulls = operand.Nulls
		} else if operand.Nulls != nil {
			nulls := out.AddNulls()[:len(operand.Nulls)]
			for i, null := range operand.Nulls {
				nulls[i] = simd.Count(nulls[i])|simd.Count(null) != 0
			}
		}
	}
}

// complement finds the rows that a test left.
type complement struct {
	marks []bool // all false between calls
	out   []int32
}

// of returns the rows of sel, or else of all count rows, that are not in taken. sel may be an earlier result.
func (c *complement) of(taken, sel []int32, count int) []int32 {
	c.marks, c.out = vector.Resize(c.marks, count), vector.Resize(c.out, count)
	for _, row := range taken {
		c.marks[row] = true
	}
	left := simd.SelectFlags(c.out, sel, c.marks, false)
	clear(c.marks)
	return left
}

// rowNumbers spells out a selection of all rows, for loops that have one form only.
type rowNumbers []int32

func (all *rowNumbers) or(sel []int32, count int) []int32 {
	if sel != nil {
		return sel
	}
	for *all = slices.Grow(*all, max(count-len(*all), 0)); len(*all) < count; {
		*all = append(*all, int32(len(*all)))
	}
	return (*all)[:count]
}

// onlyColumn returns the column that e reads, if it reads exactly one.
func onlyColumn(e *Expr) (column *Expr) {
	another := e.Any(func(x *Expr) bool {
		if x.Kind == Column && column == nil {
			column = x
		}
		return x.Kind == Column && x.ID != column.ID
	})
	if another {
		return nil
	}
	return column
}

// dictionaryWatch decides when working once for each entry of a dictionary is cheaper than working for each row.
type dictionaryWatch struct {
	dict  *vector.Vector
	seen  int
	ready bool // the work for dict is done
}

func (w *dictionaryWatch) pays(dict *vector.Vector, count int) bool {
	if dict != w.dict {
		*w = dictionaryWatch{dict: dict}
	}
	w.seen += count
	return dict != nil && dict.Len() > 0 && dict.Len() <= 2*w.seen
}

// dictionaryFilter runs a condition on one column, which cannot fail, once for each entry of the column's dictionary.
type dictionaryFilter struct {
	plain    filter
	position int
	dictionaryWatch
	wanted     []bool
	nullPasses bool
	out        []int32
}

func (f *dictionaryFilter) keep(in rows) ([]int32, error) {
	column := in.batch.Columns[f.position]
	if !f.pays(column.Dict, in.count()) {
		return f.plain(in)
	}
	if !f.ready {
		if err := f.learn(); err != nil {
			return nil, err
		}
	}
	if column.Nulls != nil && f.nullPasses {
		return f.plain(in)
	}
	f.out = vector.Resize(f.out, in.count())
	kept := simd.SelectCodes(f.out, in.sel, column.Codes, f.wanted)
	if column.Nulls != nil {
		kept = simd.SelectFlags(kept, kept, column.Nulls, false)
	}
	return kept, nil
}

func (f *dictionaryFilter) learn() error {
	passed, err := f.plainOn(vector.Constant(f.dict.Type, types.NullValue(), 1))
	if err != nil {
		return err
	}
	f.nullPasses = len(passed) > 0
	if passed, err = f.plainOn(f.dict); err != nil {
		return err
	}
	f.wanted, f.ready = vector.Resize(f.wanted, f.dict.Len()), true
	clear(f.wanted)
	for _, code := range passed {
		f.wanted[code] = true
	}
	return nil
}

func (f *dictionaryFilter) plainOn(column *vector.Vector) ([]int32, error) {
	columns := append(make([]*vector.Vector, f.position), column)
	return f.plain(rows{batch: &vector.Batch{Columns: columns, Rows: column.Len()}})
}
