package expr

import (
	"errors"
	"slices"

	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// lambda names the call that stands for a lambda function. Its Args are the body and then the variables.
const lambda = "lambda"

// NewVariable returns a parameter of a lambda. Its number tells it from the other parameters of that lambda and of those around it.
func NewVariable(number int, name string, t types.Type) *Expr {
	return &Expr{Kind: Variable, ID: ID(number), Name: name, Type: t, Nullable: true}
}

// NewLambda returns the argument of a function such as transform.
func NewLambda(variables []*Expr, body *Expr) *Expr {
	return &Expr{Kind: Call, Name: lambda, Type: body.Type, Nullable: true, Args: append([]*Expr{body}, variables...)}
}

// LambdaParameters returns the types of the parameters of a lambda that follows the given arguments of a function,
// and how many of them it must have. It returns none if no lambda can stand there.
func LambdaParameters(name string, before []*Expr) (parameters []types.Type, least int) {
	elem := func(arg int) types.Type {
		if t := before[arg].Type; t.Kind == types.Array {
			return t.Elem()
		}
		return types.Type{} // the function's signature refuses it
	}
	switch folds := name == "aggregate" || name == "reduce"; {
	case len(before) == 1 && (name == "transform" || name == "filter"):
		return []types.Type{elem(0), intType}, 1
	case len(before) == 1 && (name == "exists" || name == "forall"):
		return []types.Type{elem(0)}, 1
	case len(before) == 2 && name == "zip_with":
		return []types.Type{elem(0), elem(1)}, 2
	case len(before) == 2 && folds:
		return []types.Type{before[1].Type, elem(0)}, 2
	case len(before) == 3 && folds:
		return []types.Type{before[1].Type}, 1
	}
	return nil, 0
}

func lambdaFunctions() []function {
	return []function{
		{signature: "transform(a array, f lambda) array<f>", doc: "`x -> ...` or `(x, index) -> ...` of each element.", nulls: nullOnlyIf, kernel: mappingKernel},
		{signature: "zip_with(a array, b array, f lambda) array<f>", doc: "`(x, y) -> ...` of each pair of elements. The shorter array is padded with NULLs.",
			nulls: nullOnlyIf, kernel: mappingKernel},
		{signature: "filter(a array, f lambda) a", doc: "The elements for which `x -> ...` or `(x, index) -> ...` is true.",
			resolve: func(r *resolver, e *Expr) *Expr { return r.call("keep_marked", e.Args[0], r.tested(e)) }},
		{signature: "exists(a array, f lambda) boolean", doc: "Whether `x -> ...` holds for some element.",
			resolve: func(r *resolver, e *Expr) *Expr { return r.call("array_contains", r.tested(e), NewBool(true)) }},
		{signature: "forall(a array, f lambda) boolean", doc: "Whether `x -> ...` holds for every element.",
			resolve: func(r *resolver, e *Expr) *Expr {
				return r.call(Not, r.call("array_contains", r.tested(e), NewBool(false)))
			}},
		{signature: "aggregate|reduce(a array, start any, step lambda, [finish lambda]) start", nulls: nullMaybe, resolve: resolveFold, kernel: foldKernel,
			doc: "start, passed through `(sum, x) -> ...` with each element in turn, and last through `sum -> ...`."},
	}
}

// tested returns the array of what a call's lambda, a condition, says of each element.
func (r *resolver) tested(call *Expr) *Expr {
	if call.Args[1].Type.Kind != types.Boolean {
		return r.mismatch("UNEXPECTED_INPUT_TYPE", call, "the lambda must give a boolean")
	}
	return r.call("transform", call.Args...)
}

func keepMarked(r *row, _ *vector.Vector, at int) bool {
	marks := r.array(1)
	mark := marks.start + at - arrayAt(r.args[0], r.at).start
	return !marks.elems.IsNull(mark) && marks.elems.Slots[mark] != 0
}

func resolveFold(r *resolver, call *Expr) *Expr {
	if call.Args[2].Type != call.Type {
		return r.mismatch("UNEXPECTED_INPUT_TYPE", call, "the step must give the type of start; add a cast")
	}
	if len(call.Args) == 3 {
		return call
	}
	finish := call.Args[3]
	call.Args = call.Args[:3]
	return r.call(Case, r.call(IsNotNull, call.Args[0]), bind(finish.Args[0], finish.Args[1], call))
}

// once is for a shorthand that mentions x several times: a random x is drawn once, and passed to a lambda.
func (r *resolver) once(x *Expr, spell func(x *Expr) *Expr) *Expr {
	if Deterministic(x) {
		return spell(x)
	}
	variable := NewVariable(-1, "drawn", x.Type)
	return r.call("get", r.call("transform", r.call("array", x), NewLambda([]*Expr{variable}, spell(variable))), newInt(0))
}

// bind puts a value for a variable, except inside a lambda that has a variable of that number itself.
func bind(body, variable, value *Expr) *Expr {
	return body.Replace(func(e *Expr) *Expr {
		switch {
		case e.Same(variable):
			return value
		case e.Is(lambda) && Index(e.Args[1:], variable) >= 0:
			return e
		}
		return nil
	})
}

// application evaluates the body of a lambda over a batch whose columns are its variables and then the columns that it reads.
type application struct {
	body      *Projector
	variables int
	columns   []*step
	buffers   []vector.Buffer
	batch     vector.Batch
}

func (p *program) application(f *Expr) *application {
	body, read := f.Args[0], Used(f).Keep(p.input)
	unused := ID(0)
	for _, column := range read {
		unused = max(unused, column.ID+1)
	}
	var input []*Expr
	for i, variable := range f.Args[1:] {
		input = append(input, NewColumn(unused+ID(i), variable.Name, variable.Type, true))
		body = bind(body, variable, input[i])
	}
	projector, err := NewProjector(p.Env, []*Expr{body}, slices.Concat(input, read))
	if err != nil {
		p.fail(err)
	}
	return &application{body: projector, variables: len(input), columns: p.operands(Refs(read)), buffers: make([]vector.Buffer, len(read))}
}

// apply takes a column for each variable, or more, and the row that each of their values belongs to.
func (a *application) apply(owners []int32, values ...*vector.Vector) (*vector.Vector, error) {
	a.batch = vector.Batch{Columns: append(a.batch.Columns[:0], values[:a.variables]...), Rows: len(owners)}
	for i, column := range a.columns {
		a.batch.Columns = append(a.batch.Columns, a.buffers[i].Take(column.Vector, owners))
	}
	results, err := a.body.Eval(&a.batch)
	if err != nil {
		return nil, err
	}
	return results.Columns[0], nil
}

// mappingKernel lays the elements of all rows end to end, and evaluates the lambda once over them.
func mappingKernel(p *program, call *Expr) kernel {
	last := len(call.Args) - 1
	arrays, f := p.operands(call.Args[:last]), p.application(call.Args[last])
	var result vector.Buffer
	var buffers [2]vector.Buffer
	var owners, picks, scratch []int32
	return func(in rows) (_ *vector.Vector, err error) {
		out := result.Reset(call.Type, in.count())
		inheritNulls(&result, arrays...)
		total := 0
		for row := range in.count() {
			span := vector.Span{Start: uint32(total)}
			if !out.IsNull(row) {
				span.Len = max(arrays[0].Spans()[row].Len, arrays[last-1].Spans()[row].Len)
			}
			out.Spans()[row], total = span, total+int(span.Len)
		}
		if total > maxBatchElems {
			return nil, errTooManyElems(call)
		}
		owners = vector.Resize(owners, total)
		for row, span := range out.Spans() {
			vector.Fill(owners[span.Start:][:span.Len], int32(row))
		}
		indexes := buffers[1].Reset(intType, len(owners)).Slots // a second array takes their place, last
		for i, row := range owners {
			indexes[i] = int64(i) - int64(out.Spans()[row].Start)
		}
		for k, a := range arrays {
			picks = vector.Resize(picks, len(owners))
			for i, row := range owners {
				if span := a.Spans()[row]; indexes[i] < int64(span.Len) {
					picks[i] = int32(span.Start) + int32(indexes[i])
				} else {
					picks[i] = -1
				}
			}
			scratch = buffers[k].TakeOrNull(a.Elems, picks, scratch)
		}
		out.Elems, err = f.apply(owners, &buffers[0].Vector, &buffers[1].Vector)
		return out, err
	}
}

// foldKernel takes one step at a time, for all the rows whose arrays are that long.
func foldKernel(p *program, call *Expr) kernel {
	a, start, f := p.operand(call.Args[0]), p.operand(call.Args[1]), p.application(call.Args[2])
	done, current, spare := vector.New(call.Type), vector.New(call.Type), vector.New(call.Type)
	var result, elems vector.Buffer
	var all rowNumbers
	var open, places, picks, going, ending []int32
	return func(in rows) (sums *vector.Vector, err error) {
		done.Clear()
		open, places, sums = append(open[:0], all.or(nil, in.count())...), vector.Resize(places, in.count()), start.Vector
		for index := uint32(0); len(open) > 0 && err == nil; index++ {
			picks, going, ending = picks[:0], going[:0], ending[:0]
			for i, row := range open {
				if span := a.Spans()[row]; index < span.Len && !a.IsNull(int(row)) {
					picks, going = append(picks, int32(span.Start+index)), append(going, int32(i))
				} else {
					places[row], ending = int32(done.Len()+len(ending)), append(ending, int32(i))
				}
			}
			vector.Gather(open, open, going)
			open, current, spare = open[:len(going)], spare, current // sums may point into what was current
			current.Clear()
			if err = errors.Join(done.AppendRows(sums, ending), current.AppendRows(sums, going)); err == nil {
				sums, err = f.apply(open, current, elems.Take(a.Elems, picks))
			}
		}
		if err != nil {
			return nil, err
		}
		out := result.Take(done, places)
		inheritNulls(&result, a)
		return out, nil
	}
}
