package expr

import (
	"slices"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func predicateFunctions() []function {
	comparison := func(names, doc string) function {
		return function{signature: names + "(a any, b any) boolean", doc: doc, resolve: resolveComparison, test: comparisonTest}
	}
	return []function{
		comparison("=|==", "Whether a equals b. NaN equals NaN, and -0.0 equals 0.0."),
		comparison("<", "Whether a is less than b. NaN is the greatest number, and strings compare by their bytes."),
		comparison("<=", "Whether a is at most b."),
		comparison(">", "Whether a is greater than b."),
		comparison(">=", "Whether a is at least b."),
		{signature: "!=|<>(a any, b any) boolean", doc: "Whether a differs from b.",
			resolve: func(r *resolver, e *Expr) *Expr { return r.call(Not, r.call(Equal, e.Args...)) }},
		{signature: "<=>|equal_null(a any, b any) boolean", doc: "Whether a equals b or both are NULL.",
			nulls: nullNever, resolve: resolveComparison, kernel: nullSafeEqualKernel},
		{signature: "between(x any, low any, high any) boolean", doc: "Whether x is from low to high.",
			resolve: func(r *resolver, e *Expr) *Expr {
				return r.once(e.Args[0], func(x *Expr) *Expr {
					return r.call(And, r.call(GreaterEqual, x, e.Args[1]), r.call(LessEqual, x, e.Args[2]))
				})
			}},
		{signature: "in(x T, item T...) boolean", doc: "Whether x equals an item; NULL if none does and one is NULL.",
			nulls: nullOnlyIf, resolve: resolveIn, test: inTest, kernel: inKernel},
		{signature: "and(a boolean, b boolean) boolean", doc: "Whether both hold. b is not evaluated where a is false.",
			nulls: nullOnlyIf, kernel: connectiveKernel(0)},
		{signature: "or(a boolean, b boolean) boolean", doc: "Whether either holds. b is not evaluated where a is true.",
			nulls: nullOnlyIf, kernel: connectiveKernel(1)},
		{signature: "not|!(a boolean) boolean", doc: "The opposite of a.", kernel: looped(func(out *vector.Vector, args []*step) {
			for i, a := range args[0].Slots {
				out.Slots[i] = a ^ 1
			}
		})},
		{signature: "isnull(x any) boolean", doc: "Whether x is NULL.", nulls: nullNever, test: nullTest(true)},
		{signature: "isnotnull(x any) boolean", doc: "Whether x is not NULL.", nulls: nullNever, test: nullTest(false)},
	}
}

func resolveComparison(r *resolver, call *Expr) *Expr {
	r.narrowLiterals(call)
	a, b := call.Args[0].Type, call.Args[1].Type
	if a.Kind == types.String {
		a, b = b, a
	}
	common, ok := CommonType(r.Env, a, b)
	if r.Mode == Legacy {
		switch equality := call.Name == Equal || call.Name == NullSafeEqual; {
		case b.Kind == types.String && a.Kind == types.Decimal:
			common = doubleType
		case b.Kind == types.String && a.Kind != types.Null && a.Kind != types.Array:
			common, ok = a, true
		case equality && a.Kind == types.Boolean && b.IsNumeric():
			common, ok = b, true
		case equality && b.Kind == types.Boolean && a.IsNumeric():
			common, ok = a, true
		}
	}
	if !ok || common.Kind == types.Array && MixesStrings(call.Args) {
		return r.mismatch("BINARY_OP_DIFF_TYPES", call, "the two sides cannot be compared")
	}
	r.castArgs(call, common)
	return call
}

func (r *resolver) castArgs(call *Expr, to types.Type) {
	for i, arg := range call.Args {
		call.Args[i] = r.cast(arg, to)
	}
}

func nullTest(wantNull bool) testMaker {
	return func(p *program, call *Expr) *test {
		x := p.operand(call.Args[0])
		var all rowNumbers
		return &test{run: func(out, sel []int32) []int32 {
			switch {
			case x.Nulls != nil:
				return simd.SelectFlags(out, sel, x.Nulls, wantNull)
			case wantNull:
				return out[:0]
			}
			return out[:copy(out, all.or(sel, x.Len()))]
		}}
	}
}

func nullSafeEqualKernel(p *program, call *Expr) kernel {
	a, b, equal := p.operand(call.Args[0]), p.operand(call.Args[1]), p.operand(NewPredicate(Equal, call.Args...))
	var buffer vector.Buffer
	return func(in rows) (*vector.Vector, error) {
		out := buffer.Reset(booleanType, in.count())
		copy(out.Slots, equal.Slots)
		for i, null := range equal.Nulls {
			if null {
				out.Slots[i] = int64(simd.Count(a.IsNull(i) && b.IsNull(i)))
			}
		}
		return out, nil
	}
}

// connectiveKernel is AND, which a false (0) operand decides, or OR, which a true (1) one does.
func connectiveKernel(decisive int64) kernelMaker {
	return func(p *program, call *Expr) kernel {
		left, right := p.operand(call.Args[0]), p.branch(call.Args[1])
		var buffer vector.Buffer
		var open, sel []int32
		return func(in rows) (*vector.Vector, error) {
			out := buffer.Reset(booleanType, in.count())
			vector.Fill(out.Slots, decisive)
			open = vector.Resize(open, in.count())
			count := 0
			for i, a := range left.Slots {
				open[count] = int32(i)
				count += simd.Count(a != decisive) | simd.Count(left.IsNull(i))
			}
			if count == 0 {
				return out, nil
			}
			sel = append(sel[:0], open[:count]...)
			if in.sel != nil {
				vector.Gather(sel, in.sel, sel)
			}
			b, err := right(rows{in.batch, sel})
			if err != nil {
				return nil, err
			}
			for j, i := range open[:count] {
				if out.Slots[i] = b.Slots[j]; b.IsNull(j) || left.IsNull(int(i)) && b.Slots[j] != decisive {
					buffer.AddNulls()[i] = true
				}
			}
			return out, nil
		}
	}
}

func isValue(e *Expr) bool { return e.Kind == Literal && !e.Value.Null }

// resolveIn has a random value drawn once where inKernel would compare it with item after item.
func resolveIn(r *resolver, call *Expr) *Expr {
	x, items := call.Args[0], call.Args[1:]
	if Deterministic(x) || x.Type.Kind != types.Array && !slices.ContainsFunc(items, func(item *Expr) bool { return !Foldable(item) }) {
		return call
	}
	return r.once(x, func(x *Expr) *Expr { return NewPredicate(In, append([]*Expr{x}, items...)...) })
}

// inKernel handles a list that inTest does not: the values are still looked up as a set, the other items compared in turn.
func inKernel(p *program, call *Expr) kernel {
	x := call.Args[0]
	set, tests := []*Expr{x}, []*Expr(nil)
	for _, item := range call.Args[1:] {
		if isValue(item) && x.Type.Kind != types.Array {
			set = append(set, item)
		} else {
			tests = append(tests, NewPredicate(Equal, x, item))
		}
	}
	if len(set) > 1 {
		tests = slices.Insert(tests, 0, NewPredicate(In, set...))
	}
	return p.kernelOf(AnyOf(tests))
}
