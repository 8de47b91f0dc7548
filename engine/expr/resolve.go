package expr

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aqebench/aqebench/engine/conf"
	"github.com/aqebench/aqebench/engine/types"
)

// Env is what a session adds to the meaning of an expression.
type Env struct {
	Mode Mode
	Zone *time.Location
	// Now is the query's start, which current_timestamp and its kin return.
	Now time.Time
	// Partition is the number of the partition that is being computed, which rand and its kin depend on.
	Partition int
}

// NewEnv returns the environment of a query that starts now.
func NewEnv(settings *conf.Settings) Env {
	env := Env{Zone: conf.TimeZone.Get(settings), Now: time.Now()}
	if !conf.ANSI.Get(settings) {
		env.Mode = Legacy
	}
	return env
}

// Resolve returns the call of a function or operator, named in lower case, with its arguments checked and cast.
// Aliases and shorthands become the function that they stand for.
func Resolve(env Env, name string, args ...*Expr) (*Expr, error) {
	r := resolver{Env: env}
	return r.finish(r.call(name, args...))
}

// resolver builds expressions and remembers the first fault, so that a rule can nest calls without checking each.
type resolver struct {
	Env
	// given holds, when a function's resolve starts, the arguments as they were before any cast.
	given []*Expr
	err   error
}

func (r *resolver) finish(e *Expr) (*Expr, error) {
	if r.err != nil {
		return nil, r.err
	}
	return e, nil
}

// refuse records a fault and returns a stand-in for the expression.
func (r *resolver) refuse(condition, format string, args ...any) *Expr {
	if r.err == nil {
		r.err = types.Errorf(condition, format, args...)
	}
	return NewNull(types.Type{})
}

// mismatch refuses a call for the types of its arguments.
func (r *resolver) mismatch(subclass string, call *Expr, format string, args ...any) *Expr {
	return r.refuse("DATATYPE_MISMATCH."+subclass, "cannot resolve %s(%s): %s",
		call.Name, typeList(call.Args), fmt.Sprintf(format, args...))
}

func typeList(args []*Expr) string {
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.Type.String()
	}
	return strings.Join(names, ", ")
}

func (r *resolver) call(name string, args ...*Expr) *Expr {
	f := r.choose(name, args)
	if r.err != nil {
		return NewNull(types.Type{})
	}
	s := f.parsed()
	e := &Expr{Kind: f.kind, Name: s.name, Args: slices.Clone(args)}
	for len(e.Args) < len(s.params) && s.params[len(e.Args)].byDefault != "" {
		e.Args = append(e.Args, s.params[len(e.Args)].defaultValue())
	}
	for i, arg := range e.Args {
		p := s.param(i)
		to, ok := p.target(arg.Type)
		if !ok {
			return r.mismatch("UNEXPECTED_INPUT_TYPE", e, "argument %d must be %s", i+1, strings.Join(p.classes, " or "))
		}
		if e.Args[i] = r.cast(arg, to); p.constant {
			e.Args[i] = r.constant(e, i)
		}
	}
	e.Type = s.resultType(s.result, e.Args, r.unifyCommon(s, e))
	if f.fails != failsNever {
		e.Mode = r.Mode
	}
	e.Nullable = f.nullable(e)
	if f.resolve == nil || r.err != nil {
		return e
	}
	r.given = args
	return RefreshNullable(f.resolve(r, e))
}

// try resolves a call that gives NULL where it would fail.
func (r *resolver) try(name string, args ...*Expr) *Expr {
	e := r.call(name, args...)
	if f := entryOf(e); f == nil || f.fails == failsNever || slices.Contains(args, e) {
		return e
	}
	tried := *e
	tried.Mode, tried.Nullable = Try, true
	return &tried
}

func (r *resolver) choose(name string, args []*Expr) *function {
	candidates := overloads(name)
	if len(candidates) == 0 {
		r.refuse("UNRESOLVED_ROUTINE", "the function `%s` does not exist or is not supported; docs/functions.md lists those that are", name)
		return nil
	}
	var best *function
	leastCost := 0
	for _, f := range candidates {
		if s := f.parsed(); s.takes(len(args)) {
			if cost := castCost(s, args); best == nil || cost < leastCost {
				best, leastCost = f, cost
			}
		}
	}
	if best == nil {
		r.refuse("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`%s` does not take %d arguments; its form is %s", name, len(args), candidates[0].signature)
	}
	return best
}

// castCost ranks an overload by the casts that it needs, those that are impossible counting most.
func castCost(s signature, args []*Expr) (cost int) {
	for i, arg := range args {
		if to, ok := s.param(i).target(arg.Type); !ok {
			cost += len(args) + 1
		} else if to != arg.Type {
			cost++
		}
	}
	return cost
}

// constant returns the literal value of a call's argument.
func (r *resolver) constant(call *Expr, i int) *Expr {
	arg := call.Args[i]
	if arg.Kind == Literal || r.err != nil {
		return arg
	}
	if !Foldable(arg) {
		return r.mismatch("NON_FOLDABLE_INPUT", call, "argument %d must be a constant", i+1)
	}
	var value types.Value
	value, r.err = Evaluate(r.Env, arg)
	return NewLiteral(arg.Type, value)
}

// unifyCommon casts the arguments of class T, and the elements of those of class array<T>, to one type.
func (r *resolver) unifyCommon(s signature, call *Expr) types.Type {
	var all []types.Type
	for i, arg := range call.Args {
		switch s.param(i).classes[0] {
		case commonClass:
			all = append(all, arg.Type)
		case commonArray:
			if arg.Type.Kind == types.Array {
				all = append(all, arg.Type.Elem())
			}
		}
	}
	common := r.common(call, all)
	for i, arg := range call.Args {
		switch s.param(i).classes[0] {
		case commonClass:
			call.Args[i] = r.cast(arg, common)
		case commonArray:
			call.Args[i] = r.cast(arg, types.ArrayOf(common))
		}
	}
	return common
}

// common returns the type to which all the given types widen.
func (r *resolver) common(call *Expr, all []types.Type) (common types.Type) {
	if r.Mode == Legacy && slices.Contains(all, stringType) { // widening to string is not associative, so it goes first
		common = stringType
	}
	for _, t := range all {
		var ok bool
		if common, ok = CommonType(r.Env, common, t); !ok {
			return r.mismatch("DATA_DIFF_TYPES", call, "the arguments have no common type").Type
		}
	}
	return common
}

// alias returns the rule of a function that is only another's call with the same arguments.
func alias(name string) func(*resolver, *Expr) *Expr {
	return func(r *resolver, call *Expr) *Expr { return r.call(name, call.Args...) }
}

// tryOf returns the rule of the try_ form of a function.
func tryOf(name string) func(*resolver, *Expr) *Expr {
	return func(r *resolver, call *Expr) *Expr { return r.try(name, call.Args...) }
}

var (
	booleanType   = types.Of(types.Boolean)
	intType       = types.Of(types.Int)
	bigintType    = types.Of(types.BigInt)
	doubleType    = types.Of(types.Double)
	stringType    = types.Of(types.String)
	dateType      = types.Of(types.Date)
	timestampType = types.Of(types.Timestamp)
	monthsType    = types.IntervalOf(types.Year, types.Month)
	durationType  = types.IntervalOf(types.Day, types.Second)
)

func newString(s string) *Expr { return NewLiteral(stringType, types.Value{Str: s}) }

func newInt(n int64) *Expr { return NewInteger(types.Int, n) }
