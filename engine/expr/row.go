package expr

import (
	"math"
	"time"
	"unsafe"

	"github.com/aqebench/aqebench/engine/internal/decimal"
	"github.com/aqebench/aqebench/engine/internal/simd"
	"github.com/aqebench/aqebench/engine/types"
	"github.com/aqebench/aqebench/engine/vector"
)

// row is the cursor through which most functions are written: they read the arguments of one row and set its result.
// The cursor owns the loop, the NULLs, the memory and the error modes. Only the hottest functions have loops of their own.
type row struct {
	call *Expr
	env  Env
	args []*vector.Vector
	at   int

	compute  func(r *row)
	operands []*step
	strict   bool // rows with a NULL argument are skipped
	out      *vector.Buffer
	err      error
}

// perRow returns the kernel that calls compute for each row.
func perRow(compute func(r *row)) kernelMaker {
	return prepared(func(*Expr) func(*row) { return compute })
}

// prepared is perRow for a function that keeps state for a task, or depends on the call's types.
func prepared(prepare func(call *Expr) func(r *row)) kernelMaker {
	return func(p *program, call *Expr) kernel {
		r := p.newRow(call, prepare(call))
		if varying := r.onlyVarying(); varying >= 0 && r.strict {
			return r.throughDictionary(varying)
		}
		return r.run
	}
}

// optimistic returns a kernel that tries a tight loop, which ignores NULLs, on each batch.
// If the loop reports that it cannot vouch for its results, exact computes the batch row by row.
func optimistic(p *program, call *Expr, loop func(out *vector.Vector, args []*step) bool, exact func(r *row)) kernel {
	r := p.newRow(call, exact)
	return func(in rows) (*vector.Vector, error) {
		out := r.out.Reset(call.Type, in.count())
		if !loop(out, r.operands) {
			return r.run(in)
		}
		inheritNulls(r.out, r.operands...)
		return out, nil
	}
}

// looped returns the kernel of a tight loop that cannot fail and ignores NULLs.
func looped(loop func(out *vector.Vector, args []*step)) kernelMaker {
	return func(p *program, call *Expr) kernel {
		return optimistic(p, call, func(out *vector.Vector, args []*step) bool {
			loop(out, args)
			return true
		}, nil)
	}
}

func (p *program) newRow(call *Expr, compute func(r *row)) *row {
	return &row{
		call: call, env: p.Env, compute: compute, operands: p.operands(call.Args), strict: NullIntolerant(call),
		args: make([]*vector.Vector, len(call.Args)), out: new(vector.Buffer),
	}
}

func (r *row) run(in rows) (*vector.Vector, error) {
	for i, operand := range r.operands {
		r.args[i] = operand.Vector
	}
	return r.fill(in.count())
}

func (r *row) fill(count int) (*vector.Vector, error) {
	bytes, elems := r.out.Bytes, r.out.Elems
	out := r.out.Reset(r.call.Type, count)
	clear(out.Slots)
	if out.Bytes, r.err = bytes[:0], nil; out.Type.Kind == types.Array {
		if out.Elems = elems; elems == nil {
			out.Elems = vector.New(out.Type.Elem())
		}
		out.Elems.Clear()
	}
	for _, arg := range r.args {
		if r.strict && arg.Nulls != nil {
			inheritNulls(r.out, &step{Vector: arg})
		}
	}
	skipped := out.Nulls
	for r.at = 0; r.at < count && r.err == nil; r.at++ {
		if skipped == nil || !skipped[r.at] {
			r.compute(r)
		}
	}
	return out, r.err
}

// onlyVarying returns the position of the call's one argument that is not a literal, if that is a string or binary.
func (r *row) onlyVarying() int {
	varying := -1
	for i, arg := range r.call.Args {
		if arg.Kind != Literal {
			if varying >= 0 || !arg.Type.IsBytes() {
				return -1
			}
			varying = i
		}
	}
	return varying
}

// throughDictionary computes the call once for each entry of its argument's dictionary, when it has one.
func (r *row) throughDictionary(varying int) kernel {
	var watch dictionaryWatch
	var results *vector.Vector
	var buffer vector.Buffer
	return func(in rows) (*vector.Vector, error) {
		column := r.operands[varying]
		if !watch.pays(column.Dict, in.count()) {
			return r.run(in)
		}
		if !watch.ready {
			results, watch.ready = r.overEntries(varying, column.Dict), true
		}
		if results == nil {
			return r.run(in)
		}
		return lookUp(&buffer, results, column.Codes, column), nil
	}
}

// overEntries returns nil if the call fails for some entry, which perhaps no row has.
func (r *row) overEntries(varying int, dict *vector.Vector) *vector.Vector {
	entries := *r
	entries.out = new(vector.Buffer)
	for i, arg := range r.call.Args {
		if entries.args[i] = dict; i != varying {
			entries.args[i] = vector.Constant(arg.Type, arg.Value, dict.Len())
		}
	}
	if results, err := entries.fill(dict.Len()); err == nil {
		return results
	}
	return nil
}

func (r *row) has(arg int) bool          { return arg < len(r.args) }
func (r *row) typeOf(arg int) types.Type { return r.call.Args[arg].Type }
func (r *row) isNull(arg int) bool       { return r.args[arg].IsNull(r.at) }
func (r *row) int(arg int) int64         { return r.args[arg].Slots[r.at] }
func (r *row) bool(arg int) bool         { return r.int(arg) != 0 }
func (r *row) float(arg int) float64     { return math.Float64frombits(uint64(r.int(arg))) }
func (r *row) bytes(arg int) []byte      { return r.args[arg].BytesAt(r.at) }

// string shares the batch's memory, so whoever keeps the result clones it.
func (r *row) string(arg int) string { return asString(r.bytes(arg)) }

// decimal also reads an integer.
func (r *row) decimal(arg int) decimal.Int { return r.args[arg].Decimal(r.at) }

func (r *row) scale(arg int) int { return int(r.typeOf(arg).Scale) }

// zoneOf returns the zone in which a timestamp of type t is read.
func (env Env) zoneOf(t types.Type) *time.Location {
	if t.Kind == types.TimestampNTZ {
		return time.UTC
	}
	return env.Zone
}

func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (r *row) setInt(n int64)     { r.out.Slots[r.at] = n }
func (r *row) setCount(n int)     { r.setInt(int64(n)) }
func (r *row) setBool(b bool)     { r.setCount(simd.Count(b)) }
func (r *row) setNull()           { r.out.AddNulls()[r.at] = true }
func (r *row) setString(s string) { r.setAppended(append(r.text(), s...)) }

func (r *row) setFloat(f float64) {
	if r.out.Type.Kind == types.Float {
		f = float64(float32(f))
	}
	r.setInt(int64(math.Float64bits(f)))
}

// text returns the bytes to which a function appends its result before it calls setAppended.
func (r *row) text() []byte { return r.out.Bytes }

func (r *row) setAppended(text []byte) {
	start := len(r.out.Bytes)
	if r.hasRoom(int64(len(text) - start)) {
		r.out.Spans()[r.at], r.out.Bytes = vector.Span{Start: uint32(start), Len: uint32(len(text) - start)}, text
	}
}

// hasRoom reports whether the result may grow by so many bytes, and fails the query if not.
func (r *row) hasRoom(bytes int64) bool {
	if bytes > int64(maxBatchBytes-len(r.out.Bytes)) {
		r.err = errTooMuchText(r.call)
	}
	return r.err == nil
}

// setDecimal takes the results of a function of package decimal, and checks them against the call's precision.
func (r *row) setDecimal(n decimal.Int, fits bool) {
	if !fits || !n.Fits(int(r.out.Type.Precision)) {
		r.invalid("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", "%s does not fit %v", r.describe(), r.out.Type)
		return
	}
	if r.setInt(int64(n.Lo)); r.out.Highs != nil || !n.Is64() { // the usual case needs no call
		r.out.SetDecimal(r.at, n)
	}
}

// invalid fails the query in ANSI mode, and gives NULL otherwise.
func (r *row) invalid(condition, format string, args ...any) {
	if r.call.Mode != ANSI {
		r.setNull()
		return
	}
	r.fail(condition, format+"; set spark.sql.ansi.enabled to false, or use a try_ function, to go on", args...)
}

// fail fails the query, unless the call is a try_ form.
func (r *row) fail(condition, format string, args ...any) {
	if r.call.Mode == Try {
		r.setNull()
	} else if r.err == nil {
		r.err = types.Errorf(condition, format, args...)
	}
}

// describe returns the call with the current row's values for arguments. Making the text is put off until an error needs it.
func (r *row) describe() rowText { return rowText{r} }

type rowText struct{ r *row }

func (t rowText) String() string {
	call := *t.r.call
	call.Args = make([]*Expr, len(t.r.args))
	for i, arg := range t.r.args {
		call.Args[i] = NewLiteral(t.r.typeOf(i), arg.Value(t.r.at))
	}
	return call.Text(func(e *Expr) string {
		if e.Kind == Literal && e.Type.Kind == types.String && !e.Value.Null {
			return "'" + literalText(e) + "'"
		}
		return ""
	})
}

// memo keeps what was compiled from the last row's text, such as a pattern, which is nearly always the next row's too.
type memo[T any] struct {
	text  string
	value T
	err   error
	set   bool
}

func (m *memo[T]) get(text string, compile func(string) (T, error)) (T, error) {
	if !m.set || text != m.text {
		m.text, m.set = string([]byte(text)), true
		m.value, m.err = compile(m.text)
	}
	return m.value, m.err
}

// compiled returns the kernel of a function whose argument at position arg must first be compiled.
func compiled[T any](arg int, compile func(string) (T, error), compute func(r *row, pattern T)) kernelMaker {
	return prepared(func(*Expr) func(*row) {
		var last memo[T]
		return func(r *row) {
			if pattern, err := last.get(r.string(arg), compile); err != nil {
				r.err = err
			} else {
				compute(r, pattern)
			}
		}
	})
}

// setFrom copies a row of a column of the result's type.
func (r *row) setFrom(v *vector.Vector, at int) {
	switch {
	case v.IsNull(at):
		r.setNull()
	case v.Type.IsBytes():
		r.setAppended(append(r.text(), v.BytesAt(at)...))
	case v.Type.Kind == types.Array:
		r.addArray(arrayAt(v, at))
	case v.Type.IsWide():
		r.setDecimal(v.Decimal(at), true)
	default:
		r.setInt(v.Slots[at])
	}
}
