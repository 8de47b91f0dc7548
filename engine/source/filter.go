package source

import (
	"cmp"
	"slices"

	"github.com/aqebench/aqebench/engine/expr"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// test is the predicates that a scan applies in one step. Those that cannot fail and read the same single column share one.
type test struct {
	predicates []Predicate
	columns    []int
	// movable says that the test may run at any point, and on values that are in no row.
	movable bool
}

// groupTests returns the movable tests, then the others in the order given.
// A predicate that can fail therefore sees no row that it would not have seen in its own place.
func groupTests(r Request) []test {
	var movable, fixed []test
	random := false // the rows that reach a random predicate decide its results, so nothing may overtake it
	for _, p := range splitConjuncts(r) {
		random = random || p.Cond != nil && !expr.Deterministic(p.Cond)
		shared := slices.IndexFunc(movable, func(t test) bool { return len(t.columns) == 1 && slices.Equal(t.columns, p.Columns) })
		switch {
		case random || p.Cond != nil && expr.CanFail(p.Cond):
			fixed = append(fixed, test{[]Predicate{p}, p.Columns, false})
		case shared >= 0:
			movable[shared].predicates = append(movable[shared].predicates, p)
		default:
			movable = append(movable, test{[]Predicate{p}, p.Columns, true})
		}
	}
	return append(movable, fixed...)
}

// splitConjuncts gives each operand of an AND a Predicate of its own, with Columns and New set.
func splitConjuncts(r Request) []Predicate {
	var all []Predicate
	for _, p := range r.Predicates {
		if p.Cond == nil || p.New != nil && p.Columns != nil && !p.Cond.Is(expr.And) {
			all = append(all, p)
			continue
		}
		for _, cond := range expr.Conjuncts(p.Cond) {
			one := Predicate{Cond: cond, New: func() (Selector, error) { return expr.NewSelector(r.Env, cond, r.Scan.Columns) }}
			for _, column := range expr.Used(cond).Keep(r.Scan.Columns) {
				one.Columns = append(one.Columns, expr.Position(r.Scan.Columns, column.ID))
			}
			all = append(all, one)
		}
	}
	return all
}

// filter is a test as one task runs it.
type filter struct {
	test
	selectors []Selector
	// settled says which predicates the summaries show to hold for the whole window.
	settled    []bool
	allSettled bool

	// passes has a bit for each entry of dictionary, and one for NULL.
	dictionary *vector.Vector
	passes     []uint32
	// unaided counts the rows tested one by one since nextDictionary was first seen.
	nextDictionary *vector.Vector
	unaided        int

	// The order of filters follows counts, never times, so that it is the same on every run.
	seen, kept int
	coded      bool
}

func newFilter(t test) (*filter, error) {
	f := &filter{test: t, selectors: make([]Selector, len(t.predicates)), settled: make([]bool, len(t.predicates))}
	for i, p := range t.predicates {
		var err error
		if f.selectors[i], err = p.New(); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// run returns the rows of b that pass, or nil for all.
func (f *filter) run(b *vector.Batch, skipSettled bool) (rows []int32, err error) {
	for i, selector := range f.selectors {
		if skipSettled && f.settled[i] {
			continue
		}
		if rows, err = selector.Select(b, rows); err != nil || len(rows) == 0 {
			return []int32{}, err
		}
	}
	return rows, nil
}

// worthCoding reports whether to test a dictionary's entries instead of the next rows.
// A large dictionary waits until rows have cost a fair share of what it will.
func (f *filter) worthCoding(dictionary *vector.Vector, rows int) bool {
	if dictionary != f.nextDictionary {
		f.nextDictionary, f.unaided = dictionary, 0
	}
	f.unaided += rows
	return f.unaided*4 >= dictionary.Len()
}

// learn tests each entry of a dictionary, and NULL, using b's place for the filter's column.
func (f *filter) learn(dictionary *vector.Vector, b *vector.Batch, batchRows int) error {
	entries := dictionary.Len()
	f.passes = vector.Resize(f.passes, simd.BitSetWords(entries+1))
	clear(f.passes)
	for first := 0; first < entries; first += batchRows {
		some := dictionary.Slice(first, min(first+batchRows, entries))
		if err := f.mark(b, &some, first); err != nil {
			return err
		}
	}
	f.dictionary = dictionary
	return f.mark(b, vector.Constant(dictionary.Type, types.NullValue(), 1), entries)
}

func (f *filter) mark(b *vector.Batch, entries *vector.Vector, firstCode int) error {
	b.Columns[f.columns[0]], b.Rows = entries, entries.Len()
	rows, err := f.run(b, false)
	for _, row := range rows {
		code := firstCode + int(row)
		f.passes[code/32] |= 1 << (code % 32)
	}
	return err
}

// costPerRejection estimates the work that the filter does for each row that it removes.
func (f *filter) costPerRejection(columns []*expr.Expr) float64 {
	const codeCost, numberCost, bytesCost = 1, 8, 40
	cost := codeCost
	if !f.coded {
		for _, position := range f.columns {
			if columns[position].Type.IsBytes() {
				cost += bytesCost
			} else {
				cost += numberCost
			}
		}
	}
	return float64(cost) * float64(f.seen+2) / float64(f.seen-f.kept+1)
}

// reorder puts the movable filters that remove rows most cheaply first.
func reorder(filters []*filter, columns []*expr.Expr) {
	movable := len(filters)
	for movable > 0 && !filters[movable-1].movable {
		movable--
	}
	slices.SortStableFunc(filters[:movable], func(a, b *filter) int {
		return cmp.Compare(a.costPerRejection(columns), b.costPerRejection(columns))
	})
}
