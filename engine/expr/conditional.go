package expr

import (
	"math"
	"slices"

	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

func conditionalFunctions() []function {
	return []function{
		{signature: "case(condition any, result any, [more any...]) any", nulls: nullOnlyIf, resolve: resolveCase, kernel: caseKernel,
			doc: "CASE WHEN: the result after the first true condition, or else the last argument. No other result is evaluated."},
		{signature: "if(condition any, then any, otherwise any) any", doc: "then if condition is true, or else otherwise.", resolve: alias(Case)},
		{signature: "coalesce(x T...) T", doc: "The first argument that is not NULL. Later ones are not evaluated.",
			nulls: nullIfAll, kernel: coalesceKernel},
		{signature: "nvl|ifnull(x T, otherwise T) T", doc: "x, or otherwise if x is NULL.", resolve: alias(Coalesce)},
		{signature: "nvl2(x any, then T, otherwise T) T", doc: "then if x is not NULL, or else otherwise.",
			resolve: func(r *resolver, e *Expr) *Expr {
				return r.call(Case, r.call(IsNotNull, e.Args[0]), e.Args[1], e.Args[2])
			}},
		{signature: "nullif(a any, b any) a", doc: "a, or NULL if it equals b.",
			resolve: func(r *resolver, e *Expr) *Expr {
				return r.once(e.Args[0], func(a *Expr) *Expr { return r.call(Case, r.call(Equal, a, e.Args[1]), NewNull(e.Type), a) })
			}},
		{signature: "nullifzero(x any) x", doc: "x, or NULL if it is 0.",
			resolve: func(r *resolver, e *Expr) *Expr { return r.call("nullif", e.Args[0], newInt(0)) }},
		{signature: "zeroifnull(x any) x", doc: "x, or 0 if it is NULL.",
			resolve: func(r *resolver, e *Expr) *Expr { return r.call(Coalesce, e.Args[0], newInt(0)) }},
		{signature: "isnan(x double|float) boolean", doc: "Whether x is NaN.", nulls: nullNever,
			kernel: perRow(func(r *row) { r.setBool(!r.isNull(0) && math.IsNaN(r.float(0))) })},
		{signature: "nanvl(x double|float, otherwise double|float) x", doc: "x, or otherwise if x is NaN.",
			resolve: func(r *resolver, e *Expr) *Expr {
				return r.call(Case, r.call("isnan", e.Args[0]), e.Args[1], e.Args[0])
			}},
		{signature: "greatest(a T, b T...) T", doc: "The greatest argument that is not NULL.",
			nulls: nullIfAll, resolve: refuseMixedStrings, kernel: extremeKernel(1)},
		{signature: "least(a T, b T...) T", doc: "The least argument that is not NULL.",
			nulls: nullIfAll, resolve: refuseMixedStrings, kernel: extremeKernel(-1)},
		{signature: "raise_error(message string) void", doc: "Fails the query.", nulls: nullMaybe, fails: failsAlways,
			kernel: perRow(func(r *row) { r.fail("USER_RAISED_EXCEPTION", "%s", r.string(0)) })},
		{signature: "assert_true(condition boolean, message string = 'the assertion does not hold') void", doc: "NULL if condition is true, or else fails the query.",
			resolve: func(r *resolver, e *Expr) *Expr {
				return r.call(Case, e.Args[0], NewNull(types.Type{}), r.call("raise_error", e.Args[1]))
			}},
	}
}

func resolveCase(r *resolver, call *Expr) *Expr {
	if len(call.Args)%2 == 0 {
		call.Args = append(call.Args, NewNull(types.Type{}))
	}
	call.Type = r.common(call, Types(CaseResults(call)))
	for i, arg := range call.Args {
		switch {
		case i%2 == 1 || i == len(call.Args)-1:
			call.Args[i] = r.cast(arg, call.Type)
		case arg.Type.Kind > types.Boolean:
			return r.mismatch("UNEXPECTED_INPUT_TYPE", call, "argument %d, a condition, must be boolean", i+1)
		default:
			call.Args[i] = r.cast(arg, booleanType)
		}
	}
	return call
}

// refuseMixedStrings is for the functions whose arguments widen, but never to or from a string.
func refuseMixedStrings(r *resolver, call *Expr) *Expr {
	if MixesStrings(r.given) {
		return r.mismatch("DATA_DIFF_TYPES", &Expr{Name: call.Name, Args: r.given}, "strings do not mix with other types here")
	}
	return call
}

// branch compiles an expression that is evaluated only for the rows that reach it.
func (c *compilation) branch(e *Expr) kernel {
	p := c.newProgram()
	result := p.operand(e)
	return func(in rows) (*vector.Vector, error) {
		if in.count() == in.batch.Rows {
			in.sel = nil
		}
		err := p.run(in)
		return result.Vector, err
	}
}

// pile collects the results of branches, and deals them back out in the order of the rows.
type pile struct {
	values *vector.Vector
	places []int32 // for each row of the batch, where its value is
	buffer vector.Buffer
}

func (p *pile) reset(t types.Type, batchRows int) {
	if p.values == nil {
		p.values = vector.New(t)
	}
	p.values.Clear()
	p.places = vector.Resize(p.places, batchRows)
}

// add evaluates a branch for the rows of in, which are spelt out, and returns its column.
func (p *pile) add(branch kernel, constant bool, in rows) (*vector.Vector, error) {
	place, stride := int32(p.values.Len()), int32(simd.Count(!constant))
	for _, row := range in.sel {
		p.places[row] = place
		place += stride
	}
	if constant {
		in.sel = in.sel[:1]
	}
	v, err := branch(in)
	if err != nil {
		return nil, err
	}
	return v, p.values.Append(v)
}

func (p *pile) deal(sel []int32) *vector.Vector {
	if sel == nil {
		return p.buffer.Take(p.values, p.places)
	}
	vector.Gather(p.places, p.places, sel) // sel ascends, so nothing is overwritten before it is read
	return p.buffer.Take(p.values, p.places[:len(sel)])
}

func (c *compilation) branches(list []*Expr) []kernel {
	branches := make([]kernel, len(list))
	for i, e := range list {
		branches[i] = c.branch(e)
	}
	return branches
}

func caseKernel(p *program, call *Expr) kernel {
	results := CaseResults(call)
	branches := p.branches(results)
	conditions := make([]filter, len(results)-1)
	for i := range conditions {
		conditions[i] = p.filter(call.Args[2*i])
	}
	var values pile
	var rest complement
	return func(in rows) (_ *vector.Vector, err error) {
		values.reset(call.Type, in.batch.Rows)
		for i, left := 0, in; left.count() > 0 && i < len(branches); i++ {
			taken := left
			if i < len(conditions) {
				if taken.sel, err = conditions[i](left); err != nil {
					return nil, err
				}
				left.sel = rest.of(taken.sel, left.sel, in.batch.Rows)
			}
			if len(taken.sel) > 0 {
				if _, err = values.add(branches[i], results[i].Kind == Literal, taken); err != nil {
					return nil, err
				}
			}
		}
		return values.deal(in.sel), nil
	}
}

func coalesceKernel(p *program, call *Expr) kernel {
	first, branches := p.operand(call.Args[0]), p.branches(call.Args[1:])
	branches = slices.Insert(branches, 0, func(rows) (*vector.Vector, error) { return first.Vector, nil })
	var values pile
	var all rowNumbers
	var nulls, open []int32
	return func(in rows) (*vector.Vector, error) {
		if first.Nulls == nil {
			return first.Vector, nil
		}
		values.reset(call.Type, in.batch.Rows)
		open = append(open[:0], all.or(in.sel, in.batch.Rows)...)
		for i := 0; i < len(branches) && len(open) > 0; i++ {
			v, err := values.add(branches[i], i > 0 && isValue(call.Args[i]), rows{in.batch, open})
			if err != nil {
				return nil, err
			}
			nulls = simd.SelectFlags(vector.Resize(nulls, len(open)), nil, v.Nulls, true)
			vector.Gather(open, open, nulls)
			open = open[:len(nulls)]
		}
		return values.deal(in.sel), nil
	}
}

// extremeKernel is greatest for the sign 1 and least for -1.
func extremeKernel(sign int) kernelMaker {
	exact := func(r *row) {
		best := r.args[0]
		for _, arg := range r.args[1:] {
			if !arg.IsNull(r.at) && (best.IsNull(r.at) || sign*vector.Compare(arg, r.at, best, r.at) > 0) {
				best = arg
			}
		}
		r.setFrom(best, r.at)
	}
	return func(p *program, call *Expr) kernel {
		if call.Type.IsBytes() || call.Type.Kind == types.Array {
			return perRow(exact)(p, call)
		}
		return optimistic(p, call, func(out *vector.Vector, args []*step) bool { return extremeLoop(out, args, sign) }, exact)
	}
}

// extremeLoop reports false for NULLs and high words.
func extremeLoop(out *vector.Vector, args []*step, sign int) bool {
	copy(out.Slots, args[0].Slots)
	floating, flip := out.Type.IsFloating(), int64(sign>>1) // a complement reverses the order
	for _, arg := range args {
		if arg.Nulls != nil || arg.Highs != nil {
			return false
		}
	}
	for _, arg := range args[1:] {
		best := out.Slots[:arg.Len()]
		for i, value := range arg.Slots {
			kept := best[i]
			key, keptKey := value, kept
			if floating {
				key, keptKey = vector.DoubleKey(value), vector.DoubleKey(kept)
			}
			best[i] = kept ^ (kept^value)&-int64(simd.Count(key^flip > keptKey^flip))
		}
	}
	return true
}
